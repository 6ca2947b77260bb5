#include "conformance/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace argand::conformance {

GuardedMemory::GuardedMemory(std::size_t least_bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = (least_bytes / page + 1) * page;
  void* start = mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {static_cast<std::byte*>(start), size + 2 * page};
  usable_ = mapping_.subspan(page, size);
  if (mprotect(usable_.data(), size, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, mapping_.size());
    throw std::bad_alloc();
  }
}

GuardedMemory::~GuardedMemory() { munmap(mapping_.data(), mapping_.size()); }

}  // namespace argand::conformance
