// How one sample is stored.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "argand/power.hpp"

namespace argand::io {

struct Format {
  enum class Number { floating, signed_integer, unsigned_integer };

  bool complex = true;
  Number number = Number::floating;
  std::size_t bits = 32;  ///< Of one part.
  bool big_endian = false;

  [[nodiscard]] std::size_t part_bytes() const { return bits / 8; }
  [[nodiscard]] std::size_t bytes() const { return bits * (complex ? 2 : 1) / 8; }
  [[nodiscard]] bool is_floating() const { return number == Number::floating; }
  /// Whether there is a reader for this kind of number at this width.
  [[nodiscard]] bool is_supported() const;
  /// Such as "cu8", "rf32" or "cs16_be".
  [[nodiscard]] std::string name() const;

  /// Integers map onto [-1, 1), with an unsigned zero midway between the two middle values, or at 8 for 4 bits.
  [[nodiscard]] Scaling default_scaling() const;
  /// The ends of an integer's range; infinite for floats.
  [[nodiscard]] ClipLevels range() const;

  friend bool operator==(const Format&, const Format&) = default;
};

/// Takes Argand's names, SigMF's, and the usual file extensions, in either letter case.
std::optional<Format> parse_format(std::string_view name);

inline constexpr std::string_view kFormatChoices =
    "cu4, cs4, cu8, cs8, cu16, cs16, cs24, cu32, cs32, cf32 or cf64; r for c if real (rs16), and _be if "
    "big-endian "
    "(cs16_be)";

std::string lower_case(std::string_view text);

}  // namespace argand::io
