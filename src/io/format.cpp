#include "io/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace argand::io {
namespace {

// URH's "complex" names count the bits of a whole sample.
constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
    {"fc32", "cf32"},       {"cfile", "cf32"},      {"complex", "cf32"},   {"complex64", "cf32"},
    {"fc64", "cf64"},       {"sc16", "cs16"},       {"c16", "cs16"},       {"sc8", "cs8"},
    {"c8", "cs8"},          {"uc8", "cu8"},         {"complex16s", "cs8"}, {"complex16u", "cu8"},
    {"complex32s", "cs16"}, {"complex32u", "cu16"},
};

}  // namespace

bool Format::is_supported() const {
  if (is_floating()) return bits == 32 || bits == 64;
  return (bits == 4 && complex) || bits == 8 || bits == 16 || bits == 32 ||
         (bits == 24 && number == Number::signed_integer && !big_endian);
}

std::string Format::name() const {
  const char kind = is_floating() ? 'f' : number == Number::signed_integer ? 's' : 'u';
  return fmt::format("{}{}{}{}", complex ? 'c' : 'r', kind, bits, big_endian ? "_be" : "");
}

Scaling Format::default_scaling() const {
  if (is_floating()) return {0, 1};
  const double half = std::ldexp(1, static_cast<int>(bits) - 1);
  return {number == Number::signed_integer ? 0 : bits == 4 ? half : half - 0.5, half};
}

ClipLevels Format::range() const {
  if (is_floating()) return {};
  const double half = default_scaling().full_scale;
  return number == Number::unsigned_integer ? ClipLevels{0, 2 * half - 1} : ClipLevels{-half, half - 1};
}

std::optional<Format> parse_format(std::string_view name) {
  const std::string lowered = lower_case(name);
  name = lowered;
  const bool big_endian = name.ends_with("_be");
  if (big_endian || name.ends_with("_le")) name.remove_suffix(3);
  for (const auto& [alias, meaning] : kAliases) {
    if (name == alias) name = meaning;
  }
  if (name.size() < 3 || (name[0] != 'c' && name[0] != 'r')) return std::nullopt;

  Format format{.complex = name[0] == 'c'};
  switch (name[1]) {
    case 'f': format.number = Format::Number::floating; break;
    case 'i':
    case 's': format.number = Format::Number::signed_integer; break;
    case 'u': format.number = Format::Number::unsigned_integer; break;
    default: return std::nullopt;
  }
  const auto [end, error] = std::from_chars(name.data() + 2, name.data() + name.size(), format.bits);
  format.big_endian = big_endian && format.bits > 8;
  if (error != std::errc{} || end != name.data() + name.size() || !format.is_supported()) return std::nullopt;
  return format;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::transform(lowered.begin(), lowered.end(), lowered.begin(),
                 [](unsigned char c) { return std::tolower(c); });
  return lowered;
}

}  // namespace argand::io
