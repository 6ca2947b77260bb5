#pragma once

#include <array>

#include "simd/targets.hpp"

namespace argand {

struct LongPolynomialsTable {
  /// `a` and `b` have `n` words each, and `out` has twice as many.
  using Product = void (*)(const u64* a, const u64* b, u64* out, std::size_t n, u64* scratch);
  using Products = void (*)(const u64* a, const u64* b, u64* out, std::size_t n, std::size_t batch);

  static constexpr std::size_t kLongestShort = 16;
  static constexpr std::size_t scratch_words(std::size_t n) { return 16 * n; }

  /// By `n`, from 1. These need no scratch memory.
  std::array<Product, kLongestShort + 1> multiply_short;
  std::array<Products, kLongestShort + 1> multiply_many;
  Product multiply;
  /// `total += a * factor`, where `a` has `n` words, at least one, and `total` has one more.
  void (*add_multiple)(std::size_t n, const u64* a, u64 factor, u64* total);

  static const LongPolynomialsTable kScalar;
};
ARGAND_DECLARE_INSTALL(LongPolynomialsTable)

}  // namespace argand
