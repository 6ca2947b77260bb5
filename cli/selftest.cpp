#include <algorithm>

#include "argand/device.hpp"
#include "argand/errors.hpp"
#include "commands.hpp"
#include "conformance/harness.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
};

/// `where` is a target or a device, and `backend` runs the regular kernels there.
void check_all(const Selection& selection, std::string_view title, const conformance::Backend& backend,
               const auto& where, bool json, Tally& tally) {
  const std::size_t count = selection.regular.size() + selection.irregular.size();
  std::vector<std::string> failures;
  {
    Progress progress(title, count, "kernels");
    std::size_t done = 0;
    const auto note = [&](std::string_view kernel, const auto& check) {
      try {
        if (const auto failure = check()) failures.push_back(fmt::format("{}: {}", kernel, *failure));
      } catch (const DeviceError& error) {
        failures.push_back(fmt::format("{}: {}", kernel, error.what()));
      }
      progress.update(++done);
    };
    for (const Kernel* kernel : selection.regular)
      note(kernel->signature(), [&] { return conformance::check(*kernel, backend); });
    for (const auto* kernel : selection.irregular)
      note(kernel->name, [&] { return conformance::check(*kernel, where); });
  }
  const std::size_t conforming = count - failures.size();
  if (json) {
    print_json({{"target", title}, {"passed", conforming}, {"failures", failures}});
  } else {
    fmt::print("{:<7} {} of {} kernels conform\n", title, conforming, count);
    for (const std::string& failure : failures) fmt::print("  FAILED {}\n", failure);
  }
  flush_output();
  tally.passed += conforming;
  tally.failed += failures.size();
}

}  // namespace

int selftest(const std::vector<std::string>& words, const Device* device, bool json) {
  Selection selection = select_kernels(words);
  Tally tally;
  std::size_t skipped = 0;
  if (device != nullptr) {
    skipped =
        std::erase_if(selection.irregular, [](const auto* kernel) { return kernel->check_on == nullptr; });
    if (selection.regular.empty() && selection.irregular.empty())
      throw ArgumentError("those kernels are CPU-only");
    check_all(selection, device->info().name, conformance::device_backend(*device), *device, json, tally);
  }
  for (const Target target : device == nullptr ? supported_targets() : std::vector<Target>{}) {
    check_all(selection, target_name(target), conformance::cpu_backend(target), target, json, tally);
    // ARGAND_TARGET is how a user keeps off an instruction set, so it holds here too.
    if (target == active_target()) break;
  }
  if (!json)
    fmt::print("{} passed, {} failed{}\n", tally.passed, tally.failed,
               skipped > 0 ? fmt::format(", {} skipped as CPU-only", skipped) : "");
  return tally.failed == 0 ? 0 : kFailed;
}

}  // namespace argand::cli
