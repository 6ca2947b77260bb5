// The correlator and the matrix products against plain loops in long double.
#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "argand/argand.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"
#include "conformance/numbers.hpp"
#include "core/product_entries.hpp"
#include "reference/elements.hpp"

namespace argand::conformance {
namespace {

constexpr Real kTolerance = 1e-5L;

/// A sum of products, and of their magnitudes.
struct ExactProducts {
  Number sum;
  Real size = 0;

  void add(Number a, Real a_size, Number b, Real b_size) {
    sum += Number(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
    size += a_size * b_size;
  }
  [[nodiscard]] bool matches(Number got, Real tolerance) const {
    return std::abs(got.real() - sum.real()) <= tolerance * size &&
           std::abs(got.imag() - sum.imag()) <= tolerance * size;
  }
};

bool equal(const auto& a, const auto& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

enum class Content { noise, constant, mixed_scales };

template <class Sample>
void fill(std::span<Sample> x, Content content, std::mt19937_64& random) {
  if constexpr (std::is_same_v<Sample, cf32>) {
    const auto part = [&] { return static_cast<float>(static_cast<std::int32_t>(random())) * 0x1p-31F; };
    for (cf32& sample : x) sample = content == Content::constant ? cf32(0.1F, 0.3F) : cf32(part(), part());
  } else {
    // The constant is the most negative sample, which other correlators forbid.
    const auto lowest = std::is_same_v<Sample, cs4> ? 0x88 : kOffsetOf<Sample> != 0 ? 0 : 0x80;
    const auto bytes = std::as_writable_bytes(x);
    for (std::size_t k = 0; k < bytes.size(); ++k) {
      bytes[k] = static_cast<std::byte>(content != Content::constant        ? random()
                                        : sizeof(Sample) == 4 && k % 2 == 0 ? 0
                                                                            : lowest);
    }
  }
}

SampleLayout layout_number(std::size_t kind, std::size_t channels, std::size_t times, std::size_t inputs) {
  if (kind == 0) return SampleLayout::time_channel_input(times, channels, inputs);
  if (kind == 1) return SampleLayout::channel_time_input(channels, times, inputs);
  if (kind == 2) return {channels, times, inputs, times * inputs, 1, times};
  return {channels, times, inputs, 1, channels * inputs, channels};
}

template <class Sample>
void check_correlation(const SampleLayout& layout, Content content, std::mt19937_64& random,
                       const Device* device) {
  constexpr bool kFloats = std::is_same_v<Sample, cf32>;
  const std::size_t n = layout.inputs;
  const std::size_t count = layout.channels * layout.times * n;
  const GuardedMemory input_memory(count * sizeof(Sample));
  const GuardedMemory output_memory(layout.channels * n * n * sizeof(cf64));
  const auto x = input_memory.array<Sample>(count, random() % 4 != 0);
  const auto out = output_memory.array<SumOf<Sample>>(layout.channels * n * n, true);
  const auto place = [&](std::size_t c, std::size_t t, std::size_t i) {
    return c * layout.channel_stride + t * layout.time_stride + i * layout.input_stride;
  };
  const auto require = [&](bool holds, const char* what) {
    if (holds) return;
    throw Violation(std::string(what) + " for " + std::to_string(sizeof(Sample)) + "-byte samples, " +
                    std::to_string(n) + " inputs and " + std::to_string(layout.times) + " times");
  };
  fill(x, content, random);
  if constexpr (kFloats) {
    constexpr float kScales[] = {1, 1e25F, 0, 1e-25F, 1e3F};
    for (std::size_t k = 0; content == Content::mixed_scales && k < count; ++k)
      x[place(k / n / layout.times, k / n % layout.times, k % n)] *= kScales[k % n % 5];
  }
  std::vector<Number> values(count);
  std::vector<Real> sizes(count);
  for (std::size_t k = 0; k < count; ++k) {
    values[k] = reference::parts<Real>(x[k]) - Number(kOffsetOf<Sample>, kOffsetOf<Sample>);
    sizes[k] = std::abs(cf64(values[k]));
  }

  correlate(x, layout, out, MatrixForm::full, {.device = device});
  Correlator<Sample> streamed(n, layout.channels);
  streamed.add(x, layout, {3, device});
  require(equal(streamed.result(), out), "a Correlator on threads gives other bits");
  if constexpr (kFloats) {
    std::vector<float> re(count);
    std::vector<float> im(count);
    deinterleave(x, {re, im});
    std::vector<cf64> triangles(streamed.triangles().size());
    correlate({re, im}, layout, triangles, MatrixForm::lower_triangle, {.device = device});
    require(equal(streamed.triangles(), triangles), "split samples give other bits");
  }

  for (std::size_t k = 0; k < layout.channels * n; ++k) {
    const std::size_t c = k / n;
    const std::size_t i = k % n;
    for (std::size_t j = 0; j <= i; ++j) {
      ExactProducts exact;
      for (std::size_t t = 0; t < layout.times; ++t)
        exact.add(values[place(c, t, i)], sizes[place(c, t, i)], std::conj(values[place(c, t, j)]),
                  sizes[place(c, t, j)]);
      const Number got = reference::parts<Real>(out[k * n + j]);
      require(exact.matches(got, kFloats ? kTolerance : 0), "a sum is wrong");
      require(reference::parts<Real>(out[(c * n + j) * n + i]) == std::conj(got),
              "the matrix is not Hermitian");
    }
  }
}

template <class Sample>
void check_correlations(const Device* device) {
  std::mt19937_64 random(1);
  for (std::size_t inputs = 1; inputs <= 41; ++inputs) {
    check_correlation<Sample>(layout_number(inputs % 2, 2, 8 + inputs % 5, inputs), Content::noise, random,
                              device);
    check_correlation<Sample>(layout_number(2 + random() % 2, 2, inputs % 7, inputs), Content::noise, random,
                              device);
  }
  for (const Content content : {Content::noise, Content::constant, Content::mixed_scales}) {
    check_correlation<Sample>(layout_number(random() % 4, 2, kMostTimes + 67, 5), content, random, device);
    check_correlation<Sample>(layout_number(random() % 4, 1, 771, 26), content, random, device);
  }
  check_correlation<Sample>(layout_number(0, 1, 203, 83), Content::noise, random, device);
}

struct Shape {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
};

/// Shapes with one column or an inner size of one go through the functions for vectors.
void check_product(Shape shape, unsigned variant, std::mt19937_64& random, const Device* device) {
  const std::size_t rows = shape.rows;
  const std::size_t inner = shape.inner;
  const std::size_t columns = shape.columns;
  const auto op_a = static_cast<MatrixOp>(variant % 4);
  const auto op_b = static_cast<MatrixOp>(variant / 4 % 4);
  const auto transposes = [](MatrixOp op) { return op == MatrixOp::transpose || op == MatrixOp::adjoint; };
  const std::size_t batch = 1 + random() % 3;
  const std::size_t sizes[] = {rows * inner, inner * columns, rows * columns};
  const GuardedMemory memory[] = {GuardedMemory(batch * sizes[0] * sizeof(cf32)),
                                  GuardedMemory(batch * sizes[1] * sizeof(cf32)),
                                  GuardedMemory(batch * sizes[2] * sizeof(cf32))};
  const auto a = memory[0].array<cf32>((random() % 3 == 0 ? 1 : batch) * sizes[0], true);
  const auto b = memory[1].array<cf32>((random() % 3 == 0 ? 1 : batch) * sizes[1], true);
  const auto out = memory[2].array<cf32>(batch * sizes[2], true);
  for (const auto array : {a, b, out}) fill(array, inner > 1000 ? Content::constant : Content::noise, random);
  const Blend blend = random() % 2 == 0 ? Blend{} : Blend{{0.5F, -2}, {static_cast<float>(random() % 2), 0}};
  const std::vector<cf32> before(out.begin(), out.end());
  if (blend.beta == cf32(0)) std::fill(out.begin(), out.end(), NAN);

  const Matrices left{a, transposes(op_a) ? inner : rows, transposes(op_a) ? rows : inner, op_a};
  const Matrices right{b, transposes(op_b) ? columns : inner, transposes(op_b) ? inner : columns, op_b};
  if (inner == 1) {
    outer_product({a, rows, op_a}, {b, columns, op_b}, out, blend, {2, device});
  } else if (columns == 1) {
    matrix_vector(left, {b, inner, op_b}, out, blend, {2, device});
  } else {
    matrix_multiply(left, right, out, blend, {2, device});
  }

  const auto element = [&](const Matrices& m, std::size_t item, std::size_t i, std::size_t j) {
    const cf32 value = m.data[item * m.rows * m.columns % m.data.size() +
                              (transposes(m.op) ? j * m.columns + i : i * m.columns + j)];
    return m.op == MatrixOp::conjugate || m.op == MatrixOp::adjoint ? std::conj(value) : value;
  };
  const auto add = [](ExactProducts& exact, Number x, Number y) {
    exact.add(x, std::sqrt(std::norm(cf64(x))), y, std::sqrt(std::norm(cf64(y))));
  };
  for (std::size_t k = 0; k < out.size(); ++k) {
    ExactProducts product;
    for (std::size_t t = 0; t < inner; ++t)
      add(product, element(left, k / sizes[2], k / columns % rows, t),
          element(right, k / sizes[2], t, k % columns));
    ExactProducts exact;
    exact.add(product.sum, product.size, blend.alpha, std::abs(blend.alpha));
    add(exact, before[k], blend.beta);
    if (exact.matches(out[k], kTolerance)) continue;
    throw Violation("a product of " + std::to_string(rows) + " x " + std::to_string(inner) + " by " +
                    std::to_string(inner) + " x " + std::to_string(columns) + " is wrong");
  }
}

}  // namespace

void check_correlator(const Device* device) {
  check_correlations<cf32>(device);
  check_correlations<cs16>(device);
  check_correlations<cs8>(device);
  check_correlations<cu8>(device);
  check_correlations<cs4>(device);
  check_correlations<cu4>(device);
}

void check_matrix_products(const Device* device) {
  std::mt19937_64 random(1);
  for (unsigned variant = 0; variant < 16; ++variant) {
    for (std::size_t columns = 1; columns <= 19; ++columns)
      check_product({1 + random() % 9, random() % 9, columns}, variant, random, device);
    for (const Shape shape : {Shape{70, 1, 13}, {5, 70, 1}, {7, 70, 9}, {26, 67, 27}})
      check_product(shape, variant, random, device);
  }
  for (const Shape shape :
       {Shape{259, 66, 5}, {3, 66, 259}, {130, 64, 33}, {33, 200, 35}, {3, 7001, 2}, {2, 40'000, 1}}) {
    check_product(shape, static_cast<unsigned>(random()), random, device);
  }
}

}  // namespace argand::conformance
