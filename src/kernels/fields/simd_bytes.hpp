// Products of bytes and of 16-bit words in registers.
#pragma once

#include "kernels/fields/table.hpp"
// Last, since it sets the target.
#include "simd/bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

template <class V>
HWY_INLINE V where_top_bit(V test, V value) {
  return as<Lane<V>>(hn::BroadcastSignBit(as<hwy::MakeSigned<Lane<V>>>(test))) & value;
}

/// Horner's rule, over the bits of `y` from the top.
template <class V>
HWY_INLINE V product_by_bits(V x, V y, Modulus<Lane<V>> modulus) {
  const V lower_terms = splat<V>(modulus.lower_terms);
  x = hn::ShiftLeftSame(x, modulus.shift);
  V product = where_top_bit(y, x);
#pragma GCC unroll 15
  for (int bit = 1; bit < reference::kBits<Lane<V>>; ++bit) {
    y += y;
    product = ((product + product) ^ where_top_bit(y, x)) ^ where_top_bit(product, lower_terms);
  }
  return hn::ShiftRightSame(product, modulus.shift);
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// GFNI multiplies each byte by a matrix of bits. Byte 7 - i of the matrix is the row that gives bit i.
HWY_INLINE Bytes multiply_by_matrix(Bytes x, Bytes matrix) {
  asm("vgf2p8affineqb $0, %2, %1, %0" : "=v"(x.raw) : "v"(x.raw), "v"(matrix.raw));
  return x;
}
#endif

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
