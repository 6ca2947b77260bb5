#include <cstdint>

#include "simd/family.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace kernels {

using Floats = Vec<float>;

template <class Sample>
HWY_API void convert(Integers<Sample> x, Interleaved<Floats>& out, Scaling scaling) {
  const auto zero = splat<Floats>(static_cast<float>(scaling.zero));
  const auto unit = splat<Floats>(static_cast<float>(1 / scaling.full_scale));
  out = {(hn::ConvertTo(Tag<float>{}, x.low) - zero) * unit,
         (hn::ConvertTo(Tag<float>{}, x.high) - zero) * unit};
}

template <class Sample>
HWY_API void convert(Interleaved<Floats> x, Integers<Sample>& out, Scaling scaling) {
  const auto zero = splat<Floats>(static_cast<float>(scaling.zero));
  const auto full_scale = splat<Floats>(static_cast<float>(scaling.full_scale));
  const auto quantize = [&](Floats part) ARGAND_LAMBDA {
    const Floats scaled = part * full_scale + zero;
    const Floats stored = hn::IfThenZeroElse(hn::IsNaN(scaled), scaled);
    if constexpr (std::is_same_v<Sample, cs32>) {
      return hn::NearestInt(stored);
    } else {
      return round_to_int(hn::Min(stored, splat<Floats>(INT16_MAX)));
    }
  };
  out = {{quantize(x.low), quantize(x.high)}};
}

template <class V>
HWY_API void deinterleave(Interleaved<V> x, Planar<V>& out) {
  const Planar<V> parts = planar(x);
  out = {to_memory_order(parts.re), to_memory_order(parts.im)};
}

template <class V>
HWY_API void interleave(Planar<V> x, Interleaved<V>& out) {
  out = interleaved(x.re, x.im);
}

template <class V>
HWY_API void byte_swap(V x, V& out) {
  alignas(16) static constexpr std::uint8_t kIdentity[16] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                             8, 9, 10, 11, 12, 13, 14, 15};
  const auto reversed =
      hn::LoadDup128(Tag<std::uint8_t>{}, kIdentity) ^ splat<Vec<std::uint8_t>>(sizeof(Lane<V>) - 1);
  out = as<Lane<V>>(hn::TableLookupBytes(as<std::uint8_t>(x), reversed));
}

}  // namespace kernels

void install_convert(Table& table) {
#include "core/catalogue/convert.def"
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
