// The ambiguity against its formula, in shapes that reach each method, and delays of signals made of tones.
#include <numbers>

#include "argand/delay.hpp"
#include "conformance/irregular.hpp"
#include "conformance/streams.hpp"

namespace argand::conformance {
namespace of_delays {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

struct Shape {
  std::size_t x_size;
  std::size_t y_size;
  std::size_t max_lag;
  std::size_t frequencies;
  double first;
  double step;
};

void check_shape(const Shape& shape, bool is_constant, std::mt19937_64& random) {
  const std::size_t lags = 2 * shape.max_lag + 1;
  const GuardedMemory memory[] = {GuardedMemory(shape.x_size * sizeof(cf32)),
                                  GuardedMemory(shape.y_size * sizeof(cf32)),
                                  GuardedMemory(shape.frequencies * lags * sizeof(cf32))};
  const auto x = memory[0].array<cf32>(shape.x_size, is_constant);
  const auto y = memory[1].array<cf32>(shape.y_size, is_constant);
  const auto out = memory[2].array<cf32>(shape.frequencies * lags, true);
  double bound = 1e-5;
  for (const std::span<cf32> signal : {x, y}) {
    std::ranges::copy(
        is_constant ? std::vector(signal.size(), cf32(0.3F, 0.7F)) : noise<cf32>(signal.size(), random),
        signal.begin());
    double energy = 0;
    for (const cf32 sample : signal) energy += std::norm(sample);
    bound *= std::sqrt(energy);
  }
  std::vector<double> frequencies(shape.frequencies);
  for (std::size_t f = 0; f < frequencies.size(); ++f)
    frequencies[f] = shape.first + static_cast<double>(f) * shape.step;
  cross_ambiguity(x, y, shape.max_lag, frequencies, out, 1, {2});

  for (const std::size_t cell : {std::size_t{0}, out.size() - 1, out.size() / 2, random() % out.size(),
                                 random() % out.size(), random() % out.size()}) {
    const cf64 step = std::polar(1.0, -kTwoPi * frequencies[cell / lags]);
    cf64 exact = 0, phasor = 1;
    for (std::size_t t = 0; t < y.size(); ++t, phasor *= step) {
      const std::size_t later = t + cell % lags - shape.max_lag;
      if (later < x.size()) exact += cf64(x[later]) * std::conj(cf64(y[t])) * phasor;
    }
    require(std::abs(cf64(out[cell]) - exact) <= bound,
            "it is wrong for " + std::to_string(y.size()) + " samples at " + std::to_string(lags) + " lags");
  }
}

void check_ambiguity() {
  std::mt19937_64 random(1);
  for (const Shape& shape : {Shape{1, 1, 0, 1, 0.1, 0},
                             {5, 9, 20, 3, -0.3, 0.3},
                             {6000, 5000, 7, 2, 0.01, 0.37},
                             {500, 400, 450, 9, -4.0 / 1024, 1.0 / 1024},
                             {500, 500, 499, 7, -0.2, 0.0713},
                             {4000, 4100, 40, 129, -64.0 / 8192, 1.0 / 8192},
                             {4100, 4000, 33, 101, 0.2, 0.000'013'7},
                             {700, 650, 3, 300, -0.5, 1.0 / 300}}) {
    for (const bool is_constant : {false, true}) check_shape(shape, is_constant, random);
  }
}

void check_find_delay() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(-0.45, 0.45);
  for (const double shift : {0.0, 0.001'23}) {
    const double delay = 40 * uniform(random);
    std::vector<cf32> x(1500), y(1500);
    for (int tone = 0; tone < 200; ++tone) {
      const double frequency = uniform(random);
      const cf64 step = std::polar(1.0, kTwoPi * frequency),
                 shifted_step = std::polar(1.0, kTwoPi * (frequency + shift));
      cf64 early = std::polar(1.0, 100 * uniform(random));
      cf64 late = early * std::polar(1.0, -kTwoPi * frequency * delay);
      for (std::size_t t = 0; t < x.size(); ++t, early *= step, late *= shifted_step) {
        x[t] += cf32(late);
        y[t] += cf32(early);
      }
    }
    const Delay found = find_delay(x, y, 30, {.max_shift = 3 * shift}, {2});
    require(std::abs(found.delay - delay) < 0.005, "the delay is wrong");
    require(std::abs(found.frequency_shift - shift) < 1e-5, "the frequency shift is wrong");
    require(found.coherence > 0.99 && found.stands_out, "a copy is not coherent");
    require(!find_delay(x, noise<cf32>(1500, random), 30, {.max_shift = 3 * shift}).stands_out,
            "unrelated noise has a peak");
  }
}

}  // namespace
}  // namespace of_delays

std::vector<IrregularKernel> delay_checks() {
  return {{"cross_ambiguity", "out[f][k] = sum of x[t + k] * conj(y[t]) * exp(-j * 2 pi * f * t)", "delay.md",
           of_delays::check_ambiguity},
          {"find_delay", "the fractional k at which |sum of x[t + k] * conj(y[t])| is largest", "delay.md",
           of_delays::check_find_delay}};
}

}  // namespace argand::conformance
