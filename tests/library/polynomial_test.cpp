#include <NTL/GF2X.h>

#include "support.hpp"

namespace argand::polynomial_test {

using Words = std::vector<std::uint64_t>;

NTL::GF2X in_ntl(std::span<const std::uint64_t> words) {
  return NTL::GF2XFromBytes(reinterpret_cast<const unsigned char*>(words.data()),
                            static_cast<long>(words.size_bytes()));
}

Words times(const Words& a, const Words& b) {
  Words product(a.size() + b.size());
  polynomial_multiply(a, b, product);
  return product;
}

TEST(Polynomials, ProductsAreNtls) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t m = trial < 3 ? 4095 + trial : random() % 1500, n = trial % 3 == 2 ? random() % 700 : m;
    const auto a = random_bytes<std::uint64_t>(m, random()), b = random_bytes<std::uint64_t>(n, random());
    ASSERT_TRUE(in_ntl(times(a, b)) == in_ntl(a) * in_ntl(b)) << m << " by " << n << " words";
  }
}

TEST(Polynomials, DivisionIsNtls) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto a = random_bytes<std::uint64_t>(random() % 600, random());
    auto b = random_bytes<std::uint64_t>(1 + random() % (trial % 2 == 0 ? 10 : 400), random());
    b.back() = b.back() >> trial % 64 | 1;
    Words quotient(a.size()), remainder(b.size()), square(2 * a.size());
    polynomial_divide(a, b, quotient, remainder);
    ASSERT_TRUE(in_ntl(quotient) == in_ntl(a) / in_ntl(b) && in_ntl(remainder) == in_ntl(a) % in_ntl(b))
        << trial;
    polynomial_square(a, square);
    polynomial_multiply_mod(a, a, b, remainder);
    ASSERT_TRUE(in_ntl(square) == NTL::sqr(in_ntl(a)) && in_ntl(remainder) == in_ntl(square) % in_ntl(b))
        << trial;
    ASSERT_EQ(polynomial_degree(remainder), NTL::deg(in_ntl(remainder)));
  }
}

TEST(Polynomials, GreatestCommonDivisorsAreNtls) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const auto some = [&] {
      auto words = random_bytes<std::uint64_t>(1 + random() % (trial % 10 == 0 ? 200 : 6), random());
      if (random() % 4 == 0) std::fill(words.begin(), words.end(), 0);
      words.back() = words.back() >> random() % 64 | std::uint64_t{1} << random() % 64;
      return words;
    };
    const Words shared = some(), a = times(shared, some()), b = times(shared, some());
    Words divisor(std::max(a.size(), b.size()));
    polynomial_gcd(a, b, divisor);
    ASSERT_TRUE(in_ntl(divisor) == NTL::GCD(in_ntl(a), in_ntl(b))) << trial;
  }
}

TEST(Polynomials, ABatchOnThreadsIsEachAlone) {
  constexpr std::size_t kBatch = 601;
  const auto a = random_bytes<std::uint64_t>(20 * kBatch, 1), b = random_bytes<std::uint64_t>(7 * kBatch, 2);
  const auto modulus = random_bytes<std::uint64_t>(15, 3);
  Words products(27 * kBatch), reduced(15 * kBatch), divisors(a.size()), quotients(a.size()),
      rests(reduced.size());
  polynomial_multiply(a, b, products, kBatch, {.threads = 3});
  polynomial_multiply_mod(a, b, modulus, reduced, kBatch, {.threads = 3});
  polynomial_gcd(a, b, divisors, kBatch, {.threads = 3});
  polynomial_divide(a, modulus, quotients, rests, kBatch, {.threads = 3});
  for (std::size_t i = 0; i < kBatch; i += 20) {
    const auto row = [=](const Words& all) {
      return in_ntl(std::span(all).subspan(i * all.size() / kBatch, all.size() / kBatch));
    };
    ASSERT_TRUE(row(products) == row(a) * row(b) && row(reduced) == row(products) % in_ntl(modulus));
    ASSERT_TRUE(row(divisors) == NTL::GCD(row(a), row(b)) &&
                row(quotients) * in_ntl(modulus) + row(rests) == row(a));
  }
}

TEST(Polynomials, MisuseIsNamedAndWritesNothing) {
  Words a{1, 2, 3}, zero{0, 0}, out(6, 7), two(2, 7);
  const std::span all(out);
  EXPECT_ERROR(SizeError, polynomial_multiply(a, zero, out), "`out` has 6 elements, but needs 5");
  EXPECT_ERROR(SizeError, polynomial_multiply(a, a, out, 2),
               "`a` has 3 elements, which is no multiple of the 2");
  EXPECT_ERROR(OverlapError, polynomial_multiply(a, all.first(3), out), "`out` overlaps `b`");
  EXPECT_ERROR(OverlapError, polynomial_square(all.last(3), out), "`out` overlaps `a`");
  EXPECT_ERROR(ArgumentError, polynomial_divide(a, zero, all.first(3), two), "`divisor` is 0");
  EXPECT_ERROR(OverlapError, polynomial_divide(a, a, all.first(3), all.first(3)),
               "`remainder` overlaps `quotient`");
  EXPECT_ERROR(ArgumentError, polynomial_multiply_mod(a, a, {}, {}), "`modulus` is 0");
  EXPECT_EQ(out, Words(6, 7));
  EXPECT_EQ(polynomial_degree(zero), -1);
}

}  // namespace argand::polynomial_test
