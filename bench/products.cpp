#include <cblas.h>

#include <string>

#include "comparison.hpp"
#include "intel.hpp"

namespace argand::bench {
namespace {

constexpr std::size_t kTimes = 3072;

/// cherk gets floats whatever our input is, in the faster of its two layouts.
template <class Sample>
void compare_correlator(Report& report, const std::string& type, std::size_t inputs, double target) {
  Arena arena;
  const auto x = arena.random<Sample>(inputs * kTimes);
  const auto floats = arena.random<cf32>(inputs * kTimes);
  const auto triangle =
      arena.random<typename Correlator<Sample>::Sum>(matrix_size(inputs, MatrixForm::lower_triangle));
  const auto square = arena.random<cf32>(inputs * inputs);
  const auto n = static_cast<int>(inputs);
  const auto cherk = [=](CBLAS_TRANSPOSE form, int stride) {
    return Rival{"OpenBLAS cherk", OURS(cblas_cherk(CblasRowMajor, CblasLower, form, n, kTimes, 1,
                                                    floats.data(), stride, 0, square.data(), n))};
  };
  const auto mkl = [=](CBLAS_TRANSPOSE form, int stride) {
    return intel("cblas_cherk", CblasRowMajor, CblasLower, form, n, int{kTimes}, 1.0F, floats.data(), stride,
                 0.0F, square.data(), n);
  };
  report.row("correlate " + type + ", " + std::to_string(inputs) + " inputs", kTimes,
             OURS(correlate(x, SampleLayout::time_input(kTimes, inputs), triangle, MatrixForm::lower_triangle)),
             {cherk(CblasConjTrans, n), cherk(CblasNoTrans, kTimes), mkl(CblasConjTrans, n),
              mkl(CblasNoTrans, kTimes)},
             fused_multiply_adds(4 * triangle.size() * kTimes), target);
}

void compare_threads(Report& report, std::size_t inputs, std::size_t channels) {
  Arena arena;
  const auto layout = SampleLayout::time_channel_input(kTimes, channels, inputs);
  const auto x = arena.random<cf32>(kTimes * channels * inputs);
  const auto out = arena.random<cf64>(channels * matrix_size(inputs, MatrixForm::lower_triangle));
  const auto on = [=](unsigned threads) {
    return OURS(correlate(x, layout, out, MatrixForm::lower_triangle, {threads}));
  };
  report.row("correlate cf32 on two threads, " + std::to_string(inputs) + " inputs by " +
                 std::to_string(channels) + " channels",
             kTimes, on(2), {{"Argand on one", on(1)}}, fused_multiply_adds(2 * out.size() * kTimes), 1.7);
}

void compare_products(Report& report, std::size_t size, std::size_t batch, double target) {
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
  report.row("matrix_multiply " + std::to_string(size) + " x " + std::to_string(size), batch,
             OURS(matrix_multiply({a, size, size}, {b, size, size}, out)),
             {{"OpenBLAS cgemm", cgemm}, batched, mkl_generated_products(size, a.data(), b.data(), out)},
             fused_multiply_adds(4 * batch * each * size), target);
}

}  // namespace

void compare_products(Report& report) {
  report.section("The correlator and matrix products",
                 "four float multiply-adds for each complex product, which three products or integers can "
                 "beat. Elements are times, or matrices in the batch");
  for (const std::size_t inputs : {4, 6, 8, 12, 16}) compare_correlator<cf32>(report, "cf32", inputs, 2);
  compare_correlator<cf32>(report, "cf32", 64, 0);
  compare_correlator<cf32>(report, "cf32", 256, 1.15);
  compare_correlator<cs16>(report, "cs16", 256, 0);
  for (const std::size_t inputs : {64, 256}) compare_correlator<cs8>(report, "cs8", inputs, 2);
  compare_correlator<cs4>(report, "cs4", 256, 3);
  compare_threads(report, 256, 1);
  compare_threads(report, 16, 16);
  for (const std::size_t size : {4, 6, 8, 12, 16}) compare_products(report, size, 64, 2);
  for (const std::size_t size : {64, 128, 512}) compare_products(report, size, 1, 0.9);
}

}  // namespace argand::bench
