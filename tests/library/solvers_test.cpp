#include "support.hpp"

namespace argand {
namespace {

/// Every solver's results from those matrices, one after the other.
template <class Element>
std::vector<cf64> solver_results(const SquareMatrices<Element>& a, std::size_t count, Execution how = {}) {
  const std::size_t size = count * a.rows * a.rows;
  std::vector<cf64> results(3 * size + count * a.rows);
  const std::span<cf64> all = results;
  EXPECT_TRUE(cholesky(a, all.first(size), how).empty());
  EXPECT_TRUE(matrix_inverse(a, all.subspan(size, size), MatrixKind::general, how).empty());
  EXPECT_TRUE(solve(a, noise<double>(a.rows), all.last(count * a.rows), {}, how).empty());
  std::vector<double> values(count * a.rows);
  if (how.device == nullptr) {
    EXPECT_TRUE(eigh(a, values, all.subspan(2 * size, size), how).empty());
  }
  return results;
}

TEST(Solvers, TakeEveryFormOfTheCorrelatorsSums) {
  constexpr std::size_t kChannels = 37, kTimes = 50, kInputs = 5;
  const auto x = random_bytes<cs8>(kChannels * kTimes * kInputs);
  const auto layout = SampleLayout::channel_time_input(kChannels, kTimes, kInputs);
  std::vector<cs64> full(kChannels * kInputs * kInputs);
  correlate(x, layout, full);
  Correlator<cs8> correlator(kInputs, kChannels);
  correlator.add(x, layout);
  std::vector<cf64> doubles;
  doubles.reserve(full.size());
  for (const cs64 sum : full) doubles.emplace_back(sum.re, sum.im);

  std::vector<std::optional<Device>> places(1);
  for (const DeviceInfo& info : list_devices().devices) {
    if (info.caveats.empty()) places.emplace_back(Device(info.name));
  }
  for (const std::optional<Device>& device : places) {
    const Execution how{.device = device ? &*device : nullptr};
    const auto expected = solver_results<cf64>({doubles, kInputs}, kChannels, how);
    EXPECT_TRUE(solver_results<cs64>({full, kInputs}, kChannels, how) == expected);
    EXPECT_TRUE(solver_results<cs64>({correlator.triangles(), kInputs, MatrixForm::lower_triangle}, kChannels,
                                     how) == expected);
  }
}

TEST(Solvers, ADeviceTakesALongBatchInPieces) {
  if (list_devices().devices.empty()) GTEST_SKIP() << "there is no device";
  const Device device(list_devices().devices.front().name, {.staging_bytes = 4096});
  constexpr std::size_t kCount = 301, kRows = 3;
  auto a = noise(kCount * kRows * kRows);
  const auto b = noise(kCount * kRows, 2);
  for (std::size_t k = 0; k < kCount * kRows; ++k) a[k * kRows + k % kRows] += 8;
  for (const std::size_t item : {0, 170, 300}) a[item * kRows * kRows] = kNan;
  std::vector<cf32> expected(b.size());
  std::vector<cf32> x(b.size());
  EXPECT_EQ(solve({a, kRows}, b, expected), (FailedMatrices{0, 170, 300}));
  EXPECT_EQ(solve({a, kRows}, b, x, {}, {.device = &device}), (FailedMatrices{0, 170, 300}));
  for (std::size_t k = 0; k < x.size(); ++k)
    EXPECT_TRUE(std::isnan(expected[k].real()) ? std::isnan(x[k].real()) : std::abs(x[k] - expected[k]) < 1e-5);
}

TEST(Solvers, MisuseIsNamedAndWritesNothing) {
  std::vector<cf32> memory(200, 1);
  const std::span<cf32> a = std::span(memory).first(18), out = std::span(memory).subspan(100, 18);
  std::vector<float> values(6);
  EXPECT_ERROR(SizeError, (void)cholesky({a, 0}, out), "0 rows");
  EXPECT_ERROR(SizeError, (void)cholesky({a, 65}, out), "use LAPACK");
  EXPECT_ERROR(SizeError, (void)cholesky({a, 4}, out), "no whole number of matrices");
  EXPECT_ERROR(SizeError, (void)matrix_inverse({a, 3}, out.first(9)), "`out` has 9 elements, but needs 18");
  EXPECT_ERROR(OverlapError, (void)matrix_inverse({a, 3}, std::span(memory).subspan(1, 18)), "`out`");
  EXPECT_ERROR(SizeError, (void)solve({a, 3}, out.first(9), out.last(9)), "2 matrices, but `b` has 3");
  EXPECT_ERROR(SizeError, (void)solve({a, 3}, out.first(6), out.last(6), {.columns = 0}), "columns");
  EXPECT_ERROR(OverlapError, (void)solve({a, 3}, out.first(3), out.first(6)), "`b`");
  EXPECT_ERROR(OverlapError, (void)solve({a, 3}, out.first(6), a.first(6)), "`a`");
  EXPECT_ERROR(SizeError, (void)eigh({a, 3}, std::span(values).first(3), out), "`values`");
  EXPECT_ERROR(SizeError, (void)eigh({a, 3}, values, out.first(9)), "`vectors`");
  EXPECT_TRUE(memory == std::vector<cf32>(200, 1));
  EXPECT_TRUE(cholesky({a.first(0), 3}, out.first(0)).empty());
}

}  // namespace
}  // namespace argand
