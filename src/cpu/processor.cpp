#include "cpu/processor.hpp"

#include <sys/utsname.h>

#include <fstream>

namespace argand::cpu {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const auto separator = line.find(": ");
    if (line.starts_with("model name") && separator != std::string::npos) return line.substr(separator + 2);
  }
  utsname system{};
  uname(&system);
  return system.machine;
}

}  // namespace argand::cpu
