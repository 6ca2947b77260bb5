#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <thread>

#include "../library/support.hpp"
#include "device/context.hpp"

namespace argand {
namespace {

const Device& opened() {
  static const Device device("opencl");
  return device;
}

void expect_close(std::span<const cf32> got, std::span<const cf32> expected, float tolerance) {
  for (std::size_t i = 0; i < got.size(); ++i)
    ASSERT_LE(std::abs(got[i] - expected[i]), tolerance) << "at " << i;
}

/// Runs each kind of kernel on lengths that leave tails, and compares it with the CPU.
void expect_agreement(const Device& device, std::size_t n, std::size_t times,
                      std::initializer_list<std::size_t> all_inputs) {
  const Execution there{.device = &device};
  const auto x = noise(n);
  std::vector<cf32> got(n), expected(n);
  DeviceArray<cf32> resident(device, noise(n + 1, 2));
  multiply_conj(x, resident.span().last(n), got, there);
  multiply_conj(x, std::span<const cf32>(resident.to_host()).last(n), expected);
  expect_close(got, expected, 1e-5F);
  EXPECT_NEAR(mean_to_peak(x, there), mean_to_peak(x), 1e-6);
  EXPECT_NEAR(variance(x, there), variance(x), 1e-5);

  const auto samples = random_bytes<cu8>(n);
  const SignalStats stats = signal_stats(samples, there);
  EXPECT_EQ(stats.power.mean_power, signal_stats(samples).power.mean_power);
  EXPECT_EQ(stats.power.peak_index, signal_stats(samples).power.peak_index);

  const auto words = random_bytes<std::uint32_t>(n);
  std::vector<std::int32_t> logs(n), cpu_logs(n);
  ilog2(words, logs, there);
  ilog2(words, cpu_logs);
  EXPECT_EQ(logs, cpu_logs);
  std::vector<std::uint64_t> products(n), cpu_products(n);
  clmul(words, random_bytes<std::uint32_t>(n, 2), products, there);
  clmul(words, random_bytes<std::uint32_t>(n, 2), cpu_products);
  EXPECT_EQ(products, cpu_products);

  for (const std::size_t inputs : all_inputs) {
    for (const SampleLayout& layout : {SampleLayout::time_channel_input(times, 2, inputs),
                                       SampleLayout{2, times, inputs, times * inputs, 1, times}}) {
      const auto stored = random_bytes<cs8>(2 * times * inputs);
      std::vector<cs64> sums(2 * inputs * inputs), cpu_sums(sums.size());
      correlate(stored, layout, sums, MatrixForm::full, there);
      correlate(stored, layout, cpu_sums);
      EXPECT_EQ(sums, cpu_sums);
    }
    const auto a = noise(2 * inputs * times, 3);
    const auto b = noise(times * inputs, 4);
    auto product = noise(2 * inputs * inputs, 5);
    auto cpu_product = product;
    matrix_multiply({a, inputs, times}, {b, inputs, times, MatrixOp::adjoint}, product, {2, {0, 1}}, there);
    matrix_multiply({a, inputs, times}, {b, inputs, times, MatrixOp::adjoint}, cpu_product, {2, {0, 1}});
    expect_close(product, cpu_product, 1e-5F * static_cast<float>(times));
    std::vector<cf64> sums(inputs * inputs), cpu_sums(sums.size());
    correlate(b, SampleLayout::time_input(times, inputs), sums, MatrixForm::full, there);
    correlate(b, SampleLayout::time_input(times, inputs), cpu_sums);
    EXPECT_LT(std::abs(sums[inputs] - cpu_sums[inputs]), 1e-5 * static_cast<double>(times));
  }
}

// Oclgrind runs this one, to find races and stray accesses.
TEST(OpenCl, TheGpuLayoutAgreesWithTheCpu) {
  std::puts(opened().info().description.c_str());
  expect_agreement(device::open("opencl", {}, true), 777, 35, {3, 26});
}

TEST(OpenCl, TheTensorCoreTilingAgreesWithTheCpu) {
  const Device device = device::open("opencl", {.tensor_cores = true}, true);
  const auto layout = SampleLayout::time_input(333, 70);
  const auto stored = random_bytes<cs8>(layout.times * layout.inputs);
  std::vector<cs64> sums(layout.inputs * layout.inputs), cpu_sums(sums.size());
  correlate(stored, layout, sums, MatrixForm::full, {.device = &device});
  correlate(stored, layout, cpu_sums);
  EXPECT_EQ(sums, cpu_sums);
}

TEST(OpenCl, HostArraysGoInPieces) {
  for (const std::size_t staging_bytes : {1000, 30'000})
    expect_agreement(Device("opencl", {.staging_bytes = staging_bytes}), 20'011, 333, {3, 70});
}

TEST(OpenCl, ArraysStayOnTheDevice) {
  const auto x = noise(1000);
  DeviceArray<cf32> a(opened(), x), b(opened(), x.size());
  multiply_conj(a, a, b);
  multiply_conj(b, a, b);
  const cf32 expected = std::norm(x[7]) * std::conj(x[7]);
  EXPECT_LT(std::abs(b.to_host()[7] - expected), 1e-5F);
  DeviceArray<cf64> sums(opened(), 4);
  correlate(a, SampleLayout::time_input(500, 2), sums);
  EXPECT_NEAR(sums.to_host()[0].real() + sums.to_host()[3].real(), dot_conj(x, x).real(), 1e-2);
  PowerAccumulator<cf32> accumulator;
  accumulator.add(a);
  EXPECT_EQ(accumulator.result().peak_index, power_stats(x).peak_index);
  Expression(input<cf32>("x") * 2).run({{"x", a}}, {b});
  EXPECT_EQ(b.to_host()[9], 2.0F * x[9]);
}

TEST(OpenCl, UsesTheCallersQueueAndMemory) {
  cl_device_id id = nullptr;
  clGetCommandQueueInfo(static_cast<cl_command_queue>(opened().stream()), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                        &id, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  auto x = noise(64);
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64 * sizeof(cf32), x.data(), nullptr);
  {
    const Device device("opencl", {.stream = queue});
    auto array = DeviceArray<cf32>::wrap(device, memory, 64);
    auto again = DeviceArray<cf32>::wrap(device, memory, 63);
    EXPECT_ERROR(OverlapError, conj(array.span().last(63), again), "overlaps");
    EXPECT_ERROR(DeviceError, DeviceArray<cf32>::wrap(device, memory, 65), "has 512 bytes");
    EXPECT_ERROR(DeviceError, DeviceArray<cf32>::wrap(opened(), memory, 64), "another context");
    EXPECT_ERROR(ArgumentError, conj(array, array, {.device = &opened()}), "another Device");
    const auto shared = DeviceArray<cf32>::wrap(Device("opencl", {.stream = queue}), memory, 64);
    EXPECT_ERROR(ArgumentError, copy_bytes(std::as_bytes(shared.span()), std::as_writable_bytes(array.span())),
                 "another Device");
    conj(array, array);
    std::vector<cf32> fetched(64);
    clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, 64 * sizeof(cf32), fetched.data(), 0, nullptr, nullptr);
    conj(fetched, fetched, {.device = &device});
    EXPECT_EQ(fetched, x);
    cf32 last;
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 63 * sizeof(cf32), sizeof last, &last, 0, nullptr, nullptr);
    EXPECT_EQ(last, std::conj(x[63]));
  }
  EXPECT_EQ(clReleaseMemObject(memory) | clReleaseCommandQueue(queue) | clReleaseContext(context), CL_SUCCESS);
}

TEST(OpenCl, SaysWhatItCannotDo) {
  const Execution there{.device = &opened()};
  std::vector<std::uint8_t> bytes(8, 0x80), packed(1);
  DeviceArray<std::uint8_t> resident(opened(), bytes);
  DeviceArray<cf32> samples(opened(), 8);
  EXPECT_ERROR(DeviceError, pack_bits(bytes, packed, BitOrder::msb_first, there), "pack_bits is CPU-only");
  EXPECT_ERROR(DeviceError, find_sync_word(resident, {1, 8}, 0), "CPU-only");
  EXPECT_ERROR(DeviceError, BinaryField(0x11B).inverse(bytes, bytes, there), "inverse is CPU-only");
  EXPECT_ERROR(DeviceError, Oscillator(0.1).generate(samples), "CPU-only");
  EXPECT_ERROR(ArgumentError, BinaryField(0x83).square(resident, resident),
               "`x` has an element outside GF(2^7)");
  EXPECT_ERROR(ArgumentError, Device("opencl:"), "not a name such as");
  EXPECT_ERROR(DeviceError, Device("opencl:99"), "no such device");
  EXPECT_ERROR(DeviceError, Device("opencl", {.tensor_cores = true}), "sm_80");
  EXPECT_ERROR(DeviceError, DeviceArray<cf32>(opened(), opened().info().memory_bytes), "out of memory");
  EXPECT_ERROR(DeviceError, DeviceArray<cf32>(opened(), SIZE_MAX / 8 + 2), "out of memory");
  EXPECT_ERROR(DeviceError, opencl::open(0, {})->compile("nonsense"), "did not compile");
  const std::span<cf32> stale = DeviceArray<cf32>(opened(), 8).span();
  EXPECT_ERROR(ArgumentError, conj(stale, stale), "no longer exists");
}

TEST(OpenCl, ThreadsMayShareADevice) {
  const auto work = [](unsigned seed) {
    const auto x = noise(5000, seed);
    for (int round = 0; round < 50; ++round)
      EXPECT_EQ(power_stats(x, {.device = &opened()}).peak_index, power_stats(x).peak_index);
  };
  const std::jthread other(work, 1);
  work(2);
}

}  // namespace
}  // namespace argand
