#include "binding.hpp"
#include "io/error.hpp"
#include "numpy_api.hpp"

NB_MODULE(_core, module) {
  using namespace argand;
  namespace nb = nanobind;
  // Functions and devices live in the package's globals and caches until the end.
  nb::set_leak_warnings(false);
  const nb::exception<ArgumentError> argument_error(module, "ArgumentError", PyExc_ValueError);
  const nb::exception<ExpressionError> expression_error(module, "ExpressionError", argument_error);
  const nb::exception<DeviceError> device_error(module, "DeviceError", PyExc_RuntimeError);
  const nb::exception<io::ReadError> read_error(module, "ReadError", PyExc_OSError);

  module.def("version", version);
  module.def("active_target", [] { return target_name(active_target()); });
  python::import_numpy();
  python::bind_devices(module);
  python::bind_kernels(module);
  python::bind_functions(module);
  python::bind_expressions(module);
  python::bind_bits(module);
  python::bind_ccdf(module);
  python::bind_correlator(module);
  python::bind_crc(module);
  python::bind_fft(module);
  python::bind_fields(module);
  python::bind_filters(module);
  python::bind_fx(module);
  python::bind_matrix(module);
  python::bind_modulation(module);
  python::bind_power(module);
  python::bind_recordings(module);
  python::bind_writer(module);
  python::bind_spectrum(module);
  python::bind_convolution(module);
  python::bind_channelizer(module);
  python::bind_delay(module);
  python::bind_solvers(module);
  python::bind_design(module);
  python::bind_detection(module);
  python::bind_downconverter(module);
  python::bind_iir(module);
  python::bind_resampling(module);
  python::bind_polynomials(module);
  python::bind_erasure_code(module);
  python::bind_reed_solomon(module);
  python::bind_convolutional_code(module);
  python::bind_scramblers(module);
}
