// Lets simd/map.hpp run kernels whose arrays differ in width. Every element gets a lane of a bundle.
#pragma once

#include <algorithm>

#include "simd/elementary.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

static_assert(kBundled == 2);

template <class T>
struct Element {
  T value;
};

template <class T>
HWY_INLINE auto* elements(T* array) {
  return reinterpret_cast<
      std::conditional_t<std::is_const_v<T>, const Element<std::remove_const_t<T>>, Element<T>>*>(array);
}

template <class V, std::size_t kCount>
constexpr std::size_t step_length(const Bundle<V, kCount>* /*registers*/) {
  return kBundleLanes;
}
constexpr std::size_t step_length(const Planar<Floats>* /*registers*/) { return kBundleLanes; }
constexpr std::size_t step_length(const Planar<Ints>* /*registers*/) { return kBundleLanes; }

template <int kBits>
HWY_INLINE Ints shifted_right(const Ints& x) {
  return each([](auto v) ARGAND_LAMBDA { return hn::ShiftRight<kBits>(v); }, x);
}

/// Calls `move` with the count of the vector that holds `kLength` of a step's lanes from `first` on.
template <std::size_t kLength>
HWY_INLINE auto with_share(Whole count, std::size_t /*first*/, auto move) {
  return move(count);
}
template <std::size_t kLength>
HWY_INLINE auto with_share(std::size_t count, std::size_t first, auto move) {
  return count >= first + kLength ? move(whole) : move(count - std::min(count, first));
}

/// Vector `k` of a step.
template <class Wide, class T>
HWY_INLINE Vec<Wide> load_vector(const T* x, std::size_t k, auto count) {
  return with_share<kLanes<Wide>>(count, k * kLanes<Wide>, [&](auto share) ARGAND_LAMBDA {
    return load_widened<Wide>(x + k * kLanes<Wide>, share);
  });
}

template <class T, class Count>
HWY_INLINE auto load(const Element<T>* from, Count count) {
  const T* const x = &from->value;
  if constexpr (std::is_same_v<Part<T>, float> && std::is_same_v<Count, Whole>) {
    return load_bundle(x);
  } else if constexpr (std::is_same_v<T, cf32>) {
    Planar<Floats> parts{};
    for (std::size_t k = 0; k < kBundled; ++k)
      unzip(load_vector<float>(flat(x), 2 * k, 2 * count), load_vector<float>(flat(x), 2 * k + 1, 2 * count),
            parts.re.of[k], parts.im.of[k]);
    return parts;
  } else if constexpr (std::is_same_v<T, double>) {
    return Doubles{{load_vector<T>(x, 0, count), load_vector<T>(x, 1, count), load_vector<T>(x, 2, count),
                    load_vector<T>(x, 3, count)}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    using Wide = std::conditional_t<std::is_integral_v<T>, i32, float>;
    return Bundle<Vec<Wide>, kBundled>{{load_vector<Wide>(x, 0, count), load_vector<Wide>(x, 1, count)}};
  } else {
    constexpr int kBits = 4 * sizeof(T);
    const Ints both =
        load(elements(reinterpret_cast<const std::conditional_t<kBits == 8, i16, i32>*>(x)), count);
    return Planar<Ints>{shifted_right<32 - kBits>(shifted_left<32 - kBits>(both)), shifted_right<kBits>(both)};
  }
}

/// Moves 16-bit lanes within each block of eight: lane i takes lane `kFrom[i]`.
template <int... kFrom>
HWY_INLINE Vec<i16> shuffled(Vec<i16> v) {
  alignas(16) static constexpr u16 kBytes[] = {static_cast<u16>(kFrom * 0x0202 + 0x0100)...};
  return as<i16>(hn::TableLookupBytes(as<u8>(v), as<u8>(hn::LoadDup128(Tag<u16>{}, kBytes))));
}

HWY_INLINE Vec<i16> with_parts_swapped(Vec<i32> v) { return shuffled<1, 0, 3, 2, 5, 4, 7, 6>(as<i16>(v)); }

/// Two parts in each 32-bit lane, saturated.
HWY_INLINE Vec<i32> packed(Vec<i32> re, Vec<i32> im) {
  return as<i32>(shuffled<0, 4, 1, 5, 2, 6, 3, 7>(hn::ReorderDemote2To(Tag<i16>{}, re, im)));
}

/// Narrow integers saturate.
template <class T>
HWY_INLINE void store(const auto& x, Element<T>* to, auto count) {
  T* const out = &to->value;
  if constexpr (kIsComplex<T>) {
    static_assert(std::is_same_v<Part<T>, i16>);
    store(each([](auto re, auto im) ARGAND_LAMBDA { return packed(re, im); }, x.re, x.im),
          elements(reinterpret_cast<i32*>(out)), count);
  } else if constexpr (sizeof(T) < 4) {
    store_lanes(saturate_to<T>(x.of[0], x.of[1]), out, count);
  } else {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kBundleLanes / kLanes<T>; ++i) {
      with_share<kLanes<T>>(count, i * kLanes<T>, [&](auto share) ARGAND_LAMBDA {
        store_lanes(x.of[i], out + i * kLanes<T>, share);
      });
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
  }
}

/// The product of 16-bit samples. The one imaginary part of 2^31 wraps. A part can't be negated if it is
/// -32768, so the real part uses -y = ~y + 1.
HWY_INLINE Planar<Vec<i32>> wrapped_product(Vec<i32> x, Vec<i32> y) {
  const auto almost = pair_products(as<i16>(x), as<i16>(y ^ splat<Vec<i32>>(-65536)));
  return {as<i32>(as<u32>(almost) + as<u32>(hn::ShiftRight<16>(x))),
          pair_products(as<i16>(x), with_parts_swapped(y))};
}

HWY_INLINE Floats norm_of(const Planar<Floats>& x) { return mul_add(x.im, x.im, x.re * x.re); }

HWY_INLINE Ints to_nearest(const Floats& x) {
  Ints nearest{};
  round_saturated(x.of[0], x.of[1], nearest.of[0], nearest.of[1]);
  return nearest;
}

/// Divides as fast as two multiplications. The reciprocal has 48 bits, so a quotient that is exact stays so.
class Divisor {
 public:
  /// Others would take the reciprocal's second part out of range.
  static bool suits(float divisor) { return std::abs(divisor) > 0x1p-60F && std::abs(divisor) < 0x1p60F; }

  /// The first part is a little short, so that both have one sign and an infinite dividend stays infinite.
  explicit Divisor(float divisor)
      : high_(kFuses ? std::bit_cast<float>(std::bit_cast<u32>(1 / divisor) - 1) : divisor),
        low_(static_cast<float>(1 - double{divisor} * high_) * high_) {}

  template <class Values>
  [[nodiscard]] HWY_INLINE Values divide(const Values& x) const {
    if constexpr (!kFuses) return x / high_;
    return mul_add(x, high_, x * low_);
  }

 private:
  // Apart, so that each is passed in a register of its own.
  alignas(8) float high_;  ///< Without fusing, the divisor itself.
  alignas(8) float low_;
};

/// Runs a map whose body is a lambda. A short body is unrolled, and a long one is compiled once.
template <class Body, class... Arguments>
HWY_INLINE void for_each(std::size_t n, Body /*body*/, Arguments... arguments) {
  map<Body>(n, arguments...);
}
template <class Body, class... Arguments>
HWY_INLINE void for_each_bundle(std::size_t n, Body /*body*/, Arguments... arguments) {
  map_bundles<Body>(n, arguments...);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
