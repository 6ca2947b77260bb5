// Products of any shape, division and greatest common divisors, over the table. Nothing here checks anything.
#pragma once

#include <span>
#include <vector>

#include "kernels/long_polynomials/table.hpp"

namespace argand::long_polynomials {

using Terms = std::span<const u64>;
using OutTerms = std::span<u64>;
using Polynomial = std::vector<u64>;

/// Without its leading zero words.
Terms trimmed(Terms a);
std::int64_t degree(Terms a);

/// These two fill `out`, with `a` times or over x^bits. Terms that don't fit are dropped.
/// `shift_down` also works in place.
void shift_up(Terms a, std::size_t bits, OutTerms out);
void shift_down(Terms a, std::size_t bits, OutTerms out);
void add(Terms a, OutTerms total);

/// `out` has as many words as both factors.
void multiply(Terms a, Terms b, OutTerms out);

/// Barrett's method: with the divisor's reciprocal, a block of the quotient takes two products.
class Divider {
 public:
  /// `divisor` isn't 0. No dividend has more than `longest` words.
  Divider(Terms divisor, std::size_t longest);

  /// Fills both outputs, padded with zeros. `quotient` may be empty.
  void divide(Terms a, OutTerms quotient, OutTerms remainder);

 private:
  /// The divisor is moved up by this, until its leading term is the lowest bit of a word.
  std::size_t shift_;
  Polynomial lower_terms_;
  /// The first words after the leading 1 of its reciprocal, as a series in 1/x.
  Polynomial reciprocal_;
  Polynomial rest_;
  Polynomial product_;
};

void gcd(Terms a, Terms b, OutTerms out);

}  // namespace argand::long_polynomials
