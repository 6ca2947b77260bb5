// Calls through descriptors.
#pragma once

#include <cstddef>

#include "argand/execution.hpp"
#include "core/catalogue.hpp"

namespace argand::cpu {

/// Runs `kernel` on `n` elements, without checks. There is one argument for each operand, and a reduction
/// constructs its return value at `result`.
void invoke(const Kernel& kernel, Target target, Execution how, std::size_t n, const Argument* arguments,
            void* result);

}  // namespace argand::cpu
