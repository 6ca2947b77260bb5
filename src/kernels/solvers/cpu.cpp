#include <algorithm>
#include <bit>

#include "cpu/dispatch.hpp"
#include "cpu/threads.hpp"
#include "cpu/workspace.hpp"
#include "kernels/solvers/job.hpp"

namespace argand::solvers {
namespace {

/// Threads share out whole groups, which fill any target's lanes.
constexpr std::size_t kGroup = 16;
/// Fewer complex multiply-adds are not worth a thread.
constexpr std::size_t kLeastWorkInTask = std::size_t{1} << 16;

/// One matrix to a lane wastes no lanes on short rows, but needs matrices to fill them, and leaves the first
/// cache sooner. As measured on AVX2, a group takes as long as one matrix alone if the rows are very short, and
/// tends to half as long again as all of its matrices.
template <class T>
bool is_faster_in_lanes(const Batch<T>& batch, std::size_t vector_bytes) {
  constexpr std::size_t kMidwayWidth = 48;
  const std::size_t lanes = vector_bytes / sizeof(T);
  const bool has_sides = batch.operation == Operation::solve || batch.operation == Operation::inverse;
  const bool has_triangle = batch.is_hermitian && batch.operation != Operation::eigh;
  const std::size_t width =
      batch.rows / (has_triangle ? 2 : 1) + (has_sides ? 2 * std::min(batch.columns, kMostColumns) : 0);
  const std::size_t groups = (batch.count + lanes - 1) >> std::countr_zero(lanes);
  return groups * (kMidwayWidth + width * lanes * 3 / 2) < batch.count * (kMidwayWidth + width);
}

template <class Element, class T>
void expand(const Element* from, std::size_t rows, MatrixForm form, std::complex<T>* to) {
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < (form == MatrixForm::full ? rows : i + 1); ++j, ++from) {
      std::complex<T> value;
      if constexpr (std::is_same_v<Element, cs64>) {
        value = {static_cast<T>(from->re), static_cast<T>(from->im)};
      } else {
        value = *from;
      }
      if (form != MatrixForm::full) to[j * rows + i] = std::conj(value);
      to[i * rows + j] = value;
    }
  }
}

template <class T>
Batch<T> part_of(Batch<T> batch, std::size_t first, std::size_t count) {
  batch.count = count;
  if (batch.a != nullptr) batch.a += first * batch.a_stride;
  if (batch.b != nullptr) batch.b += first * batch.b_stride;
  if (batch.out != nullptr) batch.out += first * batch.rows * batch.columns;
  if (batch.values != nullptr) batch.values += first * batch.rows;
  batch.failed += first;
  return batch;
}

template <class T>
void spoil_failures(const Batch<T>& batch) {
  constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  for (const std::size_t item : failures_in({batch.failed, batch.count})) {
    const Batch<T> one = part_of(batch, item, 1);
    std::fill_n(one.out, one.rows * one.columns, std::complex<T>(kNan, kNan));
    if (one.values != nullptr) std::fill_n(one.values, one.rows, kNan);
  }
}

}  // namespace

FailedMatrices failures_in(std::span<const std::uint8_t> failed) {
  FailedMatrices indices;
  const std::string_view flags(reinterpret_cast<const char*>(failed.data()), failed.size());
  for (std::size_t item = flags.find('\1'); item < flags.size(); item = flags.find('\1', item + 1))
    indices.push_back(item);
  return indices;
}

template <class Element>
void run_on_cpu(const Job<Element>& job, Execution how) {
  using T = RealFor<Element>;
  const SolversTable& table = cpu::active_table<SolversTable>();
  const auto run = [&](const Batch<T>& part, std::byte* work) {
    if constexpr (sizeof(T) == sizeof(float)) {
      table.in_single(part, work);
    } else {
      table.in_double(part, work);
    }
  };
  Batch<T> batch = job.batch;
  batch.is_one_to_a_lane = is_faster_in_lanes(batch, table.vector_bytes);
  const std::size_t size = batch.rows * batch.rows;
  const std::size_t solving_bytes = work_bytes(batch, table.vector_bytes);
  const std::size_t bytes = solving_bytes + (batch.a == nullptr ? kGroup * size * sizeof(std::complex<T>) : 0);

  const auto run_range = [&](std::size_t begin, std::size_t end, std::byte* work) {
    if (batch.a != nullptr) return run(part_of(batch, begin, end - begin), work);
    auto* const expanded = reinterpret_cast<std::complex<T>*>(work + solving_bytes);
    for (std::size_t first = begin; first < end; first += kGroup) {
      Batch<T> part = part_of(batch, first, std::min(kGroup, end - first));
      for (std::size_t k = 0; k < part.count; ++k)
        expand(&job.a.data[(first + k) * batch.a_stride], batch.rows, job.a.form, expanded + k * size);
      part.a = expanded;
      part.a_stride = size;
      run(part, work);
    }
  };

  const std::size_t unit = batch.is_one_to_a_lane ? kGroup : 1;
  const std::size_t units = batch.is_one_to_a_lane ? (batch.count + kGroup - 1) / kGroup : batch.count;
  const std::size_t tasks =
      std::min(units, batch.count * size * (batch.rows + batch.columns) / kLeastWorkInTask);
  const unsigned threads = tasks < 2 ? 1 : cpu::thread_count(how, tasks);
  // Taking memory would be much of a short call's time.
  alignas(64) std::byte little_work[16384];
  if (threads == 1 && bytes <= sizeof little_work) {
    run_range(0, batch.count, little_work);
  } else {
    const cpu::Workspaces work(threads, bytes);
    cpu::parallel_for(threads, threads, [&](std::size_t thread) {
      run_range(units * thread / threads * unit, std::min(batch.count, units * (thread + 1) / threads * unit),
                work.of(thread));
    });
  }
  spoil_failures(batch);
}

template void run_on_cpu(const Job<cf32>&, Execution);
template void run_on_cpu(const Job<cf64>&, Execution);
template void run_on_cpu(const Job<cs64>&, Execution);

}  // namespace argand::solvers
