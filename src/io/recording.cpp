#include "io/recording.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "argand/convert.hpp"
#include "io/error.hpp"

namespace argand::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// A converter with fewer bits than its container, such as 12 in 16, clips at the full scale that it is given.
ClipLevels clip_levels(const Layout& layout, Scaling scaling, bool full_scale_given) {
  const Format format = layout.format;
  ClipLevels range = format.range();
  range.high -= static_cast<double>((std::uint64_t{1} << layout.unused_bits) - 1);
  if (!full_scale_given) return range;
  const ClipLevels at_full_scale{scaling.zero - scaling.full_scale, scaling.zero + scaling.full_scale};
  const ClipLevels levels = format.is_floating()
                                ? at_full_scale
                                : ClipLevels{std::max(range.low, std::ceil(at_full_scale.low)),
                                             std::min(range.high, std::ceil(at_full_scale.high) - 1)};
  const bool spans_type =
      !format.is_floating() && scaling.full_scale >= format.default_scaling().full_scale - 1;
  return spans_type || !(levels.low + (format.is_floating() ? 0 : 1) < levels.high) ? range : levels;
}

Description describe(const Layout& layout, const Options& options) {
  const Hints& hints = options.hints;
  if (hints.format && *hints.format != layout.format) {
    fail("its {} header says {}, but --format says {}", layout.container, layout.format.name(),
         hints.format->name());
  }
  if (hints.inputs && *hints.inputs != layout.inputs) {
    fail("its {} header gives {} input{}, but the options ask for {}", layout.container, layout.inputs,
         layout.inputs == 1 ? "" : "s", *hints.inputs);
  }
  if (layout.inputs > kMostInputs) fail("it has {} inputs, and the limit is {}", layout.inputs, kMostInputs);
  const Scaling usual = layout.format.default_scaling();
  const Scaling scaling{options.zero.value_or(usual.zero), options.full_scale.value_or(usual.full_scale)};
  return {layout.container,
          layout.format,
          layout.inputs,
          scaling,
          clip_levels(layout, scaling, options.full_scale.has_value()),
          {options.rate ? options.rate : layout.tuning.rate, layout.tuning.frequency},
          !options.rate && layout.tuning.rate && layout.container == "raw"};
}

template <class Word>
void swap_words(std::span<std::byte> bytes) {
  const std::span words(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word));
  byte_swap(words, words);
}

}  // namespace

Recording::Recording(Contents contents, const Options& options)
    : contents_(std::move(contents)), description_(describe(contents_.layout, options)), stop_(options.stop) {
  ByteSource& source = *contents_.source;
  warnings_ = contents_.layout.warnings;
  run_ = contents_.layout.next_run(source, warnings_);
  const auto size = source.size();
  if (size && run_) expected_frames_ = (*size - std::min(*size, run_->offset)) / description_.frame_bytes();
  if (!contents_.layout.samples_per_plane) return;
  if (!source.is_seekable()) fail("its inputs lie one after the other, which can't be read from a pipe");
  if (expected_frames_ < contents_.layout.samples_per_plane)
    fail("the file is shorter than its header says, so its last inputs are incomplete");
}

Block Recording::read(std::span<std::byte> buffer) {
  buffer = buffer.first(buffer.size() - buffer.size() % description_.frame_bytes());
  const auto& planes = contents_.layout.samples_per_plane;
  const Block block = planes ? read_planes(buffer, *planes) : read_interleaved(buffer);
  if (description_.format.big_endian) {
    const auto bytes = buffer.first(block.frames * description_.frame_bytes());
    if (description_.format.bits == 16) swap_words<std::uint16_t>(bytes);
    if (description_.format.bits == 32) swap_words<std::uint32_t>(bytes);
    if (description_.format.bits == 64) swap_words<std::uint64_t>(bytes);
  }
  return block;
}

Block Recording::claim(std::size_t frames) {
  const Block block{blocks_, frames_, frames};
  blocks_ += frames > 0 ? 1 : 0;
  frames_ += frames;
  return block;
}

/// Passes over that many bytes of samples, or as many as there are, and returns how many frames that was.
/// `take(done, offset, size)` deals with each piece, and returns how much of it exists.
std::uint64_t Recording::advance(std::uint64_t bytes, auto take) {
  std::uint64_t done = 0;
  while (done < bytes && run_ && !is_stopped()) {
    if (run_->length == 0) {
      run_ = contents_.layout.next_run(*contents_.source, warnings_);
      continue;
    }
    const std::uint64_t size = std::min(bytes - done, run_->length);
    const std::uint64_t count = take(done, run_->offset, size);
    done += count;
    run_->offset += count;
    if (run_->length != Run::kToEnd) run_->length -= count;
    if (count == size) continue;
    if (run_->length != Run::kToEnd && !is_stopped()) {
      warnings_.push_back(shortfall(description_.container, run_->length));
    }
    run_.reset();
  }

  if (const std::size_t stray = done % description_.frame_bytes(); stray > 0 && !is_stopped()) {
    warnings_.push_back(fmt::format("ignored the last {} byte{}, only part of a sample{}", stray,
                                    stray == 1 ? "" : "s",
                                    description_.inputs > 1 ? " or block of all inputs" : ""));
  }
  return done / description_.frame_bytes();
}

std::uint64_t Recording::skip(std::uint64_t frames) {
  ByteSource& source = *contents_.source;
  const std::lock_guard lock(mutex_);
  if (const auto& planes = contents_.layout.samples_per_plane)
    return claim(std::min(frames, *planes - frames_)).frames;
  std::vector<std::byte> discarded(source.is_seekable() ? 0 : 1 << 18);
  const auto pass_over = [&](std::uint64_t /*done*/, std::uint64_t offset,
                             std::uint64_t size) -> std::uint64_t {
    if (source.is_seekable()) return std::min(size, *source.size() - std::min(*source.size(), offset));
    std::uint64_t count = 0;
    while (const std::size_t got =
               source.read(offset + count,
                           std::span(discarded).first(std::min<std::uint64_t>(discarded.size(), size - count))))
      count += got;
    return count;
  };
  return claim(advance(std::min(frames, UINT64_MAX / description_.frame_bytes()) * description_.frame_bytes(),
                       pass_over))
      .frames;
}

Block Recording::read_interleaved(std::span<std::byte> buffer) {
  ByteSource& source = *contents_.source;
  std::unique_lock lock(mutex_);
  std::span<std::byte> put_off;  // The read that fills the buffer can wait until the lock is released.
  std::uint64_t put_off_offset = 0;
  const auto take = [&](std::uint64_t done, std::uint64_t offset, std::uint64_t size) -> std::uint64_t {
    const auto piece = buffer.subspan(done, size);
    const bool can_wait =
        source.is_seekable() && done + size == buffer.size() && offset + size <= source.size();
    if (!can_wait) return source.read(offset, piece);
    put_off = piece;
    put_off_offset = offset;
    return size;
  };
  Block block = claim(advance(buffer.size(), take));
  lock.unlock();
  if (!put_off.empty()) source.read(put_off_offset, put_off);
  block.data = buffer.data();
  block.input_stride = description_.format.bytes();
  block.time_stride = description_.frame_bytes();
  return block;
}

Block Recording::read_planes(std::span<std::byte> buffer, std::uint64_t samples_per_plane) {
  std::unique_lock lock(mutex_);
  Block block = claim(
      is_stopped() ? 0 : std::min(buffer.size() / description_.frame_bytes(), samples_per_plane - frames_));
  lock.unlock();
  block.data = buffer.data();
  block.time_stride = description_.format.bytes();
  block.input_stride = block.frames * block.time_stride;
  for (std::size_t input = 0; input < description_.inputs; ++input) {
    contents_.source->read(run_->offset + (input * samples_per_plane + block.first_frame) * block.time_stride,
                           buffer.subspan(input * block.input_stride, block.input_stride));
  }
  return block;
}

}  // namespace argand::io
