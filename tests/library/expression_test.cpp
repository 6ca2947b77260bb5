#include <algorithm>
#include <cstring>
#include <functional>

#include "support.hpp"

namespace argand::expression_test {

const Term x = input<cf32>("x");
const Term y = input<cf32>("y");
const Term r = input<float>("r");
const Term g = parameter<float>("g");
const std::vector<Term> kVariables{x, y, r, g, input<cf64>("z"), input<cu8>("s"), input<std::uint32_t>("w")};

std::vector<float> reals(std::size_t n, unsigned seed = 3) {
  std::vector<float> parts(n);
  real(noise(n, seed), parts);
  return parts;
}

/// The kernels that the text compiles to.
std::string kernels_of(const std::string& text) {
  std::istringstream lines(Expression(text, kVariables).describe());
  std::string names;
  for (std::string line; std::getline(lines, line) && !line.starts_with("return");) {
    const std::size_t start = line.find("= ") + 2;
    names += (names.empty() ? "" : " ") + line.substr(start, line.find('(') - start);
  }
  return names;
}

TEST(Expression, OperatorsAndTextGiveTheChainsResultAtAnyLength) {
  const Expression written(max(abs2(x * conj(y))));
  const Expression parsed("max(abs2(x * conj(y)))", {x, y});
  EXPECT_EQ(written.describe(), parsed.describe());
  for (const std::size_t n : {1, 31, 255, 256, 257, 1000, 32768, 32769, 200'001}) {
    const auto a = noise(n, 1);
    const auto b = noise(n, 2);
    double exact = 0;
    for (std::size_t i = 0; i < n; ++i) exact = std::max(exact, std::norm(cf64(a[i]) * std::conj(cf64(b[i]))));
    EXPECT_NEAR(written.run({{"x", a}, {"y", b}}).get<float>(), exact, 1e-6 * exact);
    EXPECT_EQ(parsed.run({{"y", b}, {"x", a}}).get<float>(), written.run({{"x", a}, {"y", b}}).get<float>());
  }
}

TEST(Expression, FusesAndShares) {
  const std::pair<const char*, const char*> cases[] = {{"x * conj(y)", "multiply_conj"},
                                                       {"conj(y) * x", "multiply_conj"},
                                                       {"x * y + x", "multiply_add"},
                                                       {"y + 2j * x", "axpy"},
                                                       {"y + g * x", "scale add"},
                                                       {"w & (1 | 2)", "bit_and"},
                                                       {"z * atan(log2(8))", "scale"},
                                                       {"cf32(r)", "interleave"},
                                                       {"r * r - r", "multiply_subtract"},
                                                       {"sum(x * conj(y))", "dot_conj"},
                                                       {"sum(r * x)", "dot"},
                                                       {"abs(x) ** 2", "abs2"},
                                                       {"abs(r) ** 2", "abs multiply"},
                                                       {"1 / sqrt(r)", "rsqrt"},
                                                       {"10 * log10(abs2(x))", "power_db"},
                                                       {"20 * log10(abs(s))", "convert power_db"},
                                                       {"r * x", "multiply"},
                                                       {"atan2(imag(x), real(x))", "arg"},
                                                       {"r * (2 * pi / sqrt(3))", "scale"},
                                                       {"r * 2 + 1", "multiply_add"},
                                                       {"r * r + x", "multiply add"},
                                                       {"abs(x) + abs(x), abs(x)", "abs add"},
                                                       {"unused = sin(r); -r", "scale"},
                                                       {"power_stats(s)", "power_stats"}};
  for (const auto& [text, kernels] : cases) {
    EXPECT_EQ(kernels_of(text), kernels) << text;
  }
}

/// A random formula of x, r and g, with its value in double precision and the size of its terms.
struct Formula {
  std::string text;
  std::function<std::pair<cf64, double>(cf64, double, double)> value;
};

Formula random_formula(std::mt19937& random, int depth) {
  using Sized = std::pair<cf64, double>;
  const auto leaf = [](const char* text, auto pick) {
    return Formula{text, [=](cf64 a, double b, double c) {
                     return Sized{pick(a, b, c), std::abs(pick(a, b, c))};
                   }};
  };
  if (depth == 0) {
    const Formula leaves[] = {leaf("x", [](cf64 a, double, double) { return a; }),
                              leaf("r", [](cf64, double b, double) { return b; }),
                              leaf("g", [](cf64, double, double c) { return c; }),
                              leaf("2", [](auto...) { return 2.0; }),
                              leaf("0.5j", [](auto...) { return cf64(0, 0.5); })};
    return leaves[random() % 7 % 5];
  }
  const Formula left = random_formula(random, static_cast<int>(random() % depth));
  const Formula right = random_formula(random, depth - 1);
  const auto kind = random() % 8;
  const std::string texts[] = {left.text + " + " + right.text,
                               left.text + " - " + right.text,
                               left.text + " * " + right.text,
                               left.text + " * " + right.text,
                               "conj" + ("(" + right.text + ")"),
                               "abs(" + right.text + ")",
                               "-" + right.text,
                               right.text + " ** 2"};
  return {"(" + texts[kind] + ")", [=](auto... at) {
            const auto [a, a_size] = left.value(at...);
            const auto [b, b_size] = right.value(at...);
            const Sized values[] = {{a + b, a_size + b_size},
                                    {a - b, a_size + b_size},
                                    {a * b, a_size * b_size},
                                    {a * b, a_size * b_size},
                                    {std::conj(b), b_size},
                                    {std::abs(b), b_size},
                                    {-b, b_size},
                                    {b * b, b_size * b_size}};
            return values[kind];
          }};
}

TEST(Expression, RandomFormulasMatchDoublePrecision) {
  std::mt19937 random(1);
  const auto a = noise(300);
  const auto b = reals(a.size());
  std::vector<cf32> out(a.size());
  for (int trial = 0; trial < 400; ++trial) {
    const Formula formula = random_formula(random, 1 + trial % 5);
    Expression("x - x + " + formula.text, {x, r, g}).run({{"x", a}, {"r", b}, {"g", 0.75}}, {out});
    for (std::size_t i = 0; i < a.size(); i += 7) {
      const auto [exact, size] = formula.value(a[i], b[i], 0.75);
      ASSERT_LE(std::abs(cf64(out[i]) - exact), 1e-5 * size) << formula.text;
    }
  }
}

TEST(Expression, OperatorsBindAsInPython) {
  const auto value = [](const char* text) { return Expression(text, {}).run({}).get<double>(); };
  EXPECT_EQ(value("-2 ** 2"), -4);
  EXPECT_EQ(value("2 ** 3 ** 2"), 512);
  EXPECT_EQ(value("2 ** -1 * 4"), 2);
  EXPECT_EQ(value("8 - 4 - 2 + 12 / 3 / 2 * .5e1;"), 12);
  EXPECT_EQ(value("a = 010;\r\n\tb = +0x10; a + b"), 26);
  const std::vector<std::uint64_t> words{0xF0, ~std::uint64_t{0}};
  std::vector<std::uint64_t> out(2);
  Expression("1 | w ^ 6 & 0xFFFFFFFFFFFFFFFD", {input<std::uint64_t>("w")}).run({{"w", words}}, {out});
  EXPECT_EQ(out, (std::vector<std::uint64_t>{0xF5, ~std::uint64_t{4}}));
}

TEST(Expression, GivesSeveralResultsInOnePassWhateverTheThreads) {
  const auto a = noise(300'001);
  const Expression levels(
      "p = abs2(x); p * g, max(p) / mean(p), argmax(p), variance(x), sum(x), power_stats(x), p", {x, g});
  std::vector<float> power(a.size()), scaled(a.size()), again(a.size()), expected(a.size());
  const Scalars one = levels.run({{"x", a}, {"g", 3}}, {scaled, power});
  abs2(a, expected);
  EXPECT_EQ(power, expected);
  scale(expected, 3, expected);
  EXPECT_EQ(scaled, expected);
  const PowerStats stats = power_stats(a);
  EXPECT_NEAR(one.get<float>(0), stats.peak_power / stats.mean_power, 1e-4);
  EXPECT_EQ(one.get<std::size_t>(1), stats.peak_index);
  EXPECT_NEAR(one.get<float>(2), variance(a), 2e-6);
  EXPECT_EQ(one.get<PowerStats>(4).peak_index, stats.peak_index);
  const Scalars three = levels.run({{"x", a}, {"g", 3}}, {again, power}, {.threads = 3});
  EXPECT_EQ(again, scaled);
  EXPECT_EQ(three.get<cf32>(3), one.get<cf32>(3));
  EXPECT_EQ(three.get<float>(2), one.get<float>(2));
}

TEST(Expression, WorksInPlaceThoughALaterStepReadsTheInput) {
  auto a = noise(700, 1);
  auto b = noise(700, 2);
  std::vector<cf32> sums(700), differences(700), copy(700);
  add(a, b, sums);
  subtract(a, b, differences);
  const auto original = a;
  Expression({x + y, x - y, x}).run({{"x", a}, {"y", b}}, {a, b, copy});
  EXPECT_EQ(a, sums);
  EXPECT_EQ(b, differences);
  EXPECT_EQ(copy, original);
}

TEST(Expression, ConvertsAndSplits) {
  const std::vector<cu8> samples{{255, 0}, {128, 127}};
  std::vector<cs16> wide(2);
  std::vector<float> re(2), im(2), sines(2), cosines(2);
  Expression("z = cf32(s, 127.5, 1); cs16(z, 0, 2), deinterleave(z), sincos(real(z))", {input<cu8>("s")})
      .run({{"s", samples}}, {wide, re, im, sines, cosines});
  EXPECT_EQ(wide, (std::vector<cs16>{{255, -255}, {1, -1}}));
  EXPECT_EQ(im, (std::vector<float>{-127.5F, -0.5F}));
  EXPECT_FLOAT_EQ(cosines[1], std::cos(0.5F));
  EXPECT_EQ(Expression(sum(convert<double>(r) * 0.1)).run({{"r", std::vector<float>{1}}}).get<double>(), 0.1);
}

TEST(Expression, PointsAtErrors) {
  const auto error = [](const std::string& text) {
    return message_of<ExpressionError>([&] { Expression(text, kVariables); });
  };
  EXPECT_EQ(error("max(abs2(x)"),
            "argand::Expression: expected an operator, \",\" or \")\", but found the end (column 12)\n  "
            "max(abs2(x)\n             ^");
  const std::pair<std::string, const char*> cases[] = {
      {"", "expected a number, a name"},
      {"2x", "found \"x\" (column 2)"},
      {"x \xE2\x88\x92 y", "not printable ASCII (column 3)"},
      {"a = x;\nq", "`q` is unknown; expected one of a, g, r, s, w, x, y, z, pi (line 2, column 1)"},
      {"x = y; x", "already has a meaning"},
      {"1 + max(x)", "`max` can't take (cf32); expected (f32, f32) or (f64, f64) or (f32) or (f64) (column 5)"},
      {"x * z", "change precision (column 3)"},
      {"r ^ 2", "A power is written **"},
      {"fft(x)", "there is no function `fft`"},
      {"r - mean(r)", "a pass of its own"},
      {"sum(g)", "expected an array"},
      {"sincos(r) + 1", "gives two arrays"},
      {"w & -1", "can't take (u32, number)"},
      {"1e999", "a double can hold"},
      {"cf32(s, 0, 0)", "full_scale"},
      {std::string(600, '(') + "x", "only 500 deep"},
      {std::string(70'000, ' '), "only 65536 characters"}};
  for (const auto& [text, words] : cases) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, error(text));
  EXPECT_ERROR(ExpressionError, for (Term deep = x;;) deep = deep + y, "only 500 deep");
  EXPECT_ERROR(ExpressionError, Expression(x + input<cf64>("x")), "two different variables");
  EXPECT_ERROR(ExpressionError, Expression(std::vector<Term>(33, x)), "only 32 results");
  EXPECT_ERROR(ExpressionError, input<float>("a b"), "can't name a variable");
}

TEST(Expression, SharedTermsCostNoMoreThanTheirCount) {
  Term doubled = r;
  for (int i = 0; i < 100; ++i) doubled = doubled + doubled;
  EXPECT_EQ(Expression(max(doubled)).run({{"r", std::vector<float>{1}}}).get<float>(), 0x1p100F);
}

TEST(Expression, RefusesBadArgumentsBeforeWriting) {
  const Expression limited(clamp(r, 0, g));
  std::vector<float> in(8, 5), out(8, 7), empty;
  EXPECT_ERROR(ArgumentError, limited.run({{"r", in}}, {out}), "`g` is not given");
  EXPECT_ERROR(ArgumentError, limited.run({{"r", in}, {"q", 1}}, {out}), "no variable `q`");
  EXPECT_ERROR(ArgumentError, limited.run({{"r", noise(8)}, {"g", 1}}, {out}),
               "`r` must be an array of f32, but is an array of cf32");
  EXPECT_ERROR(ArgumentError, limited.run({{"r", in}, {"g", cf32(0, 1)}}, {out}), "f32 can't hold");
  EXPECT_ERROR(ArgumentError, limited.run({{"r", in}, {"g", -1}}, {out}), "`low` must not be above");
  EXPECT_ERROR(ArgumentError, limited.run({{"r", in}, {"g", 1}}), "needs 1 output");
  EXPECT_ERROR(SizeError, limited.run({{"r", in}, {"g", 1}}, {empty}),
               "`outputs[0]` has 0 elements, but `r` has 8");
  EXPECT_ERROR(OverlapError, limited.run({{"r", std::span(out).first(7)}, {"g", 1}}, {std::span(out).last(7)}),
               "overlaps `r`");
  EXPECT_EQ(out, std::vector<float>(8, 7));
  EXPECT_ERROR(SizeError, Expression(max(r)).run({{"r", empty}}), "empty");
  EXPECT_EQ(Expression(sum(r)).run({{"r", empty}}).get<float>(), 0);
  EXPECT_ERROR(ArgumentError, (void)Expression(sum(r)).run({{"r", in}}).get<double>(), "is f32, not f64");
}

}  // namespace argand::expression_test
