#include <rapidcheck.h>

#include <cmath>

#include "support.hpp"

namespace argand {
namespace {

TEST(Correlate, TheSecondInputIsConjugatedInBothForms) {
  const std::vector<cs8> x{{1, 2}, {3, 4}, {0, 1}};
  std::vector<cs64> full(9);
  std::vector<cs64> triangle(6);
  correlate(x, SampleLayout::time_input(1, 3), full);
  correlate(x, SampleLayout::time_input(1, 3), triangle, MatrixForm::lower_triangle);
  EXPECT_EQ(full[1], (cs64{11, 2}));
  EXPECT_EQ(triangle, (std::vector<cs64>{{5, 0}, {11, -2}, {25, 0}, {2, 1}, {4, 3}, {1, 0}}));
}

template <class Sample>
void expect_exact_at_full_scale(Sample lowest, std::int64_t power) {
  // A stride of 0 repeats one row for far longer than 32-bit sums could hold.
  constexpr std::size_t kTimes = 300'001;
  for (const std::size_t inputs : {2, 33}) {
    std::vector<cs64> out(inputs * inputs);
    correlate(std::vector<Sample>(inputs, lowest), {1, kTimes, inputs, 0, 0, 1}, out);
    EXPECT_EQ(out, std::vector<cs64>(out.size(), {power * static_cast<std::int64_t>(kTimes), 0}));
  }
}

TEST(Correlate, TheMostNegativeSamplesSumExactly) {
  expect_exact_at_full_scale(cs16{-32768, -32768}, std::int64_t{1} << 31);
  expect_exact_at_full_scale(cs8{-128, -128}, 32768);
  expect_exact_at_full_scale(cu8{0, 0}, 32768);
  expect_exact_at_full_scale(cs4{0x88}, 128);
  expect_exact_at_full_scale(cu4{0x00}, 128);
}

TEST(Correlate, ConstantFloatsDoNotDrift) {
  constexpr std::size_t kTimes = 2'000'000;
  for (const std::size_t inputs : {3, 25}) {
    std::vector<cf64> out(inputs * inputs);
    correlate(std::vector<cf32>(inputs, {0.1F, 0.3F}), {1, kTimes, inputs, 0, 0, 1}, out);
    for (const cf64 sum : out) EXPECT_LE(std::abs(sum / (0.1 * kTimes) - 1.0), 1e-5);
  }
}

TEST(Correlate, ANanSpoilsOnlyItsOwnInput) {
  for (const std::size_t inputs : {5, 40}) {
    auto x = noise(100 * inputs);
    x[7 * inputs + 3] = kNan;
    std::vector<cf64> out(inputs * inputs);
    correlate(x, SampleLayout::time_input(100, inputs), out);
    for (std::size_t k = 0; k < out.size(); ++k)
      EXPECT_EQ(std::isnan(out[k].real()), k / inputs == 3 || k % inputs == 3);
  }
}

TEST(Correlate, FourThousandInputs) {
  constexpr std::size_t kInputs = 4099;
  const auto x = random_bytes<cs8>(2 * kInputs);
  Correlator<cs8> correlator(kInputs);
  correlator.add(x, SampleLayout::input_time(kInputs, 2), {.threads = 3});
  const auto at = [&](std::size_t i, std::size_t t) { return cf64(x[2 * i + t].re, x[2 * i + t].im); };
  const cs64* sum = correlator.triangles().data();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < kInputs; ++i) {
    for (std::size_t j = 0; j <= i; ++j, ++sum) {
      const cf64 exact = at(i, 0) * std::conj(at(j, 0)) + at(i, 1) * std::conj(at(j, 1));
      wrong += exact == cf64(static_cast<double>(sum->re), static_cast<double>(sum->im)) ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0U);
}

TEST(Correlator, PiecesMergeToTheWhole) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    const auto inputs = *rc::gen::inRange<std::size_t>(1, 40);
    const auto times = *rc::gen::inRange<std::size_t>(0, 900);
    const auto cut = *rc::gen::inRange<std::size_t>(0, times + 1);
    const auto x = random_bytes<cs4>(times * 3 * inputs, seed);
    Correlator<cs4> early(inputs, 3);
    Correlator<cs4> late(inputs, 3);
    late.add(x, SampleLayout::time_channel_input(times, 3, inputs));
    const auto whole = late.result();
    late.reset();
    early.add(x, SampleLayout::time_channel_input(cut, 3, inputs));
    late.add(std::span(x).subspan(cut * 3 * inputs), SampleLayout::time_channel_input(times - cut, 3, inputs));
    early.merge(late);
    RC_ASSERT(early.times() == times);
    RC_ASSERT(early.result() == whole);
  }));
}

TEST(Correlator, RefusesToOverflow) {
  const std::vector<cs16> x{{-32768, -32768}};
  Correlator<cs16> correlator(1);
  correlator.add(x, SampleLayout::time_input(1, 1));
  for (int doubling = 0; doubling < 31; ++doubling) correlator.merge(correlator);
  EXPECT_ERROR(SizeError, correlator.merge(correlator), "overflow");
  EXPECT_ERROR(SizeError, correlator.add(x, {1, std::size_t{1} << 31, 1, 0, 0, 0}), "overflow");
  EXPECT_EQ(correlator.result()[0].re, std::int64_t{1} << 62);
}

TEST(Correlate, Misuse) {
  std::vector<cf32> x(12);
  std::vector<cf64> out(9, 7);
  EXPECT_ERROR(SizeError, correlate(x, SampleLayout::time_input(5, 3), out),
               "`layout` reaches beyond the 12 samples");
  EXPECT_ERROR(SizeError, correlate(x, {1, 3, 3, 0, SIZE_MAX / 2 + 1, 1}, out), "`layout` reaches beyond");
  EXPECT_ERROR(SizeError, correlate(x, SampleLayout::time_input(6, 2), out),
               "`out` has 9 elements, but needs 4");
  EXPECT_ERROR(SizeError, correlate(x, SampleLayout::time_input(1, 0), out), "at least one input");
  EXPECT_ERROR(
      OverlapError,
      correlate(std::span(reinterpret_cast<cf32*>(out.data()), 12), SampleLayout::time_input(4, 3), out),
      "`out` overlaps `x`");
  EXPECT_EQ(out, std::vector<cf64>(9, 7));
  EXPECT_ERROR(SizeError, Correlator<cs8>(SIZE_MAX), "memory");
  EXPECT_ERROR(SizeError, Correlator<cf32>(2).add(x, SampleLayout::time_input(4, 3)), "other inputs");
  EXPECT_ERROR(SizeError, Correlator<cf32>(2).merge(Correlator<cf32>(2, 2)), "other inputs or channels");
}

TEST(Matrix, KnownProduct) {
  const std::vector<cf32> a{{1, 1}, 2, {0, -1}, 3};
  std::vector<cf32> out(4, 1);
  matrix_multiply({a, 2, 2, MatrixOp::adjoint}, {a, 2, 2}, out, {.alpha = 2, .beta = {0, 1}});
  EXPECT_EQ(out, (std::vector<cf32>{{6, 1}, {4, 3}, {4, -1}, {26, 1}}));
}

TEST(Matrix, ThreeProductsDoNotOverflowWhereFourWouldNot) {
  std::vector<cf32> out(32 * 32);
  matrix_multiply({std::vector<cf32>(32 * 65, {2e38F, 2e38F}), 32, 65},
                  {std::vector<cf32>(65 * 32, 1e-10F), 65, 32}, out);
  for (const cf32 sum : out) EXPECT_LE(std::abs(sum / 1.3e30F - cf32(1, 1)), 2e-5);
}

TEST(Matrix, ThreadsDoNotChangeABit) {
  for (const std::size_t inner : {60, 100}) {
    const auto a = noise(300 * inner);
    std::vector<cf32> once(300 * 300);
    std::vector<cf32> again(once.size());
    matrix_multiply({a, 300, inner}, {a, 300, inner, MatrixOp::adjoint}, once);
    matrix_multiply({a, 300, inner}, {a, 300, inner, MatrixOp::adjoint}, again, {}, {.threads = 3});
    EXPECT_TRUE(once == again);
  }
}

TEST(Matrix, Misuse) {
  std::vector<cf32> six(6);
  const std::vector<cf32> twelve(12);
  std::vector<cf32> out(12, 7);
  EXPECT_ERROR(SizeError, matrix_multiply({six, 2, 3}, {six, 2, 3}, out), "`b` has an inner size of 2");
  EXPECT_ERROR(SizeError, matrix_multiply({six, 2, 2}, {six, 2, 3}, out),
               "`a` has 6 elements, which is no multiple of 2 x 2");
  EXPECT_ERROR(SizeError, matrix_multiply({twelve, 2, 3}, {six, 3, 2}, out),
               "`a` is a batch of 2, but `out` is one of 3");
  EXPECT_ERROR(SizeError, matrix_vector({six, 2, 3, MatrixOp::transpose}, {six, 3}, out),
               "`x` has an inner size of 3");
  EXPECT_ERROR(SizeError, outer_product({six, 6}, {six, 6}, {}), "`out` is empty");
  EXPECT_ERROR(OverlapError, outer_product({std::span(out).first(2), 2}, {six, 6}, out), "`out` overlaps `x`");
  EXPECT_EQ(out, std::vector<cf32>(12, 7));
}

}  // namespace
}  // namespace argand
