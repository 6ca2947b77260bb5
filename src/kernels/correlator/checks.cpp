// The correlator against plain loops in long double.
#include <random>
#include <vector>

#include "argand/convert.hpp"
#include "argand/correlate.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"
#include "core/elements.hpp"
#include "kernels/correlator/exact_products.hpp"

namespace argand::conformance {
namespace {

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
void check_two_sets(std::size_t rows, std::size_t columns, std::mt19937_64& random) {
  constexpr std::size_t kChannels = 2;
  const std::size_t times = random() % 70;
  const SampleLayout layouts[] = {layout_number(random() % 4, kChannels, times, rows),
                                  layout_number(random() % 4, kChannels, times, columns)};
  const GuardedMemory memory[] = {GuardedMemory(kChannels * times * rows * sizeof(Sample)),
                                  GuardedMemory(kChannels * times * columns * sizeof(Sample))};
  const std::span<Sample> sets[] = {memory[0].array<Sample>(kChannels * times * rows, true),
                                    memory[1].array<Sample>(kChannels * times * columns, true)};
  for (const std::span<Sample> set : sets) fill(set, Content::noise, random);
  std::vector<SumOf<Sample>> out(kChannels * rows * columns, {1, 1});
  correlate(sets[0], layouts[0], sets[1], layouts[1], out, {3});

  const auto value = [&](std::size_t set, std::size_t c, std::size_t t, std::size_t i) {
    const SampleLayout& layout = layouts[set];
    return reference::parts<Real>(
               sets[set][c * layout.channel_stride + t * layout.time_stride + i * layout.input_stride]) -
           Number(kOffsetOf<Sample>, kOffsetOf<Sample>);
  };
  for (std::size_t k = 0; k < out.size(); ++k) {
    ExactProducts exact;
    for (std::size_t t = 0; t < times; ++t) {
      const Number x = value(0, k / columns / rows, t, k / columns % rows);
      const Number y = value(1, k / columns / rows, t, k % columns);
      exact.add(x, std::abs(cf64(x)), std::conj(y), std::abs(cf64(y)));
    }
    if (!exact.matches(reference::parts<Real>(out[k]), std::is_same_v<Sample, cf32> ? kTolerance : 0))
      throw Violation("a sum is wrong for sets of " + std::to_string(rows) + " and " + std::to_string(columns) +
                      " inputs");
  }
}

template <class Sample>
void check_correlator_of(const Device* device) {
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
  if (device != nullptr) return;

  // The CPU picks a kernel by shape and layout, and these reach each of them at its edges.
  for (std::size_t kind = 0; kind < 4; ++kind) {
    for (std::size_t inputs = 1; inputs <= 9; ++inputs) {
      const auto content = static_cast<Content>((inputs + kind) % 3);
      check_correlation<Sample>(layout_number(kind, 1, 513 + 7 * inputs, inputs), content, random, device);
      check_correlation<Sample>(layout_number(kind, 39 + inputs, 2 + inputs % 3, inputs), content, random,
                                device);
    }
    check_correlation<Sample>(layout_number(kind, 15, kind == 2 ? 131 : 531, 3), Content::constant, random,
                              device);
    check_correlation<Sample>(layout_number(kind, 15, 67, 5), Content::mixed_scales, random, device);
  }
  check_correlation<Sample>(layout_number(3, 17, 19, 27), Content::noise, random, device);
  check_correlation<Sample>(layout_number(3, 4, 391, 9), Content::noise, random, device);
  check_correlation<Sample>(layout_number(random() % 3, 1, 12'301, 9), Content::noise, random, device);
  for (const std::size_t inputs : {1, 7, 35}) check_two_sets<Sample>(inputs, 41 - inputs, random);
}

void check_correlator(const Device* device) {
  check_correlator_of<cf32>(device);
  check_correlator_of<cs16>(device);
  check_correlator_of<cs8>(device);
  check_correlator_of<cu8>(device);
  check_correlator_of<cs4>(device);
  check_correlator_of<cu4>(device);
}

}  // namespace

std::vector<IrregularKernel> correlator_checks() {
  return {{"correlate, Correlator", "R[c][i][j] = sum over t of x[c][t][i] * conj(x[c][t][j])", "correlator.md",
           on_cpu<check_correlator>, on_device<check_correlator>}};
}

}  // namespace argand::conformance
