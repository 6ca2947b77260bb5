// Writes a second of multi-carrier bursts in noise, as a 16-bit receiver at 250 kS/s would record them.
#include <argand/argand.hpp>
#include <fstream>
#include <iostream>
#include <numbers>
#include <random>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: make_bursts OUT.cs16\n";
    return 2;
  }
  constexpr std::size_t kSamples = 250'000;
  constexpr std::size_t kBurst = 25'000;
  constexpr int kCarriers = 24;
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 0.003F);
  std::uniform_real_distribution<double> fraction(0, 1);

  std::vector<argand::cf32> signal(kSamples);
  for (auto& sample : signal) sample = {noise(random), noise(random)};

  std::vector<argand::cf32> carrier(kSamples);
  std::vector<argand::cf32> gate(kSamples);
  for (std::size_t i = 0; i < kSamples; ++i) gate[i] = i / kBurst % 2 == 1 ? 0.04F : 0;
  for (int k = 0; k < kCarriers; ++k) {
    const double step = std::numbers::pi * (fraction(random) - 0.5);
    const double phase = 2 * std::numbers::pi * fraction(random);
    for (std::size_t i = 0; i < kSamples; ++i)
      carrier[i] = argand::cf32(std::polar(1.0, phase + step * static_cast<double>(i)));
    argand::multiply_add(carrier, gate, signal, signal);
  }

  std::vector<argand::cs16> recording(kSamples);
  argand::convert(signal, recording);
  std::ofstream file(argv[1], std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(recording.data()), sizeof(argand::cs16) * kSamples);
  file.close();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make_bursts: " << error.what() << '\n';
  return 1;
}
