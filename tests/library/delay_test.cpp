#include <algorithm>

#include "support.hpp"

namespace argand {
namespace {

TEST(Delay, TheSurfacePeaksWhereTheDelayIs) {
  const auto source = random_bytes<cs8>(5000);
  std::vector<cf32> later(4000);
  convert(std::span(source).first(later.size()), later);
  Oscillator(-30, 1e4).shift(later, later);
  DelaySurface surface;
  const Delay found = find_delay(later, std::span(source).subspan(300), 600,
                                 {.max_shift = 60, .sample_rate = 1e4, .surface = &surface});
  EXPECT_NEAR(found.delay, 300, 0.02);
  EXPECT_NEAR(found.frequency_shift, -30, 0.01);

  const auto cell = static_cast<std::size_t>(std::ranges::max_element(surface.cells) - surface.cells.begin());
  const std::size_t row = cell / surface.columns, rows = surface.cells.size() / surface.columns;
  EXPECT_NEAR(static_cast<double>(cell % surface.columns) / static_cast<double>(surface.columns), 0.75, 0.01);
  EXPECT_NEAR(static_cast<double>(row) / static_cast<double>(rows), 0.25, 0.02);
  EXPECT_NEAR(surface.cut.at(300 - surface.first_lag_of_cut), 1, 0.001);
}

TEST(Delay, MisuseIsNamed) {
  auto x = noise(100);
  const std::vector frequencies{0.0, 0.1};
  std::vector<cf32> out(6);
  EXPECT_ERROR(SizeError, cross_ambiguity(x, x, 2, frequencies, out), "`out` has 6 elements, but needs 10");
  EXPECT_ERROR(OverlapError, cross_ambiguity(x, out, 1, frequencies, out), "`y`");
  EXPECT_ERROR(ArgumentError, cross_ambiguity(x, x, 1, frequencies, out, -1), "sample_rate");
  EXPECT_ERROR(SizeError, find_delay(x, std::vector<float>(), 1), "`y` is empty");
  EXPECT_ERROR(SizeError, find_delay(x, x, std::size_t{1} << 25), "max_lag");
  EXPECT_ERROR(ArgumentError, find_delay(x, x, 1, {.max_shift = kNan}), "max_shift");
}

}  // namespace
}  // namespace argand
