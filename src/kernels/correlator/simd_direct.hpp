// Sums of outer products for few inputs and small matrices, on interleaved samples as they lie.
//
// A tile is four rows by one vector, or two rows by two or three. It sums re(left) * right and im(left) * right
// apart, and multiplies the second by i at the end, so that its loop has no shuffle.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>

#include "kernels/correlator/simd_common.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr std::size_t kMostRows = 4;
inline constexpr std::size_t kMostVectors = 3;

template <class T>
inline constexpr std::size_t kPerVector = kLanes<T> / 2;

template <class T, std::size_t kVectors, class D = Tag<T>>
class DirectTile {
  using V = hn::Vec<D>;

 public:
  static constexpr std::size_t kWidth = hn::MaxLanes(D{});
  static constexpr std::size_t kRows = kVectors == 1 ? kMostRows : 2;

  /// Conjugating the right operand is conjugating the left one and the result.
  HWY_INLINE DirectTile(const Grid<std::complex<T>>& left, const Grid<std::complex<T>>& right)
      : row_step_(2 * left.input_stride),
        left_step_(2 * left.time_stride),
        right_step_(2 * right.time_stride),
        partial_loads_(partial_loads_for(right_step_)),
        turn_(left.conjugate != right.conjugate ? negate_odd(splat<V>(0)) : negate_even(splat<V>(0))),
        reflect_(right.conjugate ? negate_odd(splat<V>(0)) : splat<V>(0)) {}

  /// Calls `take(row, vector, sums)` for each vector of the tile. With too few rows, the last is repeated.
  /// `count` is the lanes of the last vector.
  HWY_INLINE void sum(const std::complex<T>* left, std::size_t row_count, const std::complex<T>* columns,
                      std::size_t times, auto count, auto take) const {
    const auto for_each_sum = [](auto visit) ARGAND_LAMBDA {
#pragma GCC unroll 12
      for (std::size_t k = 0; k < 2 * kRows * kVectors; ++k)
        visit(k / kVectors / 2, k / kVectors % 2, k % kVectors);
    };
    const T* rows[kRows] = {flat(left)};
#pragma GCC unroll 4
    for (std::size_t r = 1; r < kRows; ++r) rows[r] = rows[r - 1] + (r < row_count ? row_step_ : 0);
    V sums[kRows][2][kVectors];
    for_each_sum([&](std::size_t r, std::size_t part, std::size_t v)
                     ARGAND_LAMBDA { sums[r][part][v] = splat<V>(0); });
    const T* right = flat(columns);
    std::size_t at = 0;
    const auto add_time = [&](auto lanes) ARGAND_LAMBDA {
      V samples[kVectors];
#pragma GCC unroll 3
      for (std::size_t v = 0; v < kVectors; ++v)
        samples[v] = in_register(v + 1 < kVectors ? load_lanes(D{}, right + v * kWidth, whole)
                                                  : load_lanes(D{}, right + v * kWidth, lanes));
      for_each_sum([&](std::size_t r, std::size_t part, std::size_t v) ARGAND_LAMBDA {
        sums[r][part][v] = hn::MulAdd(splat<V>(rows[r][at + part]), samples[v], sums[r][part][v]);
      });
      at += left_step_;
      right += right_step_;
    };
    const std::size_t partial = std::is_same_v<decltype(count), Whole> ? 0 : std::min(times, partial_loads_);
#pragma GCC unroll 4
    for (std::size_t t = partial; t < times; ++t) add_time(whole);
#pragma GCC unroll 1
    for (std::size_t t = 0; t < partial; ++t) add_time(count);
    for_each_sum([&](std::size_t r, std::size_t part, std::size_t v) ARGAND_LAMBDA {
      if (part == 0) take(r, v, (sums[r][0][v] + (swap_pairs(sums[r][1][v]) ^ turn_)) ^ reflect_);
    });
  }

 private:
  static std::size_t partial_loads_for(std::size_t step) {
    if (step == 0) return SIZE_MAX;
    return step >= kWidth ? 1 : kWidth / 2;
  }

  std::size_t row_step_;
  std::size_t left_step_;
  std::size_t right_step_;
  std::size_t
      partial_loads_;  ///< Before so many last times, a whole vector can be read where a part is wanted.
  V turn_;             ///< The signs that make swapped parts a multiplication by i, or by -i.
  V reflect_;          ///< The signs that conjugate the result, or not.
};

/// How many of the remaining `columns` the next tile takes. A single vector is slow, so none is left over.
template <class T>
constexpr std::size_t tile_columns(std::size_t columns) {
  return std::min(columns, ((columns - 1) / kPerVector<T> == kMostVectors ? 2 : kMostVectors) * kPerVector<T>);
}

/// Calls `work(vectors, count)` with the narrowest tile that has the `columns`.
template <class T, std::size_t kVectors = 1>
HWY_INLINE void with_tile_for(std::size_t columns, auto work) {
  if constexpr (kVectors < kMostVectors) {
    if (columns > kVectors * kPerVector<T>) return with_tile_for<T, kVectors + 1>(columns, work);
  }
  constexpr std::integral_constant<std::size_t, kVectors> kWidth;
  if (columns == kVectors * kPerVector<T>) return work(kWidth, whole);
  work(kWidth, 2 * columns % kLanes<T>);
}

/// Copies samples into dense rows of T.
template <class T, class Sample>
HWY_NOINLINE Grid<std::complex<T>> staged(const Grid<Sample>& grid, std::size_t times, std::size_t inputs,
                                          std::complex<T>* HWY_RESTRICT to) {
  copy_rows(grid, times, inputs, to, inputs, [](Sample x) {
    if constexpr (std::is_same_v<Sample, std::complex<T>>) {
      return x;
    } else {
      return reference::parts<T>(x) - std::complex<T>(kOffsetOf<Sample>, kOffsetOf<Sample>);
    }
  });
  return {to, inputs, 1, grid.conjugate};
}

/// Sums up to four rows in runs of 128 times. Their roundings, and two for each run, are within 1e-5.
template <class T>
HWY_NOINLINE void sum_direct_tiles(const Grid<std::complex<T>>& left, std::size_t rows,
                                   const Grid<std::complex<T>>& right, std::size_t columns, std::size_t times,
                                   T (&totals)[kMostRows][kMostVectors * kLanes<T>]) {
  constexpr std::size_t kRun = 128;
  const auto sum_with = [&](const auto& tile, auto count) ARGAND_LAMBDA {
    for (std::size_t t = 0; t < times; t += kRun) {
      for (std::size_t i = 0; i < rows; i += tile.kRows) {
        const auto take = [&]<class V>(std::size_t row, std::size_t vector, V sums) ARGAND_LAMBDA {
          T* to = &totals[i + row][vector * kLanes<T>];
          hn::Store(hn::Load(hn::DFromV<V>{}, to) + sums, hn::DFromV<V>{}, to);
        };
        tile.sum(&left.data[t * left.time_stride + i * left.input_stride], rows - i,
                 &right.data[t * right.time_stride], std::min(kRun, times - t), count, take);
      }
    }
  };
  // Some processors take twice as long over 512 bits as over 256.
  if constexpr (kPerVector<T> >= 2 * kMostRows) {
    const DirectTile<T, 1, hn::Half<Tag<T>>> narrow(left, right);
    if (2 * columns == narrow.kWidth) return sum_with(narrow, whole);
    if (2 * columns < narrow.kWidth) return sum_with(narrow, 2 * columns);
  }
  with_tile_for<T>(columns, [&](auto vectors, auto count)
                                ARGAND_LAMBDA { sum_with(DirectTile<T, vectors>(left, right), count); });
}

template <class Sample>
void add_directly(const OuterSums<Sample>& job) {
  using T = std::conditional_t<std::is_same_v<Sample, cs16>, double, float>;
  // A float holds the sum of 512 products of 8-bit samples exactly.
  const std::size_t block = job.triangle && std::is_same_v<Sample, cf32> ? 1024 : 512;
  auto* const room = reinterpret_cast<std::complex<T>*>(job.workspace);
  job.clear_if_overwriting();
  for (std::size_t first = 0; first < job.times; first += block) {
    const std::size_t times = std::min(block, job.times - first);
    Grid<std::complex<T>> left{};
    Grid<std::complex<T>> right{};
    if constexpr (std::is_same_v<Sample, cf32>) {
      left = job.left.from(first, 0);
      right = job.right.from(first, 0);
    }
    // Rows that lie far apart would crowd into a few cache sets, and each is read several times.
    if (!right.has_contiguous_rows() || (job.triangle && right.time_stride > 2 * kFewInputs))
      right = staged(job.right.from(first, 0), times, job.columns, room);
    if (job.triangle) left = {right.data, right.time_stride, 1, job.left.conjugate};

    std::byte known[kFewInputs] = {};
    BlockResults<Sample> results(job, first, times, known);
    for (std::size_t i = job.first_row; i < job.rows; i += kMostRows) {
      const std::size_t rows = std::min(kMostRows, job.rows - i);
      const std::size_t columns = job.columns_of(i + rows - 1);
      for (std::size_t j = 0, width = 0; j < columns; j += width) {
        width = tile_columns<T>(columns - j);
        HWY_ALIGN T totals[kMostRows][kMostVectors * kLanes<T>] = {};
        sum_direct_tiles<T>(left.from(0, i), rows, right.from(0, j), width, times, totals);
        for (std::size_t r = 0; r < rows; ++r) results.add(i + r, j, totals[r], width);
      }
    }
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
