#include "correlate_voltages.hpp"

#include <algorithm>
#include <utility>

#include "argand/complex.hpp"
#include "argand/convert.hpp"
#include "io/spectrum_summary.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

bool has_real_voltages(const io::Receivers& receivers) {
  const io::Description& first = receivers.descriptions().front();
  for (const io::Description& other : receivers.descriptions()) {
    if (other.format.complex != first.format.complex)
      fail("--fft needs voltages of one kind, but {} is {} and {} is not", first.name,
           first.format.complex ? "complex" : "real", other.name);
  }
  return !first.format.complex;
}

FxOptions fx_options(const CorrelateOptions& options, const io::Receivers& receivers) {
  for (const auto& [flag, list] :
       {std::pair("--delays", &options.fx.delays), {"--delay-rates", &options.fx.delay_rates}}) {
    if (!list->empty() && list->size() != receivers.inputs())
      fail("{} has {} numbers, but there are {} inputs", flag, list->size(), receivers.inputs());
  }
  FxOptions fx = options.fx;
  fx.is_real = has_real_voltages(receivers);
  if (options.taps_per_channel > 1) fx.taps = polyphase_taps(*options.fft, options.taps_per_channel, fx.window);
  return fx;
}

}  // namespace

std::size_t VoltageCorrelator::channels_for(const CorrelateOptions& options, const io::Receivers& receivers) {
  return receivers.channels() * (has_real_voltages(receivers) ? *options.fft / 2 + 1 : *options.fft);
}

double VoltageCorrelator::working_bytes(const CorrelateOptions& options, const io::Receivers& receivers) {
  const auto segment = static_cast<double>(receivers.inputs() * *options.fft * sizeof(cf32));
  const double block = std::min(512 * segment, std::max(64e6, 16 * segment));
  const std::vector<double>& delays = options.fx.delays;
  const double spread = delays.empty() ? 0 : std::ranges::max(delays) - std::ranges::min(delays);
  return static_cast<double>(receivers.channels()) *
         (block + 1.2 * spread * static_cast<double>(receivers.inputs() * sizeof(cf32)) +
          3 * static_cast<double>(options.taps_per_channel) * segment);
}

VoltageCorrelator::VoltageCorrelator(const CorrelateOptions& options, const io::Receivers& receivers)
    : segments_in_integration_(options.integrate.value_or(UINT64_MAX) / *options.fft) {
  if (options.integrate && *options.integrate % *options.fft != 0) {
    throw ArgumentError(fmt::format("--integrate must be a multiple of --fft, such as {}",
                                    std::max<std::uint64_t>(segments_in_integration_, 1) * *options.fft));
  }
  io::Description band = receivers.descriptions().front();
  band.sample_rate = receivers.sample_rate();
  frequencies_ = io::bin_frequencies(band, *options.fft);
  FxOptions fx = fx_options(options, receivers);
  const std::size_t bins = frequencies_.size() / receivers.channels();
  const double middle = (frequencies_.front() + frequencies_[frequencies_.size() - bins]) / 2;
  const double signed_rate = std::copysign(band.sample_rate.value_or(1), band.channel_spacing.value_or(1));
  correlators_.reserve(receivers.channels());
  for (std::size_t channel = 0; channel < receivers.channels(); ++channel) {
    // Each of a recording's channels was mixed down from a carrier of its own.
    fx.carrier =
        (options.fx.carrier * std::abs(signed_rate) + frequencies_[channel * bins] - middle) / signed_rate;
    correlators_.emplace_back(receivers.inputs(), *options.fft, fx, options.how);
    // Negative delays may end some segments before the samples start, and those are in no integration.
    while (correlators_.back().until_segments(1) == 0) {
      std::uint64_t empty = 1;
      while (correlators_.back().until_segments(2 * empty) == 0) empty *= 2;
      fx.first_segment += empty;
      correlators_.back() = FxCorrelator(receivers.inputs(), *options.fft, fx, options.how);
    }
  }
  samples_passed_over_ = fx.first_segment * *options.fft;
}

std::uint64_t VoltageCorrelator::until_full() const {
  const FxCorrelator& first = correlators_.front();
  return first.until_segments(segments_in_integration_ - std::min(first.segments(), segments_in_integration_));
}

SampleSpan VoltageCorrelator::floats_of(const io::ReceiverBlock& block, std::size_t channel) {
  const SampleLayout& layout = block.layout;
  const std::size_t count = layout.times * layout.inputs;
  const auto as_floats = [&]<class Sample>(std::span<const Sample> x) -> std::span<const cf32> {
    x = x.subspan(channel * layout.channel_stride);
    std::vector<Sample> gathered;
    if (layout.input_stride != 1 || layout.time_stride != layout.inputs) {
      gathered.resize(count);
      for (std::size_t t = 0; t < layout.times; ++t) {
        for (std::size_t i = 0; i < layout.inputs; ++i)
          gathered[t * layout.inputs + i] = x[t * layout.time_stride + i * layout.input_stride];
      }
      x = gathered;
    }
    if constexpr (std::is_same_v<Sample, cf32>) {
      if (gathered.empty()) return x.first(count);
      complex_ = std::move(gathered);
    } else {
      complex_.resize(count);
      // The receivers keep only those integers whose zero is a whole number.
      convert(x.first(count), complex_, {std::ceil(default_scaling<Sample>.zero), 1});
    }
    return complex_;
  };
  const std::span<const cf32> samples = std::visit(as_floats, block.samples);
  if (!correlators_.front().options().is_real) return samples;
  real_.resize(count);
  real(samples, real_);
  return real_;
}

void VoltageCorrelator::add(const io::ReceiverBlock& block) {
  std::vector<FlaggedTimes> flags;
  flags.reserve(block.gaps.size());
  for (const io::Gap& gap : block.gaps) flags.push_back({gap.first_time, gap.times, gap.input});
  for (std::size_t channel = 0; channel < correlators_.size(); ++channel)
    correlators_[channel].add(floats_of(block, channel), flags);
}

void VoltageCorrelator::take(Visibilities& sums) {
  const FxCorrelator& first = correlators_.front();
  const std::size_t each = first.channels() * matrix_size(first.inputs(), MatrixForm::lower_triangle);
  const std::size_t overhang = std::max(first.options().taps.size(), first.size()) - first.size();
  sums.first_sample += std::exchange(samples_passed_over_, 0);
  sums.channels = frequencies_.size();
  sums.samples = first.segments() * first.size();
  sums.middle = static_cast<double>(sums.first_sample) + static_cast<double>(sums.samples + overhang) / 2;
  sums.counts = first.counts(MatrixForm::lower_triangle);
  sums.frequencies = frequencies_;
  sums.triangles.resize(correlators_.size() * each);
  for (std::size_t channel = 0; channel < correlators_.size(); ++channel) {
    correlators_[channel].result(std::span(sums.triangles).subspan(channel * each, each),
                                 MatrixForm::lower_triangle);
    correlators_[channel].clear();
  }
}

}  // namespace argand::cli
