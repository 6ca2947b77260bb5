// Highway, and the operations that version 1.0.3 lacks or does slowly. Nothing else tests a version or a
// target, except for kernels that need instructions beyond Highway's reach.
//
// Include this after every other header: what follows HWY_BEFORE_NAMESPACE is compiled for the target.
#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

/// Lambdas don't inherit the target, and must be inlined to keep vectors in registers.
#define ARGAND_LAMBDA HWY_ATTR __attribute__((always_inline))

#if HWY_TARGET == HWY_AVX3
#define ARGAND_X86(operation) _mm512_##operation
#elif HWY_TARGET == HWY_AVX2
#define ARGAND_X86(operation) _mm256_##operation
#elif HWY_TARGET == HWY_SSE4
#define ARGAND_X86(operation) _mm_##operation
#endif

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class V>
using Lane = hn::TFromV<V>;
template <class T>
inline constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>{});

template <class V>
HWY_INLINE V splat(Lane<V> value) {
  return hn::Set(hn::DFromV<V>{}, value);
}

/// The same bits as lanes of T.
template <class T, class V>
HWY_INLINE auto as(V v) {
  return hn::BitCast(hn::Repartition<T, hn::DFromV<V>>{}, v);
}

/// Keeps a loaded vector in a register. On x86, GCC would otherwise read it from memory again at each use.
template <class V>
HWY_INLINE V in_register(V v) {
#if defined(ARGAND_X86) && !defined(__clang__)
  asm("" : "+v"(v.raw));
#endif
  return v;
}

/// Reads `count` lanes, fewer than a vector has, and zeroes the rest.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D d, const hn::TFromD<D>* from, std::size_t count) {
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#else
  // By halves: AVX2's masked moves are slow on AMD, and may fault on the lanes that they skip.
  constexpr std::size_t kHalf = hn::MaxLanes(D{}) / 2;
  if constexpr (kHalf == 0) {
    return hn::Zero(d);
  } else {
    const hn::Half<D> half;
    const auto rest = load_first(half, from + (count & kHalf), count & (kHalf - 1));
    if (count >= kHalf) return hn::Combine(d, rest, hn::LoadU(half, from));
    return hn::Combine(d, hn::Zero(half), rest);
  }
#endif
}

/// Writes `count` lanes, fewer than a vector has.
template <class D>
HWY_INLINE void store_first(hn::Vec<D> v, D d, hn::TFromD<D>* to, std::size_t count) {
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(v, hn::FirstN(d, count), d, to);
#else
  constexpr std::size_t kHalf = hn::MaxLanes(D{}) / 2;
  if constexpr (kHalf > 0) {
    const hn::Half<decltype(d)> half;
    auto rest = hn::LowerHalf(half, v);
    if (count >= kHalf) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, v);
    }
    store_first(rest, half, to + (count & kHalf), count & (kHalf - 1));
  }
#endif
}

template <class V>
HWY_INLINE Lane<V> lane_sum(V v) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>{}, v));
}
template <class V>
HWY_INLINE Lane<V> lane_max(V v) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>{}, v));
}

template <class V>
HWY_INLINE auto either_is_nan(V a, V b) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(Lane<V>) == 4) {
    return hn::MaskFromVec(V{_mm256_cmp_ps(a.raw, b.raw, _CMP_UNORD_Q)});
  } else {
    return hn::MaskFromVec(V{_mm256_cmp_pd(a.raw, b.raw, _CMP_UNORD_Q)});
  }
#else
  return hn::Or(hn::IsNaN(a), hn::IsNaN(b));
#endif
}

/// `y > x ? y : x`, and so `x` if either is NaN.
template <class V>
HWY_INLINE V max_or_first(V x, V y) {
#ifdef ARGAND_X86
  return hn::Max(y, x);
#else
  return hn::IfThenElse(y > x, y, x);
#endif
}

/// `y < x ? y : x`, and so `x` if either is NaN.
template <class V>
HWY_INLINE V min_or_first(V x, V y) {
#ifdef ARGAND_X86
  return hn::Min(y, x);
#else
  return hn::IfThenElse(y < x, y, x);
#endif
}

/// `yes` where the sign bit of `sign` is set, and `no` elsewhere.
HWY_INLINE Vec<float> by_sign(Vec<float> sign, Vec<float> yes, Vec<float> no) {
#if HWY_TARGET == HWY_AVX2 && !defined(__clang__)
  // GCC turns the intrinsic into a comparison and then the same instruction.
  asm("vblendvps %1, %2, %3, %0" : "=x"(no.raw) : "x"(sign.raw), "xm"(yes.raw), "x"(no.raw));
  return no;
#else
  return hn::IfNegativeThenElse(sign, yes, no);
#endif
}

/// Whether MulAdd rounds only once.
inline constexpr bool kFuses = HWY_NATIVE_FMA;

/// Whether ApproximateReciprocalSqrt has 11 bits or more.
#ifdef ARGAND_X86
inline constexpr bool kHasCloseEstimates = true;
#else
inline constexpr bool kHasCloseEstimates = false;
#endif

template <class V>
HWY_INLINE V swap_pairs(V v) {
  return hn::Reverse2(hn::DFromV<V>{}, v);
}

// These two forms run in the load unit when their operand is in memory, which Highway's don't.
template <class V>
HWY_INLINE V duplicate_even(V v) {
#ifdef ARGAND_X86
  if constexpr (sizeof(Lane<V>) == 4) {
    return V{ARGAND_X86(moveldup_ps)(v.raw)};
  } else {
    return V{ARGAND_X86(movedup_pd)(v.raw)};
  }
#else
  return hn::DupEven(v);
#endif
}
template <class V>
HWY_INLINE V duplicate_odd(V v) {
#ifdef ARGAND_X86
  if constexpr (sizeof(Lane<V>) == 4) return V{ARGAND_X86(movehdup_ps)(v.raw)};
#endif
  return hn::DupOdd(v);
}

template <class V>
HWY_INLINE V negate_even(V v) {
  return hn::Xor(v, hn::OddEven(splat<V>(0.0F), splat<V>(-0.0F)));
}
template <class V>
HWY_INLINE V negate_odd(V v) {
  return hn::Xor(v, hn::OddEven(splat<V>(-0.0F), splat<V>(0.0F)));
}

/// `a * b - c` in the even lanes and `a * b + c` in the odd ones.
template <class V>
HWY_INLINE V mul_sub_even(V a, V b, V c) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(Lane<V>) == 4) {
    return V{ARGAND_X86(fmaddsub_ps)(a.raw, b.raw, c.raw)};
  } else {
    return V{ARGAND_X86(fmaddsub_pd)(a.raw, b.raw, c.raw)};
  }
#else
  return hn::MulAdd(a, b, negate_even(c));
#endif
}

/// `a * b + c` in the even lanes and `a * b - c` in the odd ones.
template <class V>
HWY_INLINE V mul_sub_odd(V a, V b, V c) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(Lane<V>) == 4) {
    return V{ARGAND_X86(fmsubadd_ps)(a.raw, b.raw, c.raw)};
  } else {
    return V{ARGAND_X86(fmsubadd_pd)(a.raw, b.raw, c.raw)};
  }
#else
  return hn::MulAdd(a, b, negate_odd(c));
#endif
}

// x86 shuffles cheaply only within 128-bit blocks. Taking half of each block of `a` and of `b` leaves the
// 64-bit pieces in "block order": a0 b0 a1 b1 ..., where memory order would be a0 a1 ... b0 b1 ...

/// The even (`parity` 0) or odd lanes of `a` and `b`, in block order.
template <int parity, class V>
HWY_INLINE V alternate_lanes(V a, V b) {
  const hn::DFromV<V> d;
  if constexpr (sizeof(Lane<V>) == 8) {
    return parity == 0 ? hn::InterleaveLower(d, a, b) : hn::InterleaveUpper(d, a, b);
  } else {
#ifdef ARGAND_X86
    constexpr int kPattern = parity == 0 ? 0x88 : 0xDD;
    return as<Lane<V>>(Vec<float>{ARGAND_X86(shuffle_ps)(as<float>(a).raw, as<float>(b).raw, kPattern)});
#else
    return parity == 0 ? hn::ConcatEven(d, b, a) : hn::ConcatOdd(d, b, a);
#endif
  }
}

template <class V>
HWY_INLINE V to_memory_order(V v) {
#if HWY_TARGET == HWY_AVX3
  const auto order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  return as<Lane<V>>(Vec<double>{_mm512_permutexvar_pd(order, as<double>(v).raw)});
#elif HWY_TARGET == HWY_AVX2
  return as<Lane<V>>(Vec<double>{_mm256_permute4x64_pd(as<double>(v).raw, 0xD8)});
#else
  return v;
#endif
}

template <class V>
HWY_INLINE V to_block_order(V v) {
#if HWY_TARGET == HWY_AVX3
  const auto order = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
  return as<Lane<V>>(Vec<double>{_mm512_permutexvar_pd(order, as<double>(v).raw)});
#else
  return to_memory_order(v);
#endif
}

// On AVX2, two exchanges of blocks cost half as much as two changes of order.

/// a0 b0 a1 b1 ... in memory order, through `low` and then `high`.
template <class V>
HWY_INLINE void zip(V a, V b, V& low, V& high) {
  const hn::DFromV<V> d;
#if HWY_TARGET == HWY_AVX2
  low = hn::ConcatLowerLower(d, hn::InterleaveUpper(d, a, b), hn::InterleaveLower(d, a, b));
  high = hn::ConcatUpperUpper(d, hn::InterleaveUpper(d, a, b), hn::InterleaveLower(d, a, b));
#else
  low = hn::InterleaveLower(d, to_block_order(a), to_block_order(b));
  high = hn::InterleaveUpper(d, to_block_order(a), to_block_order(b));
#endif
}

/// The inverse of `zip`.
template <class V>
HWY_INLINE void unzip(V low, V high, V& a, V& b) {
#if HWY_TARGET == HWY_AVX2
  const V first = hn::ConcatLowerLower(hn::DFromV<V>{}, high, low);
  const V second = hn::ConcatUpperUpper(hn::DFromV<V>{}, high, low);
  a = alternate_lanes<0>(first, second);
  b = alternate_lanes<1>(first, second);
#else
  a = to_memory_order(alternate_lanes<0>(low, high));
  b = to_memory_order(alternate_lanes<1>(low, high));
#endif
}

/// a a b b ... from half a vector of floats.
template <class Half>
HWY_INLINE Vec<float> doubled(Half v) {
#if HWY_TARGET == HWY_AVX2
  return Vec<float>{
      _mm256_permutevar8x32_ps(_mm256_castps128_ps256(v.raw), _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3))};
#else
  return duplicate_even(as<float>(hn::PromoteTo(Tag<std::uint64_t>{}, as<std::uint32_t>(v))));
#endif
}

/// The same from memory.
HWY_INLINE Vec<float> load_doubled(const float* from) {
#if HWY_TARGET == HWY_AVX2
  // A shuffle within blocks is twice as fast as one across them.
  return Vec<float>{
      _mm256_permutevar_ps(hn::LoadDup128(Tag<float>{}, from).raw, _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3))};
#else
  return doubled(hn::LoadU(hn::Half<Tag<float>>{}, from));
#endif
}

/// The least of 16 bytes, in every lane.
HWY_INLINE hn::Vec128<std::uint8_t> least_byte(hn::Vec128<std::uint8_t> v) {
#ifdef ARGAND_X86
  return {
      _mm_shuffle_epi8(_mm_minpos_epu16(_mm_min_epu8(v.raw, _mm_srli_epi16(v.raw, 8))), _mm_setzero_si128())};
#else
  return splat<hn::Vec128<std::uint8_t>>(vminvq_u8(v.raw));
#endif
}

/// Reads a vector's worth of complex numbers into their parts, in memory order.
HWY_INLINE void load_planar(const float* from, Vec<float>& re, Vec<float>& im) {
#if HWY_TARGET == HWY_AVX2
  // The load unit exchanges the blocks for free.
  const Vec<float> first = in_register(Vec<float>{_mm256_loadu2_m128(from + 8, from)});
  const Vec<float> second = in_register(Vec<float>{_mm256_loadu2_m128(from + 12, from + 4)});
  re = alternate_lanes<0>(first, second);
  im = alternate_lanes<1>(first, second);
#else
  unzip(hn::LoadU(Tag<float>{}, from), hn::LoadU(Tag<float>{}, from + kLanes<float>), re, im);
#endif
}

/// `a[2i] * b[2i] + a[2i + 1] * b[2i + 1]`, modulo 2^32.
HWY_INLINE Vec<std::int32_t> pair_products(Vec<std::int16_t> a, Vec<std::int16_t> b) {
#ifdef ARGAND_X86
  return Vec<std::int32_t>{ARGAND_X86(madd_epi16)(a.raw, b.raw)};
#else
  return Vec<std::int32_t>{
      vpaddq_s32(vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw)), vmull_high_s16(a.raw, b.raw))};
#endif
}

// VNNI adds those to a sum in the same instruction, but not every processor with AVX-512 has it.
#if HWY_TARGET == HWY_AVX3
inline constexpr bool kMayFusePairProducts = true;
HWY_INLINE bool can_fuse_pair_products() { return __builtin_cpu_supports("avx512vnni"); }
HWY_INLINE Vec<std::int32_t> fused_pair_products(Vec<std::int32_t> sum, Vec<std::int16_t> a,
                                                 Vec<std::int16_t> b) {
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
}
#else
inline constexpr bool kMayFusePairProducts = false;
HWY_INLINE bool can_fuse_pair_products() { return false; }
HWY_INLINE Vec<std::int32_t> fused_pair_products(Vec<std::int32_t> sum, Vec<std::int16_t> a,
                                                 Vec<std::int16_t> b) {
  return sum + pair_products(a, b);
}
#endif

/// `pair_products` for bytes, where `a` is below 128 and the sums fit in 16 bits.
HWY_INLINE Vec<std::int16_t> small_pair_products(Vec<std::uint8_t> a, Vec<std::int8_t> b) {
#ifdef ARGAND_X86
  return Vec<std::int16_t>{ARGAND_X86(maddubs_epi16)(a.raw, b.raw)};
#else
  const int8x16_t signed_a = vreinterpretq_s8_u8(a.raw);
  return Vec<std::int16_t>{
      vpaddq_s16(vmull_s8(vget_low_s8(signed_a), vget_low_s8(b.raw)), vmull_high_s8(signed_a, b.raw))};
#endif
}

/// Rounds two vectors half to even. Lanes saturate, and NaN gives 0.
HWY_INLINE void round_saturated(Vec<float> a, Vec<float> b, Vec<std::int32_t>& a_out,
                                Vec<std::int32_t>& b_out) {
#ifdef ARGAND_X86
  // x86 gives the lowest integer for every lane that needs more care.
  using Ints = Vec<std::int32_t>;
  a_out = Ints{ARGAND_X86(cvtps_epi32)(a.raw)};
  b_out = Ints{ARGAND_X86(cvtps_epi32)(b.raw)};
  if (HWY_LIKELY(hn::AllFalse(Tag<std::int32_t>{}, hn::Min(a_out, b_out) == splat<Ints>(INT32_MIN)))) return;
#endif
  a_out = hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(a), a));
  b_out = hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(b), b));
}

/// The lanes of `a` and then `b`, saturated to Narrow, which has 8 or 16 bits.
template <class Narrow>
HWY_INLINE auto saturate_to(Vec<std::int32_t> a, Vec<std::int32_t> b) {
  const Tag<std::int16_t> d16;
  const auto halves = hn::ReorderDemote2To(d16, a, b);
  if constexpr (sizeof(Narrow) == 2) {
    return to_memory_order(halves);
  } else {
#if HWY_TARGET == HWY_AVX2
    const auto bytes = std::is_signed_v<Narrow> ? _mm256_packs_epi16(halves.raw, halves.raw)
                                                : _mm256_packus_epi16(halves.raw, halves.raw);
    return hn::LowerHalf(
        Vec<Narrow>{_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 0, 4, 1, 5))});
#else
    return hn::DemoteTo(hn::Rebind<Narrow, Tag<std::int16_t>>{}, to_memory_order(halves));
#endif
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
