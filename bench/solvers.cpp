// argand-solver-peers [FILTER]: the batched solvers beside LAPACK and Eigen's fixed sizes, as rows of CSV.
#include <cblas.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "comparison.hpp"
#include "eigen_peer.hpp"
#include "intel.hpp"

namespace argand::bench {
namespace {

// LAPACK's own interface, which spares it the transposes and the checks of LAPACKE. Each character is followed
// by its length at the end.
template <class Z>
using Gesv = void(const int*, const int*, Z*, const int*, int*, Z*, const int*, int*);
template <class Z>
using Posv = void(const char*, const int*, const int*, Z*, const int*, Z*, const int*, int*, std::size_t);
template <class Z>
using Potrf = void(const char*, const int*, Z*, const int*, int*, std::size_t);
template <class Z>
using Getrf = void(const int*, const int*, Z*, const int*, int*, int*);
template <class Z>
using Getri = void(const int*, Z*, const int*, const int*, Z*, const int*, int*);
template <class Z, class T = typename Z::value_type>
using Heev = void(const char*, const char*, const int*, Z*, const int*, T*, Z*, const int*, T*, int*,
                  std::size_t, std::size_t);
template <class Z, class T = typename Z::value_type>
using Heevd = void(const char*, const char*, const int*, Z*, const int*, T*, Z*, const int*, T*, const int*,
                   int*, const int*, int*, std::size_t, std::size_t);

/// A batch, and the calls on it. The peers take each matrix for its transpose, which costs them the same.
template <class Z>
class SolverCases {
 public:
  using T = typename Z::value_type;

  SolverCases(Report& report, std::size_t rows, std::size_t count) : report_(report), n_(rows), count_(count) {
    for (std::size_t k = 0; k < count * n_ * n_; ++k) {
      const std::size_t i = k / n_ % n_, j = k % n_;
      if (j > i) definite_[k] = std::conj(definite_[k + (j - i) * (n_ - 1)]);
      if (j == i) definite_[k] = definite_[k].real() + 2 * std::sqrt(static_cast<T>(n_)) + 1;
    }
  }

  void compare() {
    compare_solve();
    compare_definite();
    compare_inverse();
    compare_eigh();
  }

 private:
  static constexpr int kOne = 1;
  static constexpr int kRoom = 1 << 15;

  void compare_solve() {
    lapack<Gesv<Z>>("gesv", general_, [this](auto* gesv, Z* a, std::size_t item) {
      std::copy_n(&b_[item * n_], n_, &x_[item * n_]);
      gesv(&size_, &kOne, a, &size_, integers_.data(), &x_[item * n_], &size_, &info_);
    });
    eigen(EigenCall::solve, "partialPivLu().solve", general_, x_);
    row("solve", [this] { return solve({general_, n_}, b_, x_); });
  }

  void compare_definite() {
    lapack<Posv<Z>>("posv", definite_, [this](auto* posv, Z* a, std::size_t item) {
      std::copy_n(&b_[item * n_], n_, &x_[item * n_]);
      posv("L", &size_, &kOne, a, &size_, &x_[item * n_], &size_, &info_, 1);
    });
    eigen(EigenCall::solve_definite, "llt().solve", definite_, x_);
    row("solve, positive definite", [this] {
      return solve({definite_, n_}, b_, x_, {MatrixKind::positive_definite});
    });

    lapack<Potrf<Z>>("potrf", definite_, [this](auto* potrf, Z* a, std::size_t /*item*/) {
      potrf("L", &size_, a, &size_, &info_, 1);
    });
    eigen(EigenCall::cholesky, "llt().matrixL", definite_, out_);
    row("cholesky", [this] { return cholesky({definite_, n_}, out_); });
  }

  void compare_inverse() {
    for (const char* library : {"OpenBLAS", "MKL"}) {
      auto* const getrf = function<Getrf<Z>>(library, "getrf");
      lapack_of<Getri<Z>>(library, "getri", general_, [this, getrf](auto* getri, Z* a, std::size_t /*item*/) {
        getrf(&size_, &size_, a, &size_, integers_.data(), &info_);
        getri(&size_, a, &size_, integers_.data(), work_.data(), &kRoom, &info_);
      });
    }
    eigen(EigenCall::inverse, "inverse", general_, out_);
    row("matrix_inverse", [this] { return matrix_inverse({general_, n_}, out_); });
  }

  void compare_eigh() {
    lapack<Heev<Z>>("heev", definite_, [this](auto* heev, Z* a, std::size_t item) {
      heev("V", "L", &size_, a, &size_, &values_[item * n_], work_.data(), &kRoom, reals_.data(), &info_, 1, 1);
    });
    lapack<Heevd<Z>>("heevd", definite_, [this](auto* heevd, Z* a, std::size_t item) {
      heevd("V", "L", &size_, a, &size_, &values_[item * n_], work_.data(), &kRoom, reals_.data(), &kRoom,
            integers_.data(), &kRoom, &info_, 1, 1);
    });
    eigen(EigenCall::eigh, "SelfAdjointEigenSolver", definite_, out_);
    row("eigh", [this] { return eigh({definite_, n_}, values_, out_); });
  }

  static std::string routine(const std::string& name) { return (sizeof(T) == 4 ? "c" : "z") + name; }

  template <class Function>
  static Function* function(const std::string& library, const std::string& name) {
    const std::string symbol = routine(name) + "_";
    return reinterpret_cast<Function*>(library == "MKL" ? intel_symbol(symbol)
                                                        : dlsym(RTLD_DEFAULT, symbol.c_str()));
  }

  /// LAPACK works in place, so each matrix is copied first: to its result, or where that is a vector to cache.
  template <class Function>
  void lapack_of(const std::string& library, const std::string& name, std::span<const Z> a, const auto& call) {
    Function* const entry = function<Function>(library, name);
    if (entry == nullptr) return;
    const std::size_t out_stride = name.ends_with("sv") ? 0 : n_ * n_;
    rivals_.push_back({library + " " + routine(name), timed([=, this] {
                         for (std::size_t item = 0; item < count_; ++item) {
                           std::copy_n(&a[item * n_ * n_], n_ * n_, &out_[item * out_stride]);
                           call(entry, &out_[item * out_stride], item);
                         }
                         if (info_ != 0) require_agreement("LAPACK", false);
                       })});
  }
  template <class Function>
  void lapack(const std::string& name, std::span<const Z> a, const auto& call) {
    for (const char* library : {"OpenBLAS", "MKL"}) lapack_of<Function>(library, name, a, call);
  }

  void eigen(EigenCall call, const std::string& name, std::span<const Z> a, std::span<Z> out) {
    if (n_ != kEigenRows) return;
    rivals_.push_back(
        {"Eigen " + name, timed([=, this] { run_eigen(call, count_, a.data(), b_.data(), out.data()); })});
  }

  void row(const std::string& function_name, const auto& call) {
    const std::string name =
        fmt::format("{}, {}, {} rows{}", function_name, type_name<Z>, n_, count_ == 1 ? ", one matrix" : "");
    const auto ours = [=] {
      if (!call().empty()) throw Error(name + " fails");
    };
    report_.row(name, count_, timed(ours), std::exchange(rivals_, {}), {});
  }

  Report& report_;
  std::size_t n_;
  std::size_t count_;
  int size_ = static_cast<int>(n_);
  int info_ = 0;
  Arena arena_;
  std::span<Z> general_ = arena_.random<Z>(count_ * n_ * n_);
  std::span<Z> definite_ = arena_.random<Z>(count_ * n_ * n_);
  std::span<Z> out_ = arena_.random<Z>(count_ * n_ * n_);
  std::span<Z> b_ = arena_.random<Z>(count_ * n_);
  std::span<Z> x_ = arena_.random<Z>(count_ * n_);
  std::span<T> values_ = arena_.random<T>(count_ * n_);
  std::span<Z> work_ = arena_.random<Z>(kRoom);
  std::span<T> reals_ = arena_.random<T>(kRoom);
  std::span<int> integers_ = arena_.random<int>(kRoom);
  std::vector<Rival> rivals_;
};

}  // namespace
}  // namespace argand::bench

int main(int argc, char** argv) try {
  using namespace argand::bench;
  openblas_set_num_threads(1);
  Report report(argc > 1 ? argv[1] : "");
  report.set_version("OpenBLAS", ARGAND_OPENBLAS_VERSION);
  report.set_version("Eigen", eigen_version());
  set_up_intel(report);
  report.section("Solvers", "");
  constexpr std::pair<std::size_t, std::size_t> kShapes[] = {
      {2, 4096}, {8, 4096}, {13, 1021}, {32, 64}, {64, 16}, {2, 1}, {8, 1}, {29, 1}, {64, 1}};
  for (const auto& [rows, count] : kShapes) {
    SolverCases<argand::cf32>(report, rows, count).compare();
    SolverCases<argand::cf64>(report, rows, count).compare();
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "argand-solver-peers: %s\n", error.what());
  return 1;
}
