/// @file
/// The correlator: the sum over time of every input times the conjugate of every input.
///
///     R[c][i][j] = sum over t of x[c][t][i] * conj(x[c][t][j])
///
/// An input is one antenna, polarisation or receiver, and a channel is one frequency bin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "argand/detail/engine.hpp"
#include "argand/execution.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Where sample (channel, time, input) lies: at the sum of each index times its stride, in samples.
struct SampleLayout {
  std::size_t channels;
  std::size_t times;
  std::size_t inputs;
  std::size_t channel_stride;
  std::size_t time_stride;
  std::size_t input_stride;

  static constexpr SampleLayout time_input(std::size_t times, std::size_t inputs) {
    return {1, times, inputs, 0, inputs, 1};
  }
  static constexpr SampleLayout input_time(std::size_t inputs, std::size_t times) {
    return {1, times, inputs, 0, 1, times};
  }
  static constexpr SampleLayout time_channel_input(std::size_t times, std::size_t channels,
                                                   std::size_t inputs) {
    return {channels, times, inputs, inputs, channels * inputs, 1};
  }
  static constexpr SampleLayout channel_time_input(std::size_t channels, std::size_t times,
                                                   std::size_t inputs) {
    return {channels, times, inputs, times * inputs, inputs, 1};
  }
};

/// How each channel's matrix is written. One channel's follows another's.
enum class MatrixForm {
  full,            ///< R[i][j] is at `i * inputs + j`.
  lower_triangle,  ///< R[i][j] for j <= i is at `i * (i + 1) / 2 + j`.
};

/// The elements in one channel's matrix.
constexpr std::size_t matrix_size(std::size_t inputs, MatrixForm form) {
  return form == MatrixForm::full ? inputs * inputs : inputs * (inputs + 1) / 2;
}

/// Correlates `x` as it lies, and overwrites `out`. The diagonal is real, and the full form exactly Hermitian.
///
/// Integers are not scaled, and their sums are exact; `cu8` and `cu4` are offset binary, with 128 and 8 for
/// zero. For floats, each part is within 1e-5 times the sum of the terms' magnitudes. On one target the bits
/// don't depend on the number of threads, which share out the channels, the rows and the times.
///
/// @throws argand::SizeError if there are no inputs or channels, the layout reaches beyond `x`, `out` has not
///     `channels * matrix_size(inputs, form)` elements, or the times are so many that 64 bits might overflow.
/// @throws argand::OverlapError if `out` overlaps `x`.
void correlate(std::span<const cf32> x, const SampleLayout& layout, std::span<cf64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(const SplitSpan<const float>& x, const SampleLayout& layout, std::span<cf64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(std::span<const cs16> x, const SampleLayout& layout, std::span<cs64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(std::span<const cs8> x, const SampleLayout& layout, std::span<cs64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(std::span<const cu8> x, const SampleLayout& layout, std::span<cs64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(std::span<const cs4> x, const SampleLayout& layout, std::span<cs64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});
void correlate(std::span<const cu4> x, const SampleLayout& layout, std::span<cs64> out,
               MatrixForm form = MatrixForm::full, Execution how = {});

/// Correlates one set of inputs with another, on the CPU, and overwrites `out`.
///
///     out[c][i][j] = sum over t of x[c][t][i] * conj(y[c][t][j])
///
/// Integers' sums are exact. For floats the bound is as above, while the terms stay in the float range.
/// @throws argand::SizeError as above, or if the layouts have different channels or times.
/// @throws argand::OverlapError if `out` overlaps `x` or `y`.
void correlate(std::span<const cf32> x, const SampleLayout& x_layout, std::span<const cf32> y,
               const SampleLayout& y_layout, std::span<cf64> out, Execution how = {});
void correlate(std::span<const cs16> x, const SampleLayout& x_layout, std::span<const cs16> y,
               const SampleLayout& y_layout, std::span<cs64> out, Execution how = {});
void correlate(std::span<const cs8> x, const SampleLayout& x_layout, std::span<const cs8> y,
               const SampleLayout& y_layout, std::span<cs64> out, Execution how = {});
void correlate(std::span<const cu8> x, const SampleLayout& x_layout, std::span<const cu8> y,
               const SampleLayout& y_layout, std::span<cs64> out, Execution how = {});
void correlate(std::span<const cs4> x, const SampleLayout& x_layout, std::span<const cs4> y,
               const SampleLayout& y_layout, std::span<cs64> out, Execution how = {});
void correlate(std::span<const cu4> x, const SampleLayout& x_layout, std::span<const cu4> y,
               const SampleLayout& y_layout, std::span<cs64> out, Execution how = {});

/// Correlates a stream piece by piece, in memory that doesn't grow with it. `Sample` is any type that
/// `correlate` takes, and the results are as accurate. A call that throws changes nothing, unless
/// a device failed in the middle of it.
///
/// Samples that are added on a device leave their sums there, so `add` doesn't wait for a device array.
/// `triangles`, `result`, `merge` or a copy fetches them, and throws `DeviceError` if the device has failed.
template <class Sample>
class Correlator {
  static_assert(std::is_same_v<Sample, cf32> ||
                requires(std::span<const Sample> x) { correlate(x, {}, std::span<cs64>()); });

 public:
  using Sum = std::conditional_t<std::is_same_v<Sample, cf32>, cf64, cs64>;

  /// @throws argand::SizeError if either is 0, or the sums could not be addressed.
  explicit Correlator(std::size_t inputs, std::size_t channels = 1);

  /// @throws argand::SizeError as `correlate` does, or if the layout has other inputs or channels.
  void add(std::span<const Sample> x, const SampleLayout& layout, Execution how = {});
  void add(const SplitSpan<const float>& x, const SampleLayout& layout,
           Execution how = {}) requires std::is_same_v<Sample, cf32>;

  /// Adds what `other` has summed.
  /// @throws argand::SizeError if it has other inputs or channels, or 64 bits would overflow.
  void merge(const Correlator& other);

  /// Starts a new integration.
  void reset();
  /// Takes up an integration from another correlator's `triangles()` and `times()`.
  /// @throws argand::SizeError if that one had other inputs or channels.
  /// @throws argand::ArgumentError if no samples give such sums, as with a negative power on the diagonal.
  void restore(std::span<const Sum> sums, std::uint64_t summed_times);

  [[nodiscard]] std::size_t inputs() const;
  [[nodiscard]] std::size_t channels() const;
  /// How many times have been summed.
  [[nodiscard]] std::uint64_t times() const;

  /// The sums so far, in lower-triangle form and without a copy. Ask again after an `add` on a device.
  [[nodiscard]] std::span<const Sum> triangles() const;
  /// A copy of the sums so far.
  [[nodiscard]] std::vector<Sum> result(MatrixForm form = MatrixForm::full) const;

 private:
  class Engine;
  detail::OwnedEngine<Engine> engine_;
};

}  // namespace argand
#pragma GCC visibility pop
