#include <algorithm>
#include <optional>

#include "commands.hpp"
#include "io/error.hpp"
#include "measure.hpp"
#include "output_file.hpp"
#include "stats_output.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

constexpr std::size_t kMostInputs = 16384;
constexpr std::size_t kMostCcdfInputs = 128;

io::Warnings warnings_about(const Measured& measured, const io::Recording& recording) {
  io::Warnings warnings = recording.warnings();
  std::uint64_t non_finite = 0;
  for (const SignalStats& input : measured.inputs) non_finite += input.non_finite;
  if (non_finite == measured.frames * measured.inputs.size()) {
    io::fail("every sample is NaN or infinite; is {} the right format?", measured.description.format.name());
  }
  if (non_finite > 0)
    warnings.push_back(fmt::format("left out {} non-finite sample{} (NaN or infinity)", grouped(non_finite),
                                   non_finite == 1 ? "" : "s"));
  // Other bytes, read as floats, have every exponent.
  if (std::any_of(measured.inputs.begin(), measured.inputs.end(),
                  [](auto& input) { return input.power.peak_power > 1e60; }))
    warnings.push_back(
        fmt::format("its peak is above 600 dBFS; is {} the right format?", measured.description.format.name()));
  if (measured.interrupted) warnings.emplace_back("interrupted; this is the result so far");
  return warnings;
}

class StatsRun {
 public:
  explicit StatsRun(const StatsOptions& options) : options_(options) {}

  void measure_file(const std::string& file) {
    reporting_errors(file, [&] {
      for (const io::Location& location : io::locate(file)) {
        if (!is_interrupted()) reporting_errors(location.name, [&] { measure_recording(location); });
      }
    });
  }

  [[nodiscard]] bool is_interrupted() const { return *options_.recording.stop; }
  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] std::span<const Measured> plotted() const { return plotted_; }

 private:
  template <class Work>
  void reporting_errors(const std::string& name, Work work) {
    try {
      work();
    } catch (const Error& error) {
      print_error(
          fmt::format("{}: {}", name, is_interrupted() ? "interrupted before the first sample" : error.what()));
      failed_ = true;
    }
  }

  void measure_recording(const io::Location& location) {
    io::Recording recording(io::open_contents(location, options_.recording), options_.recording);
    const std::size_t inputs = recording.description().inputs;
    if (inputs > kMostInputs) io::fail("it has {} inputs, and the limit is {}", inputs, kMostInputs);
    if (recording.description().format.bits == 4) io::fail("4-bit samples are for `argand correlate` only");
    if (options_.ccdf && inputs > kMostCcdfInputs)
      io::fail("it has {} inputs, and --ccdf takes up to {}", inputs, kMostCcdfInputs);
    const bool plot = options_.plot && plotted_inputs_ + inputs <= kMostPlottedInputs;

    Measured measured = measure(location.name, recording, options_.how, options_.ccdf || plot);
    measured.interrupted = is_interrupted();
    const io::Warnings warnings = warnings_about(measured, recording);
    if (!options_.json && std::exchange(printed_, true)) fmt::print("\n");
    flush_output();
    for (const std::string& warning : warnings)
      print_error(fmt::format("{}: warning: {}", location.name, warning));
    options_.json ? print_stats_json(measured, options_.ccdf, warnings)
                  : print_stats_text(measured, options_.ccdf);
    flush_output();

    if (options_.plot && !plot)
      io::fail("it is left out of the plot, which takes up to {} inputs in all", kMostPlottedInputs);
    if (!plot) return;
    plotted_inputs_ += inputs;
    plotted_.push_back(std::move(measured));
  }

  const StatsOptions& options_;
  std::vector<Measured> plotted_;
  std::size_t plotted_inputs_ = 0;
  bool printed_ = false;
  bool failed_ = false;
};

}  // namespace

int stats(StatsOptions options) {
  options.recording.stop = &catch_interrupts();
  std::optional<OutputFile> plot;
  if (options.plot) plot.emplace(*options.plot);

  StatsRun run(options);
  for (const std::string& file : options.files) {
    if (!run.is_interrupted()) run.measure_file(file);
  }
  if (plot && !run.plotted().empty()) {
    plot->write(plot_stats(run.plotted()));
    plot->commit();
  }
  return run.is_interrupted() ? kInterrupted : run.has_failed() ? kFailed : 0;
}

}  // namespace argand::cli
