#include <algorithm>
#include <bit>
#include <numbers>

#include "reference/formulas.hpp"
#include "simd/targets.hpp"
// Only now, since it sets the target.
#include "simd/elementary.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

template <bool kShifts>
HWY_INLINE void rotate_blocks(std::size_t n, const cf32* x, cf32* out, Tone tone, std::size_t first) {
  constexpr std::size_t kStep = kLanes<float>;
  for (std::size_t done = 0; done < n;) {
    const std::size_t place = (first + done) % Tone::kFine;
    const std::size_t count = std::min(n - done, Tone::kFine - place);
    const auto anchor = load(tone.anchors[(first + done) / Tone::kFine], whole);
    const auto step = [&](std::size_t i, auto lanes) ARGAND_LAMBDA {
      auto product = load(tone.fine + place + i, lanes) * anchor;
      if constexpr (kShifts) product = product * load(x + done + i, lanes);
      store(product, out + done + i, lanes);
    };
    if (HWY_LIKELY(count == Tone::kFine)) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Tone::kFine; i += kStep) step(i, whole);
    } else {
      std::size_t i = 0;
      for (; i + kStep <= count; i += kStep) step(i, whole);
      if (i < count) step(i, count - i);
    }
    done += count;
  }
}

void rotate(std::size_t n, const cf32* x, cf32* out, Tone tone, std::size_t first) {
  x == nullptr ? rotate_blocks<false>(n, x, out, tone, first) : rotate_blocks<true>(n, x, out, tone, first);
}

HWY_INLINE Planar<Floats> conjugate_product(const Planar<Floats>& x, const Planar<Floats>& y) {
  return {mul_add(x.im, y.im, x.re * y.re), neg_mul_add(x.re, y.im, x.im * y.re)};
}

/// Scales the flagged samples by powers of two, until any product of two is in range.
HWY_INLINE Planar<Floats> tamed(const Planar<Floats>& x, const Flags& wanted) {
  const Floats size = greater(magnitude(x.re), magnitude(x.im));
  return x * select(wanted & (size > 0x1p50F), 0x1p-70F, select(wanted & (size < 0x1p-50F), 0x1p100F, 1));
}

HWY_INLINE Floats angle_of_step(const Planar<Floats>& x, const Planar<Floats>& previous) {
  constexpr float kLeast = 0x1p-100F;
  constexpr float kMost = 0x1p126F;
  const auto angle_of = [](const Planar<Floats>& z, const Floats& across, const Floats& up) ARGAND_LAMBDA {
    return elementary::angle_from(lesser(across, up) / greater(up, across), up > across, z.im, z.re);
  };
  Planar<Floats> z = conjugate_product(x, previous);
  const Floats size = magnitude(z.re) + magnitude(z.im);
  if (HWY_LIKELY(!any_outside(size, kLeast, kMost))) return angle_of(z, magnitude(z.re), magnitude(z.im));

  const Flags unsafe = (size < kLeast) | (size > kMost) | is_nan(size);
  z = conjugate_product(tamed(x, unsafe), tamed(previous, unsafe));
  const Floats new_size = magnitude(z.re) + magnitude(z.im);
  const Floats angle = select(new_size == 0, 0, angle_of(z, magnitude(z.re), magnitude(z.im)));
  return select(new_size < elementary::kInfinity, angle, NAN);
}

struct PhaseStep {
  HWY_INLINE void operator()(Planar<Floats> x, Planar<Floats> previous, Floats gain, Floats& out) const {
    out = angle_of_step(x, previous) * gain;
  }
};

/// Adds a group's products to a tile of sums. Vector k of the history meets tap t in sum k - t.
template <std::size_t kTaps, std::size_t kTile>
HWY_INLINE void add_group(const float* history, const TapGroup& group, Vec<float> (&sums)[kTile]) {
  Vec<float> taps[kTaps];
#pragma GCC unroll 4
  for (std::size_t t = 0; t < kTaps; ++t) taps[t] = splat<Vec<float>>(group.taps[t]);
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kTile + kTaps - 1; ++k) {
    Vec<float> x = load(history + group.offset + k * kLanes<float>, whole);
    if constexpr (kTaps > 1) x = in_register(x);
#pragma GCC unroll 4
    for (std::size_t t = 0; t < kTaps; ++t) {
      if (k >= t && k - t < kTile) sums[k - t] = hn::MulAdd(x, taps[t], sums[k - t]);
    }
  }
}

/// The groups come largest first. Every tile adds them in the same order, and so gives the same bits.
template <std::size_t kTile>
HWY_INLINE void fir_tile(const float* history, const TapGroup* group, const TapGroup* end, float* out) {
  Vec<float> sums[kTile];
#pragma GCC unroll 16
  for (auto& sum : sums) sum = hn::Zero(Tag<float>{});
  for (; group != end && group->count == 4; ++group) add_group<4>(history, *group, sums);
  for (; group != end && group->count == 3; ++group) add_group<3>(history, *group, sums);
  for (; group != end && group->count == 2; ++group) add_group<2>(history, *group, sums);
  for (; group != end; ++group) add_group<1>(history, *group, sums);
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kTile; ++k) store(sums[k], out + k * kLanes<float>, whole);
}

void fir(std::size_t n, const float* history, const TapGroup* first, const TapGroup* end, float* out) {
  constexpr std::size_t kLarge = kFuses ? 10 : 8;
  constexpr std::size_t kSmall = 4;
  static_assert(kSmall * kLanes<float> <= kFirOverread);
  std::size_t j = 0;
  for (; n - j >= kLarge * kLanes<float>; j += kLarge * kLanes<float>)
    fir_tile<kLarge>(history + j, first, end, out + j);
  for (; j < n; j += kSmall * kLanes<float>) {
    alignas(64) float tile[kSmall * kLanes<float>];
    fir_tile<kSmall>(history + j, first, end, tile);
    copy_floats(std::min(n - j, std::size(tile)), tile, out + j, false);
  }
}

}  // namespace

void install_streams(Table& table) {
  table.streams = {rotate, map_bundles<PhaseStep, const cf32*, const cf32*, float, float*>, fir, kLanes<float>};
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
