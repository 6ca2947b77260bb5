#pragma once

#include <cstddef>
#include <memory>

namespace argand::cpu {

/// Uninitialised memory for each thread. It is taken before they start, since they must not throw.
class Workspaces {
 public:
  Workspaces(std::size_t threads, std::size_t bytes)
      : lines_each_(bytes / sizeof(Line) + 1), memory_(new Line[threads * lines_each_]) {}

  [[nodiscard]] std::byte* of(std::size_t thread) const { return memory_[thread * lines_each_].bytes; }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::size_t lines_each_;
  std::unique_ptr<Line[]> memory_;
};

}  // namespace argand::cpu
