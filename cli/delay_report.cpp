#include <numbers>

#include "delay.hpp"
#include "recordings.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

std::string signal_text(const DelaySignal& signal) {
  return fmt::format("{}{}, {} samples from sample {}", printable(signal.description.name),
                     signal.description.inputs > 1 ? fmt::format(", input {}", signal.input) : "",
                     grouped(signal.times), grouped(signal.first_time));
}

std::string shift_text(double cycles, std::optional<double> rate) {
  return rate ? fmt::format("{:.3f} Hz", cycles * *rate) : fmt::format("{:.4g} cycles/sample", cycles);
}

Json signal_json(const DelaySignal& signal) {
  Json json = heading_json(signal.description);
  json["input"] = signal.input;
  json["first_sample"] = signal.first_time;
  json["samples"] = signal.times;
  json["warnings"] = signal.warnings;
  return json;
}

}  // namespace

void print_delay_text(const DelayReport& report) {
  const std::optional<double> rate = report.sample_rate;
  const Delay& found = report.found;
  fmt::print("A: {}\nB: {}\n", signal_text(report.a), signal_text(report.b));
  if (const double seconds = report.start_difference.value_or(0); seconds != 0) {
    print_row("start times", fmt::format("A starts {} {} B, which is allowed for", time_text(std::abs(seconds)),
                                         seconds > 0 ? "after" : "before"));
  }
  if (const auto hertz = report.tuning_difference) {
    print_row("tunings",
              fmt::format("A is tuned {} {} B, which is allowed for", with_prefix(std::abs(*hertz), "Hz", true),
                          *hertz > 0 ? "above" : "below"));
  }
  print_row("searched", fmt::format("±{} samples{}{}", grouped(report.max_lag),
                                    report.max_shift > 0 ? " and ±" + shift_text(report.max_shift, rate) : "",
                                    report.whitened ? ", whitened" : ""));
  if (!found.stands_out) {
    fmt::print("No peak stands out from the noise. {}\n",
               std::isnan(found.delay)
                   ? "The samples of A or B are all the same, or too large to correlate."
                   : "A wider --max-lag or --max-shift, more --samples or --whiten may find one.");
    return;
  }
  // The seconds get no more digits than the samples. Adding 0 makes a zero positive.
  const double delay = std::round(1000 * report.delay()) / 1000 + 0;
  const char* const side = delay > 0 ? " (A is later than B)" : " (A is earlier than B)";
  print_row("delay", fmt::format("{:.3f} samples{}{}", delay,
                                 rate ? fmt::format(", {:.6g} s", delay / *rate) : "", delay == 0 ? "" : side));
  if (report.max_shift > 0) print_row("shift", shift_text(found.frequency_shift, rate) + " (of A above B)");
  print_row("coherence", fmt::format("{:.4f}", found.coherence));
  print_row("phase", fmt::format("{:.1f} degrees", found.phase * 180 / std::numbers::pi));
  print_row("peak", fmt::format("{:.1f} dB above the noise", found.peak_to_noise_db));
}

void print_delay_json(const DelayReport& report) {
  const Delay& found = report.found;
  // A value that is unknown becomes NaN, and so null.
  const double rate = report.sample_rate.value_or(NAN);
  const double delay = found.stands_out ? report.delay() : NAN;
  const double shift = found.stands_out && report.max_shift > 0 ? found.frequency_shift : NAN;
  print_json({{"a", signal_json(report.a)},
              {"b", signal_json(report.b)},
              {"sample_rate", rate},
              {"start_difference", or_null(report.start_difference)},
              {"tuning_difference", or_null(report.tuning_difference)},
              {"max_lag", report.max_lag},
              {"max_shift_cycles", report.max_shift},
              {"max_shift_hz", report.max_shift * rate},
              {"whitened", report.whitened},
              {"stands_out", found.stands_out},
              {"delay_samples", delay},
              {"delay_seconds", delay / rate},
              {"shift_cycles", shift},
              {"shift_hz", shift * rate},
              {"phase", found.stands_out ? found.phase : NAN},
              {"coherence", found.coherence},
              {"peak_to_noise_db", found.peak_to_noise_db}});
}

}  // namespace argand::cli
