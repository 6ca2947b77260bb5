#include "conformance/judge.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "conformance/numbers.hpp"
#include "conformance/oracle.hpp"
#include "conformance/ulps.hpp"

namespace argand::conformance {
namespace {

constexpr ElementType kDouble{"f64", ElementType::Number::floating, 64, 1};

[[noreturn]] void fail(const std::string& what, Number got, Number exact) {
  std::ostringstream message;
  message << std::setprecision(20) << what << " is " << got << ", but should be " << exact;
  throw Violation(message.str());
}

bool is_infinite(Number x) { return std::isinf(x.real()) || std::isinf(x.imag()); }
bool is_nan(Number x) { return std::isnan(x.real()) || std::isnan(x.imag()); }
Real magnitude(Number x) {
  return x.imag() == 0 ? std::abs(x.real()) : std::sqrt(x.real() * x.real() + x.imag() * x.imag());
}

bool is_close(Real got, Real exact, Real tolerance, const Limits& limits) {
  if (!std::isfinite(exact)) return got == exact || (std::isnan(got) && std::isnan(exact));
  // A sum's tolerance is not finite if its other part is not, and then says nothing about this part.
  if (std::isinf(got))
    return std::signbit(got) == std::signbit(exact) && !(std::abs(exact) + tolerance <= limits.highest);
  return !std::isnan(got) && !(std::abs(got - exact) > tolerance);
}

bool is_correctly_rounded(Real got, Real exact, const ElementType& type) {
  if (!type.is_floating()) return got == exact;
  if (std::isnan(exact)) return std::isnan(got);
  const Real rounded = type.part_bits == 32 ? static_cast<float>(exact) : static_cast<double>(exact);
  if (got == rounded) return std::signbit(got) == std::signbit(rounded);
  // The oracle's own rounding may have put it exactly between two doubles.
  return type.part_bits == 64 && std::isfinite(rounded) && got + rounded == 2 * exact;
}

/// |first| * |second| + |third| over the inputs.
Real size_of_terms(const Kernel& kernel, const Argument* arguments, std::size_t i) {
  const auto size = [&](std::size_t k) { return magnitude(get(kernel.operands[k], arguments[k], i)); };
  const auto is_input = [&](std::size_t k) { return kernel.operands[k].role != Operand::Role::output; };
  return is_input(1) ? size(0) * size(1) + (is_input(2) ? size(2) : 0) : size(0);
}

bool is_acceptable(const Kernel& kernel, const ElementType& type, Number got, Number exact, Real terms) {
  const auto both = [&](auto test) { return test(got.real(), exact.real()) && test(got.imag(), exact.imag()); };
  if (kernel.bound.kind == Bound::Kind::exact) {
    return both([&](Real a, Real b) { return is_correctly_rounded(a, b, type); });
  }
  if (kernel.bound.kind == Bound::Kind::ulps)
    return both(
        [&](Real a, Real b) { return ulps_between(static_cast<float>(a), b) <= kernel.bound.epsilons; });
  const Limits limits = limits_of(type);
  const bool of_result = kernel.bound.kind == Bound::Kind::of_result;
  if (of_result && is_infinite(exact)) return is_infinite(got);
  if (of_result && is_nan(exact)) return is_nan(got) && !is_infinite(got);
  const Real scale = of_result ? magnitude(exact) : terms;
  const Real tolerance = kernel.bound.epsilons * limits.epsilon * scale + 2 * limits.smallest;
  // Where a term overflows, a part may be infinite or NaN.
  const bool overflows = !of_result && !(terms + tolerance <= limits.highest);
  return both([&](Real a, Real b) {
    const bool excused = (overflows && !std::isfinite(a) && !std::isnan(b)) ||
                         (of_result && std::isinf(a) && scale > limits.highest);
    return excused || is_close(a, b, tolerance, limits);
  });
}

/// Kahan's sum, so that the oracle stays well ahead of double precision at any length.
class ExactSum {
 public:
  void add(Real term) {
    const Real corrected = term - excess_;
    const Real next = sum_ + corrected;
    excess_ = std::isfinite(next) ? (next - sum_) - corrected : 0;
    sum_ = next;
  }
  [[nodiscard]] Real value() const { return sum_; }

 private:
  Real sum_ = 0;
  Real excess_ = 0;
};

template <class Term>
Real sum_of(const std::vector<Number>& terms, Term term) {
  ExactSum sum;
  for (const Number x : terms) sum.add(term(x));
  return sum.value();
}

Number sum_of(const std::vector<Number>& terms) {
  return {sum_of(terms, [](Number x) { return x.real(); }), sum_of(terms, [](Number x) { return x.imag(); })};
}

Real power_of(Number x) { return x.real() * x.real() + x.imag() * x.imag(); }

/// The first NaN, or else the first of the greatest.
std::size_t first_greatest(const std::vector<Real>& keys) {
  const auto nan = std::find_if(keys.begin(), keys.end(), [](Real key) { return std::isnan(key); });
  return static_cast<std::size_t>((nan != keys.end() ? nan : std::max_element(keys.begin(), keys.end())) -
                                  keys.begin());
}

template <class T>
T value_of(const Result& result) {
  T value;
  std::memcpy(static_cast<void*>(&value), result.bytes.data(), sizeof value);
  return value;
}

void expect_close(const char* what, Number got, Number exact, Real tolerance,
                  const ElementType& type = kDouble) {
  const Limits limits = limits_of(type);
  if (!is_close(got.real(), exact.real(), tolerance, limits) ||
      !is_close(got.imag(), exact.imag(), tolerance, limits)) {
    fail(what, got, exact);
  }
}

void expect_count(const char* what, std::uint64_t got, std::uint64_t exact) {
  if (got != exact) fail(what, static_cast<Real>(got), static_cast<Real>(exact));
}

/// What a power measurement should give, worked out sample by sample.
struct ExactLevels {
  ExactLevels(const Kernel& kernel, const Argument* arguments, const std::vector<Number>& stored) {
    const auto scaling = unpack<Scaling>(arguments[1], 0);
    const bool finite_only = kernel.form == Form::signal;
    const ClipLevels clip = finite_only ? unpack<ClipLevels>(arguments[2], 0) : ClipLevels{};
    std::vector<Number> samples;
    std::vector<Real> keys;
    for (const Number x : stored) {
      const bool left_out = finite_only && (is_nan(x) || is_infinite(x));
      // The contract orders samples by their power in double precision.
      const cf64 centred = cf64(x) - cf64(scaling.zero, scaling.zero);
      keys.push_back(left_out ? -1 : centred.real() * centred.real() + centred.imag() * centred.imag());
      non_finite += left_out ? 1 : 0;
      if (left_out) continue;
      samples.push_back((x - Number(scaling.zero, scaling.zero)) / Real{scaling.full_scale});
      clipped += std::min(x.real(), x.imag()) <= clip.low || std::max(x.real(), x.imag()) >= clip.high ? 1 : 0;
    }
    const auto count = static_cast<Real>(samples.size());
    peak_index = first_greatest(keys);
    peak_power = samples.empty() ? NAN : keys[peak_index] / scaling.full_scale / scaling.full_scale;
    mean_power = sum_of(samples, power_of) / count;
    mean_magnitude = sum_of(samples, magnitude) / count;
    dc_offset = sum_of(samples) / count;
    sums_are_exact = !kernel.operands[0].type.is_floating() && 2 * scaling.zero == std::floor(2 * scaling.zero);
  }

  Real mean_power;
  Real peak_power;
  Real mean_magnitude;
  Number dc_offset;
  std::size_t peak_index;
  std::size_t clipped = 0;
  std::size_t non_finite = 0;
  bool sums_are_exact;
};

void judge_levels(const Kernel& kernel, const ExactLevels& exact, const Result& result) {
  constexpr Real kFewRoundings = 1e-15L;
  const Real tolerance = sum_tolerance(kernel.operands[0].type.part_bits == 64);
  const Real of_sums = exact.sums_are_exact ? kFewRoundings : tolerance;
  const auto judge_power = [&](const PowerStats& got) {
    expect_close("mean_power", got.mean_power, exact.mean_power, of_sums * exact.mean_power);
    expect_close("peak_power", got.peak_power, exact.peak_power, kFewRoundings * exact.peak_power);
    expect_count("peak_index", got.peak_index, exact.peak_index);
  };
  const auto judge_ratio = [&](double got) {
    const Real ratio = exact.mean_magnitude / std::sqrt(exact.peak_power);
    expect_close("mean_to_peak", got, ratio, tolerance * ratio);
  };
  if (kernel.form == Form::power) return judge_power(value_of<PowerStats>(result));
  if (kernel.form == Form::mean_to_peak) return judge_ratio(value_of<double>(result));
  const auto got = value_of<SignalStats>(result);
  judge_power(got.power);
  judge_ratio(got.mean_to_peak);
  expect_close("dc_offset", got.dc_offset, exact.dc_offset, of_sums * exact.mean_magnitude);
  expect_count("clipped", got.clipped, exact.clipped);
  expect_count("non_finite", got.non_finite, exact.non_finite);
}

void judge_extreme(const Kernel& kernel, const std::vector<Number>& terms, Number got) {
  const Real sign = kernel.form == Form::min || kernel.form == Form::argmin ? -1 : 1;
  std::vector<Real> keys(terms.size());
  std::transform(terms.begin(), terms.end(), keys.begin(), [&](Number x) { return sign * x.real(); });
  const std::size_t index = first_greatest(keys);
  const Real exact = kernel.result.is_floating() ? terms[index].real() : static_cast<Real>(index);
  if (!is_correctly_rounded(got.real(), exact, kernel.result)) fail("the result", got, exact);
}

void judge_sum(const Kernel& kernel, std::vector<Number> terms, Number got) {
  const auto count = static_cast<Real>(terms.size());
  if (kernel.form == Form::variance) {
    const Number first = terms[0];
    for (Number& x : terms) x -= first;
    const Number mean = sum_of(terms) / count;
    for (Number& x : terms) x = power_of(x - mean);
    if (is_nan(mean) || is_infinite(mean)) terms = {Number(NAN)};
  }
  const Real divisor = kernel.form == Form::sum ? 1 : count;
  const Real tolerance = sum_tolerance(kernel.result.part_bits == 64) * sum_of(terms, magnitude) / divisor;
  const Real underflow = 2 * (count / divisor) * limits_of(kernel.result).smallest;
  expect_close("the result", got, sum_of(terms) / divisor, tolerance + underflow, kernel.result);
}

void judge_output(const Kernel& kernel, std::size_t n, const Argument* arguments, std::size_t out) {
  const Operand& output = kernel.operands[out];
  for (std::size_t i = 0; i < n; ++i) {
    const Number got = get(output, arguments[out], i);
    const Number exact = exact_element(kernel, arguments, i, out);
    const Real terms = kernel.bound.kind == Bound::Kind::of_terms ? size_of_terms(kernel, arguments, i) : 0;
    if (is_acceptable(kernel, output.type, got, exact, terms)) continue;
    std::ostringstream what;
    what << std::setprecision(20) << "with";
    for (std::size_t k = 0; k < kernel.operands.size(); ++k) {
      if (kernel.operands[k].role != Operand::Role::output)
        what << ' ' << kernel.operands[k].name << " = " << get(kernel.operands[k], arguments[k], i) << ',';
    }
    what << ' ' << output.name << '[' << i << ']';
    fail(what.str(), got, exact);
  }
}

}  // namespace

void judge_map(const Kernel& kernel, std::size_t n, const Argument* arguments) {
  for (std::size_t k = 0; k < kernel.operands.size(); ++k) {
    if (kernel.operands[k].role == Operand::Role::output) judge_output(kernel, n, arguments, k);
  }
}

void judge_reduction(const Kernel& kernel, std::size_t n, const Argument* arguments, const Result& result) {
  std::vector<Number> terms(n);
  for (std::size_t i = 0; i < n; ++i) terms[i] = exact_element(kernel, arguments, i);
  if (kernel.result.parts == 0 || kernel.form == Form::mean_to_peak) {
    return judge_levels(kernel, ExactLevels(kernel, arguments, terms), result);
  }
  Result copy = result;
  const Number got = get({"result", Operand::Role::scalar, kernel.result}, {copy.bytes.data()}, 0);
  if (kernel.bound.kind == Bound::Kind::exact && kernel.form == Form::sum)
    return expect_close("the result", got, sum_of(terms), 0);
  if (kernel.bound.kind == Bound::Kind::exact) return judge_extreme(kernel, terms, got);
  judge_sum(kernel, std::move(terms), got);
}

}  // namespace argand::conformance
