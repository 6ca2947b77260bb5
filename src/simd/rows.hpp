// Turns a family's rows into table entries. Its simd.cpp ends with
//
//     void install(NameTable& table, Isa) {
//     #define ARGAND_KERNEL ARGAND_INSTALL_ROW
//     #include "kernels/NAME/rows.def"
//     }
//
// and has a function in namespace `kernels` for each row's name: a body for simd/map.hpp, or a reduction with
// the entry's parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>

#include "core/elements.hpp"
#include "simd/targets.hpp"
// Last, since it sets the target.
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

template <class T>
HWY_NOINLINE bool is_silent(std::size_t n, const T* x) {
  using Bits = hwy::MakeUnsigned<Part<T>>;
  const auto* parts = reinterpret_cast<const Bits*>(x);
  const std::size_t count = n * sizeof(T) / sizeof(Bits);
  Vec<Bits> seen = load(parts + count - count % kLanes<Bits>, count % kLanes<Bits>);
  for (std::size_t i = 0; i + kLanes<Bits> <= count; i += kLanes<Bits>) seen |= load(parts + i, whole);
  return hn::AllTrue(Tag<Bits>{}, hn::ShiftLeft<1>(seen) == splat<Vec<Bits>>(0));
}
template <class T>
HWY_INLINE bool is_silent(std::size_t n, SplitPointer<const T> x) {
  return is_silent(n, x.re) && is_silent(n, x.im);
}

/// The index of the first NaN among every `kSpacing`th number from number `start`, or `n` if there is none.
template <std::size_t kSpacing = 1, class T>
HWY_NOINLINE std::size_t first_nan(std::size_t n, const T* x, std::size_t start = 0) {
  constexpr std::size_t kStep = 4 * kLanes<T>;
  for (std::size_t first = 0; first < n; first += kStep) {
    const auto either = [&](std::size_t k) ARGAND_LAMBDA {
      return either_is_nan(load(x + first + k * kLanes<T>, whole),
                           load(x + first + (k + 1) * kLanes<T>, whole));
    };
    if (HWY_LIKELY(first + kStep <= n && hn::AllFalse(Tag<T>{}, hn::Or(either(0), either(2))))) continue;
    for (std::size_t i = first + start; i < std::min(n, first + kStep); i += kSpacing) {
      if (std::isnan(x[i])) return i;
    }
  }
  return n;
}

enum class Parts { real, imaginary, either };

/// A real number is in both parts of its product with a complex one.
template <class T>
HWY_INLINE bool has_nan(std::size_t n, const T* x, Parts parts) {
  if constexpr (kIsComplex<T>) {
    if (parts == Parts::either) return first_nan(2 * n, flat(x)) < 2 * n;
    return first_nan<2>(2 * n, flat(x), parts == Parts::real ? 0 : 1) < 2 * n;
  } else {
    return first_nan(n, x) < n;
  }
}
template <class T>
HWY_INLINE bool has_nan(std::size_t n, SplitPointer<const T> x, Parts parts) {
  return (parts != Parts::imaginary && first_nan(n, x.re) < n) ||
         (parts != Parts::real && first_nan(n, x.im) < n);
}

/// Whether each part of a sum is finite, or else has a NaN among its terms.
template <bool kMixesParts>
HWY_NOINLINE bool nans_explain(bool real_is_finite, bool imaginary_is_finite, std::size_t n, auto... arrays) {
  if (kMixesParts) return (has_nan(n, arrays, Parts::either) || ...);
  if (real_is_finite && imaginary_is_finite) return false;
  return (real_is_finite || (has_nan(n, arrays, Parts::real) || ...)) &&
         (imaginary_is_finite || (has_nan(n, arrays, Parts::imaginary) || ...));
}

// A sum that isn't finite may only have overflowed on the way, and a tiny sum of products may have lost them to
// underflow. The reference, with its wider range, settles both.
HWY_INLINE bool is_reliable(const auto& /*partial*/, const auto&... /*arguments*/) { return true; }
HWY_INLINE bool is_reliable(const Moments& moments, std::size_t n, auto x) {
  return std::isfinite(moments.spread.high) || has_nan(n, x, Parts::either);
}
HWY_INLINE bool is_reliable(const Totals& totals, std::size_t n, auto x) {
  if constexpr (std::is_floating_point_v<Part<decltype(reference::read(x, 0))>>) {
    if (HWY_LIKELY(std::isfinite(totals.re.high + totals.im.high))) return true;
    return nans_explain<false>(std::isfinite(totals.re.high), std::isfinite(totals.im.high), n, x);
  }
  return true;
}
HWY_INLINE bool is_reliable(const Totals& totals, std::size_t n, auto x, auto y) {
  using Term = Part<decltype(reference::read(x, 0))>;
  if constexpr (std::is_floating_point_v<Term>) {
    const double size = std::abs(totals.re.high) + std::abs(totals.im.high);
    if (HWY_LIKELY(size >= std::numeric_limits<Term>::min() * 0x1p24)) return std::isfinite(size);
    if (size == 0) return is_silent(n, x) || is_silent(n, y);
    // Beside a NaN, a part that is still finite may have underflowed.
    const auto is_sound = [](double part) {
      return std::isfinite(part) && std::abs(part) >= std::numeric_limits<Term>::min() * 0x1p24;
    };
    return std::isnan(size) && nans_explain<std::is_same_v<decltype(x), decltype(y)>>(
                                   is_sound(totals.re.high), is_sound(totals.im.high), n, x, y);
  }
  return true;
}

template <class Table, class Entry>
Entry scalar_entry(Entry Table::*entry) {
  return Table::kScalar.*entry;
}

template <auto kEntry, class Body, class Partial, class... Arguments>
Partial reduce(std::size_t n, Arguments... arguments) {
  Partial partial = Body{}(n, arguments...);
  if (HWY_UNLIKELY(!is_reliable(partial, n, arguments...))) partial = scalar_entry(kEntry)(n, arguments...);
  return partial;
}

template <auto kEntry, class Body, class Partial, class... Arguments>
void install_row(Partial (*&entry)(std::size_t, Arguments...)) {
  if constexpr (std::is_void_v<Partial>) {
    entry = map<Body, Arguments...>;
  } else {
    entry = reduce<kEntry, Body, Partial, Arguments...>;
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#define ARGAND_INSTALL_ROW(id, name, ...)                                                        \
  {                                                                                              \
    auto overloads = [](auto&... operands) ARGAND_LAMBDA { return kernels::name(operands...); }; \
    install_row<&std::remove_reference_t<decltype(table)>::id, decltype(overloads)>(table.id);   \
  }
