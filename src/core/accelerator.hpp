// What the public functions need of a device. src/device implements it.
#pragma once

#include <atomic>
#include <cstddef>
#include <initializer_list>
#include <memory>

#include "argand/correlate.hpp"
#include "argand/device.hpp"
#include "argand/matrix.hpp"
#include "core/pass.hpp"

namespace argand {

/// Samples by item of a batch, time and input. Strides are in samples.
struct Strided {
  Argument samples;
  std::size_t item_stride;
  std::size_t time_stride;
  std::size_t input_stride;
  bool conjugate;
};

/// `out[item][i][j] = sum over t of left[item][t][i] * right[item][t][j]`
struct ProductJob {
  ElementType sample;
  Strided left;
  Strided right;
  std::size_t items;
  std::size_t times;
  std::size_t rows;
  std::size_t columns;
  void* out;
  /// A correlation has a form, and gives cf64 or cs64. A matrix product is blended into cf32.
  std::optional<MatrixForm> correlation;
  Blend blend{};
};

/// A field's Modulus, in words of `bits`.
struct FieldShape {
  int bits;
  int shift;
  u128 lower_terms;
  u128 reciprocal;
};

/// Any array may be on the host or on this device. The caller has checked sizes and overlaps.
class detail::Accelerator {
 public:
  virtual ~Accelerator() = default;

  static const std::shared_ptr<Accelerator>& of(const Device& device) { return device.accelerator_; }
  static Device as_device(std::shared_ptr<Accelerator> accelerator) { return Device(std::move(accelerator)); }

  inline static std::atomic<u64> opened_so_far = 0;
  /// It tells apart the addresses of devices that wrap the same memory.
  const u64 serial = opened_so_far++;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual void* stream() const = 0;
  virtual void synchronize() = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* handle) noexcept = 0;
  /// Checks a handle, and gives its address if the driver has addresses.
  virtual std::optional<std::uintptr_t> address_of(void* handle, std::size_t bytes) = 0;
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;

  virtual Partial call(const Kernel& kernel, std::size_t n, const Argument* arguments) = 0;
  virtual void run(const Program& program, const Pass& pass) = 0;
  virtual void sum_products(const ProductJob& job) = 0;

  /// `out = x * y`, or with a factor `out = x * factor + y`.
  virtual void field_multiply(const FieldShape& field, std::size_t n, const void* x, const void* y,
                              std::optional<u128> factor, void* out) = 0;
  virtual bool is_in_field(const FieldShape& field, std::size_t n, const void* x) = 0;
};
using detail::Accelerator;

/// Device memory, and the addresses that stand for it in spans. They have the top bit set, as no host array's
/// has.
class detail::DeviceMemory {
 public:
  DeviceMemory(std::shared_ptr<Accelerator> owner, std::optional<void*> wrapped, std::size_t bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  /// The memory that holds those bytes.
  static const DeviceMemory& holding(const void* address, std::size_t bytes);

  [[nodiscard]] Accelerator& owner() const { return *owner_; }
  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {reinterpret_cast<std::byte*>(start_), bytes_}; }

 private:
  std::shared_ptr<Accelerator> owner_;
  bool is_owned_;
  void* handle_;
  std::size_t bytes_;
  std::uintptr_t start_ = 0;
};
using detail::DeviceMemory;

/// The device that was asked for, or else the one that holds any of the arrays, or else null for the CPU.
Accelerator* accelerator_for(Execution how, std::span<const void* const> arrays);
inline Accelerator* accelerator_for(Execution how, std::initializer_list<const void*> arrays) {
  return accelerator_for(how, std::span(arrays.begin(), arrays.size()));
}

}  // namespace argand
