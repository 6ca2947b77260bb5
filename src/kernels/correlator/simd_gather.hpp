// Gathers samples of any type and layout as floats, with one channel or one time to a lane.
#pragma once

#include <algorithm>

#include "kernels/correlator/simd_common.hpp"
#include "simd/transpose.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// One complex number in each lane.
struct alignas(sizeof(Vec<float>)) LaneValues {
  float re[kLanes<float>];
  float im[kLanes<float>];

  [[nodiscard]] HWY_INLINE Planar<Vec<float>> get() const {
    return {in_register(hn::Load(Tag<float>{}, re)), in_register(hn::Load(Tag<float>{}, im))};
  }
  HWY_INLINE void set(Planar<Vec<float>> x) {
    hn::Store(x.re, Tag<float>{}, re);
    hn::Store(x.im, Tag<float>{}, im);
  }
};

/// One input's times. The spare one keeps neighbouring runs out of each other's cache sets.
using LaneRun = LaneValues[kLaneRun + 1];

template <class Sample>
class LaneGather {
  using V = Vec<float>;
  static constexpr std::size_t kVector = kLanes<float>;

 public:
  /// The run of input i for vector v of the lanes is `runs[v * inputs + i]`.
  LaneGather(std::size_t inputs, LaneRun* runs) : inputs_(inputs), runs_(runs) {}

  /// Spare lanes hold anything.
  HWY_NOINLINE void channels(const Grid<Sample> x, std::size_t stride, std::size_t count,
                             std::size_t times) const {
    if (x.data != nullptr && stride == 1) return adjacent_channels(x, count, times);
    if (x.data != nullptr && x.input_stride == 1 && inputs_ > 1)
      return transposed<kLaneRun + 1, 1>(x.data, stride, count, inputs_, times, x.time_stride);
    if (x.data != nullptr && x.time_stride == 1 && times > 1)
      return transposed<1, kLaneRun + 1>(x.data, stride, count, times, inputs_, x.input_stride);
    for (std::size_t lane = 0; lane < (count + kVector - 1) / kVector * kVector; ++lane) {
      const Grid<Sample> channel = x.moved(std::min(lane, count - 1) * stride);
      for (std::size_t i = 0; i < inputs_; ++i) {
        for (std::size_t t = 0; t < times; ++t)
          put(reference::value_at(channel, t, i), runs_[lane / kVector * inputs_ + i][t], lane % kVector);
      }
    }
  }

  /// Spare lanes hold 0.
  HWY_NOINLINE void times(const Grid<Sample> x, std::size_t count) const {
    const std::size_t steps = count / kVector;
    if (x.data != nullptr && x.time_stride == 1) {
      for (std::size_t i = 0; i < inputs_; ++i) {
        LaneValues* const run = runs_[i];
        for (std::size_t t = 0; t < steps; ++t)
          run[t].set(planar_at(x.data + i * x.input_stride + t * kVector, whole));
      }
    } else {
      Grid<Sample> in_steps = x;
      in_steps.time_stride *= kVector;
      channels(in_steps, x.time_stride, kVector, steps);
    }
    for (std::size_t i = 0; steps * kVector < count && i < inputs_; ++i) {
      for (std::size_t lane = 0, t = steps * kVector; lane < kVector; ++lane, ++t)
        put(t < count ? reference::value_at(x, t, i) : 0, runs_[i][steps], lane);
    }
  }

 private:
  /// Rows that are far apart are beyond the processor's own prefetcher.
  static constexpr std::size_t kRowsAhead = 6;

  static HWY_INLINE void put(cf64 value, LaneValues& to, std::size_t lane) {
    to.re[lane] = static_cast<float>(value.real());
    to.im[lane] = static_cast<float>(value.imag());
  }

  template <class Parts>
  static HWY_INLINE V as_floats(Parts parts) {
    if constexpr (std::is_same_v<Sample, cf32>) {
      return parts;
    } else {
      return hn::ConvertTo(Tag<float>{}, parts - splat<Parts>(kOffsetOf<Sample>));
    }
  }

  static HWY_INLINE Planar<V> planar_at(const Sample* x, auto count) {
    const auto samples = load(x, count);
    Planar<V> parts{};
    unzip(as_floats(samples.low), as_floats(samples.high), parts.re, parts.im);
    return parts;
  }

  HWY_INLINE void adjacent_channels(const Grid<Sample> x, std::size_t count, std::size_t times) const {
    const std::size_t inputs = inputs_;
    for (std::size_t i = 0; i < inputs; ++i) {
      const Sample* const first = x.data + i * x.input_stride;
      for (std::size_t t = 0; t < times; ++t) {
        const Sample* const row = first + t * x.time_stride;
        LaneRun* run = runs_ + i;
        std::size_t c = 0;
        for (; c + kVector <= count; c += kVector, run += inputs) {
          prefetch_at(row + c, kRowsAhead * x.time_stride);
          (*run)[t].set(planar_at(row + c, whole));
        }
        if (c < count) (*run)[t].set(planar_at(row + c, count - c));
      }
    }
  }

  /// The four parts of two samples.
  static HWY_INLINE auto block_at(const Sample* x) {
    const hn::Full128<std::int32_t> d;
    if constexpr (std::is_same_v<Sample, cf32>) {
      return hn::LoadU(hn::Full128<float>{}, flat(x));
    } else if constexpr (Nibbles<Sample>) {
      using Extended = std::conditional_t<std::is_same_v<Sample, cs4>, std::int32_t, u32>;
      alignas(16) static constexpr std::int32_t kToTheTop[] = {1 << 24, 1 << 28, 1 << 16, 1 << 20};
      const auto nibbles = hn::Set(d, x[0].bits | x[1].bits << 8) * hn::Load(d, kToTheTop);
      return as<std::int32_t>(hn::ShiftRight<28>(as<Extended>(nibbles)));
    } else {
      return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Part<Sample>, decltype(d)>{}, flat(x)));
    }
  }

  /// Each channel has `rows` rows of `length` adjacent samples, which go `kStep` and `kRowStep` values apart.
  template <std::size_t kStep, std::size_t kRowStep>
  HWY_INLINE void transposed(const Sample* x, std::size_t stride, std::size_t count, std::size_t length,
                             std::size_t rows, std::size_t row_stride) const {
    std::size_t offsets[kMostLaneChannels];
    for (std::size_t c = 0; c < kMostLaneChannels; ++c) offsets[c] = std::min(c, count - 1) * stride;
    // Channels that lie apart are each a stream of their own, which the processor follows.
    const std::size_t to_prefetch = stride <= 2 * length ? count * stride : 0;
    const std::size_t vector_step = inputs_ * (kLaneRun + 1);
    auto* const values = reinterpret_cast<LaneValues*>(runs_);
    for (std::size_t row = 0; row < rows; ++row) {
      const Sample* const from = x + row * row_stride;
      for (std::size_t k = 0; k < to_prefetch; k += 64 / sizeof(Sample))
        prefetch_at(from + k, kRowsAhead * row_stride);
      for (std::size_t c = 0; c < count; c += kVector) {
        for (std::size_t next = 0; next < length; next += 2) {
          const std::size_t k = std::min(next, length - 2);
          V of[4];
#pragma GCC unroll 4
          for (std::size_t r = 0; r < 4; ++r)
            of[r] = as_floats(from_blocks(
                [&](std::size_t b) ARGAND_LAMBDA { return block_at(from + k + offsets[c + 4 * b + r]); }));
          transpose(of);
          LaneValues* const to = values + c / kVector * vector_step + row * kRowStep + k * kStep;
          to[0].set({of[0], of[1]});
          to[kStep].set({of[2], of[3]});
        }
      }
    }
  }

  std::size_t inputs_;
  LaneRun* runs_;
};

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
