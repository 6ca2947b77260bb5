// Turns a family's rows into table entries. A family's source file ends with
//
//     void install_NAME(Table& table) {
//     #include "core/catalogue/NAME.def"
//     }
//
// and has a function in namespace `kernels` for each row's name: a body for simd/map.hpp, or a reduction with
// the entry's parameters.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include "reference/table.hpp"
#include "simd/targets.hpp"
// Last, since it sets the target.
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// A sum that isn't finite may only have overflowed on the way.
HWY_INLINE bool is_settled(const Totals& totals) { return std::isfinite(totals.re.high + totals.im.high); }
HWY_INLINE bool is_settled(const Moments& moments) { return std::isfinite(moments.spread.high); }
HWY_INLINE bool is_settled(const auto& /*partial*/) { return true; }

template <auto kEntry, class Body, class Partial, class... Arguments>
Partial reduce(std::size_t n, Arguments... arguments) {
  Partial partial = Body{}(n, arguments...);
  if (HWY_UNLIKELY(!is_settled(partial))) partial = (reference::table().*kEntry)(n, arguments...);
  return partial;
}

template <auto kEntry, class Body, class Partial, class... Arguments>
void install(Partial (*&entry)(std::size_t, Arguments...)) {
  if constexpr (std::is_void_v<Partial>) {
    entry = map<Body, Arguments...>;
  } else {
    entry = reduce<kEntry, Body, Partial, Arguments...>;
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#define ARGAND_KERNEL(id, name, ...)                                                             \
  {                                                                                              \
    auto overloads = [](auto&... operands) ARGAND_LAMBDA { return kernels::name(operands...); }; \
    install<&Table::id, decltype(overloads)>(table.id);                                          \
  }
