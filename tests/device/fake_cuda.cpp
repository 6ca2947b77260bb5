// A stand-in for libcuda.so.1, built against the toolkit's own declarations. Its memory is the host's and its
// kernels do nothing, so it tests how the driver is called, and never a result. It aborts on a call that the
// real one forbids.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <type_traits>
#include <utility>

#include "cuda/api.hpp"

namespace {

using argand::cuda::Address;

/// Handles stand for void*, and enums for int.
template <class Ours, class Theirs>
constexpr bool matches() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_pointer_t<Theirs>;
    return std::is_class_v<Target> ? std::is_same_v<Ours, void*>
                                   : matches<std::remove_pointer_t<Ours>, Target>();
  }
  return std::is_same_v<Ours, Theirs> || (std::is_enum_v<Theirs> && std::is_same_v<Ours, int>);
}
template <class... Ours, class Status, class... Theirs>
constexpr bool matches(void (* /*ours*/)(Ours...), Status (* /*theirs*/)(Theirs...)) {
  return sizeof(Status) == sizeof(int) && (matches<Ours, Theirs>() && ...);
}
#define ARGAND_MATCHES(name, ...) \
  static_assert(matches(std::add_pointer_t<void(__VA_ARGS__)>{}, decltype(&name){}), #name);
ARGAND_CUDA_FUNCTIONS(ARGAND_MATCHES)
ARGAND_NVRTC_FUNCTIONS(ARGAND_MATCHES)

int depth = 0;
int retained = 0;
int calls_until_failure = -1;
std::map<std::uintptr_t, std::size_t> live;

void require(bool holds) {
  if (!holds) std::abort();
}
bool fails() { return calls_until_failure-- == 0; }
bool fails_in_context() {
  require(depth > 0 && retained > 0);
  return fails();
}

template <class Handle>
CUresult create(Handle* handle, std::size_t bytes) {
  if (fails_in_context()) return CUDA_ERROR_OUT_OF_MEMORY;
  require(bytes > 0);
  const auto address = reinterpret_cast<std::uintptr_t>(std::calloc(bytes, 1));
  live[address] = bytes;
  std::memcpy(static_cast<void*>(handle), &address, sizeof address);
  return CUDA_SUCCESS;
}
CUresult destroy(void* handle) {
  require(depth > 0 && retained > 0 && live.erase(reinterpret_cast<std::uintptr_t>(handle)) == 1);
  std::free(handle);
  return CUDA_SUCCESS;
}
void* inside(CUdeviceptr address, std::size_t bytes) {
  const auto allocation = std::prev(live.upper_bound(address));
  require(address + bytes <= allocation->first + allocation->second);
  return reinterpret_cast<void*>(address);
}
CUresult use(CUstream stream) {
  require(stream == nullptr || live.contains(reinterpret_cast<std::uintptr_t>(stream)));
  return fails_in_context() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}
CUresult copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
  std::memcpy(to, from, bytes);
  return use(stream);
}
template <class T>
CUresult answer(T* result, T value) {
  *result = value;
  return fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

}  // namespace

extern "C" {
/// Makes a later call fail, and returns how many calls were left until the last planned failure.
int fake_cuda_fail_after(int calls) { return std::exchange(calls_until_failure, calls); }
int fake_cuda_resources() { return static_cast<int>(live.size()) + retained + depth; }

CUresult cuInit(unsigned /*flags*/) { return fails() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : nullptr;
  return CUDA_SUCCESS;
}
/// NVRTC asks for this, to find the driver's cache.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDriverGetVersion(int* version) { return answer(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return answer(count, 2); }
CUresult cuDeviceGet(CUdevice* device, int index) { return answer(device, index); }
CUresult cuDeviceGetName(char* name, int /*room*/, CUdevice /*device*/) { return answer(name, 'F'); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
  return answer(bytes, std::size_t{1} << 30);
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  const std::map<int, int> values{{CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
                                  {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
                                  {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 3},
                                  {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                                  {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0}};
  return answer(value, values.at(which));
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  const CUresult result = answer(context, reinterpret_cast<CUcontext>(&retained));
  retained += result == CUDA_SUCCESS ? 1 : 0;
  return result;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) { return require(retained-- > 0), CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) {
  return require(context != nullptr && ++depth > 0), CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext* /*context*/) { return require(depth-- > 0), CUDA_SUCCESS; }
CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return require(flags == CU_STREAM_NON_BLOCKING), create(stream, 1);
}
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamSynchronize(CUstream stream) { return use(stream); }
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) { return create(address, bytes); }
CUresult cuMemFree(CUdeviceptr address) { return destroy(reinterpret_cast<void*>(address)); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return copy(inside(to, bytes), from, bytes, stream);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(to, inside(from, bytes), bytes, stream);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(inside(to, bytes), inside(from, bytes), bytes, stream);
}
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return require(std::memcmp(image, "\177ELF", 4) == 0), create(module, 1);
}
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* /*name*/) {
  return answer(function, reinterpret_cast<CUfunction>(module));
}
CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned /*y*/, unsigned /*z*/, unsigned threads,
                        unsigned /*y*/, unsigned /*z*/, unsigned /*shared*/, CUstream stream, void** parameters,
                        void** extra) {
  require(live.contains(reinterpret_cast<std::uintptr_t>(function)) && groups == 24 && threads == 256 &&
          parameters != nullptr && extra == nullptr);
  return use(stream);
}
}
