// Picks a correlation's kernel by its shape and layout, and shares the work among threads.
//
// A *unit* is one group of channels in one slice of time. Units depend only on the shape, and so do the bits.
// Each thread takes an equal area of the units' matrices.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "cpu/dispatch.hpp"
#include "cpu/threads.hpp"
#include "cpu/workspace.hpp"
#include "kernels/correlator/device_sums.hpp"
#include "kernels/correlator/sums_writer.hpp"
#include "kernels/correlator/table.hpp"

namespace argand::cpu {

template <class Sample>
class Correlation {
  using Sum = SumOf<Sample>;

 public:
  Correlation(const SampleLayout& layout, Execution how) : Correlation(layout, layout, true, how) {}
  /// Of one set of inputs with another.
  Correlation(const SampleLayout& x, const SampleLayout& y, Execution how) : Correlation(x, y, false, how) {}

  void run(const Grid<Sample>& x, const SumsTarget& target) const { run(x, x, target); }

  void run(const Grid<Sample>& x, Grid<Sample> y, const SumsTarget& target) const {
    y.conjugate = true;
    const SumsWriter<Sum> writer(target, x_.inputs, y_.inputs, is_triangle_);
    if (slices_ > 1) return run_in_slices(x, y, writer, target.adds);
    Sum* const in_place = writer.in_place();
    const std::size_t kernel_bytes = kernel_workspace_bytes();
    const Workspaces workspaces(threads_,
                                kernel_bytes + (in_place != nullptr ? 0 : group_ * sums_ * sizeof(Sum)));
    share([&](std::size_t thread, const Share& part) {
      std::byte* const room = workspaces.of(thread);
      auto* const apart = reinterpret_cast<Sum*>(room + kernel_bytes);
      add(x, y, part, room,
          in_place != nullptr ? Totals{in_place + part.channel * writer.size(), writer.size(),
                                       writer.row_stride(), !target.adds}
                              : packed(apart));
      for (std::size_t c = 0; c < part.channels; ++c) {
        if (in_place != nullptr) {
          writer.finish(part.channel + c, part.first_row, part.rows);
        } else {
          writer.write(part.channel + c, part.first_row, part.rows, apart + c * sums_);
        }
      }
    });
  }

 private:
  /// Fewer products than this aren't worth waking a thread for.
  static constexpr double kLeastPerThread = 1 << 18;
  /// Threads take rows in multiples of this, which keeps tiles whole.
  static constexpr std::size_t kRowGroup = 16;
  /// The times of each channel that are brought together at once: two blocks of floats, or one of bytes.
  static constexpr std::size_t kTransposedTimes = 384;

  enum class Method { each_channel, transposed_channels, channel_lanes, time_lanes };

  /// Some rows of a unit.
  struct Share {
    std::size_t slice, channel, channels, first_row, rows;
  };
  struct Totals {
    Sum* first;
    std::size_t channel_stride, row_stride;
    bool overwrites;
  };

  Correlation(const SampleLayout& x, const SampleLayout& y, bool is_triangle, Execution how)
      : table_(active_table<CorrelatorTable>()),
        x_(x),
        y_(y),
        is_triangle_(is_triangle),
        sums_(is_triangle ? matrix_size(x.inputs, MatrixForm::lower_triangle) : x.inputs * y.inputs),
        method_(best_method()),
        group_(std::min(x.channels, channels_in_group())),
        groups_((x.channels - 1) / group_ + 1),
        slices_(slices_of_time()),
        threads_(how.threads == 1 ? 1 : thread_count(how, useful_threads())) {}

  [[nodiscard]] Method best_method() const {
    if (!is_triangle_) return Method::each_channel;
    const bool is_channel_last = x_.channel_stride == 1 && x_.channels >= 4 && x_.inputs > 1;
    if (std::get<AddLaneSums<Sample>>(table_.lane_sums) != nullptr) {
      const bool is_long = x_.times >= 32 * table_.lanes;
      if (is_long && x_.time_stride == 1 && x_.inputs <= kFewInputsOf<Sample>) return Method::time_lanes;
      const bool fills_lanes = 4 * x_.channels >= 3 * table_.lanes * ((x_.channels - 1) / table_.lanes + 1);
      // Adjacent channels suit the lanes best, and the other kernels need long sums to repay their packing.
      const std::size_t most_inputs =
          x_.times <= kLaneRun || is_channel_last ? kFewInputs : kFewInputsOf<Sample>;
      if (fills_lanes && x_.inputs <= most_inputs) return Method::channel_lanes;
      if (is_long && std::is_same_v<Sample, cf32> && x_.inputs == 2) return Method::time_lanes;
    }
    return is_channel_last ? Method::transposed_channels : Method::each_channel;
  }

  [[nodiscard]] bool uses_lanes() const {
    return method_ == Method::channel_lanes || method_ == Method::time_lanes;
  }

  /// Channels that share cache lines are summed close together.
  [[nodiscard]] std::size_t channels_in_group() const {
    if (method_ == Method::channel_lanes) return x_.inputs <= 16 ? kMostLaneChannels : kMostLaneChannels / 2;
    if (method_ == Method::transposed_channels) return x_.inputs <= 512 ? 16 : 4;
    const std::size_t stride = std::clamp<std::size_t>(x_.channel_stride, 1, 128);
    return method_ == Method::time_lanes ? 1 : std::clamp<std::size_t>(128 / sizeof(Sample) / stride, 1, 16);
  }

  /// A small result leaves threads too little to share, so its times are cut too.
  [[nodiscard]] std::size_t slices_of_time() const {
    constexpr std::size_t kMostSums = 1 << 16;
    constexpr std::size_t kMostUnits = 64;
    const double products = static_cast<double>(x_.channels * sums_) * static_cast<double>(x_.times);
    return std::bit_floor(std::max<std::size_t>(
        1, std::min({kMostSums / (x_.channels * sums_), kMostUnits / groups_, x_.times / (kMostTimes / 2),
                     static_cast<std::size_t>(std::min(products / kLeastPerThread, 1e3))})));
  }

  [[nodiscard]] std::size_t useful_threads() const {
    const std::size_t pieces = slices_ * groups_ * ((x_.inputs - 1) / (2 * kRowGroup) + 1);
    const double products = static_cast<double>(x_.channels * sums_) * static_cast<double>(x_.times);
    return static_cast<std::size_t>(std::min(static_cast<double>(pieces), products / kLeastPerThread));
  }

  [[nodiscard]] std::size_t kernel_workspace_bytes() const {
    if (uses_lanes()) return lane_workspace_bytes(x_.inputs);
    const std::size_t transposed = method_ == Method::transposed_channels ? group_ * transposed_stride() : 0;
    return workspace_bytes(y_.inputs) + (transposed * sizeof(Sample) + 63) / 64 * 64;
  }
  /// The spare cache line keeps the channels out of each other's cache sets.
  [[nodiscard]] std::size_t transposed_stride() const {
    return std::min(x_.times, kTransposedTimes) * x_.inputs + 64 / sizeof(Sample);
  }

  [[nodiscard]] Totals packed(Sum* first) const { return {first, sums_, is_triangle_ ? 0 : y_.inputs, true}; }

  /// Calls `work(thread, share)` for shares that cover every unit.
  void share(const auto& work) const {
    const std::size_t units = slices_ * groups_;
    const auto row_at = [&](std::size_t thread) {
      const double area = static_cast<double>(thread * units % threads_) / threads_;
      const double row = (is_triangle_ ? std::sqrt(area) : area) * static_cast<double>(x_.inputs);
      // A rectangle's share must not end within so few rows that it would take another kernel.
      const std::size_t group = is_triangle_ ? kRowGroup : 2 * kRowGroup;
      return std::min(x_.inputs,
                      static_cast<std::size_t>(std::lround(row / static_cast<double>(group))) * group);
    };
    parallel_for(threads_, threads_, [&](std::size_t thread) {
      const std::size_t first = thread * units / threads_;
      const std::size_t last = (thread + 1) * units / threads_;
      for (std::size_t unit = first; unit <= last; ++unit) {
        const std::size_t channel = unit % groups_ * group_;
        const Share part{unit / groups_, channel, std::min(group_, x_.channels - channel),
                         unit == first ? row_at(thread) : 0, unit == last ? row_at(thread + 1) : x_.inputs};
        if (part.first_row < part.rows) work(thread, part);
      }
    });
  }

  void run_in_slices(const Grid<Sample>& x, const Grid<Sample>& y, const SumsWriter<Sum>& writer,
                     bool adds) const {
    const std::size_t size = x_.channels * sums_;
    std::vector<Sum> partial(slices_ * size);
    const Workspaces workspaces(threads_, kernel_workspace_bytes());
    share([&](std::size_t thread, const Share& part) {
      add(x, y, part, workspaces.of(thread), packed(&partial[part.slice * size + part.channel * sums_]));
    });
    const std::span<Sum> total(partial.data(), size);
    for (std::size_t slice = 1; slice < slices_; ++slice) add_to<Sum>(total, {&partial[slice * size], size});
    if (adds) return add_to<Sum>({writer.in_place(), size}, total);
    for (std::size_t c = 0; c < x_.channels; ++c) writer.write(c, 0, x_.inputs, &total[c * sums_]);
  }

  void add(const Grid<Sample>& x, const Grid<Sample>& y, const Share& part, std::byte* room,
           Totals totals) const {
    const auto start_of = [&](std::size_t slice) {
      return slice == slices_ ? x_.times : x_.times / slices_ / kRowGroup * kRowGroup * slice;
    };
    const std::size_t step = method_ == Method::transposed_channels ? kTransposedTimes : kMostTimes;
    const std::size_t end = start_of(part.slice + 1);
    std::size_t first = start_of(part.slice);
    OuterSums<Sample> job{x,
                          y,
                          0,
                          part.first_row,
                          part.rows,
                          y_.inputs,
                          is_triangle_,
                          totals.first,
                          totals.row_stride,
                          room,
                          totals.overwrites};
    if (first == end) {
      for (std::size_t c = 0; c < part.channels; ++c) {
        job.out = totals.first + c * totals.channel_stride;
        job.clear_if_overwriting();
      }
    }
    for (; first < end; first += step, job.overwrites = false) {
      job.left = x.moved(part.channel * x_.channel_stride).from(first, 0);
      job.right = y.moved(part.channel * y_.channel_stride).from(first, 0);
      job.times = std::min(step, end - first);
      add_channels(job, part.channels, totals.channel_stride);
    }
  }

  void add_channels(OuterSums<Sample> job, std::size_t channels, std::size_t out_stride) const {
    std::size_t x_stride = x_.channel_stride;
    std::size_t y_stride = y_.channel_stride;
    if (method_ == Method::transposed_channels) {
      auto* const rows = reinterpret_cast<Sample*>(job.workspace + workspace_bytes(y_.inputs));
      transpose_channels(job, channels, rows);
      job.left = {rows, x_.inputs, 1};
      job.right = {rows, x_.inputs, 1, /*conjugate=*/true};
      x_stride = y_stride = transposed_stride();
    }
    if (uses_lanes()) {
      return std::get<AddLaneSums<Sample>>(table_.lane_sums)(
          {job, method_ == Method::time_lanes, channels, x_stride, out_stride});
    }
    for (std::size_t c = 0; c < channels; ++c) {
      OuterSums<Sample> one = job;
      one.left = job.left.moved(c * x_stride);
      one.right = job.right.moved(c * y_stride);
      one.out += c * out_stride;
      std::get<AddOuterSums<Sample>>(table_.outer_sums)(one);
    }
  }

  /// From [time][input][channel] to [channel][time][input].
  void transpose_channels(const OuterSums<Sample>& job, std::size_t channels, Sample* to) const {
    const std::size_t stride = transposed_stride();
    for (std::size_t t = 0; t < job.times; ++t, to += x_.inputs) {
      const Grid<Sample> from = job.left.from(t, 0);
      if (from.data != nullptr) {
        for (std::size_t i = 0; t + 1 < job.times && i < x_.inputs; ++i) {
          for (std::size_t c = 0; c < channels; c += 64 / sizeof(Sample))
            __builtin_prefetch(from.data + from.time_stride + i * from.input_stride + c);
        }
        copy_strided(sizeof(Sample), from.data, 1, from.input_stride, channels, x_.inputs, to, stride);
        continue;
      }
      for (std::size_t c = 0; c < channels; ++c) {
        for (std::size_t i = 0; i < x_.inputs; ++i) to[c * stride + i] = from.moved(c).at(0, i);
      }
    }
  }

  const CorrelatorTable& table_;
  SampleLayout x_;
  SampleLayout y_;
  bool is_triangle_;
  std::size_t sums_;  ///< Of one channel.
  Method method_;
  std::size_t group_;  ///< The channels of a unit.
  std::size_t groups_;
  std::size_t slices_;
  unsigned threads_;
};

}  // namespace argand::cpu
