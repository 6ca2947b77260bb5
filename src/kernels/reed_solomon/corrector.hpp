// Corrects the words whose syndromes aren't all zero. It gathers them until they fill the lanes, so that a few
// among many clean ones cost little.
#pragma once

#include <array>

#include "kernels/reed_solomon/plan.hpp"
#include "kernels/reed_solomon/table.hpp"

namespace argand::reed_solomon {

/// Where a word's symbols lie, `interleave` apart.
struct Damaged {
  u8* data;            ///< As it came.
  const u8* erasures;  ///< Null if it has none.
  std::int32_t* corrected;
};

/// It takes about 130 KiB, and touches only what the code needs.
class Corrector {
 public:
  explicit Corrector(const ReedSolomon::Plan& plan) : plan_(plan) {}

  /// The word has no more erasures than parity symbols. Its results are written by this call or a later one.
  void add(const Damaged& word, const u8* syndromes, std::size_t stride);
  void finish();

 private:
  /// Fewer words than fill the lanes are faster with their positions in the lanes, each in rows of its own.
  static constexpr std::size_t kMostByWord = 40;
  static constexpr std::size_t kRowsInWord = kMostRows / kSolvedTogether;
  static constexpr std::size_t kMostSolvedAlone = 5;

  [[nodiscard]] bool are_few() const { return lanes_ <= kMostByWord; }
  void start_locator(std::size_t lane);
  /// Sums every `step`th of the `terms`, from `first` on, at each position's root.
  void evaluate(const LaneRow* terms, std::size_t first, std::size_t step, std::size_t count, LaneRow* values);
  void apply();

  const ReedSolomon::Plan& plan_;
  std::size_t lanes_ = 0;
  std::array<Damaged, kSolvedTogether> words_;
  alignas(64) LaneRow erased_, length_;
  LaneRow syndromes_[kMostRows], locator_[kMostRows], earlier_[kMostRows], evaluator_[kMostRows];
  /// At each position. The locator has a root where its even and odd parts are equal.
  LaneRow even_part_[kMostRows], odd_part_[kMostRows], numerators_[kMostRows];
  std::array<u64, kMostRows> roots_;
};

}  // namespace argand::reed_solomon
