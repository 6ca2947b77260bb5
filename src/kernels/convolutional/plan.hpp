// A code's trellis and puncturing. A step is one bit and its symbols, and a position counts steps.
#pragma once

#include <vector>

#include "argand/convolutional_code.hpp"
#include "kernels/convolutional/table.hpp"

namespace argand {

class ConvolutionalCode::Plan {
 public:
  static constexpr std::size_t kLongestPeriod = 1024;
  static constexpr std::size_t kMostPolynomials = 4;

  /// It checks the parameters.
  Plan(int length, std::vector<unsigned> generators, std::vector<u8> pattern, unsigned inversions);

  [[nodiscard]] std::size_t tail() const { return static_cast<std::size_t>(constraint) - 1; }
  /// Of the puncturing, repeated to make it long enough for a vector loop.
  [[nodiscard]] std::size_t period() const { return sent_before.size() - 1; }
  /// The symbols that those steps send, and the whole steps that those symbols complete.
  [[nodiscard]] std::size_t symbols_in(u64 position, std::size_t steps) const;
  [[nodiscard]] std::size_t steps_in(u64 position, std::size_t symbols) const;

  /// Returns the end of the symbols.
  u8* encode(std::span<const u8> bits, ConvolutionalEncoder::State& state, u8* symbols) const;
  u8* encode_tail(ConvolutionalEncoder::State& state, u8* symbols) const;

  const int constraint;
  const std::vector<unsigned> polynomials;
  const std::vector<u8> puncturing;
  const unsigned inverted;

  Trellis trellis{};
  TapsByLag taps{};
  /// By step of the period, and one more.
  std::vector<u16> sent_before;
  /// For each symbol that a period sends, its place among all its symbols, and among the trellis's padded ones.
  std::vector<u16> encoder_places, decoder_places;
  /// The inverse of `decoder_places`, for the table's `spread`.
  std::vector<u8> picks;

 private:
  void check_polynomials() const;
  void check_puncturing() const;
  void make_trellis();
  void make_places();
};

}  // namespace argand
