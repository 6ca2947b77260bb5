// How each type of sample is packed into real planes, and how their products make a complex one.
//
// Left is a + ib and right is c - id. In this form a correlation's two operands have the same planes. A lane is
// a word that holds one input at one, two or four consecutive times, as many as one instruction multiplies and
// adds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/correlator/simd_common.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

struct PlanePair {
  std::size_t left;
  std::size_t right;
};

/// The imaginary part is bc - ad, and the real part is (a + b)(c + d) - bc - ad.
struct ThreeProducts {
  static constexpr std::size_t kPlanes = 3;
  static constexpr PlanePair kProducts[kPlanes] = {{1, 0}, {0, 1}, {2, 2}};
  /// In a block. With runs of 48 floats, a term meets 55 roundings, and the three products' terms are at most
  /// three times the size of the complex ones: 165 * 2^-24 < 1e-5.
  static constexpr std::size_t kWords = 192;

  template <class Parts>
  static HWY_INLINE Parts plane(std::size_t k, Planar<Parts> x) {
    return k == 0 ? x.re : k == 1 ? x.im : x.re + x.im;
  }
  template <class Sums>
  static HWY_INLINE Planar<Sums> combined(const Sums (&products)[kPlanes]) {
    return {products[2] - (products[0] + products[1]), products[0] - products[1]};
  }
};

struct PairsOfTimes {
  using Word = std::int32_t;
  using V = Vec<Word>;
  static constexpr std::size_t kTimes = 2;
  static constexpr int kLeftOffset = 0;

  static HWY_INLINE V add_product(V sum, V left, V right) {
    return sum + pair_products(as<std::int16_t>(left), as<std::int16_t>(right));
  }
  static HWY_INLINE V widened(V sum) { return sum; }
};

struct FusedPairsOfTimes : PairsOfTimes {
  static HWY_INLINE V add_product(V sum, V left, V right) {
    return fused_pair_products(sum, as<std::int16_t>(left), as<std::int16_t>(right));
  }
};

template <class Sample>
struct Arithmetic;

template <>
struct Arithmetic<cf32> : ThreeProducts {
  using Word = float;
  using V = Vec<Word>;
  static constexpr std::size_t kTimes = 1;
  static constexpr std::size_t kRun = 48;
  static constexpr int kLeftOffset = 0;

  static HWY_INLINE Planar<V> parts(const cf32* x, std::size_t /*time_stride*/) {
    Planar<V> result{};
    load_planar(flat(x), result.re, result.im);
    return result;
  }
  static HWY_INLINE V add_product(V sum, V left, V right) { return hn::MulAdd(left, right, sum); }
  static HWY_INLINE V widened(V sum) { return sum; }
};

/// The imaginary part is (a + b)c - a(c + d), and the real part is (a + b)c + b(d - c). Each of the three has
/// one factor of 17 bits, which is cut into two digits so that 32 bits hold a block's sum.
template <>
struct Arithmetic<cs16> : PairsOfTimes {
  using Parts = Vec<std::int16_t>;
  static constexpr std::size_t kPlanes = 6;  ///< re, im, and the digits of re + im and of im - re.
  static constexpr PlanePair kProducts[kPlanes] = {{2, 0}, {3, 0}, {0, 2}, {0, 3}, {1, 4}, {1, 5}};
  static constexpr std::size_t kWords = 124;  // 124 * 2 * 2^15 * 2^8 < 2^31
  static constexpr std::size_t kRun = kWords;

  static HWY_INLINE Planar<Parts> parts(const cs16* x, std::size_t time_stride) {
    const Parts first = load(flat(x), whole);
    const Parts second = load(flat(x + time_stride), whole);
    return {hn::OddEven(as<std::int16_t>(hn::ShiftLeft<16>(as<u32>(second))), first),
            hn::OddEven(second, as<std::int16_t>(hn::ShiftRight<16>(as<u32>(first))))};
  }
  static HWY_INLINE Parts plane(std::size_t k, Planar<Parts> x) {
    const auto high = [](Parts v) ARGAND_LAMBDA { return hn::ShiftRight<8>(v); };
    const auto low = [](Parts v) ARGAND_LAMBDA { return v & splat<Parts>(255); };
    if (k < 2) return k == 0 ? x.re : x.im;
    if (k == 2) return high(x.re) + high(x.im) + high(low(x.re) + low(x.im));
    if (k == 3) return low(x.re + x.im);
    return k == 4 ? high(x.im) - high(x.re) : low(x.im) - low(x.re);
  }
  template <class Sums>
  static HWY_INLINE Planar<Sums> combined(const Sums (&products)[kPlanes]) {
    return {hn::ShiftLeft<8>(products[0] + products[4]) + (products[1] + products[5]),
            hn::ShiftLeft<8>(products[0] - products[2]) + (products[1] - products[3])};
  }
};

template <class T>
requires(sizeof(T) == 1) struct Arithmetic<IntegerSample<T>> : ThreeProducts, PairsOfTimes {
  static constexpr std::size_t kRun = kWords;

  static HWY_INLINE Planar<Vec<std::int16_t>> parts(const IntegerSample<T>* x, std::size_t time_stride) {
    const auto at = [](const IntegerSample<T>* row) ARGAND_LAMBDA {
      return hn::PromoteTo(Tag<u32>{}, as<u16>(hn::LoadU(hn::Half<Tag<T>>{}, flat(row))));
    };
    auto samples = as<std::int16_t>(at(x) | hn::ShiftLeft<16>(at(x + time_stride)));
    if constexpr (std::is_unsigned_v<T>) samples ^= as<std::int16_t>(splat<Vec<u8>>(0x80));
    return {hn::ShiftRight<8>(hn::ShiftLeft<8>(samples)), hn::ShiftRight<8>(samples)};
  }
};

/// The byte multiplier wants one operand unsigned, so the left one is offset, and that is taken out afterwards.
template <Nibbles Sample>
struct Arithmetic<Sample> : ThreeProducts {
  using Word = std::int32_t;
  using V = Vec<Word>;
  static constexpr std::size_t kTimes = 4;
  static constexpr std::size_t kRun = 32;  // 32 * 2 * 30 * 16 fits in 16 bits.
  static constexpr int kLeftOffset = 16;

  static HWY_INLINE Planar<Vec<std::int8_t>> parts(const Sample* x, std::size_t time_stride) {
    const auto at = [=](std::size_t t)
                        ARGAND_LAMBDA { return load_widened<u32>(&x[t * time_stride].bits, whole); };
    auto samples =
        as<u8>((at(0) | hn::ShiftLeft<8>(at(1))) | (hn::ShiftLeft<16>(at(2)) | hn::ShiftLeft<24>(at(3))));
    if constexpr (std::is_same_v<Sample, cs4>) samples ^= splat<Vec<u8>>(0x88);
    const auto eight = splat<Vec<std::int8_t>>(8);
    return {as<std::int8_t>(hn::ShiftRight<4>(samples)) - eight,
            as<std::int8_t>(samples & splat<Vec<u8>>(15)) - eight};
  }
  static HWY_INLINE V add_product(V sum, V left, V right) {
    return as<Word>(as<std::int16_t>(sum) + small_pair_products(as<u8>(left), as<std::int8_t>(right)));
  }
  static HWY_INLINE V widened(V sum) {
    return pair_products(as<std::int16_t>(sum), splat<Vec<std::int16_t>>(1));
  }
};

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
