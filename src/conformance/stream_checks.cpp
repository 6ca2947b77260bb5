// The stream processors against their formulas in long double, and against themselves with the stream cut up.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>
#include <vector>

#include "argand/stream.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"
#include "conformance/numbers.hpp"

namespace argand::conformance {
namespace {

constexpr Real kTurn = 2 * std::numbers::pi_v<Real>;

template <class T>
std::vector<T> noise(std::size_t n, std::mt19937_64& random) {
  std::vector<T> x(n);
  for (float& part : std::span(reinterpret_cast<float*>(x.data()), n * sizeof(T) / sizeof(float)))
    part = static_cast<float>(static_cast<std::int32_t>(random())) * 0x1p-31F;
  return x;
}

/// Runs `process(piece, room)`, which returns how much it wrote, on the whole stream and then on random pieces
/// up against guard pages. Each gets its own copy of the processor's state.
template <class Output, class Sample, class Process>
std::vector<Output> whole_and_cut(const std::vector<Sample>& x, Process process, auto room_for,
                                  std::mt19937_64& random) {
  Process again = process;
  std::vector<Output> whole(x.size());
  whole.resize(process(x, std::span(whole).first(room_for(0, x.size()))));
  const GuardedMemory input(x.size() * sizeof(Sample));
  const GuardedMemory output(x.size() * sizeof(Output));
  std::size_t written = 0;
  for (std::size_t done = 0; done < x.size();) {
    const std::size_t count = std::min(x.size() - done, random() % (random() % 4 == 0 ? 700 : 40));
    const auto piece = input.array<Sample>(count, random() % 4 != 0);
    const auto room = output.array<Output>(room_for(done, count), true);
    std::copy_n(x.data() + done, count, piece.begin());
    require(again(piece, room) == room.size(), "a piece gives the wrong number of outputs");
    for (const Output& got : room) {
      const Output expected = whole.at(written++);
      require(got == expected || (std::isnan(std::abs(got)) && std::isnan(std::abs(expected))),
              "cutting the stream changes the result");
    }
    done += count;
  }
  return whole;
}

std::size_t as_many(std::size_t /*done*/, std::size_t count) { return count; }

template <class Sample, class Tap>
void check_fir(std::size_t count, std::size_t decimation, std::size_t n, bool constant,
               std::mt19937_64& random) {
  using Output = typename FirFilter<Sample, Tap>::Output;
  const auto taps = constant ? std::vector<Tap>(count, 0.1F) : noise<Tap>(count, random);
  auto x = constant ? std::vector<Sample>(n, 0.3F) : noise<Sample>(n, random);
  if (count % 5 == 0) x[n / 3] = NAN;
  const auto process = [filter = FirFilter<Sample, Tap>(taps, decimation)](std::span<const Sample> in,
                                                                           std::span<Output> out) mutable {
    return filter.process(in, out).size();
  };
  const auto due_before = [=](std::size_t end) { return (end + decimation - 1) / decimation; };
  const auto out = whole_and_cut<Output>(
      x, process,
      [&](std::size_t done, std::size_t more) { return due_before(done + more) - due_before(done); }, random);

  const std::string what = "an output of " + std::to_string(count) + " taps, decimated by " +
                           std::to_string(decimation) + ", is wrong";
  for (std::size_t m = 0; m < due_before(n); m += 1 + count / 40) {
    cf64 sum;
    double size = 0;
    for (std::size_t k = 0; k < count && k <= m * decimation; ++k) {
      const cf64 term = cf64(taps[k]) * cf64(x[m * decimation - k]);
      sum += term;
      size += std::sqrt(std::norm(term));
    }
    const double error = std::abs(cf64(out.at(m)) - sum);
    require(std::isnan(size) ? std::isnan(std::real(out[m])) : error <= 1e-5 * size, what);
  }
}

template <class Sample, class Tap>
void check_firs(std::mt19937_64& random) {
  for (std::size_t count = 1; count <= 70; ++count)
    check_fir<Sample, Tap>(count, count % 2 == 0 ? 1 : 1 + random() % 12, count % 16 < 2 ? 2300 : 300, false,
                           random);
  check_fir<Sample, Tap>(301, 1, 1100, false, random);
  check_fir<Sample, Tap>(2001, 3, 3000, true, random);
  check_fir<Sample, Tap>(33, 50, 20'000, false, random);
  check_fir<Sample, Tap>(5001, 4100, 20'000, false, random);
}

}  // namespace

void check_oscillator() {
  std::mt19937_64 random(1);
  constexpr std::int64_t kRate = 2'400'000;
  for (const std::int64_t frequency : {0L, 1L, -250'000L, 1'199'999L, -kRate / 2, 7'654'321L}) {
    for (const u64 start : {u64{0}, u64{10'000'000'000}}) {
      Oscillator tone(static_cast<double>(frequency), kRate, 0.5);
      tone.skip(start);
      const auto x = noise<cf32>(4500, random);
      const auto shift = [tone](std::span<const cf32> in, std::span<cf32> out) mutable {
        return tone.shift(in, out), in.size();
      };
      const auto generate = [tone](std::span<const cf32> in, std::span<cf32> out) mutable {
        return tone.generate(out), in.size();
      };
      const auto shifted = whole_and_cut<cf32>(x, shift, as_many, random);
      const auto generated = whole_and_cut<cf32>(x, generate, as_many, random);
      for (std::size_t k = 0; k < x.size(); ++k) {
        const std::int64_t place = static_cast<std::int64_t>(start + k) * frequency % kRate;
        const cf64 exact =
            std::polar(1.0, static_cast<double>(0.5L + kTurn * static_cast<Real>(place) / kRate));
        require(std::abs(cf64(generated[k]) - exact) <= 1e-6, "a sample of the tone is wrong");
        require(std::abs(cf64(shifted[k]) - exact * cf64(x[k])) <= 1e-6 * std::abs(x[k]),
                "a shifted sample is wrong");
      }
    }
  }
}

void check_fm_demodulator() {
  std::mt19937_64 random(1);
  auto x = noise<cf32>(6000, random);
  constexpr float kScales[] = {1e38F, 1e25F, 1e17F, 1, 1, 1, 1e-17F, 1e-25F, 1e-43F, 0, INFINITY, NAN};
  for (std::size_t k = x.size() / 2; k < x.size(); ++k) x[k] *= kScales[random() % std::size(kScales)];
  const auto process = [fm = FmDemodulator(2)](std::span<const cf32> in, std::span<float> out) mutable {
    return fm.process(in, out), in.size();
  };
  const auto out = whole_and_cut<float>(x, process, as_many, random);
  for (std::size_t k = 0; k < x.size(); ++k) {
    const Number now = x[k];
    const Number before = k == 0 ? 0 : x[k - 1];
    const Real exact = now == 0.0L || before == 0.0L ? 0 : std::arg(now) - std::arg(before);
    require(std::isfinite(std::norm(now) + std::norm(before))
                ? std::abs(std::remainder(out[k] / 2 - exact, kTurn)) <= 1e-6L
                : std::isnan(out[k]),
            "angle " + std::to_string(k) + " is wrong");
  }
}

void check_fir_filters() {
  std::mt19937_64 random(1);
  check_firs<float, float>(random);
  check_firs<float, cf32>(random);
  check_firs<cf32, float>(random);
  check_firs<cf32, cf32>(random);
}

}  // namespace argand::conformance
