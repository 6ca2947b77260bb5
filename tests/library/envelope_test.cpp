// Signals that take the reductions' side paths: constant envelopes, and a NaN among clean samples.
#include <cmath>
#include <numbers>

#include "support.hpp"

namespace argand {
namespace {

void expect_exact_power_stats(const std::vector<cf32>& x) {
  long double sum = 0;
  PowerStats exact{0, -1, 0};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double power = double{x[i].real()} * x[i].real() + double{x[i].imag()} * x[i].imag();
    sum += power;
    if (power > exact.peak_power) exact = {0, power, i};
  }
  const PowerStats stats = power_stats(x);
  EXPECT_EQ(stats.peak_index, exact.peak_index);
  EXPECT_EQ(stats.peak_power, exact.peak_power);
  EXPECT_NEAR(static_cast<double>(stats.mean_power * static_cast<long double>(x.size()) / sum), 1, 1e-6);
}

/// The phases are multiples of a turn over `phases`.
std::vector<cf32> constant_envelope(std::size_t n, double amplitude, unsigned phases, std::mt19937& random) {
  std::vector<cf32> x(n);
  for (cf32& sample : x)
    sample =
        cf32(std::polar(amplitude, 2 * std::numbers::pi * static_cast<double>(random() % phases) / phases));
  return x;
}

TEST(Envelope, ThePeakIsExactWhateverFollowsAConstantStart) {
  std::mt19937 random(1);
  for (const unsigned phases : {1U, 8U, 301U, 1U << 30}) {
    for (const double amplitude : {1.0, 0.9999999, 1.4142, 3e-6, 7e8, 1e-25}) {
      const std::vector<cf32> flat = constant_envelope(256 + random() % 5000, amplitude, phases, random);
      expect_exact_power_stats(flat);
      for (const float factor : {0.0F, 0.99F, 1.0000002F, 1.0001F, 5.0F, 1e12F}) {
        std::vector<cf32> one = flat;
        one[64 + random() % (one.size() - 64)] *= factor;
        expect_exact_power_stats(one);
        std::vector<cf32> rest = flat;
        for (std::size_t i = 70; i < rest.size(); ++i) rest[i] *= factor;
        expect_exact_power_stats(rest);
      }
    }
  }
}

TEST(Envelope, PowersThatDifferInTheLastBitsOfADouble) {
  std::mt19937 random(2);
  std::vector<cf32> x = constant_envelope(3000, 0.9999995, 1U << 30, random);
  for (std::size_t i = 100; i < x.size(); i += 7) x[i] = {1, static_cast<float>(random() % 1000) * 0x1p-33F};
  expect_exact_power_stats(x);
}

TEST(Envelope, TheFirstNanIsThePeak) {
  std::mt19937 random(3);
  for (const unsigned phases : {4U, 1U << 30}) {
    std::vector<cf32> x = constant_envelope(1003, 1, phases, random);
    x[1002].imag(kNan);
    EXPECT_EQ(power_stats(x).peak_index, 1002U);
    x[500].real(kNan);
    EXPECT_EQ(power_stats(x).peak_index, 500U);
    EXPECT_TRUE(std::isnan(power_stats(x).mean_power));
  }
}

TEST(Envelope, ClippedShortsTieInFloatButNotInIntegers) {
  std::vector<cs16> x(3000, {32767, 0});
  x[1500].im = x[2500].im = 1;
  EXPECT_EQ(power_stats(x).peak_index, 1500U);
  x[2001] = x[2002] = {-32768, -32768};
  EXPECT_EQ(power_stats(x).peak_index, 2001U);
  EXPECT_EQ(power_stats(x).peak_power, 2);
}

TEST(OneNan, TheOtherPartStillHasADoublesRange) {
  std::vector<cf32> x(999);
  x[0] = x[32] = 3e38F;
  x[64] = -3e38F;
  x[500].imag(kNan);
  EXPECT_EQ(sum(x).real(), 3e38F);
  EXPECT_TRUE(std::isnan(sum(x).imag()));
  EXPECT_EQ(dot(x, std::vector<float>(x.size(), 1)).real(), 3e38F);
  EXPECT_TRUE(std::isnan(dot_conj(x, noise(x.size())).real()));
  EXPECT_TRUE(std::isnan(variance(x)));
}

}  // namespace
}  // namespace argand
