// Everything that needs a carry-less multiplier as wide as the target's vectors: PCLMULQDQ, VPCLMULQDQ or
// PMULL. The dispatcher checks for it separately.
#include <bit>

#include "simd/targets.hpp"
// Last, since they set the target.
#include "simd/bytes.hpp"
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

using Longs = Vec<u64>;
using Words = Vec<u32>;

/// In each 128-bit block, half `kOfA` of `a` times half `kOfB` of `b`. In assembly, the instruction needs no
/// compiler target of its own, which could not be inlined into the shared loops.
template <int kOfA, int kOfB, class V>
HWY_INLINE V block_product(V a, V b) {
#if HWY_TARGET == HWY_SSE4
  asm("pclmulqdq %2, %1, %0" : "+x"(a.raw) : "x"(b.raw), "i"(kOfA | kOfB << 4));
#elif defined(ARGAND_X86)
  asm("vpclmulqdq %3, %2, %1, %0" : "=v"(a.raw) : "v"(a.raw), "v"(b.raw), "i"(kOfA | kOfB << 4));
#else
  if constexpr (kOfA != kOfB) b = swap_pairs(b);
  if constexpr (kOfA == 0) {
    asm(".arch_extension aes\n pmull %0.1q, %1.1d, %2.1d" : "=w"(a.raw) : "w"(a.raw), "w"(b.raw));
  } else {
    asm(".arch_extension aes\n pmull2 %0.1q, %1.2d, %2.2d" : "=w"(a.raw) : "w"(a.raw), "w"(b.raw));
  }
#endif
  return a;
}

HWY_INLINE Longs in_every_block(u128 value) {
  return hn::OddEven(splat<Longs>(value.high), splat<Longs>(value.low));
}

template <class V>
struct Product {
  V low;
  V high;
};

HWY_INLINE Product<Longs> product(Longs x, Longs y) {
  const Longs even = block_product<0, 0>(x, y);
  const Longs odd = block_product<1, 1>(x, y);
  return {alternate_lanes<0>(even, odd), alternate_lanes<1>(even, odd)};
}

HWY_INLINE Longs even_words(Words x) { return as<u64>(x) & splat<Longs>(UINT32_MAX); }
HWY_INLINE Longs odd_words(Words x) { return hn::ShiftRight<32>(as<u64>(x)); }

/// From the 64-bit products of the even and of the odd words.
HWY_INLINE Product<Words> by_word(Longs even, Longs odd) {
  return {hn::OddEven(as<u32>(hn::ShiftLeft<32>(odd)), as<u32>(even)),
          hn::OddEven(as<u32>(odd), as<u32>(hn::ShiftRight<32>(even)))};
}

/// Here a vector holds one element in each block.
HWY_INLINE Product<Longs> wide_product(Longs x, Longs y) {
  const Tag<u64> d;
  const Longs middle = block_product<0, 1>(x, y) ^ block_product<1, 0>(x, y);
  return {block_product<0, 0>(x, y) ^ hn::ShiftLeftLanes<1>(d, middle),
          block_product<1, 1>(x, y) ^ hn::ShiftRightLanes<1>(d, middle)};
}

// Barrett's reduction, which is exact for polynomials: the quotient is the high half of high * reciprocal.

HWY_INLINE Words field_product(Words x, Words y, Modulus<u32> modulus) {
  x = hn::ShiftLeftSame(x, modulus.shift);
  const Longs even = product(even_words(x), even_words(y)).low;
  const Longs odd = product(odd_words(x), odd_words(y)).low;
  const Longs reciprocal = splat<Longs>(modulus.reciprocal);
  const Words excess = by_word(product(hn::ShiftRight<32>(even), reciprocal).low,
                               product(hn::ShiftRight<32>(odd), reciprocal).low)
                           .high;
  const auto [low, high] = by_word(even, odd);
  // Two quotients share a multiplication. The lower one's product spills into the upper word, but what it
  // spills is known: it is `excess`, since the quotient times the whole polynomial has `high` as its high half.
  const Longs both = product(as<u64>(high ^ excess), splat<Longs>(modulus.lower_terms)).low;
  return hn::ShiftRightSame(low ^ as<u32>(both ^ hn::ShiftLeft<32>(as<u64>(excess))), modulus.shift);
}

HWY_INLINE Longs field_product(Longs x, Longs y, Modulus<u64> modulus) {
  const auto [low, high] = product(hn::ShiftLeftSame(x, modulus.shift), y);
  const Longs quotient = high ^ product(high, splat<Longs>(modulus.reciprocal)).high;
  return hn::ShiftRightSame(low ^ product(quotient, splat<Longs>(modulus.lower_terms)).low, modulus.shift);
}

HWY_INLINE Longs field_product(Longs x, Longs y, Modulus<u128> modulus) {
  const auto [low, high] = wide_product(x, y);
  const Longs quotient = high ^ wide_product(high, in_every_block(modulus.reciprocal)).high;
  return low ^ wide_product(quotient, in_every_block(modulus.lower_terms)).low;
}

struct Clmul {
  HWY_INLINE void operator()(Words x, Words y, Interleaved<Words>& out) const {
    const auto [low, high] =
        by_word(product(even_words(x), even_words(y)).low, product(odd_words(x), odd_words(y)).low);
    out = interleaved(low, high);
  }
  HWY_INLINE void operator()(Longs x, Longs y, Interleaved<Longs>& out) const {
    const auto [low, high] = product(x, y);
    out = interleaved(low, high);
  }
};

struct Multiply {
  template <class V>
  HWY_INLINE void operator()(V x, V y, V& out, auto modulus) const {
    out = field_product(x, y, modulus);
  }
  HWY_INLINE void operator()(Interleaved<Longs> x, Interleaved<Longs> y, Interleaved<Longs>& out,
                             Modulus<u128> modulus) const {
    out = {field_product(x.low, y.low, modulus), field_product(x.high, y.high, modulus)};
  }
};

struct AddMultiple {
  template <class V>
  HWY_INLINE void operator()(V x, V total, V& out, Lane<V> factor, auto modulus) const {
    out = total ^ field_product(splat<V>(factor), x, modulus);
  }
  HWY_INLINE void operator()(Interleaved<Longs> x, Interleaved<Longs> total, Interleaved<Longs>& out,
                             u128 factor, Modulus<u128> modulus) const {
    out = {total.low ^ field_product(x.low, in_every_block(factor), modulus),
           total.high ^ field_product(x.high, in_every_block(factor), modulus)};
  }
};

/// A 128-bit word takes a pair of lanes.
template <class Word>
HWY_INLINE auto* in_lanes(Word* words) {
  if constexpr (sizeof(Word) == sizeof(u128)) {
    return reinterpret_cast<std::conditional_t<std::is_const_v<Word>, const Halves<u64>, Halves<u64>>*>(words);
  } else {
    return words;
  }
}

template <class Word>
void clmul(std::size_t n, const Word* x, const Word* y, Doubled<Word>* out) {
  map<Clmul>(n, x, y, reinterpret_cast<Halves<Word>*>(out));
}

template <class Word>
void multiply(std::size_t n, const Word* x, const Word* y, Word* out, const Modulus<Word>& modulus) {
  map<Multiply>(n, in_lanes(x), in_lanes(y), in_lanes(out), Uniform<Modulus<Word>>{modulus});
}

template <class Word>
void multiply_accumulate(std::size_t n, const Word* x, Word factor, Word* total, const Modulus<Word>& modulus) {
  map<AddMultiple>(n, in_lanes(x), as_input(in_lanes(total)), in_lanes(total), Uniform<Word>{factor},
                   Uniform<Modulus<Word>>{modulus});
}

/// Moves a message's start forward, by vectors of V, without changing its remainder.
template <bool kReflected, class V = Longs>
struct Folder {
  static constexpr std::size_t kStep = sizeof(V);
  static constexpr std::size_t kWays = 4;
  using Half = hn::Half<hn::DFromV<V>>;

  static HWY_INLINE V in_order(V v) { return kReflected ? v : reverse_bytes<16>(v); }
  static HWY_INLINE V raw_at(const u8* x) {
    return as<u64>(hn::LoadU(hn::Repartition<u8, hn::DFromV<V>>{}, x));
  }
  static HWY_INLINE V onto(V earlier, V factors, V later) {
    return block_product<0, 0>(earlier, factors) ^ later ^ block_product<1, 1>(earlier, factors);
  }
  static HWY_INLINE V factors_for(std::size_t steps, const CrcFolding& folding) {
    const u128& factors = folding.factors[static_cast<std::size_t>(std::countr_zero(steps * kStep / 16))];
    return hn::LoadDup128(hn::DFromV<V>{}, &factors.low);
  }

  static HWY_INLINE CrcRemainder fold(std::size_t n, const u8* x, u64 state, const CrcFolding& folding) {
    if constexpr (kStep > 16) {
      if (n < 2 * kStep) return Folder<kReflected, hn::Vec<Half>>::fold(n, x, state, folding);
    }
    if (n < 2 * kStep) return {};
    V folded = in_order(raw_at(x) ^ keep(splat<V>(state), std::size_t{1}));
    std::size_t i = kStep;
    if (kStep == sizeof(Longs) && n >= 2 * kWays * kStep) {
      const V by_all = factors_for(kWays, folding);
      V ways[kWays] = {folded, in_order(raw_at(x + kStep)), in_order(raw_at(x + 2 * kStep)),
                       in_order(raw_at(x + 3 * kStep))};
      for (i = kWays * kStep; n - i >= kWays * kStep; i += kWays * kStep) {
#pragma GCC unroll 4
        for (std::size_t way = 0; way < kWays; ++way)
          ways[way] = onto(ways[way], by_all, in_order(raw_at(x + i + way * kStep)));
      }
      const V by_two = factors_for(2, folding);
      folded = onto(onto(ways[0], by_two, ways[2]), factors_for(1, folding), onto(ways[1], by_two, ways[3]));
    }
    return finish(folded, i, n, x, folding);
  }

  /// Takes the whole vectors from `i` on, and then narrower ones, down to one block.
  static HWY_INLINE CrcRemainder finish(V folded, std::size_t i, std::size_t n, const u8* x,
                                        const CrcFolding& folding) {
    for (; n - i >= kStep; i += kStep) folded = onto(folded, factors_for(1, folding), in_order(raw_at(x + i)));
    if constexpr (kStep > 16) {
      using Narrower = Folder<kReflected, hn::Vec<Half>>;
      return Narrower::finish(Narrower::onto(hn::LowerHalf(Half{}, folded), Narrower::factors_for(1, folding),
                                             hn::UpperHalf(Half{}, folded)),
                              i, n, x, folding);
    } else {
      CrcRemainder remainder{i, {}};
      store_lanes(as<u8>(in_order(folded)), remainder.bytes.data(), whole);
      return remainder;
    }
  }
};

CrcRemainder fold_crc(std::size_t n, const u8* x, u64 state, const CrcFolding& folding) {
  return folding.reflected ? Folder<true>::fold(n, x, state, folding)
                           : Folder<false>::fold(n, x, state, folding);
}

}  // namespace

void install_carryless(Table& table) {
  table.clmul_widening_u32 = clmul<u32>;
  table.clmul_widening_u64 = clmul<u64>;
  table.bits.field<u32>() = {multiply<u32>, multiply_accumulate<u32>};
  table.bits.field<u64>() = {multiply<u64>, multiply_accumulate<u64>};
  table.bits.field<u128>() = {multiply<u128>, multiply_accumulate<u128>};
  table.bits.fold_crc = fold_crc;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
