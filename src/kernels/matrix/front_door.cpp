#include "argand/matrix.hpp"

#include <algorithm>
#include <string>

#include "argand/errors.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"
#include "cpu/workspace.hpp"
#include "device/accelerator.hpp"
#include "kernels/correlator/device.hpp"
#include "kernels/matrix/reference.hpp"
#include "kernels/reduce/table.hpp"

namespace argand {
namespace {

/// Fewer products than this aren't worth waking a thread for.
constexpr double kLeastProducts = 1 << 18;

bool transposes(MatrixOp op) { return op == MatrixOp::transpose || op == MatrixOp::adjoint; }
bool conjugates(MatrixOp op) { return op == MatrixOp::conjugate || op == MatrixOp::adjoint; }
MatrixOp conjugation_of(MatrixOp op) { return conjugates(op) ? MatrixOp::conjugate : MatrixOp::none; }

/// A checked batch of products.
class Products {
 public:
  Products(const CallNames& call, const Matrices& a, const Matrices& b, std::span<cf32> out, const Blend& blend)
      : job_{{a.data.data(), transposes(a.op) ? a.columns : 1, transposes(a.op) ? 1 : a.columns,
              conjugates(a.op)},
             {b.data.data(), transposes(b.op) ? 1 : b.columns, transposes(b.op) ? b.columns : 1,
              conjugates(b.op)},
             transposes(a.op) ? a.rows : a.columns,
             transposes(a.op) ? a.columns : a.rows,
             transposes(b.op) ? b.rows : b.columns,
             0,
             0,
             0,
             out.data(),
             blend} {
    const auto refuse = [&](std::size_t argument, const std::string& reason) {
      throw SizeError(std::string("argand::") + call.kernel + ": `" +
                      std::string(argument_names(call.arguments).at(argument)) + "` " + reason);
    };
    const auto count_of = [&](std::size_t argument, std::size_t elements, std::size_t rows,
                              std::size_t columns) {
      std::size_t each = 0;
      if (__builtin_mul_overflow(rows, columns, &each) || (each == 0 ? elements : elements % each) != 0) {
        refuse(argument, "has " + std::to_string(elements) + " elements, which is no multiple of " +
                             std::to_string(rows) + " x " + std::to_string(columns));
      }
      return each == 0 ? 0 : elements / each;
    };
    if (const std::size_t inner = transposes(b.op) ? b.columns : b.rows; inner != job_.times) {
      refuse(1, "has an inner size of " + std::to_string(inner) + ", but the first operand's is " +
                    std::to_string(job_.times));
    }
    job_.batch = count_of(2, out.size(), job_.rows, job_.columns);
    const auto batch_stride = [&](std::int16_t argument, const Matrices& operand) {
      const std::size_t count =
          count_of(static_cast<std::size_t>(argument), operand.data.size(), operand.rows, operand.columns);
      if (count != 1 && count != job_.batch && job_.times * job_.rows * job_.columns != 0) {
        refuse(static_cast<std::size_t>(argument), "is a batch of " + std::to_string(count) +
                                                       ", but `out` is one of " + std::to_string(job_.batch));
      }
      if (overlap(out, operand.data)) throw_overlap(call, {2}, {argument});
      return count == 1 ? 0 : operand.rows * operand.columns;
    };
    job_.left_batch_stride = batch_stride(0, a);
    job_.right_batch_stride = batch_stride(1, b);
    if (job_.batch == 0 && job_.times * job_.rows * job_.columns != 0 && !a.data.empty() && !b.data.empty())
      refuse(2, "is empty");
  }

  void run(Execution how) const {
    if (job_.batch == 0) return;
    if (wants_device(how, job_.left.data, job_.right.data, job_.out)) {
      on_device(*accelerator_for(how, {job_.left.data, job_.right.data, job_.out}));
    } else if (job_.times == 0) {
      std::for_each_n(job_.out, job_.batch * job_.rows * job_.columns,
                      [&](cf32& out) { reference::blend_into(out, 0, job_.blend); });
    } else if (job_.columns == 1 && job_.left.time_stride == 1 && job_.times >= 32) {
      by_dot_products(how);
    } else if (job_.times <= ShortProducts::kMostTimes) {
      in_float(how);
    } else {
      in_blocks(how);
    }
  }

 private:
  static constexpr std::size_t kBlock = 256;

  [[nodiscard]] unsigned threads_for(Execution how, std::size_t pieces) const {
    if (how.threads == 1) return 1;
    const double products =
        static_cast<double>(job_.batch * job_.rows * job_.columns) * static_cast<double>(job_.times);
    return cpu::thread_count(
        how, static_cast<std::size_t>(std::min(static_cast<double>(pieces), products / kLeastProducts)));
  }

  /// Calls `work(thread, first, end)` with each thread's share of the pieces.
  template <class Work>
  static void share(unsigned threads, std::size_t pieces, Work work) {
    cpu::parallel_for(threads, threads, [&](std::size_t thread) {
      work(thread, pieces * thread / threads, pieces * (thread + 1) / threads);
    });
  }

  void on_device(Accelerator& accelerator) const {
    const auto strided = [](const Grid<cf32>& grid, std::size_t batch_stride) {
      return device::Strided{
          {const_cast<cf32*>(grid.data)}, batch_stride, grid.time_stride, grid.input_stride, grid.conjugate};
    };
    device::sum_products(accelerator, {*find_type("cf32"), strided(job_.left, job_.left_batch_stride),
                                       strided(job_.right, job_.right_batch_stride), job_.batch, job_.times,
                                       job_.rows, job_.columns, job_.out, std::nullopt, job_.blend});
  }

  /// A matrix times a vector along the rows, where the loads are all that there is to do.
  void by_dot_products(Execution how) const {
    const ReduceTable& table = cpu::active_table<ReduceTable>();
    const auto dot = job_.left.conjugate == job_.right.conjugate ? table.dot_sum_of_pairs_cf32
                                                                 : table.dot_conj_sum_of_pairs_cf32;
    const std::size_t rows = job_.batch * job_.rows;
    share(threads_for(how, rows), rows, [&](std::size_t /*thread*/, std::size_t first, std::size_t end) {
      for (std::size_t row = first; row < end; ++row) {
        const std::size_t item = row / job_.rows;
        const cf32* left =
            job_.left.data + item * job_.left_batch_stride + row % job_.rows * job_.left.input_stride;
        const cf64 sum = Sum<cf64>::finish(
            cpu::reduce(dot, {}, job_.times, left, job_.right.data + item * job_.right_batch_stride));
        reference::blend_into(job_.out[row], job_.left.conjugate ? std::conj(sum) : sum, job_.blend);
      }
    });
  }

  /// Threads share a batch by matrices, and a single product by rows.
  void in_float(Execution how) const {
    constexpr std::size_t kRowsAtOnce = 64;
    const auto short_products = cpu::active_table<MatrixTable>().short_products;
    const std::size_t strips = (job_.rows - 1) / kRowsAtOnce + 1;
    share(threads_for(how, job_.batch * strips), job_.batch * strips,
          [&](std::size_t /*thread*/, std::size_t first, std::size_t end) {
            for (std::size_t piece = first; piece < end;) {
              const std::size_t item = piece / strips;
              const std::size_t row = piece % strips * kRowsAtOnce;
              ShortProducts part = job_;
              part.left = job_.left.moved(item * job_.left_batch_stride).from(0, row);
              part.right = job_.right.moved(item * job_.right_batch_stride);
              part.rows = std::min(kRowsAtOnce, job_.rows - row);
              part.out += (item * job_.rows + row) * job_.columns;
              part.batch = strips == 1 ? end - first : 1;
              short_products(part);
              piece += part.batch;
            }
          });
  }

  /// Each block of the result is summed in double precision by the correlator's kernels.
  void in_blocks(Execution how) const {
    const std::size_t down = (job_.rows - 1) / kBlock + 1;
    const std::size_t across = (job_.columns - 1) / kBlock + 1;
    const std::size_t blocks = job_.batch * down * across;
    const std::size_t packing_bytes = workspace_bytes(std::min(kBlock, job_.columns));
    const unsigned threads = threads_for(how, blocks);
    const cpu::Workspaces workspaces(
        threads, packing_bytes + std::min(kBlock, job_.rows) * std::min(kBlock, job_.columns) * sizeof(cf64));
    const auto add = std::get<AddOuterSums<cf32>>(cpu::active_table<CorrelatorTable>().outer_sums);
    share(threads, blocks, [&](std::size_t thread, std::size_t first, std::size_t end) {
      auto* const sums = reinterpret_cast<cf64*>(workspaces.of(thread) + packing_bytes);
      for (std::size_t block = first; block < end; ++block) {
        const std::size_t item = block / (down * across);
        const std::size_t i = block / across % down * kBlock;
        const std::size_t j = block % across * kBlock;
        const std::size_t rows = std::min(kBlock, job_.rows - i);
        const std::size_t columns = std::min(kBlock, job_.columns - j);
        for (std::size_t t = 0; t < job_.times; t += kMostTimes) {
          add({job_.left.moved(item * job_.left_batch_stride).from(t, i),
               job_.right.moved(item * job_.right_batch_stride).from(t, j),
               std::min(kMostTimes, job_.times - t), 0, rows, columns, false, sums, columns,
               workspaces.of(thread), /*overwrites=*/t == 0});
        }
        const Blend blend = job_.blend;
        for (std::size_t r = 0; r < rows; ++r) {
          cf32* const out = job_.out + (item * job_.rows + i + r) * job_.columns + j;
          for (std::size_t c = 0; c < columns; ++c) reference::blend_into(out[c], sums[r * columns + c], blend);
        }
      }
    });
  }

  ShortProducts job_;
};

}  // namespace

void matrix_multiply(const Matrices& a, const Matrices& b, std::span<cf32> out, const Blend& blend,
                     Execution how) {
  Products({"matrix_multiply", "(a, b, out)"}, a, b, out, blend).run(how);
}

void matrix_vector(const Matrices& a, const Vectors& x, std::span<cf32> out, const Blend& blend,
                   Execution how) {
  const CallNames call{"matrix_vector", "(a, x, out)"};
  const Matrices column{x.data, x.length, 1, conjugation_of(x.op)};
  const Products products(call, a, column, out, blend);
  if (!transposes(a.op)) return products.run(how);
  // As a row times the matrix, the vectors run along the matrix's rows.
  Products(call, {x.data, 1, x.length, column.op}, {a.data, a.rows, a.columns, conjugation_of(a.op)}, out,
           blend)
      .run(how);
}

void outer_product(const Vectors& x, const Vectors& y, std::span<cf32> out, const Blend& blend, Execution how) {
  Products({"outer_product", "(x, y, out)"}, {x.data, x.length, 1, conjugation_of(x.op)},
           {y.data, 1, y.length, conjugation_of(y.op)}, out, blend)
      .run(how);
}

}  // namespace argand
