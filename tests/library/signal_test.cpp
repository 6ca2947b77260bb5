#include <numbers>
#include <numeric>

#include "support.hpp"

namespace argand {
namespace {

float one(void (*function)(std::span<const float>, std::span<float>, Execution), float x) {
  function({&x, 1}, {&x, 1}, {});
  return x;
}

TEST(Maths, PowersWithPlainExponentsAreExact) {
  std::vector<float> roots(250), cubes(roots.size()), back(roots.size());
  std::iota(roots.begin(), roots.end(), 1.0F);
  pow(roots, std::vector(roots.size(), 3.0F), cubes);
  multiply(roots, roots, back);
  pow(back, std::vector(roots.size(), 0.5F), back);
  EXPECT_EQ(back, roots);
  for (std::size_t i = 0; i < roots.size(); ++i) EXPECT_EQ(cubes[i], roots[i] * roots[i] * roots[i]);
}

TEST(Maths, IsRightWhereFastLibrariesGoWrong) {
  EXPECT_FLOAT_EQ(one(tan, -5), 3.380515006F);
  EXPECT_FLOAT_EQ(one(sin, 1e22F), static_cast<float>(std::sin(double{1e22F})));
  EXPECT_EQ(one(tanh, 100), 1);
  EXPECT_EQ(one(exp, 89), kInf);
  EXPECT_EQ(one(log2, 0x1p-149F), -149);
  const std::vector<cf32> far{{1e25F, 0}, {0, 1e-25F}, {1, 1e-4F}};
  std::vector<float> decibels(3);
  power_db(far, decibels);
  EXPECT_FLOAT_EQ(decibels[0], 500);
  EXPECT_FLOAT_EQ(decibels[1], -500);
  EXPECT_FLOAT_EQ(decibels[2], 4.3429446e-8F);
}

TEST(Maths, KeepsExactCasesExact) {
  EXPECT_EQ(one(cos, 0), 1);
  EXPECT_EQ(one(sin, std::numbers::pi_v<float> / 2), 1);
  EXPECT_EQ(one(cos, std::numbers::pi_v<float>), -1);
  EXPECT_EQ(one(exp, 0), 1);
  EXPECT_EQ(one(acos, 1), 0);
  EXPECT_EQ(one(rsqrt, 4), 0.5F);
  for (float power = 1, k = 0; k <= 10; power *= 10, ++k) EXPECT_EQ(one(log10, power), k);
  for (int base = -300; base <= 300; ++base) {
    for (std::int64_t exponent = 0, power = 1; exponent < 30 && std::abs(power) <= 1 << 24;
         ++exponent, power *= base) {
      std::vector<float> out(1);
      pow(std::vector{static_cast<float>(base)}, std::vector{static_cast<float>(exponent)}, out);
      ASSERT_EQ(out[0], static_cast<float>(power)) << base << " ^ " << exponent;
    }
  }
}

TEST(Oscillator, SkippingIsTheSameAsRunning) {
  Oscillator run(123'456.789, 2.4e6);
  Oscillator skipped = run;
  std::vector<cf32> first(100'003), second(first.size());
  for (int piece = 0; piece < 100; ++piece) run.generate(first);
  skipped.skip(99 * first.size());
  skipped.generate(second);
  EXPECT_EQ(first, second);
}

TEST(Oscillator, RetunesWithoutAJump) {
  Oscillator tone(1, 8);
  std::vector<cf32> out(2);
  tone.generate(out);
  tone.set_frequency(-2);
  EXPECT_NEAR(tone.phase(), std::numbers::pi / 2, 1e-15);
  tone.generate(out);
  EXPECT_LT(std::abs(out[0] - cf32(0, 1)) + std::abs(out[1] - cf32(1, 0)), 1e-6);
  EXPECT_ERROR(ArgumentError, tone.set_frequency(kNan), "`frequency`");
  EXPECT_EQ(tone.frequency(), -2);
  EXPECT_ERROR(ArgumentError, Oscillator(1, 0), "`sample_rate`");
}

TEST(FirFilter, AnImpulseGivesTheTapsAndResetStartsAgain) {
  const std::vector<float> taps{1, 2, 3, 4, 5};
  FirFilter<float> filter(taps, 2);
  for (int round = 0; round < 2; ++round, filter.reset()) {
    std::vector<float> x{1, 0, 0, 0, 0, 0, 9};
    const auto out = filter.process(x, x);
    EXPECT_EQ(std::vector(out.begin(), out.end()), (std::vector<float>{1, 3, 5, 9}));
  }
}

TEST(FirFilter, RefusesMisuseAndKeepsItsState) {
  const std::vector<float> taps{1, 1};
  std::vector<float> x(5, 1);
  EXPECT_ERROR(SizeError, FirFilter<float>(std::span<const float>{}), "`taps` has 0");
  EXPECT_ERROR(ArgumentError, FirFilter<float>(taps, 0), "`decimation`");
  FirFilter<float> filter(taps);
  EXPECT_ERROR(SizeError, filter.process(x, std::span(x).first(4)), "needs 5");
  EXPECT_ERROR(OverlapError, filter.process(std::span(x).first(4), std::span(x).last(4)), "overlaps");
  EXPECT_EQ(filter.process(x, x)[0], 1);
  EXPECT_EQ(FirFilter<float>(taps, SIZE_MAX).process(x, x).size(), 1U);
}

}  // namespace
}  // namespace argand
