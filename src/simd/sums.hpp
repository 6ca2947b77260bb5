// The loop of every floating-point sum.
//
// A lane adds only a few terms in working precision before they move to a wide accumulator. With at most 16
// roundings on any term's way to the result, a float sum stays within 16 * 2^-24 < 1e-6 of its terms.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/forms.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// Sums of each lane that lose nothing that matters at the precision of T.
template <class T>
class WideSum {
 public:
  HWY_INLINE WideSum() : high_(hn::Zero(Tag<double>{})), low_(high_) {}

  HWY_INLINE void add(Vec<T> terms) {
    if constexpr (sizeof(T) == 4) {
      const hn::Half<Tag<T>> half;
      low_ += hn::PromoteTo(Tag<double>{}, hn::LowerHalf(half, terms));
      high_ += hn::PromoteTo(Tag<double>{}, hn::UpperHalf(half, terms));
    } else {
      const auto sum = high_ + terms;
      const auto from_terms = sum - high_;
      low_ += (high_ - (sum - from_terms)) + (terms - from_terms);
      high_ = sum;
    }
  }

  /// The sums of the even lanes and of the odd lanes.
  [[nodiscard]] HWY_INLINE cf64 pairs() const { return fold(high_ + low_); }
  [[nodiscard]] HWY_INLINE double total() const { return pairs().real() + pairs().imag(); }

 private:
  template <class V>
  static HWY_INLINE cf64 fold(V v) {
    const hn::Half<hn::DFromV<V>> half;
    if constexpr (hn::MaxLanes(half) == 1) {
      return {hn::GetLane(v), hn::GetLane(hn::UpperHalf(half, v))};
    } else {
      return fold(hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
    }
  }

  Vec<double> high_;
  Vec<double> low_;
};

/// Independent chains of additions, which hide their latency. Joining them costs two roundings.
inline constexpr std::size_t kChains = 4;

template <class T, std::size_t kSums>
struct WideSums {
  HWY_INLINE WideSums() {}  // NOLINT(modernize-use-equals-default): an implicit one would lack the target.
  WideSum<T> of[kSums];
};

/// Calls `step(i, count, sums)` for every vector of lanes below `n`. The step adds one term to each of its
/// `kSums` vectors, and a lane takes `kDepth` terms in a row. `end_block(i)` follows each block of steps.
template <class T, std::size_t kSums, std::size_t kDepth>
HWY_INLINE WideSums<T, kSums> sum_lanes(std::size_t n, auto step, auto end_block) {
  constexpr std::size_t kWays = kSums <= 2 ? kChains : kChains / 2;
  constexpr std::size_t kRound = kWays * kLanes<T>;
  WideSums<T, kSums> totals;
  Vec<T> sums[kWays][kSums];
  std::size_t i = 0;

  const auto sum_block = [&](std::size_t rounds) ARGAND_LAMBDA {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kWays * kSums; ++k) sums[k / kSums][k % kSums] = hn::Zero(Tag<T>{});
    for (const std::size_t end = i + rounds * kRound; i != end; i += kRound) {
#pragma GCC unroll 4
      for (std::size_t way = 0; way < kWays; ++way) step(i + way * kLanes<T>, whole, sums[way]);
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kSums; ++k) {
      Vec<T> joined = sums[0][k] + sums[1][k];
      if constexpr (kWays == 4) joined += sums[2][k] + sums[3][k];
      totals.of[k].add(joined);
    }
    end_block(i);
  };
  while (n - i >= kRound) sum_block(std::min(kDepth, (n - i) / kRound));

  if (i < n) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kSums; ++k) sums[0][k] = hn::Zero(Tag<T>{});
    for (; n - i >= kLanes<T>; i += kLanes<T>) step(i, whole, sums[0]);
    if (i < n) step(i, n - i, sums[0]);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kSums; ++k) totals.of[k].add(sums[0][k]);
    end_block(n);
  }
  return totals;
}

template <class T, std::size_t kSums, std::size_t kDepth>
HWY_INLINE WideSums<T, kSums> sum_lanes(std::size_t n, auto step) {
  return sum_lanes<T, kSums, kDepth>(n, step, [](std::size_t /*end*/) {});
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
