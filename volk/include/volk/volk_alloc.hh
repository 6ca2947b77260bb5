// volk::vector<T> is a std::vector in memory from volk_malloc.
#ifndef INCLUDED_VOLK_ALLOC_H
#define INCLUDED_VOLK_ALLOC_H

#include <volk/volk.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>
#include <vector>

namespace volk {

template <class T>
struct alloc {
  using value_type = T;

  alloc() = default;
  template <class Other>
  constexpr alloc(const alloc<Other>&) noexcept {}

  T* allocate(std::size_t count) {
    const bool fits = count <= std::numeric_limits<std::size_t>::max() / sizeof(T);
    void* const memory = fits ? volk_malloc(std::max<std::size_t>(count * sizeof(T), 1),
                                            std::max(volk_get_alignment(), alignof(T)))
                              : nullptr;
    return memory != nullptr ? static_cast<T*>(memory) : throw std::bad_alloc();
  }
  void deallocate(T* memory, std::size_t) noexcept { volk_free(memory); }
};

template <class A, class B>
bool operator==(const alloc<A>&, const alloc<B>&) {
  return true;
}
template <class A, class B>
bool operator!=(const alloc<A>&, const alloc<B>&) {
  return false;
}

template <class T>
using vector = std::vector<T, alloc<T>>;

}  // namespace volk
#endif
