#include <cblas.h>
#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "intel.hpp"
#include "volk_rival.hpp"

namespace argand::bench {
namespace {

enum class Envelope { noise, fm, psk };

void compare_power(Report& report, unsigned n, Envelope envelope) {
  const std::string name = envelope == Envelope::psk ? "power_stats cf32, 8-PSK" : "power_stats cf32";
  if (!report.wants(name)) return;
  Arena arena;
  const auto x = arena.random<cf32>(n);
  for (cf32& sample : x) {
    if (envelope == Envelope::fm) sample /= std::abs(sample);
    if (envelope == Envelope::psk)
      sample = std::polar(1.0F, std::floor(4 * sample.real()) * std::numbers::pi_v<float> / 4);
  }
  const auto scratch = arena.random<float>(n);
  const auto chain = timed([=] {
    float sum = 0;
    std::uint32_t index = 0;
    volk_32fc_magnitude_squared_32f_a(scratch.data(), x.data(), n);
    volk_32f_accumulator_s32f_a(&sum, scratch.data(), n);
    volk_32f_index_max_32u_a(&index, scratch.data(), n);
  });
  report.row(name, n, OURS(keep(power_stats(x))), {{"VOLK three calls", chain}, ipp_power_stats(x, scratch)},
             traffic(x));
}

void compare_dots(Report& report, unsigned n) {
  Arena arena;
  const auto x = arena.random<cf32>(n);
  const auto y = arena.random<cf32>(n);
  cf32* const result = arena.random<cf32>(1).data();
  const auto length = static_cast<int>(n);
  report.row("dot cf32", n, OURS(keep(dot(x, y))),
             {VOLK(32fc_x2_dot_prod_32fc, result, x.data(), y.data(), n),
              {"OpenBLAS cdotu", OURS(cblas_cdotu_sub(length, x.data(), 1, y.data(), 1, result))},
              intel("ippsDotProd_32fc", x.data(), y.data(), n, result),
              intel("cblas_cdotu_sub", n, x.data(), 1, y.data(), 1, result)},
             traffic(x, y));
  report.row("dot_conj cf32", n, OURS(keep(dot_conj(x, y))),
             {VOLK(32fc_x2_conjugate_dot_prod_32fc, result, x.data(), y.data(), n),
              {"OpenBLAS cdotc", OURS(cblas_cdotc_sub(length, y.data(), 1, x.data(), 1, result))},
              intel("cblas_cdotc_sub", n, y.data(), 1, x.data(), 1, result)},
             traffic(x, y));
}

void compare_complex_maps(Report& report, unsigned n) {
  Arena arena;
  const auto x = arena.random<cf32>(n);
  const auto y = arena.random<cf32>(n);
  const auto out = arena.random<cf32>(n);
  const auto re = arena.random<float>(n);
  const auto im = arena.random<float>(n);
  const cf32* const factor = arena.random<cf32>(1).data();
  const auto row = [&](const char* name, const Timed& ours, const std::vector<Rival>& peers,
                       const Timed& limit) { report.row(name, n, ours, peers, limit); };
  row("add cf32", OURS(add(x, y, out)),
      {VOLK(32fc_x2_add_32fc, out.data(), x.data(), y.data(), n),
       intel("ippsAdd_32fc", x.data(), y.data(), out.data(), n),
       intel("vcAdd", n, x.data(), y.data(), out.data())},
      traffic(x, y, out));
  row("multiply cf32", OURS(multiply(x, y, out)),
      {VOLK(32fc_x2_multiply_32fc, out.data(), x.data(), y.data(), n),
       intel("ippsMul_32fc", x.data(), y.data(), out.data(), n),
       intel("vcMul", n, x.data(), y.data(), out.data())},
      traffic(x, y, out));
  row("multiply_conj cf32", OURS(multiply_conj(x, y, out)),
      {VOLK(32fc_x2_multiply_conjugate_32fc, out.data(), x.data(), y.data(), n),
       intel("ippsMulByConj_32fc_A24", x.data(), y.data(), out.data(), n),
       intel("vcMulByConj", n, x.data(), y.data(), out.data())},
      traffic(x, y, out));
  row("multiply cf32 by f32", OURS(multiply(x, re, out)),
      {VOLK(32fc_32f_multiply_32fc, out.data(), x.data(), re.data(), n),
       intel("ippsMul_32f32fc", re.data(), x.data(), out.data(), n)},
      traffic(x, re, out));
  row("divide cf32", OURS(divide(x, y, out)),
      {VOLK(32fc_x2_divide_32fc, out.data(), x.data(), y.data(), n),
       intel("ippsDiv_32fc", x.data(), y.data(), out.data(), n),
       intel("ippsDiv_32fc_A21", x.data(), y.data(), out.data(), n),
       intel("vcDiv", n, x.data(), y.data(), out.data())},
      traffic(x, y, out));
#if VOLK_VERSION >= 030100
  row("scale cf32", OURS(scale(x, *factor, out)),
      {VOLK(32fc_s32fc_multiply2_32fc, out.data(), x.data(), factor, n),
       intel("ippsMulC_32fc", x.data(), *factor, out.data(), n)},
      traffic(x, {}, out));
#else
  row("scale cf32", OURS(scale(x, *factor, out)),
      {VOLK(32fc_s32fc_multiply_32fc, out.data(), x.data(), *factor, n)}, traffic(x, {}, out));
#endif
  row("conj cf32", OURS(conj(x, out)),
      {VOLK(32fc_conjugate_32fc, out.data(), x.data(), n), intel("ippsConj_32fc", x.data(), out.data(), n),
       intel("vcConj", n, x.data(), out.data())},
      traffic(x, {}, out));
  row("abs cf32", OURS(abs(x, re)),
      {VOLK(32fc_magnitude_32f, re.data(), x.data(), n), intel("ippsMagnitude_32fc", x.data(), re.data(), n),
       intel("ippsAbs_32fc_A21", x.data(), re.data(), n), intel("vcAbs", n, x.data(), re.data())},
      traffic(x, {}, re));
  row("abs2 cf32", OURS(abs2(x, re)),
      {VOLK(32fc_magnitude_squared_32f, re.data(), x.data(), n),
       intel("ippsPowerSpectr_32fc", x.data(), re.data(), n)},
      traffic(x, {}, re));
  row("deinterleave cf32", OURS(deinterleave(x, {re, im})),
      {VOLK(32fc_deinterleave_32f_x2, re.data(), im.data(), x.data(), n),
       intel("ippsCplxToReal_32fc", x.data(), re.data(), im.data(), n)},
      traffic(x, {}, out));
  row("interleave cf32", OURS(interleave({re, im}, out)),
      {VOLK(32f_x2_interleave_32fc, out.data(), re.data(), im.data(), n),
       intel("ippsRealToCplx_32f", re.data(), im.data(), out.data(), n)},
      traffic(re, im, out));
}

void compare_real_maps(Report& report, unsigned n) {
  Arena arena;
  const auto x = arena.random<float>(n);
  const auto y = arena.random<float>(n);
  const auto out = arena.random<float>(n);
  const auto binary = [&](const char* name, const Timed& ours, const std::vector<Rival>& peers) {
    report.row(name, n, ours, peers, traffic(x, y, out));
  };
  const auto unary = [&](const char* name, const Timed& ours, const std::vector<Rival>& peers) {
    report.row(name, n, ours, peers, traffic(x, {}, out));
  };
  binary("add f32", OURS(add(x, y, out)),
         {VOLK(32f_x2_add_32f, out.data(), x.data(), y.data(), n),
          intel("ippsAdd_32f", x.data(), y.data(), out.data(), n),
          intel("vsAdd", n, x.data(), y.data(), out.data())});
  binary("subtract f32", OURS(subtract(x, y, out)),
         {VOLK(32f_x2_subtract_32f, out.data(), x.data(), y.data(), n),
          intel("ippsSub_32f", x.data(), y.data(), out.data(), n),
          intel("vsSub", n, x.data(), y.data(), out.data())});
  binary("multiply f32", OURS(multiply(x, y, out)),
         {VOLK(32f_x2_multiply_32f, out.data(), x.data(), y.data(), n),
          intel("ippsMul_32f", x.data(), y.data(), out.data(), n),
          intel("vsMul", n, x.data(), y.data(), out.data())});
  binary("divide f32", OURS(divide(x, y, out)),
         {VOLK(32f_x2_divide_32f, out.data(), x.data(), y.data(), n),
          intel("ippsDiv_32f", x.data(), y.data(), out.data(), n),
          intel("vsDiv", n, x.data(), y.data(), out.data())});
  binary("min f32", OURS(argand::min(x, y, out)),
         {VOLK(32f_x2_min_32f, out.data(), x.data(), y.data(), n),
          intel("ippsMinEvery_32f", x.data(), y.data(), out.data(), n),
          intel("vsFmin", n, x.data(), y.data(), out.data())});
  binary("max f32", OURS(argand::max(x, y, out)),
         {VOLK(32f_x2_max_32f, out.data(), x.data(), y.data(), n),
          intel("ippsMaxEvery_32f", x.data(), y.data(), out.data(), n),
          intel("vsFmax", n, x.data(), y.data(), out.data())});
  unary("scale f32", OURS(scale(x, 0.7F, out)),
        {VOLK(32f_s32f_multiply_32f, out.data(), x.data(), 0.7F, n),
         intel("ippsMulC_32f", x.data(), 0.7F, out.data(), n)});
#if VOLK_VERSION >= 030100
  unary("clamp f32", OURS(clamp(x, -0.5F, 0.5F, out)),
        {VOLK(32f_s32f_x2_clamp_32f, out.data(), x.data(), -0.5F, 0.5F, n),
         intel("ippsThreshold_LTValGTVal_32f", x.data(), out.data(), n, -0.5F, -0.5F, 0.5F, 0.5F)});
#endif
  abs(x, x);
  unary("sqrt f32", OURS(sqrt(x, out)),
        {VOLK(32f_sqrt_32f, out.data(), x.data(), n), intel("ippsSqrt_32f", x.data(), out.data(), n),
         intel("vsSqrt", n, x.data(), out.data())});
}

void compare_conversions(Report& report, unsigned n) {
  Arena arena;
  const auto x = arena.random<cf32>(n);
  const auto out = arena.random<cf32>(n);
  const auto bytes = arena.random<cs8>(n);
  const auto shorts = arena.random<cs16>(n);
  const auto ints = arena.random<cs32>(n);
  const auto words = arena.random<u32>(n);
  constexpr int kToNearest = 1;
  const auto* from = reinterpret_cast<const float*>(x.data());
  auto* to = reinterpret_cast<float*>(out.data());
  const auto row = [&](const char* name, const Timed& ours, const std::vector<Rival>& peers,
                       const Timed& limit) { report.row(name, n, ours, peers, limit); };
  row("convert cs8 to cf32", OURS(convert(bytes, out)),
      {VOLK(8i_s32f_convert_32f, to, &bytes[0].re, 128, 2 * n)}, traffic(bytes, {}, out));
  row("convert cs16 to cf32", OURS(convert(shorts, out)),
      {VOLK(16i_s32f_convert_32f, to, &shorts[0].re, 32768, 2 * n),
       intel("ippsConvert_16s32f_Sfs", shorts.data(), to, 2 * n, 15)},
      traffic(shorts, {}, out));
  row("convert cs32 to cf32", OURS(convert(ints, out)),
      {VOLK(32i_s32f_convert_32f, to, &ints[0].re, 0x1p31F, 2 * n),
       intel("ippsConvert_32s32f_Sfs", ints.data(), to, 2 * n, 31)},
      traffic(ints, {}, out));
  row("convert cf32 to cs8", OURS(convert(x, bytes)),
      {VOLK(32f_s32f_convert_8i, &bytes[0].re, from, 128, 2 * n),
       intel("ippsConvert_32f8s_Sfs", from, bytes.data(), 2 * n, kToNearest, -7)},
      traffic(x, {}, bytes));
  row("convert cf32 to cs16", OURS(convert(x, shorts)),
      {VOLK(32f_s32f_convert_16i, &shorts[0].re, from, 32768, 2 * n),
       intel("ippsConvert_32f16s_Sfs", from, shorts.data(), 2 * n, kToNearest, -15)},
      traffic(x, {}, shorts));
  row("convert cf32 to cs32", OURS(convert(x, ints)),
      {VOLK(32f_s32f_convert_32i, &ints[0].re, from, 0x1p31F, 2 * n),
       intel("ippsConvert_32f32s_Sfs", from, ints.data(), 2 * n, kToNearest, -31)},
      traffic(x, {}, ints));
  row("byte_swap u32", OURS(byte_swap(words, words)),
      {VOLK(32u_byteswap, words.data(), n), intel("ippsSwapBytes_32u_I", words.data(), n)},
      traffic(words, {}, words));
}

void compare_maps(Report& report, unsigned n) {
  compare_complex_maps(report, n);
  compare_real_maps(report, n);
  compare_conversions(report, n);
}

}  // namespace

void compare_signal_kernels(Report& report) {
  for (const Envelope envelope : {Envelope::noise, Envelope::fm, Envelope::psk}) {
    report.section(envelope == Envelope::noise ? "Power statistics" : "Power, constant envelope", kTraffic);
    for (const unsigned n : {1021, 16381, 16384, 1 << 24}) compare_power(report, n, envelope);
  }
  report.section("Dot products", kTraffic);
  for (const unsigned n : {31, 2039, 2048}) compare_dots(report, n);
  report.section("Maps", kTraffic);
  for (const unsigned n : {1021, 1024}) compare_maps(report, n);
  report.section("Short maps", kTraffic);
  for (const unsigned n : {31, 32}) compare_maps(report, n);
}

}  // namespace argand::bench
