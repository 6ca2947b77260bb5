#pragma once

#include <string_view>
#include <tuple>

#include "comparison.hpp"

namespace argand::bench {

/// Arguments that suit a kernel, chosen by their names in the table.
class Arguments {
 public:
  Arguments(std::string_view kernel, std::size_t n)
      : kernel_(kernel),
        n_(is("polar") ? std::min(std::bit_ceil(n), std::size_t{1} << (is("butterfly") ? 16 : 22)) : n) {}

  template <class T>
  T make(std::string_view name) {
    if constexpr (std::is_same_v<T, char**>) {
      static char places[16] = {6, 7, 0, 1, 2, 3, 4, 5, 14, 15, 8, 9, 10, 11, 12, 13};
      static char* permutations[] = {places, places, places, places};
      return permutations;
    } else if constexpr (std::is_pointer_v<T>) {
      return array<std::remove_const_t<std::remove_pointer_t<T>>>(name);
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(name == "order" ? ilog2(n_) : name == "excess" || name == "stage" ? 0 : n_);
    } else {
      return name == "low"                         ? -0.5F
             : name == "scale" && !is("normalize") ? 100
             : name == "scale"                     ? 1.0000001F
             : name == "margin"                    ? 0.3F
                                                   : 0.7F;
    }
  }

  /// `names` is a list such as "(out, x, n)".
  template <class... Parameters>
  std::tuple<Parameters...> make_all(std::string_view names) {
    const auto next_name = [&] {
      names.remove_prefix(names.find_first_not_of("(, "));
      const auto name = names.substr(0, names.find_first_of(",)"));
      names.remove_prefix(name.size());
      return name;
    };
    return {make<Parameters>(next_name())...};
  }

  [[nodiscard]] std::size_t length() const { return n_; }

 private:
  [[nodiscard]] bool is(std::string_view word) const { return kernel_.find(word) != std::string_view::npos; }

  template <class T>
  T* array(std::string_view name) {
    const std::size_t rows = is("butterfly") ? 17 : name == "decisions" ? 8 : name == "symbols" ? 2 : 1;
    using Stored = std::conditional_t<std::is_floating_point_v<Part<T>>, T, std::array<u8, sizeof(T)>>;
    const std::size_t count = rows * n_ + 64;
    const std::span elements(reinterpret_cast<T*>(arena_.random<Stored>(count).data()), count);
    for (T& element : elements) {
      if constexpr (std::is_floating_point_v<T>) {
        if (name == "x" && (is("log2") || is("sqrt") || is("pow"))) element = std::abs(element);
      } else if constexpr (std::is_integral_v<T>) {
        if (name == "indices")
          element = static_cast<T>(static_cast<u16>(element) % std::min<std::size_t>(n_, 32768));
        if (is("polar")) element &= 1;
      }
    }
    return elements.data();
  }

  std::string_view kernel_;
  std::size_t n_;
  Arena arena_;
};

}  // namespace argand::bench
