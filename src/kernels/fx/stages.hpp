// The F of FX, on the CPU or on a device: it holds the waiting samples, and makes a block of spectra from them.
#pragma once

#include <memory>
#include <optional>

#include "core/sample_array.hpp"
#include "device/stream.hpp"
#include "kernels/fx/plan.hpp"

namespace argand::fx {

/// Stands for a segment's place among the waiting samples, if it is to be left out.
inline constexpr std::uint32_t kLeftOut = UINT32_MAX;

/// Consecutive segments, whose spectra go to the block from `first_slot` on.
struct Segments {
  std::uint64_t first;
  std::size_t first_slot;
  std::span<const std::uint32_t> places;  ///< As [segment][input].
};

class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// How many segments it likes to take at once.
  [[nodiscard]] virtual std::size_t segments_at_once() const = 0;

  /// Moves some of the waiting times to the start, and makes room for `capacity` in all.
  virtual void keep(std::size_t first, std::size_t times, std::size_t capacity) = 0;
  virtual void put(std::size_t first, SampleArray x) = 0;
  /// Writes the parts as [time][input].
  virtual void get(std::size_t first, std::span<float> to) const = 0;

  virtual void transform(const Segments& segments) = 0;
  /// The block, as [segment][input][bin].
  [[nodiscard]] virtual std::span<cf32> spectra() = 0;
  /// From one input's bins to the next one's.
  [[nodiscard]] virtual std::size_t spectrum_stride() const = 0;
};

std::unique_ptr<Stage> cpu_stage(std::shared_ptr<const Plan> plan, unsigned threads);
std::unique_ptr<Stage> device_stage(std::shared_ptr<const Plan> plan, const Device& device);

device::Source weigh_source(std::size_t parts, std::size_t group_size);
device::Source steer_source(std::size_t group_size);

}  // namespace argand::fx
