// Runs the conformance checks without the command's or the tests' packages, for cross builds.
#include <iostream>

#include "conformance/harness.hpp"
#include "conformance/irregular.hpp"

int main() try {
  using namespace argand::conformance;
  // The portable code is the same on every architecture, so only the fastest target is worth emulating.
  const argand::Target target = argand::active_target();
  int passed = 0;
  int failed = 0;
  const auto count = [&](std::string_view kernel, const std::optional<std::string>& failure) {
    if (failure) std::cout << kernel << ": " << *failure << std::endl;
    ++(failure ? failed : passed);
  };
  for (const argand::Kernel& kernel : argand::catalogue())
    count(kernel.signature(), check(kernel, cpu_backend(target)));
  for (const IrregularKernel& kernel : irregular_kernels()) count(kernel.name, check(kernel, target));
  std::cout << name(target) << ": " << passed << " kernels conform and " << failed << " don't\n";
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
