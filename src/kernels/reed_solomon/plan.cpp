#include "kernels/reed_solomon/plan.hpp"

#include <numeric>
#include <string>

#include "core/stream_checks.hpp"

namespace argand {
namespace {

[[noreturn]] void refuse_code(const std::string& reason) { throw_bad_argument("ReedSolomon", reason); }

unsigned checked_field(unsigned polynomial) {
  if (ilog2(polynomial) < 2 || ilog2(polynomial) > 8)
    refuse_code("`field` must be a polynomial of degree 2 to 8, with its leading term, such as 0x11D");
  return polynomial;
}

/// Bit 7 - i of the symbol is the trace of the element times a^(117 i).
u8 in_dual_basis(const ByteField& field, u8 element) {
  u8 symbol = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    u8 trace = 0, conjugate = field.multiply(element, field.power(117 * i));
    for (int j = 0; j < 8; ++j, conjugate = field.multiply(conjugate, conjugate)) trace ^= conjugate;
    symbol = static_cast<u8>(symbol << 1 | trace);
  }
  return symbol;
}

}  // namespace

ReedSolomon::Plan::Plan(std::size_t length, std::size_t data_length, unsigned polynomial, unsigned first,
                        unsigned step, std::size_t depth, Basis symbol_basis)
    : n(length),
      k(data_length),
      interleave(depth),
      field_polynomial(checked_field(polynomial)),
      first_root(first),
      root_step(step),
      basis(symbol_basis),
      field(polynomial) {
  const std::size_t order = field.order();
  const std::string nonzero = "the field's " + std::to_string(order) + " nonzero elements";
  if (!field.is_primitive())
    refuse_code("`field` isn't primitive: the powers of x must give every nonzero element");
  if (n > order) refuse_code("`n` is " + std::to_string(n) + ", but a word can't be longer than " + nonzero);
  if (k == 0 || k >= n) refuse_code("`k` must be at least 1, and less than `n` to leave room for parity");
  if (first_root >= order) refuse_code("`first_root` must be less than " + std::to_string(order));
  if (root_step >= order || std::gcd(std::size_t{root_step}, order) != 1)
    refuse_code("`root_step` must be less than " + std::to_string(order) +
                " and share no factor with it, or the roots would repeat");
  check_count("ReedSolomon", "interleave", interleave, kMostInterleave);
  if (basis == Basis::dual && polynomial != 0x187) refuse_code("the dual basis is for CCSDS's `field`, 0x187");

  make_parity_weights();
  make_maps();
  syndrome_weights.resize(n * parity() + kMostRows);
  root_powers.resize((parity() + 1) * kMostRows);
  forney_logs.resize(n);
  for (std::size_t position = 0; position < n; ++position) {
    const std::size_t log = log_of_locator(position);
    for (std::size_t i = 0; i < parity(); ++i)
      syndrome_weights[position * parity() + i] = field.power(log * (first_root + i));
    for (std::size_t i = 0; i <= parity(); ++i)
      root_powers[i * kMostRows + position] = field.power((order - log) * i);
    forney_logs[position] = static_cast<u8>((order - log) * first_root % order);
  }
}

void ReedSolomon::Plan::make_parity_weights() {
  // High terms come first, as in a word.
  std::vector<u8> generator(parity() + 1);
  generator[0] = 1;
  for (std::size_t root = 0; root < parity(); ++root) {
    for (std::size_t i = root + 1; i > 0; --i)
      generator[i] ^= field.multiply(generator[i - 1], field.power(root_step * (first_root + root)));
  }
  // A position's parity is its power of x modulo the generator, which is x times that of the next position.
  parity_weights.resize(k * parity() + kMostRows);
  std::vector<u8> remainder(parity() + 1);
  remainder[0] = 1;
  for (std::size_t position = k; position-- > 0;) {
    const u8 overflow = remainder[0];
    for (std::size_t i = 0; i < parity(); ++i) {
      remainder[i] = remainder[i + 1] ^ field.multiply(overflow, generator[i + 1]);
      parity_weights[position * parity() + i] = remainder[i];
    }
  }
}

void ReedSolomon::Plan::make_maps() {
  if (basis == Basis::conventional) {
    to_symbols = to_elements = field.products();
    to_symbol = field.products().nibbles[1];
    return;
  }
  std::array<u8, 256> symbols{}, elements{};
  for (std::size_t element = 0; element < 256; ++element) {
    symbols[element] = in_dual_basis(field, static_cast<u8>(element));
    elements[symbols[element]] = static_cast<u8>(element);
  }
  for (std::size_t weight = 0; weight < 256; ++weight) {
    std::array<u8, 8> images{};
    for (std::size_t bit = 0; bit < 8; ++bit)
      images[bit] = field.multiply(static_cast<u8>(weight), elements[1 << bit]);
    set_linear_map(to_elements, weight, images);
    for (u8& image : images) image = symbols[image];
    set_linear_map(to_symbols, weight, images);
  }
  for (std::size_t nibble = 0; nibble < 16; ++nibble) {
    to_symbol.of_low[nibble] = symbols[nibble];
    to_symbol.of_high[nibble] = symbols[nibble << 4];
  }
}

}  // namespace argand
