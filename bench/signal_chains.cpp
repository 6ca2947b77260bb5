// The maths functions, the stream processors and expressions.
#include <volk/volk.h>

#include <cmath>
// It must follow <complex>, to take std::complex for its own complex type.
#include <liquid/liquid.h>
#include <complex>

#include "comparison.hpp"
#include "intel.hpp"
#include "volk_rival.hpp"

namespace argand::bench {
namespace {

void compare_maths(Report& report) {
  constexpr unsigned n = 1024;
  Arena arena;
  const auto x = arena.random<float>(n);
  const auto y = arena.random<float>(n);
  const auto positive = arena.random<float>(n);
  const auto z = arena.random<cf32>(n);
  const auto out = arena.random<float>(n);
  const auto second = arena.random<float>(n);
  abs(positive, positive);
  scale(y, 3, y);
  const auto row = [&](const char* name, const Timed& ours, const std::vector<Rival>& peers) {
    report.row(name, n, ours, peers, traffic(x, {}, out), 0);
  };
#define UNARY(name, peer, Intel, in)                                \
  row("maths " #name, OURS(argand::name(in, out)),                  \
      {VOLK(32f_##peer##_32f, out.data(), (in).data(), n),          \
       intel("ipps" #Intel "_32f_A21", (in).data(), out.data(), n), \
       intel("vs" #Intel, n, (in).data(), out.data())})
  report.section("Maths", kTraffic);
  UNARY(sin, sin, Sin, y);
  UNARY(cos, cos, Cos, y);
  UNARY(tan, tan, Tan, y);
  UNARY(asin, asin, Asin, x);
  UNARY(acos, acos, Acos, x);
  UNARY(atan, atan, Atan, y);
  UNARY(exp, exp, Exp, y);
  row("maths log2", OURS(argand::log2(positive, out)),
      {VOLK(32f_log2_32f, out.data(), positive.data(), n), intel("vsLog2", n, positive.data(), out.data())});
  UNARY(tanh, tanh, Tanh, y);
  UNARY(rsqrt, invsqrt, InvSqrt, positive);
#if VOLK_VERSION >= 030300
  UNARY(reciprocal, reciprocal, Inv, x);
  row("maths sincos", OURS(argand::sincos(y, out, second)),
      {VOLK(32f_sincos_32f_x2, out.data(), second.data(), y.data(), n),
       intel("ippsSinCos_32f_A21", y.data(), out.data(), second.data(), n),
       intel("vsSinCos", n, y.data(), out.data(), second.data())});
#endif
  row("maths pow", OURS(argand::pow(positive, y, out)),
      {VOLK(32f_x2_pow_32f, out.data(), y.data(), positive.data(), n),
       intel("ippsPow_32f_A21", positive.data(), y.data(), out.data(), n),
       intel("vsPow", n, positive.data(), y.data(), out.data())});
  row("maths arg", OURS(arg(z, out)),
      {VOLK(32fc_s32f_atan2_32f, out.data(), z.data(), 1, n), intel("ippsPhase_32fc", z.data(), out.data(), n),
       intel("ippsArg_32fc_A21", z.data(), out.data(), n), intel("vcArg", n, z.data(), out.data())});
  row("maths power_db", OURS(power_db(z, out)),
      {VOLK(32fc_s32f_power_spectrum_32f, out.data(), z.data(), 1, n)});
  report.geometric_mean(1.2);
}

void compare_expression(Report& report, unsigned n, double target) {
  Arena arena;
  const auto x = arena.random<cf32>(n);
  const auto y = arena.random<cf32>(n);
  const auto product = arena.random<cf32>(n);
  const auto power = arena.random<float>(n);
  const Expression peak("max(abs2(x * conj(y)))", {input<cf32>("x"), input<cf32>("y")});
  const auto chain = timed([=] {
    std::uint32_t index = 0;
    volk_32fc_x2_multiply_conjugate_32fc_a(product.data(), x.data(), y.data(), n);
    volk_32fc_magnitude_squared_32f_a(power.data(), product.data(), n);
    volk_32f_index_max_32u_a(&index, power.data(), n);
  });
  report.row("`max(abs2(x * conj(y)))`", n, OURS(keep(peak.run({{"x", x}, {"y", y}}).get<float>())),
             {{"VOLK, three calls", chain}}, traffic(x, y), target);
}

void compare_modulation(Report& report) {
  constexpr unsigned n = 2048;
  Arena arena;
  const auto x = arena.random<cf32>(n + 4);
  const auto out = arena.random<cf32>(n);
  const auto angles = arena.random<float>(n);
  auto rotator = [=, phase = cf32(1), step = std::polar(1.0F, 0.3F)]() mutable {
#if VOLK_VERSION >= 030100
    volk_32fc_s32fc_x2_rotator2_32fc_a(out.data(), x.data(), &step, &phase, n);
#else
    volk_32fc_s32fc_x2_rotator_32fc_a(out.data(), x.data(), step, &phase, n);
#endif
  };
  report.row("Oscillator::shift", n,
             timed([=, tone = Oscillator(0.05)]() mutable { tone.shift(x.first(n), out); }),
             {{"VOLK rotator", timed(rotator)}}, traffic(out, {}, out), 3);
  const auto two_calls = timed([=] {
    volk_32fc_x2_multiply_conjugate_32fc_u(out.data(), &x[1], x.data(), n);
    volk_32fc_s32f_atan2_32f_a(angles.data(), out.data(), 1, n);
  });
  report.row("FmDemodulator", n, timed([=, fm = FmDemodulator()]() mutable { fm.process(x.first(n), angles); }),
             {{"VOLK, two calls", two_calls}}, traffic(out, {}, angles), 1.3);
}

/// `liquid` is that library's family of functions for the types.
#define COMPARE_FIR(Sample, Tap, liquid, volk_dot, title)                                                     \
  {                                                                                                           \
    Arena arena;                                                                                              \
    const auto x = arena.random<Sample>(n + count);                                                           \
    const auto taps = arena.random<Tap>(count);                                                               \
    const auto out = arena.random<Sample>(n);                                                                 \
    const std::shared_ptr<firfilt_##liquid##_s> filter(firfilt_##liquid##_create(taps.data(), count),         \
                                                       firfilt_##liquid##_destroy);                           \
    const std::shared_ptr<firdecim_##liquid##_s> decimator(                                                   \
        firdecim_##liquid##_create(decimation, taps.data(), count), firdecim_##liquid##_destroy);             \
    const auto dots = OURS(for (unsigned m = 0; m < n / decimation; ++m)                                      \
                               volk_dot(&out[m], &x[m * decimation], taps.data(), count));                    \
    const auto blocks =                                                                                       \
        decimation == 1                                                                                       \
            ? OURS(firfilt_##liquid##_execute_block(filter.get(), x.data(), n, out.data()))                   \
            : OURS(firdecim_##liquid##_execute_block(decimator.get(), x.data(), n / decimation, out.data())); \
    std::vector<Rival> peers{{"VOLK dot products", dots}, {"liquid-dsp", blocks}};                            \
    for (int direct = 0; decimation == 1 && direct < 2; ++direct)                                             \
      peers.push_back(ipp_fir(arena, taps, x.data(), out, direct == 1));                                      \
    report.row(title + name, n, timed([=, fir = FirFilter<Sample, Tap>(taps, decimation)]() mutable {         \
                 fir.process(x.first(n), out);                                                                \
               }),                                                                                            \
               peers,                                                                                         \
               fused_multiply_adds(std::size_t{n} / decimation * count * sizeof(Sample) * sizeof(Tap) / 16),  \
               decimation == 1 ? 2 : 0);                                                                      \
  }

void compare_fir(Report& report, unsigned count, unsigned decimation) {
  constexpr unsigned n = 4096;
  const std::string name = ", " + std::to_string(count) + " taps" +
                           (decimation > 1 ? ", decimating by " + std::to_string(decimation) : "");
  COMPARE_FIR(float, float, rrrf, volk_32f_x2_dot_prod_32f_u, "FIR f32")
  COMPARE_FIR(cf32, float, crcf, volk_32fc_32f_dot_prod_32fc_u, "FIR cf32 by f32")
  COMPARE_FIR(cf32, cf32, cccf, volk_32fc_x2_dot_prod_32fc_u, "FIR cf32 by cf32")
}

}  // namespace

void compare_signal_chains(Report& report) {
  compare_maths(report);
  report.section("Expressions and modulation", kTraffic);
  compare_expression(report, 1024, 1);
  compare_expression(report, 1 << 24, 2);
  compare_modulation(report);
  report.section("FIR filters", "as many multiply-adds, from registers");
  for (const unsigned count : {8, 32, 128}) compare_fir(report, count, 1);
  compare_fir(report, 128, 8);
}

}  // namespace argand::bench
