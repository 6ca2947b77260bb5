#pragma once

#include "dense.hpp"

namespace argand::python {

/// From a name or from weights.
inline Window window_of(nb::handle window) {
  if (nb::isinstance<nb::str>(window)) return Window::named(nb::cast<std::string_view>(window));
  return Window(from_numpy<float>(window));
}

}  // namespace argand::python
