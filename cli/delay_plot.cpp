#include <algorithm>
#include <numbers>

#include "delay.hpp"
#include "svg_chart.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

constexpr Box kDelaySurfaceBox{90, 70, 768, 384};
constexpr Box kDelayCutBox{90, 550, 768, 200};

double highest_of(std::span<const float> levels) {
  double highest = 0;
  for (const float level : levels) highest = std::isfinite(level) ? std::max<double>(highest, level) : highest;
  return highest > 0 ? highest : 1;
}

std::string delay_headline(const DelayReport& report) {
  if (!report.found.stands_out) return "No peak stands out from the noise";
  std::string line = fmt::format("Delay of A after B: {:.3f} samples", report.delay());
  if (report.max_shift > 0) {
    line += fmt::format(", shift {:.5g} {}", report.found.frequency_shift * report.sample_rate.value_or(1),
                        report.sample_rate ? "Hz" : "cycles per sample");
  }
  return line + fmt::format(", coherence {:.3f}", report.found.coherence);
}

/// A single cell is easy to miss.
void draw_ring(Svg& svg, Point centre) {
  Curve ring{{}, kSeriesColours[1]};
  for (int k = 0; k <= 24; ++k) {
    const auto offset = std::polar(12.0, k * std::numbers::pi / 12);
    ring.points.push_back({centre.x + offset.real(), centre.y + offset.imag()});
  }
  svg.line(ring);
}

/// Each level is the highest among its share of the lags from `first` to `last`.
void draw_levels(Svg& svg, Box box, std::string_view title, std::span<const float> levels, double first,
                 double last) {
  const std::size_t step = levels.size() / 2048 + 1;
  const double lags_each = (last - first + 1) / static_cast<double>(levels.size());
  Curve curve{{}, kSeriesColours[0]};
  for (std::size_t k = 0; k < levels.size(); k += step) {
    const std::span<const float> part = levels.subspan(k, std::min(step, levels.size() - k));
    const auto highest = std::ranges::max_element(part);
    const auto place = static_cast<double>(k) + static_cast<double>(highest - part.begin());
    curve.points.push_back({first - 0.5 + (place + 0.5) * lags_each, *highest});
  }
  svg.chart(box, title, Axis::linear("Delay (samples)", first - 0.5, last + 0.5, false),
            Axis::linear("Coherence", 0, highest_of(levels), true), {&curve, 1});
}

void draw_delay_surface(Svg& svg, const DelayReport& report) {
  const Box box = kDelaySurfaceBox;
  const DelaySurface& surface = report.surface;
  const std::size_t rows = surface.cells.size() / surface.columns;
  const double highest = highest_of(surface.cells);
  std::vector<double> shades(surface.cells.size());
  for (std::size_t k = 0; k < shades.size(); ++k)
    shades[k] =
        surface.cells[(rows - 1 - k / surface.columns) * surface.columns + k % surface.columns] / highest;
  svg.heat_map(box, shades, surface.columns, static_cast<double>(rows));

  const double reach = static_cast<double>(report.max_lag) + 0.5;
  const double shift = report.max_shift * report.sample_rate.value_or(1);
  svg.frame(
      box, "The whole search",
      Axis::linear("Delay (samples)", report.lag_offset - reach, report.lag_offset + reach, false),
      Axis::linear(report.sample_rate ? "Shift (Hz)" : "Shift (cycles per sample)", -shift, shift, false));
  svg.colour_bar({box.left + box.width + 14, box.top, 14, box.height},
                 Axis::linear("Coherence", 0, highest, false));
  if (!report.found.stands_out) return;
  draw_ring(svg, {box.left + box.width * (1 + report.found.delay / reach) / 2,
                  box.top + box.height * (1 - report.found.frequency_shift / report.max_shift) / 2});
}

}  // namespace

std::string plot_delay(const DelayReport& report) {
  const DelaySurface& surface = report.surface;
  Svg svg(kDelayCutBox.left + kDelayCutBox.width + 100, kDelayCutBox.top + kDelayCutBox.height + 60);
  svg.text({kDelaySurfaceBox.left, 26}, delay_headline(report), R"(font-size="16")");
  if (report.max_shift > 0) {
    draw_delay_surface(svg, report);
  } else {
    const auto reach = static_cast<double>(report.max_lag);
    draw_levels(svg, kDelaySurfaceBox, "The whole search", surface.cells, report.lag_offset - reach,
                report.lag_offset + reach);
  }
  if (!surface.cut.empty()) {
    const double first = static_cast<double>(surface.first_lag_of_cut) + report.lag_offset;
    draw_levels(svg, kDelayCutBox, "Around the highest point", surface.cut, first,
                first + static_cast<double>(surface.cut.size() - 1));
  }
  return svg.document();
}

}  // namespace argand::cli
