// The types that catalogue rows name, and the bare pointers that kernels receive for them.
#pragma once

#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "argand/types.hpp"
#include "argand/word.hpp"

namespace argand {

using f32 = float;
using f64 = double;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class Word>
using Doubled = std::conditional_t<sizeof(Word) == 4, u64, u128>;

/// Names the split layout in a row.
template <class Part>
struct Split;
using split32 = Split<float>;
using split64 = Split<double>;

template <class T, class PartType = T>
struct Contiguous {
  using In = std::span<const T>;
  using Out = std::span<T>;
  using Value = T;
  using Part = PartType;
};
template <class T>
struct ArrayOf : Contiguous<T> {};
template <class P>
struct ArrayOf<std::complex<P>> : Contiguous<std::complex<P>, P> {};
template <class P>
struct ArrayOf<IntegerSample<P>> : Contiguous<IntegerSample<P>, P> {};
template <class P>
struct ArrayOf<Split<P>> : Contiguous<std::complex<P>, P> {
  // By reference, because copying four words to the stack stalls a short call.
  using In = const SplitSpan<const P>&;
  using Out = const SplitSpan<P>&;
};

template <class T>
using In = typename ArrayOf<T>::In;
template <class T>
using Out = typename ArrayOf<T>::Out;
/// One element of an array of T.
template <class T>
using Value = typename ArrayOf<T>::Value;
/// The real or imaginary part of T, or T itself if it is real.
template <class T>
using Part = typename ArrayOf<std::remove_const_t<T>>::Part;

template <class T>
inline constexpr bool kIsComplex = false;
template <class P>
inline constexpr bool kIsComplex<std::complex<P>> = true;

template <class T, class Other = std::conditional_t<sizeof(Part<T>) == 4, double, float>>
using OtherPrecision = std::conditional_t<kIsComplex<T>, std::complex<Other>, Other>;

template <class T>
struct SplitPointer {
  T* re;
  T* im;
};

/// A cf32 that stays in its register. GCC would copy a std::complex through the stack, and stall on it.
struct PackedComplex {
  u64 bits;
  [[nodiscard]] cf32 value() const {
    return {std::bit_cast<float>(static_cast<u32>(bits)), std::bit_cast<float>(static_cast<u32>(bits >> 32))};
  }
};

/// What a kernel receives for an argument: arrays lose their length, and scalars keep their value.
inline PackedComplex raw(const cf32& value) {
  return {std::bit_cast<u32>(value.real()) | u64{std::bit_cast<u32>(value.imag())} << 32};
}
template <class T>
T* raw(std::span<T> array) {
  return array.data();
}
template <class T>
SplitPointer<T> raw(SplitSpan<T> array) {
  return {array.re.data(), array.im.data()};
}
template <class Scalar>
Scalar raw(Scalar value) {
  return value;
}
template <class Parameter>
using Raw = decltype(raw(std::declval<Parameter>()));

/// The same raw argument, `count` elements further on.
template <class T>
T* advanced(T* array, std::size_t count) {
  return array + count;
}
template <class T>
SplitPointer<T> advanced(SplitPointer<T> array, std::size_t count) {
  return {array.re + count, array.im + count};
}
template <class Scalar>
Scalar advanced(Scalar value, std::size_t /*count*/) {
  return value;
}

}  // namespace argand
