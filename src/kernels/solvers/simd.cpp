#include "kernels/solvers/table.hpp"
// Only now, since they set the target.
#include "kernels/solvers/simd_eigen.hpp"
#include "kernels/solvers/simd_elimination.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace solving {
namespace {

template <class W>
void run_in_layout(const solvers::Batch<typename W::T>& batch, std::byte* work) {
  for (std::size_t first = 0; first < batch.count; first += W::kMatrices) {
    if (batch.operation == solvers::Operation::cholesky) {
      factor<W>(batch, first, work);
    } else if (batch.operation == solvers::Operation::eigh) {
      decompose<W>(batch, first, work);
    } else {
      solve<W>(batch, first, work);
    }
  }
}

template <class T>
void run(const solvers::Batch<T>& batch, std::byte* work) {
  if (batch.is_one_to_a_lane) return run_in_layout<Work<T, true>>(batch, work);
  run_in_layout<Work<T, false>>(batch, work);
}

}  // namespace
}  // namespace solving

void install(SolversTable& table, Isa /*target*/) {
  table = {sizeof(Vec<float>), solving::run<float>, solving::run<double>};
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
