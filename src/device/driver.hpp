// The little that differs between CUDA and OpenCL on the host's side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "argand/device.hpp"

namespace argand::device {

struct Limits {
  std::size_t compute_units;
  std::size_t group_size;
  std::size_t local_bytes;
  std::size_t allocation_bytes;
  bool has_doubles;
  bool has_tensor_cores;
  bool is_cpu;
  std::size_t parameter_bytes = 4096;
};

/// A place in device memory. The handle is a CUDA pointer or a cl_mem.
struct Place {
  void* handle;
  std::uint64_t offset;
};

/// The bytes of one argument of a kernel.
struct Parameter {
  std::uint64_t bits;
  std::size_t size;
};

/// Every source has one kernel, of this name.
inline constexpr const char* kKernelName = "argand_kernel";

/// One thread at a time calls it. A failure throws a DeviceError.
class Driver {
 public:
  virtual ~Driver() = default;

  DeviceInfo info;
  Limits limits{};
  void* stream = nullptr;

  virtual void* allocate(std::size_t bytes) = 0;
  /// Work that is still on the stream may use the memory.
  virtual void release(void* handle) noexcept = 0;
  virtual std::optional<std::uintptr_t> address_of(void* handle, std::size_t bytes) = 0;

  /// These two run beside the stream, and return when they are done.
  virtual void upload(const void* from, Place to, std::size_t bytes) = 0;
  virtual void download(Place from, void* to, std::size_t bytes) = 0;

  /// The kernel lives as long as the pointer, and then until the stream has finished with it.
  virtual std::shared_ptr<void> compile(const std::string& source) = 0;

  /// These two join the stream.
  virtual void copy(Place from, Place to, std::size_t bytes) = 0;
  virtual void launch(void* kernel, std::size_t groups, std::size_t group_size,
                      std::span<Parameter> parameters) = 0;

  virtual void finish() = 0;
};

/// Runs a function when it goes out of scope.
template <class Function>
class Finally {
 public:
  explicit Finally(Function function) : function_(function) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { function_(); }

 private:
  Function function_;
};

/// A library that is opened at run time, and stays open.
class SharedLibrary {
 public:
  /// `what` names it for the user.
  SharedLibrary(const char* what, const char* file);
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  const char* what_;
  void* handle_;
};

/// Declares a member that points to the library's function, in a class that derives from SharedLibrary.
#define ARGAND_IMPORT(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(symbol(#name));

}  // namespace argand::device

// `list` throws if there is no device.
namespace argand::cuda {
std::vector<DeviceInfo> list();
std::unique_ptr<device::Driver> open(std::size_t index, std::optional<void*> stream);
}  // namespace argand::cuda

namespace argand::opencl {
std::vector<DeviceInfo> list();
std::unique_ptr<device::Driver> open(std::size_t index, std::optional<void*> queue);
}  // namespace argand::opencl
