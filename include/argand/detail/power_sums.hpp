/// @file
/// The state inside an `Accumulator`. Nothing here is public API.
#pragma once

#include <cmath>
#include <cstdint>

#pragma GCC visibility push(default)
namespace argand::detail {

/// A sum that keeps what each addition rounds off. It doesn't drift, and it adds integers exactly.
struct Total {
  double high = 0;
  double low = 0;

  void add(Total term) {
    const double sum = high + term.high;
    const double from_term = sum - high;
    low += (high - (sum - from_term)) + (term.high - from_term) + term.low;
    high = sum;
  }
  [[nodiscard]] double value() const { return std::isfinite(high) ? high + low : high; }
};

/// Sums over a run of samples, with the zero taken off but not yet scaled.
struct PowerSums {
  std::uint64_t count = 0;
  std::uint64_t non_finite = 0;
  std::uint64_t clipped = 0;
  Total power;
  Total magnitude;
  Total re;
  Total im;
  double peak = -1;
  std::uint64_t peak_index = 0;

  /// Keeps the first of equal peaks, and the first NaN.
  void offer_peak(double candidate, std::uint64_t index) {
    if (std::isnan(peak) || candidate <= peak) return;
    peak = candidate;
    peak_index = index;
  }

  void merge(const PowerSums& later) {
    offer_peak(later.peak, count + later.peak_index);
    count += later.count;
    non_finite += later.non_finite;
    clipped += later.clipped;
    power.add(later.power);
    magnitude.add(later.magnitude);
    re.add(later.re);
    im.add(later.im);
  }
};

}  // namespace argand::detail
#pragma GCC visibility pop
