// The solvers in plain C++ and double precision, one matrix at a time.
#include <cmath>
#include <numeric>

#include "kernels/solvers/table.hpp"

namespace argand {
namespace solvers::reference {
namespace {

/// A matrix, and beside it the right-hand sides or the eigenvectors.
struct Augmented {
  cf64* data;
  std::size_t rows;
  std::size_t width;

  cf64& operator()(std::size_t i, std::size_t j) const { return data[i * width + j]; }
};

double size_of(cf64 z) { return std::abs(z.real()) + std::abs(z.imag()); }

template <class T>
void read_matrix(const Batch<T>& batch, std::size_t item, Augmented m) {
  const std::complex<T>* const a = batch.a + item * batch.a_stride;
  for (std::size_t i = 0; i < m.rows; ++i) {
    for (std::size_t j = 0; j < m.rows; ++j)
      m(i, j) = batch.is_hermitian && j > i ? std::conj(a[j * m.rows + i]) : a[i * m.rows + j];
    if (batch.is_hermitian) m(i, i).imag(0);
  }
}

/// Leaves an upper triangle, with the multipliers below it. It gives false if a pivot fails.
template <class T>
bool eliminate(Augmented m, bool is_hermitian) {
  for (std::size_t k = 0; k < m.rows; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k + 1; i < m.rows && !is_hermitian; ++i) {
      if (size_of(m(i, k)) > size_of(m(pivot, k))) pivot = i;
    }
    if (pivot != k) std::swap_ranges(&m(k, 0), &m(k, 0) + m.width, &m(pivot, 0));
    if (is_hermitian) m(k, k).imag(0);

    double subtracted = 0;
    for (std::size_t p = 0; p < k; ++p) subtracted += size_of(m(k, p) * m(p, k));
    const double size = is_hermitian ? m(k, k).real() : size_of(m(k, k));
    if (!(size > kLeastPivot<T> * subtracted + std::numeric_limits<T>::min()) || std::isinf(size)) return false;

    for (std::size_t i = k + 1; i < m.rows; ++i) {
      m(i, k) = (is_hermitian ? std::conj(m(k, i)) : m(i, k)) / m(k, k);
      for (std::size_t j = k + 1; j < m.width; ++j) m(i, j) -= m(i, k) * m(k, j);
    }
  }
  return true;
}

template <class T>
bool factor(const Batch<T>& batch, std::size_t item, cf64* work) {
  const std::size_t n = batch.rows;
  const Augmented m{work, n, n};
  read_matrix(batch, item, m);
  if (!eliminate<T>(m, true)) return false;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j)
      batch.out[(item * n + i) * n + j] = j > i ? 0 : std::conj(m(j, i)) / std::sqrt(m(j, j).real());
  }
  return true;
}

template <class T>
bool solve(const Batch<T>& batch, std::size_t item, cf64* work) {
  const std::size_t n = batch.rows;
  for (std::size_t first = 0; first < batch.columns; first += kMostColumns) {
    const std::size_t columns = std::min(kMostColumns, batch.columns - first);
    const Augmented m{work, n, n + columns};
    read_matrix(batch, item, m);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        m(i, n + j) = batch.operation == Operation::inverse
                          ? cf64(i == j ? 1 : 0)
                          : cf64(batch.b[item * batch.b_stride + i * batch.columns + first + j]);
      }
    }
    if (!eliminate<T>(m, batch.is_hermitian)) return false;
    for (std::size_t i = n; i-- > 0;) {
      for (std::size_t j = n; j < m.width; ++j) {
        for (std::size_t k = i + 1; k < n; ++k) m(i, j) -= m(i, k) * m(k, j);
        m(i, j) /= m(i, i);
        batch.out[(item * n + i) * batch.columns + first + j - n] = m(i, j);
      }
    }
  }
  return true;
}

/// Jacobi's rotation of rows and columns p and q, which makes element (p, q) zero.
void rotate(Augmented m, std::size_t p, std::size_t q) {
  const double size = std::abs(m(p, q));
  const double cotangent = (m(q, q).real() - m(p, p).real()) / (2 * size);
  const double tangent = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::hypot(cotangent, 1.0));
  const double cosine = 1 / std::hypot(tangent, 1.0);
  const cf64 sine = tangent * cosine * m(p, q) / size;
  const double first = m(p, p).real() - tangent * size;
  const double second = m(q, q).real() + tangent * size;
  // One less the cosine, without its rounding error, which would add up over the rotations.
  const double versine = std::norm(sine) / (1 + cosine);
  for (std::size_t j = 0; j < m.width; ++j) {
    const cf64 upper = m(p, j);
    const cf64 lower = m(q, j);
    m(p, j) -= versine * upper + sine * lower;
    m(q, j) -= versine * lower - std::conj(sine) * upper;
  }
  m(p, p) = first;
  m(q, q) = second;
  m(p, q) = m(q, p) = 0;
  for (std::size_t i = 0; i < m.rows; ++i) {
    m(i, p) = std::conj(m(p, i));
    m(i, q) = std::conj(m(q, i));
  }
}

/// It gives false unless the matrix is finite and the rotations converge.
bool diagonalise(Augmented m) {
  constexpr int kMostSweeps = 60;
  double largest = 0;
  for (std::size_t k = 0; k < m.rows * m.rows; ++k) {
    const double size = std::abs(m(k / m.rows, k % m.rows));
    if (!std::isfinite(size)) return false;
    largest = std::max(largest, size);
  }
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    bool has_rotated = false;
    for (std::size_t p = 0; p < m.rows; ++p) {
      for (std::size_t q = p + 1; q < m.rows; ++q) {
        if (size_of(m(p, q)) <= 0x1p-53 * largest) continue;
        rotate(m, p, q);
        has_rotated = true;
      }
    }
    if (!has_rotated) return true;
  }
  return false;
}

template <class T>
bool decompose(const Batch<T>& batch, std::size_t item, cf64* work) {
  const std::size_t n = batch.rows;
  const Augmented m{work, n, n + batch.columns};
  read_matrix(batch, item, m);
  for (std::size_t k = 0; k < n * batch.columns; ++k) m(k / n, n + k % n) = k / n == k % n ? 1 : 0;
  if (!diagonalise(m)) return false;
  std::size_t order[max_solver_rows];
  std::iota(order, order + n, 0);
  std::sort(order, order + n, [&](std::size_t i, std::size_t j) { return m(i, i).real() < m(j, j).real(); });
  for (std::size_t j = 0; j < n; ++j) {
    batch.values[item * n + j] = static_cast<T>(m(order[j], order[j]).real());
    for (std::size_t i = 0; i < batch.columns; ++i)
      batch.out[(item * n + i) * n + j] = std::conj(m(order[j], n + i));
  }
  return true;
}

template <class T>
void run(const Batch<T>& batch, std::byte* work) {
  auto* step = solve<T>;
  if (batch.operation == Operation::cholesky) step = factor<T>;
  if (batch.operation == Operation::eigh) step = decompose<T>;
  for (std::size_t item = 0; item < batch.count; ++item)
    batch.failed[item] = step(batch, item, reinterpret_cast<cf64*>(work)) ? 0 : 1;
}

}  // namespace
}  // namespace solvers::reference

constinit const SolversTable SolversTable::kScalar{sizeof(double), solvers::reference::run<float>,
                                                   solvers::reference::run<double>};

}  // namespace argand
