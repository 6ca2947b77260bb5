// Copies of the layouts that are common: dense rows, repeated elements, every other element, reversed rows and
// transposes. Those that fill a tile ask for the next one, so that memory stays busy while a kernel has its
// turn.
#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/axes/reference.hpp"
// Only now, since they set the target.
#include "kernels/axes/simd_prefetch.hpp"
#include "simd/transpose.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

using axes::Grid;

/// Fills rows of at least a vector's length with `vector_at(source row, column)`. A row's last vector overlaps
/// the one before it.
template <class T>
HWY_INLINE void fill_rows(Grid from, Grid to, std::size_t rows, std::size_t columns, auto vector_at) {
  const std::size_t last = columns - kLanes<T>;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto vector = vector_at(reinterpret_cast<const T*>(from.at(row, 0)));
    T* const target = reinterpret_cast<T*>(to.at(row, 0));
#pragma GCC unroll 4
    for (std::size_t column = 0; column < last; column += kLanes<T>)
      store_lanes(vector(column), target + column, whole);
    store_lanes(vector(last), target + last, whole);
  }
}

/// The source's columns are dense, and the target's rows. A strip is `kBlocks` squares wide.
template <class T, std::size_t kBlocks>
HWY_INLINE void copy_transposed(const Grid from, const Grid to, std::size_t rows, std::size_t columns) {
  constexpr std::size_t kSide = sizeof(Block) / sizeof(T);
  constexpr std::size_t kStrip = kBlocks * kSide;
  using D = hn::CappedTag<float, 4 * kBlocks>;
  const auto copy_squares = [&](std::size_t row, std::size_t column) ARGAND_LAMBDA {
    hn::Vec<D> squares[kSide];
    const std::byte* const source = from.at(0, column) + row * sizeof(T);
    std::byte* const target = to.at(row, 0) + column * sizeof(T);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kSide; ++k) {
      squares[k] = from_blocks<kBlocks>([&](std::size_t b) ARGAND_LAMBDA {
        const auto offset = static_cast<std::ptrdiff_t>(b * kSide + k) * from.column_stride;
        return hn::LoadU(hn::Full128<float>{}, reinterpret_cast<const float*>(source + offset));
      });
    }
    transpose(squares);
#pragma GCC unroll 16
    for (std::ptrdiff_t k = 0; k < std::ptrdiff_t{kSide}; ++k)
      hn::StoreU(squares[k], D{}, reinterpret_cast<float*>(target + k * to.row_stride));
  };
  const std::size_t bytes = rows * sizeof(T);
  const bool is_dense = from.column_stride == static_cast<std::ptrdiff_t>(bytes);
  // The last squares each way overlap those before them.
  for (std::size_t next = 0; next < columns; next += kStrip) {
    const std::size_t column = std::min(next, columns - kStrip);
    if (is_dense) {
      prefetch_beyond(from.at(0, column), kStrip * bytes, static_cast<std::ptrdiff_t>(kStrip * bytes) + 2048);
    } else {
      for (std::size_t k = 0; k < kStrip; ++k)
        prefetch_beyond(from.at(0, column + k), bytes, static_cast<std::ptrdiff_t>(bytes) + 63);
    }
    for (std::size_t row = 0; row < rows; row += kSide) copy_squares(std::min(row, rows - kSide), column);
  }
}

/// T only gives the elements' size. They are moved as bits, and need not be aligned.
template <class T>
void copy_grid(const Grid& from, const Grid& to, std::size_t rows, std::size_t columns) {
  constexpr auto kBytes = static_cast<std::ptrdiff_t>(sizeof(T));
  constexpr std::size_t kSide = sizeof(Block) / sizeof(T);
  if (to.column_stride != kBytes) return reference::copy_grid<sizeof(T)>(from, to, rows, columns);
  const auto fill = [&](auto vector_at) ARGAND_LAMBDA { fill_rows<T>(from, to, rows, columns, vector_at); };
  if (columns >= kLanes<T> && from.column_stride == kBytes) {
    return fill([](const T* row) ARGAND_LAMBDA {
      return [row](std::size_t column) ARGAND_LAMBDA { return load(row + column, whole); };
    });
  }
  if (columns >= kLanes<T> && from.column_stride == 0) {
    return fill([](const T* row) ARGAND_LAMBDA {
      T element;
      std::memcpy(&element, row, sizeof element);
      return [element](std::size_t /*column*/) ARGAND_LAMBDA { return splat<Vec<T>>(element); };
    });
  }
  if constexpr (sizeof(T) >= 4) {
    if (columns >= kLanes<T> && from.column_stride == -kBytes) {
      return fill([](const T* row) ARGAND_LAMBDA {
        return [row](std::size_t column)
                   ARGAND_LAMBDA { return hn::Reverse(Tag<T>{}, load(row - column - (kLanes<T> - 1), whole)); };
      });
    }
    if (columns > kLanes<T> && from.column_stride == 2 * kBytes) {
      constexpr std::ptrdiff_t kAheadInOneRow = 8192;
      const auto ahead = rows == 1 ? kAheadInOneRow : static_cast<std::ptrdiff_t>(rows) * from.row_stride;
      // The last element is apart, since nothing need follow it.
      fill_rows<T>(from, to, rows, columns - 1, [ahead](const T* row) ARGAND_LAMBDA {
        return [=](std::size_t column) ARGAND_LAMBDA {
          prefetch_beyond(row + 2 * column, 2 * sizeof(Vec<T>), ahead);
          return to_memory_order(planar(load_pairs<T>(row + 2 * column, whole)).re);
        };
      });
      return reference::copy_grid<sizeof(T)>(from.from(0, columns - 1).transposed(),
                                             to.from(0, columns - 1).transposed(), 1, rows);
    }
  }
  if (from.row_stride == kBytes && rows >= kSide && columns >= kLanes<T>)
    return copy_transposed<T, kLanes<T> / kSide>(from, to, rows, columns);
  if (from.row_stride == kBytes && rows >= kSide && columns >= kSide)
    return copy_transposed<T, 1>(from, to, rows, columns);
  reference::copy_grid<sizeof(T)>(from, to, rows, columns);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
