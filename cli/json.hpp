#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

namespace argand::cli {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Infinities and NaN become null, and bytes that aren't UTF-8 become U+FFFD.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline void print_json(const Json& json) { fmt::print("{}\n", to_text(json)); }

}  // namespace argand::cli
