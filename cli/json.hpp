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
inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace argand::cli
