// Elements of any catalogue type, as numbers wide enough to hold them all.
#pragma once

#include <complex>
#include <cstddef>

#include "core/catalogue.hpp"

namespace argand::conformance {

using Real = long double;
using Number = std::complex<Real>;

/// Element `i` of an array operand, or the value of a scalar one.
Number get(const Operand& operand, Argument argument, std::size_t i);

/// Rounds to a floating type. For an integer type the parts must be in range.
void set(const Operand& operand, Argument argument, std::size_t i, Number value);

struct Limits {
  Real lowest;
  Real highest;
  Real epsilon;   ///< Zero for integers.
  Real smallest;  ///< The least subnormal, or zero for integers.
};

Limits limits_of(const ElementType& type);

}  // namespace argand::conformance
