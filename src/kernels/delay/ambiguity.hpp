// The cross-ambiguity function. No one method is fastest at every shape, so each says how long it would take.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "argand/execution.hpp"
#include "argand/types.hpp"

namespace argand::delay {

struct AmbiguityJob {
  std::span<const cf32> x;
  std::span<const cf32> y;
  std::ptrdiff_t first_lag;
  std::size_t lags;
  std::span<const double> frequencies;  ///< In cycles per sample.
  cf32* out;                            ///< [frequency][lag]

  [[nodiscard]] std::span<cf32> row(std::size_t frequency) const { return {out + frequency * lags, lags}; }
  /// Frequencies that are no further apart give the same phases, to well within the error bound.
  [[nodiscard]] double frequency_tolerance() const { return 1e-7 / static_cast<double>(y.size()); }
};

void ambiguity(const AmbiguityJob& job, Execution how);

/// The least `BlockTransform` that fills this target's vectors.
std::size_t least_block_size();

/// Roughly, on one core. Only ratios of such times matter.
inline double transform_nanoseconds(std::size_t size) {
  const double stages = std::log2(static_cast<double>(size));
  return 0.1 * static_cast<double>(size) * (stages + 2 * std::max(0.0, stages - 16));
}

/// Correlates short, overlapping segments, and then transforms each lag's results over time.
struct SegmentPlan {
  double centre;     ///< The frequency that is taken out first.
  std::size_t hop;   ///< From one segment to the next. At 1, a segment is a single sample.
  std::size_t grid;  ///< Frequencies are multiples of 1 / grid from the centre. It is 0 if they lie anywhere.
  double nanoseconds;
};
std::optional<SegmentPlan> plan_segments(const AmbiguityJob& job);
void by_segments(const AmbiguityJob& job, const SegmentPlan& plan, Execution how);

}  // namespace argand::delay
