#include "kernels/reed_solomon/corrector.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/dispatch.hpp"

namespace argand::reed_solomon {

void Corrector::add(const Damaged& word, const u8* syndromes, std::size_t stride) {
  const std::size_t parity = plan_.parity(), lane = lanes_++;
  if (lane == 0) {
    // Idle lanes are computed too.
    std::memset(syndromes_, 0, parity * sizeof(LaneRow));
    std::memset(locator_, 0, (parity + 1) * sizeof(LaneRow));
    std::memset(erased_, 0, sizeof erased_);
  }
  words_[lane] = word;
  for (std::size_t i = 0; i < parity; ++i) syndromes_[i][lane] = syndromes[i * stride];
  start_locator(lane);
  if (lanes_ == kSolvedTogether) finish();
}

/// The product of 1 + X x over the erasures' locators X.
void Corrector::start_locator(std::size_t lane) {
  locator_[0][lane] = 1;
  const u8* const erasures = words_[lane].erasures;
  for (std::size_t position = 0; erasures != nullptr && position < plan_.n; ++position) {
    if (erasures[position * plan_.interleave] == 0) continue;
    const u8 locator = plan_.field.small_power(plan_.log_of_locator(position));
    const ByteMaps::Nibbles& times_locator = plan_.field.products().nibbles[locator];
    for (std::size_t i = ++erased_[lane]; i > 0; --i) locator_[i][lane] ^= times_locator(locator_[i - 1][lane]);
  }
}

void Corrector::evaluate(const LaneRow* terms, std::size_t first, std::size_t step, std::size_t count,
                         LaneRow* values) {
  const auto sum_rows = cpu::active_table<FieldsTable>().sum_rows;
  const ByteMaps* const products = &plan_.field.products();
  const u8* const powers = &plan_.root_powers[first * kMostRows];
  std::array<const u8*, kMostRows> sources;
  std::array<u8*, kMostRows> outputs;
  std::size_t used = 0;
  if (are_few()) {
    for (std::size_t i = first; i < count; i += step, ++used) sources[used] = powers + used * step * kMostRows;
    for (std::size_t lane = 0; lane < lanes_; ++lane) outputs[lane] = values[lane * kRowsInWord];
    sum_rows({{sources.data(), used}, {outputs.data(), lanes_}, terms[first], step * sizeof(LaneRow), products},
             0, kMostRows);
  } else {
    for (std::size_t i = first; i < count; i += step) sources[used++] = terms[i];
    for (std::size_t position = 0; position < plan_.n; ++position) outputs[position] = values[position];
    sum_rows({{sources.data(), used}, {outputs.data(), plan_.n}, powers, step * kMostRows, products}, 0,
             kSolvedTogether);
  }
}

void Corrector::finish() {
  if (lanes_ == 0) return;
  const auto& table = cpu::active_table<ReedSolomonTable>();
  const std::size_t most_terms = (plan_.parity() + *std::max_element(erased_, erased_ + lanes_)) / 2 + 1;
  std::memset(evaluator_, 0, most_terms * sizeof(LaneRow));
  const auto solve = lanes_ <= kMostSolvedAlone ? ReedSolomonTable::kScalar.solve : table.solve;
  solve({lanes_, plan_.parity(), most_terms, &plan_.field, syndromes_, erased_, locator_, earlier_, evaluator_,
         length_});
  const std::size_t terms = std::min<std::size_t>(most_terms, *std::max_element(length_, length_ + lanes_) + 1);
  evaluate(locator_, 0, 2, terms, even_part_);
  evaluate(locator_, 1, 2, terms, odd_part_);
  evaluate(evaluator_, 0, 1, terms - 1, numerators_);
  table.compare(are_few() ? lanes_ * kRowsInWord : plan_.n, even_part_, odd_part_, roots_.data());
  apply();
  lanes_ = 0;
}

void Corrector::apply() {
  const auto for_each_root = [&](u64 lanes, auto visit) {
    const bool by_word = are_few();
    for (std::size_t row = 0; row < (by_word ? lanes_ * kRowsInWord : plan_.n); ++row) {
      for (u64 left = roots_[row] & (by_word ? ~u64{0} : lanes); left != 0; left &= left - 1) {
        const auto column = static_cast<std::size_t>(std::countr_zero(left));
        const std::size_t lane = by_word ? row / kRowsInWord : column;
        const std::size_t position = by_word ? row % kRowsInWord * kSolvedTogether + column : row;
        if (position < plan_.n && (lanes >> lane & 1) != 0)
          visit(position, lane, numerators_[row][column], odd_part_[row][column]);
      }
    }
  };
  // A locator with all its roots among the positions describes the one word within reach.
  std::array<u8, kSolvedTogether> found{}, changed{};
  for_each_root(~u64{0} >> (64 - lanes_),
                [&](std::size_t /*position*/, std::size_t lane, auto...) { ++found[lane]; });
  u64 solved = 0;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const bool is_in_reach = 2 * std::size_t{length_[lane]} <= plan_.parity() + erased_[lane];
    solved |= u64{is_in_reach && found[lane] == length_[lane]} << lane;
  }

  const ByteField& field = plan_.field;
  for_each_root(solved, [&](std::size_t position, std::size_t lane, u8 numerator, u8 denominator) {
    // Forney's formula. An erased symbol may have been right all along.
    if (numerator == 0) return;
    ++changed[lane];
    if (position >= plan_.k) return;
    const u8 error = field.small_power(plan_.forney_logs[position] + field.log(numerator) + field.order() -
                                       field.log(denominator));
    words_[lane].data[position * plan_.interleave] ^= plan_.to_symbol(error);
  });
  for (std::size_t lane = 0; lane < lanes_; ++lane)
    *words_[lane].corrected = (solved >> lane & 1) != 0 ? changed[lane] : -1;
}

}  // namespace argand::reed_solomon
