#include "conformance/harness.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace {

class OnTarget : public testing::TestWithParam<Target> {};

TEST_P(OnTarget, EveryKernelConforms) {
  const auto supported = supported_targets();
  if (std::count(supported.begin(), supported.end(), GetParam()) == 0)
    GTEST_SKIP() << "this CPU lacks " << target_name(GetParam());
  for (const Kernel& kernel : catalogue())
    EXPECT_EQ(check(kernel, cpu_backend(GetParam())).value_or(""), "") << kernel.signature();
  for (const IrregularKernel& kernel : irregular_kernels())
    EXPECT_EQ(check(kernel, GetParam()).value_or(""), "") << kernel.name;
}

INSTANTIATE_TEST_SUITE_P(Conformance, OnTarget,
                         testing::Values(Target::scalar, Target::sse4, Target::avx2, Target::avx512,
                                         Target::neon),
                         [](const auto& test) { return std::string(target_name(test.param)); });

// The harness must catch each kind of fault, so these plant one in a correct kernel.

/// What the harness says when `fault(n, x, output)` follows each call.
template <class Input, class Output, class Fault>
std::string verdict(std::string_view signature, Fault fault) {
  const auto kernel =
      std::find_if(catalogue().begin(), catalogue().end(), [&](auto& k) { return k.signature() == signature; });
  if (kernel == catalogue().end()) throw std::invalid_argument("no such kernel");
  const auto faulty = [&](const Kernel& k, Execution how, std::size_t n, const Argument* arguments,
                          void* result) {
    cpu_backend(active_target())(k, how, n, arguments, result);
    fault(n, static_cast<const Input*>(arguments[0].data),
          static_cast<Output*>(k.form == Form::map ? arguments[k.output_index()].data : result));
  };
  return check(*kernel, faulty).value_or("");
}

#define EXPECT_SAYS(text, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text)

TEST(Harness, CatchesOneUlp) {
  const auto fault = [](std::size_t n, const float*, float* out) {
    if (n > 9) out[9] = std::nextafter(out[9], 9.0F);
  };
  EXPECT_SAYS((verdict<float, float>("sqrt(f32) -> f32", fault)), "out[9]");
}

TEST(Harness, CatchesATailThatDiffers) {
  const auto fault = [](std::size_t n, const cf32*, float* out) {
    if (n == 13) out[12] = std::nextafter(out[12], 9.0F);
  };
  EXPECT_SAYS((verdict<cf32, float>("abs(cf32) -> f32", fault)), "length 13");
}

TEST(Harness, CatchesIntermediateOverflow) {
  const auto fault = [](std::size_t n, const cf32* x, float* out) {
    std::transform(x, x + n, out, [](cf32 z) { return std::sqrt(z.real() * z.real() + z.imag() * z.imag()); });
  };
  EXPECT_SAYS((verdict<cf32, float>("abs(cf32) -> f32", fault)), "huge");
}

TEST(Harness, CatchesADriftingSum) {
  const auto fault = [](std::size_t n, const float* x, float* sum) { *sum = std::accumulate(x, x + n, 0.0F); };
  EXPECT_SAYS((verdict<float, float>("sum(f32) -> f32", fault)), "constant");
}

TEST(Harness, CatchesTheLastOfEqualPeaks) {
  const auto fault = [](std::size_t n, const float* x, std::size_t* index) {
    for (std::size_t i = 0; i < n; ++i) *index = x[i] == x[*index] ? i : *index;
  };
  EXPECT_SAYS((verdict<float, std::size_t>("argmax(f32) -> u64", fault)), "should be");
}

TEST(Harness, CatchesAStrayWrite) {
  const auto fault = [](std::size_t n, const float*, float* out) {
    if (n == 5) out[5] = 0;
  };
  EXPECT_SAYS((verdict<float, float>("abs(f32) -> f32", fault)), "outside");
}

TEST(HarnessDeathTest, FaultsOnAStrayRead) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const std::ptrdiff_t place : {-1, 5}) {
    const auto fault = [place](std::size_t n, const volatile float* x, float*) {
      if (n == 5) [[maybe_unused]]
        const float value = x[place];
    };
    EXPECT_DEATH((verdict<float, float>("abs(f32) -> f32", fault)), "");
  }
}

}  // namespace
}  // namespace argand::conformance
