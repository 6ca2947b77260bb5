// Long polynomials over GF(2).
#include "whole_arrays.hpp"

namespace argand::python {

void bind_polynomials(nb::module_& module) {
  using Products = void (*)(std::span<const u64>, std::span<const u64>, std::span<u64>, std::size_t, Execution);
  using Degrees = void (*)(std::span<const u64>, std::span<std::int64_t>);
  module.def("polynomial_degree", on_arrays(static_cast<Degrees>(polynomial_degree)));
  module.def("polynomial_multiply", on_arrays(static_cast<Products>(polynomial_multiply)));
  module.def("polynomial_square", on_arrays(polynomial_square));
  module.def("polynomial_divide", on_arrays(polynomial_divide));
  module.def("polynomial_multiply_mod", on_arrays(polynomial_multiply_mod));
  module.def("polynomial_gcd", on_arrays(polynomial_gcd));
}

}  // namespace argand::python
