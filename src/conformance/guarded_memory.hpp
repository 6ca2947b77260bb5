#pragma once

#include <cstddef>
#include <span>

namespace argand::conformance {

/// Whole pages between two that fault on any access.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t least_bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  [[nodiscard]] std::span<std::byte> bytes() const { return usable_; }

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> usable_;
};

}  // namespace argand::conformance
