/// @file
/// Streams of bits, packed eight to a byte.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "argand/execution.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Which end of a byte holds the earlier bit.
enum class BitOrder { msb_first, lsb_first };

/// Packs one bit from each byte of `bits`, where any nonzero byte is a 1. Spare bits in the last byte are 0.
/// @throws argand::SizeError unless `out` has `(bits.size() + 7) / 8` bytes.
/// @throws argand::OverlapError if the arrays overlap.
void pack_bits(std::span<const std::uint8_t> bits, std::span<std::uint8_t> out,
               BitOrder order = BitOrder::msb_first, Execution how = {});

/// Writes the first `out.size()` bits of `bytes` as one 0 or 1 in each byte of `out`.
/// @throws argand::SizeError unless `bytes` has `(out.size() + 7) / 8` bytes.
/// @throws argand::OverlapError if the arrays overlap.
void unpack_bits(std::span<const std::uint8_t> bytes, std::span<std::uint8_t> out,
                 BitOrder order = BitOrder::msb_first, Execution how = {});

/// A pattern of 1 to 64 bits, written as standards write it: bit `length - 1` comes first in the stream.
struct SyncWord {
  std::uint64_t bits;
  int length;
};

struct SyncMatch {
  std::uint64_t position;  ///< Of the word's first bit, in bits from the start of the stream.
  int errors;
  friend bool operator==(SyncMatch, SyncMatch) = default;
};

/// Finds, in order, every position at which the packed stream differs from `word` in at most `max_errors`
/// bits. Matches may overlap, and lie wholly within the stream.
/// @throws argand::ArgumentError if the length is not 1 to 64, the word has bits beyond it, or `max_errors <
/// 0`.
std::vector<SyncMatch> find_sync_word(std::span<const std::uint8_t> bytes, SyncWord word, int max_errors = 0,
                                      BitOrder order = BitOrder::msb_first);

}  // namespace argand
#pragma GCC visibility pop
