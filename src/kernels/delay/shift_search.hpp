// The search over frequency shifts and lags together.
#pragma once

#include "argand/delay.hpp"

namespace argand::delay {

/// The shifts that are tried: `most` steps of 1 / `steps` cycles per sample, either way.
struct ShiftGrid {
  ShiftGrid(std::size_t samples, double limit);
  [[nodiscard]] std::size_t size() const { return 2 * most + 1; }

  double max_shift;
  std::size_t steps;
  std::size_t most;
};

struct Cell {
  std::ptrdiff_t lag;
  double shift;  ///< Between the grid's points too.
};

/// It gives a surface its cells, as sums.
Cell strongest_cell(std::span<const cf32> x, std::span<const cf32> y, std::size_t max_lag,
                    const ShiftGrid& grid, DelaySurface* surface, Execution how);

}  // namespace argand::delay
