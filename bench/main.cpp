// argand-peers [FILTER]: Argand beside other libraries, on one core, as Markdown.
#include <cblas.h>
#include <fmt/format.h>
#include <volk/volk.h>

#include "comparison.hpp"
#include "cpu/processor.hpp"
#include "intel.hpp"

int main(int argc, char** argv) try {
  openblas_set_num_threads(1);
  fmt::print("{}, one core. Argand {} ({}), VOLK {} ({}), ISA-L {}, {}, {}.\n", argand::cpu::processor_name(),
             argand::version(), target_name(argand::active_target()), ARGAND_VOLK_VERSION, volk_get_machine(),
             ARGAND_ISAL_VERSION, openblas_get_config(), argand::bench::intel_versions());
  argand::bench::Report report(argc > 1 ? argv[1] : "");
  argand::bench::compare_signal_kernels(report);
  argand::bench::compare_signal_chains(report);
  argand::bench::compare_bit_kernels(report);
  argand::bench::compare_products(report);
  argand::bench::compare_streaming(report);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "argand-peers: %s\n", error.what());
  return 1;
}
