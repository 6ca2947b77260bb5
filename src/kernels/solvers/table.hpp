#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "argand/solvers.hpp"
#include "simd/targets.hpp"

namespace argand::solvers {

enum class Operation { cholesky, solve, inverse, eigh };

/// More right-hand sides take another elimination, which keeps the work in cache.
inline constexpr std::size_t kMostColumns = 64;

/// A pivot fails if it is no more than this times the terms that were subtracted to make it.
template <class T>
inline constexpr T kLeastPivot = 4 * std::numeric_limits<T>::epsilon();

/// Full matrices, and room for their results.
template <class T>
struct Batch {
  Operation operation;
  bool is_hermitian;  ///< Only the lower triangles are then read.
  std::size_t rows;
  std::size_t columns;  ///< Of `b` and `out`. Eigenvalues alone have none.
  std::size_t count;
  const std::complex<T>* a;
  std::size_t a_stride;  ///< From one matrix to the next. It is 0 if one serves all.
  const std::complex<T>* b;
  std::size_t b_stride;
  std::complex<T>* out;
  T* values;
  std::uint8_t* failed;  ///< One for each matrix, and 0 at first. The caller spoils those results.
  bool is_one_to_a_lane;
};

/// Room for matrices beside their right-hand sides, with two rows to spare and a square of real numbers.
template <class T>
std::size_t work_bytes(const Batch<T>& batch, std::size_t vector_bytes) {
  const std::size_t columns = batch.rows + std::min(batch.columns, kMostColumns);
  const std::size_t part_bytes = batch.is_one_to_a_lane ? vector_bytes : sizeof(double);
  const std::size_t square = (batch.rows * batch.rows + 1) / 2 * 2 * part_bytes;
  return (batch.rows + 2) * 2 * (columns * part_bytes + 3 * vector_bytes) + square;
}

}  // namespace argand::solvers

namespace argand {

struct SolversTable {
  std::size_t vector_bytes;
  void (*in_single)(const solvers::Batch<float>& batch, std::byte* work);
  void (*in_double)(const solvers::Batch<double>& batch, std::byte* work);

  static const SolversTable kScalar;
};
ARGAND_DECLARE_INSTALL(SolversTable)

}  // namespace argand
