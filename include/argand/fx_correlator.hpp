/// @file
/// The FX correlator: from antenna voltages to a matrix of cross-powers for each frequency channel.
///
///     X[s][c][i] = gain[i] * sum over n of w[n] * x[s * size + n + delay[i]][i] * exp(-2 pi j c n / size)
///     R[c][i][j] = sum over segments s of X[s][c][i] * conj(X[s][c][j])
///
/// `w` is a window of `size` weights, or a polyphase filter's taps. A delay's whole samples move the segment,
/// and its fraction becomes a slope of phase. The channels are in `power_spectrum`'s order: they rise from
/// -rate / 2, or for real voltages there are `size / 2 + 1` from 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "argand/correlate.hpp"
#include "argand/detail/engine.hpp"
#include "argand/samples.hpp"
#include "argand/window.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Each of the three lists is empty, or has a value for every input.
struct FxOptions {
  bool is_real = false;  ///< Whether the voltages are.
  Window window = Window::hann();
  /// If there are any, they take the window's place. They are padded with zeros to a multiple of the size.
  std::vector<float> taps{};
  /// How many samples late the signal reaches each input, at time 0. That is taken out.
  std::vector<double> delays{};
  /// How much each delay grows in a sample. Segments take the delay at their middle, before they are moved.
  std::vector<double> delay_rates{};
  std::vector<cf32> gains{};
  /// The frequency that was mixed down to 0, over the sample rate. A delay turned the phase by that many turns
  /// for each sample, which is taken out too. Leave it at 0 for delays that arose after the mixer.
  double carrier = 0;
  /// For a part of a longer stream: the time of its first sample, and the first segment that it is to sum.
  std::uint64_t first_time = 0;
  std::uint64_t first_segment = 0;
};

/// Times at which one input is not to be trusted. They count from the start of the samples that they come with.
struct FlaggedTimes {
  std::uint64_t first_time = 0;
  std::uint64_t times = 0;
  std::size_t input = 0;
};

/// Numbers of 1, 2 or 4 bits, as `unpack_levels` takes them. A complex sample is two, with I first.
struct PackedSamples {
  std::span<const std::uint8_t> bytes;
  std::span<const float> levels;
  std::size_t times;
};

/// A windowed sinc that is `taps_per_channel * size` long, whose response is one channel wide.
/// @throws argand::ArgumentError if either is 0, or their product is above 2^26.
std::vector<float> polyphase_taps(std::size_t size, std::size_t taps_per_channel,
                                  const Window& window = Window::hann());

/// Correlates a stream of [time][input] piece by piece. A segment is summed once every input has its last
/// sample. If it has a flagged time of an input, or one before the stream, it is left out of that input's
/// baselines, and each baseline keeps its count.
///
/// Over all channels, the RMS error of R[c][i][j] is within 1e-5 of the RMS of sqrt(R[c][i][i] * R[c][j][j]).
/// On one CPU target or device, the bits depend neither on how the stream is cut nor on the number of threads.
///
/// Memory doesn't grow with the stream, unless delays drift apart. It is a plain value, for one thread at a
/// time.
class FxCorrelator {
 public:
  /// The limit of a delay in samples, and of the size or the taps.
  static constexpr std::size_t kLongest = std::size_t{1} << 26;
  /// The limit of the inputs times the sum of the taps and the delays' spread.
  static constexpr std::size_t kMostWaiting = std::size_t{1} << 29;

  /// With a device in `how`, the samples go there once, and the sums stay until they are asked for.
  /// @throws argand::ArgumentError if `inputs` or `size` is 0, a list has another length than `inputs` or a
  ///     value that isn't finite, a delay rate is beyond 0.01, or a limit is passed.
  FxCorrelator(std::size_t inputs, std::size_t size, FxOptions options = {}, Execution how = {});

  /// Takes in the next times. Integers have their `default_scaling`, and real ones that of a complex one's
  /// parts. Only the first form takes a device's array.
  /// @throws argand::SizeError unless `x` holds whole times, and the flags lie within them.
  /// @throws argand::ArgumentError if it is real and `is_real` is false, or the other way round.
  void add(SampleSpan x, std::span<const FlaggedTimes> flags = {});
  void add(std::span<const std::int8_t> x, std::span<const FlaggedTimes> flags = {});
  void add(std::span<const std::int16_t> x, std::span<const FlaggedTimes> flags = {});
  void add(std::span<const cs4> x, std::span<const FlaggedTimes> flags = {});
  void add(std::span<const cu4> x, std::span<const FlaggedTimes> flags = {});
  void add(const PackedSamples& x, std::span<const FlaggedTimes> flags = {});

  /// Adds the segments that `other` has summed, and ignores its waiting samples.
  /// @throws argand::ArgumentError if the two differ in inputs, size, kind of voltage, window or taps.
  void merge(const FxCorrelator& other);

  /// Starts a new integration, and goes on with the stream.
  void clear();
  /// Starts a new stream.
  void reset();

  /// The sums so far, one channel's matrix after another.
  /// @throws argand::SizeError unless `out` has `channels() * matrix_size(inputs(), form)` elements.
  void result(std::span<cf64> out, MatrixForm form = MatrixForm::full) const;
  [[nodiscard]] std::vector<cf64> result(MatrixForm form = MatrixForm::full) const;
  /// How many segments are in each baseline's sums, as one matrix.
  [[nodiscard]] std::vector<std::uint64_t> counts(MatrixForm form = MatrixForm::full) const;
  /// How many have passed in this integration, flagged or not.
  [[nodiscard]] std::uint64_t segments() const;
  /// How many more times complete that many more segments.
  [[nodiscard]] std::uint64_t until_segments(std::uint64_t count) const;

  [[nodiscard]] std::size_t inputs() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t channels() const;
  [[nodiscard]] const FxOptions& options() const;
  /// Each channel's centre, for a stream of that rate in which 0 stands for `center`.
  /// @throws argand::ArgumentError unless the rate is positive and finite.
  [[nodiscard]] std::vector<double> frequencies(double sample_rate = 1, double center = 0) const;

  /// With the arguments, all that the results to come depend on.
  struct State {
    std::uint64_t time = 0;  ///< That of the next sample.
    std::uint64_t next_segment = 0;
    std::uint64_t segments = 0;
    std::vector<cf64> sums{};             ///< Lower triangles, with the channels in a transform's order.
    std::vector<std::uint64_t> counts{};  ///< A lower triangle.
    std::vector<cf32> spectra{};          ///< Those not yet in `sums`, as [segment][input][channel].
    std::vector<float> waiting{};         ///< The parts of the last samples, as [time][input].
    std::vector<FlaggedTimes> flags{};    ///< Among those. They count from time 0.
  };
  [[nodiscard]] State state() const;
  /// Goes on from the state of a correlator that was made with the same arguments, on any device.
  /// @throws argand::SizeError or argand::ArgumentError if no such correlator has that state.
  void restore(const State& state);

 private:
  class Engine;
  detail::OwnedEngine<Engine> engine_;
};

}  // namespace argand
#pragma GCC visibility pop
