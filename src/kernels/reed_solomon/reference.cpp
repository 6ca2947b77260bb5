#include "kernels/reed_solomon/reference.hpp"

#include <algorithm>
#include <utility>

namespace argand {
namespace {

/// One lane may divide, so each step changes only the terms that it must.
void solve_one_lane(const KeyEquation& key, std::size_t lane) {
  const ByteField& field = *key.field;
  const std::size_t erased = key.erased[lane];
  std::array<u8, 256> locator{}, earlier{};
  for (std::size_t i = 0; i <= erased; ++i) earlier[i] = locator[i] = key.locator[i][lane];
  // `earlier` is the locator from before the length grew, `gap` steps ago, at a discrepancy of `scale`.
  std::size_t length = erased, earlier_length = erased, gap = 1;
  u8 scale = 1;
  const auto locator_times_syndromes = [&](std::size_t power) {
    u8 sum = 0;
    for (std::size_t i = 0; i <= std::min(power, length); ++i)
      sum ^= field.products().nibbles[locator[i]](key.syndromes[power - i][lane]);
    return sum;
  };
  for (std::size_t step = erased; step < key.parity; ++step, ++gap) {
    const u8 discrepancy = locator_times_syndromes(step);
    if (discrepancy == 0) continue;
    const auto& times_ratio =
        field.products().nibbles[field.small_power(field.log(discrepancy) + field.order() - field.log(scale))];
    const std::array<u8, 256> before = locator;
    for (std::size_t i = 0; i <= earlier_length; ++i) locator[i + gap] ^= times_ratio(earlier[i]);
    if (2 * length > step + erased) continue;
    earlier = before;
    earlier_length = std::exchange(length, step + 1 + erased - length);
    scale = discrepancy;
    gap = 0;
  }
  key.length[lane] = static_cast<u8>(length);
  for (std::size_t i = 0; i < key.terms; ++i) key.locator[i][lane] = locator[i];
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
