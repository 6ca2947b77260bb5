// Fields in 8 and 16-bit words, where whole vectors of shifts and look-ups beat the carry-less multiplier.
#include "reference/polynomials.hpp"
#include "simd/targets.hpp"
// Last, since they set the target.
#include "simd/bytes.hpp"
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

template <class V>
HWY_INLINE V where_top_bit(V test, V value) {
  return as<Lane<V>>(hn::BroadcastSignBit(as<hwy::MakeSigned<Lane<V>>>(test))) & value;
}

/// Horner's rule, over the bits of `y` from the top.
struct Multiply {
  template <class V>
  HWY_INLINE void operator()(V x, V y, V& out, Modulus<Lane<V>> modulus) const {
    const V lower_terms = splat<V>(modulus.lower_terms);
    x = hn::ShiftLeftSame(x, modulus.shift);
    V product = where_top_bit(y, x);
#pragma GCC unroll 15
    for (int bit = 1; bit < reference::kBits<Lane<V>>; ++bit) {
      y += y;
      product = ((product + product) ^ where_top_bit(y, x)) ^ where_top_bit(product, lower_terms);
    }
    out = hn::ShiftRightSame(product, modulus.shift);
  }
};

/// The factor's product with every value of every nibble of a word, by nibble and by byte of the product.
template <class Word>
struct Multiples {
  static constexpr std::size_t kNibbles = 2 * sizeof(Word);

  HWY_INLINE Multiples(Word factor, Modulus<Word> modulus) {
    const Bytes values = table_of([](unsigned i) { return i; });

    const unsigned degree = reference::kBits<Word> - modulus.shift;
    const unsigned polynomial = modulus.lower_terms >> modulus.shift | 1U << degree;
    unsigned multiple = factor;
#pragma GCC unroll 16
    for (std::size_t bit = 0; bit < 4 * kNibbles; ++bit) {
      const auto has_bit = hn::TestBit(values, splat<Bytes>(static_cast<u8>(1 << bit % 4)));
      for (std::size_t byte = 0; byte < sizeof(Word); ++byte) {
        const Bytes term = hn::IfThenElseZero(has_bit, splat<Bytes>(static_cast<u8>(multiple >> 8 * byte)));
        of[bit / 4][byte] = bit % 4 == 0 ? term : of[bit / 4][byte] ^ term;
      }
      // Adding the polynomial makes the value smaller exactly when its leading term needs cancelling.
      multiple = std::min(multiple << 1, multiple << 1 ^ polynomial);
    }
  }

  Bytes of[kNibbles][sizeof(Word)];
};

struct AddMultiple {
  HWY_INLINE void operator()(Bytes x, Bytes total, Bytes& out, const Multiples<u8>& multiples) const {
    x = in_register(x);
    out = total ^ look_up(multiples.of[0][0], low_nibbles(x)) ^ look_up(multiples.of[1][0], high_nibbles(x));
  }

  /// The upper byte of each index is zero, and so is the entry that it finds.
  HWY_INLINE void operator()(Vec<u16> x, Vec<u16> total, Vec<u16>& out, const Multiples<u16>& multiples) const {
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
void multiply(std::size_t n, const Word* x, const Word* y, Word* out, Modulus<Word> modulus) {
  map<Multiply>(n, x, y, out, Uniform<Modulus<Word>>{modulus});
}

template <class Word>
void multiply_accumulate(std::size_t n, const Word* x, Word factor, Word* total, Modulus<Word> modulus) {
  map_steps<AddMultiple>(n, x, as_input(total), total, Uniform<Multiples<Word>>{{factor, modulus}});
}

}  // namespace

void install_small_fields(Table& table) {
  table.bits.field<u8>() = {multiply<u8>, multiply_accumulate<u8>};
  table.bits.field<u16>() = {multiply<u16>, multiply_accumulate<u16>};
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
