#pragma once

#include <algorithm>
#include <cstring>

#include "cpu/dispatch.hpp"
#include "kernels/reed_solomon/plan.hpp"
#include "kernels/reed_solomon/reference.hpp"

namespace argand::reed_solomon {

using Plan = ReedSolomon::Plan;

/// Some frames with their words side by side: a row for each position, and in it lane `i * frames + f` for word
/// i of frame f. That is simply the transpose of the frames.
class Lanes {
 public:
  enum class Sums { symbols, elements };

  /// The frames that are taken together. Squares of 16 transpose fastest.
  static std::size_t most_frames(const Plan& plan) {
    return plan.interleave == 1 ? 64 : plan.interleave < 4 ? 32 : 16;
  }
  static std::size_t bytes_needed(const Plan& plan) {
    return (plan.n + plan.parity() + 1) * padded(most_frames(plan) * plan.interleave);
  }

  Lanes(const Plan& plan, std::size_t frames, std::byte* memory)
      : plan_(plan),
        frames_(frames),
        count_(frames * plan.interleave),
        sums_(reinterpret_cast<u8*>(memory)),
        symbols_(sums_ + plan.parity() * stride()) {}

  /// From one row of sums to the next.
  [[nodiscard]] std::size_t stride() const { return padded(count_); }
  [[nodiscard]] const u8* sums() const { return sums_; }

  /// Takes frames of `length` symbols a word, and makes a row of sums for each parity symbol.
  void sum(const u8* frames, std::size_t length, const std::vector<u8>& weights, Sums form) {
    if (count_ <= kMostOneByOne) return sum_one_by_one(frames, length, weights, form);
    const std::size_t frame_bytes = length * plan_.interleave;
    table_.transpose(frames_, frame_bytes, frames, frame_bytes, symbols_, frames_);
    // Whole vectors run on into the next row, and their spare lanes are ignored.
    std::memset(symbols_ + length * count_, 0, stride() - count_);
    std::array<const u8*, kMostRows> sources;
    std::array<u8*, kMostRows> outputs;
    for (std::size_t i = 0; i < length; ++i) sources[i] = symbols_ + i * count_;
    for (std::size_t i = 0; i < plan_.parity(); ++i) outputs[i] = sums_ + i * stride();
    const ByteMaps* const maps = form == Sums::symbols ? &plan_.to_symbols : &plan_.to_elements;
    sum_rows_(
        {{sources.data(), length}, {outputs.data(), plan_.parity()}, weights.data(), plan_.parity(), maps}, 0,
        stride());
  }

  /// Writes the sums as the ends of whole frames.
  void write_parity(u8* frames) {
    for (std::size_t i = 0; i < plan_.parity(); ++i)
      std::memcpy(symbols_ + i * count_, sums_ + i * stride(), count_);
    table_.transpose(plan_.parity() * plan_.interleave, frames_, symbols_, frames_,
                     frames + plan_.k * plan_.interleave, plan_.n * plan_.interleave);
  }

  /// A row that is nonzero in the lanes where any sum is.
  [[nodiscard]] const u8* any_sum() {
    for (std::size_t lane = 0; lane < count_; lane += sizeof(u64)) {
      u64 any = 0;
      for (std::size_t i = 0; i < plan_.parity(); ++i) {
        u64 sums = 0;
        std::memcpy(&sums, sums_ + i * stride() + lane, sizeof sums);
        any |= sums;
      }
      std::memcpy(symbols_ + lane, &any, sizeof any);
    }
    return symbols_;
  }

 private:
  static constexpr std::size_t kMostOneByOne = 10;

  /// With too few words for the lanes, the factors change places: a word's symbols weight the matrix's rows.
  void sum_one_by_one(const u8* frames, std::size_t length, const std::vector<u8>& weights, Sums form) {
    const std::size_t parity = plan_.parity(), frame_bytes = length * plan_.interleave;
    const bool is_dual = plan_.basis == ReedSolomon::Basis::dual;
    std::array<const u8*, kMostRows> sources;
    for (std::size_t i = 0; i < length; ++i) sources[i] = &weights[i * parity];
    u8 sums[kMostOneByOne][kMostRows];
    std::array<u8*, kMostOneByOne> outputs;
    std::copy_n(sums, plan_.interleave, outputs.begin());
    std::memset(sums_, 0, parity * stride());
    for (std::size_t f = 0; f < frames_; ++f) {
      const u8* elements = frames + f * frame_bytes;
      if (is_dual) {
        constexpr u8 kOne = 1;
        sum_rows_({{&elements, 1}, {&symbols_, 1}, &kOne, 0, &plan_.to_elements}, 0, frame_bytes);
        elements = symbols_;
      }
      sum_rows_({{sources.data(), length},
                 {outputs.data(), plan_.interleave},
                 elements,
                 plan_.interleave,
                 &plan_.field.products()},
                0, padded(parity));
      for (std::size_t i = 0; i < plan_.interleave; ++i) {
        if (is_dual && form == Sums::symbols)
          std::transform(sums[i], sums[i] + parity, sums[i], plan_.to_symbol);
        reference::transpose_bytes(1, parity, sums[i], 0, sums_ + i * frames_ + f, stride());
      }
    }
  }

  static std::size_t padded(std::size_t lanes) { return (lanes + 31) / 32 * 32; }

  const Plan& plan_;
  const ReedSolomonTable& table_ = cpu::active_table<ReedSolomonTable>();
  const decltype(FieldsTable::sum_rows) sum_rows_ = cpu::active_table<FieldsTable>().sum_rows;
  std::size_t frames_;
  std::size_t count_;
  u8* sums_;
  u8* symbols_;
};

}  // namespace argand::reed_solomon
