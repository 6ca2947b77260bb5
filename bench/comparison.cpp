#include "comparison.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <utility>

namespace argand::bench {
namespace {

constexpr std::size_t kRounds = 61;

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
  fmt::print("| Geometric mean | | | | | {:.2f} | {} | |\n", mean, verdict(mean, target));
}

void Report::section(const std::string& title, const std::string& limit) {
  ratios_.clear();
  pending_heading_ = fmt::format(
      "\n### {}\n\nLimit: {}.\n\n| Kernel | Elements | Argand | Peer | Peer's time | Ratio (quartiles) | "
      "Target | Limit |\n"
      "|---|--:|--:|---|--:|--:|--:|--:|\n",
      title, limit);
}

void Report::row(const std::string& name, std::size_t n, const Timed& ours, const std::vector<Rival>& peers,
                 const Timed& limit, double target) {
  if (name.find(filter_) == std::string::npos) return;
  std::vector<Timed> contenders{ours, limit};
  for (const Rival& peer : peers) contenders.push_back(peer.run);
  const auto times = conformance::time_in_turn(contenders, kRounds);

  std::size_t best = 0;
  for (std::size_t i = 1; i < peers.size(); ++i) {
    if (paired_ratio(times[2 + i], times[2 + best]) < 1) best = i;
  }
  const auto ratio = [&](double fraction) { return paired_ratio(times[2 + best], times[0], fraction); };
  ratios_.push_back(ratio(0.5));
  fmt::print("{}| {} | {} | {} | {} | {} | {:.2f} ({:.2f}–{:.2f}) | {} | {} |\n",
             std::exchange(pending_heading_, ""), name, fmt::group_digits(n), time_text(times[0]),
             peers[best].name, time_text(times[2 + best]), ratio(0.5), ratio(0.25), ratio(0.75),
             verdict(ratio(0.5), target), time_text(times[1]));
  std::fflush(stdout);
}

}  // namespace argand::bench
