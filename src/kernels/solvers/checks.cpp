// The solvers' backward errors, from products in double precision or better.
#include <algorithm>
#include <cstring>
#include <random>

#include "argand/device.hpp"
#include "argand/solvers.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"

namespace argand::conformance {
namespace of_solvers {
namespace {

/// A matrix in the precision in which results of type T are judged.
template <class T>
struct Exact {
  using Real = std::conditional_t<sizeof(T) == 4, double, long double>;
  using Complex = std::complex<Real>;

  std::size_t rows;
  std::size_t columns;
  std::vector<Complex> elements = std::vector<Complex>(rows * columns);

  static Exact of(std::span<const std::complex<T>> batch, std::size_t item, std::size_t rows,
                  std::size_t columns) {
    const auto one = batch.subspan(item * rows * columns % batch.size(), rows * columns);
    return {rows, columns, {one.begin(), one.end()}};
  }
  static Exact identity(std::size_t rows) {
    Exact result{rows, rows};
    for (std::size_t i = 0; i < rows; ++i) result(i, i) = 1;
    return result;
  }

  Complex& operator()(std::size_t i, std::size_t j) { return elements[i * columns + j]; }
  [[nodiscard]] Exact adjoint() const {
    Exact result{columns, rows};
    for (std::size_t k = 0; k < elements.size(); ++k) result(k % columns, k / columns) = std::conj(elements[k]);
    return result;
  }
  Exact operator*(const Exact& other) const {
    Exact result{rows, other.columns};
    for (std::size_t k = 0; k < result.elements.size(); ++k) {
      Real re = 0, im = 0;
      for (std::size_t p = 0; p < columns; ++p) {
        const Complex x = elements[k / other.columns * columns + p];
        const Complex y = other.elements[p * other.columns + k % other.columns];
        re += x.real() * y.real() - x.imag() * y.imag();
        im += x.real() * y.imag() + x.imag() * y.real();
      }
      result.elements[k] = {re, im};
    }
    return result;
  }
  [[nodiscard]] Real distance(const Exact& other) const {
    Real squares = 0;
    for (std::size_t k = 0; k < elements.size(); ++k) squares += std::norm(elements[k] - other.elements[k]);
    return std::sqrt(squares);
  }
  [[nodiscard]] Real norm() const { return distance({rows, columns}); }
};

/// A batch against guard pages. Its second matrix, if it has one, holds a NaN or an infinity.
template <class T>
class Trial {
 public:
  using Complex = std::complex<T>;

  Trial(std::size_t rows, std::size_t count, std::size_t columns, std::mt19937_64& random, const Device* device)
      : n_(rows), count_(count), columns_(columns), random_(random), how_{2, device} {}

  void check_solvers() {
    for (const MatrixKind kind : {MatrixKind::general, MatrixKind::positive_definite}) {
      fill(kind == MatrixKind::general ? Fill::general : Fill::definite);
      for (Complex& z : b_) z = noise();
      require_failures(solve({a_, n_}, b_, x_, {kind, columns_}, how_), x_, "solve");
      require_failures(matrix_inverse({a_, n_}, out_, kind, how_), out_, "matrix_inverse");
      for_each_sound([&](std::size_t item, const Exact<T>& a) {
        const auto x = Exact<T>::of(x_, item, n_, columns_);
        require_within((a * x).distance(Exact<T>::of(b_, item, n_, columns_)), a.norm() * x.norm(), "solve");
        const auto inverse = Exact<T>::of(out_, item, n_, n_);
        require_within((a * inverse).distance(Exact<T>::identity(n_)), a.norm() * inverse.norm(),
                       "matrix_inverse");
      });
      require_failures(solve({a_, n_}, b_, b_, {kind, columns_}, how_), b_, "solve");
      require(std::memcmp(b_.data(), x_.data(), x_.size_bytes()) == 0, "solve differs in place");
    }
    require_failures(cholesky({a_, n_}, out_, how_), out_, "cholesky");
    for_each_sound([&](std::size_t item, const Exact<T>& a) {
      auto factor = Exact<T>::of(out_, item, n_, n_);
      require_within((factor * factor.adjoint()).distance(a), a.norm(), "cholesky");
      for (std::size_t i = 0; i < n_; ++i) {
        require(factor(i, i).real() > 0 && factor(i, i).imag() == 0, "cholesky's diagonal is not positive");
        for (std::size_t j = i + 1; j < n_; ++j)
          require(std::abs(factor(i, j)) == 0, "cholesky's is no triangle");
      }
    });
  }

  void check_eigenvectors() {
    fill(Fill::hermitian);
    const GuardedMemory memory(count_ * n_ * sizeof(T));
    const std::span<T> values = memory.array<T>(count_ * n_, true);
    require_failures(eigh({a_, n_}, values, out_, how_), out_, "eigh");
    for_each_sound([&](std::size_t item, const Exact<T>& a) {
      const auto vectors = Exact<T>::of(out_, item, n_, n_);
      Exact<T> scaled = vectors;
      for (std::size_t k = 0; k < n_ * n_; ++k) scaled.elements[k] *= values[item * n_ + k % n_];
      require_within((a * vectors).distance(scaled), 4 * a.norm(), "eigh");
      require_within((vectors.adjoint() * vectors).distance(Exact<T>::identity(n_)), 4, "eigh's orthogonality");
      require(std::ranges::is_sorted(values.subspan(item * n_, n_)), "eigh's values don't rise");
    });
    std::vector<T> alone(values.size());
    require_failures(eigh({a_, n_}, std::span(alone), {}, how_), out_, "eigh");
    require(std::memcmp(alone.data(), values.data(), values.size_bytes()) == 0, "eigh's values differ alone");
  }

 private:
  enum class Fill { general, hermitian, definite };

  Complex noise() {
    std::uniform_real_distribution<T> uniform(-1, 1);
    return {uniform(random_), uniform(random_)};
  }

  /// A Hermitian matrix has NaN where it is not to be read.
  void fill(Fill kind) {
    constexpr T kScales[] = {1, T(1e-25), T(1e25)};
    is_hermitian_ = kind != Fill::general;
    for (std::size_t item = 0; item < count_; ++item) {
      const T scale = kScales[random_() % std::size(kScales)];
      const bool has_rank_one = kind == Fill::hermitian && random_() % 3 == 0;
      for (std::size_t k = 0; k < n_ * n_; ++k) {
        const std::size_t i = k / n_, j = k % n_;
        Complex z = has_rank_one ? std::polar(T(1), static_cast<T>(i) - static_cast<T>(j)) : noise();
        if (kind == Fill::definite && i == j) z += 2 * std::sqrt(static_cast<T>(n_)) + 1;
        if (is_hermitian_ && j >= i) z = {j > i ? NAN : z.real(), NAN};
        a_[item * n_ * n_ + k] = z * scale;
      }
    }
    const std::size_t row = random_() % n_;
    if (count_ > 1)
      a_[(n_ + row) * n_ + random_() % (is_hermitian_ ? row + 1 : n_)] = random_() % 2 == 0 ? NAN : INFINITY;
  }

  /// The products are slow, so of a long batch it takes the two ends.
  void for_each_sound(const auto& judge) const {
    for (std::size_t item = 0; item < count_; ++item) {
      if (item == 1 || (n_ > 16 && item > 0 && item + 1 < count_)) continue;
      auto a = Exact<T>::of(a_, item, n_, n_);
      for (std::size_t i = 0; i < n_ && is_hermitian_; ++i) {
        a(i, i).imag(0);
        for (std::size_t j = 0; j < i; ++j) a(j, i) = std::conj(a(i, j));
      }
      judge(item, a);
    }
  }

  void require_failures(const FailedMatrices& failed, std::span<const Complex> out,
                        const std::string& what) const {
    require(failed == (count_ > 1 ? FailedMatrices{1} : FailedMatrices{}),
            what + " fails on the wrong matrices");
    for (std::size_t k = 0; k < out.size(); ++k) {
      if (std::isnan(out[k].real()) != (k / (out.size() / count_) == 1))
        throw Violation(what + " misplaces NaN");
    }
  }

  void require_within(long double error, long double size, const std::string& what) const {
    require(error <= static_cast<long double>(n_ + 4) * std::numeric_limits<T>::epsilon() * size,
            what + " is wrong for " + std::to_string(count_) + " matrices of " + std::to_string(n_) + " rows");
  }

  std::size_t n_;
  std::size_t count_;
  std::size_t columns_;
  std::mt19937_64& random_;
  Execution how_;
  bool is_hermitian_ = false;
  GuardedMemory a_memory_{count_ * n_ * n_ * sizeof(Complex)};
  GuardedMemory out_memory_{count_ * n_ * n_ * sizeof(Complex)};
  GuardedMemory b_memory_{count_ * n_ * columns_ * sizeof(Complex)};
  GuardedMemory x_memory_{count_ * n_ * columns_ * sizeof(Complex)};
  std::span<Complex> a_ = a_memory_.array<Complex>(count_ * n_ * n_, true);
  std::span<Complex> out_ = out_memory_.array<Complex>(count_ * n_ * n_, true);
  std::span<Complex> b_ = b_memory_.array<Complex>(count_ * n_ * columns_, true);
  std::span<Complex> x_ = x_memory_.array<Complex>(count_ * n_ * columns_, true);
};

/// One matrix takes one layout, and 19 of a few rows take the other.
void for_each_trial(const Device* device, const auto& check) {
  std::mt19937_64 random(1);
  const auto is_about_doubles = [](const std::string& caveat) {
    return caveat.find("double") != std::string::npos;
  };
  const bool has_doubles = device == nullptr || std::ranges::none_of(device->info().caveats, is_about_doubles);
  const auto try_shape = [&](std::size_t rows, std::size_t count, std::size_t columns) {
    check(Trial<float>(rows, count, columns, random, device));
    if (has_doubles) check(Trial<double>(rows, count, columns, random, device));
  };
  for (const std::size_t rows : {1, 2, 3, 4, 5, 7, 8, 9, 17}) {
    for (const std::size_t count : {1, 19}) try_shape(rows, count, 1 + random() % 2 * (random() % 10));
  }
  try_shape(3, 1, 65);
  try_shape(3, 19, 65);
  try_shape(33, 3, 2);
  try_shape(64, 1, 1);
}

void check_solvers(const Device* device) {
  for_each_trial(device, [](auto&& trial) { trial.check_solvers(); });
}

void check_eigenvectors() {
  for_each_trial(nullptr, [](auto&& trial) { trial.check_eigenvectors(); });
}

}  // namespace
}  // namespace of_solvers

std::vector<IrregularKernel> solvers_checks() {
  return {{"cholesky, solve, matrix_inverse", "L * L^H = a, and a * x = b", "solvers.md",
           on_cpu<of_solvers::check_solvers>, on_device<of_solvers::check_solvers>},
          {"eigh", "a * V = V * diag(w)", "solvers.md", of_solvers::check_eigenvectors}};
}

}  // namespace argand::conformance
