// argand-volk-peers OURS STOCK [FILTER]: every kernel of the drop-in library beside stock VOLK's, as Markdown.
#include <dlfcn.h>
#include <fmt/format.h>
#include <volk/volk_typedefs.h>

#include <cmath>
#include <tuple>

#include "comparison.hpp"

namespace argand::bench {
namespace {

constexpr std::size_t kLengths[] = {31, 1024, 1 << 22};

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

class Comparison {
 public:
  Comparison(const char* ours, const char* stock, std::string filter)
      : libraries_{open(ours), open(stock)}, filter_(std::move(filter)) {
    const auto machine = [](void* library) {
      return reinterpret_cast<const char* (*)()>(dlsym(library, "volk_get_machine"))();
    };
    fmt::print(
        "\n### The drop-in library\n\nStock VOLK's time ({}) over ours ({}), through the `_a` pointers.\n\n| "
        "Kernel | 31 | 1,024 | 2^22 | Ours at 1,024 |\n|---|--:|--:|--:|--:|\n",
        machine(libraries_[1]), machine(libraries_[0]));
  }

  template <class... Parameters>
  void add(const std::string& kernel, std::string_view names, void (* /*type*/)(Parameters...)) {
    const std::string symbol = "volk_" + kernel + "_a";
    if (kernel.find(filter_) == std::string::npos || dlsym(libraries_[1], symbol.c_str()) == nullptr) return;
    add(kernel, [&](Arguments& arguments) {
      auto rest = names;
      const auto next_name = [&] {
        rest.remove_prefix(rest.find_first_not_of("(, "));
        const auto name = rest.substr(0, rest.find_first_of(",)"));
        rest.remove_prefix(name.size());
        return name;
      };
      const std::tuple<Parameters...> values{arguments.make<Parameters>(next_name())...};
      const auto on = [&](void* library) {
        return timed([values, n = arguments.length(),
                      pointer = static_cast<void (**)(Parameters...)>(dlsym(library, symbol.c_str()))] {
          if constexpr (std::is_same_v<void (*)(Parameters...), p_32f_8u_polarbutterfly_32f>) {
            for (int i = 0; i < static_cast<int>(n); ++i)
              (*pointer)(std::get<0>(values), std::get<1>(values), std::get<2>(values), 0, i, i);
          } else {
            std::apply(*pointer, values);
          }
        });
      };
      return std::vector{on(libraries_[0]), on(libraries_[1])};
    });
  }

  void finish() const {
    const auto mean = [&](std::size_t k) { return std::exp(log_sums_[k] / count_); };
    fmt::print("| **Geometric mean of {}** | {:.2f} | {:.2f} | {:.2f} | |\n", count_, mean(0), mean(1),
               mean(2));
  }

 private:
  static void* open(const char* path) {
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library != nullptr ? library : throw Error(dlerror());
  }

  void add(const std::string& kernel, const std::function<std::vector<Timed>(Arguments&)>& contenders) {
    double ratios[std::size(kLengths)];
    double seconds[std::size(kLengths)];
    for (std::size_t k = 0; k < std::size(kLengths); ++k) {
      Arguments arguments(kernel, kLengths[k]);
      const auto times = conformance::time_in_turn(contenders(arguments), kLengths[k] > 1024 ? 7 : 31);
      ratios[k] = conformance::paired_ratio(times[1], times[0]);
      seconds[k] = conformance::quantile(times[0], 0.5);
      log_sums_[k] += std::log(ratios[k]);
    }
    ++count_;
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.0f} ns |\n", kernel, ratios[0], ratios[1], ratios[2],
               seconds[1] * 1e9);
    std::fflush(stdout);
  }

  void* libraries_[2];
  std::string filter_;
  double log_sums_[std::size(kLengths)] = {};
  int count_ = 0;
};

}  // namespace
}  // namespace argand::bench

int main(int argc, char** argv) try {
  if (argc < 3) throw argand::Error("give the paths of the drop-in library and of stock VOLK");
  argand::bench::Comparison comparison(argv[1], argv[2], argc > 3 ? argv[3] : "");
#define ARGAND_VOLK(name, parameters, arguments, ...) comparison.add(#name, #arguments, p_##name{});
#include <volk/volk_kernels.def>
  comparison.finish();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "argand-volk-peers: %s\n", error.what());
  return 1;
}
