// Reed-Solomon codes.
#include <nanobind/stl/tuple.h>

#include "whole_arrays.hpp"

namespace argand::python {

void bind_reed_solomon(nb::module_& module) {
  const auto basis = [](bool is_dual) {
    return is_dual ? ReedSolomon::Basis::dual : ReedSolomon::Basis::conventional;
  };
  nb::class_<ReedSolomon>(module, "ReedSolomon")
      .def("__init__",
           [=](ReedSolomon* self, std::size_t n, std::size_t k, unsigned field, unsigned first_root,
               unsigned root_step, std::size_t interleave, bool is_dual) {
             new (self) ReedSolomon(n, k, field, first_root, root_step, interleave, basis(is_dual));
           })
      .def_static("ccsds",
                  [=](std::size_t interleave, std::size_t errors, std::size_t shortening, bool is_dual) {
                    return ReedSolomon::ccsds(interleave, errors, shortening, basis(is_dual));
                  })
      .def_static("dvb", ReedSolomon::dvb)
      .def("parameters",
           [](const ReedSolomon& self) {
             return std::tuple(self.n(), self.k(), self.field(), self.first_root(), self.root_step(),
                               self.interleave(), self.basis() == ReedSolomon::Basis::dual);
           })
      .def("encode", on_arrays(&ReedSolomon::encode))
      .def("decode", on_arrays(&ReedSolomon::decode));
}

}  // namespace argand::python
