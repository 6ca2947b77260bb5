// Runs the conformance checks without the command's or the tests' packages, for cross builds. Emulation is
// slow, so the argument, "even" or "odd", picks half of the kernels.
#include <iostream>

#include "conformance/harness.hpp"
#include "conformance/irregular.hpp"

int main(int argc, char** argv) try {
  using namespace argand::conformance;
  bool is_ours = argc > 1 && std::string_view(argv[1]) == "odd";
  // The portable code is the same on every architecture, so only the fastest target is worth emulating.
  const argand::Target target = argand::active_target();
  int passed = 0;
  int failed = 0;
  const auto run = [&](std::string_view kernel, const auto& failure_of) {
    is_ours = !is_ours;
    if (!is_ours) return;
    const std::optional<std::string> failure = failure_of();
    if (failure) std::cout << kernel << ": " << *failure << std::endl;
    ++(failure ? failed : passed);
  };
  for (const argand::Kernel& kernel : argand::catalogue())
    run(kernel.signature(), [&] { return check(kernel, cpu_backend(target)); });
  for (const IrregularKernel& kernel : irregular_kernels())
    run(kernel.name, [&] { return check(kernel, target); });
  std::cout << name(target) << ": " << passed << " kernels conform and " << failed << " don't\n";
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
