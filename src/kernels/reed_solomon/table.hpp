// The entries work on rows of bytes, where each lane, or column, belongs to one word.
#pragma once

#include "kernels/fields/byte_field.hpp"

namespace argand {

/// The words with errors that are solved together. It is a whole number of vectors on every target.
inline constexpr std::size_t kSolvedTogether = 64;
using LaneRow = u8[kSolvedTogether];

/// Berlekamp and Massey's algorithm. Vectors don't divide, so a locator may come out times some nonzero factor.
struct KeyEquation {
  std::size_t lanes;  ///< Later ones may be solved too.
  std::size_t parity;
  /// The locator's coefficients that are kept. A lane whose length reaches this can't be corrected.
  std::size_t terms;
  const ByteField* field;
  const LaneRow* syndromes;
  const u8* erased;    ///< How many erasures each lane has, which is at most `parity`.
  LaneRow* locator;    ///< Of the erasures at first, and of the errors too at the end. Low terms come first.
  LaneRow* earlier;    ///< Room for as many terms.
  LaneRow* evaluator;  ///< Gets `terms - 1` of the locator times the syndromes.
  u8* length;          ///< Gets how many roots each locator should have.
};

struct ReedSolomonTable {
  /// `to[c * to_stride + r] = from[r * from_stride + c]`
  void (*transpose)(std::size_t rows, std::size_t columns, const u8* from, std::size_t from_stride, u8* to,
                    std::size_t to_stride);
  void (*solve)(const KeyEquation&);
  /// Bit i of `equal[r]` tells whether `a[r][i] == b[r][i]`.
  void (*compare)(std::size_t rows, const LaneRow* a, const LaneRow* b, u64* equal);

  static const ReedSolomonTable kScalar;
};
ARGAND_DECLARE_INSTALL(ReedSolomonTable)

}  // namespace argand
