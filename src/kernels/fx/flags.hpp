// The flagged times of each input that segments may still meet.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "argand/fx_correlator.hpp"

namespace argand::fx {

class Flags {
 public:
  explicit Flags(std::size_t inputs) : runs_(inputs) {}

  void add(FlaggedTimes flag, std::int64_t origin) {
    if (flag.times == 0) return;
    Runs& runs = runs_[flag.input];
    std::int64_t first = origin + static_cast<std::int64_t>(flag.first_time);
    std::int64_t end = first + static_cast<std::int64_t>(flag.times);
    for (auto run = runs.lower_bound(first); run != runs.end() && run->second <= end; run = runs.erase(run)) {
      first = std::min(first, run->second);
      end = std::max(end, run->first);
    }
    runs.emplace(end, first);
  }

  /// Whether any of those times is flagged. No later call may ask about earlier ones.
  bool meets(std::size_t input, std::int64_t first, std::int64_t end) {
    Runs& runs = runs_[input];
    if (runs.empty()) return false;
    runs.erase(runs.begin(), runs.upper_bound(first));
    return !runs.empty() && runs.begin()->second < end;
  }

  [[nodiscard]] std::vector<FlaggedTimes> all() const {
    std::vector<FlaggedTimes> flags;
    for (std::size_t input = 0; input < runs_.size(); ++input) {
      std::ranges::transform(runs_[input], std::back_inserter(flags), [=](const auto& run) {
        return FlaggedTimes{static_cast<std::uint64_t>(run.second),
                            static_cast<std::uint64_t>(run.first - run.second), input};
      });
    }
    return flags;
  }

 private:
  /// Each run's first time, by its end. They don't touch.
  using Runs = std::map<std::int64_t, std::int64_t>;

  std::vector<Runs> runs_;
};

}  // namespace argand::fx
