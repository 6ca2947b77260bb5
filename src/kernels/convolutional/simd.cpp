#include <algorithm>
#include <cstring>

#include "kernels/convolutional/table.hpp"
// Last, since they set the target.
#include "simd/bytes.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

using Metrics = Vec<i16>;

template <int kMemory, std::size_t kPairs, bool kIsSymmetric>
struct Butterflies {
  static constexpr std::size_t kVectors = (std::size_t{1} << kMemory) / kLanes<i16>;

  static HWY_INLINE void step(const Trellis& trellis, const i8* soft, Metrics (&metrics)[kVectors],
                              u8* decisions) {
    Vec<i8> pairs[kPairs];
#pragma GCC unroll 2
    for (std::size_t pair = 0; pair < kPairs; ++pair) {
      i16 both = 0;
      std::memcpy(&both, soft + 2 * pair, sizeof both);
      pairs[pair] = as<i8>(splat<Metrics>(both));
    }
    Metrics next[kVectors];
#pragma GCC unroll 16
    for (std::size_t v = 0; v < kVectors / 2; ++v) {
      const auto score = [&](Trellis::Branch branch) ARGAND_LAMBDA {
        const auto of_pair = [&](std::size_t pair) ARGAND_LAMBDA {
          return small_pair_products(load(trellis.sent[branch][pair] + v * kLanes<u8>, whole), pairs[pair]);
        };
        return kPairs == 1 ? of_pair(0) : of_pair(0) + of_pair(kPairs - 1);
      };
      const Metrics low = metrics[v], high = metrics[v + kVectors / 2];
      const Metrics low_to_even = score(Trellis::kLowToEven), low_to_odd = score(Trellis::kLowToOdd);
      const Metrics even_by_low = low + low_to_even, odd_by_low = low + low_to_odd;
      const Metrics even_by_high = high + (kIsSymmetric ? low_to_odd : score(Trellis::kHighToEven));
      const Metrics odd_by_high = high + (kIsSymmetric ? low_to_even : score(Trellis::kHighToOdd));
      zip(hn::Max(even_by_low, even_by_high), hn::Max(odd_by_low, odd_by_high), next[2 * v], next[2 * v + 1]);
      // A byte from each comparison puts the decisions in the order of the new states.
      const auto chooses_high = [](Metrics by_low, Metrics by_high) ARGAND_LAMBDA {
        return as<u8>(hn::VecFromMask(Tag<i16>{}, by_high > by_low));
      };
      const Bytes chosen =
          hn::OddEven(chooses_high(odd_by_low, odd_by_high), chooses_high(even_by_low, even_by_high));
      hn::StoreMaskBits(Tag<u8>{}, hn::MaskFromVec(chosen), decisions + v * kLanes<u8> / 8);
    }
#pragma GCC unroll 32
    for (std::size_t v = 0; v < kVectors; ++v) metrics[v] = next[v];
  }

  static void advance(const Trellis& __restrict trellis, const i8* soft, std::size_t steps, i16* stored,
                      u8* __restrict decisions) {
    Metrics metrics[kVectors];
#pragma GCC unroll 32
    for (std::size_t v = 0; v < kVectors; ++v) metrics[v] = hn::LoadU(Tag<i16>{}, stored + v * kLanes<i16>);
    for (std::size_t run = 0; steps > 0; steps -= run) {
      run = std::min(steps, Trellis::kStepsBetweenRescaling);
      for (std::size_t i = 0; i < run; ++i, soft += 2 * kPairs, decisions += (1 << kMemory) / 8)
        step(trellis, soft, metrics, decisions);
      const Metrics origin = splat<Metrics>(hn::GetLane(metrics[0]));
#pragma GCC unroll 32
      for (Metrics& vector : metrics) vector -= origin;
    }
#pragma GCC unroll 32
    for (std::size_t v = 0; v < kVectors; ++v) store(metrics[v], stored + v * kLanes<i16>, whole);
  }
};

/// A trellis with too few butterflies for a vector keeps the entries of a narrower target.
template <int kMemory>
void install_from(ConvolutionalTable& table) {
  if constexpr (std::size_t{1} << kMemory >= 2 * kLanes<i16>) {
    auto& entries = table.advance[kMemory - Trellis::kLeastMemory];
    entries[0][0] = Butterflies<kMemory, 1, false>::advance;
    entries[0][1] = Butterflies<kMemory, 1, true>::advance;
    entries[1][0] = Butterflies<kMemory, 2, false>::advance;
    entries[1][1] = Butterflies<kMemory, 2, true>::advance;
  }
  if constexpr (kMemory < Trellis::kMostMemory) install_from<kMemory + 1>(table);
}

void spread(std::size_t blocks, const i8* soft, const u16* starts, std::size_t starts_stride, const u8* picks,
            i8* out) {
  const hn::Full128<i8> d;
  const std::size_t first = starts[0];
  for (std::size_t i = 0; i < blocks; ++i) {
    const auto places = as<i8>(hn::LoadU(hn::Full128<u8>{}, picks + 16 * i));
    hn::StoreU(hn::TableLookupBytesOr0(hn::LoadU(d, soft + (starts[i * starts_stride] - first)), places), d,
               out + 16 * i);
  }
}

void encode(std::size_t n, const u8* bits, const TapsByLag& given, std::size_t polynomials, u8 inverted,
            u8* symbols) {
  const Tag<u8> d;
  const TapsByLag taps = given;
  for (std::size_t t = 0; t < n; t += kLanes<u8>, symbols += polynomials * kLanes<u8>) {
    Bytes sent = splat<Bytes>(inverted);
#pragma GCC unroll 9
    for (std::size_t lag = 0; lag < taps.size(); ++lag)
      sent ^= hn::IfThenZeroElse(load(bits + t - lag, whole) == hn::Zero(d), splat<Bytes>(taps[lag]));
    const auto symbol = [=](int j) ARGAND_LAMBDA {
      return as<u8>(hn::ShiftRightSame(as<u16>(sent), j)) & splat<Bytes>(1);
    };
    if (polynomials == 2) {
      hn::StoreInterleaved2(symbol(0), symbol(1), d, symbols);
    } else if (polynomials == 3) {
      hn::StoreInterleaved3(symbol(0), symbol(1), symbol(2), d, symbols);
    } else {
      hn::StoreInterleaved4(symbol(0), symbol(1), symbol(2), symbol(3), d, symbols);
    }
  }
}

}  // namespace

void install(ConvolutionalTable& table, Isa /*target*/) {
  install_from<Trellis::kLeastMemory>(table);
  table.spread = spread;
  table.encode = encode;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
