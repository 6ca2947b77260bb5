#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace argand::conformance {

/// How far a float is from the exact value, in units of that value's last place. A wrong NaN, infinity, zero or
/// sign is infinitely far.
template <class Exact>
double ulps_between(float got, Exact exact) {
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(exact)) return HUGE_VAL;
  if (exact == 0 || std::isinf(exact)) return got == exact ? 0 : HUGE_VAL;
  // Overflow counts as the next power of two.
  const double size = std::min(std::abs(static_cast<double>(exact)), 0x1p128);
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) >> 52 << 52);
  return std::abs(std::min<double>(std::abs(got), 0x1p128) - size) * 0x1p23 /
         std::clamp(binade, 0x1p-126, 0x1p127);
}

}  // namespace argand::conformance
