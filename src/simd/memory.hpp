// Moves a step of elements between each kind of raw argument and registers.
//
// A count is either `whole` or a number of elements short of a step; lanes past it read as zero.
#pragma once

#include <atomic>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "argand/power.hpp"
#include "core/operands.hpp"
#include "simd/complex_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr struct Whole {
} whole;

HWY_INLINE Whole twice(Whole count) { return count; }
HWY_INLINE std::size_t twice(std::size_t count) { return 2 * count; }

HWY_INLINE Whole halved(Whole count) { return count; }
HWY_INLINE std::size_t halved(std::size_t count) { return count / 2; }

template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D d, const hn::TFromD<D>* from, Whole /*count*/) {
  return hn::LoadU(d, from);
}
template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D d, const hn::TFromD<D>* from, std::size_t count) {
  return load_first(d, from, count);
}
template <class V>
HWY_INLINE void store_lanes(V v, Lane<V>* to, Whole /*count*/) {
  hn::StoreU(v, hn::DFromV<V>{}, to);
}
template <class V>
HWY_INLINE void store_lanes(V v, Lane<V>* to, std::size_t count) {
  store_first(v, hn::DFromV<V>{}, to, count);
}

/// Zeroes the lanes from `count` on.
template <class V>
HWY_INLINE V keep(V v, Whole /*count*/) {
  return v;
}
template <class V>
HWY_INLINE V keep(V v, std::size_t count) {
  return hn::IfThenElseZero(hn::FirstN(hn::DFromV<V>{}, count), v);
}

/// Loads lanes of a narrower type as Wide.
template <class Wide, class T>
HWY_INLINE Vec<Wide> load_widened(const T* from, auto count) {
  const auto narrow = load_lanes(hn::Rebind<T, Tag<Wide>>{}, from, count);
  if constexpr (std::is_same_v<T, Wide>) {
    return narrow;
  } else if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Wide>) {
    return hn::PromoteTo(Tag<Wide>{}, hn::PromoteTo(hn::Rebind<std::int32_t, Tag<Wide>>{}, narrow));
  } else {
    return hn::PromoteTo(Tag<Wide>{}, narrow);
  }
}

/// Fills `count` lanes with each float twice.
HWY_INLINE Vec<float> load_doubled(const float* from, Whole /*count*/) { return load_doubled(from); }
HWY_INLINE Vec<float> load_doubled(const float* from, std::size_t count) {
  return doubled(load_first(hn::Half<Tag<float>>{}, from, count / 2));
}

/// A step of floats, laid out to multiply as many complex numbers.
HWY_INLINE Interleaved<Vec<float>> load_each_twice(const float* from, Whole /*count*/) {
  return {load_doubled(from), load_doubled(from + kLanes<float> / 2)};
}
HWY_INLINE Interleaved<Vec<float>> load_each_twice(const float* from, std::size_t count) {
  const Vec<float> v = load_first(Tag<float>{}, from, count);
  return interleaved(v, v);
}

template <class Wide, class T>
HWY_INLINE Interleaved<Vec<Wide>> load_pairs(const T* from, Whole count) {
  return {load_widened<Wide>(from, count), load_widened<Wide>(from + kLanes<Wide>, count)};
}
template <class Wide, class T>
HWY_INLINE Interleaved<Vec<Wide>> load_pairs(const T* from, std::size_t count) {
  const std::size_t in_whole = 2 * count & kLanes<Wide>;
  const auto rest = load_widened<Wide>(from + in_whole, 2 * count - in_whole);
  if (in_whole != 0) return {load_widened<Wide>(from, whole), rest};
  return {rest, hn::Zero(Tag<Wide>{})};
}

template <class V>
HWY_INLINE void store_pairs(Interleaved<V> x, Lane<V>* to, Whole count) {
  store_lanes(x.low, to, count);
  // Stores that the compiler has swapped take a fifth longer to drain.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  store_lanes(x.high, to + kLanes<Lane<V>>, count);
}
template <class V>
HWY_INLINE void store_pairs(Interleaved<V> x, Lane<V>* to, std::size_t count) {
  const std::size_t in_whole = 2 * count & kLanes<Lane<V>>;
  if (in_whole != 0) {
    store_lanes(x.low, to, whole);
    x.low = x.high;
  }
  store_lanes(x.low, to + in_whole, 2 * count - in_whole);
}

/// Asks for what an array will need in a while, if `kElements` are taken each time. The processor's own
/// prefetcher falls behind when there is much to compute between loads. It reads nothing, and so may point past
/// the end.
template <std::size_t kElements, class T>
HWY_INLINE void prefetch_ahead(T* array) {
#if HWY_TARGET == HWY_AVX3
  // On Zen 4, loads of whole cache lines stay far enough ahead by themselves, and are a third slower with this.
  if (__builtin_cpu_is("amd")) return;
#endif
  constexpr std::uintptr_t kBytesAhead = 1024;
#pragma GCC unroll 4
  for (std::size_t byte = 0; byte < kElements * sizeof(T); byte += 64)
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + kBytesAhead + byte));
}
template <std::size_t kElements>
HWY_INLINE void prefetch_ahead(auto /*no array*/) {}

/// The parts of complex or integer samples, as one flat array.
template <class Sample>
HWY_INLINE auto* flat(Sample* samples) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<Sample>, const Part<Sample>, Part<Sample>>*>(
      samples);
}

/// Integer samples, widened to 32 bits. Storing them saturates.
template <class Sample>
struct Integers : Interleaved<Vec<std::int32_t>> {};

/// A word of twice T's width.
template <class T>
struct Halves {
  T low;
  T high;
};

/// A float in memory that is a double in registers.
struct Widened {
  float value;
};

/// An argument that reaches every step as it is.
template <class T>
struct Uniform {
  T value;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;
template <class T>
concept Nibbles = std::is_same_v<T, cs4> || std::is_same_v<T, cu4>;

template <Number T>
HWY_INLINE auto load(const T* from, auto count) {
  return load_lanes(Tag<T>{}, from, count);
}
template <class T>
HWY_INLINE Interleaved<Vec<T>> load(const std::complex<T>* from, auto count) {
  return load_pairs<T>(flat(from), count);
}
template <class T>
HWY_INLINE Planar<Vec<T>> load(SplitPointer<const T> from, auto count) {
  return {in_register(load(from.re, count)), in_register(load(from.im, count))};
}
template <class T>
HWY_INLINE Integers<IntegerSample<T>> load(const IntegerSample<T>* from, auto count) {
  return {load_pairs<std::int32_t>(flat(from), count)};
}
template <Nibbles Sample>
HWY_INLINE Integers<Sample> load(const Sample* from, auto count) {
  using Extended = std::conditional_t<std::is_same_v<Sample, cs4>, std::int32_t, std::uint32_t>;
  const auto bytes = as<Extended>(
      to_block_order(load_widened<std::int32_t>(reinterpret_cast<const std::uint8_t*>(from), count)));
  const auto re = as<std::int32_t>(hn::ShiftRight<28>(hn::ShiftLeft<24>(bytes)));
  const auto im = as<std::int32_t>(hn::ShiftRight<28>(hn::ShiftLeft<28>(bytes)));
  return {in_layout_of(Interleaved<Vec<std::int32_t>>{}, Planar<Vec<std::int32_t>>{re, im})};
}

template <class T>
HWY_INLINE auto load(const Halves<T>* from, auto count) {
  return load_pairs<T>(reinterpret_cast<const T*>(from), count);
}

HWY_INLINE Interleaved<Vec<double>> load(const Halves<Widened>* from, auto count) {
  return load_pairs<double>(&from->low.value, count);
}
HWY_INLINE Vec<double> load(const Widened* from, auto count) {
  return load_widened<double>(&from->value, count);
}

template <class T>
HWY_INLINE T load(Uniform<T> uniform, auto /*count*/) {
  return uniform.value;
}
template <Number T>
HWY_INLINE auto load(T scalar, auto /*count*/) {
  return splat<Vec<T>>(scalar);
}
template <class T>
HWY_INLINE Constant<Vec<T>> load(std::complex<T> scalar, auto /*count*/) {
  return {{splat<Vec<T>>(scalar.real()), splat<Vec<T>>(scalar.imag())}};
}
HWY_INLINE auto load(PackedComplex scalar, auto count) { return load(scalar.value(), count); }

/// A scaling whose zero is 0, which saves an instruction on every vector.
struct Gain {
  double full_scale;
};
HWY_INLINE Scaling load(Scaling scaling, auto /*count*/) { return scaling; }
HWY_INLINE Gain load(Gain gain, auto /*count*/) { return gain; }

// Clang 14 would make a Vec<T> before it checks that T is a number, and newer Highways refuse that.
template <Number T>
HWY_INLINE void store(auto x, T* to, auto count) {
  store_lanes(x, to, count);
}
HWY_INLINE void store(Vec<double> x, Widened* to, auto count) {
  store_lanes(hn::DemoteTo(hn::Rebind<float, Tag<double>>{}, x), &to->value, count);
}
template <class T>
HWY_INLINE void store(Interleaved<Vec<T>> x, std::complex<T>* to, auto count) {
  store_pairs(x, flat(to), count);
}
template <class T>
HWY_INLINE void store(Interleaved<Vec<T>> x, Halves<T>* to, auto count) {
  store_pairs(x, reinterpret_cast<T*>(to), count);
}
template <class T>
HWY_INLINE void store(Planar<Vec<T>> x, SplitPointer<T> to, auto count) {
  store_lanes(x.re, to.re, count);
  store_lanes(x.im, to.im, count);
}
template <class T>
HWY_INLINE void store(Integers<IntegerSample<T>> x, IntegerSample<T>* to, auto count) {
  if constexpr (sizeof(T) == 4) {
    store_pairs(x, flat(to), count);
  } else {
    store_lanes(saturate_to<T>(x.low, x.high), flat(to), twice(count));
  }
}
template <Nibbles Sample>
HWY_INLINE void store(Integers<Sample> x, Sample* to, auto count) {
  using Parts = Vec<std::int16_t>;
  constexpr std::int16_t kLowest = std::is_same_v<Sample, cs4> ? -8 : 0;
  const Parts parts =
      hn::Clamp(saturate_to<std::int16_t>(x.low, x.high), splat<Parts>(kLowest), splat<Parts>(kLowest + 15));
  const auto bytes =
      pair_products(parts & splat<Parts>(15), as<std::int16_t>(splat<Vec<std::int32_t>>(0x0001'0010)));
  store_lanes(hn::DemoteTo(hn::Rebind<std::uint8_t, Tag<std::int32_t>>{}, bytes),
              reinterpret_cast<std::uint8_t*>(to), count);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
