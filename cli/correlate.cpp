#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "advice.hpp"
#include "commands.hpp"
#include "correlate_output.hpp"
#include "correlate_voltages.hpp"
#include "recordings.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

/// Refuses what the library would read, but is more likely to be a mistake in the flags.
io::Receivers open_receivers(const std::vector<std::string>& files, const io::ReceiverOptions& options) try {
  const bool has_blocks = options.block_times > 1;
  if ((options.channels > 1 || has_blocks) && !options.recording.inputs && files.size() == 1)
    fail("{}: --channels and --block need --inputs too", files.front());
  io::Receivers receivers(files, options);
  for (const io::Description& description : receivers.descriptions()) {
    if (has_blocks && description.container != "raw")
      fail("{}: --block is for raw files, and this has a {} header", description.name, description.container);
  }
  if (receivers.inputs() == 1 && !options.recording.inputs)
    fail("{}: it has one input; give --inputs if it holds several, or name a file for each receiver",
         files.front());
  return receivers;
} catch (const io::ReadError& error) {
  throw Error(with_advice(error, options.recording));
}

/// The least of the machine's memory, the process's limit and its container's.
double memory_limit() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    bytes = std::min(bytes, container);
  return bytes;
}

std::size_t channels_of(const io::Receivers& receivers, const CorrelateOptions& options) {
  return options.fft ? VoltageCorrelator::channels_for(options, receivers) : receivers.channels();
}

void check_memory(const io::Receivers& receivers, const CorrelateOptions& options) {
  const std::size_t inputs = receivers.inputs();
  const std::size_t channels = channels_of(receivers, options);
  const double copies = 2 + (options.plot ? 1 : 0) + (options.fft ? 1 : 0);
  const double sums =
      copies * static_cast<double>(matrix_size(inputs, MatrixForm::lower_triangle)) * sizeof(cf64);
  const double json = options.json ? 96 + 48 * static_cast<double>(inputs) : 0;
  const double bytes = (sums + json) * static_cast<double>(channels) +
                       static_cast<double>(receivers.buffer_bytes()) +
                       (options.fft ? VoltageCorrelator::working_bytes(options, receivers) : 0);
  if (bytes <= 0.9 * memory_limit()) return;
  fail("{} inputs in {} channel{} need {} of memory, and there is {}", grouped(inputs), grouped(channels),
       channels == 1 ? "" : "s", with_prefix(bytes, "B"), with_prefix(memory_limit(), "B"));
}

cf64 as_complex(cf64 sum) { return sum; }
cf64 as_complex(cs64 sum) { return {static_cast<double>(sum.re), static_cast<double>(sum.im)}; }

/// `VoltageCorrelator`'s like, for samples that are correlated as they are.
template <class Sample>
class SampleCorrelator {
 public:
  SampleCorrelator(const CorrelateOptions& options, const io::Receivers& receivers)
      : options_(options), correlator_(receivers.inputs(), receivers.channels()) {}

  [[nodiscard]] std::uint64_t until_full() const {
    return options_.integrate.value_or(UINT64_MAX) - correlator_.times();
  }
  [[nodiscard]] bool is_empty() const { return correlator_.times() == 0; }
  void add(const io::ReceiverBlock& block) {
    correlator_.add(std::get<std::span<const Sample>>(block.samples), block.layout, options_.how);
  }
  void take(Visibilities& sums) {
    sums.channels = correlator_.channels();
    sums.samples = correlator_.times();
    sums.triangles.resize(correlator_.triangles().size());
    std::ranges::transform(correlator_.triangles(), sums.triangles.begin(),
                           [](auto sum) { return as_complex(sum); });
    correlator_.reset();
  }

 private:
  const CorrelateOptions& options_;
  Correlator<Sample> correlator_;
};

/// Sends each integration to every output that was asked for. Files change only in `finish`.
class Outputs {
 public:
  Outputs(const CorrelateOptions& options, const io::Receivers& receivers)
      : options_(options),
        receivers_(receivers),
        sums_{.inputs = receivers.inputs(), .first_sample = receivers.first_time()},
        invalid_(receivers.inputs()) {
    std::vector<std::size_t> shape{receivers.inputs(), receivers.inputs()};
    if (options.channel_axis || options.fft || receivers.channels() > 1)
      shape.insert(shape.begin(), channels_of(receivers, options));
    if (options.output && options.fft) axes_.emplace(*options.output, receivers, options.integrate.has_value());
    if (options.output) matrices_.emplace(*options.output, shape, options.integrate.has_value());
    if (options.plot) plot_file_.emplace(*options.plot);
  }

  void take(auto& correlator, const std::vector<std::uint64_t>& invalid) {
    const bool is_first = sums_.samples == 0;
    sums_.first_sample += sums_.samples;
    sums_.invalid = invalid;
    correlator.take(sums_);
    for (std::size_t input = 0; input < invalid.size(); ++input) invalid_[input] += invalid[input];
    const double unit = 1 / options_.full_scale() / options_.full_scale();
    for (cf64& sum : sums_.triangles) {
      sum *= unit;
      non_finite_ = non_finite_ || !std::isfinite(sum.real());
    }
    if (axes_) axes_->append(sums_);
    if (matrices_) matrices_->append(sums_);
    if (plot_file_) plot_.add(sums_);
    if (options_.json) {
      print_correlation_json(sums_, receivers_, options_.full_scale());
    } else {
      if (is_first) print_correlation_heading(receivers_, sums_.channels, options_.full_scale());
      print_correlation_text(sums_, receivers_);
    }
    flush_output();
  }

  void finish(std::vector<std::string> warnings) {
    if (options_.fft && sums_.samples == 0)
      fail("the samples end before their first segment does; give --fft, --taps or --delays less");
    if (const auto gaps = gap_warning(invalid_))
      warnings.push_back(
          *gaps + (options_.fft ? ", with the segments that they touch" : "; that lowers their coherences"));
    if (non_finite_)
      warnings.emplace_back("some samples are NaN or infinite, and so are the sums of their inputs");
    if (options_.integrate && sums_.samples < *options_.integrate)
      warnings.push_back(fmt::format("the last integration has only {} samples", grouped(sums_.samples)));
    for (const std::string& warning : warnings) print_error("warning: " + warning);
    if (plot_file_) plot_file_->write(plot_.document(receivers_.sample_rate()));
    if (matrices_) matrices_->commit();
    if (axes_) axes_->commit();
    if (plot_file_) plot_file_->commit();
  }

 private:
  const CorrelateOptions& options_;
  const io::Receivers& receivers_;
  Visibilities sums_;
  std::vector<std::uint64_t> invalid_;
  std::optional<MatrixFile> matrices_;
  std::optional<AxisFiles> axes_;
  std::optional<OutputFile> plot_file_;
  CorrelationPlot plot_;
  bool non_finite_ = false;
};

template <class AnyCorrelator>
void correlate_all(const CorrelateOptions& options, io::Receivers& receivers, Outputs& outputs) {
  AnyCorrelator correlator(options, receivers);
  std::vector<std::uint64_t> invalid(receivers.inputs());
  Progress progress(options.files.front(), receivers.estimated_length(), "samples");
  const auto end_integration = [&] {
    progress.hide();
    outputs.take(correlator, invalid);
    std::fill(invalid.begin(), invalid.end(), 0);
  };
  std::uint64_t done = 0;
  for (io::ReceiverBlock block = receivers.next(); block.layout.times > 0; block = receivers.next()) {
    for (std::size_t first = 0; first < block.layout.times;) {
      const io::ReceiverBlock part =
          block.slice(first, std::clamp<std::uint64_t>(correlator.until_full(), 1, block.layout.times - first));
      correlator.add(part);
      for (const io::Gap& gap : part.gaps) invalid[gap.input] += gap.times;
      first += part.layout.times;
      if (correlator.until_full() == 0) end_integration();
    }
    done += block.layout.times;
    progress.update(done);
  }
  if (!correlator.is_empty()) end_integration();
}

}  // namespace

int correlate(CorrelateOptions options) {
  for (const std::string& file : options.files) {
    if (std::error_code ignored;
        options.output && std::filesystem::equivalent(file, *options.output, ignored)) {
      throw ArgumentError(fmt::format("{} is an input, so it can't be the output", file));
    }
  }
  if (options.output) MatrixFile::check_replaceable(*options.output);
  const std::atomic<bool>& interrupted = catch_interrupts();
  options.receivers.recording.stop = &interrupted;
  io::Receivers receivers = open_receivers(options.files, options.receivers);
  check_memory(receivers, options);
  Outputs outputs(options, receivers);
  if (options.fft) {
    correlate_all<VoltageCorrelator>(options, receivers, outputs);
  } else {
    std::visit(
        [&]<class Sample>(std::span<const Sample> /*type*/) {
          correlate_all<SampleCorrelator<Sample>>(options, receivers, outputs);
        },
        receivers.sample_type());
  }

  std::vector<std::string> warnings = with_advice(receivers.warnings());
  if (interrupted) warnings.emplace_back("interrupted; this is the result so far");
  outputs.finish(warnings);
  return interrupted ? kInterrupted : 0;
}

}  // namespace argand::cli
