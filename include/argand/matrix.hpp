/// @file
/// Batched complex matrix products, such as those that apply beamforming weights.
///
/// Each function computes `out = alpha * product + beta * out`, and doesn't read `out` if `beta` is 0. Each
/// part of a product is within 1e-5 times the sum of its terms' magnitudes, unless those leave the float range.
///
/// A batch is as many matrices or vectors as its array holds, one after the other. An operand with only one is
/// used for the whole batch. Every function throws `SizeError` if the shapes or the batches don't fit, and
/// `OverlapError` if `out` overlaps an operand.
#pragma once

#include <cstddef>
#include <span>

#include "argand/execution.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// What is done to an operand before it is multiplied. `adjoint` is the conjugate transpose.
enum class MatrixOp { none, transpose, conjugate, adjoint };

/// Row-major matrices of one shape, which is the shape before `op`. Pass them as `{data, rows, columns}`.
struct Matrices {
  std::span<const cf32> data;
  std::size_t rows;
  std::size_t columns;
  MatrixOp op = MatrixOp::none;
};

/// Vectors of one length. Pass them as `{data, length}`; only conjugation changes one.
struct Vectors {
  std::span<const cf32> data;
  std::size_t length;
  MatrixOp op = MatrixOp::none;
};

/// The factors in `out = alpha * product + beta * out`.
struct Blend {
  cf32 alpha = 1;
  cf32 beta = 0;
};

///     product[i][j] = sum over k of op(a)[i][k] * op(b)[k][j]
void matrix_multiply(const Matrices& a, const Matrices& b, std::span<cf32> out, const Blend& blend = {},
                     Execution how = {});

///     product[i] = sum over k of op(a)[i][k] * op(x)[k]
void matrix_vector(const Matrices& a, const Vectors& x, std::span<cf32> out, const Blend& blend = {},
                   Execution how = {});

///     product[i][j] = op(x)[i] * op(y)[j]
///
/// For the Hermitian outer product, give `y` the op `MatrixOp::conjugate`.
void outer_product(const Vectors& x, const Vectors& y, std::span<cf32> out, const Blend& blend = {},
                   Execution how = {});

}  // namespace argand
#pragma GCC visibility pop
