// The erasure code.
#include "whole_arrays.hpp"

namespace argand::python {

void bind_erasure_code(nb::module_& module) {
  using Shard = ErasureCode::Shard;
  using ConstShard = ErasureCode::ConstShard;
  using Encode = void (ErasureCode::*)(ConstShard, Shard, Execution) const;
  nb::class_<ErasureCode>(module, "ErasureCode")
      .def(nb::init<std::size_t, std::size_t>())
      .def("data_shards", &ErasureCode::data_shards)
      .def("parity_shards", &ErasureCode::parity_shards)
      .def("encode", on_arrays(static_cast<Encode>(&ErasureCode::encode)))
      .def("recover",
           [](const ErasureCode& self, nb::handle array, const std::vector<std::size_t>& missing,
              Execution how) {
             const Shard shards = elements_of<u8>(array);
             with_gil_if_short(shards.size(), [&] { self.recover(shards, missing, how); });
           })
      .def("recover_apart", [](const ErasureCode& self, const std::vector<Array>& arrays,
                               const std::vector<std::size_t>& missing, Execution how) {
        std::vector<Shard> shards;
        shards.reserve(arrays.size());
        for (const Array& array : arrays) shards.push_back(span_of<u8>(array));
        const ReleasedGil released;
        self.recover(shards, missing, how);
      });
}

}  // namespace argand::python
