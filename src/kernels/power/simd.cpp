// One fast pass computes each sample's power in float, and keeps each block's largest. The few blocks that
// may hold the peak are then read again, from cache, in double precision.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "kernels/power/table.hpp"
// Only now, since they set the target.
#include "kernels/power/simd_bytes.hpp"
#include "kernels/power/simd_envelope.hpp"
#include "simd/rows.hpp"
#include "simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace kernels {

using Ints = Vec<std::int32_t>;
using Shorts = Vec<std::int16_t>;

// A reader turns a step of samples into float powers, and keeps the sums that depend on the sample type.
// The first `kSums` of the loop's float sums are its own. Its powers are those of `kGain` times the samples.

template <Form form>
class FloatReader {
 public:
  static constexpr std::size_t kSums = form == Form::signal ? 3 : 1;
  static constexpr double kGain = 1;
  static constexpr bool kExactPowers = false;

  static bool accepts(double zero, ClipLevels /*clip*/) { return zero == 0; }

  HWY_INLINE FloatReader(double /*zero*/, ClipLevels clip)
      : low_(splat<Floats>(float_at_most(clip.low))),
        high_(splat<Floats>(-float_at_most(-clip.high))),
        clipped_(splat<Ints>(0)) {}

  HWY_INLINE Floats powers(const cf32* x, auto count, Floats* sums) {
    const Planar<Floats> parts = planar(load(x, count));
    const Floats power = norm(parts);
    sums[0] += power;
    if constexpr (form == Form::signal) {
      sums[1] += parts.re;
      sums[2] += parts.im;
      const auto clipped = hn::Or(hn::Min(parts.re, parts.im) <= low_, hn::Max(parts.re, parts.im) >= high_);
      const Ints present = to_block_order_unless_whole(keep(splat<Ints>(1), count), count);
      clipped_ += hn::IfThenElseZero(hn::RebindMask(Tag<std::int32_t>{}, clipped), present);
    }
    return power;
  }

  HWY_INLINE void finish(PowerSums& result, const WideSum<float>* sums) const {
    result.power = {sums[0].total()};
    if constexpr (form == Form::signal) {
      result.re = {sums[1].total()};
      result.im = {sums[2].total()};
      result.clipped = static_cast<std::uint64_t>(lane_sum(clipped_));
    }
  }

 private:
  static float float_at_most(double level) {
    const auto nearest = static_cast<float>(level);
    return nearest > level ? std::nextafter(nearest, -std::numeric_limits<float>::infinity()) : nearest;
  }
  static HWY_INLINE Ints to_block_order_unless_whole(Ints v, Whole /*count*/) { return v; }
  static HWY_INLINE Ints to_block_order_unless_whole(Ints v, std::size_t /*count*/) {
    return to_block_order(v);
  }

  Floats low_;
  Floats high_;
  Ints clipped_;
};

/// Sums integers exactly. It doubles 8-bit parts, so that a zero such as 127.5 is an integer too.
template <Form form, class T>
class IntegerReader {
  static constexpr bool kBytes = sizeof(T) == 1;
  static constexpr double kLowest = std::numeric_limits<T>::min();
  static constexpr double kHighest = std::numeric_limits<T>::max();
  using Words = Vec<std::uint32_t>;

 public:
  static constexpr std::size_t kSums = 0;
  static constexpr double kGain = kBytes ? 2 : 1;
  static constexpr bool kExactPowers = kBytes;

  static bool accepts(double zero, ClipLevels clip) {
    const bool whole_zero =
        kBytes ? zero >= kLowest && zero <= kHighest && 2 * zero == static_cast<int>(2 * zero) : zero == 0;
    return whole_zero && (form != Form::signal || least_unclipped(clip) <= greatest_unclipped(clip));
  }

  HWY_INLINE IntegerReader(double zero, ClipLevels clip)
      : zero_(splat<Shorts>(static_cast<std::int16_t>(kGain * zero))),
        least_(zero_),
        greatest_(zero_),
        squares_(splat<Words>(0)),
        high_halves_(squares_),
        re_(splat<Ints>(0)),
        im_(re_),
        unclipped_(re_) {
    if constexpr (form == Form::signal) {
      least_ = splat<Shorts>(static_cast<std::int16_t>(least_unclipped(clip)));
      greatest_ = splat<Shorts>(static_cast<std::int16_t>(greatest_unclipped(clip)));
    }
  }

  HWY_INLINE Floats powers(const IntegerSample<T>* x, auto count, Floats* /*sums*/) {
    const Shorts stored = load_widened<std::int16_t>(flat(x), twice(count));
    const Shorts centred = kBytes ? keep(stored + stored - zero_, twice(count)) : stored;
    const Ints power = pair_products(centred, centred);
    squares_ += as<std::uint32_t>(power);
    if constexpr (!kBytes) high_halves_ += hn::ShiftRight<16>(as<std::uint32_t>(power));
    if constexpr (form == Form::signal) {
      re_ += pair_products(centred, as<std::int16_t>(splat<Ints>(1)));
      im_ += hn::ShiftRight<16>(as<std::int32_t>(centred));
      const auto unclipped = as<std::int32_t>(hn::Clamp(stored, least_, greatest_)) == as<std::int32_t>(stored);
      unclipped_ -= keep(hn::VecFromMask(Tag<std::int32_t>{}, unclipped), count);
    }
    // The power of (-32768, -32768) wraps to -2^31.
    const Floats rounded = hn::ConvertTo(Tag<float>{}, power);
    return kBytes ? rounded : hn::Abs(rounded);
  }

  HWY_INLINE void finish(PowerSums& result, const WideSum<float>* /*sums*/) const {
    // `squares_` has wrapped for 16-bit parts, but what it holds beyond the high halves has not.
    static_assert(kRunLength / kLanes<float> * 2 * 510 * 510 <= UINT32_MAX);
    const std::int64_t squares =
        wide_lane_sum(high_halves_) * 65536 + wide_lane_sum(squares_ - hn::ShiftLeft<16>(high_halves_));
    result.power = {static_cast<double>(squares) / (kGain * kGain)};
    if constexpr (form == Form::signal) {
      result.re = {lane_sum(re_) / kGain};
      result.im = {lane_sum(im_) / kGain};
      result.clipped = result.count - static_cast<std::uint64_t>(lane_sum(unclipped_));
    }
  }

 private:
  static double least_unclipped(ClipLevels clip) { return std::max(std::floor(clip.low) + 1, kLowest); }
  static double greatest_unclipped(ClipLevels clip) { return std::min(std::ceil(clip.high) - 1, kHighest); }

  Shorts zero_;
  Shorts least_;
  Shorts greatest_;
  Words squares_;
  Words high_halves_;
  Ints re_;
  Ints im_;
  Ints unclipped_;
};

template <Form form, class Sample>
HWY_API PowerSums measure(std::size_t n, const Sample* x, double zero, ClipLevels clip = {}) {
  using Reader = std::conditional_t<kIsComplex<Sample>, FloatReader<form>, IntegerReader<form, Part<Sample>>>;
  if constexpr (form == Form::power && sizeof(Sample) == 2) {
    if (zero == kMidRange<Part<Sample>>) return measure_bytes<false>(n, x);
    if (zero == kMidRange<Part<Sample>> - 0.5) return measure_bytes<true>(n, x);
  }
  if (!Reader::accepts(zero, clip)) return measure_exactly<form>(n, x, zero, clip);
  if constexpr (form == Form::power && kIsComplex<Sample>) {
    if (const std::optional<PowerSums> sums = measure_envelope(n, x)) return *sums;
  }

  Reader reader(zero, clip);
  BlockPeaks blocks;
  Floats peaks = splat<Floats>(0);
  const auto step = [&](std::size_t i, auto count, Floats* sums) ARGAND_LAMBDA {
    prefetch_ahead<kLanes<float>>(x + i);
    const Floats powers = reader.powers(x + i, count, sums);
    peaks = hn::Max(peaks, powers);
    if constexpr (form != Form::power) sums[Reader::kSums] += hn::Sqrt(powers);
  };
  const auto end_block = [&](std::size_t end) ARGAND_LAMBDA {
    blocks.end_block(peaks, end);
    peaks = splat<Floats>(0);
  };
  constexpr std::size_t kSums = std::max<std::size_t>(Reader::kSums + (form == Form::power ? 0 : 1), 1);
  const auto sums = sum_lanes<float, SumPlan{.sums = kSums}>(n, step, end_block);

  PowerSums result;
  result.count = n;
  reader.finish(result, sums.of);
  if constexpr (form != Form::power) result.magnitude = {sums.of[Reader::kSums].total() / Reader::kGain};
  const float rough_peak = blocks.greatest();
  if constexpr (kIsComplex<Sample>) {
    if (form != Form::signal && std::isnan(result.power.high)) {
      result.offer_peak(result.power.high, first_nan(2 * n, flat(x)) / 2);
      return result;
    }
    if (!(std::isfinite(result.power.high) && rough_peak > 0x1p-60F))
      return measure_exactly<form>(n, x, zero, clip);
    const float threshold = rough_peak * (1 - 0x1p-21F);
    blocks.for_blocks_reaching(threshold, [&](std::size_t begin, std::size_t end) ARGAND_LAMBDA {
      offer_candidates(result, x, begin, end, threshold,
                       [=](std::size_t i) ARGAND_LAMBDA { return norm(planar(load(x + i, whole))); });
      return true;
    });
    return result;
  }

  double peak = -1;
  std::size_t peak_block = 0;
  blocks.for_blocks_reaching(rough_peak, [&](std::size_t begin, std::size_t end) ARGAND_LAMBDA {
    const double candidate =
        Reader::kExactPowers ? rough_peak / (Reader::kGain * Reader::kGain) : exact_peak(x, begin, end, zero);
    if (candidate > peak) {
      peak = candidate;
      peak_block = begin;
    }
    return !Reader::kExactPowers;
  });
  locate_peak<false>(result, x, peak_block, zero, peak);
  return result;
}

template <Form form>
HWY_API PowerSums measure(std::size_t n, const cf64* x, double zero, ClipLevels clip = {}) {
  return measure_exactly<form>(n, x, zero, clip);
}

HWY_API PowerSums power_stats(std::size_t n, auto x, Scaling scaling) {
  return measure<Form::power>(n, x, scaling.zero);
}
HWY_API PowerSums mean_to_peak(std::size_t n, auto x, Scaling scaling) {
  return measure<Form::mean_to_peak>(n, x, scaling.zero);
}
HWY_API PowerSums signal_stats(std::size_t n, auto x, Scaling scaling, ClipLevels clip) {
  return measure<Form::signal>(n, x, scaling.zero, clip);
}

}  // namespace kernels

void install(PowerTable& table, Isa /*target*/) {
#define ARGAND_KERNEL ARGAND_INSTALL_ROW
#include "kernels/power/rows.def"
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
