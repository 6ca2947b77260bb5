#include <type_traits>

#include "argand/errors.hpp"
#include "argand/power.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"

namespace argand {
namespace {

template <class Result>
using FormOf = std::conditional_t<std::is_same_v<Result, PowerStats>, Power,
                                  std::conditional_t<std::is_same_v<Result, double>, MeanToPeak, Signal>>;

/// The table entry that measures a Sample for a Result.
template <class Sample, class Result>
constexpr auto kEntry = nullptr;
#define ARGAND_ENTRIES(T, ...)                                              \
  template <>                                                               \
  constexpr auto kEntry<T, PowerStats> = &Table::power_stats_power_##T;     \
  template <>                                                               \
  constexpr auto kEntry<T, double> = &Table::mean_to_peak_mean_to_peak_##T; \
  template <>                                                               \
  constexpr auto kEntry<T, SignalStats> = &Table::signal_stats_signal_##T;
ARGAND_TYPES_received(ARGAND_ENTRIES, )

}  // namespace

template <class Sample, class Result>
Accumulator<Sample, Result>::Accumulator(Scaling scaling, ClipLevels clip) : scaling_(scaling), clip_(clip) {
  static constexpr CallNames kNames{"Accumulator", "(scaling, clip)"};
  check_value(kNames, scaling);
  check_value(kNames, clip);
}

template <class Sample, class Result>
void Accumulator<Sample, Result>::add(std::span<const Sample> x, Execution how) {
  const auto entry = cpu::active_table().*kEntry<Sample, Result>;
  if constexpr (std::is_same_v<Result, SignalStats>) {
    sums_.merge(cpu::reduce(entry, how, x.size(), x.data(), scaling_, clip_));
  } else {
    sums_.merge(cpu::reduce(entry, how, x.size(), x.data(), scaling_));
  }
}

template <class Sample, class Result>
void Accumulator<Sample, Result>::merge(const Accumulator& later) {
  if (later.scaling_ != scaling_ || later.clip_ != clip_) {
    throw ArgumentError("argand::Accumulator::merge: `later` has another scaling or other clip levels");
  }
  sums_.merge(later.sums_);
}

template <class Sample, class Result>
Result Accumulator<Sample, Result>::result() const {
  if (sums_.count == 0) throw SizeError("argand::Accumulator::result: no samples have been added");
  return FormOf<Result>::finish(sums_, nullptr, scaling_);
}

#define ARGAND_INSTANTIATE(T, ...)           \
  template class Accumulator<T, PowerStats>; \
  template class Accumulator<T, double>;     \
  template class Accumulator<T, SignalStats>;
ARGAND_TYPES_received(ARGAND_INSTANTIATE, )

}  // namespace argand
