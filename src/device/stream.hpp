// The device's side of a stream processor: a history that stays there, and the pieces of each call.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/output_clock.hpp"
#include "core/sample_array.hpp"
#include "device/accelerator.hpp"
#include "device/pieces.hpp"

namespace argand::device {

/// A kernel's text after source/stream.cl.
Source stream_source(const std::string& definitions, std::size_t parts, std::size_t group_size,
                     std::string_view text);
Source stream_convert_source(const ElementType& type, std::size_t parts, std::size_t group_size);

/// What one launch works on.
struct StreamPiece {
  Place samples;           ///< The history and then the piece's own samples, scaled, as floats.
  std::size_t first_time;  ///< Within the call, like `first_output`.
  std::size_t first_output;
  std::size_t outputs;
  std::uint64_t until_output;  ///< From the piece's first sample.
  Place out;
};

struct StreamCall {
  SampleArray x;
  std::size_t parts;
  OutputClock clock;
  std::size_t outputs;  ///< A flush takes fewer than the clock gives.
  void* out;
  std::size_t output_bytes;        ///< Of all that one tick of the clock gives.
  std::size_t work_in_output = 1;  ///< In multiply-adds.
};

class SampleStream {
 public:
  /// It keeps `history` times of `inputs` samples, which are zeros at first.
  SampleStream(const Device& device, std::size_t history, std::size_t inputs = 1);
  SampleStream(const SampleStream& other);
  SampleStream& operator=(const SampleStream&) = delete;

  [[nodiscard]] const Device& device() const { return device_; }

  /// `call.out` may be `call.x` if no output lies beyond its sample.
  void run(const StreamCall& call, const std::function<void(Context&, const StreamPiece&)>& launch);

  void reset();
  /// These two take all of the history, with as many parts as its samples have.
  void copy_history(std::span<float> to) const;
  void restore(std::span<const float> history);

 private:
  [[nodiscard]] std::size_t times_in_piece(const Context& context, const StreamCall& call) const;

  Device device_;
  std::size_t inputs_;
  std::size_t history_samples_;
  DeviceArray<float> history_;
};

/// Writes samples from either side to an array on the device, scaled.
void copy_scaled(const Device& device, SampleArray x, std::size_t parts, float* to);
inline void copy_scaled(const Device& device, SampleArray x, std::span<cf32> to) {
  copy_scaled(device, x, 2, reinterpret_cast<float*>(to.data()));
}

}  // namespace argand::device
