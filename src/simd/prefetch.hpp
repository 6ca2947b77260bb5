// Asking the cache for an element before it is needed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/compat.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// Asks the cache for `array[index]`, which may lie past the end.
HWY_INLINE void prefetch_at(const auto* array, std::size_t index) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + index * sizeof(*array)));
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
