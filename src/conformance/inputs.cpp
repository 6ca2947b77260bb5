#include "conformance/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "conformance/numbers.hpp"

namespace argand::conformance {
namespace {

class Generator {
 public:
  Generator(const Kernel& kernel, Pattern pattern, std::uint64_t seed)
      : kernel_(kernel), pattern_(pattern), random_(seed) {}

  Number element(const ElementType& type) {
    if (type.is_floating() && pattern_ == Pattern::constant_power) return std::polar(0.7, 3 * uniform());
    const Real re = part(type);
    return {kernel_.domain == Domain::non_negative && pattern_ == Pattern::noise ? std::abs(re) : re,
            part(type)};
  }

  /// Zero and full scale. They suit the fast paths for some patterns, and defeat them for others.
  Number scaling() {
    const ElementType& first = kernel_.operands[0].type;
    const bool to_integers = kernel_.form == Form::map && first.is_floating();
    const ElementType& stored = to_integers ? kernel_.operands[1].type : first;
    if (stored.is_floating()) return pattern_ == Pattern::offset ? Number{999.5L, 3} : Number{0, 1};
    const Limits limits = limits_of(stored);
    const Number usual{(limits.lowest == 0 ? limits.highest / 2 : 0), (limits.highest - limits.lowest + 1) / 2};
    switch (pattern_) {
      case Pattern::offset: return {usual.real() - 0.1L, usual.imag() - 1};
      case Pattern::ties: return {std::ceil(usual.real()) + 1, 2};
      case Pattern::huge: return {limits.highest, 1e-3L};
      case Pattern::tiny: return {-1000, 1e20L};
      default: return usual;
    }
  }

  Number clip_levels() {
    const ElementType& stored = kernel_.operands[0].type;
    if (pattern_ == Pattern::ties) return {0.25L, 0.5L};
    if (pattern_ == Pattern::wide) return {-HUGE_VALL, HUGE_VALL};
    if (stored.is_floating()) return {-0.9L, 0.6L};
    const Limits limits = limits_of(stored);
    return pattern_ == Pattern::rare_specials ? Number{10.5L, 100} : Number{limits.lowest, limits.highest};
  }

 private:
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(random_())) * 0x1p-63; }
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  bool is_special() {
    return pattern_ == Pattern::dense_specials ? below(4) != 0
                                               : pattern_ == Pattern::rare_specials && below(150) == 0;
  }

  Real part(const ElementType& type) { return type.is_floating() ? floating_part(type) : integer_part(type); }

  Real floating_part(const ElementType& type) {
    const bool single = type.part_bits == 32;
    // A reduction's result is a double, and so has to have squares in range.
    const bool limited = !single && kernel_.form != Form::map;
    if (is_special()) {
      const Limits limits = limits_of(type);
      const Real large = limited ? 1e140L : limits.highest;
      const Real small = limited ? 1e-140L : limits.smallest;
      const std::array<Real, 9> specials{0,     1,         0.5L,     small, small / limits.epsilon,
                                         large, large / 2, INFINITY, NAN};
      return (below(2) == 0 ? 1 : -1) * specials.at(static_cast<std::size_t>(below(specials.size())));
    }
    const int far = single ? 83 : limited ? 450 : 700;
    switch (pattern_) {
      case Pattern::constant: return 0.1L;
      case Pattern::offset: return 1000 + 0.1L * uniform();
      case Pattern::ties: return (below(17) - 8) / 4.0L;
      case Pattern::huge: return std::ldexp(uniform(), far);
      case Pattern::tiny: return std::ldexp(uniform(), -far);
      case Pattern::wide:
        return std::ldexp(uniform(), single    ? below(277) - 149
                                     : limited ? below(900) - 450
                                               : below(2097) - 1074);
      default: return uniform();
    }
  }

  Real integer_part(const ElementType& type) {
    const Limits limits = limits_of(type);
    if (is_special())
      return std::array<Real, 4>{limits.lowest, limits.highest, 0, 1}.at(static_cast<std::size_t>(below(4)));
    const std::uint64_t bits = random_() >> (64 - type.part_bits);
    switch (pattern_) {
      case Pattern::constant: return limits.lowest;
      case Pattern::huge: return limits.highest;
      case Pattern::offset: return std::floor((limits.lowest + limits.highest) / 2) + below(2);
      case Pattern::ties: return below(6);
      case Pattern::wide: return static_cast<Real>(bits >> 1 >> below(type.part_bits));
      default: return limits.lowest + static_cast<Real>(bits);
    }
  }

  const Kernel& kernel_;
  Pattern pattern_;
  std::mt19937_64 random_;
};

void repeat_start(std::vector<std::byte>& bytes, std::size_t period) {
  for (std::size_t at = period; at < bytes.size(); at += period)
    std::copy_n(bytes.data(), std::min(period, bytes.size() - at), &bytes[at]);
}

void put_limits_in_order(const Kernel& kernel, const std::vector<Argument>& arguments) {
  const auto limit = [&](std::size_t k) {
    const Real value = get(kernel.operands[k], arguments[k], 0).real();
    return std::isnan(value) ? 0 : value;
  };
  const auto [low, high] = std::minmax({limit(1), limit(2)});
  set(kernel.operands[1], arguments[1], 0, low);
  set(kernel.operands[2], arguments[2], 0, high);
}

}  // namespace

Inputs::Inputs(const Kernel& kernel, std::size_t n, Pattern pattern, std::uint64_t seed) : kernel_(&kernel) {
  for (const Operand& operand : kernel.operands) {
    const std::size_t bytes = stride_of(operand) * (operand.is_array() ? n : 1);
    memory_.push_back({std::vector<std::byte>(bytes), std::vector<std::byte>(operand.split ? bytes : 0)});
  }
  Generator generator(kernel, pattern, seed);
  // A map takes each element alone, so its long inputs may repeat, with a prime period that no loop shares.
  const std::size_t fresh = kernel.form == Form::map ? std::min<std::size_t>(n, 8191) : n;
  const std::vector<Argument> arguments = from(0);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const Operand& operand = kernel.operands[k];
    switch (operand.role) {
      case Operand::Role::input:
        for (std::size_t i = 0; i < fresh; ++i) set(operand, arguments[k], i, generator.element(operand.type));
        for (auto& bytes : memory_[k]) repeat_start(bytes, fresh * stride_of(operand));
        break;
      case Operand::Role::scalar: set(operand, arguments[k], 0, generator.element(operand.type)); break;
      case Operand::Role::scaling: set(operand, arguments[k], 0, generator.scaling()); break;
      case Operand::Role::clip_levels: set(operand, arguments[k], 0, generator.clip_levels()); break;
      case Operand::Role::output: break;
    }
  }
  if (kernel.domain == Domain::ordered_limits) put_limits_in_order(kernel, arguments);
}

std::vector<Argument> Inputs::from(std::size_t first) {
  std::vector<Argument> arguments;
  for (std::size_t k = 0; k < memory_.size(); ++k) {
    const Operand& operand = kernel_->operands[k];
    const std::size_t offset = operand.is_array() ? first * stride_of(operand) : 0;
    arguments.push_back(
        {memory_[k][0].data() + offset, operand.split ? memory_[k][1].data() + offset : nullptr});
  }
  return arguments;
}

}  // namespace argand::conformance
