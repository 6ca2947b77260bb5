#include <algorithm>
#include <cstring>

#include "kernels/reed_solomon/reference.hpp"
// Last, since they set the target.
#include "kernels/fields/simd_bytes.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

constexpr std::size_t kSquare = 16;

/// Each round of interleaving rotates the eight bits of a byte's place by one.
HWY_INLINE void transpose_square(const u8* from, std::size_t from_stride, u8* to, std::size_t to_stride) {
  const hn::Full128<u8> d;
  hn::Vec128<u8> rows[2][kSquare];
#pragma GCC unroll 16
  for (std::size_t r = 0; r < kSquare; ++r) rows[0][r] = hn::LoadU(d, from + r * from_stride);
#pragma GCC unroll 4
  for (std::size_t round = 0; round < 4; ++round) {
    const auto& before = rows[round % 2];
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kSquare / 2; ++r) {
      rows[1 - round % 2][2 * r] = hn::InterleaveLower(d, before[r], before[r + kSquare / 2]);
      rows[1 - round % 2][2 * r + 1] = hn::InterleaveUpper(d, before[r], before[r + kSquare / 2]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t r = 0; r < kSquare; ++r) hn::StoreU(rows[0][r], d, to + r * to_stride);
}

void transpose(std::size_t rows, std::size_t columns, const u8* from, std::size_t from_stride, u8* to,
               std::size_t to_stride) {
  if (rows < kSquare || columns < kSquare)
    return reference::transpose_bytes(rows, columns, from, from_stride, to, to_stride);
  // The last squares overlap those before them.
  for (std::size_t row = 0; row < rows; row += kSquare) {
    for (std::size_t column = 0; column < columns; column += kSquare) {
      const std::size_t r = std::min(row, rows - kSquare), c = std::min(column, columns - kSquare);
      transpose_square(from + r * from_stride + c, from_stride, to + c * to_stride + r, to_stride);
    }
  }
}

/// The lanes of one vector, from `lane` on. All take every step, and masks hold back those that shouldn't.
void solve_vector(const KeyEquation key, std::size_t lane, std::size_t most_erased) {
  const auto at = [=](const u8* row) ARGAND_LAMBDA { return load(row + lane, whole); };
  const Modulus<u8> modulus = key.field->modulus();
  const auto times = [&](Bytes x, Bytes y) ARGAND_LAMBDA { return product_by_bits(x, y, modulus); };
  const auto locator_times_syndromes = [&](std::size_t power) ARGAND_LAMBDA {
    Bytes sum = splat<Bytes>(0);
    for (std::size_t i = 0; i < std::min(power + 1, key.terms); ++i)
      sum ^= times(at(key.locator[i]), at(key.syndromes[power - i]));
    return sum;
  };
  const Bytes zero = splat<Bytes>(0), one = splat<Bytes>(1), erased = at(key.erased);
  Bytes length = erased, scale = one;
  for (std::size_t i = 0; i < key.terms; ++i) store(at(key.locator[i]), key.earlier[i] + lane, whole);
  for (std::size_t step = 0; step < key.parity; ++step) {
    const Bytes steps = splat<Bytes>(static_cast<u8>(step));
    const auto waits = erased > steps;
    const Bytes discrepancy = hn::IfThenZeroElse(waits, locator_times_syndromes(step));
    const auto stays = hn::Or(discrepancy == zero, length - erased > steps - length);
    Bytes moved = zero;
    for (std::size_t i = 0; i < std::min(std::max(step + 1, most_erased) + 1, key.terms); ++i) {
      const Bytes term = at(key.locator[i]), earlier = at(key.earlier[i]);
      store(times(term, scale) ^ times(moved, discrepancy), key.locator[i] + lane, whole);
      store(hn::IfThenElse(hn::AndNot(waits, stays), moved, term), key.earlier[i] + lane, whole);
      moved = earlier;
    }
    length = hn::IfThenElse(stays, length, steps + one + erased - length);
    scale = hn::IfThenElse(stays, scale, discrepancy);
  }
  store(length, key.length + lane, whole);
  for (std::size_t i = 0; i + 1 < key.terms; ++i)
    store(locator_times_syndromes(i), key.evaluator[i] + lane, whole);
}

void solve(const KeyEquation& key) {
  const u8 most_erased = *std::max_element(key.erased, key.erased + key.lanes);
  for (std::size_t lane = 0; lane < key.lanes; lane += kLanes<u8>) solve_vector(key, lane, most_erased);
}

void compare(std::size_t rows, const LaneRow* a, const LaneRow* b, u64* equal) {
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t lane = 0; lane < kSolvedTogether; lane += kLanes<u8>)
      hn::StoreMaskBits(Tag<u8>{}, load(a[r] + lane, whole) == load(b[r] + lane, whole),
                        reinterpret_cast<u8*>(equal + r) + lane / 8);
  }
}

}  // namespace

void install(ReedSolomonTable& table, Isa /*target*/) { table = {transpose, solve, compare}; }

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
