// Power measurements in double precision. They settle the peak, and take whatever the fast pass can't.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "core/forms.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

using Doubles = Vec<double>;

/// A step of samples in block order. In lanes that are not `present`, `centred` and `power` are zero.
struct ExactStep {
  Planar<Doubles> stored;
  Planar<Doubles> centred;
  Doubles power;
  hn::Mask<Tag<double>> present;
};

template <bool kFiniteOnly, class Sample, class Count>
HWY_INLINE ExactStep exact_step(const Sample* x, Count count, double zero) {
  const Planar<Doubles> stored = planar(load_pairs<double>(flat(x), count));
  Planar<Doubles> centred = stored - Planar<Doubles>{splat<Doubles>(zero), splat<Doubles>(zero)};
  auto present = hn::FirstN(Tag<double>{}, kLanes<double>);
  if constexpr (!std::is_same_v<Count, Whole>)
    present = to_block_order(keep(splat<Doubles>(1), count)) > splat<Doubles>(0);
  if constexpr (kFiniteOnly)
    present = hn::And(present, hn::And(hn::IsFinite(stored.re), hn::IsFinite(stored.im)));
  if constexpr (kFiniteOnly || !std::is_same_v<Count, Whole>) {
    centred = {hn::IfThenElseZero(present, centred.re), hn::IfThenElseZero(present, centred.im)};
  }
  // Not fused, so that swapping the parts can't change the power, on any target.
  return {stored, centred, centred.re * centred.re + centred.im * centred.im, present};
}

/// Calls `visit(i, step)` for the samples from `begin` to `end`, until it returns false.
template <bool kFiniteOnly, class Sample>
HWY_INLINE void for_exact_steps(const Sample* x, std::size_t begin, std::size_t end, double zero, auto visit) {
  std::size_t i = begin;
  for (; i + kLanes<double> <= end; i += kLanes<double>) {
    if (!visit(i, exact_step<kFiniteOnly>(x + i, whole, zero))) return;
  }
  if (i < end) visit(i, exact_step<kFiniteOnly>(x + i, end - i, zero));
}

/// Offers the first sample from `begin` on that has the power `peak`, which may be NaN.
template <bool kFiniteOnly, class Sample>
HWY_NOINLINE void locate_peak(PowerSums& sums, const Sample* x, std::size_t begin, double zero, double peak) {
  const Tag<double> d;
  for_exact_steps<kFiniteOnly>(x, begin, sums.count, zero, [&](std::size_t i, ExactStep step) ARGAND_LAMBDA {
    const auto found = hn::And(step.present, hn::Or(step.power == splat<Doubles>(peak), hn::IsNaN(step.power)));
    if (hn::AllFalse(d, found)) return true;
    const auto lane =
        hn::FindFirstTrue(d, to_memory_order(hn::IfThenElseZero(found, splat<Doubles>(1))) > hn::Zero(d));
    sums.offer_peak(peak, i + static_cast<std::size_t>(lane));
    return false;
  });
}

/// The greatest power of some finite samples.
template <class Sample>
HWY_INLINE double exact_peak(const Sample* x, std::size_t begin, std::size_t end, double zero) {
  Doubles peaks = splat<Doubles>(0);
  if constexpr (std::is_same_v<Sample, cf32>) {
    // A float's square is exact, so fusing changes nothing.
    const std::size_t whole_end = zero == 0 ? end - (end - begin) % kLanes<double> : begin;
#pragma GCC unroll 4
    for (; begin < whole_end; begin += kLanes<double>)
      peaks = hn::Max(peaks, norm(planar(load_pairs<double>(flat(x + begin), whole))));
  }
  if constexpr (std::is_same_v<Sample, cs16>) {
    // Clipping brings every block here.
    auto powers = splat<Vec<u32>>(0);
    for (; zero == 0 && begin + kLanes<u32> <= end; begin += kLanes<u32>) {
      const Vec<std::int16_t> parts = load(flat(x + begin), whole);
      powers = hn::Max(powers, as<u32>(pair_products(parts, parts)));
    }
    peaks = splat<Doubles>(lane_max(powers));
  }
  for_exact_steps<false>(x, begin, end, zero, [&](std::size_t /*i*/, ExactStep step) ARGAND_LAMBDA {
    peaks = hn::Max(peaks, step.power);
    return true;
  });
  return lane_max(peaks);
}

template <Form form, class Sample>
HWY_NOINLINE PowerSums measure_exactly(std::size_t n, const Sample* x, double zero, ClipLevels clip) {
  constexpr bool kFiniteOnly = form == Form::signal && kIsComplex<Sample>;
  constexpr std::size_t kBlock = 64 * kLanes<double>;  // 64 roundings in a row stay within 1e-14.
  const Tag<double> d;
  PowerSums sums;
  sums.count = n;
  std::size_t present = 0;
  std::size_t peak_block = 0;
  double peak = -1;
  for (std::size_t block = 0; block < n; block += kBlock) {
    Doubles power = hn::Zero(d);
    Doubles peaks = power;
    Doubles magnitude = power;
    Planar<Doubles> offset{power, power};
    const std::size_t present_before = present;
    for_exact_steps<kFiniteOnly>(
        x, block, std::min(n, block + kBlock), zero, [&](std::size_t /*i*/, ExactStep step) ARGAND_LAMBDA {
          power += step.power;
          peaks = hn::Max(peaks, step.power);
          present += hn::CountTrue(d, step.present);
          if constexpr (form != Form::power) magnitude += hn::Sqrt(step.power);
          if constexpr (form == Form::signal) {
            offset = offset + step.centred;
            const auto clipped = hn::Or(hn::Min(step.stored.re, step.stored.im) <= splat<Doubles>(clip.low),
                                        hn::Max(step.stored.re, step.stored.im) >= splat<Doubles>(clip.high));
            sums.clipped += hn::CountTrue(d, hn::And(step.present, clipped));
          }
          return true;
        });
    const double block_power = lane_sum(power);
    const double block_peak = std::isnan(block_power) ? block_power : lane_max(peaks);
    if (present > present_before && !std::isnan(peak) && !(block_peak <= peak)) {
      peak = block_peak;
      peak_block = block;
    }
    sums.power.add({block_power});
    sums.magnitude.add({lane_sum(magnitude)});
    sums.re.add({lane_sum(offset.re)});
    sums.im.add({lane_sum(offset.im)});
  }
  sums.non_finite = n - present;
  if (present > 0) locate_peak<kFiniteOnly>(sums, x, peak_block, zero, peak);
  return sums;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
