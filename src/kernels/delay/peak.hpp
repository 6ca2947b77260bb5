// The peak of a correlation: where it lies between samples, and how it compares with the noise around it.
#pragma once

#include <algorithm>

#include "argand/delay.hpp"
#include "core/sample_array.hpp"

namespace argand::delay {

struct PeakSearch {
  SampleArray x;
  SampleArray y;  ///< It has the type of `x`.
  std::ptrdiff_t first_lag;
  std::ptrdiff_t last_lag;
  double cells;  ///< In the whole search, each of which gave noise a chance.
};

/// It leaves the frequency shift at 0. It gives a surface its cut, and one row of cells unless it has some,
/// which it then scales from sums to coherences.
Delay find_peak(const PeakSearch& search, DelaySurface* surface, Execution how);

inline constexpr std::size_t kMostSurfaceColumns = 384;
inline constexpr std::size_t kMostSurfaceRows = 192;

/// Raises each cell of a surface's row to the highest of its `sizes`, which start at number `first` of `lags`.
void pool(std::span<const float> sizes, std::size_t first, std::size_t lags, std::span<float> row);

/// The place of a smooth function's maximum, which lies within `reach` of `start`, by ever narrower parabolas.
double climb(const auto& height, double start, double reach) {
  for (const double step : {reach, reach / 4, reach / 32}) {
    const double before = height(start - step), here = height(start), after = height(start + step);
    const double curvature = 2 * here - before - after;
    if (curvature > 0) start += std::clamp(step * (after - before) / (2 * curvature), -reach, reach);
  }
  return start;
}

}  // namespace argand::delay
