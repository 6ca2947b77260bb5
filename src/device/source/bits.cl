// Bit and GF(2) arithmetic. No shift here reaches a word's width, where CUDA and OpenCL disagree.

// Words of up to 32 bits are worked on as 32.
#define WORD_BITS (8 * (i32)sizeof(Real))
#define LEADING_ZEROS(x) (WORD_BITS == 64 ? (i32)leading_zeros_64((u64)(x)) : (i32)leading_zeros_32((u32)(x)) - (32 - WORD_BITS))
#define SET_BITS(x) (WORD_BITS == 64 ? (i32)set_bits_64((u64)(x)) : (i32)set_bits_32((u32)(x)))
#define SWAP_FIELDS(x, width, mask) (Real)(((x) >> (width) & (Real)(mask)) | ((x) & (Real)(mask)) << (width))
#define REVERSE_BYTES(x)                                        \
  if (WORD_BITS > 8) x = SWAP_FIELDS(x, 8, 0x00FF00FF00FF00FFul); \
  if (WORD_BITS > 16) x = SWAP_FIELDS(x, 16, 0x0000FFFF0000FFFFul); \
  if (WORD_BITS > 32) x = SWAP_FIELDS(x, WORD_BITS / 2, 0xFFFFFFFFul)

// Integer products of bits that lie four apart. At most eight meet in a column, so no carry reaches the next one.
FUNCTION u64 clmul_32(u32 x, u32 y) {
  u64 product = 0;
  UNROLL for (u32 column = 0; column < 4; ++column) {
    u64 sum = 0;
    UNROLL for (u32 a = 0; a < 4; ++a) sum ^= (u64)(x & 0x11111111u << a) * (y & 0x11111111u << ((column - a) & 3));
    product |= sum & 0x1111111111111111ul << column;
  }
  return product;
}

FUNCTION u128 clmul_64(u64 x, u64 y) {
  const u64 low = clmul_32((u32)x, (u32)y);
  const u64 high = clmul_32((u32)(x >> 32), (u32)(y >> 32));
  const u64 middle = clmul_32((u32)(x ^ x >> 32), (u32)(y ^ y >> 32)) ^ low ^ high;
  const u128 product = {low ^ middle << 32, high ^ middle >> 32};
  return product;
}

#ifdef FIELD_BITS
// Barrett's reduction, as in reference/polynomials.hpp. The modulus is a constant, and usually has so few terms
// that shifts beat a full product.
#define BY_SHIFTS(fixed) (set_bits_64((u64)(fixed)) <= 12)
FUNCTION u64 times_32(u32 x, u32 fixed) {
  u64 product = 0;
  UNROLL for (u32 bit = 0; bit < 32; ++bit) product ^= (fixed >> bit & 1) ? (u64)x << bit : 0;
  return BY_SHIFTS(fixed) ? product : clmul_32(x, fixed);
}

FUNCTION u128 times_64(u64 x, u64 fixed) {
  u128 product = {0, 0};
  UNROLL for (u32 bit = 0; bit < 64; ++bit) {
    if (fixed >> bit & 1) product.low ^= x << bit, product.high ^= x >> 1 >> (63 - bit);
  }
  return BY_SHIFTS(fixed) ? product : clmul_64(x, fixed);
}

#if FIELD_BITS <= 32
FUNCTION u32 field_product(u32 x, u32 y) {
  const u64 product = clmul_32(x << FIELD_SHIFT, y);
  const u32 high = (u32)(product >> FIELD_BITS);
  const u32 quotient = high ^ (u32)(times_32(high, RECIPROCAL_LOW) >> FIELD_BITS);
  return (u32)((product ^ times_32(quotient, TERMS_LOW)) & ((1ul << FIELD_BITS) - 1)) >> FIELD_SHIFT;
}
#elif FIELD_BITS == 64
FUNCTION u64 field_product(u64 x, u64 y) {
  const u128 product = clmul_64(x << FIELD_SHIFT, y);
  const u64 quotient = product.high ^ times_64(product.high, RECIPROCAL_LOW).high;
  return (product.low ^ times_64(quotient, TERMS_LOW).low) >> FIELD_SHIFT;
}
#else
FUNCTION u128 field_product(u128 x, u128 y) {
  const u128 low = clmul_64(x.low, y.low), high = clmul_64(x.high, y.high);
  const u128 sums = clmul_64(x.low ^ x.high, y.low ^ y.high);
  const u64 second = low.high ^ sums.low ^ low.low ^ high.low, third = high.low ^ sums.high ^ low.high ^ high.high;
  const u128 top = times_64(high.high, RECIPROCAL_HIGH);
  const u64 quotient_low = third ^ top.low ^ times_64(high.high, RECIPROCAL_LOW).high ^ times_64(third, RECIPROCAL_HIGH).high;
  const u64 quotient_high = high.high ^ top.high;
  u128 remainder = times_64(quotient_low, TERMS_LOW);
  remainder.low ^= low.low;
  remainder.high ^= second ^ times_64(quotient_low, TERMS_HIGH).low ^ times_64(quotient_high, TERMS_LOW).low;
  return remainder;
}
#endif
#endif
