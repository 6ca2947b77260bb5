// Checks of calls whose arrays differ in length. `function` is such as "ReedSolomon::encode".
#pragma once

#include <span>
#include <string>

#include "core/stream_checks.hpp"

namespace argand {

[[noreturn, gnu::noinline]] inline void throw_shared_memory(const char* function, const char* output,
                                                            const char* other) {
  throw OverlapError(std::string("argand::") + function + ": `" + output + "` overlaps `" + other + "`");
}

[[gnu::always_inline]] inline void check_size(const char* function, const char* argument, std::size_t size,
                                              std::size_t needed) {
  if (size != needed) throw_wrong_size(function, argument, size, needed);
}

template <class Output, class Other>
[[gnu::always_inline]] inline void check_apart(const char* function, const char* output_name,
                                               std::span<Output> output, const char* other_name,
                                               std::span<Other> other) {
  if (overlap(output, other)) throw_shared_memory(function, output_name, other_name);
}

/// The size that a batch needs, or one that no array has.
inline std::size_t saturated_product(std::size_t batch, std::size_t each) {
  std::size_t product = 0;
  return __builtin_mul_overflow(batch, each, &product) ? SIZE_MAX : product;
}

/// `size / divisor`, which must be exact. `what` ends the sentence "... which is no multiple of the 5".
inline std::size_t exact_quotient(const char* function, const char* argument, std::size_t size,
                                  std::size_t divisor, const char* what) {
  if (size == 0) return 0;
  if (divisor == 0 || size % divisor != 0)
    throw SizeError(std::string("argand::") + function + ": `" + argument + "` has " + std::to_string(size) +
                    " elements, which is no multiple of the " + std::to_string(divisor) + " " + what);
  return size / divisor;
}

}  // namespace argand
