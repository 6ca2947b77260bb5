#pragma once

#include <fmt/format.h>

#include <utility>

#include "argand/errors.hpp"

namespace argand::io {

/// A recording can't be read. The message gives the cause, and leaves naming the file to the caller.
class ReadError : public Error {
 public:
  using Error::Error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw ReadError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace argand::io
