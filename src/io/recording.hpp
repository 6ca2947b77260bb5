// A recording of any kind, read block by block in constant memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "io/locate.hpp"

namespace argand::io {

/// A stretch of time for all inputs, in the machine's byte order. A frame is one sample of each input.
struct Block {
  std::uint64_t sequence = 0;  ///< How many blocks came before this one.
  std::uint64_t first_frame = 0;
  std::size_t frames = 0;
  const std::byte* data = nullptr;
  std::size_t input_stride = 0;  ///< In bytes.
  std::size_t time_stride = 0;
};

/// How the samples are taken, once the user's options have been applied.
struct Description {
  std::string_view container;
  Format format;
  std::size_t inputs;
  Scaling scaling;
  ClipLevels clip;
  Tuning tuning;
  bool rate_is_from_name;

  [[nodiscard]] std::size_t frame_bytes() const { return format.bytes() * inputs; }
};

class Recording {
 public:
  /// @throws ReadError, as `read` does.
  Recording(Contents contents, const Options& options);

  [[nodiscard]] const Description& description() const { return description_; }
  /// Roughly how many frames there are, unless this is a pipe.
  [[nodiscard]] std::optional<std::uint64_t> expected_frames() const { return expected_frames_; }
  /// Whether `read` on several threads is any faster than on one.
  [[nodiscard]] bool reads_in_parallel() const { return contents_.source->is_seekable(); }

  /// Reads the next frames into `buffer`, which must hold at least one and be aligned for a double. There are
  /// none at the end. Threads may call this at once, each with a buffer of its own.
  Block read(std::span<std::byte> buffer);

  /// Passes over that many frames, and returns how many there were. It reads only a source that can't seek.
  std::uint64_t skip(std::uint64_t frames);

  /// What was wrong with the file but didn't stop it being read. Complete once `read` has reached the end.
  [[nodiscard]] const Warnings& warnings() const { return warnings_; }

 private:
  Block claim(std::size_t frames);
  std::uint64_t advance(std::uint64_t bytes, auto take);
  Block read_interleaved(std::span<std::byte> buffer);
  Block read_planes(std::span<std::byte> buffer, std::uint64_t samples_per_plane);
  [[nodiscard]] bool is_stopped() const { return stop_ != nullptr && *stop_; }

  Contents contents_;
  Description description_;
  const std::atomic<bool>* stop_;
  std::optional<std::uint64_t> expected_frames_;

  std::mutex mutex_;
  std::optional<Run> run_;  ///< What is left of the current run; none at the end.
  std::uint64_t blocks_ = 0;
  std::uint64_t frames_ = 0;
  Warnings warnings_;
};

}  // namespace argand::io
