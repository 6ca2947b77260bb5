#pragma once

#include <array>
#include <span>
#include <tuple>

#include "kernels/polynomials/reference.hpp"
#include "simd/targets.hpp"

namespace argand {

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

/// Up to 256 maps of bytes that are linear over GF(2), such as the products with each element of a field.
struct ByteMaps {
  struct alignas(32) Nibbles {
    std::array<u8, 16> of_low, of_high;
    u8 operator()(u8 x) const { return of_low[x & 15] ^ of_high[x >> 4]; }
  };
  std::array<Nibbles, 256> nibbles;
  std::array<u64, 256> matrices;  ///< The same, for GFNI.
};

///     outputs[r][i] = sum over s of maps[weights[s * weights_stride + r]](sources[s][i])
///
/// No output overlaps a source.
struct RowSums {
  std::span<const u8* const> sources;
  std::span<u8* const> outputs;
  const u8* weights;
  std::size_t weights_stride;
  const ByteMaps* maps;
};

struct FieldsTable {
  std::tuple<FieldEntries<u8>, FieldEntries<u16>, FieldEntries<u32>, FieldEntries<u64>, FieldEntries<u128>>
      fields;
  /// For i from `begin` to just before `end`.
  void (*sum_rows)(const RowSums&, std::size_t begin, std::size_t end);

  template <class Word>
  [[nodiscard]] constexpr const FieldEntries<Word>& field() const {
    return std::get<FieldEntries<Word>>(fields);
  }
  template <class Word>
  constexpr FieldEntries<Word>& field() {
    return std::get<FieldEntries<Word>>(fields);
  }

  static const FieldsTable kScalar;
};
ARGAND_DECLARE_INSTALL(FieldsTable)

}  // namespace argand
