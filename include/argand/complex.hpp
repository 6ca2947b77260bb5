/// @file
/// Element-wise complex arithmetic, in float and double, on interleaved and split arrays.
///
/// In the error bounds, eps is 2^-23 for float and 2^-52 for double. Every function throws `SizeError` if the
/// lengths differ, and `OverlapError` if `out` overlaps an input in any way but those that it lists.
#pragma once

#include "argand/execution.hpp"
#include "argand/term.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Adds matching samples.
///
///     out[i] = x[i] + y[i]
///
/// `out` may be `x` or `y`. Each part is correctly rounded.
void add(std::span<const cf32> x, std::span<const cf32> y, std::span<cf32> out, Execution how = {});
void add(std::span<const cf64> x, std::span<const cf64> y, std::span<cf64> out, Execution how = {});
void add(const SplitSpan<const float>& x, const SplitSpan<const float>& y, const SplitSpan<float>& out,
         Execution how = {});
void add(const SplitSpan<const double>& x, const SplitSpan<const double>& y, const SplitSpan<double>& out,
         Execution how = {});

/// Subtracts each sample of `y` from the matching sample of `x`.
///
///     out[i] = x[i] - y[i]
///
/// `out` may be `x` or `y`. Each part is correctly rounded.
void subtract(std::span<const cf32> x, std::span<const cf32> y, std::span<cf32> out, Execution how = {});
void subtract(std::span<const cf64> x, std::span<const cf64> y, std::span<cf64> out, Execution how = {});
void subtract(const SplitSpan<const float>& x, const SplitSpan<const float>& y, const SplitSpan<float>& out,
              Execution how = {});
void subtract(const SplitSpan<const double>& x, const SplitSpan<const double>& y, const SplitSpan<double>& out,
              Execution how = {});

/// Multiplies matching samples.
///
///     out[i] = x[i] * y[i]
///
/// `out` may be `x` or `y`. Each part is within 2 eps * |x[i]| * |y[i]| of the exact product.
void multiply(std::span<const cf32> x, std::span<const cf32> y, std::span<cf32> out, Execution how = {});
void multiply(std::span<const cf64> x, std::span<const cf64> y, std::span<cf64> out, Execution how = {});
void multiply(const SplitSpan<const float>& x, const SplitSpan<const float>& y, const SplitSpan<float>& out,
              Execution how = {});
void multiply(const SplitSpan<const double>& x, const SplitSpan<const double>& y, const SplitSpan<double>& out,
              Execution how = {});

/// Multiplies each sample by the matching real number, such as a window's weight.
///
///     out[i] = x[i] * y[i]
///
/// `out` may be `x`. Each part is correctly rounded.
void multiply(std::span<const cf32> x, std::span<const float> y, std::span<cf32> out, Execution how = {});
void multiply(std::span<const cf64> x, std::span<const double> y, std::span<cf64> out, Execution how = {});
void multiply(const SplitSpan<const float>& x, std::span<const float> y, const SplitSpan<float>& out,
              Execution how = {});
void multiply(const SplitSpan<const double>& x, std::span<const double> y, const SplitSpan<double>& out,
              Execution how = {});

/// Multiplies each sample of `x` by the conjugate of the matching sample of `y`.
///
///     out[i] = x[i] * conj(y[i])
///
/// `out` may be `x` or `y`. Each part is within 2 eps * |x[i]| * |y[i]| of the exact product.
void multiply_conj(std::span<const cf32> x, std::span<const cf32> y, std::span<cf32> out, Execution how = {});
void multiply_conj(std::span<const cf64> x, std::span<const cf64> y, std::span<cf64> out, Execution how = {});
void multiply_conj(const SplitSpan<const float>& x, const SplitSpan<const float>& y,
                   const SplitSpan<float>& out, Execution how = {});
void multiply_conj(const SplitSpan<const double>& x, const SplitSpan<const double>& y,
                   const SplitSpan<double>& out, Execution how = {});

/// Multiplies matching samples and adds a third. Pass `z` as `out` to accumulate.
///
///     out[i] = x[i] * y[i] + z[i]
///
/// `out` may be `x`, `y` or `z`. Each part is within 2 eps * (|x[i]| * |y[i]| + |z[i]|) of the exact result.
void multiply_add(std::span<const cf32> x, std::span<const cf32> y, std::span<const cf32> z,
                  std::span<cf32> out, Execution how = {});
void multiply_add(std::span<const cf64> x, std::span<const cf64> y, std::span<const cf64> z,
                  std::span<cf64> out, Execution how = {});
void multiply_add(const SplitSpan<const float>& x, const SplitSpan<const float>& y,
                  const SplitSpan<const float>& z, const SplitSpan<float>& out, Execution how = {});
void multiply_add(const SplitSpan<const double>& x, const SplitSpan<const double>& y,
                  const SplitSpan<const double>& z, const SplitSpan<double>& out, Execution how = {});

/// Multiplies matching samples and subtracts a third.
///
///     out[i] = x[i] * y[i] - z[i]
///
/// `out` may be `x`, `y` or `z`. Each part is within 2 eps * (|x[i]| * |y[i]| + |z[i]|) of the exact result.
void multiply_subtract(std::span<const cf32> x, std::span<const cf32> y, std::span<const cf32> z,
                       std::span<cf32> out, Execution how = {});
void multiply_subtract(std::span<const cf64> x, std::span<const cf64> y, std::span<const cf64> z,
                       std::span<cf64> out, Execution how = {});
void multiply_subtract(const SplitSpan<const float>& x, const SplitSpan<const float>& y,
                       const SplitSpan<const float>& z, const SplitSpan<float>& out, Execution how = {});
void multiply_subtract(const SplitSpan<const double>& x, const SplitSpan<const double>& y,
                       const SplitSpan<const double>& z, const SplitSpan<double>& out, Execution how = {});

/// Divides each sample of `x` by the matching sample of `y`, with no overflow or underflow on the way.
///
///     out[i] = x[i] / y[i]
///
/// `out` may be `x` or `y`. Each part is within 3 eps * |out[i]| of the exact quotient. As in C, a nonzero
/// sample over zero is infinite, and a finite one over infinity is zero.
void divide(std::span<const cf32> x, std::span<const cf32> y, std::span<cf32> out, Execution how = {});
void divide(std::span<const cf64> x, std::span<const cf64> y, std::span<cf64> out, Execution how = {});
void divide(const SplitSpan<const float>& x, const SplitSpan<const float>& y, const SplitSpan<float>& out,
            Execution how = {});
void divide(const SplitSpan<const double>& x, const SplitSpan<const double>& y, const SplitSpan<double>& out,
            Execution how = {});

/// Multiplies every sample by one complex factor.
///
///     out[i] = x[i] * factor
///
/// `out` may be `x`. Each part is within 2 eps * |x[i]| * |factor| of the exact product.
void scale(std::span<const cf32> x, cf32 factor, std::span<cf32> out, Execution how = {});
void scale(std::span<const cf64> x, cf64 factor, std::span<cf64> out, Execution how = {});
void scale(const SplitSpan<const float>& x, cf32 factor, const SplitSpan<float>& out, Execution how = {});
void scale(const SplitSpan<const double>& x, cf64 factor, const SplitSpan<double>& out, Execution how = {});

/// Adds a multiple of `x` to `y`. Pass `y` as `out` to do what BLAS's axpy does.
///
///     out[i] = x[i] * factor + y[i]
///
/// `out` may be `x` or `y`. Each part is within 2 eps * (|x[i]| * |factor| + |y[i]|) of the exact result.
void axpy(std::span<const cf32> x, cf32 factor, std::span<const cf32> y, std::span<cf32> out,
          Execution how = {});
void axpy(std::span<const cf64> x, cf64 factor, std::span<const cf64> y, std::span<cf64> out,
          Execution how = {});
void axpy(const SplitSpan<const float>& x, cf32 factor, const SplitSpan<const float>& y,
          const SplitSpan<float>& out, Execution how = {});
void axpy(const SplitSpan<const double>& x, cf64 factor, const SplitSpan<const double>& y,
          const SplitSpan<double>& out, Execution how = {});

/// Multiplies every sample by one real factor.
///
///     out[i] = x[i] * factor
///
/// `out` may be `x`. Each part is correctly rounded.
void scale(std::span<const cf32> x, float factor, std::span<cf32> out, Execution how = {});
void scale(std::span<const cf64> x, double factor, std::span<cf64> out, Execution how = {});
void scale(const SplitSpan<const float>& x, float factor, const SplitSpan<float>& out, Execution how = {});
void scale(const SplitSpan<const double>& x, double factor, const SplitSpan<double>& out, Execution how = {});

/// Conjugates every sample.
///
///     out[i] = conj(x[i])
///
/// `out` may be `x`. The result is exact.
void conj(std::span<const cf32> x, std::span<cf32> out, Execution how = {});
void conj(std::span<const cf64> x, std::span<cf64> out, Execution how = {});
void conj(const SplitSpan<const float>& x, const SplitSpan<float>& out, Execution how = {});
void conj(const SplitSpan<const double>& x, const SplitSpan<double>& out, Execution how = {});

/// Takes the magnitude of every sample, with no overflow or underflow on the way.
///
///     out[i] = sqrt(re(x[i])^2 + im(x[i])^2)
///
/// `out` may be one array of a split `x`. The result is within 2 eps * out[i]. As in C, it is infinite if
/// either part is.
void abs(std::span<const cf32> x, std::span<float> out, Execution how = {});
void abs(std::span<const cf64> x, std::span<double> out, Execution how = {});
void abs(const SplitSpan<const float>& x, std::span<float> out, Execution how = {});
void abs(const SplitSpan<const double>& x, std::span<double> out, Execution how = {});

/// Takes the power, or squared magnitude, of every sample.
///
///     out[i] = re(x[i])^2 + im(x[i])^2
///
/// `out` may be one array of a split `x`. The result is within 2 eps * out[i].
void abs2(std::span<const cf32> x, std::span<float> out, Execution how = {});
void abs2(std::span<const cf64> x, std::span<double> out, Execution how = {});
void abs2(const SplitSpan<const float>& x, std::span<float> out, Execution how = {});
void abs2(const SplitSpan<const double>& x, std::span<double> out, Execution how = {});

/// Takes the real part of every sample. `out` must not overlap `x`.
void real(std::span<const cf32> x, std::span<float> out, Execution how = {});
void real(std::span<const cf64> x, std::span<double> out, Execution how = {});

/// Takes the imaginary part of every sample. `out` must not overlap `x`.
void imag(std::span<const cf32> x, std::span<float> out, Execution how = {});
void imag(std::span<const cf64> x, std::span<double> out, Execution how = {});

/// Adds a real number to each sample, or divides each sample by one.
///
///     out[i] = x[i] + y[i]        out[i] = x[i] / y[i]
///
/// `out` may be `x`. Each part is correctly rounded.
void add(std::span<const cf32> x, std::span<const float> y, std::span<cf32> out, Execution how = {});
void add(std::span<const cf64> x, std::span<const double> y, std::span<cf64> out, Execution how = {});
void divide(std::span<const cf32> x, std::span<const float> y, std::span<cf32> out, Execution how = {});
void divide(std::span<const cf64> x, std::span<const double> y, std::span<cf64> out, Execution how = {});

ARGAND_ON_TERMS(add)
ARGAND_ON_TERMS(subtract)
ARGAND_ON_TERMS(multiply)
ARGAND_ON_TERMS(multiply_conj)
ARGAND_ON_TERMS(multiply_add)
ARGAND_ON_TERMS(multiply_subtract)
ARGAND_ON_TERMS(divide)
ARGAND_ON_TERMS(scale)
ARGAND_ON_TERMS(axpy)
ARGAND_ON_TERMS(conj)
ARGAND_ON_TERMS(abs)
ARGAND_ON_TERMS(abs2)
ARGAND_ON_TERMS(real)
ARGAND_ON_TERMS(imag)

}  // namespace argand
#pragma GCC visibility pop
