#include "kernels/delay/shift_search.hpp"

#include <bit>
#include <numbers>

#include "argand/maths.hpp"
#include "argand/modulation.hpp"
#include "argand/reduce.hpp"
#include "kernels/delay/ambiguity.hpp"
#include "kernels/delay/peak.hpp"

namespace argand::delay {
namespace {

/// The whole surface is never held.
constexpr std::size_t kCellsInStrip = std::size_t{1} << 22;

/// The peak within a step of `cell.shift`. So near it, the products hardly turn within one of a few hundred
/// blocks, and the blocks' sums stand for them.
double refined_shift(std::span<const cf32> x, std::span<const cf32> y, Cell cell, double step) {
  constexpr std::size_t kMostBlocks = 256;
  x = x.subspan(std::clamp<std::ptrdiff_t>(cell.lag, 0, std::ssize(x)));
  y = y.subspan(std::clamp<std::ptrdiff_t>(-cell.lag, 0, std::ssize(y)));
  const std::size_t overlap = std::min(x.size(), y.size());
  std::vector<cf32> block(overlap / kMostBlocks + 1);
  Oscillator tone(cell.shift);
  struct Sum {
    double time;
    cf64 value;
  };
  std::vector<Sum> sums;
  for (std::size_t first = 0; first < overlap; first += block.size()) {
    const std::span<cf32> shifted = std::span(block).first(std::min(block.size(), overlap - first));
    tone.shift(y.subspan(first, shifted.size()), shifted);
    sums.push_back({static_cast<double>(2 * first + shifted.size()) / 2,
                    dot_conj(x.subspan(first, shifted.size()), shifted)});
  }
  const auto height = [&](double offset) {
    cf64 total = 0;
    for (const Sum& sum : sums) total += sum.value * std::polar(1.0, -2 * std::numbers::pi * offset * sum.time);
    return std::abs(total);
  };
  return cell.shift + climb(height, 0, step / 2);
}

}  // namespace

// A peak midway between two such steps loses at most 1.7 dB.
ShiftGrid::ShiftGrid(std::size_t samples, double limit)
    : max_shift(limit),
      steps(std::bit_ceil(samples + samples / 2 + 1)),
      most(static_cast<std::size_t>(std::ceil(limit * static_cast<double>(steps)))) {}

Cell strongest_cell(std::span<const cf32> x, std::span<const cf32> y, std::size_t max_lag,
                    const ShiftGrid& grid, DelaySurface* surface, Execution how) {
  const double step = 1 / static_cast<double>(grid.steps);
  std::vector<double> shifts(grid.size());
  for (std::size_t k = 0; k < shifts.size(); ++k)
    shifts[k] = (static_cast<double>(k) - static_cast<double>(grid.most)) * step;
  const std::size_t lags = 2 * max_lag + 1;
  const std::size_t strips = (lags - 1) / std::max<std::size_t>(1, kCellsInStrip / shifts.size()) + 1;
  std::vector<float> sizes((lags - 1) / strips + 1);
  std::vector<cf32> sums(shifts.size() * sizes.size());
  const std::size_t rows = std::min(shifts.size(), kMostSurfaceRows);
  if (surface != nullptr) {
    surface->columns = std::min(lags, kMostSurfaceColumns);
    surface->cells.resize(rows * surface->columns);
  }

  Cell best{0, 0};
  float largest = 0;
  for (std::size_t done = 0; done < lags; done += sizes.size()) {
    sizes.resize(std::min(sizes.size(), lags - done));
    const AmbiguityJob job{x,      y,          static_cast<std::ptrdiff_t>(done - max_lag), sizes.size(),
                           shifts, sums.data()};
    ambiguity(job, how);
    for (std::size_t k = 0; k < shifts.size(); ++k) {
      abs(job.row(k), sizes);
      if (const float size = max(sizes); size > largest) {
        largest = size;
        best = {job.first_lag + static_cast<std::ptrdiff_t>(argmax(sizes)), shifts[k]};
      }
      if (surface == nullptr) continue;
      pool(sizes, done, lags,
           std::span(surface->cells).subspan(k * rows / shifts.size() * surface->columns, surface->columns));
    }
  }
  best.shift = std::clamp(refined_shift(x, y, best, step), -grid.max_shift, grid.max_shift);
  return best;
}

}  // namespace argand::delay
