// What the harness needs in order to run on a device, and the checks of fields and expressions there.
#include <algorithm>
#include <cstring>
#include <random>

#include "argand/argand.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/harness.hpp"
#include "conformance/inputs.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"
#include "cpu/invoke.hpp"

namespace argand::conformance {
namespace {

constexpr std::size_t kMargin = 64;

/// Copies of a call's arrays, side by side in one buffer with canaries between them.
class Mirror {
 public:
  /// Gives the offset of the copy. An output that is also an input has the same one.
  std::size_t add(void* data, std::size_t bytes, std::size_t alignment) {
    const auto twin =
        std::find_if(arrays_.begin(), arrays_.end(), [&](const Array& array) { return array.host == data; });
    if (twin != arrays_.end()) return twin->offset;
    const std::size_t offset = (image_.size() / kMargin + 2) * kMargin +
                               reinterpret_cast<std::uintptr_t>(data) % kMargin / alignment * alignment;
    image_.resize(offset + bytes + kMargin, kCanary);
    std::memcpy(&image_[offset], data, bytes);
    arrays_.push_back({data, offset, bytes});
    return offset;
  }

  [[nodiscard]] std::span<std::byte> image() { return image_; }

  void copy_back() {
    for (const Array& array : arrays_) {
      std::memcpy(array.host, &image_[array.offset], array.bytes);
      std::fill_n(&image_[array.offset], array.bytes, kCanary);
    }
    if (std::count(image_.begin(), image_.end(), kCanary) != std::ssize(image_))
      throw Violation("a byte outside the device's arrays changed");
  }

 private:
  struct Array {
    void* host;
    std::size_t offset;
    std::size_t bytes;
  };
  std::vector<Array> arrays_;
  std::vector<std::byte> image_;
};

template <class Word>
void check_field(const BinaryField& field, const Device& device) {
  std::mt19937_64 random(1);
  const auto element = [&] {
    if constexpr (std::is_same_v<Word, u128>) {
      return u128{random(), random()};
    } else {
      return static_cast<Word>((random() % 8 == 0 ? ~u64{0} : random()) >> (64 - field.degree()));
    }
  };
  std::vector<Word> x(1003), y(x.size()), expected(x.size()), got(x.size());
  std::generate(x.begin(), x.end(), element);
  std::generate(y.begin(), y.end(), element);
  const std::string what = " in GF(2^" + std::to_string(field.degree()) + ") differ from the CPU's";
  field.multiply(x, y, expected);
  field.multiply(x, y, got, {.device = &device});
  require(got == expected, "products" + what);
  DeviceArray<Word> total(device, got);
  field.square(expected, expected);
  field.square(total, total);
  field.multiply_accumulate(x, y[0], expected);
  field.multiply_accumulate(x, y[0], total.span());
  require(total.to_host() == expected, "squares or sums" + what);
}

}  // namespace

Backend device_backend(const Device& device) {
  const auto buffer = std::make_shared<DeviceArray<std::byte>>(device, 0);
  return [device, buffer](const Kernel& kernel, Execution /*how*/, std::size_t n, const Argument* arguments,
                          void* result) {
    if (reinterpret_cast<std::uintptr_t>(arguments[0].data) % kMargin == 0)
      return cpu::invoke_anywhere(kernel, {.device = &device}, n, arguments, result);
    std::vector<Argument> moved(arguments, arguments + kernel.operands.size());
    std::vector<std::pair<void**, std::size_t>> offsets;
    Mirror mirror;
    for (std::size_t k = 0; k < moved.size(); ++k) {
      const std::size_t stride = stride_of(kernel.operands[k]);
      for (void** data : {&moved[k].data, &moved[k].imaginary}) {
        if (kernel.operands[k].is_array() && *data != nullptr)
          offsets.emplace_back(data, mirror.add(*data, n * stride, stride));
      }
    }
    if (buffer->size() < mirror.image().size())
      *buffer = DeviceArray<std::byte>(device, 2 * mirror.image().size());
    const std::span room = buffer->span().first(mirror.image().size());
    for (const auto& [data, offset] : offsets) *data = room.data() + offset;
    copy_bytes(mirror.image(), room);
    cpu::invoke_anywhere(kernel, {}, n, moved.data(), result);
    copy_bytes(room, mirror.image());
    mirror.copy_back();
  };
}

void check_binary_fields_on(const Device& device) {
  check_field<u8>(BinaryField(0x11B), device);
  check_field<u16>(BinaryField(0x201B), device);
  check_field<u32>(BinaryField(32, 0xD5A7'F3EB), device);
  check_field<u64>(BinaryField(61, 0x27), device);
  check_field<u128>(BinaryField(128, u128{0x87, 0xFEDC'BA98'7654'3211}), device);
}

void check_expressions(const Device* device) {
  constexpr std::size_t kLength = 70'003;
  std::mt19937 random(1);
  std::vector<cs8> stored(kLength);
  std::vector<cf32> x(kLength);
  std::vector<float> power(kLength);
  std::vector<cf64> mixed(kLength);
  std::vector<double> exact_power(kLength);
  for (std::size_t i = 0; i < kLength; ++i) {
    stored[i] = {static_cast<i8>(random()), static_cast<i8>(random())};
    x[i] = std::polar(1.0F + static_cast<float>(i % 1001) / 512, static_cast<float>(random() % 628) / 100);
    mixed[i] = cf64(stored[i].re, stored[i].im) / 128.0 * std::conj(cf64(x[i])) + cf64(0.5, -2);
    exact_power[i] = std::norm(mixed[i]);
  }
  const Expression fused(
      "z = s * conj(x) + (g - 2j); p = abs2(z); z, p, max(p) / mean(p), argmin(p), variance(p)",
      {input<cs8>("s"), input<cf32>("x"), parameter<float>("g")});
  const Scalars got = fused.run({{"s", stored}, {"x", x}, {"g", 0.5}}, {x, power}, {2, device});
  for (std::size_t i = 0; i < kLength; ++i)
    require(std::abs(cf64(x[i]) - mixed[i]) < 2e-6 && std::abs(power[i] - exact_power[i]) < 3e-5,
            "an element is wrong");
  const auto is_close = [](double a, double b) { return std::abs(a - b) <= 4e-6 * b; };
  require(is_close(got.get<float>(0), max(exact_power) / mean(exact_power)), "the ratio is wrong");
  require(got.get<std::size_t>(1) ==
              static_cast<std::size_t>(std::min_element(power.begin(), power.end()) - power.begin()),
          "the index is wrong");
  require(is_close(got.get<float>(2), variance(exact_power)), "the variance is wrong");
}

}  // namespace argand::conformance
