/// @file
/// Element-wise real arithmetic, in float and double.
///
/// In the error bounds, eps is 2^-23 for float and 2^-52 for double. Every function throws `SizeError` if the
/// lengths differ, and `OverlapError` if `out` overlaps an input without being that input.
#pragma once

#include "argand/execution.hpp"
#include "argand/term.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Adds matching elements.
///
///     out[i] = x[i] + y[i]
///
/// `out` may be `x` or `y`. The result is correctly rounded.
void add(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void add(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Subtracts each element of `y` from the matching element of `x`.
///
///     out[i] = x[i] - y[i]
///
/// `out` may be `x` or `y`. The result is correctly rounded.
void subtract(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void subtract(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Multiplies matching elements.
///
///     out[i] = x[i] * y[i]
///
/// `out` may be `x` or `y`. The result is correctly rounded.
void multiply(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void multiply(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Divides each element of `x` by the matching element of `y`.
///
///     out[i] = x[i] / y[i]
///
/// `out` may be `x` or `y`. The result is correctly rounded.
void divide(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void divide(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Multiplies matching elements and adds a third.
///
///     out[i] = x[i] * y[i] + z[i]
///
/// `out` may be `x`, `y` or `z`. The result is within 2 eps * (|x[i] * y[i]| + |z[i]|).
void multiply_add(std::span<const float> x, std::span<const float> y, std::span<const float> z,
                  std::span<float> out, Execution how = {});
void multiply_add(std::span<const double> x, std::span<const double> y, std::span<const double> z,
                  std::span<double> out, Execution how = {});

/// Multiplies matching elements and subtracts a third.
///
///     out[i] = x[i] * y[i] - z[i]
///
/// `out` may be `x`, `y` or `z`. The result is within 2 eps * (|x[i] * y[i]| + |z[i]|).
void multiply_subtract(std::span<const float> x, std::span<const float> y, std::span<const float> z,
                       std::span<float> out, Execution how = {});
void multiply_subtract(std::span<const double> x, std::span<const double> y, std::span<const double> z,
                       std::span<double> out, Execution how = {});

/// Multiplies every element by one factor.
///
///     out[i] = x[i] * factor
///
/// `out` may be `x`. The result is correctly rounded.
void scale(std::span<const float> x, float factor, std::span<float> out, Execution how = {});
void scale(std::span<const double> x, double factor, std::span<double> out, Execution how = {});

/// Takes the absolute value of every element.
///
///     out[i] = |x[i]|
///
/// `out` may be `x`. The result is exact.
void abs(std::span<const float> x, std::span<float> out, Execution how = {});
void abs(std::span<const double> x, std::span<double> out, Execution how = {});

/// Takes the square root of every element; that of a negative one is NaN.
///
///     out[i] = sqrt(x[i])
///
/// `out` may be `x`. The result is correctly rounded.
void sqrt(std::span<const float> x, std::span<float> out, Execution how = {});
void sqrt(std::span<const double> x, std::span<double> out, Execution how = {});

/// Takes the lesser of matching elements: NaN if either is NaN, and `x[i]` if they are equal.
///
///     out[i] = min(x[i], y[i])
///
/// `out` may be `x` or `y`. The result is exact.
void min(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void min(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Takes the greater of matching elements: NaN if either is NaN, and `x[i]` if they are equal.
///
///     out[i] = max(x[i], y[i])
///
/// `out` may be `x` or `y`. The result is exact.
void max(std::span<const float> x, std::span<const float> y, std::span<float> out, Execution how = {});
void max(std::span<const double> x, std::span<const double> y, std::span<double> out, Execution how = {});

/// Limits every element to a range. NaN stays NaN.
///
///     out[i] = min(max(x[i], low), high)
///
/// `out` may be `x`. The result is exact.
/// @throws argand::ArgumentError unless `low <= high`.
void clamp(std::span<const float> x, float low, float high, std::span<float> out, Execution how = {});
void clamp(std::span<const double> x, double low, double high, std::span<double> out, Execution how = {});

/// Adds one amount to every element.
///
///     out[i] = x[i] + amount
///
/// `out` may be `x`. The result is correctly rounded.
void offset(std::span<const float> x, float amount, std::span<float> out, Execution how = {});
void offset(std::span<const double> x, double amount, std::span<double> out, Execution how = {});

/// Adds matching integers, and stops at the ends of their range instead of wrapping. `out` may be `x` or `y`.
void saturating_add(std::span<const std::int8_t> x, std::span<const std::int8_t> y, std::span<std::int8_t> out,
                    Execution how = {});
void saturating_add(std::span<const std::uint8_t> x, std::span<const std::uint8_t> y,
                    std::span<std::uint8_t> out, Execution how = {});
void saturating_add(std::span<const std::int16_t> x, std::span<const std::int16_t> y,
                    std::span<std::int16_t> out, Execution how = {});
void saturating_add(std::span<const std::uint16_t> x, std::span<const std::uint16_t> y,
                    std::span<std::uint16_t> out, Execution how = {});

ARGAND_ON_TERMS(sqrt)
ARGAND_ON_TERMS(min)
ARGAND_ON_TERMS(max)
ARGAND_ON_TERMS(clamp)
ARGAND_ON_TERMS(offset)
ARGAND_ON_TERMS(saturating_add)

}  // namespace argand
#pragma GCC visibility pop
