#pragma once

#include <cstddef>

#include "conformance/numbers.hpp"

namespace argand::conformance {

/// The kernel's formula in long double for element `i`: a reduction's term, or that operand of a map.
Number exact_element(const Kernel& kernel, const Argument* arguments, std::size_t i, std::size_t output = 0);

}  // namespace argand::conformance
