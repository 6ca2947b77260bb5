// Timing on a machine whose speed swings: contenders run in turn, in many short rounds.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace argand::conformance {

/// Runs the work that many times, and returns the seconds that each took.
using Timed = std::function<double(std::size_t repeats)>;

/// `wait` follows the last repeat, for work that is asynchronous.
template <class Work, class Wait>
Timed timed(const Work& work, const Wait& wait) {
  return [work = work, wait](std::size_t repeats) mutable {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < repeats; ++i) {
      work();
      asm volatile("" ::: "memory");
    }
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(repeats);
  };
}

template <class Work>
Timed timed(const Work& work) {
  return timed(work, [] {});
}

/// Seconds for one call, by contender and then by round. The order of the contenders rotates.
inline std::vector<std::vector<double>> time_in_turn(const std::vector<Timed>& contenders, std::size_t rounds) {
  constexpr double kRoundSeconds = 5e-4;
  std::vector<std::size_t> repeats;
  for (const Timed& contender : contenders) {
    contender(1);
    std::size_t count = 1;
    while (contender(count) * static_cast<double>(count) < kRoundSeconds) count *= 2;
    repeats.push_back(count);
  }
  std::vector<std::vector<double>> seconds(contenders.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
      const std::size_t i = (round + turn) % contenders.size();
      seconds[i].push_back(contenders[i](repeats[i]));
    }
  }
  return seconds;
}

inline double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

/// A quantile of `slow / fast`, taken round by round.
inline double paired_ratio(std::vector<double> slow, const std::vector<double>& fast, double fraction = 0.5) {
  std::transform(slow.begin(), slow.end(), fast.begin(), slow.begin(), std::divides{});
  return quantile(std::move(slow), fraction);
}

}  // namespace argand::conformance
