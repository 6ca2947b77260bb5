#pragma once

#include <cstdint>
#include <span>

#include "core/operands.hpp"

namespace argand::bench {

void ilog2_loop(std::span<const u32> x, std::span<std::int32_t> out);

/// In GF(2^32), finding each set bit with a count of leading zeros.
void field_multiply_loop(std::span<const u32> x, std::span<const u32> y, u64 polynomial, std::span<u32> out);

}  // namespace argand::bench
