/// @file
/// How much later, and how much higher in frequency, one signal is than another.
///
/// The two may differ in length and in type, and are 0 beyond their ends. These functions run only on the CPU,
/// and their bits don't depend on the number of threads.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "argand/execution.hpp"
#include "argand/samples.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Correlates `x` with `y` at each of the frequencies f, and at each lag k from `-max_lag` to `max_lag`. If `x`
/// is `y` delayed by k samples and moved up by f, the peak is there.
///
///     out[f][max_lag + k] = sum over t of x[t + k] * conj(y[t]) * exp(-2 pi i * f * t / sample_rate)
///
/// Each output is within 1e-5 * sqrt(sum of |x|^2) * sqrt(sum of |y|^2). Any frequencies will do. They are
/// fastest if they lie close together, or are evenly spaced by the rate over a power of two.
/// @throws argand::SizeError if a signal is empty, `max_lag` is 2^25 or more, or `out` has not
///     `frequencies.size() * (2 * max_lag + 1)` elements.
/// @throws argand::ArgumentError unless the frequencies are finite and the rate is positive.
/// @throws argand::OverlapError if `out` overlaps an input.
void cross_ambiguity(SampleSpan x, SampleSpan y, std::size_t max_lag, std::span<const double> frequencies,
                     std::span<cf32> out, double sample_rate = 1, Execution how = {});

/// The strongest peak of a correlation: `x[t]` is most like `y[t - delay]`, moved up by `frequency_shift`.
struct Delay {
  double delay;            ///< In samples, and positive when `x` is the later.
  double coherence;        ///< The peak's size, from 0 to 1, against the power of the samples that meet there.
  double phase;            ///< The peak's, in radians. It is 0 or pi if the correlation is real.
  double frequency_shift;  ///< In the units of the sample rate.
  double peak_to_noise_db;
  /// Whether the chance is under 1 in 10,000 that steady, unrelated noise would give such a peak anywhere in
  /// the search. If not, the other members mean little.
  bool stands_out;
};

/// What a search saw, for a plot. Its levels are coherences.
struct DelaySurface {
  /// Rows of rising frequency shift, and columns of rising lag, that together cover the search. Each cell has
  /// the highest level within it.
  std::vector<float> cells;
  std::size_t columns;
  /// The level at each lag near the peak, at its frequency shift.
  std::vector<float> cut;
  std::ptrdiff_t first_lag_of_cut;
};

struct DelayOptions {
  /// Gives every frequency of each signal the same magnitude first (GCC-PHAT). That sharpens the peak of a
  /// coloured signal and takes the weight off tones, but gives as much to bands that hold only noise.
  bool whiten = false;
  /// Also searches the frequency shifts up to this, either way. Real signals are then made analytic.
  double max_shift = 0;
  double sample_rate = 1;
  DelaySurface* surface = nullptr;  ///< It is filled in, if it is given.
};

/// Finds the delay from `-max_lag` to `max_lag` at which the correlation is largest, between samples too. If a
/// signal is silent or holds a NaN, the delay is NaN, and no peak stands out.
/// @throws argand::SizeError if a signal is empty, or `max_lag` is 2^25 or more. With `whiten` or `max_shift`,
/// a
///     signal may have up to 2^26 samples, and a search up to 2^22 shifts and 2^34 cells. Shifts are tried in
///     steps of 1/3 to 2/3 of the rate over the shorter length.
/// @throws argand::ArgumentError unless the rate is positive, and `max_shift` from 0 to half of it.
Delay find_delay(SampleSpan x, SampleSpan y, std::size_t max_lag, const DelayOptions& options = {},
                 Execution how = {});

}  // namespace argand
#pragma GCC visibility pop
