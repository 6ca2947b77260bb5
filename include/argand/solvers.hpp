/// @file
/// Batches of small complex matrices: factors, solutions, inverses and eigenvectors.
///
/// Each function returns the indices of the matrices that it failed on, in rising order. Their results are NaN,
/// and the others' are as if they hadn't been there. A matrix fails if it holds a NaN or an infinity, or if a
/// pivot is no larger than its own rounding error. One that is only nearly singular may pass, as in LAPACK.
///
/// In the bounds, n is the number of rows, |.| is the Frobenius norm, and eps is 2^-23 for `cf32` and 2^-52
/// otherwise. They hold unless a result leaves the range of normal numbers. A matrix's bits depend neither on
/// its place, nor on its neighbours, nor on the number of threads. They may depend on how many there are.
///
/// Every function throws `SizeError` unless there are 1 to `max_solver_rows` rows and the arrays hold the same
/// whole number of matrices. An output may be the input that it replaces, if they have one type and size; any
/// other overlap throws `OverlapError`.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "argand/correlate.hpp"
#include "argand/execution.hpp"
#include "argand/types.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// For larger matrices, use LAPACK.
inline constexpr std::size_t max_solver_rows = 64;

/// Row-major matrices, one after the other, as `correlate` writes them. Pass them as `{data, rows}`. A lower
/// triangle stands for a Hermitian matrix. Results are always full matrices.
template <class Element>
struct SquareMatrices {
  std::span<const Element> data;
  std::size_t rows;
  MatrixForm form = MatrixForm::full;
};

using FailedMatrices = std::vector<std::size_t>;

enum class MatrixKind {
  general,            ///< Elimination with partial pivoting.
  positive_definite,  ///< Hermitian too. It is faster, reads only the lower triangle, and fails on any other.
};

/// The lower triangular L, with a positive diagonal, for which `L * L^H = a`. It reads only the lower triangle,
/// and fails unless `a` is positive definite.
///
///     |L * L^H - a| <= (n + 4) * eps * |a|
[[nodiscard]] FailedMatrices cholesky(const SquareMatrices<cf32>& a, std::span<cf32> out, Execution how = {});
[[nodiscard]] FailedMatrices cholesky(const SquareMatrices<cf64>& a, std::span<cf64> out, Execution how = {});
[[nodiscard]] FailedMatrices cholesky(const SquareMatrices<cs64>& a, std::span<cf64> out, Execution how = {});

struct SolveOptions {
  MatrixKind kind = MatrixKind::general;
  std::size_t columns = 1;  ///< Of `b` and `x`, which are row-major.
};

/// The x for which `a * x = b`. If `a` or `b` has only one matrix, that is used for the whole batch. A NaN in
/// `b` spoils its own column of `x`, and is no failure.
///
///     |a * x - b| <= (n + 4) * eps * |a| * |x|
///
/// For a general matrix, that takes pivoting to keep the elements from growing, which only contrived ones
/// defeat.
[[nodiscard]] FailedMatrices solve(const SquareMatrices<cf32>& a, std::span<const cf32> b, std::span<cf32> x,
                                   SolveOptions options = {}, Execution how = {});
[[nodiscard]] FailedMatrices solve(const SquareMatrices<cf64>& a, std::span<const cf64> b, std::span<cf64> x,
                                   SolveOptions options = {}, Execution how = {});
[[nodiscard]] FailedMatrices solve(const SquareMatrices<cs64>& a, std::span<const cf64> b, std::span<cf64> x,
                                   SolveOptions options = {}, Execution how = {});

/// `solve` with the identity for `b`, and with the same bound.
[[nodiscard]] FailedMatrices matrix_inverse(const SquareMatrices<cf32>& a, std::span<cf32> out,
                                            MatrixKind kind = MatrixKind::general, Execution how = {});
[[nodiscard]] FailedMatrices matrix_inverse(const SquareMatrices<cf64>& a, std::span<cf64> out,
                                            MatrixKind kind = MatrixKind::general, Execution how = {});
[[nodiscard]] FailedMatrices matrix_inverse(const SquareMatrices<cs64>& a, std::span<cf64> out,
                                            MatrixKind kind = MatrixKind::general, Execution how = {});

/// The eigenvalues w of Hermitian matrices, in rising order, and the eigenvectors as the columns of V, each
/// with any phase. It reads only the lower triangle, and runs only on the CPU. An empty `vectors` saves their
/// time.
///
///     |a * V - V * diag(w)| <= 4 * (n + 4) * eps * |a|
///     |V^H * V - I|         <= 4 * (n + 4) * eps
[[nodiscard]] FailedMatrices eigh(const SquareMatrices<cf32>& a, std::span<float> values,
                                  std::span<cf32> vectors, Execution how = {});
[[nodiscard]] FailedMatrices eigh(const SquareMatrices<cf64>& a, std::span<double> values,
                                  std::span<cf64> vectors, Execution how = {});
[[nodiscard]] FailedMatrices eigh(const SquareMatrices<cs64>& a, std::span<double> values,
                                  std::span<cf64> vectors, Execution how = {});

}  // namespace argand
#pragma GCC visibility pop
