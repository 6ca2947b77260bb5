// The choice of a method, and the two that take one frequency at a time.
#include "kernels/delay/ambiguity.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "argand/complex.hpp"
#include "argand/convolution.hpp"
#include "argand/fft.hpp"
#include "argand/modulation.hpp"
#include "cpu/float_rows.hpp"
#include "kernels/convolution/block_transform.hpp"

namespace argand::delay {
namespace {

std::size_t farthest_lag(const AmbiguityJob& job) {
  return static_cast<std::size_t>(
      std::max(-job.first_lag, job.first_lag + static_cast<std::ptrdiff_t>(job.lags) - 1));
}

double shifting_nanoseconds(const AmbiguityJob& job) {
  const std::size_t history = 2 * farthest_lag(job);
  const std::size_t size = cpu::cheapest_transform_size(history, job.y.size());
  const std::size_t blocks = job.y.size() / (size - history) + 3;
  return static_cast<double>(job.frequencies.size() * blocks) * 2.5 * transform_nanoseconds(size);
}

/// For a few frequencies of long signals.
void by_shifting(const AmbiguityJob& job, Execution how) {
  const std::size_t max_lag = farthest_lag(job);
  std::vector<cf32> shifted(job.y.size());
  std::vector<cf32> sums(2 * max_lag + 1);
  for (std::size_t f = 0; f < job.frequencies.size(); ++f) {
    Oscillator(job.frequencies[f]).shift(job.y, shifted);
    cross_correlate(job.x, shifted, max_lag, sums, how);
    std::copy_n(&sums[max_lag + job.first_lag], job.lags, job.row(f).begin());
  }
}

/// For lags that reach about as far as the signals. A shift by whole bins only moves a spectrum along, so the
/// frequencies that leave the same fraction of a bin share one transform of `y`.
class WholeTransforms {
 public:
  explicit WholeTransforms(const AmbiguityJob& job)
      : job_(job), size_(std::bit_ceil(std::max(job.x.size(), job.y.size()) + farthest_lag(job))) {
    size_ = std::max(size_, std::bit_ceil(job.lags));
    const auto bins = static_cast<double>(size_);
    const double tolerance = job.frequency_tolerance() * bins;
    shifts_.reserve(job.frequencies.size());
    for (std::size_t f = 0; f < job.frequencies.size(); ++f) {
      const double whole = std::floor(job.frequencies[f] * bins + tolerance / 2);
      const auto bin = static_cast<std::size_t>(static_cast<std::ptrdiff_t>(whole)) & (size_ - 1);
      shifts_.push_back({job.frequencies[f] * bins - whole, bin, f, false});
    }
    std::ranges::stable_sort(shifts_, {}, &Shift::fraction);
    double last = -1;
    for (Shift& shift : shifts_) {
      shift.needs_transform = shift.fraction - last > tolerance;
      if (shift.needs_transform) last = shift.fraction;
    }
  }

  [[nodiscard]] double nanoseconds() const {
    if (size_ > Fft::kMostSize) return INFINITY;
    const auto transforms = shifts_.size() + std::ranges::count(shifts_, true, &Shift::needs_transform) + 4;
    return static_cast<double>(transforms) * 1.5 * transform_nanoseconds(size_);
  }

  void run(Execution how) const {
    const Fft fft(size_);
    cpu::FloatRows memory(4, 2 * size_);
    const auto array = [&](std::size_t row) { return std::span(reinterpret_cast<cf32*>(memory[row]), size_); };
    const std::span<cf32> x = array(0), y = array(1), product = array(2), sums = array(3);
    std::ranges::copy(job_.x, x.begin());
    // The first lag comes out first.
    std::rotate(x.begin(), x.begin() + static_cast<std::ptrdiff_t>(job_.first_lag & (size_ - 1)), x.end());
    fft.forward(x, x, {.norm = FftNorm::forward}, how);

    for (const Shift& shift : shifts_) {
      if (shift.needs_transform) {
        Oscillator(shift.fraction / static_cast<double>(size_)).shift(job_.y, product.first(job_.y.size()));
        std::ranges::fill(product.subspan(job_.y.size()), 0);
        fft.forward(product, y, {}, how);
      }
      const std::size_t rest = size_ - shift.bin;
      multiply_conj(x.first(shift.bin), y.last(shift.bin), product.first(shift.bin));
      multiply_conj(x.last(rest), y.first(rest), product.last(rest));
      fft.inverse(product, sums, {.norm = FftNorm::forward}, how);
      std::ranges::copy(sums.first(job_.lags), job_.row(shift.row).begin());
    }
  }

 private:
  struct Shift {
    double fraction;
    std::size_t bin;
    std::size_t row;
    bool needs_transform;
  };

  const AmbiguityJob& job_;
  std::size_t size_;
  std::vector<Shift> shifts_;
};

}  // namespace

void ambiguity(const AmbiguityJob& whole_job, Execution how) {
  // Samples that meet none of the other signal are left out.
  AmbiguityJob job = whole_job;
  job.x = job.x.first(std::min(job.x.size(), job.y.size() + farthest_lag(job)));
  job.y = job.y.first(std::min(job.y.size(), job.x.size() + farthest_lag(job)));

  const double shifting = shifting_nanoseconds(job);
  const WholeTransforms whole(job);
  const std::optional<SegmentPlan> segments = plan_segments(job);
  if (segments && segments->nanoseconds < std::min(shifting, whole.nanoseconds()))
    return by_segments(job, *segments, how);
  if (whole.nanoseconds() < shifting) return whole.run(how);
  by_shifting(job, how);
}

}  // namespace argand::delay
