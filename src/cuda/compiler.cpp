#include <algorithm>

#include "argand/errors.hpp"
#include "cuda/api.hpp"
#include "device/driver.hpp"

namespace argand::cuda {
namespace {

struct Nvrtc : device::SharedLibrary {
  explicit Nvrtc(const char* file) : SharedLibrary("NVRTC, CUDA's run-time compiler,", file) {
    nvrtcVersion(&version.first, &version.second);
  }

  [[nodiscard]] bool compiles_for(int architecture) const {
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    std::vector<int> known(static_cast<std::size_t>(count));
    nvrtcGetSupportedArchs(known.data());
    return std::count(known.begin(), known.end(), architecture) > 0;
  }

  void check(int status, const std::string& log = "") const {
    if (status != 0)
      throw DeviceError(std::string("a kernel did not compile: ") + nvrtcGetErrorString(status) + "\n" + log);
  }

#define ARGAND_FUNCTION(name, ...) ARGAND_IMPORT(name, int(__VA_ARGS__))
  ARGAND_NVRTC_FUNCTIONS(ARGAND_FUNCTION)
  ARGAND_IMPORT(nvrtcGetErrorString, const char*(int))
  std::pair<int, int> version;
};

/// The newest that knows the GPU, and whose binaries the driver can load.
Nvrtc compiler_for(Platform platform) {
  std::string problem;
  for (const char* file : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so",
                           "/usr/local/cuda/lib64/libnvrtc.so"}) {
    try {
      Nvrtc nvrtc(file);
      if (nvrtc.version.first <= platform.driver_major && nvrtc.compiles_for(platform.architecture))
        return nvrtc;
      problem = "NVRTC " + std::to_string(nvrtc.version.first) + " doesn't suit sm_" +
                std::to_string(platform.architecture) + " with a driver for CUDA " +
                std::to_string(platform.driver_major);
    } catch (const DeviceError& error) {
      if (problem.empty()) problem = error.what();
    }
  }
  throw DeviceError(problem);
}

}  // namespace

void require_compiler(Platform platform) { compiler_for(platform); }

Binary compile(const std::string& source, Platform platform) {
  const Nvrtc nvrtc = compiler_for(platform);
  void* program = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&program, source.c_str(), "argand.cu", 0, nullptr, nullptr));
  const device::Finally destroy([&] { nvrtc.nvrtcDestroyProgram(&program); });
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    nvrtc.check(get_size(program, &size));
    std::string bytes(size, '\0');
    nvrtc.check(get(program, bytes.data()));
    return bytes;
  };
  const std::string target = "--gpu-architecture=sm_" + std::to_string(platform.architecture);
  // The kernels say where to fuse.
  std::vector<const char*> options{target.c_str(), "--fmad=false", "--ptxas-options=-v"};
  // This leaves out headers that take most of the time to compile.
  if (nvrtc.version >= std::pair(12, 4)) options.push_back("--minimal");
  const int status = nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  const std::string log = fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog).c_str();
  nvrtc.check(status, log);
  return {fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), log};
}

}  // namespace argand::cuda
