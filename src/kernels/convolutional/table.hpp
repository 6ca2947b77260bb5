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
  /// In a symmetric code, every polynomial takes both the newest and the oldest bit, so a butterfly has only
  /// two different branches. A step has two soft symbols, or else four, padded with zeros.
  enum Kind { kSymmetricPair, kSymmetric, kGeneral };

  [[nodiscard]] std::size_t states() const { return std::size_t{1} << memory; }
  [[nodiscard]] std::size_t symbols_in_step() const { return kind == kSymmetricPair ? 2 : 4; }

  /// By branch, by pair of symbols, and then two for each butterfly.
  alignas(64) u8 sent[4][2][1 << kMostMemory];
  int memory;
  Kind kind;
};

/// Bit j of entry i tells whether polynomial j takes the bit from i steps ago.
using TapsByLag = std::array<u8, Trellis::kMostMemory + 1>;

struct ConvolutionalTable {
  /// Each step writes a bit for each state, which is 1 if its high branch is strictly the better. The metrics
  /// are left relative to state 0.
  using Advance = void (*)(const Trellis&, const i8* soft, std::size_t steps, i16* metrics, u8* decisions);

  /// By memory, from the least, and then by kind.
  std::array<std::array<Advance, 3>, Trellis::kMostMemory - Trellis::kLeastMemory + 1> advance;
  /// Reads eight bits before `bits`, and may round `n` up to a multiple of 64.
  void (*encode)(std::size_t n, const u8* bits, const TapsByLag&, std::size_t polynomials, u8 inverted,
                 u8* symbols);

  static const ConvolutionalTable kScalar;
};
ARGAND_DECLARE_INSTALL(ConvolutionalTable)

}  // namespace argand
