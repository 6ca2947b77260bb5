// Runs the conformance harness without the command's or the tests' packages, for cross builds.
#include <iostream>

#include "conformance/harness.hpp"

int main() {
  int passed = 0;
  int failed = 0;
  for (const argand::Target target : argand::supported_targets()) {
    for (const argand::Kernel& kernel : argand::catalogue()) {
      const auto failure = argand::conformance::check(kernel, argand::conformance::cpu_backend(target));
      if (failure) std::cout << name(target) << ": " << kernel.signature() << ": " << *failure << '\n';
      ++(failure ? failed : passed);
    }
  }
  std::cout << passed << " kernels conform and " << failed << " don't\n";
  return failed == 0 ? 0 : 1;
}
