#include "io/file_name.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>
#include <set>
#include <string>
#include <utility>

namespace argand::io {
namespace {

struct Quantity {
  double value;
  char prefix;       ///< 'k', 'm' for mega, 'g', or 0.
  std::string unit;  ///< In lower case.

  [[nodiscard]] bool is_in_samples() const { return unit == "sps" || unit == "s/s"; }
};

std::optional<Quantity> parse_quantity(std::string_view text) {
  Quantity quantity{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), quantity.value);
  if (error != std::errc{}) return std::nullopt;
  quantity.unit = lower_case({end, text.data() + text.size()});
  quantity.unit.erase(0, quantity.unit.find_first_not_of(' '));
  if (const auto power = std::string_view("kmg").find(quantity.unit[0]); power != std::string_view::npos) {
    quantity.prefix = quantity.unit[0];
    quantity.value *= std::pow(1000, power + 1);
    quantity.unit.erase(0, 1);
  }
  if (!(quantity.value > 0) || !std::isfinite(quantity.value)) return std::nullopt;
  return quantity;
}

std::optional<double> only(const std::set<double>& values) {
  return values.size() == 1 ? std::optional(*values.begin()) : std::nullopt;
}

/// URH separates fields with "-" and writes the decimal point as "_", as in "HackRF-433_920MHz-2_4MSps".
std::string with_decimal_points(const std::string& stem) {
  static const std::regex urh_decimal("-([0-9]{1,3})_([0-9]+[kKMG]?(Hz|Sps))");
  return stem.find("Sps") == std::string::npos ? stem : std::regex_replace(stem, urh_decimal, "-$1.$2");
}

/// From "gqrx_DATE_TIME_FREQUENCY_RATE_fc.raw".
std::optional<Tuning> gqrx_tuning(const std::filesystem::path& path) {
  static const std::regex pattern("gqrx_[0-9]{8}_[0-9]{6}_([0-9]{1,12})_([1-9][0-9]{0,11})_fc\\.raw");
  const std::string name = path.filename().string();
  std::smatch fields;
  if (!std::regex_match(name, fields, pattern)) return std::nullopt;
  return Tuning{std::stod(fields[2]), std::stod(fields[1])};
}

/// In "2_4Msps", the "_" may or may not be a decimal point.
bool may_follow_a_decimal_point(const std::string& before) {
  static const std::regex pattern("(^|[_ -])[0-9]{1,3}_$");
  return std::regex_search(before, pattern);
}

}  // namespace

std::optional<Format> format_from_name(const std::filesystem::path& path) {
  if (gqrx_tuning(path)) return parse_format("cf32");
  const std::string extension = path.extension().string();
  return extension.empty() ? std::nullopt : parse_format(extension.substr(1));
}

Tuning tuning_from_name(const std::filesystem::path& path) {
  if (const auto tuning = gqrx_tuning(path)) return *tuning;
  const std::string stem = with_decimal_points(path.stem().string());
  std::set<double> rates;
  std::set<double> frequencies;
  bool is_bandwidth_next = false;
  for (std::size_t start = 0; start < stem.size();) {
    const std::size_t end = std::min(stem.find_first_of("_- ", start), stem.size());
    const std::string field = stem.substr(start, end - start);
    const auto quantity = parse_quantity(field);
    const bool is_ambiguous =
        field.find('.') == std::string::npos && may_follow_a_decimal_point(stem.substr(0, start));
    // URH gives the frequency, the rate and then the bandwidth.
    const bool is_bandwidth = std::exchange(is_bandwidth_next, field.ends_with("Sps") && !frequencies.empty());
    if (quantity && !is_ambiguous && !is_bandwidth) {
      const bool bare = quantity->unit.empty();
      // Elsewhere than last or after a frequency, "100k" is as likely to be a count.
      const bool placed_as_rate = end == stem.size() || !frequencies.empty();
      if (quantity->is_in_samples() || (bare && quantity->prefix == 'k' && placed_as_rate))
        rates.insert(quantity->value);
      if (quantity->unit == "hz" || (bare && stem[end - 1] == 'M')) frequencies.insert(quantity->value);
    }
    start = end + 1;
  }
  return {only(rates), only(frequencies)};
}

std::optional<double> parse_rate(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || !(quantity->unit.empty() || quantity->unit == "hz" || quantity->is_in_samples()))
    return std::nullopt;
  return quantity->value;
}

}  // namespace argand::io
