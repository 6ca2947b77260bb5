// Sums of outer products for few inputs and small matrices, on interleaved samples as they lie.
//
// A tile is four rows by one or two vectors. For each time it adds re(left) * right + im(left) * (i * right).
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>

#include "simd/product_common.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr std::size_t kTileRows = 4;

template <class T>
inline constexpr std::size_t kPerVector = kLanes<T> / 2;

/// `count` is the lanes of the last vector.
template <class T, std::size_t kVectors>
struct DirectTile {
  const T* rows[kTileRows];  ///< A tile with fewer rows repeats its last.
  const T* columns;
  std::size_t left_step;
  std::size_t right_step;
  std::size_t roomy_times;  ///< Before this time, a whole vector can be read where a part is wanted.
  Vec<T> turn;              ///< The signs that make swapped parts a multiplication by i, or by -i.
  Vec<T> reflect;           ///< The signs that conjugate the result, or not.

  /// Conjugating the right operand is conjugating the left one and the result.
  HWY_INLINE DirectTile(const Grid<std::complex<T>>& left, std::size_t row_count,
                        const Grid<std::complex<T>>& right, std::size_t times)
      : columns(flat(right.data)),
        left_step(2 * left.time_stride),
        right_step(2 * right.time_stride),
        roomy_times(right_step == 0 ? 0 : times - std::min(times, right_step >= kLanes<T> ? 1 : kPerVector<T>)),
        turn(left.conjugate != right.conjugate ? negate_odd(splat<Vec<T>>(0)) : negate_even(splat<Vec<T>>(0))),
        reflect(right.conjugate ? negate_odd(splat<Vec<T>>(0)) : splat<Vec<T>>(0)) {
    for (std::size_t r = 0; r < kTileRows; ++r)
      rows[r] = flat(left.data + std::min(r, row_count - 1) * left.input_stride);
  }

  /// Sums the next `times`, and calls `take(row, vector, sums)` for each vector of the tile.
  HWY_INLINE void sum(std::size_t first, std::size_t times, auto count, auto take) const {
    // A single vector keeps its two products apart, so that there are still eight chains, and turns one at the
    // end.
    Vec<T> sums[kTileRows][2];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 2 * kTileRows; ++k) sums[k / 2][k % 2] = splat<Vec<T>>(0);
    const T* right = columns + first * right_step;
    std::size_t at = first * left_step;
    const auto add_time = [&](auto lanes) ARGAND_LAMBDA {
      const Vec<T> last = in_register(load(right + (kVectors - 1) * kLanes<T>, lanes));
      const Vec<T> last_turned = kVectors == 2 ? swap_pairs(last) ^ turn : last;
      const Vec<T> other = kVectors == 2 ? in_register(load(right, whole)) : last;
      const Vec<T> other_turned = swap_pairs(other) ^ turn;
#pragma GCC unroll 4
      for (std::size_t r = 0; r < kTileRows; ++r) {
        const Vec<T> re = splat<Vec<T>>(rows[r][at]);
        const Vec<T> im = splat<Vec<T>>(rows[r][at + 1]);
        sums[r][0] = hn::MulAdd(re, other, sums[r][0]);
        if constexpr (kVectors == 2) sums[r][1] = hn::MulAdd(re, last, sums[r][1]);
        if constexpr (kVectors == 2) sums[r][0] = hn::MulAdd(im, other_turned, sums[r][0]);
        sums[r][1] = hn::MulAdd(im, last_turned, sums[r][1]);
      }
      at += left_step;
      right += right_step;
    };
    constexpr bool kWhole = std::is_same_v<decltype(count), Whole>;
    const std::size_t roomy = kWhole ? times : std::min(times, roomy_times - std::min(roomy_times, first));
#pragma GCC unroll 2
    for (std::size_t t = 0; t < roomy; ++t) add_time(whole);
#pragma GCC unroll 1
    for (std::size_t t = roomy; t < times; ++t) add_time(count);
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kTileRows; ++r) {
      take(r, 0, (kVectors == 2 ? sums[r][0] : sums[r][0] + (swap_pairs(sums[r][1]) ^ turn)) ^ reflect);
      if constexpr (kVectors == 2) take(r, 1, sums[r][1] ^ reflect);
    }
  }
};

/// Calls `work(vectors, count)` with the narrowest tile for the first of `columns`.
template <class T>
HWY_INLINE void with_tile_for(std::size_t columns, auto work) {
  constexpr std::integral_constant<std::size_t, 1> kOne;
  constexpr std::integral_constant<std::size_t, 2> kTwo;
  if (columns >= 2 * kPerVector<T>) return work(kTwo, whole);
  if (columns == kPerVector<T>) return work(kOne, whole);
  columns > kPerVector<T> ? work(kTwo, 2 * columns - kLanes<T>) : work(kOne, 2 * columns);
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

/// Sums a tile in runs of 64 times. Their 128 roundings, and one for each run, are within 1e-5.
template <class T>
HWY_NOINLINE void sum_direct_tile(const Grid<std::complex<T>>& left, std::size_t rows,
                                  const Grid<std::complex<T>>& right, std::size_t columns, std::size_t times,
                                  T (&totals)[kTileRows][2 * kLanes<T>]) {
  constexpr std::size_t kRun = 64;
  const auto take = [&](std::size_t row, std::size_t vector, Vec<T> sums) ARGAND_LAMBDA {
    T* to = &totals[row][vector * kLanes<T>];
    hn::Store(hn::Load(Tag<T>{}, to) + sums, Tag<T>{}, to);
  };
  with_tile_for<T>(columns, [&](auto vectors, auto count) ARGAND_LAMBDA {
    const DirectTile<T, vectors> tile(left, rows, right, times);
    for (std::size_t t = 0; t < times; t += kRun) tile.sum(t, std::min(kRun, times - t), count, take);
  });
}

template <class Sample>
void add_directly(const OuterSums<Sample>& job) {
  using T = std::conditional_t<std::is_same_v<Sample, cs16>, double, float>;
  // A float holds the sum of 512 products of 8-bit samples exactly.
  const std::size_t block = job.triangle && std::is_same_v<Sample, cf32> ? 1024 : 512;
  constexpr std::size_t kWidth = 2 * kPerVector<T>;
  auto* const room = reinterpret_cast<std::complex<T>*>(job.workspace);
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

    std::byte known[kFewInputs];
    BlockResults<Sample> results(job, first, times, known);
    for (std::size_t i = job.first_row; i < job.rows; i += kTileRows) {
      const std::size_t rows = std::min(kTileRows, job.rows - i);
      const std::size_t columns = job.columns_of(i + rows - 1);
      for (std::size_t j = 0; j < columns; j += kWidth) {
        HWY_ALIGN T totals[kTileRows][2 * kWidth] = {};
        sum_direct_tile<T>(left.from(0, i), rows, right.from(0, j), columns - j, times, totals);
        for (std::size_t r = 0; r < rows; ++r) results.add(i + r, j, totals[r], kWidth);
      }
    }
  }
}

/// One strip of columns, for every matrix of the batch.
template <std::size_t kVectors, bool kBlends>
HWY_NOINLINE void short_product_strip(const ShortProducts& job, std::size_t j, std::size_t columns,
                                      auto count) {
  using V = Vec<float>;
  const auto times_constant = [](V v, cf32 factor) ARGAND_LAMBDA {
    return mul_sub_even(v, splat<V>(factor.real()), swap_pairs(v) * splat<V>(factor.imag()));
  };
  const std::size_t rows = job.rows;
  const std::size_t out_step = 2 * job.columns;
  const Blend blend = job.blend;
  alignas(64) float room[ShortProducts::kMostTimes * 2 * kLanes<float>];
  Grid<cf32> left = job.left;
  Grid<cf32> right = job.right.from(0, j);
  float* out = flat(job.out + j);
  for (std::size_t item = 0; item < job.batch; ++item) {
    const cf32* const source = job.right.data + item * job.right_batch_stride + j * job.right.input_stride;
    if (job.right.input_stride == 1 || columns == 1) {
      right.data = source;
    } else if (item == 0 || job.right_batch_stride != 0) {
      right = staged(Grid<cf32>{source, job.right.time_stride, job.right.input_stride, job.right.conjugate},
                     job.times, columns, reinterpret_cast<cf32*>(room));
    }
    for (std::size_t i = 0; i < rows; i += kTileRows) {
      left.data = job.left.data + item * job.left_batch_stride + i * left.input_stride;
      const auto put = [&](V sums, float* to, auto lanes) ARGAND_LAMBDA {
        if (kBlends && blend.alpha != cf32(1)) sums = times_constant(sums, blend.alpha);
        if (kBlends && blend.beta != cf32(0))
          sums += times_constant(load(static_cast<const float*>(to), lanes), blend.beta);
        store(sums, to, lanes);
      };
      const auto take = [&](std::size_t row, std::size_t vector, V sums) ARGAND_LAMBDA {
        if (i + row >= rows) return;
        float* to = out + (i + row) * out_step + vector * kLanes<float>;
        vector + 1 < kVectors ? put(sums, to, whole) : put(sums, to, count);
      };
      DirectTile<float, kVectors>(left, rows - i, right, job.times).sum(0, job.times, count, take);
    }
    out += rows * out_step;
  }
}

inline void short_products(const ShortProducts& whole_batch) {
  // A few matrices at a time, so that they are still in cache for their next strip.
  const std::size_t size =
      whole_batch.times * (whole_batch.rows + whole_batch.columns) + whole_batch.rows * whole_batch.columns;
  const std::size_t group = std::max<std::size_t>(1, 2048 / size);
  const bool blends = whole_batch.blend.alpha != cf32(1) || whole_batch.blend.beta != cf32(0);
  constexpr std::size_t kWidth = 2 * kPerVector<float>;
  ShortProducts job = whole_batch;
  for (std::size_t first = 0; first < whole_batch.batch; first += group) {
    job.batch = std::min(group, whole_batch.batch - first);
    job.left.data = whole_batch.left.data + first * job.left_batch_stride;
    job.right.data = whole_batch.right.data + first * job.right_batch_stride;
    job.out = whole_batch.out + first * job.rows * job.columns;
    for (std::size_t j = 0; j < job.columns; j += kWidth) {
      const std::size_t columns = std::min(kWidth, job.columns - j);
      with_tile_for<float>(columns, [&](auto vectors, auto count) ARGAND_LAMBDA {
        blends ? short_product_strip<vectors, true>(job, j, columns, count)
               : short_product_strip<vectors, false>(job, j, columns, count);
      });
    }
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
