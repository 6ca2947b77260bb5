#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace argand {
namespace {

TEST(Power, MeanToPeakIsNotRmsToPeak) {
  const std::vector<cf32> x{{0, 0}, {0, 0}, {3, 4}, {0, 0}};
  const PowerStats stats = power_stats(x);
  EXPECT_EQ(stats.mean_power, 6.25);
  EXPECT_EQ(stats.peak_power, 25);
  EXPECT_EQ(stats.peak_index, 2U);
  EXPECT_NEAR(stats.papr_db(), 6.0206, 1e-4);
  EXPECT_EQ(mean_to_peak(x), 0.25);
}

TEST(Power, PeaksAreComparedBeyondFloatPrecision) {
  std::vector<cf32> x(1000, {1, 0});
  x[700] = {1, 1e-5F};
  x[900] = {1e-5F, 1};
  EXPECT_EQ(power_stats(x).peak_index, 700U);
}

TEST(Power, HoldsAtExtremeScales) {
  for (const float size : {1e-25F, 1e25F}) {
    const std::vector<cf32> x{{size, 0}, {0, 2 * size}};
    EXPECT_NEAR(power_stats(x).mean_power / size / size, 2.5, 1e-6);
    EXPECT_NEAR(mean_to_peak(x), 0.75, 1e-6);
  }
}

TEST(Power, OnlySignalStatsLeavesOutNonFiniteSamples) {
  const std::vector<cf32> x{{1, 0}, {kInf, 0}, {0, kNan}, {0, 3}};
  EXPECT_TRUE(std::isnan(power_stats(x).mean_power));
  EXPECT_EQ(power_stats(x).peak_index, 2U);
  const SignalStats stats = signal_stats(x, {0, 1}, {-2, 2});
  EXPECT_EQ(stats.non_finite, 2U);
  EXPECT_EQ(stats.clipped, 1U);
  EXPECT_EQ(stats.power.mean_power, 5);
  EXPECT_EQ(stats.power.peak_index, 3U);
  EXPECT_EQ(stats.dc_offset, cf64(0.5, 1.5));
}

TEST(Power, MeansNeverExceedThePeak) {
  for (const cf32 level : noise(100)) {
    const std::vector<cf32> x(1000, level);
    EXPECT_GE(power_stats(x).papr_db(), 0);
    EXPECT_LE(mean_to_peak(x), 1);
  }
}

TEST(Power, SilenceHasNoRatios) {
  const std::vector<cs16> x(100);
  EXPECT_EQ(power_stats(x).mean_power, 0);
  EXPECT_EQ(power_stats(x).peak_index, 0U);
  EXPECT_TRUE(std::isnan(power_stats(x).papr_db()));
  EXPECT_TRUE(std::isnan(mean_to_peak(x)));
}

TEST(Power, FullScaleIntegersSumExactly) {
  EXPECT_EQ(power_stats(std::vector<cs16>(1'000'003, {-32768, -32768})).mean_power, 2);
  EXPECT_EQ(power_stats(std::vector<cs8>(1'000'003, {-128, -128})).mean_power, 2);
  EXPECT_EQ(power_stats(std::vector<cu8>(1'000'003, {255, 255}), {0, 1}).mean_power, 2 * 255 * 255);
}

template <class Sample>
void check_bytes_about(double zero) {
  for (const std::size_t n : {1, 15, 16, 127, 129, 1000, 70'001}) {
    const auto x = random_bytes<Sample>(n, static_cast<unsigned>(n));
    std::vector<double> powers(n);
    std::transform(x.begin(), x.end(), powers.begin(),
                   [=](Sample v) { return std::norm(cf64(v.re - zero, v.im - zero)); });
    const auto peak = std::max_element(powers.begin(), powers.end());
    const PowerStats stats = power_stats(x, {zero, 1});
    EXPECT_DOUBLE_EQ(stats.mean_power,
                     std::accumulate(powers.begin(), powers.end(), 0.0) / static_cast<double>(n));
    EXPECT_EQ(stats.peak_power, *peak);
    EXPECT_EQ(stats.peak_index, static_cast<std::size_t>(peak - powers.begin()));
  }
}

TEST(Power, BytesAreExactAboutAnyZeroNearMidRange) {
  for (const double shift : {-1.0, -0.5, 0.0, 0.5}) {
    check_bytes_about<cs8>(shift);
    check_bytes_about<cu8>(128 + shift);
  }
}

template <class Sample>
void check_any_cut(const std::vector<Sample>& x, double tolerance) {
  const auto cut = *rc::gen::inRange<std::size_t>(0, x.size() + 1);
  const auto second_cut = *rc::gen::inRange<std::size_t>(cut, x.size() + 1);
  const auto in_pieces = [&](auto early) {
    auto late = early;
    early.add(std::span(x).first(cut));
    late.add(std::span(x).subspan(cut, second_cut - cut));
    late.add(std::span(x).subspan(second_cut));
    early.merge(late);
    RC_ASSERT(early.samples() == x.size());
    return early.result();
  };
  const PowerStats whole = power_stats(x);
  const SignalStats signal = in_pieces(SignalAccumulator<Sample>());
  for (const PowerStats& merged : {in_pieces(PowerAccumulator<Sample>()), signal.power}) {
    RC_ASSERT(std::abs(merged.mean_power - whole.mean_power) <= tolerance * whole.mean_power);
    RC_ASSERT(merged.peak_power == whole.peak_power);
    RC_ASSERT(merged.peak_index == whole.peak_index);
  }
  RC_ASSERT(signal.clipped == signal_stats(x).clipped);
  RC_ASSERT(std::abs(in_pieces(MeanToPeakAccumulator<Sample>()) - mean_to_peak(x)) <= 1e-6);
}

TEST(Accumulator, AnyCutGivesTheSameResultAndForIntegersTheSameBits) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    const auto n = *rc::gen::inRange<std::size_t>(1, 80'000);
    check_any_cut(random_bytes<cu8>(n, seed), 0);
    check_any_cut(random_bytes<cs8>(n, seed), 0);
    check_any_cut(random_bytes<cs16>(n, seed), 0);
    check_any_cut(noise(n, seed), 1e-6);
  }));
}

TEST(Accumulator, RefusesWhatHasNoMeaning) {
  PowerAccumulator<cu8> usual;
  EXPECT_ERROR(SizeError, static_cast<void>(usual.result()), "no samples");
  EXPECT_ERROR(ArgumentError, usual.merge(PowerAccumulator<cu8>({128, 128})), "scaling");
}

TEST(Accumulator, MergesWithItself) {
  PowerAccumulator<cs8> accumulator({0, 1});
  accumulator.add(std::vector<cs8>{{1, 0}, {0, 3}});
  accumulator.merge(accumulator);
  EXPECT_EQ(accumulator.samples(), 4U);
  EXPECT_EQ(accumulator.result().mean_power, 5);
  EXPECT_EQ(accumulator.result().peak_index, 1U);
}

}  // namespace
}  // namespace argand
