// Each vector kernel of the drop-in library against its scalar form. It is for cross builds, which have no
// Python.
#include <volk/volk.h>

#include <cstdio>
#include <cstring>

#include "../../bench/volk_arguments.hpp"

namespace {

using argand::bench::Arguments;

template <class T>
bool agree(T a, T b, std::size_t n, int slack) {
  using Element = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && !std::is_const_v<Element> && !std::is_pointer_v<Element>) {
    for (std::size_t i = 0; i < n; ++i) {
      if constexpr (std::is_floating_point_v<argand::Part<Element>>) {
        if (!(std::abs(a[i] - b[i]) <= 1e-5 * (1 + std::abs(b[i])))) return false;
      } else if constexpr (std::is_same_v<Element, short>) {
        if (std::abs(a[i] - b[i]) > slack) return false;
      } else if (a[i] != b[i]) {
        return false;
      }
    }
  }
  return true;
}

template <class... Parameters>
bool is_consistent(std::string_view kernel, const char* names, void (*fastest)(Parameters...), auto manual) {
  for (const std::size_t n : {5, 64, 777}) {
    Arguments first(kernel, n), second(kernel, n);
    auto ours = first.make_all<Parameters...>(names);
    auto generic = second.make_all<Parameters...>(names);
    // The decoder's last two arguments are a place in the frame.
    if constexpr (std::is_same_v<decltype(fastest), p_32f_8u_polarbutterfly_32f>)
      std::get<4>(ours) = std::get<5>(ours) = std::get<4>(generic) = std::get<5>(generic) =
          static_cast<int>(first.length() / 2);
    std::apply(fastest, ours);
    std::apply(manual, std::tuple_cat(generic, std::tuple("generic")));
    const bool has_scratch = kernel.find("polar") != std::string_view::npos;
    // A magnitude near a half may round either way.
    const int slack = kernel.find("magnitude") != std::string_view::npos ? 1 : 0;
    const auto all_agree = [&]<std::size_t... k>(std::index_sequence<k...> /*positions*/) {
      return (
          ((has_scratch && k > 0) || agree(std::get<k>(ours), std::get<k>(generic), first.length(), slack)) &&
          ...);
    };
    if (all_agree(std::index_sequence_for<Parameters...>{})) continue;
    std::printf("%s differs at length %zu\n", kernel.data(), n);
    return false;
  }
  return true;
}

}  // namespace

int main() try {
  int failures = std::strcmp(volk_get_machine(), "argand_scalar") == 0 ? 1 : 0;
#define ARGAND_VOLK(name, parameters, arguments, ...) \
  failures += is_consistent(#name, #arguments, volk_##name, volk_##name##_manual) ? 0 : 1;
#include <volk/volk_kernels.def>
  std::printf("%s: %d failures\n", volk_get_machine(), failures);
  return failures == 0 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
