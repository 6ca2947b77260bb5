// A field of up to 256 elements as tables, for the codes that are built on one.
#pragma once

#include <array>

#include "kernels/fields/table.hpp"

namespace argand {

/// Makes entry `index` of `maps` the linear map that takes bit i to `images[i]`.
inline void set_linear_map(ByteMaps& maps, std::size_t index, const std::array<u8, 8>& images) {
  ByteMaps::Nibbles& nibbles = maps.nibbles[index] = {};
  for (std::size_t bit = 0; bit < 4; ++bit) {
    for (std::size_t below = 0; below < std::size_t{1} << bit; ++below) {
      nibbles.of_low[below + (1 << bit)] = nibbles.of_low[below] ^ images[bit];
      nibbles.of_high[below + (1 << bit)] = nibbles.of_high[below] ^ images[bit + 4];
    }
  }
  maps.matrices[index] = 0;
  for (std::size_t bit = 0; bit < 64; ++bit)
    maps.matrices[index] |= u64{images[bit % 8] >> (7 - bit / 8) & 1U} << bit;
}

class ByteField {
 public:
  /// `polynomial` has a degree from 2 to 8. Unless `is_primitive`, nothing else may be used.
  explicit ByteField(unsigned polynomial) : degree_(ilog2(polynomial)), polynomial_(polynomial) {
    unsigned element = 1;
    for (std::size_t i = 0; i < powers_.size(); ++i) {
      powers_[i] = static_cast<u8>(element);
      if (i < order()) logs_[element] = static_cast<u8>(i);
      element = element << 1 ^ (element >> (degree_ - 1) != 0 ? polynomial : 0);
    }
    for (std::size_t factor = 0; factor <= order(); ++factor) {
      std::array<u8, 8> images{};
      for (int bit = 0; bit < degree_; ++bit) images[bit] = multiply(static_cast<u8>(factor), powers_[bit]);
      set_linear_map(products_, factor, images);
    }
  }

  /// Whether the powers of x are all the nonzero elements.
  [[nodiscard]] bool is_primitive() const { return powers_[order()] == 1 && logs_[1] == 0; }
  [[nodiscard]] int degree() const { return degree_; }
  /// How many nonzero elements there are.
  [[nodiscard]] std::size_t order() const { return (std::size_t{1} << degree_) - 1; }
  [[nodiscard]] Modulus<u8> modulus() const {
    const auto lower_terms = static_cast<u8>(polynomial_ << (8 - degree_));
    return {lower_terms, reference::reciprocal_of(lower_terms), 8 - degree_};
  }

  /// To the base x. It gives 0 for 0.
  [[nodiscard]] std::size_t log(std::size_t element) const { return logs_[element]; }
  /// x to any power.
  [[nodiscard]] u8 power(std::size_t exponent) const { return powers_[exponent % order()]; }
  /// The same with no division, for an exponent of at most `3 * order()`.
  [[nodiscard]] u8 small_power(std::size_t exponent) const { return powers_[exponent]; }
  [[nodiscard]] u8 multiply(u8 x, u8 y) const { return x == 0 || y == 0 ? 0 : powers_[log(x) + log(y)]; }

  /// Entry i multiplies by i.
  [[nodiscard]] const ByteMaps& products() const { return products_; }

 private:
  ByteMaps products_{};
  int degree_;
  unsigned polynomial_;
  std::array<u8, 256> logs_{};
  std::array<u8, 3 * 255 + 1> powers_{};
};

}  // namespace argand
