// Transposes in registers, and the sums across lanes that they give.
#pragma once

#include "simd/compat.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// Four floats, or two complex numbers: the widest vector that every target shuffles in one instruction.
using Block = hn::Vec128<float>;

// Each of these transposes in place, within every block of its vectors.

/// Squares of 2 x 2 complex numbers.
template <class V>
HWY_INLINE void transpose(V& first, V& second) {
  const hn::Repartition<double, hn::DFromV<V>> d;
  const auto lower = hn::InterleaveLower(d, as<double>(first), as<double>(second));
  second = as<float>(hn::InterleaveUpper(d, as<double>(first), as<double>(second)));
  first = as<float>(lower);
}
template <class V>
HWY_INLINE void transpose(V (&rows)[2]) {
  transpose(rows[0], rows[1]);
}

/// Squares of 4 x 4 floats.
template <class V>
HWY_INLINE void transpose(V (&rows)[4]) {
  const hn::DFromV<V> d;
  const V first = rows[0], second = rows[1], third = rows[2], fourth = rows[3];
  rows[0] = hn::InterleaveLower(d, first, second);
  rows[1] = hn::InterleaveLower(d, third, fourth);
  rows[2] = hn::InterleaveUpper(d, first, second);
  rows[3] = hn::InterleaveUpper(d, third, fourth);
  transpose(rows[0], rows[1]);
  transpose(rows[2], rows[3]);
}

/// Squares of 8 x 8 pairs of bytes, or of 16 x 16 bytes.
template <class V, std::size_t kSide>
requires(kSide >= 8) HWY_INLINE void transpose(V (&rows)[kSide]) {
  using T = std::conditional_t<kSide == 8, std::uint16_t, std::uint8_t>;
  const hn::Repartition<T, hn::DFromV<V>> d;
#pragma GCC unroll 4
  for (std::size_t done = 1; done < kSide; done *= 2) {
    V shuffled[kSide];
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kSide / 2; ++r) {
      shuffled[2 * r] = as<float>(hn::InterleaveLower(d, as<T>(rows[r]), as<T>(rows[r + kSide / 2])));
      shuffled[2 * r + 1] = as<float>(hn::InterleaveUpper(d, as<T>(rows[r]), as<T>(rows[r + kSide / 2])));
    }
#pragma GCC unroll 16
    for (std::size_t r = 0; r < kSide; ++r) rows[r] = shuffled[r];
  }
}

/// A vector whose block b is `block_at(b)`.
template <std::size_t kBlocks = sizeof(Vec<float>) / sizeof(Block)>
HWY_INLINE auto from_blocks(auto block_at, std::size_t first = 0) {
  if constexpr (kBlocks == 1) {
    return block_at(first);
  } else {
    const auto low = from_blocks<kBlocks / 2>(block_at, first);
    return hn::Combine(hn::Twice<hn::DFromV<decltype(low)>>{},
                       from_blocks<kBlocks / 2>(block_at, first + kBlocks / 2), low);
  }
}

/// The sum of a vector's blocks.
template <class V>
HWY_INLINE Block folded_to_block(V v) {
  if constexpr (sizeof(V) == sizeof(Block)) {
    return v;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return folded_to_block(hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
  }
}

/// The sum of each vector's lanes. They are added in the same order, so its bits don't depend on its place.
HWY_INLINE Block sums_of_lanes(Vec<float> a, Vec<float> b, Vec<float> c, Vec<float> d) {
  const auto pair_sums = [](Vec<float> x, Vec<float> y)
                             ARGAND_LAMBDA { return alternate_lanes<0>(x, y) + alternate_lanes<1>(x, y); };
  return folded_to_block(pair_sums(pair_sums(a, b), pair_sums(c, d)));
}

/// The same for the complex numbers in two vectors.
HWY_INLINE Block sums_of_pairs(Vec<float> a, Vec<float> b) {
  return folded_to_block(as<float>(alternate_lanes<0>(as<double>(a), as<double>(b))) +
                         as<float>(alternate_lanes<1>(as<double>(a), as<double>(b))));
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
