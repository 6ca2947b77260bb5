#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "correlate_output.hpp"
#include "svg_chart.hpp"

namespace argand::cli {
namespace {

constexpr std::size_t kMostPoints = 2048;
constexpr std::size_t kMostCells = 64;
constexpr double kPanelLeft = 90;

bool has_few_pairs(const Visibilities& sums) {
  return sums.inputs > 1 && sums.pairs() <= kSeriesColours.size();
}

/// `point(k, i, j)` gives the position and the normalized sum of a pair's point `k`. It draws as many of the
/// first pairs as there are colours.
std::string draw_curves(
    std::size_t inputs, std::size_t points, const std::string& across,
    const std::function<std::pair<double, cf64>(std::size_t, std::size_t, std::size_t)>& point) {
  Svg svg(900, 760);
  std::vector<Curve> coherences;
  std::vector<Curve> phases;
  double highest = 0.01;
  for (std::size_t i = 0; i < inputs; ++i) {
    for (std::size_t j = i + 1; j < inputs && phases.size() < kSeriesColours.size(); ++j) {
      const std::string_view colour = kSeriesColours.at(phases.size());
      const std::size_t legend_row = phases.size() / 8;
      const Point legend{kPanelLeft + 97 * static_cast<double>(phases.size() % 8),
                         24 + 18 * static_cast<double>(legend_row)};
      svg.line({{{legend.x, legend.y - 4}, {legend.x + 24, legend.y - 4}}, colour});
      svg.text({legend.x + 30, legend.y}, fmt::format("R[{}][{}]", i, j));
      Curve& coherence = coherences.emplace_back(Curve{{}, colour});
      Curve& phase = phases.emplace_back(Curve{{}, colour});
      for (std::size_t k = 0; k < points; k += (points - 1) / (2 * kMostPoints) + 1) {
        const auto [x, value] = point(k, i, j);
        coherence.points.push_back({x, std::abs(value)});
        highest = std::max(highest, std::abs(value));
        // The line breaks where the phase wraps.
        if (k > 0 && std::abs(degrees(value) - phase.points.back().y) > 180) phase.points.push_back({x, NAN});
        phase.points.push_back({x, degrees(value)});
      }
    }
  }
  const auto [low, high] = std::minmax({point(0, 0, 1).first, point(points - 1, 0, 1).first});
  const Axis x = Axis::linear(across, low, high, false);
  svg.chart({kPanelLeft, 80, 780, 270}, "Magnitude", x,
            Axis::linear("Coherence", 0, std::min(highest, 1.0), true), coherences);
  svg.chart({kPanelLeft, 435, 780, 270}, "Phase", x,
            {"Degrees", -180, 180, {{-180, "-180"}, {-90, "-90"}, {0, "0"}, {90, "90"}, {180, "180"}}}, phases);
  return svg.document();
}

std::string colour_of(double red, double green, double blue) {
  const auto byte = [](double level) { return std::lround(255 * std::clamp(level, 0.0, 1.0)); };
  return fmt::format("#{:02x}{:02x}{:02x}", byte(red), byte(green), byte(blue));
}

std::string magnitude_colour(double level) {
  return colour_of(0.97 - 0.94 * level, 0.98 - 0.79 * level, 1 - 0.58 * level);
}

/// `level` goes once round the circle, so both ends have the same colour.
std::string phase_colour(double level) {
  const auto wave = [=](double shift) {
    return 0.58 + 0.36 * std::cos(2 * std::numbers::pi * (level - shift));
  };
  return colour_of(wave(0), wave(1.0 / 3), wave(2.0 / 3));
}

/// A cell shows the most coherent of the pairs and channels that fall in it.
std::string draw_matrices(const Visibilities& sums) {
  const std::size_t side = std::min(sums.inputs, kMostCells);
  std::vector<cf64> cells(side * side, NAN);
  double highest = 0.01;
  for (std::size_t k = 0; k < sums.channels * sums.inputs; ++k) {
    const std::size_t i = k % sums.inputs;
    for (std::size_t j = 0; j < sums.inputs; ++j) {
      const cf64 value = sums.normalized(k / sums.inputs, i, j);
      cf64& cell = cells[i * side / sums.inputs * side + j * side / sums.inputs];
      if (i != j && std::isfinite(std::norm(value)) && !(std::norm(value) <= std::norm(cell))) cell = value;
    }
  }
  for (const cf64 cell : cells) highest = std::max(highest, std::abs(cell));

  constexpr double kSize = 350;
  constexpr double kTop = 70;
  Svg svg(980, 540);
  svg.text(
      {kPanelLeft, 22},
      fmt::format(
          "R[i][j] of {} inputs. Grey is the diagonal, or a silent input.{}", sums.inputs,
          side < sums.inputs || sums.channels > 1 ? " A cell shows its most coherent pair and channel." : ""));
  const auto panel = [&](double left, std::string_view title, auto level_of, auto colour,
                         const std::string& low, const std::string& high) {
    const double step = kSize / static_cast<double>(side);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::size_t row = k / side;
      svg.fill(
          {left + step * static_cast<double>(k % side), kTop + step * static_cast<double>(row), step, step},
          std::isnan(cells[k].real()) ? "#bbb" : colour(level_of(cells[k])));
    }
    Axis across{"Input j", -0.5, static_cast<double>(sums.inputs) - 0.5};
    for (std::size_t i = 0; i < sums.inputs; i += (sums.inputs + 7) / 8)
      across.ticks.push_back({static_cast<double>(i), std::to_string(i)});
    svg.frame({left, kTop, kSize, kSize}, title, across, {"Input i", across.high, across.low, across.ticks});
    for (int k = 0; k < 70; ++k)
      svg.fill({left + k * kSize / 70, kTop + kSize + 60, kSize / 70, 14}, colour(k / 69.0));
    svg.text({left, kTop + kSize + 92}, low);
    svg.text({left + kSize, kTop + kSize + 92}, high, R"(text-anchor="end")");
  };
  panel(
      kPanelLeft, "Magnitude (coherence)", [=](cf64 x) { return std::abs(x) / highest; }, magnitude_colour, "0",
      fmt::format("{:.3g}", highest));
  panel(
      kPanelLeft + kSize + 130, "Phase", [](cf64 x) { return degrees(x) / 360 + 0.5; }, phase_colour, "-180°",
      "180°");
  return svg.document();
}

}  // namespace

void CorrelationPlot::add(const Visibilities& sums) {
  if (count_ == 0) {
    total_ = sums;
  } else {
    std::transform(sums.triangles.begin(), sums.triangles.end(), total_.triangles.begin(),
                   total_.triangles.begin(), std::plus{});
    std::ranges::transform(sums.counts, total_.counts, total_.counts.begin(), std::plus{});
  }
  if (count_++ % spacing_ != 0 || sums.channels > 1 || !has_few_pairs(sums)) return;
  history_.push_back(sums);
  if (history_.size() <= kMostPoints) return;
  for (std::size_t k = 1; 2 * k < history_.size(); ++k) history_[k] = history_[2 * k];
  history_.resize(kMostPoints / 2 + 1);
  spacing_ *= 2;
}

std::string CorrelationPlot::document(std::optional<double> rate) const {
  if (history_.size() > 1) {
    return draw_curves(total_.inputs, history_.size(), rate ? "Time (s)" : "Sample",
                       [&](std::size_t k, std::size_t i, std::size_t j) {
                         return std::pair(static_cast<double>(history_[k].first_sample) / rate.value_or(1),
                                          history_[k].normalized(0, i, j));
                       });
  }
  if (total_.frequencies.size() > 1 && total_.inputs > 1) {
    const double highest = std::max(std::abs(total_.frequencies.front()), std::abs(total_.frequencies.back()));
    const double unit = !rate ? 1 : highest < 1e6 ? 1e3 : 1e6;
    const char* const name = !rate ? "cycles per sample" : highest < 1e6 ? "kHz" : "MHz";
    return draw_curves(total_.inputs, total_.channels, fmt::format("Frequency ({})", name),
                       [&](std::size_t k, std::size_t i, std::size_t j) {
                         return std::pair(total_.frequencies[k] / unit, total_.normalized(k, i, j));
                       });
  }
  if (total_.channels == 1 || !has_few_pairs(total_)) return draw_matrices(total_);
  return draw_curves(total_.inputs, total_.channels, "Channel",
                     [&](std::size_t k, std::size_t i, std::size_t j) {
                       return std::pair(static_cast<double>(k), total_.normalized(k, i, j));
                     });
}

}  // namespace argand::cli
