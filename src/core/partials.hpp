// Any reduction's partial result, for code that works through descriptors.
#pragma once

#include <variant>

#include "core/catalogue.hpp"

namespace argand {

/// It starts as `std::monostate`, which stands for no elements.
using Partial = std::variant<std::monostate, Totals, Moments, Extreme<Direction::least>,
                             Extreme<Direction::greatest>, PowerSums>;

/// Takes in the partial result of the elements that follow.
void merge(Partial& total, const Partial& later);

/// Constructs the kernel's return value at `result`. Only a power measurement reads its `scaling`.
void finish(const Kernel& kernel, const Partial& total, const void* scaling, void* result);

}  // namespace argand
