// argand-device-peers DEVICE [FILTER]: Argand beside other libraries on one device, as Markdown.
#include <fmt/format.h>

#include "comparison.hpp"
#include "device_peers.hpp"

namespace argand::bench {
namespace {

class DeviceBench {
 public:
  DeviceBench(const Device& device, Report& report)
      : device_(device), report_(report), is_cuda_(device.info().name.starts_with("cuda")) {}

  void compare_passes() {
    const std::size_t n = is_cuda_ ? 1 << 27 : 1 << 23;
    auto x = random<cf32>(n), y = random<cf32>(n), out = random<cf32>(n);
    auto reals = random<float>(n), more_reals = random<float>(n);
    auto bytes = random<cu8>(n), more_bytes = random<cu8>(n);
    auto words = random<u32>(n), more_words = random<u32>(n), products = random<u32>(n);
    DeviceArray<std::byte> from(device_, 12 * n), to(device_, 12 * n);
    const auto copy = [&](std::size_t moved) {
      return waited(
          [&, moved] { copy_bytes(from.span().first(moved * n / 2), to.span().first(moved * n / 2)); });
    };
    from.copy_from(std::vector(from.size(), std::byte{1}));
    const auto row = [&](const char* name, std::size_t moved, auto ours) {
      report_.row(name, n, waited(ours), {{"The limit", copy(moved)}}, nullptr, is_cuda_ ? 0.85 : 0.6);
    };
    const Expression peak("max(abs2(x * conj(y)))", {input<cf32>("x"), input<cf32>("y")});
    report_.section("Maps and reductions on " + device_.info().name,
                    "a copy that moves as many bytes on the device, which is " + device_.info().description);
    row("multiply cf32", 24, [&] { multiply(x, y, out); });
    row("abs cf32", 12, [&] { abs(x, reals); });
    row("convert cu8 to cf32", 10, [&] { convert(bytes, out); });
    row("convert cf32 to cu8", 10, [&] { convert(x, more_bytes); });
    row("sin f32", 8, [&] { argand::sin(reals, more_reals); });
    row("clz u32", 8, [&] { clz(words, products); });
    row("sum f32", 4, [&] { keep(sum(reals)); });
    row("argmax f32", 4, [&] { keep(argmax(reals)); });
    row("dot_conj cf32", 16, [&] { keep(dot_conj(x, y)); });
    row("power_stats cf32", 8, [&] { keep(power_stats(x)); });
    row("power_stats cu8", 2, [&] { keep(power_stats(bytes)); });
    row("mean_to_peak cf32", 8, [&] { keep(mean_to_peak(x)); });
    row("`max(abs2(x * conj(y)))`", 16, [&] { keep(peak.run({{"x", x}, {"y", y}}).get<float>()); });
#ifdef ARGAND_HAS_CUDA_PEERS
    if (!is_cuda_) return;
    report_.row("power_stats cf32", n, waited([&] { keep(power_stats(x)); }),
                {{"CUB", waited(cub_power_stats(device_.stream(), x.handle(), n))}}, copy(8), 1);
    const BinaryField field(32, 0x400007);
    report_.row(
        "GF(2^32) multiply", n, waited([&] { field.multiply(words, more_words, products); }),
        {{"A `__clz` bit loop", waited(bit_loop_products(device_.stream(), words.handle(), more_words.handle(),
                                                         products.handle(), n, 0x400007))}},
        copy(12), 4);
#endif
  }

  void compare_correlators() {
    report_.section("Correlator on " + device_.info().name, "a copy of the samples on the device");
    for (const std::size_t inputs : {64, 256}) {
      const std::size_t times = is_cuda_ ? 1 << 16 : 1024;
      const auto layout = SampleLayout::time_input(times, inputs);
      auto x = random<cf32>(times * inputs), spare = random<cf32>(times * inputs),
           peers = random<cf32>(inputs * inputs);
      auto bytes = random<cs8>(times * inputs);
      DeviceArray<cf64> sums(device_, matrix_size(inputs, MatrixForm::lower_triangle));
      DeviceArray<cs64> exact(device_, sums.size());
      const Rival cherk = rival_cherk(x.handle(), peers.handle(), inputs, times);
      const Timed copy = waited([&] { spare.copy_from(x); });
      const std::string shape = fmt::format(", {} inputs", inputs);
      report_.row("correlate cf32" + shape, times,
                  waited([&] { correlate(x, layout, sums, MatrixForm::lower_triangle); }), {cherk}, copy,
                  is_cuda_ ? 1 : 1.5);
      report_.row("correlate cs8" + shape, times,
                  waited([&] { correlate(bytes, layout, exact, MatrixForm::lower_triangle); }), {cherk}, copy,
                  is_cuda_ ? 4 : 0);
    }
  }

 private:
  template <class T>
  DeviceArray<T> random(std::size_t n) {
    return {device_, Arena().random<T>(n)};
  }

  template <class Work>
  Timed waited(const Work& work) {
    return timed(work, [this] { device_.synchronize(); });
  }

  Rival rival_cherk([[maybe_unused]] void* x, [[maybe_unused]] void* out, [[maybe_unused]] std::size_t inputs,
                    [[maybe_unused]] std::size_t times) {
#ifdef ARGAND_HAS_CUDA_PEERS
    if (is_cuda_) return {"cuBLAS cherk", waited(cublas_cherk(device_.stream(), x, out, inputs, times))};
#endif
#ifdef ARGAND_HAS_CLBLAST
    if (!is_cuda_) return {"CLBlast cherk", waited(clblast_cherk(device_.stream(), x, out, inputs, times))};
#endif
    throw Error("this was built without the device's BLAS, cuBLAS or CLBlast");
  }

  const Device& device_;
  Report& report_;
  bool is_cuda_;
};

}  // namespace
}  // namespace argand::bench

int main(int argc, char** argv) try {
  const bool tensor_cores = argc > 1 && std::string_view(argv[1]) == "cuda-tensor-cores";
  const argand::Device device(tensor_cores ? "cuda"
                              : argc > 1   ? argv[1]
                                           : "opencl",
                              {.tensor_cores = tensor_cores});
  argand::bench::Report report(argc > 2 ? argv[2] : "");
  if (tensor_cores) fmt::print("\nWith tensor cores:\n");
  argand::bench::DeviceBench bench(device, report);
  bench.compare_passes();
  bench.compare_correlators();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "argand-device-peers: %s\n", error.what());
  return 1;
}
