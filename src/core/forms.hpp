// The forms of regular kernel. A reduction's form says what a run of elements yields (its Partial), how
// runs merge, and how the result follows.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>

#include "argand/power.hpp"
#include "core/operands.hpp"

namespace argand {

using detail::PowerSums;
using detail::Total;

/// The most elements that a reduction kernel takes at once. Longer arrays are cut at multiples of this and
/// merged in order, which is what makes a result independent of the number of threads.
inline constexpr std::size_t kRunLength = 32768;

enum class Form { map, sum, mean, variance, min, max, argmin, argmax, power, mean_to_peak, signal };

/// Whether an empty input has a result.
constexpr bool accepts_empty(Form form) { return form == Form::map || form == Form::sum; }

struct Map {
  static constexpr Form kForm = Form::map;
  using Partial = void;
  using Result = void;
};

struct Totals {
  std::size_t count = 0;
  Total re;
  Total im;

  void merge(const Totals& later) {
    count += later.count;
    re.add(later.re);
    im.add(later.im);
  }
};

template <class T, Form form>
struct Summation {
  static constexpr Form kForm = form;
  using Partial = Totals;
  using Result = Value<T>;

  static Result finish(const Totals& totals, const auto&... /*arguments*/) {
    const cf64 sum{totals.re.value(), totals.im.value()};
    const cf64 result = form == Form::mean ? sum / static_cast<double>(totals.count) : sum;
    if constexpr (kIsComplex<Result>) {
      return static_cast<Result>(result);
    } else {
      return static_cast<Result>(result.real());
    }
  }
};
template <class T>
using Sum = Summation<T, Form::sum>;
template <class T>
using Mean = Summation<T, Form::mean>;

/// Deviations are taken from an origin near the mean, so that a large mean costs no accuracy.
struct Moments {
  cf64 origin;
  Totals deviations;
  Total spread;  ///< The sum of |x - mean|^2.

  /// From the sums of `x - origin` and of `|x - origin|^2`.
  static Moments about(cf64 origin, const Totals& deviations, double squares) {
    Moments moments{origin, deviations, {}};
    moments.spread = {squares - std::norm(moments.offset()) * moments.count()};
    return moments;
  }

  [[nodiscard]] double count() const { return static_cast<double>(deviations.count); }
  [[nodiscard]] cf64 offset() const { return cf64{deviations.re.value(), deviations.im.value()} / count(); }

  void merge(const Moments& later) {
    const cf64 shift = later.origin - origin;
    const cf64 between_means = shift + (later.offset() - offset());
    spread.add(later.spread);
    spread.add({std::norm(between_means) * (count() * later.count() / (count() + later.count()))});
    deviations.merge(later.deviations);
    deviations.merge({0, {shift.real() * later.count()}, {shift.imag() * later.count()}});
  }
};

template <class T>
struct Variance {
  static constexpr Form kForm = Form::variance;
  using Partial = Moments;
  using Result = Part<T>;

  static Result finish(const Moments& moments, const auto&... /*arguments*/) {
    return static_cast<Result>(moments.spread.value() / moments.count());
  }
};

enum class Direction { least, greatest };

template <Direction direction>
struct Extreme {
  std::size_t count;
  std::size_t index;
  double value;

  /// Keeps the first of equal extremes, and the first NaN.
  void merge(const Extreme& later) {
    const bool stands = direction == Direction::greatest ? later.value <= value : later.value >= value;
    if (!stands && !std::isnan(value)) {
      value = later.value;
      index = count + later.index;
    }
    count += later.count;
  }
};

template <class T, Form form>
struct Search {
  static constexpr Form kForm = form;
  static constexpr bool kGivesIndex = form == Form::argmin || form == Form::argmax;
  using Partial = Extreme<form == Form::min || form == Form::argmin ? Direction::least : Direction::greatest>;
  using Result = std::conditional_t<kGivesIndex, std::size_t, T>;

  static Result finish(const Partial& extreme, const auto&... /*arguments*/) {
    if constexpr (kGivesIndex) {
      return extreme.index;
    } else {
      return static_cast<T>(extreme.value);
    }
  }
};
template <class T>
using Min = Search<T, Form::min>;
template <class T>
using Max = Search<T, Form::max>;
template <class T>
using Argmin = Search<T, Form::argmin>;
template <class T>
using Argmax = Search<T, Form::argmax>;

template <class ResultType, Form form>
struct Measurement {
  static constexpr Form kForm = form;
  using Partial = PowerSums;
  using Result = ResultType;

  static Result finish(const PowerSums& sums, const auto& /*x*/, Scaling scaling, const auto&... /*clip*/) {
    const auto count = static_cast<double>(sums.count - sums.non_finite);
    const double peak = count > 0 ? sums.peak : std::numeric_limits<double>::quiet_NaN();
    const double unit = scaling.full_scale * scaling.full_scale;
    // Rounding could put the means of a constant signal above its peak.
    const PowerStats power{std::min(sums.power.value() / count, peak) / unit, peak / unit, sums.peak_index};
    const double mean_to_peak = std::min(sums.magnitude.value() / count / std::sqrt(peak), 1.0);
    if constexpr (form == Form::power) {
      return power;
    } else if constexpr (form == Form::mean_to_peak) {
      return mean_to_peak;
    } else {
      const cf64 dc_offset = cf64{sums.re.value(), sums.im.value()} / count / scaling.full_scale;
      return {power, mean_to_peak, dc_offset, sums.clipped, sums.non_finite};
    }
  }
};
using Power = Measurement<PowerStats, Form::power>;
using MeanToPeak = Measurement<double, Form::mean_to_peak>;
using Signal = Measurement<SignalStats, Form::signal>;

}  // namespace argand
