// At each lag, the ambiguity is a Fourier transform of the products x[t + k] * conj(y[t]). Where only a narrow
// band of it is wanted, the products can be filtered and decimated first. Each output of that filter is the
// correlation of one weighted segment of `y`, which gives all the lags at once. The filter is Kaiser's window,
// whose droop is known and is divided out, as in a non-uniform FFT.
#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

#include "argand/complex.hpp"
#include "argand/fft.hpp"
#include "argand/matrix.hpp"
#include "argand/modulation.hpp"
#include "argand/window.hpp"
#include "core/elements.hpp"
#include "cpu/float_rows.hpp"
#include "cpu/threads.hpp"
#include "kernels/convolution/block_transform.hpp"
#include "kernels/convolution/padded_signal.hpp"
#include "kernels/delay/ambiguity.hpp"

namespace argand::delay {
namespace {

/// With these, and segments at twice the rate that the band needs, aliases stay near 1e-6.
constexpr std::size_t kHopsInSegment = 7;
constexpr double kKaiserBeta = 16.25;
/// So many segments reach the first sample from before it.
constexpr std::size_t kEarlySegments = kHopsInSegment / 2;
/// Lags are taken in strips, so that the segments' results take no more than this.
constexpr std::size_t kMostCells = std::size_t{1} << 23;
/// Segments that a transform can't tell apart are summed in float.
constexpr std::size_t kMostFolds = 32;
constexpr std::size_t kFrequenciesInProduct = 96;

/// The sizes that follow from a plan.
struct Segments {
  Segments(const AmbiguityJob& job, const SegmentPlan& plan)
      : length(plan.hop == 1 ? 1 : (kHopsInSegment * plan.hop + 1) / 2 * 2),
        early(plan.hop == 1 ? 0 : kEarlySegments),
        count((job.y.size() - 1 + length / 2) / plan.hop + 1 + early),
        rows(plan.grid == 0 ? count : plan.grid / plan.hop),
        strips((job.lags - 1) / std::max<std::size_t>(1, kMostCells / rows) + 1),
        strip((job.lags - 1) / strips + 1),
        transform_size(std::max(least_block_size(), std::bit_ceil(strip))) {
    for (std::size_t size = transform_size; size < 2 * (length + strip); size *= 2) {
      if (nanoseconds_each(size) < nanoseconds_each(transform_size)) transform_size = size;
    }
  }

  [[nodiscard]] double nanoseconds_each(std::size_t size) const {
    if (length == 1) return 10 + 0.4 * static_cast<double>(strip);
    const std::size_t blocks = (length - 1) / (size - strip + 1) + 1;
    return static_cast<double>(2 * blocks + 1) * transform_nanoseconds(size);
  }

  std::size_t length;
  std::size_t early;
  std::size_t count;
  std::size_t rows;  ///< Segment s, counted from `-early`, goes in row s modulo this.
  std::size_t strips;
  std::size_t strip;
  std::size_t transform_size;
};

double nanoseconds_of(const AmbiguityJob& job, const SegmentPlan& plan) {
  const Segments segments(job, plan);
  if (segments.rows > kMostCells || segments.count > kMostFolds * segments.rows) return INFINITY;
  const auto lags = static_cast<double>(job.lags);
  const double correlating = static_cast<double>(segments.count * segments.strips) *
                             segments.nanoseconds_each(segments.transform_size);
  const double slowness = std::has_single_bit(segments.rows) ? 3 : 6;
  const double transforming = plan.grid != 0 ? slowness * lags * transform_nanoseconds(segments.rows)
                                             : static_cast<double>(job.frequencies.size() * segments.rows) *
                                                   (0.12 * lags + 3 * static_cast<double>(segments.strips));
  return 20 * static_cast<double>(segments.length) + correlating + transforming;
}

/// The n for which the frequencies differ by multiples of 1 / n, or 0 if their first step shows none.
std::size_t grid_of(const AmbiguityJob& job) {
  const double grid = std::round(1 / std::abs(std::remainder(job.frequencies[1] - job.frequencies[0], 1.0)));
  if (!(grid <= 0x1p32)) return 0;
  const auto is_on_grid = [&](double frequency) {
    const double steps = (frequency - job.frequencies[0]) * grid;
    return std::abs(steps - std::rint(steps)) <= job.frequency_tolerance() * grid;
  };
  return std::ranges::all_of(job.frequencies, is_on_grid) ? static_cast<std::size_t>(grid) : 0;
}

class SegmentedAmbiguity {
 public:
  SegmentedAmbiguity(const AmbiguityJob& job, const SegmentPlan& plan, Execution how)
      : job_(job),
        plan_(plan),
        segments_(job, plan),
        how_(how),
        y_(job.y),
        transform_(segments_.transform_size),
        weights_(plan.hop == 1 ? std::vector{1.0F} : Window::kaiser(kKaiserBeta).weights(segments_.length)),
        weight_sum_(std::accumulate(weights_.begin(), weights_.end(), 0.0)) {
    if (plan.centre == 0) return;
    centred_.resize(y_.size());
    Oscillator(plan.centre).shift(y_, centred_);
    y_ = centred_;
  }

  void run() const {
    std::vector<cf32> memory(segments_.rows * segments_.strip);
    const std::optional<Fft> fft = plan_.grid == 0 ? std::nullopt : std::optional(Fft(segments_.rows));
    for (std::size_t done = 0; done < job_.lags; done += segments_.strip) {
      const std::size_t lags = std::min(segments_.strip, job_.lags - done);
      const std::span<cf32> rows = std::span(memory).first(segments_.rows * lags);
      correlate_segments(job_.first_lag + static_cast<std::ptrdiff_t>(done), lags, rows);
      if (fft) {
        fft->forward(rows, rows, {.stride = lags}, how_);
        take_bins(rows, done, lags);
      } else {
        sum_at_each_frequency(rows, done, lags);
      }
    }
  }

 private:
  void correlate_segments(std::ptrdiff_t first_lag, std::size_t lags, std::span<cf32> rows) const {
    const std::size_t size = transform_.size();
    const unsigned threads = cpu::thread_count(how_, y_.size() / cpu::kLeastSamplesInTask);
    cpu::FloatRows scratch(threads, 6 * size + transform_.work_floats());
    cpu::parallel_for(threads, threads, [&](std::size_t thread) {
      const std::span spare(reinterpret_cast<cf32*>(scratch[thread]), lags);
      for (std::size_t k = segments_.rows * thread / threads; k < segments_.rows * (thread + 1) / threads;
           ++k) {
        const std::span<cf32> row = rows.subspan(k * lags, lags);
        const std::size_t first = (k + segments_.early) % segments_.rows;
        if (first >= segments_.count) std::ranges::fill(row, 0);
        for (std::size_t segment = first; segment < segments_.count; segment += segments_.rows) {
          correlate_segment(middle_of(segment), first_lag, segment == first ? row : spare, scratch[thread]);
          if (segment != first) add(row, spare, row);
        }
      }
    });
  }

  [[nodiscard]] std::ptrdiff_t middle_of(std::size_t segment) const {
    return static_cast<std::ptrdiff_t>((segment - segments_.early) * plan_.hop);
  }

  /// `out` may be the start of `scratch`.
  void correlate_segment(std::ptrdiff_t middle, std::ptrdiff_t first_lag, std::span<cf32> out,
                         float* scratch) const {
    const cpu::PaddedSignal x{SampleArray::of(job_.x)};
    if (plan_.hop == 1) {
      const auto* const xs = reinterpret_cast<const cf32*>(x.read(middle + first_lag, out.size(), scratch));
      return scale(std::span(xs, out.size()), std::conj(y_[middle]), out);
    }
    const std::size_t size = transform_.size();
    const std::span block(reinterpret_cast<cf32*>(scratch), size);
    float* const x_spectrum = scratch + 2 * size;
    float* const sum = scratch + 4 * size;
    float* const work = scratch + 6 * size;

    const std::ptrdiff_t start = middle - static_cast<std::ptrdiff_t>(segments_.length / 2);
    const std::ptrdiff_t end = std::min(start + std::ssize(weights_), std::ssize(y_));
    const std::ptrdiff_t step = std::ssize(block) - std::ssize(out) + 1;
    std::fill_n(sum, 2 * size, 0);
    for (std::ptrdiff_t t = std::max<std::ptrdiff_t>(start, 0); t < end; t += step) {
      transform_.forward({x.read(t + first_lag, size, scratch)}, x_spectrum, work);
      const auto count = static_cast<std::size_t>(std::min(step, end - t));
      multiply(y_.subspan(t, count), std::span(weights_).subspan(t - start, count), block.first(count));
      std::fill(scratch + 2 * count, scratch + 2 * size, 0);
      transform_.add_conj_product(x_spectrum, {scratch}, sum, work);
    }
    transform_.inverse(sum, {out.size(), reinterpret_cast<float*>(out.data())}, work);
  }

  /// What undoes the window's gain that far from the centre, and the gain of the unscaled transforms.
  [[nodiscard]] double correction(double offset) const {
    if (plan_.hop == 1) return 1;
    const double angle = std::numbers::pi * static_cast<double>(segments_.length) * offset;
    const double root = std::sqrt(kKaiserBeta * kKaiserBeta - angle * angle);
    const double gain = weight_sum_ * std::exp(root - kKaiserBeta) * kKaiserBeta / root;
    return static_cast<double>(plan_.hop) / (gain * static_cast<double>(transform_.size()));
  }

  void take_bins(std::span<const cf32> bins, std::size_t done, std::size_t lags) const {
    const auto count = static_cast<std::int64_t>(segments_.rows);
    for (std::size_t f = 0; f < job_.frequencies.size(); ++f) {
      const double offset = job_.frequencies[f] - plan_.centre;
      const std::int64_t bin = std::llrint(offset * static_cast<double>(plan_.grid)) % count;
      scale(bins.subspan(static_cast<std::size_t>(bin < 0 ? bin + count : bin) * lags, lags),
            static_cast<float>(correction(offset)), job_.row(f).subspan(done, lags));
    }
  }

  void sum_at_each_frequency(std::span<const cf32> rows, std::size_t done, std::size_t lags) const {
    const std::size_t count = segments_.rows;
    std::vector<cf32> phasors;
    std::vector<cf32> sums;
    for (std::size_t first = 0; first < job_.frequencies.size(); first += kFrequenciesInProduct) {
      const std::size_t frequencies = std::min(kFrequenciesInProduct, job_.frequencies.size() - first);
      phasors.resize(frequencies * count);
      sums.resize(frequencies * lags);
      for (std::size_t f = 0; f < frequencies; ++f) {
        const double offset = job_.frequencies[first + f] - plan_.centre;
        const double radians = -2 * std::numbers::pi * offset;
        const cf64 step = std::polar(1.0, radians * static_cast<double>(plan_.hop));
        cf64 phasor = std::polar(correction(offset), radians * static_cast<double>(middle_of(0)));
        for (std::size_t segment = 0; segment < count; ++segment) {
          const std::size_t row = segment - segments_.early + (segment < segments_.early ? count : 0);
          phasors[f * count + row] = cf32(phasor);
          phasor = reference::complex_product(phasor, step);
        }
      }
      matrix_multiply({phasors, frequencies, count}, {rows, count, lags}, sums, {}, how_);
      for (std::size_t f = 0; f < frequencies; ++f)
        std::copy_n(&sums[f * lags], lags, &job_.row(first + f)[done]);
    }
  }

  const AmbiguityJob& job_;
  SegmentPlan plan_;
  Segments segments_;
  Execution how_;
  std::vector<cf32> centred_;
  std::span<const cf32> y_;
  cpu::BlockTransform transform_;
  std::vector<float> weights_;
  double weight_sum_;
};

}  // namespace

std::optional<SegmentPlan> plan_segments(const AmbiguityJob& job) {
  if (job.frequencies.size() < 2) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(job.frequencies);
  // A longer hop would save little, and sum too many blocks in float.
  const auto longest_hop =
      static_cast<double>(std::min(job.y.size(), std::max<std::size_t>(1024, 4 * job.lags)));
  const auto most_hop = [&, low = low, high = high](double centre) {
    return static_cast<std::size_t>(std::min(longest_hop, 0.25 / std::max(high - centre, centre - low)));
  };

  std::optional<SegmentPlan> best;
  const auto consider = [&](SegmentPlan plan) {
    plan.nanoseconds = nanoseconds_of(job, plan);
    if (!best || plan.nanoseconds < best->nanoseconds) best = plan;
  };
  const double middle = (low + high) / 2;
  // A shorter hop may fit its segments into a smaller transform.
  for (std::size_t hop = most_hop(middle); hop > std::max<std::size_t>(1, most_hop(middle) / 3);
       hop -= hop / 8 + 1)
    consider({middle, hop, 0, 0});
  if (const std::size_t grid = grid_of(job); grid != 0) {
    const auto steps = static_cast<double>(grid);
    const double centre = low + std::round((middle - low) * steps) / steps;
    std::size_t hop = std::clamp<std::size_t>(most_hop(centre), 1, grid);
    while (grid % hop != 0) --hop;
    consider({centre, hop, grid, 0});
    consider({centre, 1, grid, 0});
  }
  return best;
}

void by_segments(const AmbiguityJob& job, const SegmentPlan& plan, Execution how) {
  SegmentedAmbiguity(job, plan, how).run();
}

}  // namespace argand::delay
