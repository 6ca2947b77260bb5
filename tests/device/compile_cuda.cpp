// compile_cuda ARCHITECTURE: compiles every kernel with NVRTC, which needs no GPU, and fails on any that
// spills.
#include <iostream>
#include <set>

#include "argand/errors.hpp"
#include "cuda/api.hpp"
#include "device/generator.hpp"
#include "kernels/channelizer/filter_banks.hpp"
#include "kernels/convolution/device.hpp"
#include "kernels/correlator/device.hpp"
#include "kernels/detection/search.hpp"
#include "kernels/erasure/device.hpp"
#include "kernels/fft/device_transform.hpp"
#include "kernels/fields/device.hpp"
#include "kernels/filters/device_engine.hpp"
#include "kernels/fx/stages.hpp"
#include "kernels/long_polynomials/device.hpp"
#include "kernels/modulation/device.hpp"
#include "kernels/resampling/polyphase.hpp"
#include "kernels/solvers/job.hpp"
#include "kernels/spectrum/device.hpp"

namespace {

using namespace argand;
using namespace argand::device;

std::vector<std::pair<std::string, Source>> all_sources(int architecture) {
  constexpr std::size_t kGroup = 256;
  std::vector<std::pair<std::string, Source>> sources;
  for (const Kernel& kernel : catalogue())
    sources.emplace_back(kernel.signature(), pass_source(program_of(kernel), kGroup));
  for (const int bits : {8, 16, 32, 64, 128}) {
    for (const auto operation :
         {FieldOperation::multiply, FieldOperation::accumulate, FieldOperation::count_outside}) {
      if (bits == 128 && operation == FieldOperation::count_outside) continue;
      const Kernel& kernel = field_kernel(operation, bits);
      sources.emplace_back(kernel.signature(),
                           pass_source(program_of(kernel), kGroup,
                                       field_definitions({bits, bits == 128 ? 0 : 1, {0x1A, 0}, {0x1A, 0}})));
    }
  }
  const std::vector<Term> variables{input<cs8>("s"), input<cf32>("x"), parameter<float>("g")};
  const Program fused =
      compile(parse("z = s * conj(x) + g - 2j; p = abs2(z); z, max(p), variance(p)", variables), variables);
  sources.emplace_back("an expression", pass_source(fused, kGroup));

  std::vector<ProductVariant> variants{{*find_type("cf32"), false, false}, {*find_type("cf32"), true, true}};
  for (const char* type : {"cf32", "cs16", "cs8", "cu8", "cs4", "cu4"})
    variants.push_back({*find_type(type), false, true});
  for (const ProductVariant& variant : variants) {
    const std::string name = "products of " + std::string(variant.sample.name);
    sources.emplace_back(name + ", gathering", gather_source(variant, kGroup));
    sources.emplace_back(name + ", small tiles", tiles_source(variant, kSmallTile, false));
    sources.emplace_back(name + ", large tiles", tiles_source(variant, kLargeTile, false));
    if (architecture >= 80 && variant.sample.part_bits <= 8)
      sources.emplace_back(name + ", tensor cores", tiles_source(variant, kLargeTile, true));
  }
  sources.emplace_back("a stage of transforms", transform_source(kGroup, 4096));
  sources.emplace_back("averages of spectra", average_source(kGroup));
  sources.emplace_back("sums of cross-spectra", cross_spectra_source(kGroup));
  for (const std::size_t parts : {1, 2}) {
    for (const std::size_t tap_parts : {1, 2})
      sources.emplace_back("FirFilter", fir_source(parts, tap_parts, kGroup));
    for (const bool interpolates : {false, true})
      sources.emplace_back("Resampler", resampling::polyphase_source(parts, interpolates, kGroup));
  }
  for (const char* type : {"f32", "cs16", "cs8", "cu8"})
    sources.emplace_back("a stream's conversion", stream_convert_source(*find_type(type), 2, kGroup));
  sources.emplace_back("Oscillator", rotate_source(kGroup));
  sources.emplace_back("FmDemodulator", phase_step_source(kGroup));
  sources.emplace_back("Channelizer", channelizer::fold_source(kGroup));
  for (const std::size_t parts : {1, 2})
    sources.emplace_back("FxCorrelator's window " + std::to_string(parts), fx::weigh_source(parts, kGroup));
  sources.emplace_back("FxCorrelator's delays", fx::steer_source(kGroup));
  sources.emplace_back("find", pack_source(kGroup));
  for (const char* type : {"cf32", "cf64", "cs64"})
    sources.emplace_back("solve", solvers::elimination_source(type, kGroup));
  sources.emplace_back("polynomial_multiply", polynomial_product_source(kGroup));
  for (const std::size_t word_bytes : {1, 4})
    sources.emplace_back("ErasureCode", shard_parity_source(word_bytes, kGroup));
  return sources;
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int kSkipped = 77;
  const int architecture = argc > 1 ? std::stoi(argv[1]) : 90;
  const cuda::Platform platform{architecture, 99};
  try {
    cuda::require_compiler(platform);
  } catch (const DeviceError& error) {
    std::cout << "Skipped: " << error.what() << '\n';
    return kSkipped;
  }

  std::set<std::string> compiled;
  int spilled = 0;
  for (const auto& [name, source] : all_sources(architecture)) {
    if (!compiled.insert(source.text).second) continue;
    const std::string log = cuda::compile(source.text, platform).log;
    if (log.find(" 0 bytes spill stores, 0 bytes spill loads") != std::string::npos) continue;
    std::cout << name << " spills:\n" << log;
    ++spilled;
  }
  std::cout << compiled.size() << " kernels compiled for sm_" << architecture << ", and " << spilled
            << " spill\n";
  return spilled == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
