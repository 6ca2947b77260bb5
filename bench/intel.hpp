// Intel's IPP and MKL as peers. They are opened at run time, from the folder in ARGAND_INTEL_LIBRARIES, since
// MKL has the same names as OpenBLAS.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "comparison.hpp"

namespace argand::bench {

/// Null if no folder is given.
void* intel_symbol(const std::string& name);

/// Their versions, and the code that each has chosen for this CPU.
std::string intel_versions();

/// The arguments must have the types of the function's parameters.
template <class Result = int, class... Arguments>
Result call_intel(const std::string& name, Arguments... arguments) {
  auto* const function = reinterpret_cast<Result (*)(Arguments...)>(intel_symbol(name));
  return function != nullptr ? function(arguments...) : Result();
}

template <class... Arguments>
Rival intel(const std::string& name, Arguments... arguments) {
  auto* const function = reinterpret_cast<int (*)(Arguments...)>(intel_symbol(name));
  if (function == nullptr) return {name, nullptr, true};
  const bool is_ipp = name.starts_with("ipp");
  if (is_ipp && function(arguments...) < 0) throw std::logic_error(name + " refuses its arguments");
  return {(is_ipp ? "IPP " : "MKL ") + name, timed([=] { function(arguments...); }), true};
}

/// IPP's nearest to `power_stats`.
Rival ipp_power_stats(std::span<const cf32> x, std::span<float> scratch);

/// IPP's filter for these types, with its direct or its automatic method.
template <class Sample, class Tap>
Rival ipp_fir(Arena& arena, std::span<Tap> taps, const Sample* x, std::span<Sample> out, bool direct) {
  if (intel_symbol("ippsFIRSRGetSize") == nullptr) return {"", nullptr, true};
  constexpr bool kMixed = !std::is_same_v<Sample, Tap>;
  const std::string types = kMixed ? "32f_32fc" : kIsComplex<Tap> ? "_32fc" : "_32f";
  const auto count = static_cast<int>(taps.size());
  int sizes[2] = {};
  kMixed ? call_intel("ippsFIRSRGetSize" + types, count, &sizes[0], &sizes[1])
         : call_intel("ippsFIRSRGetSize", count, kIsComplex<Tap> ? 14 : 13, &sizes[0], &sizes[1]);
  u8* const filter = arena.random<u8>(static_cast<std::size_t>(sizes[0])).data();
  call_intel("ippsFIRSRInit" + types, taps.data(), count, direct ? 1 : 0, filter);
  return intel("ippsFIRSR" + types, x, out.data(), static_cast<int>(out.size()), filter,
               arena.random<Sample>(taps.size()).data(), arena.random<Sample>(taps.size()).data(),
               arena.random<u8>(static_cast<std::size_t>(sizes[1])).data());
}

/// A batch of products of square matrices, by code that MKL generates for the size.
Rival mkl_generated_products(std::size_t size, const cf32* a, const cf32* b, std::span<cf32> out);

}  // namespace argand::bench
