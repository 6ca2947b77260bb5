// Kernels on arrays far larger than the caches, beside a loop that only moves the same bytes.
#include "comparison.hpp"

namespace argand::bench {

constexpr std::size_t kStreamed = 1 << 24;

namespace {

/// The NaN is the last number, where it takes longest to find.
void compare_with_a_nan(Report& report, std::size_t n) {
  Arena arena;
  const auto clean = arena.random<cf32>(n), spoiled = arena.random<cf32>(n), y = arena.random<cf32>(n);
  spoiled.back().imag(NAN);
  const auto row = [&](const char* name, auto reduce) {
    report.row(name, n, OURS(keep(reduce(spoiled))), {}, OURS(keep(reduce(clean))));
  };
  row("sum cf32", [](std::span<const cf32> x) { return sum(x); });
  row("dot_conj cf32", [y](std::span<const cf32> x) { return dot_conj(x, y); });
  row("variance cf32", [](std::span<const cf32> x) { return variance(x); });
  row("power_stats cf32", [](std::span<const cf32> x) { return power_stats(x); });
}

}  // namespace

void compare_streaming(Report& report) {
  report.section("With one NaN", "the same without it");
  for (const std::size_t length : {1021, 16384}) compare_with_a_nan(report, length);

  constexpr std::size_t n = kStreamed;
  Arena arena;
  const auto x = arena.random<cf32>(n), y = arena.random<cf32>(n), out = arena.random<cf32>(n);
  const auto a = arena.random<float>(n), b = arena.random<float>(n), reals = arena.random<float>(n);
  const auto bytes = arena.random<cu8>(2 * n);
  const auto shorts = arena.random<cs16>(n), more_shorts = arena.random<cs16>(n);
  const auto words = arena.random<u32>(n), more_words = arena.random<u32>(n);
  const auto row = [&](const std::string& name, const Timed& ours, const Timed& limit,
                       std::size_t length = kStreamed) { report.row(name, length, ours, {}, limit); };
  report.section("From memory", kTraffic);
  row("add f32", OURS(add(a, b, reals)), traffic(a, b, reals));
  row("scale f32", OURS(scale(a, 0.7F, reals)), traffic(a, {}, reals));
  row("multiply cf32", OURS(multiply(x, y, out)), traffic(x, y, out));
  row("multiply cf32 by f32", OURS(multiply(x, a, out)), traffic(x, a, out));
  row("divide cf32", OURS(divide(x, y, out)), traffic(x, y, out));
  row("conj cf32", OURS(conj(x, out)), traffic(x, {}, out));
  row("abs cf32", OURS(abs(x, reals)), traffic(x, {}, reals));
  row("abs2 cf32", OURS(abs2(x, reals)), traffic(x, {}, reals));
  row("interleave cf32", OURS(interleave({a, b}, out)), traffic(a, b, out));
  row("convert cu8 to cf32", OURS(convert(bytes.first(n), out)), traffic(bytes.first(n), {}, out));
  row("convert cs16 to cf32", OURS(convert(shorts, out)), traffic(shorts, {}, out));
  row("convert cf32 to cs16", OURS(convert(x, more_shorts)), traffic(x, {}, more_shorts));
  row("bit_reverse u32", OURS(bit_reverse(words, more_words)), traffic(words, {}, more_words));
  row("sin f32", OURS(argand::sin(a, reals)), traffic(a, {}, reals));
  row("exp f32", OURS(argand::exp(a, reals)), traffic(a, {}, reals));
  row("arg cf32", OURS(arg(x, reals)), traffic(x, {}, reals));
  row("sum cf32", OURS(keep(sum(x))), traffic(x));
  row("dot f32", OURS(keep(dot(a, b))), traffic(a, b));
  row("dot_conj cf32", OURS(keep(dot_conj(x, y))), traffic(x, y));
  row("variance cf32", OURS(keep(variance(x))), traffic(x));
  row("argmax f32", OURS(keep(argmax(a))), traffic(a));
  row("power_stats cf32", OURS(keep(power_stats(x))), traffic(x));
  row("power_stats cs16", OURS(keep(power_stats(shorts))), traffic(shorts));
  row("power_stats cu8", OURS(keep(power_stats(bytes))), traffic(bytes), 2 * n);
  row("mean_to_peak cf32", OURS(keep(mean_to_peak(x))), traffic(x));
  row("signal_stats cf32", OURS(keep(signal_stats(x))), traffic(x));
}

}  // namespace argand::bench
