/// @file
/// The state inside a `FirFilter`. Nothing here is public API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#pragma GCC visibility push(default)
namespace argand::detail {

/// Real taps that lie one vector apart, so that each load serves them all.
struct TapGroup {
  static constexpr std::size_t kMost = 4;
  std::uint32_t offset;  ///< Where the first tap's sample lies in the history, in floats.
  std::uint32_t count;
  float taps[kMost];
};

/// `out[j] = sum over the taps of tap * history[j + its offset]`, for j below n.
using FirKernel = void (*)(std::size_t n, const float* history, const TapGroup* first, const TapGroup* end,
                           float* out);

/// The history has a column for each output. Row p holds the samples that came p before an output was due.
struct FirState {
  FirKernel kernel;
  std::size_t decimation;
  std::size_t rows;
  std::size_t past_columns;  ///< How many earlier columns an output needs.
  std::size_t columns;       ///< How many a row can hold.
  std::size_t column;        ///< The one that is being filled.
  std::size_t missing;       ///< How many samples it lacks.
  std::vector<float> history;
  std::vector<TapGroup> groups[2];  ///< Of the taps' real and imaginary parts.
};

}  // namespace argand::detail
#pragma GCC visibility pop
