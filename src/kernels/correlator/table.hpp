// Sums of outer products, which make both a correlation and a long matrix product.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "argand/correlate.hpp"
#include "simd/targets.hpp"

namespace argand {

/// Samples by time and input. For a matrix product, time is the index that is summed over.
template <class Sample>
struct Grid {
  const Sample* data;
  std::size_t time_stride;
  std::size_t input_stride;
  bool conjugate = false;
  SplitPointer<const float> split{};  ///< Holds the samples if `data` is null.

  [[nodiscard]] Sample at(std::size_t time, std::size_t input) const {
    const std::size_t i = time * time_stride + input * input_stride;
    if constexpr (std::is_same_v<Sample, cf32>) {
      if (data == nullptr) return {split.re[i], split.im[i]};
    }
    return data[i];
  }

  [[nodiscard]] Grid moved(std::size_t samples) const {
    Grid grid = *this;
    if (data != nullptr) {
      grid.data += samples;
    } else {
      grid.split = advanced(split, samples);
    }
    return grid;
  }
  [[nodiscard]] Grid from(std::size_t time, std::size_t input) const {
    return moved(time * time_stride + input * input_stride);
  }
  [[nodiscard]] bool has_contiguous_rows() const { return data != nullptr && input_stride == 1; }
};

template <class Sample>
using SumOf = typename Correlator<Sample>::Sum;

/// The stored value of both parts that stands for zero.
template <class Sample>
inline constexpr int kOffsetOf = 0;
template <>
inline constexpr int kOffsetOf<cu8> = 128;
template <>
inline constexpr int kOffsetOf<cu4> = 8;

/// out[i][j] += sum over t of left[t][i] * right[t][j], for `first_row <= i < rows` and `j < columns`.
template <class Sample>
struct OuterSums {
  Grid<Sample> left;
  Grid<Sample> right;
  std::size_t times;
  std::size_t first_row;
  std::size_t rows;
  std::size_t columns;
  /// Whether this is a correlation: both grids hold the same samples, and only j <= i is wanted.
  bool triangle;
  SumOf<Sample>* out;
  std::size_t out_stride;   ///< 0 for a packed triangle.
  std::byte* workspace;     ///< `workspace_bytes(columns)` of them, aligned to 64.
  bool overwrites = false;  ///< `out` holds nothing yet.

  [[nodiscard]] SumOf<Sample>* row(std::size_t i) const {
    return out + (out_stride != 0 ? i * out_stride : i * (i + 1) / 2);
  }
  [[nodiscard]] std::size_t columns_of(std::size_t i) const { return triangle ? i + 1 : columns; }
  /// For a kernel that can only add.
  void clear_if_overwriting() const {
    for (std::size_t i = first_row; overwrites && i < rows; ++i)
      std::fill_n(row(i), columns_of(i), SumOf<Sample>{});
  }
};

/// A correlation of few inputs, which fills its vectors with neighbouring channels or times instead.
template <class Sample>
struct LaneSums {
  OuterSums<Sample> first;  ///< Of the first channel.
  bool lanes_are_times;     ///< Then there is one channel.
  std::size_t channels;
  std::size_t channel_stride;
  std::size_t out_channel_stride;
};

/// The most channels in one LaneSums.
inline constexpr std::size_t kMostLaneChannels = 32;
/// The times that it gathers at once.
inline constexpr std::size_t kLaneRun = 64;

/// Room for one run of samples, a triangle of float sums, and a byte for each input.
constexpr std::size_t lane_workspace_bytes(std::size_t inputs) {
  return kMostLaneChannels * sizeof(cf32) * (inputs + 1) * (kLaneRun + 2 + inputs);
}

/// Sets element `r * to_stride + c` of `to` to element `r * row_stride + c * column_stride` of `from`.
void copy_strided(std::size_t element_bytes, const void* from, std::size_t row_stride,
                  std::size_t column_stride, std::size_t rows, std::size_t columns, void* to,
                  std::size_t to_stride);

/// The most times in one OuterSums. Longer sums are cut at multiples of it, whatever the threads.
inline constexpr std::size_t kMostTimes = 3072;

/// Up to this many rows or columns, packing costs more than it saves.
inline constexpr std::size_t kFewInputs = 24;
/// Integers gain from packing sooner, since one instruction then covers several times.
template <class Sample>
inline constexpr std::size_t kFewInputsOf = std::is_same_v<Sample, cf32> ? kFewInputs : 8;

/// The most that packing one input takes, on any target and for any type of sample.
inline constexpr std::size_t kPackedBytesPerInput = 4800;

/// Room for the columns in whole panels, and for one spare panel of rows.
constexpr std::size_t workspace_bytes(std::size_t columns) {
  constexpr std::size_t kWidestPanel = 64;
  const std::size_t panels = columns / kWidestPanel + 2;
  return panels * kWidestPanel * kPackedBytesPerInput;
}

template <class Sample>
using AddOuterSums = void (*)(const OuterSums<Sample>&);

template <class Sample>
using AddLaneSums = void (*)(const LaneSums<Sample>&);

struct CorrelatorTable {
  std::tuple<AddOuterSums<cf32>, AddOuterSums<cs16>, AddOuterSums<cs8>, AddOuterSums<cu8>, AddOuterSums<cs4>,
             AddOuterSums<cu4>>
      outer_sums;
  /// Null on the scalar target, and for cs16, whose products a float doesn't hold.
  std::tuple<AddLaneSums<cf32>, AddLaneSums<cs16>, AddLaneSums<cs8>, AddLaneSums<cu8>, AddLaneSums<cs4>,
             AddLaneSums<cu4>>
      lane_sums{};
  std::size_t lanes = 1;

  static const CorrelatorTable kScalar;
};
ARGAND_DECLARE_INSTALL(CorrelatorTable)

}  // namespace argand
