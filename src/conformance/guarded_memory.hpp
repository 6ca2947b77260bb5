#pragma once

#include <cstddef>
#include <span>

namespace argand::conformance {

/// Fills the bytes around an output, to show whether a kernel wrote there.
inline constexpr std::byte kCanary{0xA5};

/// Whole pages between two that fault on any access.
class GuardedMemory {
 public:
  explicit GuardedMemory(std::size_t least_bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  [[nodiscard]] std::span<std::byte> bytes() const { return usable_; }

  /// `n` elements right after the first guard page, or right before the last.
  template <class T>
  [[nodiscard]] std::span<T> array(std::size_t n, bool at_end) const {
    return {reinterpret_cast<T*>(usable_.data() + (at_end ? usable_.size() - n * sizeof(T) : 0)), n};
  }

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> usable_;
};

}  // namespace argand::conformance
