// Table entries of the correlator and the matrix products. Both are sums of outer products.
#pragma once

#include <cstddef>
#include <tuple>

#include "argand/correlate.hpp"
#include "argand/matrix.hpp"
#include "core/operands.hpp"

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
    data != nullptr ? void(grid.data += samples) : void(grid.split = advanced(split, samples));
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
inline constexpr int kOffsetOf = std::is_same_v<Sample, cu8>   ? 128
                                 : std::is_same_v<Sample, cu4> ? 8
                                                               : 0;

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
  std::size_t out_stride;  ///< 0 for a packed triangle.
  std::byte* workspace;    ///< `workspace_bytes(columns)` of them, aligned to 64.

  [[nodiscard]] SumOf<Sample>* row(std::size_t i) const {
    return out + (out_stride != 0 ? i * out_stride : i * (i + 1) / 2);
  }
  [[nodiscard]] std::size_t columns_of(std::size_t i) const { return triangle ? i + 1 : columns; }
};

/// The most times in one OuterSums. Longer sums are cut at multiples of it, whatever the threads.
inline constexpr std::size_t kMostTimes = 3072;

/// Up to this many rows or columns, packing costs more than it saves.
inline constexpr std::size_t kFewInputs = 24;

constexpr std::size_t workspace_bytes(std::size_t columns) { return (columns + 128) / 64 * 64 * 4800; }

/// A batch of matrix products, each short enough to be summed in float.
struct ShortProducts {
  static constexpr std::size_t kMostTimes = 64;

  Grid<cf32> left;
  Grid<cf32> right;
  std::size_t times;
  std::size_t rows;
  std::size_t columns;
  std::size_t left_batch_stride;
  std::size_t right_batch_stride;
  std::size_t batch;
  cf32* out;
  Blend blend;
};

template <class Sample>
using AddOuterSums = void (*)(const OuterSums<Sample>&);

struct ProductEntries {
  std::tuple<AddOuterSums<cf32>, AddOuterSums<cs16>, AddOuterSums<cs8>, AddOuterSums<cu8>, AddOuterSums<cs4>,
             AddOuterSums<cu4>>
      outer_sums;
  void (*short_products)(const ShortProducts&);
};

}  // namespace argand
