#include <string>

#include "argand/execution.hpp"
#include "commands.hpp"
#include "cpu/processor.hpp"
#include "cpu/threads.hpp"
#include "json.hpp"

namespace argand::cli {

int info(bool json) {
  std::vector<std::string_view> targets;
  for (const Target target : supported_targets()) targets.push_back(name(target));
  const unsigned cores = cpu::thread_count({.threads = 0}, SIZE_MAX);
  if (json) {
    print_json({{"version", version()},
                {"cpu", cpu::processor_name()},
                {"cores", cores},
                {"targets", targets},
                {"target", name(active_target())}});
    return 0;
  }
  fmt::print("argand   {}\nCPU      {}, {} core{}\ntargets  {}\nin use   {}{}\n", version(),
             cpu::processor_name(), cores, cores == 1 ? "" : "s", fmt::join(targets, ", "),
             name(active_target()),
             active_target() == supported_targets().back() ? "" : " (capped by ARGAND_TARGET)");
  return 0;
}

}  // namespace argand::cli
