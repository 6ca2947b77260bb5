// Known answers, and properties against the standard library's arithmetic in long double. Neither shares a
// formula with the conformance oracle.
#include <rapidcheck.h>

#include <cmath>

#include "support.hpp"

namespace argand {
namespace {

using Exact = std::complex<long double>;

TEST(Values, ComplexArithmeticMatchesTheStandardLibrary) {
  EXPECT_TRUE(rc::check([](unsigned seed, std::uint8_t n) {
    const auto x = noise(n, seed);
    const auto y = noise(n, seed + 1);
    const auto z = noise(n, seed + 2);
    std::vector<cf32> out(n);
    const auto expect = [&](auto formula) {
      for (std::size_t i = 0; i < n; ++i) {
        const Exact exact = formula(Exact(x[i]), Exact(y[i]), Exact(z[i]));
        RC_ASSERT(std::abs(Exact(out[i]) - exact) <= 0x1p-21 * (std::abs(exact) + std::abs(x[i] * y[i])));
      }
    };
    multiply(x, y, out);
    expect([](Exact a, Exact b, Exact) { return a * b; });
    multiply_conj(x, y, out);
    expect([](Exact a, Exact b, Exact) { return a * std::conj(b); });
    divide(x, y, out);
    expect([](Exact a, Exact b, Exact) { return a / b; });
    multiply_add(x, y, z, out);
    expect([](Exact a, Exact b, Exact c) { return a * b + c; });
    multiply_subtract(x, y, z, out);
    expect([](Exact a, Exact b, Exact c) { return a * b - c; });
    scale(x, cf32(0.5, -2), out);
    expect([](Exact a, Exact, Exact) { return a * Exact(0.5, -2); });
  }));
}

TEST(Values, IntegersSurviveARoundTripThroughFloats) {
  EXPECT_TRUE(rc::check([](unsigned seed, std::uint8_t n) {
    const auto round_trip = [&]<class Sample>(Sample) {
      const auto x = random_bytes<Sample>(n, seed);
      std::vector<cf32> floats(n);
      std::vector<Sample> back(n);
      convert(x, floats);
      convert(floats, back);
      return back == x;
    };
    RC_ASSERT(round_trip(cu8{}) && round_trip(cs8{}) && round_trip(cs16{}) && round_trip(cs4{}) &&
              round_trip(cu4{}));
  }));
}

TEST(Values, TheSecondOperandIsConjugated) {
  const std::vector<cf32> x{{1, 2}};
  const std::vector<cf32> y{{3, 4}};
  EXPECT_EQ(dot_conj(x, y), cf32(11, 2));
  EXPECT_EQ(dot(x, y), cf32(-5, 10));
}

TEST(Values, MagnitudeAndDivisionHoldAtExtremeScales) {
  for (const float size : {1e-25F, 1e25F, 1e-38F, 6e37F}) {
    const std::vector<cf32> x{{3 * size, 4 * size}};
    std::vector<float> magnitude(1);
    std::vector<cf32> quotient(1);
    abs(x, magnitude);
    divide(x, std::vector<cf32>{{0, size}}, quotient);
    EXPECT_FLOAT_EQ(magnitude[0], 5 * size);
    EXPECT_FLOAT_EQ(quotient[0].real(), 4);
    EXPECT_FLOAT_EQ(quotient[0].imag(), -3);
  }
}

TEST(Values, DivisionAndMagnitudeHaveTheSpecialValuesOfC) {
  std::vector<cf32> quotient(3);
  divide(std::vector<cf32>{{1, -1}, {1, 1}, {0, 0}}, std::vector<cf32>{{0, 0}, {kInf, 1}, {0, 0}}, quotient);
  EXPECT_EQ(quotient[0], cf32(kInf, -kInf));
  EXPECT_EQ(quotient[1], cf32(0, 0));
  EXPECT_TRUE(std::isnan(quotient[2].real()));
  std::vector<float> magnitude(1);
  abs(std::vector<cf32>{{kNan, -kInf}}, magnitude);
  EXPECT_EQ(magnitude[0], kInf);
}

TEST(Values, FloatsRoundToEvenSaturateAndTurnNanIntoZero) {
  const std::vector<cf32> x{{0.5, 1.5}, {2.5, -2.5}, {3e9, -3e9}, {kNan, kInf}};
  const auto converted = [&]<class Sample>(Sample) {
    std::vector<Sample> out(x.size());
    convert(x, out, {0, 1});
    return out;
  };
  EXPECT_EQ(converted(cs32{}), (std::vector<cs32>{{0, 2}, {2, -2}, {INT32_MAX, INT32_MIN}, {0, INT32_MAX}}));
  EXPECT_EQ(converted(cs16{}), (std::vector<cs16>{{0, 2}, {2, -2}, {32767, -32768}, {0, 32767}}));
  EXPECT_EQ(converted(cs8{}), (std::vector<cs8>{{0, 2}, {2, -2}, {127, -128}, {0, 127}}));
  EXPECT_EQ(converted(cu8{}), (std::vector<cu8>{{0, 2}, {2, 0}, {255, 0}, {0, 255}}));
  EXPECT_EQ(converted(cs4{}), (std::vector<cs4>{{0x02}, {0x2E}, {0x78}, {0x07}}));
}

TEST(Values, DefaultScalings) {
  const auto converted = [](auto sample) {
    cf32 out;
    convert(std::span(&sample, 1), std::span(&out, 1));
    return out;
  };
  EXPECT_EQ(converted(cu8{0, 128}), cf32(-127.5 / 128, 0.5 / 128));
  EXPECT_EQ(converted(cs8{-128, 64}), cf32(-1, 0.5));
  EXPECT_EQ(converted(cs16{-32768, 8192}), cf32(-1, 0.25));
  EXPECT_EQ(converted(cs32{INT32_MIN, 1 << 30}), cf32(-1, 0.5));
  EXPECT_EQ(converted(cs4{0x84}), cf32(-1, 0.5));
  EXPECT_EQ(converted(cu4{0x84}), cf32(0, -0.5));
}

TEST(Values, ByteSwap) {
  std::vector<std::uint32_t> words{0x01020304};
  byte_swap(words, words);
  EXPECT_EQ(words[0], 0x04030201U);
}

TEST(Values, TheFirstExtremeOrTheFirstNanWinsAcrossRuns) {
  std::vector<float> x(200'000);
  x[70'001] = x[70'008] = x[150'000] = 2;
  x[99'999] = x[199'999] = -2;
  for (const unsigned threads : {1, 2}) {
    EXPECT_EQ(argmax(x, {threads}), 70'001U);
    EXPECT_EQ(argmin(x, {threads}), 99'999U);
  }
  x[120'000] = x[180'000] = kNan;
  EXPECT_EQ(argmax(x), 120'000U);
  EXPECT_EQ(argmin(x), 120'000U);
  EXPECT_TRUE(std::isnan(max(x)));
}

TEST(Values, VarianceSurvivesALargeMean) {
  std::vector<float> x(100'000, 1e6F);
  for (std::size_t i = 0; i < x.size(); i += 2) x[i] += 0.125F;
  EXPECT_FLOAT_EQ(variance(x), 0.0625F * 0.0625F);
  EXPECT_EQ(variance(std::vector<double>(100'000, 0.1)), 0);
}

TEST(Values, ASumMayPassBeyondTheFloatRangeOnItsWay) {
  std::vector<float> x(1000, 3e38F);
  EXPECT_FLOAT_EQ(mean(x), 3e38F);
  EXPECT_EQ(sum(x), kInf);
}

TEST(Values, ProductsThatUnderflowStillCount) {
  const std::vector<float> x(1 << 20, 1e-23F);
  EXPECT_NEAR(dot(x, x), 0x1p20 * 1e-46, 2e-45);
}

TEST(Values, TermsThatEachRoundAwayStillCount) {
  // Each small term is half a unit in the last place of a large one, which is the worst case for the bound.
  std::vector<float> x(30'000, 0x1p-24F);
  std::fill_n(x.begin(), 4, 1.0F);
  EXPECT_NEAR(sum(x), 4 + 29'996 * 0x1p-24, 4e-6);
}

}  // namespace
}  // namespace argand
