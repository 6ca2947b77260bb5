#include "kernels/delay/peak.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "argand/complex.hpp"
#include "argand/detection.hpp"
#include "argand/maths.hpp"
#include "argand/real.hpp"
#include "argand/reduce.hpp"
#include "core/elements.hpp"
#include "kernels/convolution/cpu_engines.hpp"
#include "kernels/convolution/padded_signal.hpp"

namespace argand::delay {
namespace {

/// The lags on each side of a peak that measure the noise, at the least, and for each lag in the peak.
constexpr std::ptrdiff_t kLeastNoiseReach = 256;
constexpr std::ptrdiff_t kNoiseReachInWidths = 32;
constexpr double kFalseAlarmChance = 1e-4;

/// The lags on each side that an interpolation takes in.
constexpr std::ptrdiff_t kRoughReach = 16;
constexpr std::ptrdiff_t kFineReach = 128;
/// Half a sample from a white signal's peak, 2 / pi of it is left.
constexpr float kLeastShareOfPeak = 0.6F;
constexpr std::size_t kMostCandidates = 16;

class Correlation {
 public:
  Correlation(const PeakSearch& search, std::ptrdiff_t max_lag, Execution how)
      : max_lag_(max_lag),
        parts_(search.x.type.parts),
        sums_((2 * max_lag + 1) * parts_),
        sizes_(2 * max_lag + 1) {
    cpu::cross_correlate({search.x, search.y, static_cast<std::size_t>(max_lag), sums_.data()}, how);
    if (parts_ == 1) {
      abs(sums_, sizes_);
    } else {
      abs(std::span(reinterpret_cast<const cf32*>(sums_.data()), sizes_.size()), sizes_);
    }
  }

  [[nodiscard]] std::ptrdiff_t max_lag() const { return max_lag_; }
  [[nodiscard]] std::span<const float> sizes(std::ptrdiff_t first, std::ptrdiff_t last) const {
    return std::span(sizes_).subspan(max_lag_ + first, last - first + 1);
  }

  /// Its value at any lag, through a low-pass that stops just short of half the rate. A wider one would let in
  /// aliases that move the peak, but this one leaves it a little low.
  [[nodiscard]] cf64 smoothed(double lag, std::ptrdiff_t reach) const {
    return filtered(lag, reach, 1 - 3.0 / static_cast<double>(reach), [](double u) { return u * u; });
  }
  /// The same through as wide a one as there can be.
  [[nodiscard]] cf64 interpolated(double lag) const {
    return filtered(lag, kLeastNoiseReach - 2, 1, [](double u) { return u * u * u * u * (u * u * u * u); });
  }

 private:
  /// Through a sinc of that bandwidth, with the window `(1 - taper(u))^4` for u from -1 to 1.
  [[nodiscard]] cf64 filtered(double lag, std::ptrdiff_t reach, double bandwidth, const auto& taper) const {
    const std::ptrdiff_t first = static_cast<std::ptrdiff_t>(std::floor(lag)) - reach + 1;
    const double radians = std::numbers::pi * bandwidth;
    const double per_reach = 1 / static_cast<double>(reach);
    double distance = static_cast<double>(first) - lag;
    const cf64 step = std::polar(1.0, radians);
    cf64 phasor = std::polar(1 / std::numbers::pi, radians * distance);
    cf64 sum = 0;
    for (std::ptrdiff_t k = first; k < first + 2 * reach; ++k, distance += 1) {
      const double sinc = std::abs(distance) < 1e-6 ? bandwidth : phasor.imag() / distance;
      const double root = 1 - taper(distance * per_reach);
      const float* const value = &sums_[(max_lag_ + k) * parts_];
      sum += cf64(value[0], parts_ == 1 ? 0 : value[1]) * (sinc * (root * root) * (root * root));
      phasor = reference::complex_product(phasor, step);
    }
    return sum;
  }

  std::ptrdiff_t max_lag_;
  std::ptrdiff_t parts_;
  std::vector<float> sums_;
  std::vector<float> sizes_;
};

/// The largest sample may not be beside the highest peak, least of all where the correlation oscillates.
double lag_of_peak(const Correlation& correlation, const PeakSearch& search, float largest) {
  const std::span<const float> sizes = correlation.sizes(search.first_lag, search.last_lag);
  std::vector<std::size_t> candidates;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (sizes[k] >= kLeastShareOfPeak * largest) candidates.push_back(k);
  }
  const auto kept =
      candidates.begin() + static_cast<std::ptrdiff_t>(std::min(candidates.size(), kMostCandidates));
  std::partial_sort(candidates.begin(), kept, candidates.end(), [&](std::size_t a, std::size_t b) {
    return sizes[a] != sizes[b] ? sizes[a] > sizes[b] : a < b;
  });
  candidates.erase(kept, candidates.end());

  const auto within = [&](double lag) {
    return std::clamp(lag, static_cast<double>(search.first_lag), static_cast<double>(search.last_lag));
  };
  const auto rough = [&](double lag) { return std::abs(correlation.smoothed(lag, kRoughReach)); };
  const auto fine = [&](double lag) { return std::abs(correlation.smoothed(lag, kFineReach)); };
  double best = 0;
  double best_height = -1;
  for (const std::size_t k : candidates) {
    const auto sample = static_cast<double>(search.first_lag + static_cast<std::ptrdiff_t>(k));
    const double nearest = std::max({sample, sample - 1.0 / 3, sample + 1.0 / 3},
                                    [&](double a, double b) { return rough(a) < rough(b); });
    const double lag = within(climb(rough, nearest, 0.25));
    if (const double height = rough(lag); height > best_height) best = lag, best_height = height;
  }
  return within(climb(fine, best, 0.25));
}

/// How many samples of `y` meet one of `x`.
std::ptrdiff_t overlap_at(const PeakSearch& search, std::ptrdiff_t lag) {
  return std::min(static_cast<std::ptrdiff_t>(search.y.size),
                  static_cast<std::ptrdiff_t>(search.x.size) - lag) -
         std::max<std::ptrdiff_t>(0, -lag);
}

double energy_of(SampleArray signal, std::ptrdiff_t first, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t kPiece = 2048;
  float buffer[2 * kPiece];
  double energy = 0;
  for (std::ptrdiff_t done = 0; done < count; done += kPiece) {
    const auto size = static_cast<std::size_t>(std::min(kPiece, count - done));
    const std::span parts(cpu::PaddedSignal{signal}.read(first + done, size, buffer), size * signal.type.parts);
    const float rough = dot(parts, parts);
    // A signal's energy may leave the float range where its products with the other's don't.
    energy += rough > 0x1p-90F && std::isfinite(rough)
                  ? rough
                  : std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0, std::plus{},
                                       std::multiplies<double>{});
  }
  return energy;
}

/// What the correlation at a lag would be if the samples that meet there were alike.
double full_scale_at(const PeakSearch& search, std::ptrdiff_t lag) {
  const std::ptrdiff_t first = std::max<std::ptrdiff_t>(0, -lag);
  const std::ptrdiff_t count = overlap_at(search, lag);
  return std::sqrt(energy_of(search.x, first + lag, count) * energy_of(search.y, first, count));
}

/// The lags around a peak, which hold its noise. They are taken rather than a formula, since tones, offsets and
/// narrow bands all raise them together with any chance peak.
struct Surroundings {
  std::ptrdiff_t lag;
  std::ptrdiff_t reach;
  std::span<const float> sizes;
  std::ptrdiff_t width;  ///< How many have half the peak's power.
};

/// It correlates further if the peak is too wide for the lags so far.
Surroundings surroundings_of(Correlation& correlation, const PeakSearch& search, std::ptrdiff_t lag,
                             double peak, Execution how) {
  constexpr int kMostWidenings = 2;
  const auto farthest = static_cast<std::ptrdiff_t>(std::min(search.x.size, search.y.size) / 2);
  std::ptrdiff_t reach = kLeastNoiseReach;
  for (int widenings = 0;; ++widenings) {
    if (std::abs(lag) + reach > correlation.max_lag()) correlation = {search, std::abs(lag) + reach, how};
    const std::span<const float> sizes = correlation.sizes(lag - reach, lag + reach);
    const std::ptrdiff_t width = std::ranges::count_if(sizes, [&](float size) { return size >= 0.7 * peak; });
    const std::ptrdiff_t wanted = std::min(kNoiseReachInWidths * width, farthest);
    if (wanted <= reach || widenings == kMostWidenings) return {lag, reach, sizes, width};
    reach = wanted;
  }
}

void compare_with_noise(const PeakSearch& search, const Surroundings& around, double peak, Delay& result) {
  std::vector<double> powers;
  powers.reserve(around.sizes.size());
  for (std::ptrdiff_t k = 0; k < std::ssize(around.sizes); ++k) {
    const auto terms = static_cast<double>(overlap_at(search, around.lag - around.reach + k));
    if (terms > 0) powers.push_back(std::pow(double{around.sizes[k]}, 2) / terms);
  }
  const auto median = powers.begin() + std::ssize(powers) / 2;
  std::nth_element(powers.begin(), median, powers.end());

  // Of the power of Gaussian noise: its median over its mean, and how many samples a median is worth.
  const bool is_real = search.x.is_real();
  const double median_share = is_real ? 0.455 : std::numbers::ln2;
  const double efficiency = is_real ? 0.37 : 0.48;
  const double ratio =
      peak * peak / static_cast<double>(overlap_at(search, around.lag)) / (*median / median_share);
  const double samples = efficiency * static_cast<double>(powers.size()) /
                         static_cast<double>(std::max<std::ptrdiff_t>(1, around.width));
  // The tail of Fisher's F distribution. Peaks between the samples double the cells.
  const double chance = 2 * search.cells * std::pow(1 + ratio / samples, is_real ? -samples / 2 : -samples);
  result.peak_to_noise_db = 10 * std::log10(ratio);
  result.stands_out = chance < kFalseAlarmChance;
}

}  // namespace

void pool(std::span<const float> sizes, std::size_t first, std::size_t lags, std::span<float> row) {
  for (std::size_t done = 0, column = first * row.size() / lags; done < sizes.size(); ++column) {
    const std::size_t end = std::min(sizes.size(), ((column + 1) * lags + row.size() - 1) / row.size() - first);
    row[column] = std::max(row[column], max(sizes.subspan(done, end - done)));
    done = end;
  }
}

Delay find_peak(const PeakSearch& search, DelaySurface* surface, Execution how) {
  Correlation correlation(search, std::max(-search.first_lag, search.last_lag) + kLeastNoiseReach, how);
  const std::span<const float> searched = correlation.sizes(search.first_lag, search.last_lag);
  if (surface != nullptr && surface->cells.empty()) {
    surface->columns = std::min(searched.size(), kMostSurfaceColumns);
    surface->cells.resize(surface->columns);
    pool(searched, 0, searched.size(), surface->cells);
  }
  const float largest = max(searched);
  Delay result{NAN, largest == 0 ? 0 : NAN, NAN, 0, NAN, false};
  if (!(largest > 0 && std::isfinite(max(correlation.sizes(-correlation.max_lag(), correlation.max_lag())))))
    return result;

  result.delay = lag_of_peak(correlation, search, largest);
  const std::ptrdiff_t lag =
      std::clamp<std::ptrdiff_t>(std::lround(result.delay), 1 - static_cast<std::ptrdiff_t>(search.y.size),
                                 static_cast<std::ptrdiff_t>(search.x.size) - 1);
  const cf64 peak = correlation.interpolated(result.delay);
  const double full_scale = full_scale_at(search, lag);
  result.coherence = full_scale > 0 ? std::min(1.0, std::abs(peak) / full_scale) : 0;
  result.phase = std::arg(peak);

  const Surroundings around = surroundings_of(correlation, search, lag, std::abs(peak), how);
  compare_with_noise(search, around, std::abs(peak), result);
  if (surface != nullptr) {
    surface->cut.assign(around.sizes.begin(), around.sizes.end());
    surface->first_lag_of_cut = lag - around.reach;
    for (std::vector<float>* levels : {&surface->cells, &surface->cut})
      scale(*levels, static_cast<float>(1 / full_scale), *levels);
  }
  return result;
}

}  // namespace argand::delay
