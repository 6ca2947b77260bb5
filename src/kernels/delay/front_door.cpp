#include <bit>
#include <numbers>

#include "argand/fft.hpp"
#include "argand/maths.hpp"
#include "argand/modulation.hpp"
#include "argand/power.hpp"
#include "argand/real.hpp"
#include "core/stream_checks.hpp"
#include "kernels/convert/samples.hpp"
#include "kernels/delay/ambiguity.hpp"
#include "kernels/delay/peak.hpp"
#include "kernels/delay/shift_search.hpp"

namespace argand {
namespace delay {
namespace {

constexpr std::size_t kMostReshapedSamples = std::size_t{1} << 26;
constexpr std::size_t kMostShifts = std::size_t{1} << 22;
constexpr std::size_t kMostSearchedCells = std::size_t{1} << 34;

void check_signals(const char* function, SampleArray x, SampleArray y, std::size_t max_lag, double sample_rate,
                   Execution how) {
  const std::string start = "argand::" + std::string(function);
  if (x.size == 0 || y.size == 0) throw SizeError(start + (x.size == 0 ? ": `x` is empty" : ": `y` is empty"));
  if (max_lag >= std::size_t{1} << 25) throw SizeError(start + ": `max_lag` must be less than 2^25");
  check_positive(function, "sample_rate", sample_rate);
  require_cpu(function, how, x.data, y.data);
}

/// A signal as cf32, copied only if it must be.
class ComplexSignal {
 public:
  explicit ComplexSignal(SampleArray given) : was_real_(given.is_real()) {
    if (given.holds_floats(2)) {
      samples_ = {reinterpret_cast<const cf32*>(given.data), given.size};
      return;
    }
    copy_.resize(given.size);
    cpu::copy_scaled(given, 2, reinterpret_cast<float*>(copy_.data()));
    samples_ = copy_;
  }

  [[nodiscard]] std::span<const cf32> samples() const { return samples_; }

  /// Flattens its spectrum, or takes the negative frequencies out of a real signal, or both.
  void reshape(bool whitens, bool needs_analytic, Execution how) {
    const bool drops_half = needs_analytic && was_real_;
    if (!whitens && !drops_half) return;
    const std::size_t size = samples_.size();
    std::vector<cf32> bins(std::bit_ceil(size));
    std::ranges::copy(samples_, bins.begin());
    const std::size_t edge = whitens ? size / 16 : 0;
    taper(std::span(bins).first(size), edge);
    const Fft fft(bins.size());
    fft.forward(bins, bins, {}, how);
    if (whitens) flatten(bins);
    if (drops_half) std::ranges::fill(std::span(bins).last(bins.size() / 2), 0);
    fft.inverse(bins, bins, {.norm = FftNorm::ortho}, how);
    // Flattening has raised the tapers' own spectrum, which would match the other signal's.
    std::fill_n(bins.data(), edge, 0);
    std::fill_n(bins.data() + size - edge, edge, 0);
    copy_ = std::move(bins);
    samples_ = std::span(copy_).first(size);
  }

  void shift(double frequency) {
    copy_.resize(std::max(copy_.size(), samples_.size()));
    Oscillator(frequency).shift(samples_, std::span(copy_).first(samples_.size()));
    samples_ = std::span(copy_).first(samples_.size());
  }

  [[nodiscard]] std::vector<float> real_parts() const {
    std::vector<float> parts(samples_.size());
    std::ranges::transform(samples_, parts.begin(), [](cf32 sample) { return sample.real(); });
    return parts;
  }

 private:
  /// Sharp ends would spread a strong band over the weak ones.
  static void taper(std::span<cf32> samples, std::size_t length) {
    for (std::size_t k = 0; k < length; ++k) {
      const float place = (static_cast<float>(k) + 0.5F) / static_cast<float>(length);
      const float weight = place * place * place * (10 + place * (6 * place - 15));
      samples[k] *= weight;
      samples[samples.size() - 1 - k] *= weight;
    }
  }

  static void flatten(std::span<cf32> bins) {
    constexpr std::size_t kPiece = 2048;
    // Bins 60 dB below the mean are not raised all the way, since they hold mostly what the ends have spread.
    const auto floor = static_cast<float>(1e-3 * std::sqrt(power_stats(bins).mean_power));
    const std::vector<float> least(kPiece, std::max(floor, std::numeric_limits<float>::min()));
    float room[kPiece];
    for (std::size_t first = 0; first < bins.size(); first += kPiece) {
      const std::span<cf32> piece = bins.subspan(first, std::min(kPiece, bins.size() - first));
      const std::span<float> sizes(room, piece.size());
      abs(piece, sizes);
      max(sizes, std::span(least).first(sizes.size()), sizes);
      divide(piece, sizes, piece);
    }
  }

  bool was_real_;
  std::vector<cf32> copy_;
  std::span<const cf32> samples_;
};

void check_search_size(const ShiftGrid& grid, std::size_t lags) {
  if (grid.size() <= kMostShifts && grid.size() * lags <= kMostSearchedCells) return;
  throw SizeError("argand::find_delay: the search has " + std::to_string(grid.size()) + " shifts at " +
                  std::to_string(lags) + " lags, but may have up to 2^22 shifts and 2^34 cells in all");
}

}  // namespace
}  // namespace delay

void cross_ambiguity(SampleSpan x, SampleSpan y, std::size_t max_lag, std::span<const double> frequencies,
                     std::span<cf32> out, double sample_rate, Execution how) {
  constexpr CallNames kCall{"cross_ambiguity", "(x, y, max_lag, frequencies, out)"};
  const SampleArray first = SampleArray::of(x), second = SampleArray::of(y);
  delay::check_signals(kCall.kernel, first, second, max_lag, sample_rate, how);
  require_cpu(kCall.kernel, how, frequencies.data(), out.data());
  const std::size_t lags = 2 * max_lag + 1;
  if (out.size() != frequencies.size() * lags)
    throw_wrong_size(kCall.kernel, "out", out.size(), frequencies.size() * lags);
  if (overlap(first.bytes(), out)) throw_overlap(kCall, {4}, {0});
  if (overlap(second.bytes(), out)) throw_overlap(kCall, {4}, {1});
  if (overlap(frequencies, out)) throw_overlap(kCall, {4}, {3});
  std::vector<double> cycles;
  cycles.reserve(frequencies.size());
  for (const double frequency : frequencies) {
    if (!std::isfinite(frequency)) throw_bad_value(kCall, "`frequencies` must be finite");
    cycles.push_back(std::remainder(frequency, sample_rate) / sample_rate);
  }
  if (cycles.empty()) return;
  const delay::ComplexSignal later(first), earlier(second);
  delay::ambiguity(
      {later.samples(), earlier.samples(), -static_cast<std::ptrdiff_t>(max_lag), lags, cycles, out.data()},
      how);
}

Delay find_delay(SampleSpan x, SampleSpan y, std::size_t max_lag, const DelayOptions& options, Execution how) {
  using namespace delay;
  const SampleArray first = SampleArray::of(x), second = SampleArray::of(y);
  check_signals("find_delay", first, second, max_lag, options.sample_rate, how);
  if (!(options.max_shift >= 0 && options.max_shift <= options.sample_rate / 2))
    throw_bad_argument("find_delay", "`max_shift` must be from 0 to half the sample rate");
  const bool shifts = options.max_shift > 0;
  if ((options.whiten || shifts) && std::max(first.size, second.size) > kMostReshapedSamples)
    throw SizeError("argand::find_delay: with `whiten` or `max_shift`, a signal may have up to 2^26 samples");
  const ShiftGrid grid(std::min(first.size, second.size), options.max_shift / options.sample_rate);
  const std::size_t lags = 2 * max_lag + 1;
  check_search_size(grid, lags);
  if (options.surface != nullptr) *options.surface = {};

  const auto last_lag = static_cast<std::ptrdiff_t>(max_lag);
  PeakSearch search{first, second, -last_lag, last_lag, static_cast<double>(grid.size() * lags)};
  if (!options.whiten && !shifts && x.type() == y.type()) return find_peak(search, options.surface, how);

  ComplexSignal later(first), earlier(second);
  for (ComplexSignal* signal : {&later, &earlier}) signal->reshape(options.whiten, shifts, how);
  if (first.is_real() && second.is_real() && !shifts) {
    const std::vector<float> xs = later.real_parts(), ys = earlier.real_parts();
    search.x = SampleArray::of(std::span(xs));
    search.y = SampleArray::of(std::span(ys));
    return find_peak(search, options.surface, how);
  }
  Cell cell{0, 0};
  if (shifts) {
    cell = strongest_cell(later.samples(), earlier.samples(), max_lag, grid, options.surface, how);
    earlier.shift(cell.shift);
    // A wide peak's largest sample may move a little with the finer shift.
    constexpr std::ptrdiff_t kSlack = 16;
    search.first_lag = std::max(-last_lag, cell.lag - kSlack);
    search.last_lag = std::min(last_lag, cell.lag + kSlack);
  }
  search.x = SampleArray::of(later.samples());
  search.y = SampleArray::of(earlier.samples());
  Delay found = find_peak(search, options.surface, how);
  if (shifts) found.frequency_shift = std::isnan(found.delay) ? NAN : cell.shift * options.sample_rate;
  return found;
}

}  // namespace argand
