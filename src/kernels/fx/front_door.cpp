#include <algorithm>
#include <bit>

#include "argand/convert.hpp"
#include "argand/fx_correlator.hpp"
#include "argand/unpack.hpp"
#include "core/engine.hpp"
#include "core/stream_checks.hpp"
#include "kernels/correlator/sums_writer.hpp"
#include "kernels/fx/stream.hpp"

namespace argand {

class FxCorrelator::Engine final : public ClonableEngine<Engine> {
 public:
  Engine(std::size_t inputs, std::size_t size, FxOptions options, Execution how)
      : stream(std::make_shared<const fx::Plan>(inputs, size, std::move(options)), how.threads,
               device_for(how, nullptr)) {}

  /// Checks the samples and the flags, and takes in the flags.
  void prepare(std::size_t samples, bool is_real, std::span<const FlaggedTimes> flags) {
    const fx::Plan& plan = stream.plan();
    if (is_real != plan.options.is_real) {
      throw_bad_argument(kAdd, is_real ? "`x` is real, but the correlator was made for complex voltages"
                                       : "`x` is complex, but the correlator was made for real voltages");
    }
    const std::size_t times = whole_times(kAdd, SampleArray::zeros(samples), plan.inputs);
    for (const FlaggedTimes& flag : flags) {
      if (flag.input >= plan.inputs || flag.first_time > times || flag.times > times - flag.first_time)
        throw SizeError("argand::FxCorrelator::add: `flags` reach beyond the times or the inputs of `x`");
    }
    stream.flag(flags);
  }

  /// `decode(first, floats)` writes the parts from number `first` on, which is a multiple of 8.
  void add_decoded(const void* data, std::size_t samples, bool is_real, std::span<const FlaggedTimes> flags,
                   const auto& decode) {
    require_cpu(kAdd, {}, data);
    prepare(samples, is_real, flags);
    const std::size_t parts = stream.plan().parts;
    const std::size_t eight_times = 8 * stream.plan().inputs * parts;
    const std::size_t wanted = stream.is_on_device() ? 1 << 22 : 1 << 16;
    decoded_.resize(std::min(samples * parts, (wanted / eight_times + 1) * eight_times));
    for (std::size_t first = 0; first < samples * parts; first += decoded_.size()) {
      const std::span floats = std::span(decoded_).first(std::min(decoded_.size(), samples * parts - first));
      decode(first, floats);
      stream.add(SampleArray::of_floats(floats.data(), floats.size() / parts, parts));
    }
  }

  template <class Integer>
  void add_real_integers(std::span<const Integer> x, std::span<const FlaggedTimes> flags) {
    add_decoded(x.data(), x.size(), true, flags, [=](std::size_t first, std::span<float> floats) {
      convert_real(x.subspan(first, floats.size()), floats);
    });
  }

  template <class Nibbles>
  void add_nibbles(std::span<const Nibbles> x, std::span<const FlaggedTimes> flags) {
    add_decoded(x.data(), x.size(), false, flags, [=](std::size_t first, std::span<float> floats) {
      const std::size_t count = floats.size() / 2;
      convert(x.subspan(first / 2, count), {reinterpret_cast<cf32*>(floats.data()), count});
    });
  }

  static constexpr const char* kAdd = "FxCorrelator::add";

  fx::Stream stream;

 private:
  std::vector<float> decoded_;
};

FxCorrelator::FxCorrelator(std::size_t inputs, std::size_t size, FxOptions options, Execution how)
    : engine_(std::make_unique<Engine>(inputs, size, std::move(options), how)) {}

void FxCorrelator::add(SampleSpan x, std::span<const FlaggedTimes> flags) {
  const SampleArray samples = SampleArray::of(x);
  if (!engine_->stream.is_on_device()) require_cpu("FxCorrelator", {}, x.data());
  engine_->prepare(x.size(), samples.is_real(), flags);
  engine_->stream.add(samples);
}

void FxCorrelator::add(std::span<const std::int8_t> x, std::span<const FlaggedTimes> flags) {
  engine_->add_real_integers(x, flags);
}
void FxCorrelator::add(std::span<const std::int16_t> x, std::span<const FlaggedTimes> flags) {
  engine_->add_real_integers(x, flags);
}
void FxCorrelator::add(std::span<const cs4> x, std::span<const FlaggedTimes> flags) {
  engine_->add_nibbles(x, flags);
}
void FxCorrelator::add(std::span<const cu4> x, std::span<const FlaggedTimes> flags) {
  engine_->add_nibbles(x, flags);
}

void FxCorrelator::add(const PackedSamples& x, std::span<const FlaggedTimes> flags) {
  const std::size_t levels = x.levels.size();
  if (levels != 2 && levels != 4 && levels != 16)
    throw SizeError("argand::FxCorrelator::add: there must be 2, 4 or 16 `levels`");
  const auto bits = static_cast<std::size_t>(std::countr_zero(levels));
  const auto bytes_for = [=](std::size_t numbers) { return (numbers * bits + 7) / 8; };
  const std::size_t in_time = inputs() * engine_->stream.plan().parts;
  if (x.times > x.bytes.size() * 8 || x.bytes.size() != bytes_for(x.times * in_time))
    throw_wrong_size(Engine::kAdd, "x.bytes", x.bytes.size(), bytes_for(x.times * in_time));
  engine_->add_decoded(x.bytes.data(), x.times * inputs(), options().is_real, flags,
                       [&](std::size_t first, std::span<float> floats) {
                         unpack_levels(x.bytes.subspan(bytes_for(first), bytes_for(floats.size())), x.levels,
                                       floats);
                       });
}

void FxCorrelator::merge(const FxCorrelator& other) {
  const fx::Plan& own = engine_->stream.plan();
  const fx::Plan& its = other.engine_->stream.plan();
  if (own.inputs != its.inputs || own.size != its.size || own.parts != its.parts || own.weights != its.weights)
    throw_bad_argument("FxCorrelator::merge",
                       "`other` must have the same inputs, size, kind of voltage, and window or taps");
  engine_->stream.merge(other.engine_->stream);
}

void FxCorrelator::clear() { engine_->stream.clear(); }
void FxCorrelator::reset() { engine_->stream.reset(); }

void FxCorrelator::result(std::span<cf64> out, MatrixForm form) const {
  const fx::Plan& plan = engine_->stream.plan();
  const cpu::SumsWriter<cf64> writer({out.data(), form}, plan.inputs, plan.inputs, /*is_triangle=*/true);
  if (out.size() != plan.bins * writer.size())
    throw_wrong_size("FxCorrelator::result", "out", out.size(), plan.bins * writer.size());
  require_cpu("FxCorrelator::result", {}, out.data());
  engine_->stream.read_sums([&](std::span<const cf64> triangles) {
    for (std::size_t channel = 0; channel < plan.bins; ++channel) {
      const std::size_t bin = (channel + plan.first_negative()) % plan.bins;
      writer.write(channel, 0, plan.inputs, &triangles[bin * (triangles.size() / plan.bins)]);
    }
  });
}

std::vector<cf64> FxCorrelator::result(MatrixForm form) const {
  std::vector<cf64> sums(channels() * matrix_size(inputs(), form));
  result(sums, form);
  return sums;
}

std::vector<std::uint64_t> FxCorrelator::counts(MatrixForm form) const {
  std::vector<std::uint64_t> triangle = engine_->stream.counts();
  if (form == MatrixForm::lower_triangle) return triangle;
  const std::size_t n = inputs();
  std::vector<std::uint64_t> full(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) full[i * n + j] = full[j * n + i] = triangle[i * (i + 1) / 2 + j];
  }
  return full;
}

std::uint64_t FxCorrelator::segments() const { return engine_->stream.segments(); }

std::uint64_t FxCorrelator::until_segments(std::uint64_t count) const {
  // No stream is longer.
  return engine_->stream.until_segments(std::min(count, (std::uint64_t{1} << 60) / size()));
}

std::size_t FxCorrelator::inputs() const { return engine_->stream.plan().inputs; }
std::size_t FxCorrelator::size() const { return engine_->stream.plan().size; }
std::size_t FxCorrelator::channels() const { return engine_->stream.plan().bins; }
const FxOptions& FxCorrelator::options() const { return engine_->stream.plan().options; }

std::vector<double> FxCorrelator::frequencies(double sample_rate, double center) const {
  check_positive("FxCorrelator::frequencies", "sample_rate", sample_rate);
  const auto negatives = static_cast<double>(channels() - engine_->stream.plan().first_negative());
  std::vector<double> centres(channels());
  for (std::size_t c = 0; c < centres.size(); ++c)
    centres[c] = center + (static_cast<double>(c) - negatives) * sample_rate / static_cast<double>(size());
  return centres;
}

FxCorrelator::State FxCorrelator::state() const { return engine_->stream.state(); }
void FxCorrelator::restore(const State& state) { engine_->stream.restore(state); }

}  // namespace argand
