// The batched solvers.
#include "dense.hpp"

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

/// Has `work(matrices, shape, how)` give the result, if `a` is dense square matrices of a size that is taken.
/// Otherwise it gives None, and the package's Python code converts `a` or says what is wrong.
nb::object directly(nb::handle a, nb::handle threads, const auto& work) {
  const auto attempt = [&]<class Complex>(const Dense<const Complex>& array) -> nb::object {
    const std::optional<Execution> how = as_threads(threads);
    const std::vector<npy_intp> shape(array.shape.begin(), array.shape.end());
    if (!how || shape.size() < 2 || shape.back() != shape[shape.size() - 2]) return nb::none();
    const auto rows = static_cast<std::size_t>(shape.back());
    if (array.elements.empty() || rows > max_solver_rows) return nb::none();
    return work(SquareMatrices<Complex>{array.elements, rows}, shape, *how);
  };
  if (const auto array = as_dense<const cf32>(a)) return attempt(*array);
  if (const auto array = as_dense<const cf64>(a)) return attempt(*array);
  return nb::none();
}

/// The result, and the failed matrices that `solver` gives.
nb::object with_failures(const nb::object& result, std::size_t multiply_adds, const auto& solver) {
  return nb::make_tuple(result, with_gil_if_short(multiply_adds, solver));
}

nb::object cholesky_directly(nb::handle a, nb::handle threads) {
  return directly(a, threads,
                  []<class Complex>(SquareMatrices<Complex> matrices, const auto& shape, Execution how) {
                    const auto out = new_dense<Complex>(shape);
                    return with_failures(out.object, out.elements.size() * matrices.rows,
                                         [&] { return cholesky(matrices, out.elements, how); });
                  });
}

nb::object inverse_directly(nb::handle a, bool positive_definite, nb::handle threads) {
  return directly(a, threads,
                  [&]<class Complex>(SquareMatrices<Complex> matrices, const auto& shape, Execution how) {
                    const auto out = new_dense<Complex>(shape);
                    return with_failures(out.object, out.elements.size() * matrices.rows, [&] {
                      return matrix_inverse(matrices, out.elements, matrix_kind(positive_definite), how);
                    });
                  });
}

/// Only where `b` is one vector, or has the batch of `a`.
nb::object solve_directly(nb::handle a, nb::handle b, bool positive_definite, nb::handle threads) {
  return directly(
      a, threads,
      [&]<class Complex>(SquareMatrices<Complex> matrices, auto shape, Execution how) -> nb::object {
        const auto sides = as_dense<const Complex>(b);
        if (!sides || sides->shape.empty() || sides->elements.empty()) return nb::none();
        const bool is_vector = sides->shape.size() == 1;
        const npy_intp columns = is_vector ? 1 : sides->shape.back();
        shape.back() = columns;
        if (is_vector) shape.pop_back();
        if (is_vector ? sides->elements.size() != matrices.rows : !std::ranges::equal(shape, sides->shape))
          return nb::none();
        const auto x = new_dense<Complex>(shape);
        const SolveOptions options{matrix_kind(positive_definite), static_cast<std::size_t>(columns)};
        return with_failures(x.object, matrices.data.size() * (matrices.rows + options.columns),
                             [&] { return solve(matrices, sides->elements, x.elements, options, how); });
      });
}

nb::object eigh_directly(nb::handle a, bool has_vectors, nb::handle threads) {
  return directly(
      a, threads, [&]<class Complex>(SquareMatrices<Complex> matrices, const auto& shape, Execution how) {
        const auto values = new_dense<typename Complex::value_type>(std::span(shape).first(shape.size() - 1));
        const auto vectors = has_vectors ? new_dense<Complex>(shape) : new_dense<Complex>(0);
        return with_failures(nb::make_tuple(values.object, vectors.object),
                             matrices.data.size() * matrices.rows,
                             [&] { return eigh(matrices, values.elements, vectors.elements, how); });
      });
}

}  // namespace

void bind_solvers(nb::module_& module) {
  module.def("cholesky_directly", cholesky_directly, anything("a"), anything("threads"));
  module.def("inverse_directly", inverse_directly, anything("a"), nb::arg("positive_definite"),
             anything("threads"));
  module.def("solve_directly", solve_directly, anything("a"), anything("b"), nb::arg("positive_definite"),
             anything("threads"));
  module.def("eigh_directly", eigh_directly, anything("a"), nb::arg("has_vectors"), anything("threads"));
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
