#include "argand/errors.hpp"
#include "cuda/api.hpp"
#include "device/driver.hpp"

namespace argand::cuda {
namespace {

struct Nvrtc : device::SharedLibrary {
  Nvrtc()
      : SharedLibrary("NVRTC, CUDA's run-time compiler,",
                      {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so",
                       "/usr/local/cuda/lib64/libnvrtc.so"}) {}
#define ARGAND_FUNCTION(name, ...) ARGAND_IMPORT(name, int(__VA_ARGS__))
  ARGAND_NVRTC_FUNCTIONS(ARGAND_FUNCTION)
  ARGAND_IMPORT(nvrtcGetErrorString, const char*(int))
};

const Nvrtc& nvrtc() {
  static const Nvrtc library;
  return library;
}

void check(int status, const std::string& log = "") {
  if (status != 0)
    throw DeviceError(std::string("a kernel did not compile: ") + nvrtc().nvrtcGetErrorString(status) + "\n" +
                      log);
}

}  // namespace

void require_compiler() { nvrtc(); }

Binary compile(const std::string& source, int architecture) {
  void* program = nullptr;
  check(nvrtc().nvrtcCreateProgram(&program, source.c_str(), "argand.cu", 0, nullptr, nullptr));
  const device::Finally destroy([&] { nvrtc().nvrtcDestroyProgram(&program); });
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };
  const std::string target = "--gpu-architecture=sm_" + std::to_string(architecture);
  // The kernels say where to fuse.
  std::vector<const char*> options{target.c_str(), "--fmad=false", "--ptxas-options=-v"};
  // This leaves out headers that take most of the time to compile.
  if (std::pair<int, int> version;
      nvrtc().nvrtcVersion(&version.first, &version.second) == 0 && version >= std::pair(12, 4))
    options.push_back("--minimal");
  const int status = nvrtc().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  const std::string log = fetch(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog).c_str();
  check(status, log);
  return {fetch(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN), log};
}

}  // namespace argand::cuda
