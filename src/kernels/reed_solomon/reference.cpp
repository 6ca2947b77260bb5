#include "kernels/reed_solomon/reference.hpp"

#include <algorithm>

namespace argand {
namespace {

void solve_one_lane(const KeyEquation& key, std::size_t lane) {
  const auto times = [&](u8 x, u8 y) -> u8 {
    return x == 0 || y == 0 ? 0 : reference::field_product(x, y, key.modulus);
  };
  const auto locator_times_syndromes = [&](std::size_t power) {
    u8 sum = 0;
    for (std::size_t i = 0; i < std::min(power + 1, key.terms); ++i)
      sum ^= times(key.locator[i][lane], key.syndromes[power - i][lane]);
    return sum;
  };
  const std::size_t erased = key.erased[lane];
  std::size_t length = erased;
  u8 scale = 1;
  for (std::size_t i = 0; i < key.terms; ++i) key.earlier[i][lane] = key.locator[i][lane];
  for (std::size_t step = erased; step < key.parity; ++step) {
    const u8 discrepancy = locator_times_syndromes(step);
    const bool grows = discrepancy != 0 && 2 * length <= step + erased;
    for (std::size_t i = key.terms; i-- > 0;) {
      const u8 term = key.locator[i][lane], moved = i > 0 ? key.earlier[i - 1][lane] : 0;
      key.locator[i][lane] = times(term, scale) ^ times(moved, discrepancy);
      key.earlier[i][lane] = grows ? term : moved;
    }
    if (!grows) continue;
    length = step + 1 + erased - length;
    scale = discrepancy;
  }
  key.length[lane] = static_cast<u8>(length);
  for (std::size_t i = 0; i + 1 < key.terms; ++i) key.evaluator[i][lane] = locator_times_syndromes(i);
}

void solve_each_lane(const KeyEquation& key) {
  for (std::size_t lane = 0; lane < key.lanes; ++lane) solve_one_lane(key, lane);
}

void compare_each_lane(std::size_t rows, const LaneRow* a, const LaneRow* b, u64* equal) {
  for (std::size_t r = 0; r < rows; ++r) {
    equal[r] = 0;
    for (std::size_t lane = 0; lane < kSolvedTogether; ++lane)
      equal[r] |= u64{a[r][lane] == b[r][lane]} << lane;
  }
}

}  // namespace

constinit const ReedSolomonTable ReedSolomonTable::kScalar{reference::transpose_bytes, solve_each_lane,
                                                           compare_each_lane};

}  // namespace argand
