/// @file
/// Arithmetic in GF(2^m).
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include "argand/execution.hpp"
#include "argand/word.hpp"

#pragma GCC visibility push(default)
namespace argand {

namespace detail {
/// The types that hold field elements.
template <class Word>
concept FieldWord = std::same_as<Word, std::uint8_t> || std::same_as<Word, std::uint16_t> ||
    std::same_as<Word, std::uint32_t> || std::same_as<Word, std::uint64_t> || std::same_as<Word, u128>;
}  // namespace detail

/// Binary polynomials modulo a polynomial of degree m, which is 1 to 64, or 128. Bit i is the coefficient of
/// x^i, and addition is exclusive or.
///
/// Arrays hold elements in any word of at least m bits, and `u128` is for degree 128 alone. The output may be
/// exactly an input. Before it writes anything, a call throws:
///
///  - `SizeError` or `OverlapError`, as every kernel does;
///  - `ArgumentError` if the words don't suit the degree, or an element has a bit at or above m.
///
/// Threads may share a field. Nothing here takes constant time, so it is not for secret keys.
class BinaryField {
  template <class Array>
  using WordOf = typename std::remove_reference_t<Array>::value_type;
  template <class Array>
  using Input = std::span<const WordOf<Array>>;

 public:
  /// From the whole polynomial, such as 0x11B for x^8 + x^4 + x^3 + x + 1.
  /// @throws argand::ArgumentError if it is 0 or 1.
  explicit BinaryField(std::uint64_t polynomial);

  /// From x^degree plus its lower terms, such as (64, 0x1B) or (128, 0x87).
  /// @throws argand::ArgumentError for another degree, or if the terms reach it.
  BinaryField(int degree, u128 lower_terms);
  BinaryField(int degree, std::uint64_t lower_terms) : BinaryField(degree, u128{lower_terms, 0}) {}

  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] u128 lower_terms() const { return lower_terms_; }
  /// Whether this really is a field. Only `inverse` and `divide` need that.
  [[nodiscard]] bool is_irreducible() const { return irreducible_; }

  ///     out[i] = x[i] * y[i]
  template <class Array>
  void multiply(Input<Array> x, Input<Array> y, Array&& out, Execution how = {}) const {
    Arrays<WordOf<Array>>::multiply(*this, x, y, out, how);
  }

  ///     out[i] = x[i] * x[i]
  template <class Array>
  void square(Input<Array> x, Array&& out, Execution how = {}) const {
    Arrays<WordOf<Array>>::square(*this, x, out, how);
  }

  /// Raises each element to a power. Anything to the power 0 is 1, and that includes 0.
  template <class Array>
  void power(Input<Array> x, std::uint64_t exponent, Array&& out, Execution how = {}) const {
    Arrays<WordOf<Array>>::power(*this, x, exponent, out, how);
  }

  ///     out[i] = 1 / x[i], or 0 where x[i] is 0
  /// @throws argand::ArgumentError if the polynomial is reducible.
  template <class Array>
  void inverse(Input<Array> x, Array&& out, Execution how = {}) const {
    Arrays<WordOf<Array>>::inverse(*this, x, out, how);
  }

  ///     out[i] = x[i] / y[i], or 0 where y[i] is 0
  /// @throws argand::ArgumentError if the polynomial is reducible.
  template <class Array>
  void divide(Input<Array> x, Input<Array> y, Array&& out, Execution how = {}) const {
    Arrays<WordOf<Array>>::divide(*this, x, y, out, how);
  }

  /// Adds a multiple of one region to another, which is the inner loop of Reed-Solomon coding.
  ///
  ///     total[i] += x[i] * factor
  template <class Array>
  void multiply_accumulate(Input<Array> x, std::uint64_t factor, Array&& total, Execution how = {}) const {
    Arrays<WordOf<Array>>::multiply_accumulate(*this, x, {factor, 0}, total, how);
  }
  void multiply_accumulate(std::span<const u128> x, u128 factor, std::span<u128> total,
                           Execution how = {}) const {
    Arrays<u128>::multiply_accumulate(*this, x, factor, total, how);
  }

  /// The same operations on single elements, up to degree 64.
  [[nodiscard]] std::uint64_t multiply(std::uint64_t x, std::uint64_t y) const;
  [[nodiscard]] std::uint64_t square(std::uint64_t x) const { return multiply(x, x); }
  [[nodiscard]] std::uint64_t power(std::uint64_t x, std::uint64_t exponent) const;
  [[nodiscard]] std::uint64_t inverse(std::uint64_t x) const;
  [[nodiscard]] std::uint64_t divide(std::uint64_t x, std::uint64_t y) const;

  /// And for degree 128.
  [[nodiscard]] u128 multiply(u128 x, u128 y) const;
  [[nodiscard]] u128 square(u128 x) const { return multiply(x, x); }
  [[nodiscard]] u128 power(u128 x, std::uint64_t exponent) const;
  [[nodiscard]] u128 inverse(u128 x) const;
  [[nodiscard]] u128 divide(u128 x, u128 y) const;

 private:
  template <detail::FieldWord Word>
  struct Arrays {
    using In = std::span<const Word>;
    using Out = std::span<Word>;
    static void multiply(const BinaryField& field, In x, In y, Out out, Execution how);
    static void square(const BinaryField& field, In x, Out out, Execution how);
    static void power(const BinaryField& field, In x, std::uint64_t exponent, Out out, Execution how);
    static void inverse(const BinaryField& field, In x, Out out, Execution how);
    static void divide(const BinaryField& field, In x, In y, Out out, Execution how);
    static void multiply_accumulate(const BinaryField& field, In x, u128 factor, Out total, Execution how);
    [[gnu::noinline]] static void check_and_accumulate(const BinaryField& field, In x, u128 factor, Out total,
                                                       Execution how);
  };

  int degree_;
  u128 lower_terms_;
  u128 reciprocal_;
  bool irreducible_;
  /// Up to degree 8: the product of each of the 32 bytes that have only one nonzero nibble with each other.
  alignas(16) std::array<std::array<std::uint8_t, 32>, 32> nibble_products_{};
};

}  // namespace argand
#pragma GCC visibility pop
