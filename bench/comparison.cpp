#include "comparison.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <optional>
#include <utility>

namespace argand::bench {
namespace {

constexpr std::size_t kRounds = 61;
/// From this many elements on, a third of the rounds are run.
constexpr std::size_t kLong = 1 << 22;

using conformance::paired_ratio;
using conformance::quantile;

std::string time_text(const std::vector<double>& seconds) {
  const double median = quantile(seconds, 0.5);
  if (median < 0.9995e-6) return fmt::format("{:.3g} ns", median * 1e9);
  return median < 0.9995e-3 ? fmt::format("{:.3g} µs", median * 1e6) : fmt::format("{:.3g} ms", median * 1e3);
}

std::string verdict(double ratio, double target) {
  return target == 0 ? "" : fmt::format("{:g}{}", target, ratio + 0.005 < target ? " **missed**" : "");
}

}  // namespace

void Report::geometric_mean(double target) const {
  if (ratios_.empty()) return;
  double mean = 1;
  for (const double ratio : ratios_) mean *= std::pow(ratio, 1 / static_cast<double>(ratios_.size()));
  fmt::print("| Geometric mean | | | | | {:.2f} | {} | | |\n", mean, verdict(mean, target));
}

void Report::section(const std::string& title, const std::string& limit) {
  ratios_.clear();
  pending_heading_ = fmt::format(
      "\n### {}\n\nLimit: {}.\n\n| Kernel | Elements | Argand | Limit | Peer | Ratio | Target | Intel's best | "
      "Ratio |\n|---|--:|--:|--:|---|--:|--:|---|--:|\n",
      title, limit);
}

void Report::row(const std::string& name, std::size_t n, const Timed& ours, const std::vector<Rival>& peers,
                 const Timed& limit, double target) {
  if (name.find(filter_) == std::string::npos) return;
  std::vector<Rival> present;
  std::copy_if(peers.begin(), peers.end(), std::back_inserter(present),
               [](auto& peer) { return bool(peer.run); });
  std::vector<Timed> contenders(present.size());
  std::transform(present.begin(), present.end(), contenders.begin(), [](auto& peer) { return peer.run; });
  contenders.push_back(ours);
  if (limit) contenders.push_back(limit);
  const auto times = conformance::time_in_turn(contenders, n < kLong ? kRounds : kRounds / 3 + 1);
  const auto ratio = [&](std::size_t peer, double fraction = 0.5) {
    return paired_ratio(times[peer], times[present.size()], fraction);
  };

  std::optional<std::size_t> fastest[2];
  for (std::size_t i = 0; i < present.size(); ++i) {
    auto& best = fastest[present[i].is_intel ? 1 : 0];
    if (!best || ratio(i) < ratio(*best)) best = i;
  }
  const auto cells = [&](std::optional<std::size_t> i) {
    return i ? fmt::format("{} | {:.2f} ({:.2f}–{:.2f})", present[*i].name, ratio(*i), ratio(*i, 0.25),
                           ratio(*i, 0.75))
             : " | ";
  };
  ratios_.push_back(ratio(fastest[0].value()));
  fmt::print("{}| {} | {} | {} | {} | {} | {} | {} |\n", std::exchange(pending_heading_, ""), name,
             fmt::group_digits(n), time_text(times[present.size()]), limit ? time_text(times.back()) : "",
             cells(fastest[0]), verdict(ratios_.back(), target), cells(fastest[1]));
  std::fflush(stdout);
}

}  // namespace argand::bench
