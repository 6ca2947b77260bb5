#pragma once

#include <span>

#include "cpu/float_rows.hpp"
#include "simd/targets.hpp"

namespace argand {

/// A window of `rows` rows of `width` floats, which are weighted and summed into one row: a frame.
struct Fold {
  /// A float sum of this many rows, and then of as many such sums, stays within 1e-5.
  static constexpr std::size_t kRowsInFloat = 64;

  /// As [strip][row][float], where a strip has `ChannelizerTable::strip` floats of each row.
  const float* weights;
  std::size_t rows;
  std::size_t width;
  std::size_t hop;  ///< From one frame's window to the next.
};

struct ChannelizerTable {
  std::size_t strip;
  /// Writes the frames one after another. It may read a strip's floats beyond the last window.
  void (*fold)(const Fold& fold, std::size_t frames, const float* x, float* out);

  /// A window in rows of `columns` weights, as `Fold::weights` for samples of `parts` floats.
  [[nodiscard]] cpu::FloatRows in_strips(std::span<const float> window, std::size_t columns,
                                         std::size_t parts) const {
    const std::size_t rows = window.size() / columns;
    cpu::FloatRows weights(1, rows * (parts * columns + strip));
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t j = 0; j < parts * columns; ++j)
        weights[0][(j / strip * rows + row) * strip + j % strip] = window[row * columns + j / parts];
    }
    return weights;
  }

  static const ChannelizerTable kScalar;
};
ARGAND_DECLARE_INSTALL(ChannelizerTable)

}  // namespace argand
