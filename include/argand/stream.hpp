/// @file
/// Stream processors. Each keeps its state between calls, and gives the same bits however the stream is cut.
///
/// They are plain values: a copy goes on from the same state, and one object is for one thread at a time. They
/// run on the CPU, and allocate only when they are made. A call that throws changes nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "argand/detail/fir_state.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// A complex tone, and a frequency shifter.
///
///     tone[k] = exp(i * (phase + 2 pi * k * frequency / sample_rate))
///
/// The phase is a 64-bit integer, so it doesn't drift: each sample is within 1e-6 of the exact tone for the
/// first 1e11 samples.
class Oscillator {
 public:
  /// `frequency` may be negative, and aliases beyond half the rate. `phase` is in radians.
  /// @throws argand::ArgumentError unless all three are finite and the rate is positive.
  explicit Oscillator(double frequency, double sample_rate = 1, double phase = 0);

  /// Writes the next samples of the tone.
  void generate(std::span<cf32> out);

  /// Multiplies by the next samples of the tone, which moves `x` up by the frequency. `out` may be `x`.
  /// @throws argand::SizeError or argand::OverlapError, as every kernel does.
  void shift(std::span<const cf32> x, std::span<cf32> out);

  /// Moves on as if that many samples had been made.
  void skip(std::uint64_t samples) { position_ += samples; }

  /// Retunes with no jump in phase. It takes about as long as 4,000 samples do.
  void set_frequency(double frequency);
  /// Sets the phase of the next sample, in radians.
  void set_phase(double phase);

  [[nodiscard]] double frequency() const { return frequency_; }
  /// The phase of the next sample, from -pi to pi.
  [[nodiscard]] double phase() const;

 private:
  static constexpr std::size_t kFine = 128;
  static constexpr std::size_t kCoarse = 32;

  void rotate(const cf32* x, std::span<cf32> out);
  void restart(std::uint64_t turns);
  void set_anchors(std::uint64_t period);

  double frequency_ = 0;
  double sample_rate_;
  // Phases are in 2^-64 of a turn. Sample k is anchors_[k / kFine % kCoarse] * fine_[k % kFine].
  std::uint64_t step_ = 0;
  std::uint64_t origin_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t anchored_period_ = 0;
  alignas(64) std::array<cf32, kFine> fine_;
  std::array<cf32, kCoarse> anchors_;
  std::array<cf64, kCoarse> coarse_;
};

/// FM (quadrature) demodulation.
///
///     out[i] = gain * arg(x[i] * conj(x[i - 1]))
///
/// The angle is within 1e-6 rad at any amplitude. It is 0 for the stream's first sample and next to a zero
/// sample, and NaN next to one that isn't finite.
class FmDemodulator {
 public:
  /// A gain of `sample_rate / (2 pi * deviation)` brings the full deviation to 1.
  explicit FmDemodulator(float gain = 1) : gain_(gain) {}

  /// @throws argand::SizeError if the lengths differ, and argand::OverlapError if the arrays overlap.
  void process(std::span<const cf32> x, std::span<float> out);

  /// Forgets the last sample.
  void reset() { previous_ = 0; }

 private:
  float gain_;
  cf32 previous_;
};

/// An FIR filter that keeps one output in every `decimation`. `Sample` and `Tap` are each `float` or `cf32`.
///
///     out[m] = sum over k of taps[k] * x[m * decimation - k]
///
/// The stream is zero before its start, so the first sample gives an output. Each part is within 1e-5 times the
/// sum of the terms' magnitudes, unless those leave the float range.
template <class Sample, class Tap = float>
class FirFilter {
  static_assert(std::is_same_v<Sample, float> || std::is_same_v<Sample, cf32>);
  static_assert(std::is_same_v<Tap, float> || std::is_same_v<Tap, cf32>);

 public:
  using Output = std::conditional_t<std::is_same_v<Tap, cf32>, cf32, Sample>;
  static constexpr std::size_t kMostTaps = std::size_t{1} << 20;

  /// @throws argand::SizeError if there are no taps, or more than `kMostTaps`.
  /// @throws argand::ArgumentError if `decimation` is 0.
  explicit FirFilter(std::span<const Tap> taps, std::size_t decimation = 1);

  /// How many outputs that many more samples will give: at most `samples / decimation + 1`.
  [[nodiscard]] std::size_t output_size(std::size_t samples) const;

  /// Filters the next samples, and returns the start of `out` that it filled. `out` may start where `x` does if
  /// they have the same type.
  /// @throws argand::SizeError if `out` is shorter than `output_size(x.size())`.
  /// @throws argand::OverlapError for any other overlap.
  std::span<Output> process(std::span<const Sample> x, std::span<Output> out);

  /// Starts a new stream.
  void reset();

 private:
  detail::FirState state_;
};

}  // namespace argand
#pragma GCC visibility pop
