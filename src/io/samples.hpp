// One input of a block, as a sample type that the kernels take.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "io/recording.hpp"

namespace argand::io {

/// A part of a 24-bit sample.
struct Int24 {
  std::array<std::uint8_t, 3> bytes;
  explicit operator double() const {
    return bytes[0] + 256 * bytes[1] + 65536 * static_cast<std::int8_t>(bytes[2]);
  }
};

/// The narrowest sample type that the power kernels take and that holds a Part exactly.
template <class Part>
using SampleFor = std::conditional_t<
    std::is_same_v<Part, float>, cf32,
    std::conditional_t<sizeof(Part) == 1 || std::is_same_v<Part, std::int16_t>, IntegerSample<Part>, cf64>>;

/// Calls `visit` with a value of the type of the format's parts.
template <class Visit>
auto with_part_type(Format format, Visit visit) {
  if (format.is_floating()) return format.bits == 32 ? visit(float{}) : visit(double{});
  const bool is_signed = format.number == Format::Number::signed_integer;
  if (format.bits == 8) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (format.bits == 16) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (format.bits == 24) return visit(Int24{});
  return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
}

/// An input's samples, where they lie if possible and otherwise copied to `scratch`. A real sample is put in
/// both I and Q, which doubles its power but keeps any zero and any clip levels valid.
template <class Part>
std::span<const SampleFor<Part>> samples_of(const Block& block, std::size_t input, bool complex,
                                            std::vector<SampleFor<Part>>& scratch) {
  using Sample = SampleFor<Part>;
  constexpr bool kAsStored = sizeof(Sample) == 2 * sizeof(Part);
  const std::byte* first = block.data + input * block.input_stride;
  if (kAsStored && complex && block.time_stride == sizeof(Sample))
    return {reinterpret_cast<const Sample*>(first), block.frames};

  scratch.resize(block.frames);
  const auto gather = [&, stride = block.time_stride](auto to_imaginary) {
    for (Sample& sample : scratch) {
      Part re;
      Part im;
      std::memcpy(&re, first, sizeof re);
      std::memcpy(&im, first + to_imaginary, sizeof im);
      using Stored = std::conditional_t<kAsStored, Part, double>;
      sample = {static_cast<Stored>(re), static_cast<Stored>(im)};
      first += stride;
    }
  };
  complex ? gather(std::integral_constant<std::size_t, sizeof(Part)>{})
          : gather(std::integral_constant<std::size_t, 0>{});
  return scratch;
}

}  // namespace argand::io
