// Holds a call's results against the oracle, within the kernel's stated bound.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>

#include "argand/power.hpp"
#include "core/catalogue.hpp"

namespace argand::conformance {

/// A kernel broke its contract.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const std::string& what) {
  if (!holds) throw Violation(what);
}

/// Room for any reduction's return value.
struct alignas(SignalStats) Result {
  std::array<std::byte, sizeof(SignalStats)> bytes{};
};

/// These throw a Violation that gives the first wrong value.
void judge_map(const Kernel& kernel, std::size_t n, const Argument* arguments);
void judge_reduction(const Kernel& kernel, std::size_t n, const Argument* arguments, const Result& result);

}  // namespace argand::conformance
