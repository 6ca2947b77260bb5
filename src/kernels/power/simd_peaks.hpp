// From the rough powers of a fast pass to the exact peak.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/power/simd_exact.hpp"
#include "simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

using Floats = Vec<float>;

/// The largest float power of each block of a run.
class BlockPeaks {
 public:
  HWY_INLINE void end_block(Floats powers, std::size_t end) {
    hn::Store(powers, Tag<float>{}, peaks_[blocks_]);
    ends_[blocks_++] = static_cast<std::uint32_t>(end);
  }

  [[nodiscard]] HWY_INLINE float greatest() const {
    Floats peaks = splat<Floats>(-HUGE_VALF);
    for (std::size_t block = 0; block < blocks_; ++block) peaks = hn::Max(peaks, of(block));
    return lane_max(peaks);
  }

  /// Calls `visit(begin, end)` for each block that reaches `power`, until it returns false.
  HWY_INLINE void for_blocks_reaching(float power, auto visit) const {
    for (std::size_t block = 0; block < blocks_; ++block) {
      if (hn::AllTrue(Tag<float>{}, of(block) < splat<Floats>(power))) continue;
      if (!visit(block == 0 ? 0 : ends_[block - 1], ends_[block])) return;
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Floats of(std::size_t block) const { return hn::Load(Tag<float>{}, peaks_[block]); }

  static constexpr std::size_t kMostBlocks = kRunLength / (kChains / 2 * kTermsInARow * kLanes<float>)+2;
  HWY_ALIGN float peaks_[kMostBlocks][kLanes<float>];
  std::uint32_t ends_[kMostBlocks];
  std::size_t blocks_ = 0;
};

/// Offers the samples of a block whose `rough(i)`, in block order, reaches the threshold. There is usually one.
HWY_INLINE void offer_candidates(PowerSums& sums, const cf32* x, std::size_t begin, std::size_t end,
                                 float threshold, auto rough) {
  const auto offer = [&](std::size_t i) ARGAND_LAMBDA {
    const double re = x[i].real();
    const double im = x[i].imag();
    sums.offer_peak(re * re + im * im, i);
  };
  std::size_t i = begin;
  for (std::size_t found = 0; i + kLanes<float> <= end; i += kLanes<float>) {
    const Floats powers = rough(i);
    if (HWY_LIKELY(hn::AllTrue(Tag<float>{}, powers < splat<Floats>(threshold)))) continue;
    if (++found > 3) break;
    std::uint16_t lanes[4] = {};
    hn::StoreMaskBits(Tag<float>{}, to_memory_order(powers) >= splat<Floats>(threshold),
                      reinterpret_cast<u8*>(lanes));
    for (unsigned rest = lanes[0]; rest != 0; rest &= rest - 1)
      offer(i + static_cast<std::size_t>(std::countr_zero(rest)));
  }
  if (end - i < kLanes<float>) {
    for (; i < end; ++i) offer(i);
  } else if (const double peak = exact_peak(x, i, end, 0); peak > sums.peak) {
    locate_peak<false>(sums, x, i, 0, peak);
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
