// Correlations of a few inputs of 8 bits or fewer, with no shuffle of the inputs and no lane wasted.
//
// With the samples as one flat array z of [time][input], z[k] * conj(z[k - lag]) belongs to R[i][i - lag],
// where i is k modulo the inputs. So a vector times itself at each lag gives every product. Lanes that reach
// back into another time are dropped at the end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "kernels/correlator/simd_common.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr std::size_t kMostLaggedInputs = 8;

class LaggedSums {
  using V = Vec<std::int32_t>;
  static constexpr std::size_t kVector = kLanes<std::int32_t>;

 public:
  /// After this many vectors, each lane has the same input again.
  static constexpr std::size_t phases_of(std::size_t inputs) { return inputs / std::gcd(inputs, kVector); }

  explicit LaggedSums(std::size_t inputs) : inputs_(inputs) {
    std::fill_n(&sums_[0][0][0][0], phases_of(inputs) * sizeof sums_[0] / sizeof(std::int32_t), 0);
  }

  /// Zeros must precede the samples, and follow them to the end of the last phase.
  template <std::size_t kInputs = 1>
  void add(const cs16* z, std::size_t times) {
    if constexpr (kInputs < kMostLaggedInputs) {
      if (inputs_ > kInputs) return add<kInputs + 1>(z, times);
    }
    for (std::size_t phase = 0; phase < phases_of(kInputs); ++phase) add_phase<kInputs>(z, times, phase);
  }

  /// Adds to row `i` of the result.
  void add_to(cs64* row, std::size_t i) const {
    for (std::size_t k = i; k < phases_of(inputs_) * kVector; k += inputs_) {
      for (std::size_t lag = 0; lag <= i; ++lag) {
        row[i - lag].re += sums_[k / kVector][lag][0][k % kVector];
        row[i - lag].im += sums_[k / kVector][lag][1][k % kVector];
      }
    }
  }

 private:
  template <std::size_t kInputs>
  HWY_NOINLINE void add_phase(const cs16* z, std::size_t times, std::size_t phase) {
    using Parts = Vec<std::int16_t>;
    alignas(16) static constexpr u8 kSwapped[] = {2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13};
    const auto swapped = hn::LoadDup128(Tag<u8>{}, kSwapped);
    const Parts signs = as<std::int16_t>(splat<Vec<u32>>(0xFFFF'0001));
    V sums[kInputs][2];
#pragma GCC unroll 8
    for (auto& sum : sums) sum[0] = sum[1] = splat<V>(0);
#pragma GCC unroll 1
    for (std::size_t k = phase * kVector; k < times * kInputs; k += phases_of(kInputs) * kVector) {
      const Parts x = in_register(load(flat(z + k), whole));
      const Parts turned = as<std::int16_t>(hn::TableLookupBytes(as<u8>(x), swapped)) * signs;
      sums[0][0] = in_register(sums[0][0] + pair_products(x, x));
#pragma GCC unroll 8
      for (std::size_t lag = 1; lag < kInputs; ++lag) {
        const Parts earlier = in_register(load(flat(z + k - lag), whole));
        sums[lag][0] = in_register(sums[lag][0] + pair_products(x, earlier));
        sums[lag][1] = in_register(sums[lag][1] + pair_products(turned, earlier));
      }
    }
#pragma GCC unroll 16
    for (std::size_t k = 0; k < 2 * kInputs; ++k)
      add_or_store(in_register(sums[k / 2][k % 2]), sums_[phase][k / 2][k % 2], false);
  }

  std::size_t inputs_;
  HWY_ALIGN std::int32_t sums_[kMostLaggedInputs][kMostLaggedInputs][2][kVector];
};

template <class Sample>
void add_by_lags(const OuterSums<Sample>& job) {
  constexpr std::size_t kMargin = kMostLaggedInputs * kLanes<std::int32_t>;
  const std::size_t inputs = job.columns;
  // As many times as stay in the nearest cache, and end with the last phase.
  const std::size_t block = 2048 / inputs / kLanes<std::int32_t> * kLanes<std::int32_t>;
  cs16* const z = reinterpret_cast<cs16*>(job.workspace) + kMargin;
  std::fill_n(z - kMargin, kMargin, cs16{});
  LaggedSums sums(inputs);
  for (std::size_t first = 0; first < job.times; first += block) {
    const std::size_t times = std::min(block, job.times - first);
    copy_rows(job.left.from(first, 0), times, inputs, z, inputs, [](Sample x) {
      const std::complex<std::int16_t> parts = reference::parts<std::int16_t>(x);
      return cs16{static_cast<std::int16_t>(parts.real() - kOffsetOf<Sample>),
                  static_cast<std::int16_t>(parts.imag() - kOffsetOf<Sample>)};
    });
    std::fill_n(z + times * inputs, kMargin, cs16{});
    sums.add(z, times);
  }
  job.clear_if_overwriting();
  for (std::size_t i = job.first_row; i < job.rows; ++i) sums.add_to(job.row(i), i);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
