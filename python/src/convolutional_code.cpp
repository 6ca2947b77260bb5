// Convolutional codes, for blocks and streams.
#include <nanobind/stl/tuple.h>

#include "locked.hpp"
#include "whole_arrays.hpp"

namespace argand::python {
namespace {

/// A stream's step, into a new array. It is sized under the lock, since another thread may move the stream on.
template <class Processor, class In>
nb::object coded_step(Locked<Processor>& self, nb::handle x) {
  const auto input = elements_of<const In>(x);
  const auto processor = self.lock();
  return written<u8>(nb::none(), processor->output_size(input.size()), input,
                     [&](std::span<u8> out) { processor->process(input, out); });
}

template <class Processor, class... Ending>
nb::object coded_end(Locked<Processor>& self, Ending... ending) {
  const auto processor = self.lock();
  const NewArray<u8> out = new_dense<u8>(processor->flush_size(ending...));
  processor->flush(out.elements, ending...);
  return out.object;
}

}  // namespace

void bind_convolutional_code(nb::module_& module) {
  using Code = ConvolutionalCode;
  nb::class_<Code>(module, "ConvolutionalCode")
      .def(nb::init<int, std::vector<unsigned>, std::vector<u8>, unsigned>())
      .def_static("ccsds", Code::ccsds)
      .def("parameters",
           [](const Code& self) {
             return std::tuple(self.constraint(), self.polynomials(), self.puncturing(), self.inverted());
           })
      .def("rate", &Code::rate)
      .def("encoded_size", &Code::encoded_size)
      .def("decoded_size", &Code::decoded_size)
      .def("encode", on_arrays(&Code::encode))
      .def("decode", on_arrays(&Code::decode));

  using Encoder = Locked<ConvolutionalEncoder>;
  nb::class_<Encoder>(module, "ConvolutionalEncoder")
      .def(nb::init<const Code&>())
      .def("process", coded_step<ConvolutionalEncoder, u8>)
      .def("flush", [](Encoder& self) { return coded_end(self); })
      .def("reset", locking(&ConvolutionalEncoder::reset))
      .def("state",
           [](Encoder& self) {
             const auto [position, history] = self.lock()->state();
             return std::tuple(position, history);
           })
      .def("restore", [](Encoder& self, u64 position, u8 history) {
        self.lock()->restore({position, history});
      });

  using Decoder = Locked<ViterbiDecoder>;
  nb::class_<Decoder>(module, "ViterbiDecoder")
      .def(nb::init<const Code&, std::size_t>())
      .def("depth", locking(&ViterbiDecoder::depth))
      .def("process", coded_step<ViterbiDecoder, i8>)
      .def("flush", [](Decoder& self, bool has_tail) { return coded_end(self, has_tail); })
      .def("reset", locking(&ViterbiDecoder::reset))
      .def("state",
           [](Decoder& self) {
             const ViterbiDecoder::State state = self.lock()->state();
             return std::tuple(state.position, to_numpy<i8>(state.pending), to_numpy<i16>(state.metrics),
                               to_numpy<u8>(state.decisions));
           })
      .def("restore",
           [](Decoder& self, u64 position, nb::handle pending, nb::handle metrics, nb::handle decisions) {
             const ViterbiDecoder::State state{position, from_numpy<i8>(pending), from_numpy<i16>(metrics),
                                               from_numpy<u8>(decisions)};
             self.lock()->restore(state);
           });
}

}  // namespace argand::python
