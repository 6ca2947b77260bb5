#include <cstdint>

#include "simd/family.hpp"
// Only now, since it sets the target.
#include "simd/bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace kernels {

using Floats = Vec<float>;

HWY_API Floats zero_of(Scaling scaling) { return splat<Floats>(static_cast<float>(scaling.zero)); }
HWY_API Floats less_zero(Floats x, Scaling scaling) { return x - zero_of(scaling); }
HWY_API Floats plus_zero(Floats x, Scaling scaling) { return x + zero_of(scaling); }
HWY_API Floats less_zero(Floats x, Gain /*gain*/) { return x; }
HWY_API Floats plus_zero(Floats x, Gain /*gain*/) { return x; }

template <class Sample>
HWY_API void convert(Integers<Sample> x, Interleaved<Floats>& out, auto scaling) {
  const auto unit = splat<Floats>(static_cast<float>(1 / scaling.full_scale));
  out = {less_zero(hn::ConvertTo(Tag<float>{}, x.low), scaling) * unit,
         less_zero(hn::ConvertTo(Tag<float>{}, x.high), scaling) * unit};
}

template <class Sample>
HWY_API void convert(Interleaved<Floats> x, Integers<Sample>& out, auto scaling) {
  const auto full_scale = splat<Floats>(static_cast<float>(scaling.full_scale));
  round_saturated(plus_zero(x.low * full_scale, scaling), plus_zero(x.high * full_scale, scaling), out.low,
                  out.high);
}

/// Loading and storing change the precision.
HWY_API void convert(Vec<double> x, Vec<double>& out) { out = x; }

template <class V>
HWY_API void deinterleave(Interleaved<V> x, Planar<V>& out) {
  unzip(x.low, x.high, out.re, out.im);
}

template <class V>
HWY_API void interleave(Planar<V> x, Interleaved<V>& out) {
  out = interleaved(x.re, x.im);
}

template <class V>
HWY_API void byte_swap(V x, V& out) {
  out = reverse_bytes<sizeof(Lane<V>)>(x);
}

}  // namespace kernels

void install_convert(Table& table) {
#include "core/catalogue/convert.def"
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
