#include <bit>

#include "kernels/crc/table.hpp"
// Only now, since they set the target.
#include "simd/bytes.hpp"
#include "simd/carryless.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

/// Moves a message's start forward, by vectors of V, without changing its remainder.
template <bool kReflected, class V = Longs>
struct Folder {
  static constexpr std::size_t kStep = sizeof(V);
  static constexpr std::size_t kWays = 4;
  using Half = hn::Half<hn::DFromV<V>>;

  static HWY_INLINE V in_order(V v) { return kReflected ? v : reverse_bytes<16>(v); }
  static HWY_INLINE V raw_at(const u8* x) {
    return as<u64>(hn::LoadU(hn::Repartition<u8, hn::DFromV<V>>{}, x));
  }
  static HWY_INLINE V onto(V earlier, V factors, V later) {
    return block_product<0, 0>(earlier, factors) ^ later ^ block_product<1, 1>(earlier, factors);
  }
  static HWY_INLINE V factors_for(std::size_t steps, const CrcFolding& folding) {
    const u128& factors = folding.factors[static_cast<std::size_t>(std::countr_zero(steps * kStep / 16))];
    return hn::LoadDup128(hn::DFromV<V>{}, &factors.low);
  }

  static HWY_INLINE CrcBlock fold(std::size_t n, const u8* x, u64 state, const CrcFolding& folding) {
    if constexpr (kStep > 16) {
      if (n < 2 * kStep) return Folder<kReflected, hn::Vec<Half>>::fold(n, x, state, folding);
    }
    V folded = in_order(raw_at(x) ^ keep(splat<V>(state), std::size_t{1}));
    std::size_t i = kStep;
    if (kStep == sizeof(Longs) && n >= 2 * kWays * kStep) {
      const V by_all = factors_for(kWays, folding);
      V ways[kWays] = {folded, in_order(raw_at(x + kStep)), in_order(raw_at(x + 2 * kStep)),
                       in_order(raw_at(x + 3 * kStep))};
      for (i = kWays * kStep; n - i >= kWays * kStep; i += kWays * kStep) {
#pragma GCC unroll 4
        for (std::size_t way = 0; way < kWays; ++way)
          ways[way] = onto(ways[way], by_all, in_order(raw_at(x + i + way * kStep)));
      }
      const V by_two = factors_for(2, folding);
      folded = onto(onto(ways[0], by_two, ways[2]), factors_for(1, folding), onto(ways[1], by_two, ways[3]));
    }
    return finish(folded, i, n, x, folding);
  }

  /// Takes the `count` bytes before `end`, fewer than a block. They push as many out of the front of `folded`.
  static HWY_INLINE V onto_last_bytes(V folded, const u8* end, std::size_t count, const CrcFolding& folding) {
    const hn::Repartition<u8, hn::DFromV<V>> d;
    const auto places = table_of<std::remove_const_t<decltype(d)>>([](unsigned i) { return i; }) +
                        hn::Set(d, static_cast<u8>(count));
    const auto rotated = hn::TableLookupBytes(as<u8>(in_order(folded)), places & hn::Set(d, 15));
    const auto is_new = hn::TestBit(places, hn::Set(d, 16));
    return onto(in_order(as<u64>(hn::IfThenElseZero(is_new, rotated))), factors_for(1, folding),
                in_order(as<u64>(hn::IfThenElse(is_new, hn::LoadU(d, end - kStep), rotated))));
  }

  /// Takes the whole vectors from `i` on, and then narrower ones, down to one block.
  static HWY_INLINE CrcBlock finish(V folded, std::size_t i, std::size_t n, const u8* x,
                                    const CrcFolding& folding) {
    for (; n - i >= kStep; i += kStep) folded = onto(folded, factors_for(1, folding), in_order(raw_at(x + i)));
    if constexpr (kStep > 16) {
      using Narrower = Folder<kReflected, hn::Vec<Half>>;
      return Narrower::finish(Narrower::onto(hn::LowerHalf(Half{}, folded), Narrower::factors_for(1, folding),
                                             hn::UpperHalf(Half{}, folded)),
                              i, n, x, folding);
    } else {
      if (i < n) folded = onto_last_bytes(folded, x + n, n - i, folding);
      CrcBlock block;
      store_lanes(as<u8>(in_order(folded)), block.data(), whole);
      return block;
    }
  }
};

CrcBlock fold_crc(std::size_t n, const u8* x, u64 state, const CrcFolding& folding) {
  return folding.reflected ? Folder<true>::fold(n, x, state, folding)
                           : Folder<false>::fold(n, x, state, folding);
}

}  // namespace

void install(CrcTable& table, Isa /*target*/) {
  if (has_carryless()) table.fold = fold_crc;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
