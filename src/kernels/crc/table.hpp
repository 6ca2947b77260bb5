#pragma once

#include <array>

#include "simd/targets.hpp"

namespace argand {

struct CrcFolding {
  /// Entry k moves the two halves of a 16-byte block forward by `16 << k` bytes.
  std::array<u128, 5> factors;
  bool reflected;
};

/// It has the same CRC, from a state of zero, as a message has from its own state.
using CrcBlock = std::array<u8, 16>;

struct CrcTable {
  static constexpr std::size_t kLeastToFold = 32;

  /// `state` is what to add to the first eight bytes. Null where look-up tables have to do all the work.
  CrcBlock (*fold)(std::size_t n, const u8* x, u64 state, const CrcFolding&);

  static const CrcTable kScalar;
};
inline constexpr CrcTable CrcTable::kScalar{};
ARGAND_DECLARE_INSTALL(CrcTable)

}  // namespace argand
