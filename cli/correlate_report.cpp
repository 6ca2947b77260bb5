#include <algorithm>

#include "correlate_output.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

constexpr std::size_t kMostRows = 64;
constexpr std::size_t kRowsInSummary = 10;

struct Pair {
  std::size_t channel;
  std::size_t i;
  std::size_t j;
  double coherence;
};

template <class Visit>
void for_each_pair(const Visibilities& sums, Visit visit) {
  for (std::size_t channel = 0; channel < sums.channels; ++channel) {
    for (std::size_t i = 0; i < sums.inputs; ++i) {
      for (std::size_t j = i + 1; j < sums.inputs; ++j)
        visit(Pair{channel, i, j, std::abs(sums.normalized(channel, i, j))});
    }
  }
}

/// Whole numbers are exact sums, and keep every digit.
std::string sum_text(double sum) {
  return fmt::format("{:.{}g}", sum, sum == std::floor(sum) && std::abs(sum) < 0x1p53 ? 16 : 7);
}

void print_pair(const Visibilities& sums, const Pair& pair) {
  const cf64 sum = sums.at(pair.channel, pair.i, pair.j);
  const bool defined = std::isfinite(pair.coherence);
  fmt::print("  {}{:>5}{:>5}{:>11}{:>10}   {} {} {}j\n",
             sums.channels > 1 ? fmt::format("{:>7}", pair.channel) : "", pair.i, pair.j,
             defined ? fmt::format("{:.4f}", pair.coherence) : "none",
             defined ? fmt::format("{:.2f}°", degrees(sum)) : "none", sum_text(sum.real()),
             sum.imag() < 0 ? '-' : '+', sum_text(std::abs(sum.imag())));
}

/// A row for each of the first baselines, over all channels.
void print_baselines(const Visibilities& sums, bool is_in_hertz) {
  fmt::print("      i    j   segments  mean coherence  greatest  at\n");
  std::size_t rows = 0;
  for (std::size_t i = 0; i < sums.inputs; ++i) {
    for (std::size_t j = i + 1; j < sums.inputs; ++j) {
      if (rows++ == kMostRows) return fmt::print("  -o and --json give all {} pairs.\n", grouped(sums.pairs()));
      double total = 0;
      std::size_t defined = 0;
      Pair greatest{0, i, j, 0};
      for (std::size_t channel = 0; channel < sums.channels; ++channel) {
        const double coherence = std::abs(sums.normalized(channel, i, j));
        if (!std::isfinite(coherence)) continue;
        total += coherence;
        ++defined;
        if (coherence > greatest.coherence) greatest = {channel, i, j, coherence};
      }
      const double frequency = sums.frequencies[greatest.channel];
      fmt::print("  {:>5}{:>5}{:>11}", i, j, grouped(sums.count(i, j)));
      if (defined == 0) {
        fmt::print("{:>16}\n", "none");
        continue;
      }
      fmt::print(
          "{:>16.4f}{:>10.4f}  {}\n", total / static_cast<double>(defined), greatest.coherence,
          is_in_hertz ? with_prefix(frequency, "Hz", true) : fmt::format("{:.6g} of the rate", frequency));
    }
  }
}

}  // namespace

double time_of(const Visibilities& sums, const io::Receivers& receivers) {
  const auto rate = receivers.sample_rate();
  if (!rate) return sums.middle;
  const auto start = receivers.descriptions().front().start_time;
  return sums.middle / *rate + (start ? std::chrono::duration<double>(start->time_since_epoch()).count() : 0);
}

void print_correlation_heading(const io::Receivers& receivers, std::size_t channels, double full_scale) {
  for (const io::Description& description : receivers.descriptions()) {
    fmt::print("{}: {} ({}), zero {}, full scale {}\n", printable(description.name),
               description.format_in_file(), description.container, description.scaling.zero, full_scale);
  }
  fmt::print("{} input{}, {} channel{}\n", receivers.inputs(), receivers.inputs() == 1 ? "" : "s", channels,
             channels == 1 ? "" : "s");
}

void print_correlation_text(const Visibilities& sums, const io::Receivers& receivers) {
  const auto rate = receivers.sample_rate();
  fmt::print("\n{} samples from sample {}{}\n", grouped(sums.samples), grouped(sums.first_sample),
             rate ? " (" + with_prefix(static_cast<double>(sums.samples) / *rate, "s") + ")" : "");
  if (!sums.frequencies.empty()) return print_baselines(sums, rate.has_value());
  const bool summary = sums.channels * std::max(sums.pairs(), sums.inputs) > kMostRows;
  for (std::size_t channel = 0; !summary && channel < sums.channels; ++channel) {
    std::vector<std::string> powers(sums.inputs);
    for (std::size_t i = 0; i < sums.inputs; ++i) powers[i] = sum_text(sums.at(channel, i, i).real());
    fmt::print("  R[i][i]{}: {}\n", sums.channels > 1 ? fmt::format(" in channel {}", channel) : "",
               fmt::join(powers, ", "));
  }
  if (sums.inputs == 1) return;

  std::vector<Pair> rows;
  double total = 0;
  std::size_t defined = 0;
  for_each_pair(sums, [&](const Pair& pair) {
    if (!summary) return rows.push_back(pair);
    if (!std::isfinite(pair.coherence)) return;
    total += pair.coherence;
    ++defined;
    rows.insert(
        std::find_if(rows.begin(), rows.end(), [&](const Pair& row) { return row.coherence < pair.coherence; }),
        pair);
    rows.resize(std::min(rows.size(), kRowsInSummary));
  });
  if (summary && defined == 0) return fmt::print("  No pair has a coherence.\n");
  if (summary) {
    fmt::print("  Mean coherence {:.4f} over {} pairs; -o and --json give them all. The most coherent:\n",
               total / static_cast<double>(defined), grouped(defined));
  }
  fmt::print("  {}    i    j  coherence     phase   R[i][j]\n", sums.channels > 1 ? "channel" : "");
  for (const Pair& pair : rows) print_pair(sums, pair);
}

/// The pairs are written one by one, since there may be millions.
void print_correlation_json(const Visibilities& sums, const io::Receivers& receivers, double full_scale) {
  Json head{{"files", Json::array()},         {"input_count", sums.inputs},
            {"channel_count", sums.channels}, {"first_sample", sums.first_sample},
            {"samples", sums.samples},        {"sample_rate", or_null(receivers.sample_rate())},
            {"full_scale", full_scale},       {"invalid", sums.invalid}};
  for (const io::Description& description : receivers.descriptions()) {
    head["files"].push_back({{"file", description.name},
                             {"format", description.format_in_file()},
                             {"zero", description.scaling.zero}});
  }
  for (std::size_t channel = 0; channel < sums.channels; ++channel) {
    for (std::size_t i = 0; i < sums.inputs; ++i)
      head["powers"][channel].push_back(sums.at(channel, i, i).real());
  }
  if (!sums.frequencies.empty()) {
    head["time"] = time_of(sums, receivers);
    head["frequencies"] = sums.frequencies;
    for (std::size_t k = 0; k < sums.inputs * sums.inputs; ++k)
      head["counts"][k / sums.inputs].push_back(sums.count(k / sums.inputs, k % sums.inputs));
  }
  std::string text = to_text(head);
  text.pop_back();  // The closing brace comes after the pairs.
  fmt::print("{},\"pairs\":[", text);
  const char* separator = "";
  for_each_pair(sums, [&](const Pair& pair) {
    const cf64 sum = sums.at(pair.channel, pair.i, pair.j);
    fmt::print("{}{}", std::exchange(separator, ","),
               to_text({{"channel", pair.channel},
                        {"i", pair.i},
                        {"j", pair.j},
                        {"sum", Json::array({sum.real(), sum.imag()})},
                        {"coherence", pair.coherence},
                        {"phase_deg", degrees(sums.normalized(pair.channel, pair.i, pair.j))}}));
  });
  fmt::print("]}}\n");
}

}  // namespace argand::cli
