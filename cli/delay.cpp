#include "delay.hpp"

#include <algorithm>

#include "advice.hpp"
#include "argand/argand.hpp"
#include "commands.hpp"
#include "output_file.hpp"
#include "recordings.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

constexpr std::uint64_t kMostDelaySamples = std::uint64_t{1} << 26;
/// Unless told otherwise, the search goes to the shift that turns so often over the samples.
constexpr double kUsualShiftTurns = 1024;

/// One input of a recording, from which samples are yet to be read. Its errors start with its name.
class DelaySource {
 public:
  DelaySource(const std::string& file, std::size_t input, const DelayCommandOptions& options)
      : name_(file), options_(options.recording), recording_(open()), channel_(options.channel.value_or(0)) {
    signal = {recording_.description(), input};
    const io::Description& description = signal.description;
    if (input >= description.inputs)
      fail("{}: it has no input {}; they count from 0, and it has {}", name_, input, description.inputs);
    if (description.channels > 1 && !options.channel)
      fail("{}: it has {} frequency channels; --channel picks one", name_, description.channels);
    if (channel_ >= description.channels)
      fail("{}: it has no channel {}; they count from 0, and it has {}", name_, channel_, description.channels);
    if (description.inputs > 1 && !options.inputs && options.files.size() > 1)
      signal.warnings.push_back(
          fmt::format("took the first of its {} inputs; --pick chooses", description.inputs));
  }

  [[nodiscard]] bool is_real() const { return !signal.description.format.complex; }
  [[nodiscard]] std::optional<double> frequency() const {
    return signal.description.channel_frequency(channel_);
  }

  /// Up to `most` samples after the first `skipped`, less their mean. Missing ones are 0.
  std::vector<cf32> read(std::uint64_t skipped, std::uint64_t most) try {
    const std::size_t width = signal.description.samples_per_time();
    const std::size_t place = channel_ * signal.description.inputs + signal.input;
    std::vector<cf32> block(std::max<std::size_t>(1, 65536 / width) * width);
    std::vector<cf32> samples;
    samples.reserve(std::min(most, kUsualDelaySamples));
    recording_.seek(skipped);
    while (samples.size() < most) {
      const std::size_t wanted = std::min<std::uint64_t>(block.size() / width, most - samples.size());
      const std::size_t times = recording_.read(std::span(block).first(wanted * width));
      if (times == 0) break;
      for (std::size_t t = 0; t < times; ++t) samples.push_back(block[t * width + place]);
      for (const io::Gap& gap : recording_.gaps()) {
        if (gap.input == signal.input) std::fill_n(&samples[gap.first_time - skipped], gap.times, NAN);
      }
    }
    signal.first_time = signal.description.first_time + skipped;
    signal.times = samples.size();
    for (std::string& warning : with_advice(recording_.warnings()))
      signal.warnings.push_back(std::move(warning));
    remove_mean(samples);
    return samples;
  } catch (const io::ReadError& error) {
    fail("{}: {}", name_, with_advice(error, options_));
  }

  DelaySignal signal;

 private:
  /// `--samples` counts from where both recordings have begun, so the recording is opened without it.
  io::Recording open() try {
    options_.samples.reset();
    return io::open(name_, options_);
  } catch (const io::ReadError& error) {
    fail("{}: {}", name_, with_advice(error, options_));
  }

  /// Receivers' offsets would correlate at every lag.
  void remove_mean(std::span<cf32> samples) {
    const auto is_valid = [](cf32 sample) {
      return std::isfinite(sample.real()) && std::isfinite(sample.imag());
    };
    cf64 total = 0;
    std::size_t valid = 0;
    for (const cf32 sample : samples) {
      if (is_valid(sample)) total += sample, ++valid;
    }
    const cf32 offset(total / static_cast<double>(std::max<std::size_t>(valid, 1)));
    for (cf32& sample : samples) sample = is_valid(sample) ? sample - offset : 0;
    if (const std::size_t invalid = samples.size() - valid; invalid > 0) {
      signal.warnings.push_back(fmt::format("left out {} sample{} that {} NaN, infinite or invalid",
                                            grouped(invalid), invalid == 1 ? "" : "s",
                                            invalid == 1 ? "is" : "are"));
    }
  }

  std::string name_;
  io::Options options_;
  io::Recording recording_;
  std::size_t channel_;
};

std::optional<double> common_rate(const io::Description& a, const io::Description& b) {
  if (a.sample_rate && b.sample_rate && std::abs(*a.sample_rate / *b.sample_rate - 1) > 1e-12) {
    fail("the rates differ, {} and {}; `argand extract --new-rate` resamples one",
         with_prefix(*a.sample_rate, "S/s", true), with_prefix(*b.sample_rate, "S/s", true));
  }
  return a.sample_rate ? a.sample_rate : b.sample_rate;
}

std::uint64_t samples_in(const io::Extent& extent, std::optional<double> rate, std::string_view option) {
  const std::optional<std::uint64_t> times = extent.times_at(rate);
  if (!times) fail("{} is a time, but the rate is unknown; give --rate", option);
  return *times;
}

/// How many whole samples later A begins than B. It notes the rest in the report.
std::int64_t allow_for_start_times(DelaySource& a, DelaySource& b, DelayReport& report) {
  const auto &first = a.signal.description.start_time, &second = b.signal.description.start_time;
  if (first.has_value() != second.has_value())
    (first ? b : a)
        .signal.warnings.emplace_back("it has no start time, so the two are taken to start together");
  if (!first || !second) return 0;
  const long double seconds =
      (static_cast<long double>(first->time_since_epoch().count()) - second->time_since_epoch().count()) / 1e9L;
  if (seconds != 0 && !report.sample_rate)
    fail("the start times differ, but the rate is unknown; give --rate or --ignore-start-times");
  const long double samples = std::clamp(seconds * report.sample_rate.value_or(1), -0x1p62L, 0x1p62L);
  report.start_difference = static_cast<double>(seconds);
  report.lag_offset = static_cast<double>(samples - std::round(samples));
  return std::llround(samples);
}

/// Moves A's samples to the frequencies at which B would have had them.
void allow_for_tunings(DelaySource& a, const DelaySource& b, std::span<cf32> samples, DelayReport& report) {
  if (!a.frequency() || !b.frequency() || a.frequency() == b.frequency()) return;
  const double hertz = *a.frequency() - *b.frequency();
  if (a.is_real() || b.is_real() || !(std::abs(hertz) < report.sample_rate.value_or(0))) {
    a.signal.warnings.push_back(
        fmt::format("it is tuned {} from the other, which is not allowed for", with_prefix(hertz, "Hz", true)));
    return;
  }
  Oscillator(hertz, *report.sample_rate).shift(samples, samples);
  report.tuning_difference = hertz;
}

void choose_search(const DelayCommandOptions& options, std::size_t samples, DelayReport& report) {
  constexpr std::uint64_t kLagLimit = std::uint64_t{1} << 25;
  const std::uint64_t max_lag = options.max_lag ? samples_in(*options.max_lag, report.sample_rate, "--max-lag")
                                                : std::min<std::uint64_t>(kUsualMaxLag, samples / 2);
  report.max_lag = std::min<std::uint64_t>(max_lag, std::max(report.a.times, report.b.times) - 1);
  if (report.max_lag >= kLagLimit) fail("--max-lag must be less than {} samples", grouped(kLagLimit));
  report.max_shift = options.max_shift ? *options.max_shift / report.sample_rate.value_or(1)
                                       : std::min(0.125, kUsualShiftTurns / static_cast<double>(samples));
  if (report.max_shift > 0.5) {
    fail("--max-shift must be at most half the rate{}",
         report.sample_rate ? "" : ", and is in cycles per sample unless you give --rate");
  }
  report.whitened = options.whiten;
}

Delay search_delay(const std::vector<cf32>& x, const std::vector<cf32>& y, bool are_real,
                   const DelayCommandOptions& options, DelayReport& report) try {
  const DelayOptions request{options.whiten, report.max_shift, 1, options.plot ? &report.surface : nullptr};
  if (!are_real) return find_delay(x, y, report.max_lag, request, options.how);
  const auto real_parts = [](const std::vector<cf32>& samples) {
    std::vector<float> parts(samples.size());
    std::ranges::transform(samples, parts.begin(), [](cf32 sample) { return sample.real(); });
    return parts;
  };
  return find_delay(real_parts(x), real_parts(y), report.max_lag, request, options.how);
} catch (const SizeError&) {
  fail("the search is too large; lower --max-lag, --max-shift or --samples, or give --max-shift 0");
}

void warn_of_edges(DelayReport& report) {
  if (!report.found.stands_out) return;
  if (report.max_lag > 0 && std::abs(report.found.delay) >= static_cast<double>(report.max_lag))
    report.a.warnings.emplace_back("the delay is at the edge of the search; raise --max-lag");
  if (report.max_shift > 0 && std::abs(report.found.frequency_shift) >= report.max_shift)
    report.a.warnings.emplace_back("the frequency shift is at the edge of the search; raise --max-shift");
}

DelayReport measure_delay(const DelayCommandOptions& options) {
  const std::vector<std::size_t> inputs =
      options.inputs.value_or(std::vector<std::size_t>{0, options.files.size() == 1 ? 1U : 0U});
  DelaySource a(options.files.front(), inputs.front(), options);
  DelaySource b(options.files.back(), inputs.back(), options);
  DelayReport report;
  report.sample_rate = common_rate(a.signal.description, b.signal.description);
  const std::uint64_t most = samples_in(options.recording.samples.value_or(io::Extent{kUsualDelaySamples}),
                                        report.sample_rate, "--samples");
  if (most == 0 || most > kMostDelaySamples) fail("--samples must be from 1 to {}", grouped(kMostDelaySamples));

  const std::int64_t later = options.ignore_start_times ? 0 : allow_for_start_times(a, b, report);
  std::vector<cf32> x = a.read(std::max<std::int64_t>(0, -later), most);
  const std::vector<cf32> y = b.read(std::max<std::int64_t>(0, later), most);
  if (later != 0 && (later < 0 ? x : y).empty()) {
    fail("{} ends before {} starts, {} after its own start; --ignore-start-times compares them as they are",
         (later < 0 ? a : b).signal.description.name, (later < 0 ? b : a).signal.description.name,
         time_text(std::abs(report.start_difference.value_or(0))));
  }
  for (const DelaySource* source : {&a, &b}) {
    if (source->signal.times == 0) fail("{}: it has no samples", source->signal.description.name);
  }
  allow_for_tunings(a, b, x, report);

  report.a = a.signal;
  report.b = b.signal;
  choose_search(options, std::min(x.size(), y.size()), report);
  report.found = search_delay(x, y, a.is_real() && b.is_real(), options, report);
  warn_of_edges(report);
  return report;
}

}  // namespace

int report_delay(const DelayCommandOptions& options, bool json) {
  const char* misuse = nullptr;
  if (options.inputs && options.inputs->size() != 2)
    misuse = "--pick takes two inputs, A's and B's, such as 0,1";
  if (options.files.front() == "-" && options.files.back() == "-")
    misuse = "standard input can be only one of the two recordings";
  if (options.max_shift.value_or(0) < 0) misuse = "--max-shift reaches either way, and must not be negative";
  if (options.files.size() > 2) misuse = "it takes two recordings, or one with two inputs";
  if (misuse != nullptr) {
    print_error(misuse);
    return kMisused;
  }
  std::optional<OutputFile> plot;
  if (options.plot) plot.emplace(*options.plot);
  const DelayReport report = measure_delay(options);
  for (const DelaySignal* signal : {&report.a, &report.b})
    print_warnings(signal->description, signal->warnings);
  if (json) {
    print_delay_json(report);
  } else {
    print_delay_text(report);
  }
  flush_output();
  if (plot) {
    plot->write(plot_delay(report));
    plot->commit();
  }
  return 0;
}

}  // namespace argand::cli
