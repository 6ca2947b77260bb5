// Line charts in SVG.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace argand::cli {

struct Point {
  double x;
  double y;
};

struct Axis {
  struct Tick {
    double value;
    std::string label;
  };

  std::string title;
  double low;
  double high;
  std::vector<Tick> ticks{};

  /// An axis with ticks at round numbers. With `widen`, its ends move out to the nearest ticks.
  static Axis linear(std::string title, double low, double high, bool widen);
};

/// A point with a NaN leaves a gap, and one beyond an axis is drawn at its end.
struct Curve {
  std::vector<Point> points;
  std::string_view colour;
  bool faint = false;
  bool dashed = false;
};

struct Box {
  double left;
  double top;
  double width;
  double height;
};

class Svg {
 public:
  Svg(double width, double height);

  /// `style` is SVG attributes; `words` may be anything.
  void text(Point at, std::string_view words, std::string_view style = "");
  /// Draws a curve whose points are in the document's coordinates.
  void line(const Curve& curve);
  void chart(Box box, std::string_view title, const Axis& x, const Axis& y, std::span<const Curve> curves);

  [[nodiscard]] std::string document() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

}  // namespace argand::cli
