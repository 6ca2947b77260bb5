// What both ways of summing outer products share: copying samples in, and adding sums to the totals.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "kernels/correlator/reference.hpp"
#include "simd/memory.hpp"
#include "simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// Sets `to[t * stride + i]` to `convert` of each sample, reading in the order that suits the grid.
/// Samples that keep their type must keep their value.
template <class Sample, class T>
HWY_INLINE void copy_rows(const Grid<Sample> grid, std::size_t times, std::size_t inputs, T* HWY_RESTRICT to,
                          std::size_t stride, auto convert) {
  if (grid.has_contiguous_rows() && grid.time_stride == inputs && stride == inputs) {
    for (std::size_t k = 0; k < times * inputs; ++k) to[k] = convert(grid.data[k]);
  } else if (grid.has_contiguous_rows()) {
    for (std::size_t t = 0; t < times; ++t) {
      const Sample* ahead = grid.data + std::min(t + 16, times - 1) * grid.time_stride;
      for (std::size_t i = 0; i < inputs; i += 64 / sizeof(Sample)) __builtin_prefetch(ahead + i);
      for (std::size_t i = 0; i < inputs; ++i)
        to[t * stride + i] = convert(grid.data[t * grid.time_stride + i]);
    }
  } else if (std::is_same_v<Sample, T> && grid.data != nullptr && grid.time_stride == 1) {
    copy_strided(sizeof(T), grid.data, 1, grid.input_stride, times, inputs, to, stride);
  } else {
    for (std::size_t i = 0; i < inputs; ++i) {
#pragma GCC unroll 4
      for (std::size_t t = 0; t < times; ++t) to[t * stride + i] = convert(grid.at(t, i));
    }
  }
}

/// Adds a vector to the totals, or replaces them by it.
template <class V>
HWY_INLINE void add_or_store(V sums, Lane<V>* totals, bool overwrites) {
  const hn::DFromV<V> d;
  hn::StoreU(overwrites ? sums : sums + hn::LoadU(d, totals), d, totals);
}

/// The same from 32-bit lanes to 64-bit totals.
template <class V, class Total>
HWY_INLINE void add_widened(V sums, Total* totals, bool overwrites) {
  const hn::Half<hn::DFromV<V>> half;
  add_or_store(hn::PromoteTo(Tag<Total>{}, hn::LowerHalf(half, sums)), totals, overwrites);
  add_or_store(hn::PromoteTo(Tag<Total>{}, hn::UpperHalf(half, sums)), totals + kLanes<Total>, overwrites);
}

inline constexpr float kLeastTrustedSum = 0x1p-90F;

HWY_INLINE bool are_trusted(Planar<Vec<float>> sums, float least) {
  const Vec<float> size = hn::Abs(sums.re) + hn::Abs(sums.im);
  return hn::AllTrue(Tag<float>{}, hn::And(size >= splat<Vec<float>>(least), hn::IsFinite(size)));
}

/// A float sum that is not finite may only have overflowed on the way, so the reference makes it again. A
/// correlation has a double's range, so there the same goes for a sum whose terms may have underflowed.
template <class Sample>
class BlockResults {
 public:
  static constexpr bool kChecksRange = std::is_same_v<Sample, cf32>;

  /// `known` has a byte for each column, which is 0 at the start of a block.
  BlockResults(const OuterSums<Sample>& job, std::size_t first_time, std::size_t times, std::byte* known)
      : job_(job), first_time_(first_time), times_(times), known_(known) {}

  [[nodiscard]] float least_trusted() const { return job_.triangle ? kLeastTrustedSum : 0; }

  /// Adds up to `count` sums to row `i` from column `j` on.
  template <class T>
  HWY_INLINE void add(std::size_t i, std::size_t j, const T* HWY_RESTRICT pairs, std::size_t count) {
    if (j >= job_.columns_of(i)) return;
    SumOf<Sample>* HWY_RESTRICT totals = job_.row(i) + j;
    for (std::size_t k = 0; k < std::min(count, job_.columns_of(i) - j); ++k) {
      cf64 sum(static_cast<double>(pairs[2 * k]), static_cast<double>(pairs[2 * k + 1]));
      const double size = std::abs(sum.real()) + std::abs(sum.imag());
      if (HWY_UNLIKELY(kChecksRange && !(size >= least_trusted() && std::isfinite(size))))
        sum = recomputed(sum, i, j + k);
      if (job_.triangle && j + k == i) sum.imag(0);
      reference::add_to(totals[k], sum);
    }
  }

 private:
  static constexpr std::byte kUnknown{0};
  static constexpr std::byte kSilent{1};
  static constexpr std::byte kLive{2};

  HWY_NOINLINE cf64 recomputed(cf64 sum, std::size_t i, std::size_t j) {
    if (std::isfinite(sum.real() + sum.imag()) && (is_silent(i) || is_silent(j))) return 0;
    return reference::sum_of_products(job_.left.from(first_time_, i), job_.right.from(first_time_, j), times_);
  }

  bool is_silent(std::size_t input) {
    if (known_[input] == kUnknown) {
      std::size_t t = 0;
      while (t < times_ && job_.left.at(first_time_ + t, input) == Sample{}) ++t;
      known_[input] = t == times_ ? kSilent : kLive;
    }
    return known_[input] == kSilent;
  }

  const OuterSums<Sample>& job_;
  std::size_t first_time_;
  std::size_t times_;
  std::byte* known_;
};

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
