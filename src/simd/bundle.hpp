// Several vectors that take each step of a formula together. A long formula is one chain of dependent
// instructions, and the processor overlaps chains best when they come interleaved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// V is a vector or a mask.
template <class V, std::size_t kCount>
struct Bundle {
  V of[kCount];
};

inline constexpr std::size_t kBundled = 2;
inline constexpr std::size_t kBundleLanes = kBundled * kLanes<float>;
using Floats = Bundle<Vec<float>, kBundled>;
using Ints = Bundle<Vec<i32>, kBundled>;
using Doubles = Bundle<Vec<double>, 2 * kBundled>;
using Flags = Bundle<hn::Mask<Tag<float>>, kBundled>;

/// Member i of a bundle, or a number in every lane of a V.
template <std::size_t i, class V, class Other, std::size_t kCount>
HWY_INLINE Other member(const Bundle<Other, kCount>& bundle) {
  return bundle.of[i];
}
template <std::size_t i, class V, Number T>
HWY_INLINE V member(T number) {
  return splat<V>(static_cast<Lane<V>>(number));
}

template <std::size_t i, class V>
HWY_INLINE auto apply_to_member(auto operation, const auto&... operands) {
  return operation(member<i, V>(operands)...);
}
template <class V, std::size_t... i>
HWY_INLINE auto apply_to_members(std::index_sequence<i...> /*members*/, auto operation,
                                 const auto&... operands) {
  return Bundle<decltype(apply_to_member<0, V>(operation, operands...)), sizeof...(i)>{
      {apply_to_member<i, V>(operation, operands...)...}};
}

/// Applies an operation to each member. Numbers among the others stand for vectors like the first's.
template <class V, std::size_t kCount>
HWY_INLINE auto each(auto operation, const Bundle<V, kCount>& first, const auto&... others) {
  return apply_to_members<V>(std::make_index_sequence<kCount>{}, operation, first, others...);
}

#define ARGAND_BUNDLED(name, ...)                                  \
  template <class V, std::size_t kCount>                           \
  HWY_INLINE auto name(const Bundle<V, kCount>& x) {               \
    return each([](V a) ARGAND_LAMBDA { return __VA_ARGS__; }, x); \
  }
#define ARGAND_BUNDLED_2(name, ...)                                           \
  template <class V, std::size_t kCount>                                      \
  HWY_INLINE auto name(const Bundle<V, kCount>& x, const auto& y) {           \
    return each([](V a, auto b) ARGAND_LAMBDA { return __VA_ARGS__; }, x, y); \
  }
#define ARGAND_BUNDLED_3(name, ...)                                                      \
  template <class V, std::size_t kCount>                                                 \
  HWY_INLINE auto name(const Bundle<V, kCount>& x, const auto& y, const auto& z) {       \
    return each([](V a, auto b, auto c) ARGAND_LAMBDA { return __VA_ARGS__; }, x, y, z); \
  }
ARGAND_BUNDLED(magnitude, hn::Abs(a))
ARGAND_BUNDLED(sign_of, hn::And(a, splat<V>(-0.0F)))
ARGAND_BUNDLED(root, hn::Sqrt(a))
ARGAND_BUNDLED(estimate_rsqrt, hn::ApproximateReciprocalSqrt(a))
ARGAND_BUNDLED(rounded, hn::Round(a))
ARGAND_BUNDLED(is_nan, hn::IsNaN(a))
ARGAND_BUNDLED(is_zero_bits, hn::RebindMask(Tag<float>{}, as<i32>(a) == hn::Zero(Tag<i32>{})))
ARGAND_BUNDLED(operator!, hn::Not(a))
ARGAND_BUNDLED(bits_of, as<hwy::MakeSigned<Lane<V>>>(a))
ARGAND_BUNDLED(from_bits, as<hwy::MakeFloat<Lane<V>>>(a))
ARGAND_BUNDLED(to_floats, hn::ConvertTo(Tag<float>{}, a))
ARGAND_BUNDLED_2(operator+, a + b)
ARGAND_BUNDLED_2(operator-, a - b)
ARGAND_BUNDLED_2(operator*, hn::Mul(a, b))
ARGAND_BUNDLED_2(operator/, a / b)
ARGAND_BUNDLED_2(operator&, hn::And(a, b))
ARGAND_BUNDLED_2(operator|, hn::Or(a, b))
ARGAND_BUNDLED_2(operator^, hn::Xor(a, b))
ARGAND_BUNDLED_2(operator<, a < b)
ARGAND_BUNDLED_2(operator>, a > b)
ARGAND_BUNDLED_2(operator==, a == b)
ARGAND_BUNDLED_2(subtracted_from, b - a)
/// These two keep the first if either is NaN.
ARGAND_BUNDLED_2(lesser, min_or_first(a, b))
ARGAND_BUNDLED_2(greater, max_or_first(a, b))
ARGAND_BUNDLED_3(mul_add, hn::MulAdd(a, b, c))
ARGAND_BUNDLED_3(neg_mul_add, hn::NegMulAdd(a, b, c))
#undef ARGAND_BUNDLED
#undef ARGAND_BUNDLED_2
#undef ARGAND_BUNDLED_3

template <class V, std::size_t kCount>
HWY_INLINE Bundle<V, kCount> filled_like(const Bundle<V, kCount>& shape, Lane<V> value) {
  return each([](V /*shape*/, V filled) ARGAND_LAMBDA { return filled; }, shape, value);
}

HWY_INLINE Floats select(const Flags& condition, const auto& yes, const auto& no) {
  return apply_to_members<Vec<float>>(
      std::make_index_sequence<kBundled>{},
      [](auto mask, auto a, auto b) ARGAND_LAMBDA { return hn::IfThenElse(mask, a, b); }, condition, yes, no);
}

/// Chooses by the sign bit of `sign`.
HWY_INLINE Floats select_negative(const Floats& sign, const auto& yes, const auto& no) {
  return each([](auto s, auto a, auto b) ARGAND_LAMBDA { return by_sign(s, a, b); }, sign, yes, no);
}

HWY_INLINE Floats only_where(const Flags& condition, const auto& value) {
  return apply_to_members<Vec<float>>(
      std::make_index_sequence<kBundled>{},
      [](auto mask, auto a) ARGAND_LAMBDA { return hn::IfThenElseZero(mask, a); }, condition, value);
}

/// Shifts the bits of floats or doubles.
template <int kBits, class V, std::size_t kCount>
HWY_INLINE Bundle<V, kCount> shifted_left(const Bundle<V, kCount>& x) {
  return each(
      [](V a) ARGAND_LAMBDA { return as<Lane<V>>(hn::ShiftLeft<kBits>(as<hwy::MakeUnsigned<Lane<V>>>(a))); },
      x);
}

/// Adds to the bits of floats or doubles, and wraps.
template <class V, std::size_t kCount>
HWY_INLINE Bundle<V, kCount> add_bits(const Bundle<V, kCount>& x, const auto& y) {
  using Bits = hwy::MakeUnsigned<Lane<V>>;
  return each([](V a, V b) ARGAND_LAMBDA { return as<Lane<V>>(as<Bits>(a) + as<Bits>(b)); }, x, y);
}
template <class V, std::size_t kCount>
HWY_INLINE Bundle<V, kCount> subtract_bits(const Bundle<V, kCount>& x, const auto& y) {
  using Bits = hwy::MakeUnsigned<Lane<V>>;
  return each([](V a, V b) ARGAND_LAMBDA { return as<Lane<V>>(as<Bits>(a) - as<Bits>(b)); }, x, y);
}

template <class V, std::size_t kCount>
HWY_INLINE V joined(const Bundle<V, kCount>& x, auto join) {
  V all = x.of[0];
#pragma GCC unroll 8
  for (std::size_t i = 1; i < kCount; ++i) all = join(all, x.of[i]);
  return all;
}

HWY_INLINE bool any(const Flags& flags) {
  return !hn::AllFalse(Tag<float>{}, joined(flags, [](auto a, auto b) ARGAND_LAMBDA { return hn::Or(a, b); }));
}

/// Whether any lane is above `limit` or NaN, where no sign bit is set.
HWY_INLINE bool any_above(const Floats& x, float limit) {
  const auto greatest = joined(bits_of(x), [](auto a, auto b) ARGAND_LAMBDA { return hn::Max(a, b); });
  return !hn::AllFalse(Tag<i32>{}, greatest > as<i32>(splat<Vec<float>>(limit)));
}

/// Whether any lane is NaN or outside [low, high], which are positive.
HWY_INLINE bool any_outside(const Floats& x, float low, float high) {
  // Moves `low` to the lowest integer, so that one signed comparison serves.
  const u32 shift = 0x8000'0000U - std::bit_cast<u32>(low);
  const Ints moved = bits_of(add_bits(x, std::bit_cast<float>(shift)));
  const auto greatest = joined(moved, [](auto a, auto b) ARGAND_LAMBDA { return hn::Max(a, b); });
  return !hn::AllFalse(Tag<i32>{},
                       greatest > splat<Vec<i32>>(static_cast<i32>(std::bit_cast<u32>(high) + shift)));
}

/// `first + x * (second + x * (third + ...))`
template <class Values, Number T>
HWY_INLINE Values polynomial(const Values& x, T first, T second, auto... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return mul_add(x, second, first);
  } else {
    return mul_add(polynomial(x, second, rest...), x, first);
  }
}

HWY_INLINE Doubles widened(const Floats& x) {
  const hn::Half<Tag<float>> half;
  Doubles wide{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i) {
    wide.of[2 * i] = hn::PromoteTo(Tag<double>{}, hn::LowerHalf(half, x.of[i]));
    wide.of[2 * i + 1] = hn::PromoteTo(Tag<double>{}, hn::UpperHalf(half, x.of[i]));
  }
  return wide;
}

HWY_INLINE Floats narrowed(const Doubles& x) {
  const hn::Half<Tag<float>> half;
  Floats narrow{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i)
    narrow.of[i] =
        hn::Combine(Tag<float>{}, hn::DemoteTo(half, x.of[2 * i + 1]), hn::DemoteTo(half, x.of[2 * i]));
  return narrow;
}

HWY_INLINE Floats load_bundle(const float* from) {
  Floats x{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i) x.of[i] = load(from + i * kLanes<float>, whole);
  return x;
}
HWY_INLINE Planar<Floats> load_bundle(const cf32* from) {
  Planar<Floats> x{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i)
    load_planar(flat(from + i * kLanes<float>), x.re.of[i], x.im.of[i]);
  return x;
}
HWY_INLINE Floats load_bundle(float scalar) { return filled_like(Floats{}, scalar); }
/// An output starts blank.
HWY_INLINE Floats load_bundle(float* /*output*/) { return {}; }
HWY_INLINE Planar<Floats> load_bundle(cf32* /*output*/) { return {}; }

HWY_INLINE void store_bundle(const Floats& x, float* to) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i) store(x.of[i], to + i * kLanes<float>, whole);
}
HWY_INLINE void store_bundle(const Planar<Floats>& x, cf32* to) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBundled; ++i)
    store(interleaved(x.re.of[i], x.im.of[i]), to + i * kLanes<float>, whole);
}
HWY_INLINE void store_bundle(const auto& /*x*/, const auto& /*no output*/) {}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
