// The CUDA driver's bookkeeping, against fake_cuda.cpp.
#include "../library/support.hpp"

extern "C" int fake_cuda_fail_after(int calls);
extern "C" int fake_cuda_resources();

namespace argand {
namespace {

TEST(CudaDriver, ListsOpensAndCopies) {
  EXPECT_EQ(list_devices().devices.at(1).name, "cuda:1");
  EXPECT_ERROR(DeviceError, Device("cuda:2"), "the last is cuda:1");
  const auto x = noise(100);
  const Device device("cuda:1", {.stream = nullptr});
  EXPECT_EQ(device.stream(), nullptr);
  DeviceArray<cf32> first(device, x), second(device, x.size());
  second.copy_from(first);
  auto tail = DeviceArray<cf32>::wrap(device, static_cast<cf32*>(second.handle()) + 1, 99);
  EXPECT_EQ(tail.to_host(), std::vector(x.begin() + 1, x.end()));
  EXPECT_ERROR(OverlapError, conj(second.span().first(99), tail), "overlaps");
  const Device other("cuda:1");
  const auto shared = DeviceArray<cf32>::wrap(other, second.handle(), 100);
  EXPECT_NO_THROW(conj(second, first));
  EXPECT_ERROR(ArgumentError, conj(shared, first), "another Device");
  auto crooked = DeviceArray<cf32>::wrap(device, static_cast<float*>(second.handle()) + 1, 9);
  EXPECT_ERROR(ArgumentError, conj(crooked, crooked), "aligned to 8");
}

TEST(CudaDriver, LeaksNothingWhicheverCallFails) {
  auto x = noise(100);
  int refusals = 0;
  for (int call = 0;; ++call) {
    fake_cuda_fail_after(call);
    try {
      const Device device("cuda", {.staging_bytes = 512});
      DeviceArray<cf32> resident(device, x);
      conj(resident, x);
    } catch (const DeviceError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("argand: cuda")) << error.what();
      ++refusals;
    }
    ASSERT_EQ(fake_cuda_resources(), 0) << "after call " << call << " failed";
    if (fake_cuda_fail_after(-1) >= 0) break;
  }
  EXPECT_GT(refusals, 25);
}

}  // namespace
}  // namespace argand
