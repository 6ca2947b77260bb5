#pragma once

#include <optional>
#include <string>
#include <vector>

#include "argand/delay.hpp"
#include "argand/io/recording.hpp"

namespace argand::cli {

inline constexpr std::uint64_t kUsualDelaySamples = std::uint64_t{1} << 20;
inline constexpr std::uint64_t kUsualMaxLag = 2048;

struct DelayCommandOptions {
  std::vector<std::string> files;
  io::Options recording;
  std::optional<std::vector<std::size_t>> inputs;
  std::optional<std::size_t> channel;
  std::optional<io::Extent> max_lag;
  std::optional<double> max_shift;
  bool whiten = false;
  bool ignore_start_times = false;
  Execution how{.threads = 0};
  std::optional<std::string> plot;
};
/// Returns the exit status.
int report_delay(const DelayCommandOptions& options, bool json);

/// One of the two signals that are compared.
struct DelaySignal {
  io::Description description;
  std::size_t input = 0;
  std::uint64_t first_time = 0;  ///< Counted from the start of the file.
  std::size_t times = 0;
  std::vector<std::string> warnings{};
};

/// Lags count samples, and frequencies cycles per sample.
struct DelayReport {
  DelaySignal a;
  DelaySignal b;
  std::optional<double> sample_rate{};
  /// How much later A's first sample was taken than B's, in seconds, if that was allowed for.
  std::optional<double> start_difference{};
  /// What is left of that, in samples, after whole ones were passed over. `found.delay` doesn't have it.
  double lag_offset = 0;
  /// How much higher A was tuned than B, in hertz, if that was allowed for.
  std::optional<double> tuning_difference{};
  std::size_t max_lag = 0;
  double max_shift = 0;
  bool whitened = false;
  Delay found{};
  DelaySurface surface{};

  [[nodiscard]] double delay() const { return found.delay + lag_offset; }
};

void print_delay_text(const DelayReport& report);
void print_delay_json(const DelayReport& report);
std::string plot_delay(const DelayReport& report);

}  // namespace argand::cli
