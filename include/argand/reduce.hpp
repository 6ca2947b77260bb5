/// @file
/// Reductions of real and complex arrays to one value.
///
/// At any length, each part of a sum is within 1e-6 (float) or 1e-14 (double) times the sum of its terms'
/// magnitudes. On one target its bits don't depend on alignment or on the number of threads.
#pragma once

#include <cstddef>

#include "argand/execution.hpp"
#include "argand/term.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Adds up the elements. An empty array gives 0.
///
///     sum of x[i]
float sum(std::span<const float> x, Execution how = {});
double sum(std::span<const double> x, Execution how = {});
cf32 sum(std::span<const cf32> x, Execution how = {});
cf64 sum(std::span<const cf64> x, Execution how = {});
cf32 sum(const SplitSpan<const float>& x, Execution how = {});
cf64 sum(const SplitSpan<const double>& x, Execution how = {});

/// Averages the elements.
///
///     (sum of x[i]) / n
///
/// @throws argand::SizeError if `x` is empty.
float mean(std::span<const float> x, Execution how = {});
double mean(std::span<const double> x, Execution how = {});
cf32 mean(std::span<const cf32> x, Execution how = {});
cf64 mean(std::span<const cf64> x, Execution how = {});
cf32 mean(const SplitSpan<const float>& x, Execution how = {});
cf64 mean(const SplitSpan<const double>& x, Execution how = {});

/// Takes the population variance. It keeps its accuracy when the mean is far larger than the spread.
///
///     (sum of |x[i] - mean(x)|^2) / n
///
/// Multiply by n / (n - 1) for the sample variance.
/// @throws argand::SizeError if `x` is empty.
float variance(std::span<const float> x, Execution how = {});
double variance(std::span<const double> x, Execution how = {});
float variance(std::span<const cf32> x, Execution how = {});
double variance(std::span<const cf64> x, Execution how = {});
float variance(const SplitSpan<const float>& x, Execution how = {});
double variance(const SplitSpan<const double>& x, Execution how = {});

/// Adds up the products of matching elements. Empty arrays give 0.
///
///     sum of x[i] * y[i]
///
/// @throws argand::SizeError if the lengths differ.
float dot(std::span<const float> x, std::span<const float> y, Execution how = {});
double dot(std::span<const double> x, std::span<const double> y, Execution how = {});
cf32 dot(std::span<const cf32> x, std::span<const cf32> y, Execution how = {});
cf64 dot(std::span<const cf64> x, std::span<const cf64> y, Execution how = {});
cf32 dot(const SplitSpan<const float>& x, const SplitSpan<const float>& y, Execution how = {});
cf64 dot(const SplitSpan<const double>& x, const SplitSpan<const double>& y, Execution how = {});
cf32 dot(std::span<const cf32> x, std::span<const float> y, Execution how = {});

/// Adds up the products of `x` and the conjugate of `y`. BLAS's dotc conjugates the first operand instead.
///
///     sum of x[i] * conj(y[i])
///
/// @throws argand::SizeError if the lengths differ.
cf32 dot_conj(std::span<const cf32> x, std::span<const cf32> y, Execution how = {});
cf64 dot_conj(std::span<const cf64> x, std::span<const cf64> y, Execution how = {});
cf32 dot_conj(const SplitSpan<const float>& x, const SplitSpan<const float>& y, Execution how = {});
cf64 dot_conj(const SplitSpan<const double>& x, const SplitSpan<const double>& y, Execution how = {});

/// Finds the least element, or NaN if there is one.
/// @throws argand::SizeError if `x` is empty.
float min(std::span<const float> x, Execution how = {});
double min(std::span<const double> x, Execution how = {});

/// Finds the greatest element, or NaN if there is one.
/// @throws argand::SizeError if `x` is empty.
float max(std::span<const float> x, Execution how = {});
double max(std::span<const double> x, Execution how = {});

/// Finds the index of the first least element, or of the first NaN if there is one.
/// @throws argand::SizeError if `x` is empty.
std::size_t argmin(std::span<const float> x, Execution how = {});
std::size_t argmin(std::span<const double> x, Execution how = {});

/// Finds the index of the first greatest element, or of the first NaN if there is one.
/// @throws argand::SizeError if `x` is empty.
std::size_t argmax(std::span<const float> x, Execution how = {});
std::size_t argmax(std::span<const double> x, Execution how = {});

ARGAND_ON_TERMS(sum)
ARGAND_ON_TERMS(mean)
ARGAND_ON_TERMS(variance)
ARGAND_ON_TERMS(dot)
ARGAND_ON_TERMS(dot_conj)
ARGAND_ON_TERMS(argmin)
ARGAND_ON_TERMS(argmax)

}  // namespace argand
#pragma GCC visibility pop
