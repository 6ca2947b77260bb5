#pragma once

#include <array>

#include "simd/targets.hpp"

namespace argand {

/// A state holds the last `memory` bits, with the newest lowest. Butterfly j leads from the states j (low) and
/// j + states / 2 (high) to 2j (even) and 2j + 1 (odd). A branch scores the sum of the soft symbols for which
/// it sends a 1, and the highest total wins.
struct Trellis {
  /// Shorter codes get bits that no polynomial takes, so that their butterflies fill a vector.
  static constexpr int kLeastMemory = 4;
  static constexpr int kMostMemory = 8;
  /// A step adds at most 512, so metrics that are taken relative to state 0 this often fit in 16 bits.
  static constexpr std::size_t kStepsBetweenRescaling = 32;

  enum Branch { kLowToEven, kLowToOdd, kHighToEven, kHighToOdd };

  [[nodiscard]] std::size_t states() const { return std::size_t{1} << memory; }

  /// By branch, by pair of symbols, and then two for each butterfly.
  alignas(64) u8 sent[4][2][1 << kMostMemory];
  int memory;
  /// Two, or else four, padded with zeros.
  std::size_t symbols_in_step;
  /// Whether every polynomial takes both the newest and the oldest bit, so that a butterfly has only two
  /// different branches.
  bool is_symmetric;
};

/// Bit j of entry i tells whether polynomial j takes the bit from i steps ago.
using TapsByLag = std::array<u8, Trellis::kMostMemory + 1>;

struct ConvolutionalTable {
  static constexpr u8 kNotSent = 0x80;

  /// Each step writes a bit for each state, which is 1 if its high branch is strictly the better. The metrics
  /// are left relative to state 0.
  using Advance = void (*)(const Trellis&, const i8* soft, std::size_t steps, i16* metrics, u8* decisions);

  /// By memory, from the least; by pairs of symbols, less one; and by whether the code is symmetric.
  Advance advance[Trellis::kMostMemory - Trellis::kLeastMemory + 1][2][2];
  /// Makes `blocks` of 16 soft symbols. Symbol i of a block is the one at `picks[i]` from the block's start, or
  /// 0 for `kNotSent`. `soft` is the first start, and 16 symbols are read from each.
  void (*spread)(std::size_t blocks, const i8* soft, const u16* starts, std::size_t starts_stride,
                 const u8* picks, i8* out);
  /// Reads eight bits before `bits`, and may round `n` up to a multiple of 64.
  void (*encode)(std::size_t n, const u8* bits, const TapsByLag&, std::size_t polynomials, u8 inverted,
                 u8* symbols);

  static const ConvolutionalTable kScalar;
};
ARGAND_DECLARE_INSTALL(ConvolutionalTable)

}  // namespace argand
