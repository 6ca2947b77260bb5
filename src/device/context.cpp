#include "device/context.hpp"

#include <algorithm>
#include <bit>

#include "core/checks.hpp"

namespace argand::device {
namespace {

/// Past this many kernels the cache starts again, so that a stream of new expressions can't fill the memory.
constexpr std::size_t kMostKernels = 4096;
/// The most that a kernel declares: four planes and the layers' sums, in the tiles.
constexpr std::size_t kLocalBytesOfTiles = 21 << 10;

}  // namespace

Context::Context(std::unique_ptr<Driver> opened, const Settings& chosen, const Accelerator& owner)
    : driver(std::move(opened)),
      settings{
          std::min({chosen.staging_bytes, driver->limits.allocation_bytes / 4, driver->info.memory_bytes / 32}),
          chosen.tensor_cores, chosen.gpu_layout},
      // Enough to fill a GPU's multiprocessors, and to even out a CPU's cores.
      groups(driver->limits.compute_units * (driver->limits.is_cpu ? 4 : 8)),
      group_size(settings.gpu_layout ? std::bit_floor(std::min({std::size_t{256}, driver->limits.group_size,
                                                                driver->limits.local_bytes / 16}))
                                     : 1),
      owner_(owner) {}

Compiled Context::compiled(const std::string& key, const std::function<Source()>& write) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return found->second;
  if (by_key_.size() >= kMostKernels) by_key_.clear();
  if (by_source_.size() >= kMostKernels) by_source_.clear();
  const Source source = write();
  if (source.uses_doubles && !driver->limits.has_doubles)
    throw DeviceError("this kernel needs double precision to keep its error bound, and the device has none");
  if (source.group_size > group_size &&
      (source.group_size > driver->limits.group_size || driver->limits.local_bytes < kLocalBytesOfTiles))
    throw DeviceError("this kernel needs groups of " + std::to_string(source.group_size) +
                      " work-items with 21 KiB of local memory");
  auto found = by_source_.find(source.text);
  if (found == by_source_.end())
    found = by_source_.emplace(source.text, Compiled{driver->compile(source.text), source.group_size}).first;
  return by_key_[key] = found->second;
}

void Context::launch(const Compiled& compiled, Parameters& parameters) const {
  // Padding may bring each to eight bytes.
  if (parameters.list().size() * 8 > driver->limits.parameter_bytes)
    throw DeviceError("the expression has more arrays and parameters than fit in the " +
                      std::to_string(driver->limits.parameter_bytes) + " bytes that the device gives a kernel");
  driver->launch(compiled.kernel.get(), groups, compiled.group_size, parameters.list());
}

std::optional<Place> Context::resident(const void* array, std::size_t bytes, std::size_t alignment) const {
  if (!is_device_address(array)) return std::nullopt;
  const DeviceMemory& memory = DeviceMemory::holding(array, bytes);
  if (&memory.owner() != &owner_)
    throw ArgumentError(
        "argand: an array belongs to another Device than the call runs on; each that is opened is separate");
  if (reinterpret_cast<std::uintptr_t>(array) % alignment != 0)
    throw ArgumentError("argand: a device array of this type must be aligned to " + std::to_string(alignment) +
                        " bytes");
  return Place{memory.handle(), static_cast<u64>(static_cast<const std::byte*>(array) - memory.bytes().data())};
}

Place Context::scratch(std::size_t slot, std::size_t bytes) {
  if (slot >= scratch_.size()) scratch_.resize(slot + 1);
  Scratch& kept = scratch_[slot];
  if (kept.bytes < bytes || !kept.memory) {
    const std::size_t grown =
        std::max({bytes, std::min(2 * kept.bytes, settings.staging_bytes), std::size_t{4096}});
    kept = {};
    kept = {{driver->allocate(grown), [this](void* handle) { driver->release(handle); }}, grown};
  }
  return {kept.memory.get(), 0};
}

void Context::pipeline(std::size_t pieces, bool touches_host, const Stages& stages) const {
  // The caller's own work on the stream may still be filling a host array.
  if (touches_host) driver->finish();
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    stages.upload(piece);
    if (touches_host && piece > 0) driver->finish();
    stages.launch(piece);
    if (touches_host && piece > 0) stages.download(piece - 1);
  }
  if (!touches_host || pieces == 0) return;
  driver->finish();
  stages.download(pieces - 1);
}

}  // namespace argand::device
