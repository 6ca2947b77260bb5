// Karatsuba's method on single words, with no special instruction.
#include <algorithm>

#include "kernels/long_polynomials/table.hpp"

namespace argand {
namespace {

void add_word_multiple(std::size_t n, const u64* a, u64 factor, u64* total) {
  for (std::size_t i = 0; i < n; ++i) {
    const u128 product = clmul(a[i], factor);
    total[i] ^= product.low;
    total[i + 1] ^= product.high;
  }
}

void karatsuba_on_words(const u64* a, const u64* b, u64* out, std::size_t n, u64* scratch) {
  if (n == 1) {
    out[0] = out[1] = 0;
    return add_word_multiple(1, a, *b, out);
  }
  const std::size_t rest = n / 2, half = n - rest;
  u64 *const a_sum = scratch, *const b_sum = a_sum + half, *const middle = b_sum + half;
  for (std::size_t i = 0; i < half; ++i) {
    a_sum[i] = a[i] ^ (i < rest ? a[half + i] : 0);
    b_sum[i] = b[i] ^ (i < rest ? b[half + i] : 0);
  }
  karatsuba_on_words(a_sum, b_sum, middle, half, middle + 2 * half);
  karatsuba_on_words(a, b, out, half, middle + 2 * half);
  karatsuba_on_words(a + half, b + half, out + 2 * half, rest, middle + 2 * half);
  for (std::size_t i = 0; i < n; ++i) middle[i] ^= out[i] ^ (i < 2 * rest ? out[2 * half + i] : 0);
  for (std::size_t i = 0; i < n; ++i) out[half + i] ^= middle[i];
}

void karatsuba_on_few_words(const u64* a, const u64* b, u64* out, std::size_t n, u64* /*scratch*/) {
  std::array<u64, LongPolynomialsTable::scratch_words(LongPolynomialsTable::kLongestShort)> scratch;
  karatsuba_on_words(a, b, out, n, scratch.data());
}

void karatsuba_on_each(const u64* a, const u64* b, u64* out, std::size_t n, std::size_t batch) {
  for (std::size_t i = 0; i < batch; ++i)
    karatsuba_on_few_words(a + i * n, b + i * n, out + 2 * i * n, n, nullptr);
}

}  // namespace

constinit const LongPolynomialsTable LongPolynomialsTable::kScalar = [] {
  LongPolynomialsTable table{{}, {}, karatsuba_on_words, add_word_multiple};
  table.multiply_short.fill(karatsuba_on_few_words);
  table.multiply_many.fill(karatsuba_on_each);
  return table;
}();

}  // namespace argand
