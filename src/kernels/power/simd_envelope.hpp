// Power statistics of a constant envelope, whose samples differ only in bits that a float power rounds off.
#pragma once

#include <bit>
#include <cmath>
#include <optional>

#include "kernels/power/simd_peaks.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr std::size_t kEnvelopeProbe = 64;

/// The power of the first samples, if they all have nearly the same one. Otherwise 0.
HWY_INLINE float level_of_envelope(const cf32* x) {
  const float level = x[0].real() * x[0].real() + x[0].imag() * x[0].imag();
  for (std::size_t i = 0; i < kEnvelopeProbe; i += kLanes<float>) {
    const Floats distance = hn::Abs(norm(planar(load(x + i, whole))) - splat<Floats>(level));
    if (!hn::AllTrue(Tag<float>{}, distance < splat<Floats>(level * 0x1p-18F))) return 0;
  }
  return level > 0x1p-40F && level < 0x1p60F ? level : 0;
}

/// Measures each power's excess over the level, which keeps twice a float's digits. It gives nothing if the
/// envelope proves not to be constant.
inline HWY_NOINLINE std::optional<PowerSums> measure_excess(std::size_t n, const cf32* x, float near_level) {
  // Adding this power of two rounds a square to a grid, on which differences are exact.
  const float rounder =
      std::bit_cast<float>((std::bit_cast<u32>(1.001F * near_level) & 0x7F80'0000) + 0x80'0000);
  const float level = (near_level + rounder) - rounder;
  const Floats rounders = splat<Floats>(rounder);
  const Floats raised = splat<Floats>(level + rounder);
  const auto excess_at = [=](std::size_t i, auto count) ARGAND_LAMBDA {
    const Planar<Floats> parts = planar(load(x + i, count));
    const Floats rounded = hn::MulAdd(parts.re, parts.re, rounders);
    return hn::MulSub(parts.re, parts.re, rounded - rounders) +
           hn::MulAdd(parts.im, parts.im, rounded - raised);
  };

  const std::size_t whole_end = n - n % kLanes<float>;
  BlockPeaks blocks;
  Floats peaks = splat<Floats>(-level);
  const auto step = [&](std::size_t i, auto count, Floats* sums) ARGAND_LAMBDA {
    prefetch_ahead<kLanes<float>>(x + i);
    const Floats excess = excess_at(i, count);
    sums[0] += excess;
    peaks = hn::Max(peaks, excess);
  };
  const auto end_block = [&](std::size_t end) ARGAND_LAMBDA {
    blocks.end_block(peaks, end);
    peaks = splat<Floats>(-level);
  };
  const double total = sum_lanes<float, SumPlan{.sums = 1}>(whole_end, step, end_block).of[0].total();
  const float greatest = blocks.greatest();
  const double all_level = static_cast<double>(whole_end) * level;
  if (!(total > -all_level / 8 && greatest < level * 0x1p-12F)) return std::nullopt;

  PowerSums sums;
  sums.count = whole_end;
  sums.power = {all_level + total};
  const float threshold = greatest - 0x1p-21F * (std::abs(greatest) + level * 0x1p-22F);
  blocks.for_blocks_reaching(threshold, [&](std::size_t begin, std::size_t end) ARGAND_LAMBDA {
    offer_candidates(sums, x, begin, end, threshold,
                     [=](std::size_t i) ARGAND_LAMBDA { return excess_at(i, whole); });
    return true;
  });
  if (whole_end < n) sums.merge(measure_exactly<Form::power>(n - whole_end, x + whole_end, 0, {}));
  return sums;
}

/// Where the peak recurs, as in PSK, every block would tie. So this goes straight to double precision.
inline HWY_NOINLINE std::optional<PowerSums> measure_recurring(std::size_t n, const cf32* x) {
  constexpr std::size_t kBlock = 256;
  const std::size_t whole_end = n - n % (2 * kLanes<double>);
  Doubles total[2] = {splat<Doubles>(0), splat<Doubles>(0)};
  Doubles peak = splat<Doubles>(-1);
  std::size_t peak_block = 0;
  for (std::size_t block = 0; block < whole_end; block += kBlock) {
    Doubles peaks = peak;
#pragma GCC unroll 2
    for (std::size_t i = block; i < std::min(whole_end, block + kBlock); i += 2 * kLanes<double>) {
      prefetch_ahead<2 * kLanes<double>>(x + i);
      // A float's square is exact, so fusing changes nothing.
      const Doubles first = norm(planar(load_pairs<double>(flat(x + i), whole)));
      const Doubles second = norm(planar(load_pairs<double>(flat(x + i + kLanes<double>), whole)));
      total[0] += first;
      total[1] += second;
      peaks = hn::Max(peaks, hn::Max(first, second));
    }
    if (hn::AllFalse(Tag<double>{}, peaks > peak)) continue;
    peak = splat<Doubles>(lane_max(peaks));
    peak_block = block;
  }
  PowerSums sums;
  sums.count = whole_end;
  sums.power = {lane_sum(total[0] + total[1])};
  if (!std::isfinite(sums.power.high)) return std::nullopt;
  locate_peak<false>(sums, x, peak_block, 0, hn::GetLane(peak));
  if (whole_end < n) sums.merge(measure_exactly<Form::power>(n - whole_end, x + whole_end, 0, {}));
  return sums;
}

/// It gives nothing for other signals.
HWY_INLINE std::optional<PowerSums> measure_envelope(std::size_t n, const cf32* x) {
  const float level = n >= 4 * kEnvelopeProbe ? level_of_envelope(x) : 0;
  if (HWY_LIKELY(level == 0)) return std::nullopt;
  const bool recurs =
      exact_peak(x, 0, kEnvelopeProbe / 2, 0) == exact_peak(x, kEnvelopeProbe / 2, kEnvelopeProbe, 0);
  return recurs || !kFuses ? measure_recurring(n, x) : measure_excess(n, x, level);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
