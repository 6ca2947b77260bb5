// Every kernel's formula for one element, with the parameters of its public function.
//
// They are templates over the precision: the scalar target runs them in the kernel's own, and the conformance
// oracle in long double.
#pragma once

#include "reference/bits.hpp"
#include "reference/complex.hpp"
#include "reference/convert.hpp"
#include "reference/maths.hpp"
#include "reference/power.hpp"
#include "reference/real.hpp"
#include "reference/reduce.hpp"

/// A formula's overloads as one callable.
#define ARGAND_FORMULA(name) [](auto&&... operands) { return ::argand::reference::name(operands...); }
