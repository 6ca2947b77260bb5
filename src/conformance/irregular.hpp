// The kernels that are not catalogue rows. Each has a check of its own, through the public API.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "argand/execution.hpp"

namespace argand::conformance {

struct IrregularKernel {
  std::string_view name;
  std::string_view formula;
  std::string_view page;                      ///< Where docs/ describes it.
  void (*check)();                            ///< Throws a Violation.
  void (*check_on)(const Device&) = nullptr;  ///< The same on a device, unless it is CPU-only.
};

std::span<const IrregularKernel> irregular_kernels();

/// Describes the first failure, if there is one. No other thread may use the library meanwhile.
std::optional<std::string> check(const IrregularKernel& kernel, Target target);

std::optional<std::string> check(const IrregularKernel& kernel, const Device& device);

void check_bit_packing();
void check_sync_search();
void check_binary_fields();
void check_crcs();
void check_binary_fields_on(const Device& device);
void check_expressions(const Device* device);
void check_correlator(const Device* device);
void check_oscillator();
void check_fm_demodulator();
void check_fir_filters();
void check_matrix_products(const Device* device);

}  // namespace argand::conformance
