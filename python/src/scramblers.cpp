// Shift registers and scramblers.
#include "locked.hpp"
#include "whole_arrays.hpp"

namespace argand::python {
namespace {

template <class Register>
auto bind_register(nb::module_& module, const char* name) {
  using Self = Locked<Register>;
  return nb::class_<Self>(module, name)
      .def("__init__",
           [](Self* self, u64 polynomial, u64 state, bool is_lsb_first) {
             new (self) Self(polynomial, state, is_lsb_first ? BitOrder::lsb_first : BitOrder::msb_first);
           })
      .def("process",
           [](Self& self, nb::handle x, nb::handle out) {
             const auto input = elements_of<const u8>(x);
             const auto output = elements_of<u8>(out);
             const auto processor = self.lock();
             with_gil_if_short(input.size(), [&] { processor->process(input, output); });
           })
      .def("state", [](Self& self) { return self.lock()->state(); })
      .def("restore", [](Self& self, u64 state) { self.lock()->restore(state); })
      .def("reset", [](Self& self) { self.lock()->reset(); });
}

}  // namespace

void bind_scramblers(nb::module_& module) {
  const auto parameters = [](const Lfsr& preset) { return std::pair(preset.polynomial(), preset.state()); };
  bind_register<Lfsr>(module, "Lfsr")
      .def_static("ccsds", [=] { return parameters(Lfsr::ccsds()); })
      .def_static("dvb", [=] { return parameters(Lfsr::dvb()); })
      .def("jump", locking(&Lfsr::jump));
  bind_register<Scrambler>(module, "Scrambler");
  bind_register<Descrambler>(module, "Descrambler");
}

}  // namespace argand::python
