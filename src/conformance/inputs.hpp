// Seeded inputs for any kernel in the catalogue.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/catalogue.hpp"

namespace argand::conformance {

enum class Pattern {
  noise,           ///< Uniform over [-1, 1], or over an integer type's range, with the default scaling.
  constant,        ///< The worst case for a naive sum.
  offset,          ///< A small spread about a large mean.
  ties,            ///< A few values, so that extremes repeat and roundings land on halves.
  constant_power,  ///< Points on a circle, whose powers differ only in their last bits.
  huge,            ///< Squares overflow.
  tiny,            ///< Squares underflow.
  wide,            ///< Every exponent.
  rare_specials,   ///< Noise with a few zeros, infinities, NaNs and limits.
  dense_specials,  ///< Mostly those.
};

inline constexpr std::array<std::string_view, 10> kPatternNames{
    "noise", "constant", "offset", "ties",          "constant power",
    "huge",  "tiny",     "wide",   "rare specials", "dense specials"};

/// Memory for each of a kernel's operands, with the inputs filled in.
class Inputs {
 public:
  Inputs(const Kernel& kernel, std::size_t n, Pattern pattern, std::uint64_t seed);

  /// The arguments of a call that starts at element `first`.
  [[nodiscard]] std::vector<Argument> from(std::size_t first);

 private:
  const Kernel* kernel_;
  std::vector<std::array<std::vector<std::byte>, 2>> memory_;
};

/// The size of an element in one of an operand's arrays, of which a split operand has two.
inline std::size_t stride_of(const Operand& operand) { return operand.type.bytes() / (operand.split ? 2 : 1); }

}  // namespace argand::conformance
