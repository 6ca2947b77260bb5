#pragma once

#include <algorithm>
#include <cmath>

#include "core/stream_entries.hpp"
#include "reference/reduce.hpp"

namespace argand::reference {

inline void rotate(std::size_t n, const cf32* x, cf32* out, Tone tone, std::size_t first) {
  for (std::size_t i = 0; i < n; ++i) {
    const cf32 phasor = dot(tone.fine[(first + i) % Tone::kFine], tone.anchors[(first + i) / Tone::kFine]);
    out[i] = x == nullptr ? phasor : dot(phasor, x[i]);
  }
}

inline void phase_step(std::size_t n, const cf32* x, const cf32* previous, float gain, float* out) {
  for (std::size_t i = 0; i < n; ++i) {
    const cf64 product = dot_conj(cf64(x[i]), cf64(previous[i]));
    const double angle = !std::isfinite(product.real()) ? NAN : product == 0.0 ? 0 : std::arg(product);
    out[i] = gain * static_cast<float>(angle);
  }
}

inline constexpr std::size_t kTapSpacing = 2;

inline void fir(std::size_t n, const float* history, const TapGroup* first, const TapGroup* end, float* out) {
  std::fill_n(out, n, 0);
  for (const TapGroup& group : std::span(first, end)) {
    for (std::size_t k = 0; k < group.count; ++k) {
      const float* x = history + group.offset + k * kTapSpacing;
      for (std::size_t j = 0; j < n; ++j) out[j] += group.taps[k] * x[j];
    }
  }
}

constexpr StreamEntries stream_entries() { return {rotate, phase_step, fir, kTapSpacing}; }

}  // namespace argand::reference
