// conformance FIRST EVERY [DEVICE [gpu-layout | tensor-cores]]
//
// Runs the conformance checks of one kernel in EVERY, without the command's or the tests' packages. It serves
// cross builds, where only the fastest target is worth emulating, and devices.
#include <algorithm>
#include <iostream>

#include "argand/errors.hpp"
#include "conformance/harness.hpp"
#include "conformance/irregular.hpp"
#include "device/context.hpp"

int main(int argc, char** argv) try {
  using namespace argand;
  using namespace argand::conformance;
  constexpr int kSkipped = 77;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::size_t first = std::stoul(words.at(0));
  const std::size_t every = std::stoul(words.at(1));
  const bool tensor_cores = words.back() == "tensor-cores";
  std::optional<Device> device;
  try {
    if (words.size() > 2)
      device = device::open(words[2], {.tensor_cores = tensor_cores}, words.back() == "gpu-layout");
  } catch (const DeviceError& error) {
    if (words[2] != "cuda") throw;
    std::cout << "Skipped: " << error.what() << '\n';
    return kSkipped;
  }

  std::size_t seen = 0;
  int passed = 0;
  int failed = 0;
  const auto run = [&](std::string_view kernel, const auto& failure_of) {
    // The correlator has a kernel of its own for each layout.
    const bool is_correlator = kernel.starts_with("correlate") && words.size() > 3;
    if (!is_correlator && (tensor_cores || seen++ % every != first)) return;
    const std::optional<std::string> failure = failure_of();
    if (failure) std::cout << kernel << ": " << *failure << std::endl;
    ++(failure ? failed : passed);
  };
  const Backend backend = device ? device_backend(*device) : cpu_backend(active_target());
  for (const Kernel& kernel : catalogue()) run(kernel.signature(), [&] { return check(kernel, backend); });
  for (const IrregularKernel& kernel : irregular_kernels()) {
    if (!device || kernel.check_on != nullptr)
      run(kernel.name, [&] { return device ? check(kernel, *device) : check(kernel, active_target()); });
  }
  std::cout << (device ? device->info().name : target_name(active_target())) << ": " << passed
            << " kernels conform and " << failed << " don't\n";
  return failed == 0 && passed > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
