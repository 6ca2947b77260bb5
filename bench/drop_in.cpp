// argand-volk-peers OURS STOCK [FILTER]: every kernel of the drop-in library beside stock VOLK's, as Markdown.
#include <dlfcn.h>
#include <fmt/format.h>
#include <volk/volk_typedefs.h>

#include <cmath>
#include <regex>
#include <tuple>

#include "volk_arguments.hpp"

namespace argand::bench {
namespace {

constexpr std::size_t kLengths[] = {31, 1024, 1 << 22};

class Comparison {
 public:
  Comparison(const char* ours, const char* stock, std::string filter)
      : libraries_{open(ours), open(stock)}, filter_(std::move(filter)) {
    const auto machine = [](void* library) {
      return reinterpret_cast<const char* (*)()>(dlsym(library, "volk_get_machine"))();
    };
    fmt::print(
        "\n### The drop-in library\n\nStock VOLK's time ({}) over ours ({}), through the `_a` pointers. The "
        "regular "
        "kernels are all but the decoders and the trellis kernels that VOLK deprecates.\n\n| "
        "Kernel | 31 | 1,024 | 2^22 | Ours at 1,024 |\n|---|--:|--:|--:|--:|\n",
        machine(libraries_[1]), machine(libraries_[0]));
  }

  template <class... Parameters>
  void add(const std::string& kernel, std::string_view names, void (* /*type*/)(Parameters...)) {
    const std::string symbol = "volk_" + kernel + "_a";
    if (kernel.find(filter_) == std::string::npos || dlsym(libraries_[1], symbol.c_str()) == nullptr) return;
    add(kernel, [&](Arguments& arguments) {
      const auto values = arguments.make_all<Parameters...>(names);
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
    regular_.print("regular kernels");
    all_.print("kernels");
  }

 private:
  struct GeometricMeans {
    double log_sums[std::size(kLengths)] = {};
    int count = 0;

    void add(const double* ratios) {
      for (std::size_t k = 0; k < std::size(kLengths); ++k) log_sums[k] += std::log(ratios[k]);
      ++count;
    }
    void print(std::string_view kind) const {
      const auto mean = [&](std::size_t k) { return std::exp(log_sums[k] / count); };
      if (count > 0)
        fmt::print("| **Geometric mean of {} {}** | {:.2f} | {:.2f} | {:.2f} | |\n", count, kind, mean(0),
                   mean(1), mean(2));
    }
  };

  static void* open(const char* path) {
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library != nullptr ? library : throw Error(dlerror());
  }

  void add(const std::string& kernel, const std::function<std::vector<Timed>(Arguments&)>& contenders) {
    double ratios[std::size(kLengths)];
    std::vector<std::vector<double>> times[std::size(kLengths)];
    for (std::size_t k = 0; k < std::size(kLengths); ++k) {
      Arguments arguments(kernel, kLengths[k]);
      times[k] = conformance::time_in_turn(contenders(arguments), kLengths[k] > 1024 ? 7 : 61);
      ratios[k] = conformance::paired_ratio(times[k][1], times[k][0]);
    }
    static const std::regex irregular("conv_k7|polar|max_star|add_quad|permute|branch");
    if (!std::regex_search(kernel, irregular)) regular_.add(ratios);
    all_.add(ratios);
    const auto quartile = [&](double fraction) {
      return conformance::paired_ratio(times[1][1], times[1][0], fraction);
    };
    fmt::print("| {} | {:.2f} | {:.2f} ({:.2f}–{:.2f}) | {:.2f} | {:.0f} ns |\n", kernel, ratios[0], ratios[1],
               quartile(0.25), quartile(0.75), ratios[2], conformance::quantile(times[1][0], 0.5) * 1e9);
    std::fflush(stdout);
  }

  void* libraries_[2];
  std::string filter_;
  GeometricMeans regular_;
  GeometricMeans all_;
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
