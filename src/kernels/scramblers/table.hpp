#pragma once

#include <span>

#include "argand/bit_stream.hpp"
#include "simd/targets.hpp"

namespace argand {

struct ScramblersTable {
  /// In bytes. Every target's vectors divide it.
  static constexpr std::size_t kStep = 64;

  /// `out` is `x` plus the stream at `source`, delayed by each of those numbers of bits. `n` counts bytes, and
  /// is a multiple of `kStep`. It reads `source` from `delay / 8 + 1` bytes before its start. `out` may be `x`,
  /// and may be `source` if every delay is of whole steps.
  void (*add_delayed)(std::size_t n, const u8* x, const u8* source, std::span<const u16> delays, BitOrder,
                      u8* out);

  static const ScramblersTable kScalar;
};
ARGAND_DECLARE_INSTALL(ScramblersTable)

}  // namespace argand
