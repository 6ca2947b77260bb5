#include "argand/errors.hpp"
#include "commands.hpp"
#include "conformance/inputs.hpp"
#include "conformance/judge.hpp"
#include "conformance/timing.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/invoke.hpp"
#include "cpu/processor.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {

int bench(const BenchOptions& options) {
  constexpr std::size_t kRounds = 15;
  const auto selected = select_kernels(options.words).regular;
  if (selected.empty())
    throw ArgumentError("only the kernels of the catalogue are timed here; scripts/bench times the others");
  const Target target = active_target();
  if (!options.json) {
    fmt::print("{} on {}, {} random elements a call, median of {} rounds\n\n{:<68}{:>11}{:>11}{:>8}{:>11}\n",
               name(target), cpu::processor_name(), grouped(options.samples), kRounds, "kernel", "a call",
               "Melement/s", "GB/s", "vs scalar");
  }
  for (const Kernel* kernel : selected) {
    conformance::Inputs inputs(*kernel, options.samples, conformance::Pattern::noise, 1);
    const std::vector<Argument> arguments = inputs.from(0);
    conformance::Result result;
    const auto on = [&](Target where) {
      return conformance::timed([&, table = &cpu::table_for(where)] {
        cpu::invoke(*kernel, *table, {options.threads}, options.samples, arguments.data(), &result);
      });
    };
    const auto times = conformance::time_in_turn({on(target), on(Target::scalar)}, kRounds);
    const double seconds = conformance::quantile(times[0], 0.5);
    const double speedup = conformance::paired_ratio(times[1], times[0]);
    const double per_second = static_cast<double>(options.samples) / seconds;
    double bytes = 0;
    for (const Operand& operand : kernel->operands)
      bytes += operand.is_array() ? static_cast<double>(operand.type.bytes()) : 0;

    if (options.json) {
      print_json({{"kernel", kernel->signature()},
                  {"target", name(target)},
                  {"samples", options.samples},
                  {"seconds", seconds},
                  {"bytes_per_second", bytes * per_second},
                  {"speedup_over_scalar", speedup}});
    } else {
      fmt::print("{:<68}{:>11}{:>11.0f}{:>8.1f}{:>10.1f}x\n", kernel->signature(), with_prefix(seconds, "s"),
                 per_second / 1e6, bytes * per_second / 1e9, speedup);
    }
    flush_output();
  }
  return 0;
}

}  // namespace argand::cli
