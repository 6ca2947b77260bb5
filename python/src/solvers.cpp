// The batched solvers.
#include "binding.hpp"

namespace argand::python {
namespace {

/// Calls `visit(matrices, result)`, where `result` is a value of the results' type.
FailedMatrices with_matrices(std::string_view type, Array a, std::size_t rows, const auto& visit) {
  if (type == "cs64") return visit(SquareMatrices<cs64>{span_of<const cs64>(a), rows}, cf64{});
  return with_type<cf32, cf64>(type, [&]<class Complex>(Complex result) {
    return visit(SquareMatrices<Complex>{span_of<const Complex>(a), rows}, result);
  });
}

MatrixKind matrix_kind(bool positive_definite) {
  return positive_definite ? MatrixKind::positive_definite : MatrixKind::general;
}

}  // namespace

void bind_solvers(nb::module_& module) {
  module.def(
      "cholesky",
      [](std::string_view type, Array a, std::size_t rows, Array out, Execution how) {
        return with_matrices(type, a, rows, [&]<class Complex>(const auto& matrices, Complex /*type*/) {
          return cholesky(matrices, span_of<Complex>(out), how);
        });
      },
      WithoutGil());
  module.def(
      "solve",
      [](std::string_view type, Array a, std::size_t rows, Array b, Array x, bool positive_definite,
         std::size_t columns, Execution how) {
        return with_matrices(type, a, rows, [&]<class Complex>(const auto& matrices, Complex /*type*/) {
          return solve(matrices, span_of<const Complex>(b), span_of<Complex>(x),
                       {matrix_kind(positive_definite), columns}, how);
        });
      },
      WithoutGil());
  module.def(
      "matrix_inverse",
      [](std::string_view type, Array a, std::size_t rows, Array out, bool positive_definite, Execution how) {
        return with_matrices(type, a, rows, [&]<class Complex>(const auto& matrices, Complex /*type*/) {
          return matrix_inverse(matrices, span_of<Complex>(out), matrix_kind(positive_definite), how);
        });
      },
      WithoutGil());
  module.def(
      "eigh",
      [](std::string_view type, Array a, std::size_t rows, Array values, Array vectors, Execution how) {
        return with_matrices(type, a, rows, [&]<class Complex>(const auto& matrices, Complex /*type*/) {
          return eigh(matrices, span_of<typename Complex::value_type>(values), span_of<Complex>(vectors), how);
        });
      },
      WithoutGil());
}

}  // namespace argand::python
