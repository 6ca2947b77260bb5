// Table entries of the stream processors.
#pragma once

#include <cstddef>

#include "argand/detail/fir_state.hpp"
#include "argand/types.hpp"

namespace argand {

using detail::TapGroup;

/// Sample k of a tone is `anchors[k / kFine] * fine[k % kFine]`.
struct Tone {
  static constexpr std::size_t kFine = 128;
  const cf32* anchors;
  const cf32* fine;
};

struct StreamEntries {
  /// Multiplies by the tone from its sample `first` on. A null `x` stands for ones.
  void (*rotate)(std::size_t n, const cf32* x, cf32* out, Tone tone, std::size_t first);
  /// `out[i] = gain * arg(x[i] * conj(previous[i]))`
  void (*phase_step)(std::size_t n, const cf32* x, const cf32* previous, float gain, float* out);
  /// It may read up to kFirOverread floats beyond those that it needs.
  detail::FirKernel fir;
  /// How many floats lie between the samples of a TapGroup.
  std::size_t tap_spacing;
};

inline constexpr std::size_t kFirOverread = 64;

}  // namespace argand
