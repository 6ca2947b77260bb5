#include "argand/correlate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "argand/errors.hpp"
#include "core/checks.hpp"
#include "core/engine.hpp"
#include "kernels/correlator/cpu_correlation.hpp"
#include "kernels/correlator/device_sums.hpp"
#include "kernels/correlator/rounded.hpp"
#include "kernels/invoke.hpp"

namespace argand {
namespace {

[[noreturn]] void refuse(const char* function, const std::string& reason) {
  throw SizeError(std::string("argand::") + function + ": " + reason);
}

std::size_t result_size(const char* function, std::size_t inputs, std::size_t channels, MatrixForm form) {
  if (inputs == 0 || channels == 0) refuse(function, "there must be at least one input and one channel");
  if (static_cast<double>(inputs) * static_cast<double>(inputs) * static_cast<double>(channels) > 0x1p58) {
    refuse(function, std::to_string(inputs) + " inputs in " + std::to_string(channels) +
                         " channels are more than memory can address");
  }
  return channels * matrix_size(inputs, form);
}

template <class Samples>
void check_layout(const char* function, const Samples& x, const SampleLayout& layout) {
  const std::size_t size = first_length(x);
  if constexpr (requires { x.im; }) {
    if (x.im.size() != size) refuse(function, "`x.im` and `x.re` differ in length");
  }
  if (layout.times == 0) return;
  std::size_t last = 0;
  const auto reaches_beyond = [&](std::size_t count, std::size_t stride) {
    return __builtin_mul_overflow(count - 1, stride, &stride) || __builtin_add_overflow(last, stride, &last) ||
           last >= size;
  };
  if (reaches_beyond(layout.channels, layout.channel_stride) ||
      reaches_beyond(layout.times, layout.time_stride) || reaches_beyond(layout.inputs, layout.input_stride)) {
    refuse(function, "`layout` reaches beyond the " + std::to_string(size) + " samples of `x`");
  }
}

template <class Sample>
Grid<Sample> grid_of(std::span<const Sample> x, const SampleLayout& layout) {
  return {x.data(), layout.time_stride, layout.input_stride};
}
Grid<cf32> grid_of(SplitSpan<const float> x, const SampleLayout& layout) {
  return {nullptr, layout.time_stride, layout.input_stride, false, raw(x)};
}

/// The most that one time adds to an integer sum. Floats have no limit.
template <class Sample>
constexpr std::int64_t kLargestTerm = std::int64_t{1} << (8 * sizeof(Sample) - 1);
template <>
constexpr std::int64_t kLargestTerm<cf32> = 0;

/// No part of a sum exceeds the largest on the diagonal, so that is all that must stay in range.
template <class Sample>
bool has_headroom(std::int64_t largest, std::size_t times) {
  std::int64_t growth = 0;
  return !__builtin_mul_overflow(times, kLargestTerm<Sample>, &growth) &&
         growth <= std::numeric_limits<std::int64_t>::max() - largest;
}

template <class Sample>
void check_headroom(const char* function, std::int64_t largest, std::size_t times) {
  if (!has_headroom<Sample>(largest, times)) refuse(function, "so many times could overflow the 64-bit sums");
}

std::int64_t largest_on_diagonal(std::span<const cf64> /*triangles*/, std::size_t /*inputs*/) { return 0; }
std::int64_t largest_on_diagonal(std::span<const cs64> triangles, std::size_t inputs) {
  std::int64_t largest = 0;
  for (std::size_t first = 0; first < triangles.size();
       first += matrix_size(inputs, MatrixForm::lower_triangle)) {
    for (std::size_t i = 0; i < inputs; ++i) largest = std::max(largest, triangles[first + i * (i + 3) / 2].re);
  }
  return largest;
}

/// A NaN among the samples makes a power NaN.
bool could_be_power(cf64 sum) { return !(sum.real() < 0) && !(std::abs(sum.imag()) > 0); }
bool could_be_power(cs64 sum) { return sum.re >= 0 && sum.im == 0; }

/// Whether the diagonal holds powers and, in integers, bounds the rest, as the checks for overflow assume.
template <class Sum>
bool could_be_correlations(std::span<const Sum> triangles, std::size_t inputs) {
  const std::size_t size = matrix_size(inputs, MatrixForm::lower_triangle);
  for (std::size_t first = 0; first < triangles.size(); first += size) {
    for (std::size_t i = 0; i < inputs; ++i) {
      if (!could_be_power(triangles[first + i * (i + 3) / 2])) return false;
    }
  }
  if constexpr (std::is_same_v<Sum, cs64>) {
    const std::int64_t largest = largest_on_diagonal(triangles, inputs);
    return std::all_of(triangles.begin(), triangles.end(), [&](cs64 sum) {
      return std::min(sum.re, sum.im) >= -largest && std::max(sum.re, sum.im) <= largest;
    });
  }
  return true;
}

template <class Sample>
device::ProductJob device_job(Argument x, const SampleLayout& layout, void* out, MatrixForm form) {
  const auto grid = [&](bool conjugate) {
    return device::Strided{x, layout.channel_stride, layout.time_stride, layout.input_stride, conjugate};
  };
  return {*find_type(type_name<Sample>),
          grid(false),
          grid(true),
          layout.channels,
          layout.times,
          layout.inputs,
          layout.inputs,
          out,
          form};
}

template <class Samples, class Element>
void check_call(const Samples& x, const SampleLayout& layout, std::size_t size, std::span<Element> out,
                const CallNames& names, std::int16_t out_argument, std::int16_t x_argument = 0) {
  if (out.size() != size)
    refuse("correlate",
           "`out` has " + std::to_string(out.size()) + " elements, but needs " + std::to_string(size));
  check_layout("correlate", x, layout);
  for_each_array(
      [&](ArrayId id, auto array) {
        if (overlap(out, array))
          throw_overlap(names, {out_argument}, x_argument == 0 ? id : ArrayId{x_argument});
      },
      x);
}

template <class Sample, class Samples, class Element>
void check_correlation(const Samples& x, const SampleLayout& layout, std::span<Element> out, MatrixForm form) {
  check_call(x, layout, result_size("correlate", layout.inputs, layout.channels, form), out,
             {"correlate", "(x, layout, out)"}, 2);
  check_headroom<Sample>("correlate", 0, layout.times);
}

template <class Sample, class Samples>
void correlate_once(const Samples& x, const SampleLayout& layout, std::span<SumOf<Sample>> out, MatrixForm form,
                    Execution how) {
  check_correlation<Sample>(x, layout, out, form);
  if (const Argument samples = erased(x); wants_device(how, samples.data, samples.imaginary, out.data())) {
    Accelerator& accelerator = *accelerator_for(how, {samples.data, samples.imaginary, out.data()});
    return device::sum_products(accelerator, device_job<Sample>(samples, layout, out.data(), form));
  }
  cpu::Correlation<Sample>(layout, how).run(grid_of(x, layout), {out.data(), form});
}

template <class Sample, class Element>
void correlate_sets(std::span<const Sample> x, const SampleLayout& x_layout, std::span<const Sample> y,
                    const SampleLayout& y_layout, std::span<Element> out, Execution how) {
  if (x_layout.channels != y_layout.channels || x_layout.times != y_layout.times)
    refuse("correlate", "`y_layout` has other channels or times than `x_layout`");
  for (const SampleLayout& layout : {x_layout, y_layout})
    result_size("correlate", layout.inputs, layout.channels, MatrixForm::full);
  const std::size_t size = x_layout.channels * x_layout.inputs * y_layout.inputs;
  const CallNames names{"correlate", "(x, x_layout, y, y_layout, out)"};
  check_call(x, x_layout, size, out, names, 4);
  check_call(y, y_layout, size, out, names, 4, 2);
  check_headroom<Sample>("correlate", 0, x_layout.times);
  require_cpu("correlate of two sets", how, x.data(), y.data(), out.data());
  cpu::Correlation<Sample>(x_layout, y_layout, how)
      .run(grid_of(x, x_layout), grid_of(y, y_layout), {out.data(), MatrixForm::full});
}

}  // namespace

template <class Sample, class Element>
void correlate_rounded(std::span<const Sample> x, const SampleLayout& layout, std::span<Element> out,
                       MatrixForm form, Execution how) {
  check_correlation<Sample>(x, layout, out, form);
  require_cpu("correlate", how, x.data(), out.data());
  cpu::Correlation<Sample>(layout, how).run(grid_of(x, layout), {out.data(), form});
}

template <class Sample, class Element>
void correlate_rounded(std::span<const Sample> x, const SampleLayout& x_layout, std::span<const Sample> y,
                       const SampleLayout& y_layout, std::span<Element> out, Execution how) {
  correlate_sets(x, x_layout, y, y_layout, out, how);
}

template <class Sample>
class Correlator<Sample>::Engine final : public ClonableEngine<Engine> {
 public:
  Engine(std::size_t input_count, std::size_t channel_count)
      : inputs(input_count),
        channels(channel_count),
        sums(result_size("Correlator", inputs, channels, MatrixForm::lower_triangle)) {}

  template <class Samples>
  void add(const Samples& x, const SampleLayout& layout, Execution how) {
    constexpr const char* kName = "Correlator::add";
    if (layout.inputs != inputs || layout.channels != channels)
      refuse(kName, "`layout` has other inputs or channels than the correlator");
    check_layout(kName, x, layout);
    // The diagonal need be read only once the worst case would no longer fit.
    if (!has_headroom<Sample>(diagonal_bound, layout.times))
      diagonal_bound = largest_on_diagonal(sums.all(), inputs);
    check_headroom<Sample>(kName, diagonal_bound, layout.times);
    if (const Argument samples = erased(x); wants_device(how, samples.data, samples.imaginary)) {
      sums.add_on(*accelerator_for(how, {samples.data, samples.imaginary}),
                  device_job<Sample>(samples, layout, nullptr, MatrixForm::lower_triangle));
    } else {
      cpu::Correlation<Sample>(layout, how)
          .run(grid_of(x, layout), {sums.on_host().data(), MatrixForm::lower_triangle, /*adds=*/true});
    }
    times += layout.times;
    diagonal_bound += static_cast<std::int64_t>(layout.times) * kLargestTerm<Sample>;
  }

  const std::size_t inputs;
  const std::size_t channels;
  u64 times = 0;
  std::int64_t diagonal_bound = 0;  ///< No integer sum is greater.
  CorrelatorSums<Sum> sums;
};

template <class Sample>
Correlator<Sample>::Correlator(std::size_t inputs, std::size_t channels)
    : engine_(std::make_unique<Engine>(inputs, channels)) {}

template <class Sample>
void Correlator<Sample>::add(std::span<const Sample> x, const SampleLayout& layout, Execution how) {
  engine_->add(x, layout, how);
}

template <class Sample>
void Correlator<Sample>::add(const SplitSpan<const float>& x, const SampleLayout& layout,
                             Execution how) requires std::is_same_v<Sample, cf32> {
  if constexpr (std::is_same_v<Sample, cf32>) engine_->add(x, layout, how);
}

template <class Sample>
void Correlator<Sample>::merge(const Correlator& other) {
  constexpr const char* kName = "Correlator::merge";
  if (other.inputs() != inputs() || other.channels() != channels())
    refuse(kName, "`other` has other inputs or channels");
  const std::span<const Sum> more = other.triangles();
  std::int64_t bound = 0;
  if (__builtin_add_overflow(largest_on_diagonal(triangles(), inputs()), largest_on_diagonal(more, inputs()),
                             &bound))
    refuse(kName, "the 64-bit sums could overflow");
  add_to(engine_->sums.on_host(), more);
  engine_->diagonal_bound = bound;
  engine_->times += other.times();
}

template <class Sample>
void Correlator<Sample>::reset() {
  engine_->sums.forget_held();
  const std::span<Sum> sums = engine_->sums.on_host();
  std::fill(sums.begin(), sums.end(), Sum{});
  engine_->diagonal_bound = 0;
  engine_->times = 0;
}

template <class Sample>
void Correlator<Sample>::restore(std::span<const Sum> sums, u64 summed_times) {
  require_cpu("Correlator::restore", {}, sums.data());
  const std::span<Sum> own = engine_->sums.on_host();
  if (sums.size() != own.size())
    refuse("Correlator::restore",
           "`sums` has " + std::to_string(sums.size()) + " elements, but needs " + std::to_string(own.size()));
  if (!could_be_correlations(sums, inputs()))
    throw ArgumentError(
        "argand::Correlator::restore: no samples give `sums`, whose diagonal must be real, not negative, and "
        "hold the largest part");
  engine_->sums.forget_held();
  if (sums.data() != own.data()) std::copy(sums.begin(), sums.end(), own.begin());
  engine_->diagonal_bound = largest_on_diagonal(own, inputs());
  engine_->times = summed_times;
}

template <class Sample>
std::size_t Correlator<Sample>::inputs() const {
  return engine_->inputs;
}

template <class Sample>
std::size_t Correlator<Sample>::channels() const {
  return engine_->channels;
}

template <class Sample>
u64 Correlator<Sample>::times() const {
  return engine_->times;
}

template <class Sample>
auto Correlator<Sample>::triangles() const -> std::span<const Sum> {
  return engine_->sums.all();
}

template <class Sample>
auto Correlator<Sample>::result(MatrixForm form) const -> std::vector<Sum> {
  if (form == MatrixForm::lower_triangle) return engine_->sums.all();
  const std::size_t n = inputs();
  std::vector<Sum> full(channels() * n * n);
  const std::size_t size = matrix_size(n, MatrixForm::lower_triangle);
  const cpu::SumsWriter<Sum> writer({full.data(), form}, n, n, /*is_triangle=*/true);
  const Sum* const sums = triangles().data();
  for (std::size_t channel = 0; channel < channels(); ++channel)
    writer.write(channel, 0, n, sums + channel * size);
  return full;
}

void correlate(const SplitSpan<const float>& x, const SampleLayout& layout, std::span<cf64> out,
               MatrixForm form, Execution how) {
  correlate_once<cf32>(x, layout, out, form, how);
}

#define ARGAND_CORRELATE_ROUNDED(Sample, Element)                                                        \
  template void correlate_rounded(std::span<const Sample>, const SampleLayout&, std::span<Element>,      \
                                  MatrixForm, Execution);                                                \
  template void correlate_rounded(std::span<const Sample>, const SampleLayout&, std::span<const Sample>, \
                                  const SampleLayout&, std::span<Element>, Execution);
#define ARGAND_CORRELATE(Sample)                                                                      \
  template class Correlator<Sample>;                                                                  \
  void correlate(std::span<const Sample> x, const SampleLayout& layout, std::span<SumOf<Sample>> out, \
                 MatrixForm form, Execution how) {                                                    \
    correlate_once<Sample>(x, layout, out, form, how);                                                \
  }                                                                                                   \
  void correlate(std::span<const Sample> x, const SampleLayout& x_layout, std::span<const Sample> y,  \
                 const SampleLayout& y_layout, std::span<SumOf<Sample>> out, Execution how) {         \
    correlate_sets(x, x_layout, y, y_layout, out, how);                                               \
  }                                                                                                   \
  ARGAND_CORRELATE_ROUNDED(Sample, cf32)                                                              \
  ARGAND_CORRELATE_ROUNDED(Sample, cf64)
ARGAND_CORRELATE(cf32)
ARGAND_CORRELATE(cs16)
ARGAND_CORRELATE(cs8)
ARGAND_CORRELATE(cu8)
ARGAND_CORRELATE(cs4)
ARGAND_CORRELATE(cu4)

}  // namespace argand
