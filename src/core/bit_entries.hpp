// Table entries of the bit kernels that are not catalogue rows.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>

#include "argand/bit_stream.hpp"
#include "core/operands.hpp"

namespace argand {

/// A polynomial moved up until its leading term is x^W, for words of W bits. That lets one kernel serve every
/// degree: with one factor moved up too, the remainder comes out moved up by the same `shift`.
template <class Word>
struct Modulus {
  Word lower_terms;
  Word reciprocal;  ///< x^2W over the polynomial, less its leading term, for Barrett's reduction.
  int shift;
};

/// A factor of bytes, as the two rows of BinaryField's table that its nibbles choose. Their exclusive or holds
/// the factor's products with the 16 low nibbles, and then with the 16 high ones.
struct ByteFactor {
  const u8* of_low;
  const u8* of_high;
};

template <class Word>
using Factor = std::conditional_t<sizeof(Word) == 1, ByteFactor, Word>;

template <class Word>
struct FieldEntries {
  void (*multiply)(std::size_t n, const Word* x, const Word* y, Word* out, const Modulus<Word>&);
  void (*multiply_accumulate)(std::size_t n, const Word* x, Factor<Word> factor, Word* total,
                              const Modulus<Word>&);
};

struct CrcFolding {
  /// Entry k moves the two halves of a 16-byte block forward by `16 << k` bytes.
  std::array<u128, 5> factors;
  bool reflected;
};

/// A block that has the same CRC, from a state of zero, as the start of a message has from its own state.
struct CrcRemainder {
  std::size_t consumed = 0;
  std::array<u8, 16> bytes{};
};

/// How far a sync word is from a stream, by the bit at which it starts in a byte.
struct SyncTables {
  static constexpr std::size_t kMostBytes = 9;
  std::size_t bytes;  ///< How many bytes the word can touch.
  /// By byte, low or high nibble, starting bit, and the nibble's value.
  alignas(16) u8 errors[kMostBytes][2][8][16];
};

struct BitEntries {
  void (*pack_bits)(std::size_t bits, const u8* x, u8* out, BitOrder);
  void (*unpack_bits)(std::size_t bits, const u8* x, u8* out, BitOrder);
  /// Gives the first of `n` bytes in which a match starts, or `n`. It reads `tables.bytes - 1` bytes beyond
  /// them.
  std::size_t (*find_sync_byte)(std::size_t n, const u8* x, const SyncTables& tables, u8 max_errors);
  /// `state` is what to add to the first eight bytes. Null where tables have to do all the work.
  CrcRemainder (*fold_crc)(std::size_t n, const u8* x, u64 state, const CrcFolding&);
  std::tuple<FieldEntries<u8>, FieldEntries<u16>, FieldEntries<u32>, FieldEntries<u64>, FieldEntries<u128>>
      fields;

  template <class Word>
  [[nodiscard]] constexpr const FieldEntries<Word>& field() const {
    return std::get<FieldEntries<Word>>(fields);
  }
  template <class Word>
  constexpr FieldEntries<Word>& field() {
    return std::get<FieldEntries<Word>>(fields);
  }
};

}  // namespace argand
