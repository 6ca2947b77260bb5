#include <algorithm>

#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "kernels/axes/table.hpp"
#include "kernels/channelizer/filter_banks.hpp"
#include "kernels/convert/samples.hpp"
#include "kernels/real/table.hpp"

namespace argand::channelizer {
namespace {

/// As many frames as stay in the nearest cache, in fours.
std::size_t frames_for_block(Shape shape) { return std::max<std::size_t>(4, 1024 / shape.channels / 4 * 4); }

/// Moves `count` samples that lie `from_step` samples apart, to lie `to_step` apart.
void copy_spaced(const void* from, std::size_t from_step, std::size_t count, void* to, std::size_t to_step) {
  const auto grid = [](const void* data, std::size_t step) {
    return axes::Grid{static_cast<std::byte*>(const_cast<void*>(data)), 0,
                      static_cast<std::ptrdiff_t>(step * sizeof(cf32))};
  };
  cpu::active_table<AxesTable>().copy[ilog2(sizeof(cf32))](grid(from, from_step), grid(to, to_step), 1, count);
}

}  // namespace

std::vector<float> window_of(Shape shape, std::span<const float> taps) {
  std::vector<float> window(shape.rows * shape.channels);
  std::copy(taps.begin(), taps.end(), window.rbegin());
  return window;
}

struct CpuFilterBank::Tables {
  Tables(Shape shape, std::span<const float> taps)
      : kernels(cpu::active_table<ChannelizerTable>()),
        weights(kernels.in_strips(window_of(shape, taps), shape.channels, 2)),
        transform(shape.channels),
        signs(shape.hop == shape.channels ? 0 : 2 * shape.channels) {
    for (std::size_t j = 0; j < signs.size(); ++j) signs[j] = j / 2 % 2 == 0 ? 1 : -1;
  }

  ChannelizerTable kernels;
  cpu::FloatRows weights;
  fourier::ComplexTransform transform;
  std::vector<float> signs;  ///< They turn a frame by half its length, once it is transformed.
};

CpuFilterBank::CpuFilterBank(Shape shape, std::span<const float> taps)
    : shape_(shape),
      frames_in_block_(frames_for_block(shape)),
      tables_(std::make_shared<const Tables>(shape, taps)),
      // Room for several blocks makes it rarer to move the history.
      queues_(shape.inputs, {2 * shape.history(), (shape.inputs == 1 ? 8 : 2) * frames_in_block_ * shape.hop}),
      frames_(1, 2 * (frames_in_block_ * shape.channels + 1)),
      scratch_(1, tables_->transform.scratch_bytes() / sizeof(float)),
      scaled_(1, shape.inputs == 1 ? 0 : 2 * frames_in_block_ * shape.hop * shape.inputs) {
  reset();
}

void CpuFilterBank::take(SampleArray x) {
  if (shape_.inputs == 1) return cpu::copy_scaled(x, 2, queues_[0].grow(2 * x.size));
  const float* const samples = cpu::read_scaled(x, 2, scaled_[0]);
  const std::size_t times = x.size / shape_.inputs;
  for (std::size_t input = 0; input < shape_.inputs; ++input)
    copy_spaced(samples + 2 * input, shape_.inputs, times, queues_[input].grow(2 * times), 1);
}

void CpuFilterBank::transform_frames(const float* window, std::size_t frames, std::size_t time, cf32* out) {
  const std::size_t channels = shape_.channels;
  auto* const sums = reinterpret_cast<cf32*>(frames_[0]);
  // A window's first sample has the time 1, modulo the channels, and its last has 0.
  tables_->kernels.fold({tables_->weights[0], shape_.rows, 2 * channels, 2 * shape_.hop}, frames, window,
                        frames_[0] + 2);
  for (std::size_t frame = 0; frame < frames; ++frame) sums[frame * channels] = sums[(frame + 1) * channels];
  tables_->transform.run({fourier::Direction::forward, 1, reinterpret_cast<std::byte*>(scratch_[0]), 1}, sums,
                         out, frames);
  if (tables_->signs.empty()) return;
  for (std::size_t frame = time == 0 ? 1 : 0; frame < frames; frame += 2) {
    auto* const bins = reinterpret_cast<float*>(out + frame * channels);
    cpu::active_table<RealTable>().multiply_binary_f32(2 * channels, bins, tables_->signs.data(), bins);
  }
}

void CpuFilterBank::run(SampleArray x, std::size_t position, cf32* out) {
  require_cpu("Channelizer", {}, x.data, out);
  const auto [channels, hop, inputs, rows] = shape_;
  for (std::size_t done = 0; done < x.size / inputs;) {
    const OutputClock clock = shape_.clock_at(position);
    // A block ends just before a frame's last sample, so that the next block's first window is aligned.
    const std::size_t most = clock.until_output > 0 ? clock.until_output : frames_in_block_ * hop;
    const std::size_t times = std::min(most, x.size / inputs - done);
    take(x.part(done * inputs, times * inputs));
    const std::size_t frames = clock.outputs_in(times);
    for (std::size_t input = 0; input < inputs; ++input) {
      cf32* const bins = inputs == 1 ? out : reinterpret_cast<cf32*>(frames_[0]);
      if (frames > 0) transform_frames(queues_[input].data(), frames, position, bins);
      if (frames > 0 && inputs > 1) copy_spaced(bins, 1, frames * channels, out + input, inputs);
      queues_[input].drop(2 * times);
    }
    out += frames * channels * inputs;
    position = (position + times) % channels;
    done += times;
  }
}

void CpuFilterBank::reset() {
  for (cpu::FloatQueue& queue : queues_) queue.reset(2 * shape_.history());
}

void CpuFilterBank::copy_history(std::span<float> to) const {
  if (to.empty()) return;
  for (std::size_t input = 0; input < shape_.inputs; ++input)
    copy_spaced(queues_[input].data(), 1, shape_.history(), &to[2 * input], shape_.inputs);
}

void CpuFilterBank::restore(std::span<const float> history) {
  if (history.empty()) return;
  for (std::size_t input = 0; input < shape_.inputs; ++input) {
    queues_[input].reset(0);
    copy_spaced(&history[2 * input], shape_.inputs, shape_.history(), queues_[input].grow(2 * shape_.history()),
                1);
  }
}

}  // namespace argand::channelizer
