// The transforms, spectra and filters that `argand bench` and the device benchmarks time.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "argand/convolution.hpp"
#include "argand/fft.hpp"
#include "argand/fx_correlator.hpp"
#include "argand/spectrum.hpp"
#include "argand/stream.hpp"

namespace argand::conformance {

struct TimedTransform {
  using Call = std::function<void()>;

  std::string_view kernel;  ///< As `argand kernels` lists it.
  std::string name;
  std::size_t samples;
  std::size_t bytes;  ///< That a call must read and write.
  /// The length of the complex transforms that are the whole job, or 0.
  std::size_t plain_size;
  /// Makes the plan. Both arrays have `samples` elements, on the host or on a device, and `x` is random.
  std::function<Call(std::span<const cf32> x, std::span<cf32> out, Execution how)> prepare;
};

namespace timed_transform {

/// The first `count` elements of the memory, as another type.
template <class To, class From>
std::span<To> view_as(std::span<From> array, std::size_t count) {
  return {reinterpret_cast<To*>(array.data()), count};
}

/// The most whole transforms within `n` samples, and at least one.
inline std::size_t whole(std::size_t n, std::size_t size) { return std::max<std::size_t>(n / size, 1) * size; }

inline TimedTransform complex_fft(std::size_t n, std::size_t size) {
  n = whole(n, size);
  return {"Fft",
          "Fft cf32, " + std::to_string(size) + " points",
          n,
          2 * n * sizeof(cf32),
          size,
          [=](auto x, auto out, Execution how) {
            return [=, plan = Fft(size)] { plan.forward(x, out, {}, how); };
          }};
}

inline TimedTransform real_fft(std::size_t n, std::size_t size) {
  n = whole(n, size);
  const std::size_t bins = n / size * spectrum_bins<float>(size);
  return {"RealFft",
          "RealFft f32, " + std::to_string(size) + " points",
          n,
          n * sizeof(float) + bins * sizeof(cf32),
          0,
          [=](auto x, auto out, Execution how) {
            return [=, plan = RealFft(size)] {
              plan.forward(view_as<const float>(x, n), out.first(bins), {}, how);
            };
          }};
}

inline TimedTransform spectrum(std::size_t n, std::size_t size) {
  n = whole(n, size);
  return {"power_spectrum",
          "SpectrumAccumulator cs16, " + std::to_string(size) + " bins",
          n,
          n * sizeof(cs16),
          0,
          [=](auto x, auto /*out*/, Execution how) {
            const auto accumulator = std::make_shared<SpectrumAccumulator<cs16>>(size, SpectrumOptions{}, how);
            return [=] { accumulator->add(view_as<const cs16>(x, n)); };
          }};
}

inline TimedTransform convolution(std::size_t n, std::size_t taps) {
  n = std::max(n, 16 * taps);
  return {"convolve",
          "convolve cf32, " + std::to_string(taps) + " taps",
          n,
          2 * n * sizeof(cf32),
          0,
          [=](auto x, auto out, Execution how) {
            return [=] { convolve(x, x.last(taps), out, ConvolutionMode::same, how); };
          }};
}

inline TimedTransform correlation(std::size_t n, std::size_t max_lag) {
  n = std::max(n, 32 * max_lag);
  return {"cross_correlate",
          "cross_correlate cf32, lags to " + std::to_string(max_lag),
          n,
          n * sizeof(cf32),
          0,
          [=](auto x, auto out, Execution how) {
            return [=] {
              cross_correlate(x.first(n / 2), x.last(n / 2), max_lag, out.first(2 * max_lag + 1), how);
            };
          }};
}

/// `make(how)` gives a stream processor with no more outputs than samples.
TimedTransform stream(std::string_view kernel, const std::string& shape, std::size_t n, double ratio,
                      auto make) {
  n = whole(n, 64);
  const auto outputs = static_cast<std::size_t>(ratio * static_cast<double>(n));
  return {kernel,
          std::string(kernel) + " cf32, " + shape,
          n,
          (n + outputs) * sizeof(cf32),
          0,
          [=](auto x, auto out, Execution how) {
            return [=, processor = make(how)]() mutable { processor.process(x, out); };
          }};
}

inline TimedTransform fx_correlation(std::size_t n, std::size_t inputs, std::size_t size) {
  n = whole(n, inputs * size);
  return {"FxCorrelator",
          "FxCorrelator cf32, " + std::to_string(inputs) + " inputs, " + std::to_string(size) + " channels",
          n,
          n * sizeof(cf32),
          0,
          [=](auto x, auto /*out*/, Execution how) {
            return [=, correlator = FxCorrelator(inputs, size, {}, how)]() mutable { correlator.add(x); };
          }};
}

}  // namespace timed_transform

/// Each takes about `n` samples, or more if it needs them.
inline std::vector<TimedTransform> timed_transforms(std::size_t n) {
  using namespace timed_transform;
  return {
      complex_fft(n, 64),
      complex_fft(n, 1000),
      complex_fft(n, 1009),
      complex_fft(n, 1024),
      complex_fft(n, 65536),
      real_fft(n, 1024),
      spectrum(n, 1024),
      convolution(n, 256),
      convolution(n, 4096),
      correlation(n, 256),
      fx_correlation(n, 16, 256),
      stream("Downconverter", "by 10", n, 0.1,
             [](Execution how) { return Downconverter(0.1, 1, 10, {}, how); }),
      stream("Resampler", "24 / 125", n, 0.192, [](Execution how) { return Resampler(24, 125, {}, how); }),
      stream("Channelizer", "64 channels", n, 1, [](Execution how) { return Channelizer(64, {}, {}, how); })};
}

}  // namespace argand::conformance
