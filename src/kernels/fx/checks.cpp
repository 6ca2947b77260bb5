// The FX correlator against its formula in double precision.
#include <numbers>

#include "argand/fx_correlator.hpp"
#include "conformance/irregular.hpp"
#include "conformance/samples.hpp"

namespace argand::conformance {
namespace {

struct FxCase {
  std::size_t inputs;
  std::size_t size;
  std::size_t times;
  FxOptions options;
  std::vector<FlaggedTimes> flags{};
};

/// One input's channels in one segment, or none if it is to be left out. It gives false past the stream's end.
bool exact_fx_spectrum(const FxCase& fx, const std::vector<cf64>& x, std::size_t segment, std::size_t input,
                       std::vector<cf64>& spectrum) {
  const FxOptions& options = fx.options;
  std::vector<float> weights = options.taps.empty() ? options.window.weights(fx.size) : options.taps;
  weights.resize((weights.size() + fx.size - 1) / fx.size * fx.size);
  const auto of_input = [=](const auto& list, auto usual) { return list.empty() ? usual : list[input]; };
  const double delay =
      of_input(options.delays, 0.0) +
      of_input(options.delay_rates, 0.0) * static_cast<double>(2 * segment * fx.size + weights.size()) / 2;
  const std::int64_t start = static_cast<std::int64_t>(segment * fx.size) + std::llround(delay);
  const std::int64_t end = start + std::ssize(weights);
  const bool is_flagged = std::ranges::any_of(fx.flags, [&](const FlaggedTimes& flag) {
    return flag.input == input &&
           static_cast<std::int64_t>(
               flag.first_time)<end&& static_cast<std::int64_t>(flag.first_time + flag.times)>
               start;
  });
  spectrum.clear();
  if (end > static_cast<std::int64_t>(fx.times)) return false;
  if (start < 0 || is_flagged) return true;

  const auto turned = [](double turns) { return std::polar(1.0, 2 * std::numbers::pi * turns); };
  spectrum.resize(options.is_real ? fx.size / 2 + 1 : fx.size);
  const std::size_t negatives = options.is_real ? 0 : fx.size / 2;
  for (std::size_t c = 0; c < spectrum.size(); ++c) {
    const double frequency =
        (static_cast<double>(c) - static_cast<double>(negatives)) / static_cast<double>(fx.size);
    const cf64 step = turned(-frequency);
    cf64 factor = cf64(of_input(options.gains, cf32(1))) *
                  turned(frequency * (delay - std::round(delay)) + options.carrier * delay);
    for (std::size_t n = 0; n < weights.size(); ++n, factor *= step)
      spectrum[c] += double{weights[n]} * x[(static_cast<std::size_t>(start) + n) * fx.inputs + input] * factor;
  }
  return true;
}

void require_exact_fx(const FxCase& fx, const std::vector<cf64>& x, const FxCorrelator& correlator) {
  const std::size_t n = fx.inputs;
  std::vector<cf64> sums(correlator.channels() * n * n);
  std::vector<std::uint64_t> counts(n * n);
  std::vector<std::vector<cf64>> spectra(n);
  std::size_t segments = 0;
  for (bool is_whole = true; is_whole; segments += is_whole ? 1 : 0) {
    for (std::size_t i = 0; i < n; ++i)
      is_whole = is_whole && exact_fx_spectrum(fx, x, segments, i, spectra[i]);
    for (std::size_t k = 0; is_whole && k < n * n; ++k) {
      if (spectra[k / n].empty() || spectra[k % n].empty()) continue;
      ++counts[k];
      for (std::size_t c = 0; c < correlator.channels(); ++c)
        sums[c * n * n + k] += spectra[k / n][c] * std::conj(spectra[k % n][c]);
    }
  }
  const std::string shape = " for " + std::to_string(n) + " inputs and a size of " + std::to_string(fx.size);
  require(correlator.segments() == segments && correlator.counts() == counts, "the counts are wrong" + shape);
  const std::vector<cf64> got = correlator.result();
  for (std::size_t k = 0; k < n * n; ++k) {
    double errors = 0;
    double powers = 0;
    for (std::size_t first = 0; first < sums.size(); first += n * n) {
      errors += std::norm(got[first + k] - sums[first + k]);
      powers += sums[first + k / n * (n + 1)].real() * sums[first + k % n * (n + 1)].real();
    }
    require(errors <= 1e-10 * powers, "a baseline is wrong" + shape);
  }
}

/// The flags within those times, counted from their start.
std::vector<FlaggedTimes> flags_within(const FxCase& fx, std::size_t first, std::size_t times) {
  std::vector<FlaggedTimes> within;
  for (const FlaggedTimes& flag : fx.flags) {
    const std::uint64_t start = std::max<std::uint64_t>(flag.first_time, first);
    const std::uint64_t end = std::min<std::uint64_t>(flag.first_time + flag.times, first + times);
    if (start < end) within.push_back({start - first, end - start, flag.input});
  }
  return within;
}

template <class Sample>
void check_fx(FxCase fx, const Device* device, std::mt19937_64& random) {
  fx.options.is_real = std::is_same_v<Sample, float>;
  const auto x = random_samples<Sample>(fx.times * fx.inputs, random);
  FxCorrelator whole(fx.inputs, fx.size, fx.options, {.device = device});
  whole.add(x, fx.flags);
  require_exact_fx(fx, scaled_values(x), whole);

  FxCorrelator cut(fx.inputs, fx.size, fx.options, {3, device});
  const GuardedMemory memory(x.size() * sizeof(Sample));
  for (std::size_t done = 0, times = 0; done < fx.times; done += times) {
    times = std::min(fx.times - done, random() % (fx.times / 3));
    const auto piece = memory.array<Sample>(times * fx.inputs, true);
    std::copy_n(&x[done * fx.inputs], piece.size(), piece.begin());
    cut.add(piece, flags_within(fx, done, times));
    if (times % 2 == 0) cut = FxCorrelator(cut);
  }
  require(cut.result() == whole.result() && cut.counts() == whole.counts(),
          "cutting the stream changes the result");
}

FxCase steered_case(std::size_t inputs, std::size_t size, std::size_t times, bool drifts,
                    std::mt19937_64& random) {
  FxCase fx{inputs, size, times, {.gains = noise<cf32>(inputs, random), .carrier = 71.3}};
  for (const float value : noise<float>(inputs, random)) fx.options.delays.push_back(40 * value);
  for (const float value : noise<float>(drifts ? inputs : 0, random))
    fx.options.delay_rates.push_back(0.009 * value);
  for (std::size_t k = 0; k < 5; ++k)
    fx.flags.push_back({random() % (times - 50), 1 + random() % 50, random() % inputs});
  return fx;
}

void check_fx_correlator(const Device* device) {
  std::mt19937_64 random(1);
  check_fx<cf32>({2, 16, 9000, {}}, device, random);
  check_fx<float>(steered_case(3, 30, 1500, true, random), device, random);
  FxCase polyphase = steered_case(5, 12, 700, false, random);
  polyphase.options.taps = noise<float>(41, random);
  check_fx<cs8>(polyphase, device, random);
  if (device != nullptr) return;
  for (const std::size_t size : {1, 2, 7, 9}) {
    check_fx<float>(steered_case(2, size, 300, size > 2, random), device, random);
    check_fx<cu8>(steered_case(1 + size % 3, size, 300, size % 2 == 0, random), device, random);
  }
  check_fx<cs16>(steered_case(27, 4, 900, false, random), device, random);
  check_fx<cf32>(steered_case(2, 135, 700, true, random), device, random);
  check_fx<float>({2, 8, 400, {.taps = polyphase_taps(8, 4), .delays = {100.5, 150}}}, device, random);
}

}  // namespace

std::vector<IrregularKernel> fx_checks() {
  return {{"FxCorrelator", "R[c][i][j] = sum over segments of X[c][i] * conj(X[c][j])", "fx-correlator.md",
           on_cpu<check_fx_correlator>, on_device<check_fx_correlator>}};
}

}  // namespace argand::conformance
