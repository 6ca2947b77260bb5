#include "power_profile.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace argand::cli {

void PowerHistogram::add(std::span<const double> powers) {
  std::uint64_t counted = 0;
  for (const double power : powers) {
    const std::uint64_t bin = std::bit_cast<std::uint64_t>(power) >> kDroppedBits;
    if (bin / kBinsPerOctave >= kOctaves) continue;
    ++counted;
    std::vector<std::uint64_t>& octave = octaves_[bin / kBinsPerOctave];
    if (octave.empty() && bin / kBinsPerOctave >= lowest_resolved_) {
      octave.resize(kBinsPerOctave);
      drop_lowest_octaves();
    }
    if (!octave.empty()) ++octave[bin % kBinsPerOctave];
  }
  count_ += counted;
}

void PowerHistogram::merge(PowerHistogram other) {
  for (std::size_t i = 0; i < kOctaves; ++i) {
    auto& theirs = other.octaves_[i];
    if (octaves_[i].empty()) std::swap(octaves_[i], theirs);
    std::transform(theirs.begin(), theirs.end(), octaves_[i].begin(), octaves_[i].begin(), std::plus{});
  }
  count_ += other.count_;
  drop_lowest_octaves();
}

void PowerHistogram::drop_lowest_octaves() {
  std::size_t in_use = 0;
  for (std::size_t i = kOctaves; i-- > 0;) {
    if (octaves_[i].empty() || ++in_use <= kMostInUse) continue;
    octaves_[i] = std::vector<std::uint64_t>();
    lowest_resolved_ = std::max(lowest_resolved_, i + 1);
  }
}

std::vector<PowerHistogram::Step> PowerHistogram::steps() const {
  std::vector<Step> steps;
  std::uint64_t seen = 0;
  for (std::size_t octave = kOctaves; octave-- > 0;) {
    for (std::size_t i = octaves_[octave].size(); i-- > 0;) {
      if (octaves_[octave][i] == 0) continue;
      seen += octaves_[octave][i];
      const std::uint64_t bin = octave * kBinsPerOctave + i;
      steps.push_back({bin == 0 ? 0 : std::bit_cast<double>((2 * bin + 1) << (kDroppedBits - 1)), seen});
    }
  }
  return steps;
}

double PowerHistogram::level_exceeded(std::uint64_t one_in) const {
  for (const Step& step : steps()) {
    if (step.at_or_above > count_ / one_in) return step.power;
  }
  return NAN;
}

void Timeline::Stretch::merge(const Stretch& other) {
  sum += other.sum;
  peak = std::max(peak, other.peak);
  count += other.count;
}

void Timeline::add(std::uint64_t first_sample, std::span<const double> powers) {
  while (first_sample + powers.size() > length_ * stretches_.size()) double_length();
  while (!powers.empty()) {
    const std::size_t count = std::min(powers.size(), length_ - first_sample % length_);
    Stretch stretch;
    for (const double power : powers.first(count)) {
      if (std::isfinite(power)) stretch.merge({power, power, 1});
    }
    stretches_.at(first_sample / length_).merge(stretch);
    first_sample += count;
    powers = powers.subspan(count);
  }
}

void Timeline::merge(Timeline other) {
  while (length_ < other.length_) double_length();
  while (other.length_ < length_) other.double_length();
  for (std::size_t i = 0; i < stretches_.size(); ++i) stretches_[i].merge(other.stretches_[i]);
}

void Timeline::double_length() {
  decltype(stretches_) halved{};
  for (std::size_t i = 0; i < stretches_.size(); ++i) halved[i / 2].merge(stretches_[i]);
  stretches_ = halved;
  length_ *= 2;
}

}  // namespace argand::cli
