#include "kernels/scramblers/table.hpp"
// Last, since they set the target.
#include "simd/bytes.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

void add_delayed(std::size_t n, const u8* x, const u8* source, std::span<const u16> delays, BitOrder order,
                 u8* out) {
  constexpr std::size_t kVectors = ScramblersTable::kStep / kLanes<u8>;
  const bool is_msb_first = order == BitOrder::msb_first;
  for (std::size_t i = 0; i < n; i += ScramblersTable::kStep) {
    Bytes sums[kVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) sums[v] = load(x + i + v * kLanes<u8>, whole);
    for (const u16 delay : delays) {
      const u8* const later = source + i - delay / 8;
      if (delay % 8 == 0) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) sums[v] ^= load(later + v * kLanes<u8>, whole);
        continue;
      }
      // A byte takes its low bits from one neighbour and its high bits from the other.
      const u8 *const moves_down = later - !is_msb_first, *const moves_up = later - is_msb_first;
      const int down = is_msb_first ? delay % 8 : 8 - delay % 8;
      const Bytes low_bits = splat<Bytes>(static_cast<u8>(255 >> down));
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const auto low = hn::ShiftRightSame(as<u16>(load(moves_down + v * kLanes<u8>, whole)), down);
        const auto high = hn::ShiftLeftSame(as<u16>(load(moves_up + v * kLanes<u8>, whole)), 8 - down);
        sums[v] ^= (as<u8>(low) & low_bits) | hn::AndNot(low_bits, as<u8>(high));
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) store(sums[v], out + i + v * kLanes<u8>, whole);
  }
}

}  // namespace

void install(ScramblersTable& table, Isa /*target*/) { table.add_delayed = add_delayed; }

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
