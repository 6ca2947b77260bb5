// Finds the direction of a weak source from the covariance of a line of 8-bit receivers.
#include <argand/argand.hpp>
#include <cmath>
#include <iostream>
#include <numbers>
#include <random>
#include <vector>

namespace {

constexpr std::size_t kAntennas = 16;
constexpr std::size_t kTimes = 20'000;
constexpr double kTrueDegrees = 23.4;

/// What a plane wave looks like to antennas half a wavelength apart.
std::vector<argand::cf32> steering(double degrees) {
  std::vector<argand::cf32> phases(kAntennas);
  const double step = std::numbers::pi * std::sin(degrees * std::numbers::pi / 180);
  for (std::size_t i = 0; i < kAntennas; ++i)
    phases[i] = argand::cf32(std::polar(1.0, step * static_cast<double>(i)));
  return phases;
}

/// [time][antenna], with the source 14 dB below each receiver's noise.
std::vector<argand::cs8> record() {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 0.15F);
  std::vector<argand::cf32> source(kTimes);
  std::vector<argand::cf32> received(kTimes * kAntennas);
  for (auto& sample : source) sample = {normal(random), normal(random)};
  for (auto& sample : received) sample = {normal(random), normal(random)};
  argand::outer_product({source, kTimes}, {steering(kTrueDegrees), kAntennas}, received,
                        {.alpha = 0.2F, .beta = 1});
  std::vector<argand::cs8> recording(received.size());
  argand::convert(received, recording);
  return recording;
}

}  // namespace

int main() try {
  std::vector<argand::cs64> sums(kAntennas * kAntennas);
  argand::correlate(record(), argand::SampleLayout::time_input(kTimes, kAntennas), sums);
  std::vector<argand::cf32> covariance;
  covariance.reserve(sums.size());
  for (const auto sum : sums) covariance.emplace_back(sum.re, sum.im);

  // The power from a direction with steering vector s is s^H R s.
  std::vector<float> powers;
  std::vector<argand::cf32> weighted(kAntennas);
  for (int tenths = -900; tenths <= 900; ++tenths) {
    const auto weights = steering(tenths / 10.0);
    argand::matrix_vector({covariance, kAntennas, kAntennas}, {weights, kAntennas}, weighted);
    powers.push_back(argand::dot_conj(weighted, weights).real());
  }
  const double found = static_cast<double>(argand::argmax(powers)) / 10 - 90;
  std::cout << "The source is at " << kTrueDegrees << " degrees, and was found at " << found << ".\n";
  return std::abs(found - kTrueDegrees) < 0.25 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "find_direction: " << error.what() << '\n';
  return 1;
}
