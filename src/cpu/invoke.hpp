// Calls through descriptors. Nothing here checks its arguments, of which there is one for each operand.
#pragma once

#include <cstddef>

#include "argand/execution.hpp"
#include "core/partials.hpp"
#include "core/table.hpp"

namespace argand::cpu {

/// Runs `kernel` on `n` elements. A reduction constructs its return value at `result`.
void invoke(const Kernel& kernel, const Table& table, Execution how, std::size_t n, const Argument* arguments,
            void* result);

/// Runs a kernel on at most kRunLength elements. A reduction merges them into `total`.
using BlockCall = void (*)(const Table&, std::size_t n, const Argument* arguments, Partial* total);
BlockCall block_call(const Kernel& kernel);

}  // namespace argand::cpu
