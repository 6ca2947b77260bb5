// A code's parameters and matrices. Encoding, syndromes and the search for roots are each one product of a
// matrix with rows of symbols.
#pragma once

#include <vector>

#include "argand/reed_solomon.hpp"
#include "kernels/fields/byte_field.hpp"

namespace argand {

/// More than the symbols in a word, or the terms in a locator.
inline constexpr std::size_t kMostRows = 256;

class ReedSolomon::Plan {
 public:
  /// It checks the parameters.
  Plan(std::size_t length, std::size_t data_length, unsigned polynomial, unsigned first, unsigned step,
       std::size_t depth, Basis symbol_basis);

  [[nodiscard]] std::size_t parity() const { return n - k; }
  /// The logarithm of the locator of the symbol at `position`.
  [[nodiscard]] std::size_t log_of_locator(std::size_t position) const {
    return root_step * (n - 1 - position) % field.order();
  }

  const std::size_t n, k, interleave;
  const unsigned field_polynomial, first_root, root_step;
  const Basis basis;
  const ByteField field;

  /// By position in the data, and then in the parity. This and the next end with a spare row.
  std::vector<u8> parity_weights;
  /// By position, and then by root.
  std::vector<u8> syndrome_weights;
  /// By power, up to `parity()`, and then in rows of `kMostRows`: that power of 1 over each position's locator.
  std::vector<u8> root_powers;
  /// By position, the logarithm of the factor in Forney's formula.
  std::vector<u8> forney_logs;

  /// From an element to the byte that stands for it.
  ByteMaps::Nibbles to_symbol{};
  /// These multiply a symbol by a weight, and give a symbol or an element. So no pass changes the basis.
  ByteMaps to_symbols{}, to_elements{};

 private:
  void make_parity_weights();
  void make_maps();
};

}  // namespace argand
