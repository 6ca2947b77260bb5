#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>

#include "binding.hpp"

namespace argand::python {
namespace {

using Buffer = DeviceArray<std::byte>;
using Foreign = nb::ndarray<nb::ro, nb::c_contig>;

/// Another library's CUDA array, as its shape, its DLPack type code and bits, and its address.
auto describe(const Foreign& array) {
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return std::tuple(shape, array.dtype().code, array.dtype().bits,
                    reinterpret_cast<std::uintptr_t>(array.data()));
}

}  // namespace

void bind_devices(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("description", &DeviceInfo::description)
      .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
      .def_ro("caveats", &DeviceInfo::caveats)
      .def("__repr__", [](const DeviceInfo& info) { return "<" + info.name + ": " + info.description + ">"; });
  module.def(
      "list_devices", [] { return list_devices().devices; }, WithoutGil(),
      "The CUDA and OpenCL devices. `argand info` says why any are missing.");

  nb::class_<Device>(module, "Device", "An open CUDA or OpenCL device, with a stream of its own.")
      .def(
          "__init__",
          [](Device* self, std::string_view name, bool tensor_cores) {
            new (self) Device(name, {.tensor_cores = tensor_cores});
          },
          nb::arg("name"), nb::kw_only(), nb::arg("tensor_cores") = false)
      .def_prop_ro("name", [](const Device& device) { return device.info().name; })
      .def_prop_ro("stream",
                   [](const Device& device) { return reinterpret_cast<std::uintptr_t>(device.stream()); })
      .def("synchronize", &Device::synchronize, WithoutGil(), "Waits for every call so far.")
      .def("__repr__", [](const Device& device) { return "Device('" + device.info().name + "')"; });

  nb::class_<Execution>(module, "Execution")
      .def(
          "__init__",
          [](Execution* self, unsigned threads, const Device* device) {
            new (self) Execution{threads, device};
          },
          nb::arg("threads"), nb::arg("device").none(), nb::keep_alive<1, 3>());

  nb::class_<Buffer>(module, "Buffer")
      .def(nb::init<const Device&, std::size_t>())
      .def_static("wrap",
                  [](const Device& device, std::uintptr_t pointer, std::size_t bytes) {
                    return Buffer::wrap(device, reinterpret_cast<void*>(pointer), bytes);
                  })
      .def_prop_ro("address",
                   [](const Buffer& buffer) { return reinterpret_cast<std::uintptr_t>(buffer.data()); })
      .def("to_dlpack", [](nb::pointer_and_handle<Buffer> self, const std::vector<std::size_t>& shape, u8 code,
                           u8 bits, int index) {
        return nb::cast(nb::ndarray<>(self.p->handle(), shape.size(), shape.data(), self.h, nullptr,
                                      {code, bits, 1}, nb::device::cuda::value, index),
                        nb::rv_policy::reference);
      });
  module.def(
      "copy_bytes",
      [](Array from, Array to) { copy_bytes(span_of<const std::byte>(from), span_of<std::byte>(to)); },
      WithoutGil());

  // It keeps the producer's memory alive.
  struct Imported {
    Foreign array;
  };
  nb::class_<Imported>(module, "Imported")
      .def(
          "__init__", [](Imported* self, const Foreign& array) { new (self) Imported{array}; },
          nb::arg("capsule").noconvert(), nb::sig("def __init__(self, capsule: object) -> None"))
      .def("describe", [](const Imported& imported) { return describe(imported.array); });
}

}  // namespace argand::python
