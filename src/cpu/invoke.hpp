// Calls through descriptors. Nothing here checks its arguments, of which there is one for each operand.
#pragma once

#include <cstddef>

#include "argand/execution.hpp"
#include "core/partials.hpp"
#include "core/table.hpp"

namespace argand::cpu {

/// Runs `kernel` on `n` elements. A reduction constructs its return value at `result`.
void invoke(const Kernel& kernel, const Table& table, Execution how, std::size_t n, const Argument* arguments,
            void* result);

/// The same on the active target, or on the device that `how` or the arrays call for.
void invoke_anywhere(const Kernel& kernel, Execution how, std::size_t n, const Argument* arguments,
                     void* result);

/// A public function's argument by value, so that the common call need not keep it in memory.
template <class T>
auto erased(const T& argument) {
  if constexpr (requires { argument.data(); }) {
    return Argument{const_cast<void*>(static_cast<const void*>(argument.data()))};
  } else if constexpr (requires { argument.re.data(); }) {
    return Argument{erased(argument.re).data, erased(argument.im).data};
  } else if constexpr (std::is_same_v<T, cf32>) {
    return raw(argument);
  } else {
    return argument;
  }
}

template <class Result, class... Erased>
[[gnu::noinline]] Result invoke_anywhere(std::size_t kernel, Execution how, std::size_t n, Erased... values) {
  const auto refer = []<class T>(T& value) {
    if constexpr (std::is_same_v<T, Argument>) {
      return value;
    } else {
      return Argument{&value};
    }
  };
  const Argument arguments[] = {refer(values)...};
  std::conditional_t<std::is_void_v<Result>, int, Result> result{};
  invoke_anywhere(catalogue()[kernel], how, n, arguments, &result);
  return static_cast<Result>(result);
}

/// Runs a kernel on at most kRunLength elements. A reduction merges them into `total`.
using BlockCall = void (*)(const Table&, std::size_t n, const Argument* arguments, Partial* total);
BlockCall block_call(const Kernel& kernel);

}  // namespace argand::cpu
