// Fields in 8 and 16-bit words, where whole vectors of shifts and look-ups beat the carry-less multiplier.
#include "kernels/fields/table.hpp"
// Last, since they set the target.
#include "kernels/fields/simd_bytes.hpp"
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

struct Multiply {
  template <class V>
  HWY_INLINE void operator()(V x, V y, V& out, Modulus<Lane<V>> modulus) const {
    out = product_by_bits(x, y, modulus);
  }
};

/// A 16-bit factor's products with every value of each nibble, by nibble and by byte of the product.
struct WordMultiples {
  HWY_INLINE WordMultiples(u16 factor, Modulus<u16> modulus) {
    const Bytes values = table_of([](unsigned i) { return i; });
    auto multiple = static_cast<u16>(factor << modulus.shift);
#pragma GCC unroll 16
    for (std::size_t bit = 0; bit < 16; ++bit) {
      const auto has_bit = hn::TestBit(values, splat<Bytes>(static_cast<u8>(1 << bit % 4)));
      for (std::size_t byte = 0; byte < 2; ++byte) {
        const Bytes term =
            hn::IfThenElseZero(has_bit, splat<Bytes>(static_cast<u8>(multiple >> modulus.shift >> 8 * byte)));
        of[bit / 4][byte] = bit % 4 == 0 ? term : of[bit / 4][byte] ^ term;
      }
      multiple = reference::multiply_by_x(multiple, modulus.lower_terms);
    }
  }

  Bytes of[4][2];
};

struct AddMultiple {
  /// The tables hold the factor's products with every value of each nibble.
  HWY_INLINE void operator()(Bytes x, Bytes total, Bytes& out, Bytes of_low, Bytes of_high) const {
    x = in_register(x);
    out = total ^ look_up(of_low, low_nibbles(x)) ^ look_up(of_high, high_nibbles(x));
  }

  /// The upper byte of each index is zero, and so is the entry that it finds.
  HWY_INLINE void operator()(Vec<u16> x, Vec<u16> total, Vec<u16>& out, const WordMultiples& multiples) const {
    Bytes low = splat<Bytes>(0);
    Bytes high = low;
#pragma GCC unroll 4
    for (const auto& tables : multiples.of) {
      const Bytes nibbles = as<u8>(x & splat<Vec<u16>>(15));
      low ^= look_up(tables[0], nibbles);
      high ^= look_up(tables[1], nibbles);
      x = hn::ShiftRight<4>(x);
    }
    out = total ^ as<u16>(low) ^ hn::ShiftLeft<8>(as<u16>(high));
  }
};

template <class Word>
void multiply(std::size_t n, const Word* x, const Word* y, Word* out, const Modulus<Word>& modulus) {
  map<Multiply>(n, x, y, out, Uniform<Modulus<Word>>{modulus});
}

/// The factor's products with the low (0) or high (1) nibbles.
HWY_INLINE Bytes nibble_products(ByteFactor factor, std::size_t nibble) {
  return hn::LoadDup128(Tag<u8>{}, factor.of_low + 16 * nibble) ^
         hn::LoadDup128(Tag<u8>{}, factor.of_high + 16 * nibble);
}

void add_byte_multiple(std::size_t n, const u8* x, ByteFactor factor, u8* total,
                       const Modulus<u8>& /*modulus*/) {
  map_steps<AddMultiple>(n, x, as_input(total), total, Uniform<Bytes>{nibble_products(factor, 0)},
                         Uniform<Bytes>{nibble_products(factor, 1)});
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
struct AddImage {
  HWY_INLINE void operator()(Bytes x, Bytes total, Bytes& out, Bytes matrix) const {
    out = total ^ multiply_by_matrix(x, matrix);
  }
};

void add_byte_multiple_with_gfni(std::size_t n, const u8* x, ByteFactor factor, u8* total,
                                 const Modulus<u8>& /*modulus*/) {
  // The columns are the products with single bits, from the top. The same instruction transposes them.
  const Bytes columns = look_up(nibble_products(factor, 1), as<u8>(splat<Vec<u64>>(0x0000'0000'0102'0408))) ^
                        look_up(nibble_products(factor, 0), as<u8>(splat<Vec<u64>>(0x0102'0408'0000'0000)));
  const Bytes matrix = multiply_by_matrix(as<u8>(splat<Vec<u64>>(0x0102'0408'1020'4080)), columns);
  map_steps<AddImage>(n, x, as_input(total), total, Uniform<Bytes>{matrix});
}
#endif

void add_word_multiple(std::size_t n, const u16* x, u16 factor, u16* total, const Modulus<u16>& modulus) {
  map<AddMultiple>(n, x, as_input(total), total, Uniform<WordMultiples>{{factor, modulus}});
}

}  // namespace

void install_wide_fields(FieldsTable& table);  // In simd_wide.cpp.
void install_row_sums(FieldsTable& table);     // In simd_rows.cpp.

void install(FieldsTable& table, Isa /*target*/) {
  install_wide_fields(table);
  install_row_sums(table);
  table.field<u8>() = {multiply<u8>, add_byte_multiple};
  table.field<u16>() = {multiply<u16>, add_word_multiple};
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("gfni")) table.field<u8>() = {multiply<u8>, add_byte_multiple_with_gfni};
#endif
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
