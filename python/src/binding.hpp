// What the parts of argand._core share. It trusts its one caller, the package's Python code, with bare
// addresses.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "argand/argand.hpp"
#include "core/catalogue.hpp"
#include "core/operands.hpp"
#include "gil.hpp"

namespace argand::python {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<ReleasedGil>;

/// An array's address and its length in elements.
using Array = std::pair<std::uintptr_t, std::size_t>;

template <class T>
std::span<T> span_of(Array array) {
  return {reinterpret_cast<T*>(array.first), array.second};
}

/// Calls `visit` with a value of whichever of the types has this name.
template <class T, class... Others>
auto with_type(std::string_view name, auto visit) -> decltype(visit(T{})) {
  if (name == type_name<T>) return visit(T{});
  if constexpr (sizeof...(Others) > 0) return with_type<Others...>(name, visit);
  throw nb::type_error(("there is no such function for " + std::string(name)).c_str());
}

nb::bytes bytes_of(const auto& value) { return nb::bytes(&value, sizeof value); }

void bind_devices(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_expressions(nb::module_& module);
void bind_bits(nb::module_& module);
void bind_ccdf(nb::module_& module);
void bind_channelizer(nb::module_& module);
void bind_delay(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_design(nb::module_& module);
void bind_detection(nb::module_& module);
void bind_downconverter(nb::module_& module);
void bind_iir(nb::module_& module);
void bind_resampling(nb::module_& module);
void bind_convolution(nb::module_& module);
void bind_correlator(nb::module_& module);
void bind_crc(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_fx(nb::module_& module);
void bind_matrix(nb::module_& module);
void bind_modulation(nb::module_& module);
void bind_power(nb::module_& module);
void bind_recordings(nb::module_& module);
void bind_polynomials(nb::module_& module);
void bind_erasure_code(nb::module_& module);
void bind_reed_solomon(nb::module_& module);
void bind_convolutional_code(nb::module_& module);
void bind_scramblers(nb::module_& module);
void bind_spectrum(nb::module_& module);
void bind_writer(nb::module_& module);

}  // namespace argand::python
