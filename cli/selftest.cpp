#include "commands.hpp"
#include "conformance/harness.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {

int selftest(const std::vector<std::string>& words, bool json) {
  const Selection selection = select_kernels(words);
  const std::size_t count = selection.regular.size() + selection.irregular.size();
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (const Target target : supported_targets()) {
    std::vector<std::string> failures;
    {
      Progress progress(name(target), count, "kernels");
      std::size_t done = 0;
      const auto note = [&](std::string_view kernel, const std::optional<std::string>& failure) {
        if (failure) failures.push_back(fmt::format("{}: {}", kernel, *failure));
        progress.update(++done);
      };
      for (const Kernel* kernel : selection.regular)
        note(kernel->signature(), conformance::check(*kernel, conformance::cpu_backend(target)));
      for (const auto* kernel : selection.irregular) note(kernel->name, conformance::check(*kernel, target));
    }
    const std::size_t conforming = count - failures.size();
    if (json) {
      print_json({{"target", name(target)}, {"passed", conforming}, {"failures", failures}});
    } else {
      fmt::print("{:<8}{} of {} kernels conform\n", name(target), conforming, count);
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
