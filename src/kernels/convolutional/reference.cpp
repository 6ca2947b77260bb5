#include <algorithm>

#include "kernels/convolutional/table.hpp"

namespace argand {
namespace {

void advance_each_state(const Trellis& trellis, const i8* soft, std::size_t steps, i16* metrics,
                        u8* decisions) {
  const std::size_t states = trellis.states(), symbols = trellis.symbols_in_step;
  for (; steps > 0; --steps, soft += symbols, decisions += states / 8) {
    std::array<int, 1 << Trellis::kMostMemory> next{};
    std::fill_n(decisions, states / 8, 0);
    for (std::size_t state = 0; state < states; ++state) {
      const std::size_t butterfly = state / 2;
      int by_low = metrics[butterfly], by_high = metrics[butterfly + states / 2];
      for (std::size_t j = 0; j < symbols; ++j) {
        by_low += soft[j] * trellis.sent[Trellis::kLowToEven + state % 2][j / 2][2 * butterfly + j % 2];
        by_high += soft[j] * trellis.sent[Trellis::kHighToEven + state % 2][j / 2][2 * butterfly + j % 2];
      }
      next[state] = std::max(by_low, by_high);
      decisions[state / 8] |= static_cast<u8>((by_high > by_low ? 1 : 0) << state % 8);
    }
    for (std::size_t state = 0; state < states; ++state)
      metrics[state] = static_cast<i16>(next[state] - next[0]);
  }
}

void spread_each_symbol(std::size_t blocks, const i8* soft, const u16* starts, std::size_t starts_stride,
                        const u8* picks, i8* out) {
  for (std::size_t i = 0; i < 16 * blocks; ++i)
    out[i] = picks[i] == ConvolutionalTable::kNotSent
                 ? i8{0}
                 : soft[starts[i / 16 * starts_stride] - starts[0] + picks[i]];
}

void encode_each_bit(std::size_t n, const u8* bits, const TapsByLag& taps, std::size_t polynomials, u8 inverted,
                     u8* symbols) {
  for (std::size_t t = 0; t < n; ++t) {
    u8 sent = inverted;
    for (std::size_t lag = 0; lag < taps.size(); ++lag) sent ^= *(bits + t - lag) != 0 ? taps[lag] : 0;
    for (std::size_t j = 0; j < polynomials; ++j) *symbols++ = sent >> j & 1;
  }
}

}  // namespace

constinit const ConvolutionalTable ConvolutionalTable::kScalar = [] {
  ConvolutionalTable table{{}, spread_each_symbol, encode_each_bit};
  for (auto& entries : table.advance)
    entries[0][0] = entries[0][1] = entries[1][0] = entries[1][1] = advance_each_state;
  return table;
}();

}  // namespace argand
