#include <NTL/GF2X.h>
#include <NTL/GF2XFactoring.h>
#include <rapidcheck.h>

#include "support.hpp"

namespace argand {
namespace {

using Bytes = std::vector<std::uint8_t>;

template <class Word>
NTL::GF2X polynomial(Word word) {
  return NTL::GF2XFromBytes(reinterpret_cast<const unsigned char*>(&word), sizeof word);
}

NTL::GF2X modulus_of(const BinaryField& field) {
  return polynomial(field.lower_terms()) + NTL::GF2X(NTL::INIT_MONO, field.degree());
}

BinaryField some_field(int degree, std::mt19937_64& random) {
  while (true) {
    const BinaryField field(degree,
                            degree == 128 ? u128{random() | 1, random()} : u128{random() >> (64 - degree), 0});
    if (NTL::IterIrredTest(modulus_of(field)) != 0) return field;
  }
}

TEST(Field, KnownProducts) {
  EXPECT_EQ(BinaryField(0x11B).multiply(0x57, 0x83), 0xC1U);
  EXPECT_EQ(BinaryField(0x11B).inverse(0x53), 0xCAU);
  EXPECT_EQ(BinaryField(0x100400007).multiply(0xDEADBEEF, 0x12345679), 0x41B913BEU);
  EXPECT_EQ(BinaryField(64, 0x1B).multiply(std::uint64_t{1} << 63, 2), 0x1BU);
  EXPECT_EQ(BinaryField(128, 0x87).square(u128{0, 1}), (u128{0x87, 0}));
}

TEST(Field, IrreducibilityAgreesWithNtl) {
  const auto expect_agreement = [](const BinaryField& field) {
    ASSERT_EQ(field.is_irreducible(), NTL::IterIrredTest(modulus_of(field)) != 0) << modulus_of(field);
  };
  for (std::uint64_t bits = 2; bits < 1 << 13; ++bits) expect_agreement(BinaryField(bits));
  std::mt19937_64 random(1);
  for (const int degree : {15, 16, 30, 32, 64}) {
    // Two factors of half the degree pass the first part of Rabin's test.
    const auto half = [&] {
      return static_cast<std::uint64_t>(some_field(degree / 2, random).lower_terms().low | std::uint64_t{1}
                                                                                               << degree / 2);
    };
    const std::uint64_t product = clmul(half(), half()).low;
    expect_agreement(degree == 64 ? BinaryField(64, product) : BinaryField(product));
    expect_agreement(some_field(degree, random));
  }
  for (int i = 0; i < 300; ++i) expect_agreement(BinaryField(128, u128{random() | 1, random()}));
  expect_agreement(some_field(128, random));
}

template <class Word>
void expect_ntl_results(int degree) {
  std::mt19937_64 random(static_cast<unsigned>(degree));
  const BinaryField field = some_field(degree, random);
  const NTL::GF2XModulus modulus(modulus_of(field));
  auto x = random_bytes<Word>(70, random());
  auto y = random_bytes<Word>(70, random());
  if constexpr (std::is_integral_v<Word>) {
    for (auto* words : {&x, &y}) {
      for (Word& word : *words) word = static_cast<Word>(word >> (8 * sizeof(Word) - degree));
    }
  }
  const std::uint64_t exponent = random();
  std::vector<Word> products(70);
  std::vector<Word> quotients(70);
  std::vector<Word> powers(70);
  field.multiply(x, y, products);
  field.divide(x, y, quotients);
  field.power(x, exponent, powers);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const NTL::GF2X a = polynomial(x[i]);
    const NTL::GF2X b = polynomial(y[i]);
    ASSERT_EQ(polynomial(products[i]), NTL::MulMod(a, b, modulus)) << degree;
    ASSERT_EQ(polynomial(quotients[i]),
              NTL::IsZero(b) != 0 ? b : NTL::MulMod(a, NTL::InvMod(b, modulus), modulus))
        << degree;
    ASSERT_EQ(polynomial(powers[i]), NTL::PowerMod(a, NTL::conv<NTL::ZZ>(exponent), modulus)) << degree;
  }
}

TEST(Field, EveryDegreeAgreesWithNtl) {
  for (int degree = 1; degree <= 64; ++degree) {
    if (degree <= 8) expect_ntl_results<std::uint8_t>(degree);
    if (degree <= 16) expect_ntl_results<std::uint16_t>(degree);
    if (degree <= 32) expect_ntl_results<std::uint32_t>(degree);
    expect_ntl_results<std::uint64_t>(degree);
  }
  expect_ntl_results<u128>(128);
}

TEST(Field, Axioms) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    std::mt19937_64 random(seed);
    const int degree = static_cast<int>(random() % 64) + 1;
    const BinaryField field = some_field(degree, random);
    const std::uint64_t a = random() >> (64 - degree);
    const std::uint64_t b = random() >> (64 - degree);
    const std::uint64_t c = random() >> (64 - degree);
    RC_ASSERT(field.multiply(a, b) == field.multiply(b, a));
    RC_ASSERT(field.multiply(field.multiply(a, b), c) == field.multiply(a, field.multiply(b, c)));
    RC_ASSERT(field.multiply(a, b ^ c) == (field.multiply(a, b) ^ field.multiply(a, c)));
    RC_ASSERT(field.multiply(a, 1) == a);
    RC_PRE(a != 0);
    RC_ASSERT(field.multiply(a, field.inverse(a)) == 1U);
    RC_ASSERT(field.power(a, ~std::uint64_t{0} >> (64 - degree)) == 1U);
  }));
}

TEST(Field, ZeroHasDocumentedValues) {
  const BinaryField field(0x11B);
  EXPECT_EQ(field.inverse(0), 0U);
  EXPECT_EQ(field.divide(7, 0), 0U);
  EXPECT_EQ(field.power(0, 0), 1U);
}

TEST(Field, ThreadsChangeNothing) {
  const BinaryField field(0x1100B);
  const auto x = random_bytes<std::uint16_t>(300'001);
  std::vector<std::uint16_t> once(x.size());
  std::vector<std::uint16_t> again(x.size());
  field.inverse(x, once);
  field.inverse(x, again, {.threads = 3});
  EXPECT_TRUE(once == again);
}

TEST(Field, Misuse) {
  const BinaryField sixteen(0x13);
  const Bytes inside{1, 2, 15};
  const Bytes outside{1, 16, 3};
  Bytes out{7, 7, 7};
  Bytes bad_total = outside;
  EXPECT_ERROR(ArgumentError, sixteen.multiply(inside, outside, out), "`y[1]` is 16, which is outside GF(2^4)");
  EXPECT_ERROR(ArgumentError, sixteen.multiply_accumulate(inside, 16, out), "`factor`");
  EXPECT_ERROR(ArgumentError, sixteen.multiply_accumulate(inside, 2, bad_total), "`total[1]`");
  EXPECT_ERROR(ArgumentError, BinaryField(0x15).inverse(inside, out), "reducible");
  EXPECT_ERROR(ArgumentError, BinaryField(0x15).divide(inside, inside, out), "reducible");
  EXPECT_ERROR(ArgumentError, BinaryField(0x1100B).square(inside, out), "8-bit words");
  EXPECT_ERROR(ArgumentError, static_cast<void>(sixteen.square(u128{})), "128-bit words");
  EXPECT_ERROR(SizeError, sixteen.square(Bytes(2), out), "`out` has 3");
  EXPECT_ERROR(OverlapError, sixteen.square(std::span(out).first(2), std::span(out).last(2)), "overlaps");
  EXPECT_EQ(out, Bytes(3, 7));
  EXPECT_ERROR(ArgumentError, BinaryField(1), "degree");
  EXPECT_ERROR(ArgumentError, BinaryField(65, 1), "`degree`");
  EXPECT_ERROR(ArgumentError, BinaryField(8, 0x11B), "`lower_terms`");
}

}  // namespace
}  // namespace argand
