// The oscillator and the FM demodulator.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/stream.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "reference/reduce.hpp"

namespace argand {
namespace {

constexpr double kRadiansPerUnit = 2 * std::numbers::pi * 0x1p-64;

/// A fraction of a turn, in units of 2^-64. A double's 53 bits would drift by 1e-6 rad in 1e10 samples.
u64 to_units(long double turns) {
  const auto size = static_cast<u64>(std::nearbyint(std::abs(turns) * 0x1p64L));
  return turns < 0 ? 0 - size : size;
}

double to_radians(u64 units) { return static_cast<double>(static_cast<std::int64_t>(units)) * kRadiansPerUnit; }
cf64 phasor(u64 units) { return std::polar(1.0, to_radians(units)); }

/// Doubles the table at each round, so that few products lie behind any entry.
template <std::size_t kCount>
std::array<cf64, kCount> powers_of(u64 step) {
  std::array<cf64, kCount> powers{1};
  cf64 factor = phasor(step);
  for (std::size_t known = 1; known < kCount; known *= 2, factor = reference::dot(factor, factor)) {
    for (std::size_t k = 0; k < known; ++k) powers[known + k] = reference::dot(powers[k], factor);
  }
  return powers;
}

}  // namespace

Oscillator::Oscillator(double frequency, double sample_rate, double phase) : sample_rate_(sample_rate) {
  if (!(sample_rate > 0 && std::isfinite(sample_rate)))
    throw_bad_value({"Oscillator", ""}, "`sample_rate` must be positive and finite");
  set_frequency(frequency);
  set_phase(phase);
}

void Oscillator::set_frequency(double frequency) {
  if (!std::isfinite(frequency)) throw_bad_value({"Oscillator", ""}, "`frequency` must be finite");
  const u64 now = origin_ + position_ * step_;
  frequency_ = frequency;
  step_ = to_units(static_cast<long double>(std::remainder(frequency, sample_rate_)) / sample_rate_);
  const auto fine = powers_of<kFine>(step_);
  std::copy(fine.begin(), fine.end(), fine_.begin());
  coarse_ = powers_of<kCoarse>(step_ * kFine);
  restart(now);
}

void Oscillator::set_phase(double phase) {
  if (!std::isfinite(phase)) throw_bad_value({"Oscillator", ""}, "`phase` must be finite");
  restart(to_units(std::arg(std::polar(1.0, phase)) / (2 * std::numbers::pi)));
}

double Oscillator::phase() const { return to_radians(origin_ + position_ * step_); }

void Oscillator::restart(u64 turns) {
  origin_ = turns;
  position_ = 0;
  set_anchors(0);
}

void Oscillator::set_anchors(u64 period) {
  const cf64 start = phasor(origin_ + period * kFine * kCoarse * step_);
  for (std::size_t k = 0; k < kCoarse; ++k) anchors_[k] = cf32(reference::dot(coarse_[k], start));
  anchored_period_ = period;
}

void Oscillator::rotate(const cf32* x, std::span<cf32> out) {
  static_assert(kFine == Tone::kFine);
  require_cpu("Oscillator", {}, x, out.data());
  constexpr std::size_t kPeriod = kFine * kCoarse;
  const auto entry = cpu::active_table().streams.rotate;
  for (std::size_t done = 0; done < out.size();) {
    if (position_ / kPeriod != anchored_period_) set_anchors(position_ / kPeriod);
    const std::size_t count = std::min(out.size() - done, kPeriod - position_ % kPeriod);
    entry(count, x == nullptr ? x : x + done, &out[done], {anchors_.data(), fine_.data()}, position_ % kPeriod);
    position_ += count;
    done += count;
  }
}

void Oscillator::generate(std::span<cf32> out) { rotate(nullptr, out); }

void Oscillator::shift(std::span<const cf32> x, std::span<cf32> out) {
  static constexpr CallNames kNames{"Oscillator::shift", "(x, out)"};
  check_call<Form::map, Domain::any>(kNames, x, out);
  rotate(x.data(), out);
}

void FmDemodulator::process(std::span<const cf32> x, std::span<float> out) {
  static constexpr CallNames kNames{"FmDemodulator::process", "(x, out)"};
  const std::size_t n = check_call<Form::map, Domain::any>(kNames, x, out);
  require_cpu("FmDemodulator", {}, x.data(), out.data());
  if (n == 0) return;
  // Only the start needs a copy with the last call's sample before it. It is a whole number of steps long.
  constexpr std::size_t kStart = 32;
  const std::size_t start = std::min(n, kStart);
  std::array<cf32, kStart> earlier{previous_};
  std::copy_n(x.begin(), start - 1, earlier.begin() + 1);
  const auto entry = cpu::active_table().streams.phase_step;
  entry(start, x.data(), earlier.data(), gain_, out.data());
  if (n > start) entry(n - start, &x[start], &x[start - 1], gain_, &out[start]);
  previous_ = x.back();
}

}  // namespace argand
