#include "eigen_peer.hpp"

#include <Eigen/Dense>

namespace argand::bench {

template <class Z>
void run_eigen(EigenCall call, std::size_t count, const Z* a, const Z* b, Z* out) {
  using Matrix = Eigen::Matrix<Z, kEigenRows, kEigenRows>;
  using Vector = Eigen::Matrix<Z, kEigenRows, 1>;
  for (std::size_t item = 0; item < count; ++item) {
    const Eigen::Map<const Matrix> matrix(a + item * Matrix::SizeAtCompileTime);
    const Eigen::Map<const Vector> side(b + item * kEigenRows);
    const auto solution = [&] { return Eigen::Map<Vector>(out + item * kEigenRows); };
    const auto result = [&] { return Eigen::Map<Matrix>(out + item * Matrix::SizeAtCompileTime); };
    switch (call) {
      case EigenCall::solve: solution() = matrix.partialPivLu().solve(side); break;
      case EigenCall::solve_definite: solution() = matrix.llt().solve(side); break;
      case EigenCall::cholesky: result() = matrix.llt().matrixL(); break;
      case EigenCall::inverse: result() = matrix.inverse(); break;
      case EigenCall::eigh: result() = Eigen::SelfAdjointEigenSolver<Matrix>(matrix).eigenvectors(); break;
    }
  }
}

template void run_eigen(EigenCall, std::size_t, const std::complex<float>*, const std::complex<float>*,
                        std::complex<float>*);
template void run_eigen(EigenCall, std::size_t, const std::complex<double>*, const std::complex<double>*,
                        std::complex<double>*);

std::string eigen_version() {
  return std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace argand::bench
