#include "svg_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "terminal.hpp"

namespace argand::cli {
namespace {

std::string escaped(std::string_view words) {
  std::string result;
  for (const char c : printable(words))
    result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return result;
}

double fraction_along(const Axis& axis, double value) {
  return std::clamp((value - axis.low) / (axis.high - axis.low), 0.0, 1.0);
}

}  // namespace

Axis Axis::linear(std::string title, double low, double high, bool widen) {
  const double rough_step = (high - low) / 8;
  const double decade = std::pow(10, std::floor(std::log10(rough_step)));
  const double step = decade * (rough_step > 5 * decade   ? 10
                                : rough_step > 2 * decade ? 5
                                : rough_step > decade     ? 2
                                                          : 1);
  Axis axis{std::move(title), widen ? std::floor(low / step) * step : low,
            widen ? std::ceil(high / step) * step : high};
  const double first = std::ceil(axis.low / step - 1e-9);
  for (int i = 0; i < 12 && (first + i) * step <= axis.high + step * 1e-9; ++i) {
    const double value = (first + i) * step + 0.0;
    axis.ticks.push_back({value, fmt::format("{:g}", value)});
  }
  return axis;
}

Svg::Svg(double width, double height)
    : body_(fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="sans-serif" font-size="12" fill="#222">)"
          "\n"
          R"(<rect width="{0}" height="{1}" fill="white"/>)"
          "\n",
          width, height)) {}

void Svg::text(Point at, std::string_view words, std::string_view style) {
  body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, style, escaped(words));
}

void Svg::line(const Curve& curve) {
  std::string path;
  std::string last;
  for (const Point point : curve.points) {
    const std::string place =
        std::isfinite(point.x + point.y) ? fmt::format("{:.1f} {:.1f}", point.x, point.y) : "";
    // A move is followed by a line to the same place, so that a lone point shows as a dot.
    if (!place.empty() && last.empty()) path += "M" + place;
    if (!place.empty() && place != last) path += "L" + place;
    last = place;
  }
  body_ += fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-linejoin="round" stroke-linecap="round" {}{}/>)"
      "\n",
      path, curve.colour, curve.faint ? R"(stroke-opacity="0.35")" : R"(stroke-width="1.5")",
      curve.dashed ? R"( stroke-dasharray="5 4")" : "");
}

void Svg::chart(Box box, std::string_view title, const Axis& x, const Axis& y, std::span<const Curve> curves) {
  const double right = box.left + box.width;
  const double bottom = box.top + box.height;
  const auto across = [&](double value) { return box.left + box.width * fraction_along(x, value); };
  const auto down = [&](double value) { return bottom - box.height * fraction_along(y, value); };
  constexpr std::string_view kCentred = R"(text-anchor="middle")";

  text({box.left, box.top - 12}, title, R"(font-size="15" font-weight="bold")");
  for (const Axis::Tick& tick : x.ticks) {
    line({{{across(tick.value), box.top}, {across(tick.value), bottom}}, "#aaa", true});
    text({across(tick.value), bottom + 17}, tick.label, kCentred);
  }
  for (const Axis::Tick& tick : y.ticks) {
    line({{{box.left, down(tick.value)}, {right, down(tick.value)}}, "#aaa", true});
    text({box.left - 7, down(tick.value) + 4}, tick.label, R"(text-anchor="end")");
  }
  line({{{box.left, box.top}, {right, box.top}, {right, bottom}, {box.left, bottom}, {box.left, box.top}},
        "#000",
        true});
  text({box.left + box.width / 2, bottom + 37}, x.title, kCentred);
  text({-(box.top + box.height / 2), box.left - 66}, y.title,
       R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  for (Curve curve : curves) {
    for (Point& point : curve.points) point = {across(point.x), down(point.y)};
    line(curve);
  }
}

}  // namespace argand::cli
