// A broadcast FM receiver: cu8 samples at 2.4 MS/s in, 16-bit mono audio at 48 kS/s out.
//
//     rtl_sdr -f 99.75e6 -s 2.4e6 - | fm_receiver 250e3 | aplay -f S16_LE -r 48000
//
// The argument is how far the station lies above the tuned frequency, in hertz.
#include <argand/argand.hpp>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr double kRadioRate = 2.4e6;
constexpr double kChannelRate = 240e3;
constexpr double kDeviation = 75e3;
constexpr double kPi = std::numbers::pi;

/// A Hamming-windowed sinc. `cutoff` is a fraction of the sample rate.
std::vector<float> low_pass(std::size_t count, double cutoff) {
  std::vector<float> taps(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double t = static_cast<double>(k) - static_cast<double>(count - 1) / 2;
    const double sinc = t == 0 ? 2 * cutoff : std::sin(2 * kPi * cutoff * t) / (kPi * t);
    taps[k] = static_cast<float>(sinc * (0.54 + 0.46 * std::cos(2 * kPi * t / static_cast<double>(count - 1))));
  }
  argand::scale(taps, 1 / argand::sum(taps), taps);
  return taps;
}

/// The audio filter, with the decay that undoes a station's 75 microsecond pre-emphasis folded in.
std::vector<float> audio_taps() {
  std::vector<float> taps = low_pass(201, 16e3 / kChannelRate);
  taps.resize(320);
  const auto decay = static_cast<float>(std::exp(-1 / (75e-6 * kChannelRate)));
  float level = 0;
  for (float& tap : taps) tap = level = decay * level + (1 - decay) * tap;
  return taps;
}

}  // namespace

int main(int argc, char** argv) try {
  argand::Oscillator tuner(argc > 1 ? -std::stod(argv[1]) : 0, kRadioRate);
  argand::FirFilter<argand::cf32> channel(low_pass(161, 110e3 / kRadioRate), 10);
  argand::FmDemodulator demodulator(kChannelRate / (2 * kPi * kDeviation));
  argand::FirFilter<float> audio(audio_taps(), 5);

  std::vector<argand::cu8> raw(16384);
  std::vector<argand::cf32> samples(raw.size());
  std::vector<float> sound(raw.size());
  std::vector<short> pcm(raw.size());
  while (const std::size_t n = std::fread(raw.data(), sizeof raw[0], raw.size(), stdin)) {
    const std::span wide(samples.data(), n);
    argand::convert(std::span(raw).first(n), wide);
    tuner.shift(wide, wide);
    const std::span narrow = channel.process(wide, wide);
    const std::span message(sound.data(), narrow.size());
    demodulator.process(narrow, message);
    const std::span out = audio.process(message, message);
    argand::clamp(out, -1, 1, out);
    for (std::size_t i = 0; i < out.size(); ++i) pcm[i] = static_cast<short>(std::lrint(32767 * out[i]));
    if (std::fwrite(pcm.data(), sizeof pcm[0], out.size(), stdout) != out.size()) break;
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0 && std::ferror(stdin) == 0) return 0;
  std::perror("fm_receiver");
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "usage: fm_receiver [OFFSET_HZ] <samples.cu8 >audio.s16 (%s)\n", error.what());
  return 2;
}
