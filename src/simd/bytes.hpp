// Table look-ups and shuffles on bytes.
#pragma once

#include <array>

#include "core/operands.hpp"
#include "simd/compat.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

using Bytes = Vec<u8>;

/// `entry(0)` to `entry(15)` in every block.
template <class D = Tag<u8>, class Entry>
HWY_INLINE hn::Vec<D> table_of(Entry /*entry*/) {
  alignas(16) static constexpr auto kTable = [] {
    std::array<u8, 16> table{};
    for (unsigned i = 0; i < table.size(); ++i) table[i] = static_cast<u8>(Entry{}(i));
    return table;
  }();
  return hn::LoadDup128(D{}, kTable.data());
}

HWY_INLINE Bytes low_nibbles(Bytes x) { return x & splat<Bytes>(15); }
HWY_INLINE Bytes high_nibbles(Bytes x) { return hn::ShiftRight<4>(x); }
HWY_INLINE Bytes look_up(Bytes table, Bytes nibbles) { return hn::TableLookupBytes(table, nibbles); }

/// Reverses each group of `kGroup` bytes.
template <unsigned kGroup, class V>
HWY_INLINE V reverse_bytes(V x) {
  if constexpr (kGroup == 1) {
    return x;
  } else {
    const auto order =
        table_of<hn::Repartition<u8, hn::DFromV<V>>>([](unsigned i) { return i ^ (kGroup - 1); });
    return as<Lane<V>>(hn::TableLookupBytes(as<u8>(x), order));
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
