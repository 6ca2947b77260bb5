#include "conformance/irregular.hpp"

#include "conformance/judge.hpp"
#include "cpu/dispatch.hpp"

namespace argand::conformance {
namespace {

template <auto kCheck>
void on_cpu() {
  kCheck(nullptr);
}
template <auto kCheck>
void on_device(const Device& device) {
  kCheck(&device);
}

std::optional<std::string> failure_of(auto check) {
  try {
    check();
  } catch (const Violation& violation) {
    return violation.what();
  }
  return std::nullopt;
}

}  // namespace

std::span<const IrregularKernel> irregular_kernels() {
  static constexpr IrregularKernel kKernels[] = {
      {"pack_bits, unpack_bits", "one bit in each byte to eight in each byte, and back", "bits.md",
       check_bit_packing},
      {"find_sync_word", "every i with popcount(stream[i, i + length) ^ word) <= max_errors", "bits.md",
       check_sync_search},
      {"BinaryField", "multiply, square, power, inverse, divide and multiply_accumulate in GF(2^m)", "bits.md",
       check_binary_fields, check_binary_fields_on},
      {"Crc", "message * x^width modulo the polynomial", "bits.md", check_crcs},
      {"correlate, Correlator", "R[c][i][j] = sum over t of x[c][t][i] * conj(x[c][t][j])", "correlator.md",
       on_cpu<check_correlator>, on_device<check_correlator>},
      {"matrix_multiply, matrix_vector, outer_product", "out = alpha * op(a) * op(b) + beta * out",
       "correlator.md", on_cpu<check_matrix_products>, on_device<check_matrix_products>},
      {"Expression", "any of the maps and reductions above, in one pass", "expressions.md",
       on_cpu<check_expressions>, on_device<check_expressions>},
      {"Oscillator", "out[k] = x[k] * exp(j * (phase + 2 pi * k * frequency / sample_rate))", "signals.md",
       check_oscillator},
      {"FmDemodulator", "out[i] = gain * arg(x[i] * conj(x[i - 1]))", "signals.md", check_fm_demodulator},
      {"FirFilter", "out[m] = sum over k of taps[k] * x[m * decimation - k]", "signals.md", check_fir_filters},
  };
  return kKernels;
}

std::optional<std::string> check(const IrregularKernel& kernel, Target target) {
  const cpu::ForcedTarget forced(target);
  return failure_of(kernel.check);
}

std::optional<std::string> check(const IrregularKernel& kernel, const Device& device) {
  return failure_of([&] { kernel.check_on(device); });
}

}  // namespace argand::conformance
