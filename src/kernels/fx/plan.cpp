#include "kernels/fx/plan.hpp"

#include <algorithm>
#include <numbers>

#include "core/stream_checks.hpp"

namespace argand {
namespace fx {
namespace {

constexpr const char* kClassName = "FxCorrelator";
constexpr double kFastestDrift = 0.01;

template <class T>
std::vector<T> for_each_input(const char* name, const std::vector<T>& given, std::size_t inputs, T usual) {
  if (given.empty()) return std::vector<T>(inputs, usual);
  if (given.size() != inputs) {
    throw_bad_argument(kClassName, "`" + std::string(name) + "` must have a value for each of the " +
                                       std::to_string(inputs) + " inputs, but has " +
                                       std::to_string(given.size()));
  }
  return given;
}

void check_within(const char* name, const auto& values, double limit, const char* in_words) {
  if (!std::ranges::all_of(values, [=](auto value) { return std::abs(cf64(value)) <= limit; }))
    throw_bad_argument(kClassName, "`" + std::string(name) + "` must be " + in_words);
}

std::vector<float> weights_of(std::size_t size, const FxOptions& options) {
  check_count(kClassName, "size", size, FxCorrelator::kLongest);
  if (options.taps.empty()) return options.window.weights(size);
  check_count(kClassName, "taps.size()", options.taps.size(), std::min(4096 * size, FxCorrelator::kLongest));
  check_within("taps", options.taps, 1e38, "finite");
  std::vector<float> weights = options.taps;
  weights.resize(((weights.size() - 1) / size + 1) * size);
  return weights;
}

/// Few inputs gain more from spectra that stay in cache than from long sums, and many the other way round.
std::size_t segments_in_block(std::size_t inputs, std::size_t bins) {
  const std::size_t bytes = inputs * bins * sizeof(cf32);
  const std::size_t most =
      std::max<std::size_t>((std::size_t{64} << 20) / bytes, std::min<std::size_t>(inputs, 16));
  if (inputs > 24) return std::min<std::size_t>(192, most);
  return std::min(most, std::clamp<std::size_t>((std::size_t{256} << 10) / bytes, inputs <= 4 ? 32 : 64, 512));
}

}  // namespace

Plan::Plan(std::size_t input_count, std::size_t transform_size, FxOptions given)
    : inputs((check_count(kClassName, "inputs", input_count, max_stream_inputs), input_count)),
      size(transform_size),
      options(std::move(given)),
      parts(options.is_real ? 1 : 2),
      bins(options.is_real ? size / 2 + 1 : size),
      weights(weights_of(size, options)),
      delays(for_each_input("delays", options.delays, inputs, 0.0)),
      delay_rates(for_each_input("delay_rates", options.delay_rates, inputs, 0.0)),
      gains(for_each_input("gains", options.gains, inputs, cf32(1))),
      drifts(std::ranges::any_of(delay_rates, [](double rate) { return rate != 0; })),
      is_delayed(drifts || std::ranges::any_of(delays, [](double late) { return late != 0; })),
      turns_phases(is_delayed || std::ranges::any_of(gains, [](cf32 gain) { return gain != cf32(1); })),
      block(segments_in_block(inputs, bins)) {
  check_within("delays", delays, FxCorrelator::kLongest, "within 2^26 samples");
  check_within("delay_rates", delay_rates, kFastestDrift, "within 0.01 samples per sample");
  check_within("gains", gains, 1e38, "finite");
  check_within("carrier", std::span(&options.carrier, 1), 1e9, "within 1e9 times the sample rate");
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 56;
  if (options.first_time > kLatest || options.first_segment > kLatest / size)
    throw_bad_argument(kClassName, "`first_time` and `first_segment` must come before the time 2^56");
  const std::int64_t end = latest_end(options.first_segment);
  if (static_cast<std::int64_t>(options.first_time) > end + static_cast<std::int64_t>(FxCorrelator::kLongest))
    throw_bad_argument(kClassName, "`first_segment` must not lie far before `first_time`");
  if (static_cast<std::size_t>(end - earliest_start(options.first_segment)) >
      FxCorrelator::kMostWaiting / inputs)
    throw_bad_argument(kClassName,
                       "a segment and the delays' spread, times the inputs, must come to at most 2^29");
}

std::int64_t Plan::earliest_start(std::uint64_t segment) const {
  std::int64_t earliest = start(segment, 0);
  for (std::size_t i = 1; is_delayed && i < inputs; ++i) earliest = std::min(earliest, start(segment, i));
  return earliest;
}

std::int64_t Plan::latest_end(std::uint64_t segment) const {
  std::int64_t latest = start(segment, 0);
  for (std::size_t i = 1; is_delayed && i < inputs; ++i) latest = std::max(latest, start(segment, i));
  return latest + static_cast<std::int64_t>(length());
}

}  // namespace fx

std::vector<float> polyphase_taps(std::size_t size, std::size_t taps_per_channel, const Window& window) {
  check_count("polyphase_taps", "size", size, FxCorrelator::kLongest);
  check_count("polyphase_taps", "taps_per_channel", taps_per_channel, FxCorrelator::kLongest / size);
  std::vector<float> taps = window.weights(size * taps_per_channel);
  for (std::size_t n = 0; n < taps.size(); ++n) {
    const double angle = std::numbers::pi * (static_cast<double>(n) - static_cast<double>(taps.size()) / 2) /
                         static_cast<double>(size);
    if (angle != 0) taps[n] = static_cast<float>(taps[n] * std::sin(angle) / angle);
  }
  return taps;
}

}  // namespace argand
