#include "core/accelerator.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/checks.hpp"

namespace argand {
namespace {

constexpr std::uintptr_t kDeviceBit = std::uintptr_t{1} << 63;
constexpr std::size_t kMostBytes = std::size_t{1} << 48;

struct Registry {
  std::mutex mutex;
  std::multimap<std::uintptr_t, const DeviceMemory*> by_start;
  /// Handles that are no addresses get some that are never used again, so that a stale span is recognised.
  std::uintptr_t next_unused = kDeviceBit | kDeviceBit >> 1;
};

/// It is never destroyed, since arrays with static storage may outlive it.
Registry& registry() {
  static auto& only = *new Registry;
  return only;
}

}  // namespace

DeviceMemory::DeviceMemory(std::shared_ptr<Accelerator> owner, std::optional<void*> wrapped, std::size_t bytes)
    : owner_(std::move(owner)), is_owned_(!wrapped || bytes == 0), bytes_(bytes) {
  if (bytes > kMostBytes)
    throw DeviceError("argand: " + owner_->info().name +
                      ": out of memory: the array is larger than any device");
  handle_ = is_owned_ ? owner_->allocate(bytes) : *wrapped;
  try {
    const auto address = owner_->address_of(handle_, bytes);
    auto& [mutex, by_start, next_unused] = registry();
    const std::lock_guard lock(mutex);
    // One device's wrappers of the same memory get the same addresses, so that their overlap shows.
    const auto twin = is_owned_ || address
                          ? by_start.end()
                          : std::find_if(by_start.begin(), by_start.end(), [&](auto& entry) {
                              return entry.second->handle_ == handle_ && entry.second->owner_ == owner_;
                            });
    const std::size_t room = owner_->info().memory_bytes / 4096 * 4096 + 8192;
    start_ = address                  ? kDeviceBit | (*address ^ owner_->serial % 4096 << 50)
             : twin != by_start.end() ? twin->first
                                      : next_unused;
    if (start_ == next_unused)
      next_unused = next_unused > 0 - 2 * kMostBytes ? Registry{}.next_unused : next_unused + room;
    by_start.emplace(start_, this);
  } catch (...) {
    if (is_owned_) owner_->release(handle_);
    throw;
  }
}

DeviceMemory::~DeviceMemory() {
  {
    const std::lock_guard lock(registry().mutex);
    const auto [first, last] = registry().by_start.equal_range(start_);
    registry().by_start.erase(std::find_if(first, last, [&](auto& entry) { return entry.second == this; }));
  }
  if (is_owned_) owner_->release(handle_);
}

const DeviceMemory& DeviceMemory::holding(const void* address, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::lock_guard lock(registry().mutex);
  for (auto entry = std::reverse_iterator(registry().by_start.upper_bound(first));
       entry != registry().by_start.rend(); ++entry) {
    const DeviceMemory& memory = *entry->second;
    if (first - memory.start_ <= memory.bytes_ && bytes <= memory.bytes_ - (first - memory.start_))
      return memory;
  }
  throw ArgumentError("argand: a span reaches beyond its DeviceArray, or that no longer exists");
}

Accelerator* accelerator_for(Execution how, std::span<const void* const> arrays) {
  if (how.device != nullptr) return Accelerator::of(*how.device).get();
  const auto found = std::find_if(arrays.begin(), arrays.end(), is_device_address);
  return found == arrays.end() ? nullptr : &DeviceMemory::holding(*found, 0).owner();
}

}  // namespace argand
