// The correlator and matrix products.
#include <cblas.h>
#include <fmt/format.h>

#include <string>

#include "comparison.hpp"
#include "cpu/threads.hpp"
#include "intel.hpp"

namespace argand::bench {
namespace {

/// The peers get floats whatever our samples are, each channel's together, in the faster of their two layouts.
std::vector<Rival> correlator_rivals(Arena& arena, const SampleLayout& layout) {
  const std::size_t samples = layout.times * layout.inputs;
  const std::size_t sums = layout.inputs * layout.inputs;
  const auto x = arena.random<cf32>(layout.channels * samples);
  const auto out = arena.random<cf32>(layout.channels * sums);
  const auto inputs = static_cast<int>(layout.inputs);
  const auto times = static_cast<int>(layout.times);
  std::vector<Rival> rivals;
  const auto add = [&](const char* name, decltype(&cblas_cherk) cherk) {
    if (cherk == nullptr) return;
    for (const CBLAS_TRANSPOSE form : {CblasConjTrans, CblasNoTrans}) {
      rivals.push_back({name, timed([=, stride = form == CblasNoTrans ? times : inputs] {
                          for (std::size_t c = 0; c < layout.channels; ++c) {
                            cherk(CblasRowMajor, CblasLower, form, inputs, times, 1, &x[c * samples], stride, 0,
                                  &out[c * sums], inputs);
                          }
                        })});
    }
  };
  add("OpenBLAS cherk", cblas_cherk);
  add("MKL cblas_cherk", reinterpret_cast<decltype(&cblas_cherk)>(intel_symbol("cblas_cherk")));
  // The whole square is twice the work, which only a small matrix can make up for.
  if (layout.inputs <= 32) {
    rivals.push_back(mkl_generated_products(layout.inputs, layout.times, FirstFactor::conjugate_transpose,
                                            x.data(), x.data(), out));
  }
  return rivals;
}

std::string correlator_case(std::string_view type, const SampleLayout& layout) {
  const std::string name = fmt::format("{}, {} inputs", type, layout.inputs);
  return layout.channels == 1 ? name : fmt::format("{}, {} channels", name, layout.channels);
}

/// A row's size is the number of times. The samples lie as a channeliser leaves them.
template <class Sample>
void compare_correlator(Report& report, std::string_view type, std::size_t times, std::size_t inputs,
                        std::size_t channels = 1) {
  const auto layout = SampleLayout::time_channel_input(times, channels, inputs);
  const std::string name = correlator_case(type, layout);
  if (!report.wants(name)) return;
  Arena arena;
  const auto x = arena.random<Sample>(times * channels * inputs);
  const auto out = arena.random<typename Correlator<Sample>::Sum>(
      channels * matrix_size(inputs, MatrixForm::lower_triangle));
  report.row(name, times, OURS(correlate(x, layout, out, MatrixForm::lower_triangle)),
             correlator_rivals(arena, layout), fused_multiply_adds(4 * out.size() * times));
}

void compare_one_channel(Report& report, std::size_t times) {
  for (const std::size_t inputs : {2, 4, 7, 16, 61, 64, 127, 256})
    compare_correlator<cf32>(report, "cf32", times, inputs);
  for (const std::size_t inputs : {64, 256}) compare_correlator<cs16>(report, "cs16", times, inputs);
  for (const std::size_t inputs : {4, 61, 128, 256}) compare_correlator<cs8>(report, "cs8", times, inputs);
  compare_correlator<cs4>(report, "cs4", times, 256);
}

void compare_many_channels(Report& report, std::size_t times) {
  for (const auto& [inputs, channels] : {std::pair<std::size_t, std::size_t>{4, 4096}, {15, 1021}, {64, 256}}) {
    compare_correlator<cf32>(report, "cf32", times, inputs, channels);
    compare_correlator<cs8>(report, "cs8", times, inputs, channels);
  }
}

/// Time last, and then channel last, each beside the same samples with the input last.
template <class Sample>
void compare_layouts(Report& report, std::string_view type, std::size_t times, std::size_t inputs,
                     std::size_t channels) {
  const auto input_last = SampleLayout::time_channel_input(times, channels, inputs);
  const std::pair<const char*, SampleLayout> others[] = {
      {"time", {channels, times, inputs, inputs * times, 1, times}},
      {"channel", {channels, times, inputs, 1, inputs * channels, channels}}};
  for (const auto& [axis, layout] : std::span(others).first(channels > 1 ? 2 : 1)) {
    const std::string name = fmt::format("{}, {} last", correlator_case(type, layout), axis);
    if (!report.wants(name)) continue;
    Arena arena;
    const auto x = arena.random<Sample>(times * channels * inputs);
    const auto out = arena.random<typename Correlator<Sample>::Sum>(
        channels * matrix_size(inputs, MatrixForm::lower_triangle));
    const auto in = [=](SampleLayout each) {
      return OURS(correlate(x, each, out, MatrixForm::lower_triangle));
    };
    report.row(name, times, in(layout), {}, in(input_last));
  }
}

void compare_bytes_with_floats(Report& report, std::size_t times, std::size_t inputs) {
  Arena arena;
  const auto layout = SampleLayout::time_input(times, inputs);
  const auto bytes = arena.random<cs8>(times * inputs);
  const auto floats = arena.random<cf32>(times * inputs);
  const auto exact = arena.random<cs64>(inputs * inputs);
  const auto sums = arena.random<cf64>(inputs * inputs);
  report.row(correlator_case("cs8", layout), times, OURS(correlate(bytes, layout, exact)), {},
             OURS(correlate(floats, layout, sums)));
}

void compare_threads(Report& report, std::size_t times, std::size_t inputs, std::size_t channels) {
  Arena arena;
  const auto layout = SampleLayout::time_channel_input(times, channels, inputs);
  const auto on = [&](unsigned threads) {
    const auto x = arena.random<cf32>(times * channels * inputs);
    const auto out = arena.random<cf64>(channels * matrix_size(inputs, MatrixForm::lower_triangle));
    return OURS(correlate(x, layout, out, MatrixForm::lower_triangle, {threads}));
  };
  const Timed two_apart = [first = on(1), second = on(1)](std::size_t repeats) {
    double seconds[2];
    cpu::parallel_for(2, 2, [&](std::size_t k) { seconds[k] = (k == 0 ? first : second)(repeats); });
    return 1 / (1 / seconds[0] + 1 / seconds[1]);
  };
  report.row(correlator_case("cf32", layout), times, on(2), {}, two_apart);
}

/// The stages alone have no window, and get each input's samples together.
void compare_fx_with_its_stages(Report& report, std::size_t inputs, std::size_t size, std::size_t segments) {
  const std::string name = fmt::format("{} inputs, {} channels", inputs, size);
  if (!report.wants(name)) return;
  Arena arena;
  const auto x = arena.random<cf32>(segments * size * inputs);
  const auto spectra = arena.random<cf32>(x.size());
  const Timed stages = timed([=, fft = Fft(size), sums = Correlator<cf32>(inputs, size)]() mutable {
    fft.forward(x, spectra);
    sums.add(spectra, {size, segments, inputs, 1, inputs * size, size});
  });
  report.row(name, segments * size, timed([=, fx = FxCorrelator(inputs, size)]() mutable { fx.add(x); }), {},
             stages);
}

/// A row's size is the number of matrices.
void compare_products(Report& report, std::size_t size, std::size_t batch) {
  Arena arena;
  const std::size_t each = size * size;
  const auto a = arena.random<cf32>(batch * each);
  const auto b = arena.random<cf32>(batch * each);
  const auto out = arena.random<cf32>(batch * each);
  static constexpr cf32 one = 1;
  static constexpr cf32 zero = 0;
  const auto n = static_cast<int>(size);
  const Rival batched =
      intel("cblas_cgemm_batch_strided", CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, &one, a.data(), n,
            n * n, b.data(), n, n * n, &zero, out.data(), n, n * n, static_cast<int>(batch));
  const auto cgemm = timed([=] {
    for (std::size_t k = 0; k < out.size(); k += each)
      cblas_cgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, &one, &a[k], n, &b[k], n, &zero, &out[k],
                  n);
  });
  report.row(fmt::format("{0} x {0}", size), batch,
             OURS(matrix_multiply({a, size, size}, {b, size, size}, out)),
             {{"OpenBLAS cgemm", cgemm},
              batched,
              mkl_generated_products(size, size, FirstFactor::plain, a.data(), b.data(), out)},
             fused_multiply_adds(4 * batch * each * size));
}

}  // namespace

void compare_products(Report& report) {
  report.section("Correlator", kMultiplyAdds);
  for (const std::size_t times : {256, 1021, 4099}) compare_one_channel(report, times);
  report.section("Correlator, short integrations", kMultiplyAdds);
  for (const std::size_t times : {16, 61}) compare_many_channels(report, times);
  for (const std::size_t inputs : {128, 256, 352}) compare_correlator<cf32>(report, "cf32", 100, inputs, 32);
  report.section("Correlator, layouts", "the same with the input last");
  for (const std::size_t inputs : {4, 16, 64}) {
    compare_layouts<cf32>(report, "cf32", 4099, inputs, 1);
    compare_layouts<cs8>(report, "cs8", 4099, inputs, 1);
    compare_layouts<cf32>(report, "cf32", 128, inputs, 256);
    compare_layouts<cs8>(report, "cs8", 128, inputs, 256);
  }
  report.section("Correlator, bytes of few inputs", "the same in cf32");
  for (const std::size_t inputs : {2, 3, 4, 5}) compare_bytes_with_floats(report, 4099, inputs);
  report.section("Correlator, two threads", "two one-thread jobs at once");
  compare_threads(report, 4099, 256, 1);
  compare_threads(report, 4099, 64, 1);
  compare_threads(report, 65'537, 4, 1);
  compare_threads(report, 4099, 16, 16);
  compare_threads(report, 100, 128, 32);
  report.section("FX correlator, stages", "its transforms and its correlation alone");
  compare_fx_with_its_stages(report, 2, 1024, 512);
  compare_fx_with_its_stages(report, 16, 1024, 128);
  compare_fx_with_its_stages(report, 64, 256, 192);
  report.section("Matrix products", kMultiplyAdds);
  for (const std::size_t size : {3, 4, 6, 7, 8, 12, 15, 16}) compare_products(report, size, 64);
  for (const std::size_t size : {61, 64, 127, 128, 509, 512}) compare_products(report, size, 1);
}

}  // namespace argand::bench
