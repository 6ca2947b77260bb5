#include <string>

#include "argand/device.hpp"
#include "commands.hpp"
#include "cpu/processor.hpp"
#include "cpu/threads.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {

int info(bool json) {
  std::vector<std::string_view> targets;
  for (const Target target : supported_targets()) targets.push_back(target_name(target));
  const unsigned cores = cpu::thread_count({.threads = 0}, SIZE_MAX);
  const DeviceList found = list_devices();
  if (json) {
    Json devices = Json::array();
    for (const DeviceInfo& device : found.devices)
      devices.push_back({{"name", device.name},
                         {"description", device.description},
                         {"memory_bytes", device.memory_bytes},
                         {"caveats", device.caveats}});
    print_json({{"version", version()},
                {"cpu", cpu::processor_name()},
                {"cores", cores},
                {"targets", targets},
                {"target", target_name(active_target())},
                {"devices", devices},
                {"device_problems", found.problems}});
    return 0;
  }
  fmt::print("argand   {}\nCPU      {}, {} core{}\ntargets  {}\nin use   {}{}\n", version(),
             cpu::processor_name(), cores, cores == 1 ? "" : "s", fmt::join(targets, ", "),
             target_name(active_target()),
             active_target() == supported_targets().back() ? "" : " (capped by ARGAND_TARGET)");
  for (const DeviceInfo& device : found.devices) {
    fmt::print("{:<8} {}, {}\n", device.name, device.description,
               with_prefix(static_cast<double>(device.memory_bytes), "B"));
    for (const std::string& caveat : device.caveats) fmt::print("         {}\n", caveat);
  }
  for (const std::string& problem : found.problems) fmt::print("no {}\n", problem);
  return 0;
}

}  // namespace argand::cli
