#pragma once

#include <cstddef>

#include "conformance/numbers.hpp"

namespace argand::conformance {

/// The kernel's formula in long double for element `i`: a map's output, or a reduction's term.
Number exact_element(const Kernel& kernel, const Argument* arguments, std::size_t i);

}  // namespace argand::conformance
