// Long polynomials against the schoolbook's product, and through the identities that define the rest.
#include <algorithm>
#include <utility>

#include "argand/device.hpp"
#include "argand/polynomial.hpp"
#include "argand/word.hpp"
#include "conformance/bit_oracles.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace long_polynomial_checks {

using Polynomial = std::vector<u64>;

Polynomial random_words(std::size_t n, std::mt19937_64& random) {
  Polynomial words(n);
  std::generate(words.begin(), words.end(), std::ref(random));
  return words;
}

Polynomial schoolbook(std::span<const u64> a, std::span<const u64> b) {
  Polynomial product(a.size() + b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      const u128 term = clmul(a[i], b[j]);
      product[i + j] ^= term.low;
      product[i + j + 1] ^= term.high;
    }
  }
  return product;
}

bool same(Polynomial a, Polynomial b) {
  a.resize(std::max(a.size(), b.size()));
  b.resize(a.size());
  return a == b;
}

void check_products(std::mt19937_64& random) {
  constexpr std::size_t kLongest = 523;
  const GuardedMemory first(8 * kLongest), second(8 * kLongest), result(16 * kLongest);
  const auto check = [&](std::size_t m, std::size_t n) {
    const bool at_end = (m + n) % 8 != 6;
    const auto a = first.array<u64>(m, at_end), b = second.array<u64>(n, at_end);
    const auto out = result.array<u64>(m + n, at_end);
    for (const auto words : {a, b, out}) std::generate(words.begin(), words.end(), std::ref(random));
    polynomial_multiply(a, b, out);
    require_at(std::ranges::equal(out, schoolbook(a, b)), "a product with " + std::to_string(m) + " words", n);
    if (m != n || n > 40) return;
    polynomial_square(a, out);
    require_at(std::ranges::equal(out, schoolbook(a, a)), "a square", n);
  };
  for (const std::size_t n : lengths(86, {157, 160, 163, 330, kLongest})) check(n, n);
  for (const std::size_t n : lengths(20, {45, 131})) {
    for (const std::size_t m : {0, 1, 3, 4, 7, 19}) n % 2 == 0 ? check(m, n) : check(n, m);
  }
}

void check_batches(std::mt19937_64& random) {
  constexpr std::size_t kBatch = 8;
  for (const std::size_t n : lengths(17, {})) {
    const std::size_t batch = kBatch - n % 3;
    const GuardedMemory first(8 * kBatch * n + 1), second(8 * kBatch * n + 1), result(16 * kBatch * n + 1);
    const auto a = first.array<u64>(batch * n, true), b = second.array<u64>(batch * n, true);
    const auto out = result.array<u64>(2 * batch * n, true);
    for (const auto words : {a, b, out}) std::generate(words.begin(), words.end(), std::ref(random));
    polynomial_multiply(a, b, out, batch);
    for (std::size_t i = 0; i < batch; ++i)
      require_at(std::ranges::equal(out.subspan(2 * i * n, 2 * n),
                                    schoolbook(a.subspan(i * n, n), b.subspan(i * n, n))),
                 "a batch of products", n);
  }
}

void check_division(std::mt19937_64& random) {
  for (int trial = 0; trial < 150; ++trial) {
    const Polynomial a = random_words(random() % 50, random);
    Polynomial divisor = random_words(1 + random() % (trial % 2 == 0 ? 3 : 30), random);
    divisor.back() = (divisor.back() | u64{1} << 63) >> trial % 64;
    divisor.resize(divisor.size() + trial % 3);
    Polynomial quotient(a.size(), 1), remainder(divisor.size(), 1);
    polynomial_divide(a, divisor, quotient, remainder);
    Polynomial whole = schoolbook(quotient, divisor);
    for (std::size_t i = 0; i < remainder.size(); ++i) whole[i] ^= remainder[i];
    require_at(same(whole, a) && polynomial_degree(remainder) < polynomial_degree(divisor), "a division",
               a.size());

    const Polynomial b = random_words(random() % 9, random), product = schoolbook(a, b);
    Polynomial reduced(divisor.size(), 1);
    quotient.resize(product.size());
    polynomial_divide(product, divisor, quotient, remainder);
    polynomial_multiply_mod(a, b, divisor, reduced);
    require_at(reduced == remainder, "a modular product", a.size());
  }
}

/// Euclid's algorithm run backwards, from a known divisor and 0.
void check_divisors(std::mt19937_64& random) {
  for (std::size_t steps = 0; steps < 30; ++steps) {
    Polynomial expected = random_words(1 + random() % 4, random), a = expected, b;
    a[0] = expected[0] <<= steps;
    for (std::size_t step = 0; step < steps; ++step) {
      Polynomial next = schoolbook(a, Polynomial(step + 1 == steps ? steps : 1, random() >> random() % 64));
      for (std::size_t i = 0; i < b.size(); ++i) next[i] ^= b[i];
      b = std::exchange(a, next);
    }
    if (steps % 2 == 0) std::swap(a, b);
    Polynomial divisor(std::max(a.size(), b.size()), 1);
    polynomial_gcd(a, b, divisor);
    require_at(same(divisor, expected), "a greatest common divisor", divisor.size());
  }
}

void check() {
  std::mt19937_64 random(1);
  check_products(random);
  check_batches(random);
  check_division(random);
  check_divisors(random);
}

void check_on(const Device& device) {
  std::mt19937_64 random(1);
  constexpr std::size_t kBatch = 7;
  for (const auto& [m, n] : {std::pair<std::size_t, std::size_t>{1, 1}, {0, 2}, {4, 4}, {9, 2}, {3, 14}}) {
    const Polynomial a = random_words(kBatch * m, random), b = random_words(kBatch * n, random);
    Polynomial expected(a.size() + b.size()), got(expected.size(), 1);
    polynomial_multiply(a, b, expected, kBatch);
    polynomial_multiply(a, b, got, kBatch, {.device = &device});
    require_at(got == expected, "a batch of products from the host", n);
    DeviceArray<u64> there(device, b), products(device, Polynomial(got.size(), 1));
    polynomial_multiply(a, there, products, kBatch);
    require_at(products.to_host() == expected, "a batch of products on the device", n);
    expected.resize(2 * b.size());
    got.resize(2 * b.size());
    polynomial_square(b, expected);
    polynomial_square(there, got);
    require_at(got == expected, "a square", n);
  }
}

}  // namespace long_polynomial_checks

std::vector<IrregularKernel> long_polynomials_checks() {
  return {{"polynomial_multiply", "products, squares, division and gcd in GF(2)[x], at any length",
           "polynomials.md", long_polynomial_checks::check, long_polynomial_checks::check_on}};
}

}  // namespace argand::conformance
