// The choice of a method, and those that take one frequency at a time.
#include "kernels/delay/ambiguity.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "argand/complex.hpp"
#include "argand/convolution.hpp"
#include "argand/fft.hpp"
#include "argand/modulation.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/float_rows.hpp"
#include "cpu/threads.hpp"
#include "kernels/convolution/block_transform.hpp"

namespace argand::delay {
namespace {

std::size_t farthest_lag(const AmbiguityJob& job) {
  return static_cast<std::size_t>(
      std::max(-job.first_lag, job.first_lag + static_cast<std::ptrdiff_t>(job.lags) - 1));
}

double shifting_nanoseconds(const AmbiguityJob& job) {
  const std::size_t history = 2 * farthest_lag(job);
  const std::size_t size = cpu::cheapest_transform_size(history, job.y.size());
  const std::size_t blocks = job.y.size() / (size - history) + 3;
  return static_cast<double>(job.frequencies.size() * blocks) * 2.5 * transform_nanoseconds(size);
}

/// For a few frequencies of long signals.
void by_shifting(const AmbiguityJob& job, Execution how) {
  const std::size_t max_lag = farthest_lag(job);
  std::vector<cf32> shifted(job.y.size());
  std::vector<cf32> sums(2 * max_lag + 1);
  for (std::size_t f = 0; f < job.frequencies.size(); ++f) {
    Oscillator(job.frequencies[f]).shift(job.y, shifted);
    cross_correlate(job.x, shifted, max_lag, sums, how);
    std::copy_n(&sums[max_lag + job.first_lag], job.lags, job.row(f).begin());
  }
}

/// The transform in which the lags don't wrap round onto other sums.
std::size_t whole_size(const AmbiguityJob& job) {
  return std::bit_ceil(
      std::max({std::max(job.x.size(), job.y.size()) + farthest_lag(job), job.lags, least_block_size()}));
}

/// Writes `x` to a transform's worth of zeros, with that sample first and those before it last.
void place_from(std::ptrdiff_t first, std::span<const cf32> x, std::span<cf32> to) {
  const std::size_t start = static_cast<std::size_t>(-first) & (to.size() - 1);
  const std::size_t fitting = std::min(x.size(), to.size() - start);
  const float factor = 1 / static_cast<float>(to.size());  // The transforms are not scaled.
  scale(x.first(fitting), factor, to.subspan(start, fitting));
  scale(x.subspan(fitting), factor, to.first(x.size() - fitting));
}

std::span<cf32> complex_row(cpu::FloatRows& rows, std::size_t row, std::size_t size) {
  return {reinterpret_cast<cf32*>(rows[row]), size};
}

/// For lags that reach about as far as the signals. The shifted conjugate of `y`, reversed, is convolved with
/// `x`.
void by_convolving(const AmbiguityJob& job, Execution how) {
  const cpu::BlockTransform transform(whole_size(job));
  const std::size_t size = transform.size();
  const unsigned threads = cpu::thread_count(
      how, std::min(job.frequencies.size(), job.frequencies.size() * size / cpu::kLeastSamplesInTask));
  cpu::FloatRows spectrum(1, 2 * size), blocks(threads, 2 * size), work(threads, transform.work_floats());
  const std::size_t last = job.y.size() - 1;
  place_from(job.first_lag + static_cast<std::ptrdiff_t>(last), job.x, complex_row(spectrum, 0, size));
  transform.forward({spectrum[0]}, spectrum[0], work[0]);
  std::vector<cf32> reversed(job.y.rbegin(), job.y.rend());
  conj(reversed, reversed);

  std::vector<Oscillator> tones(threads, Oscillator(0));
  cpu::parallel_for(threads, threads, [&](std::size_t thread) {
    for (std::size_t f = thread; f < job.frequencies.size(); f += threads) {
      const long double turns = static_cast<long double>(job.frequencies[f]) * last;
      tones[thread].set_frequency(job.frequencies[f]);
      tones[thread].set_phase(-2 * std::numbers::pi * static_cast<double>(turns - std::rint(turns)));
      tones[thread].shift(reversed, complex_row(blocks, thread, reversed.size()));
      transform.convolve({blocks[thread]}, spectrum[0], {job.lags, reinterpret_cast<float*>(job.row(f).data())},
                         work[thread]);
    }
  });
}

/// How many bins of a whole transform a frequency lies above the first, if that is a whole number.
std::optional<std::size_t> whole_bins(const AmbiguityJob& job, double frequency, std::size_t size) {
  const double bins = (frequency - job.frequencies[0]) * static_cast<double>(size);
  if (std::abs(bins - std::rint(bins)) > job.frequency_tolerance() * static_cast<double>(size))
    return std::nullopt;
  return static_cast<std::size_t>(std::llrint(bins)) & (size - 1);
}

/// The same where the frequencies differ by whole bins, which only move a spectrum along.
void by_rolling(const AmbiguityJob& job, Execution how) {
  const std::size_t size = whole_size(job);
  const Fft fft(size);
  cpu::FloatRows memory(3, 2 * size);
  const std::span<cf32> x = complex_row(memory, 0, size), y = complex_row(memory, 1, size),
                        product = complex_row(memory, 2, size);
  place_from(job.first_lag, job.x, x);
  Oscillator(job.frequencies[0]).shift(job.y, y.first(job.y.size()));
  for (const std::span<cf32> signal : {x, y}) fft.forward(signal, signal, {}, how);

  for (std::size_t f = 0; f < job.frequencies.size(); ++f) {
    const std::size_t bins = whole_bins(job, job.frequencies[f], size).value_or(0);
    multiply_conj(x.first(bins), y.last(bins), product.first(bins));
    multiply_conj(x.last(size - bins), y.first(size - bins), product.last(size - bins));
    // The sums beyond the last lag may fall on rows that are yet to come.
    const bool has_room = (job.frequencies.size() - f) * job.lags >= size;
    fft.inverse(product, has_room ? std::span(job.row(f).data(), size) : product, {.norm = FftNorm::forward},
                how);
    if (!has_room) std::ranges::copy(product.first(job.lags), job.row(f).begin());
  }
}

}  // namespace

void ambiguity(const AmbiguityJob& whole_job, Execution how) {
  // Samples that meet none of the other signal are left out.
  AmbiguityJob job = whole_job;
  job.x = job.x.first(std::min(job.x.size(), job.y.size() + farthest_lag(job)));
  job.y = job.y.first(std::min(job.y.size(), job.x.size() + farthest_lag(job)));

  const std::size_t size = whole_size(job);
  const bool can_roll = std::ranges::all_of(
      job.frequencies, [&](double frequency) { return whole_bins(job, frequency, size).has_value(); });
  const double transforms = static_cast<double>(job.frequencies.size() + 3) * (can_roll ? 1.2 : 1.6);
  const double whole = size <= Fft::kMostSize ? transforms * transform_nanoseconds(size) : INFINITY;
  const double shifting = shifting_nanoseconds(job);
  const std::optional<SegmentPlan> segments = plan_segments(job);
  if (segments && segments->nanoseconds < std::min(shifting, whole)) return by_segments(job, *segments, how);
  if (shifting <= whole) return by_shifting(job, how);
  if (can_roll) return by_rolling(job, how);
  by_convolving(job, how);
}

std::size_t least_block_size() {
  const std::size_t lanes = cpu::active_table<ConvolutionTable>().lanes;
  return std::max<std::size_t>(128, lanes * lanes);
}

}  // namespace argand::delay
