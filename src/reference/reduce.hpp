// A reduction's reference gives the term that one element contributes. Its form does the rest.
#pragma once

#include "reference/complex.hpp"
#include "reference/real.hpp"

namespace argand::reference {

auto sum(auto x) { return x; }
auto mean(auto x) { return x; }
auto variance(auto x) { return x; }
auto min(auto x) { return x; }
auto max(auto x) { return x; }
auto argmin(auto x) { return x; }
auto argmax(auto x) { return x; }

template <class T>
T dot(T x, auto y) {
  T product;
  multiply(x, y, product);
  return product;
}

template <class T>
T dot_conj(T x, T y) {
  return dot(x, std::conj(y));
}

}  // namespace argand::reference
