#include "commands.hpp"
#include "conformance/harness.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {

int selftest(const std::vector<std::string>& words, bool json) {
  const auto selected = select_kernels(words);
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (const Target target : supported_targets()) {
    std::vector<std::string> failures;
    {
      Progress progress(name(target), selected.size(), "kernels");
      for (std::size_t i = 0; i < selected.size(); ++i) {
        const auto failure = conformance::check(*selected[i], conformance::cpu_backend(target));
        if (failure) failures.push_back(selected[i]->signature() + ": " + *failure);
        progress.update(i + 1);
      }
    }
    const std::size_t conforming = selected.size() - failures.size();
    if (json) {
      print_json({{"target", name(target)}, {"passed", conforming}, {"failures", failures}});
    } else {
      fmt::print("{:<8}{} of {} kernels conform\n", name(target), conforming, selected.size());
      for (const std::string& failure : failures) fmt::print("  FAILED {}\n", failure);
    }
    flush_output();
    passed += conforming;
    failed += failures.size();
    // ARGAND_TARGET is how a user keeps off an instruction set, so it holds here too.
    if (target == active_target()) break;
  }
  if (!json) fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 ? 0 : kFailed;
}

}  // namespace argand::cli
