// Eigen's fixed sizes. They are compiled apart, for the machine's own instructions.
#pragma once

#include <complex>
#include <string>

namespace argand::bench {

inline constexpr int kEigenRows = 8;

enum class EigenCall { solve, solve_definite, cholesky, inverse, eigh };

/// On each of `count` matrices, with a vector of `b` where it solves.
template <class Z>
void run_eigen(EigenCall call, std::size_t count, const Z* a, const Z* b, Z* out);

std::string eigen_version();

}  // namespace argand::bench
