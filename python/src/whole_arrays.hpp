// Binds functions over spans whose Python callers settle the shapes and make the outputs.
#pragma once

#include <functional>

#include "dense.hpp"

namespace argand::python {

template <>
inline constexpr NumpyForm kNumpyForm<std::int8_t>{NPY_INT8, 'i'};
template <>
inline constexpr NumpyForm kNumpyForm<std::int16_t>{NPY_INT16, 'i'};
template <>
inline constexpr NumpyForm kNumpyForm<std::int32_t>{NPY_INT32, 'i'};
template <>
inline constexpr NumpyForm kNumpyForm<std::int64_t>{NPY_INT64, 'i'};

/// A dense NumPy array, or the address and length of any other.
template <class T>
std::span<T> elements_of(nb::handle object) {
  if (const auto array = as_dense<T>(object)) return array->elements;
  return span_of<T>(nb::cast<Array>(object));
}

/// Binds `work(arguments...)`, where each span comes from `elements_of`.
template <class... Arguments>
struct Bound {
  template <class T>
  struct Given {
    using Type = T;
    static T taken(T value) { return value; }
    static std::size_t size(T /*value*/) { return 0; }
  };
  template <class T>
  struct Given<std::span<T>> {
    using Type = nb::handle;
    static std::span<T> taken(nb::handle object) { return elements_of<T>(object); }
    static std::size_t size(std::span<T> array) { return array.size_bytes(); }
  };

  static auto to(auto work) {
    return [work](typename Given<Arguments>::Type... given) {
      return [&](Arguments... arguments) {
        return with_gil_if_short((Given<Arguments>::size(arguments) + ...), [&] { return work(arguments...); });
      }(Given<Arguments>::taken(given)...);
    };
  }
};

template <class Result, class... Arguments>
auto on_arrays(Result (*function)(Arguments...)) {
  return Bound<Arguments...>::to(function);
}
template <class Code, class Result, class... Arguments>
auto on_arrays(Result (Code::*member)(Arguments...) const) {
  return Bound<const Code&, Arguments...>::to(std::mem_fn(member));
}

}  // namespace argand::python
