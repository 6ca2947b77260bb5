#pragma once

#include "kernels/fields/table.hpp"

namespace argand::reference {

inline u8 field_product(u8 x, ByteFactor factor, Modulus<u8> /*modulus*/) {
  const int low = x & 15;
  const int high = 16 + (x >> 4);
  return factor.of_low[low] ^ factor.of_high[low] ^ factor.of_low[high] ^ factor.of_high[high];
}

template <class Word>
constexpr FieldEntries<Word> field_entries() {
  return {[](std::size_t n, const Word* x, const Word* y, Word* out, const Modulus<Word>& modulus) {
            for (std::size_t i = 0; i < n; ++i) out[i] = field_product(x[i], y[i], modulus);
          },
          [](std::size_t n, const Word* x, Factor<Word> factor, Word* total, const Modulus<Word>& modulus) {
            for (std::size_t i = 0; i < n; ++i) total[i] = total[i] ^ field_product(x[i], factor, modulus);
          }};
}

inline void sum_rows(const RowSums& job, std::size_t begin, std::size_t end) {
  for (std::size_t row = 0; row < job.outputs.size(); ++row) {
    u8* const output = job.outputs[row];
    for (std::size_t i = begin; i < end; ++i) output[i] = 0;
    for (std::size_t s = 0; s < job.sources.size(); ++s) {
      const u8* const source = job.sources[s];
      const ByteMaps::Nibbles map = job.maps->nibbles[job.weights[s * job.weights_stride + row]];
      for (std::size_t i = begin; i < end; ++i) output[i] ^= map(source[i]);
    }
  }
}

}  // namespace argand::reference
