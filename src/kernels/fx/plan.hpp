// What an FX correlator's arguments settle: its sizes, and where each input's segments lie.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "argand/fx_correlator.hpp"

namespace argand::fx {

/// The phase that a delay gives a channel, in turns: `at_zero + slope * frequency`, in cycles per sample.
struct Phase {
  double at_zero;
  double slope;
};

struct Plan {
  /// Checks the arguments.
  Plan(std::size_t input_count, std::size_t transform_size, FxOptions given);

  /// The times that a segment covers.
  [[nodiscard]] std::size_t length() const { return weights.size(); }
  [[nodiscard]] std::size_t rows() const { return length() / size; }

  [[nodiscard]] double delay(std::uint64_t segment, std::size_t input) const {
    const double middle = static_cast<double>(segment * size) + static_cast<double>(length()) / 2;
    return delays[input] + delay_rates[input] * middle;
  }
  [[nodiscard]] std::int64_t start(std::uint64_t segment, std::size_t input) const {
    const std::int64_t shift = is_delayed ? std::llround(delay(segment, input)) : 0;
    return static_cast<std::int64_t>(segment * size) + shift;
  }
  [[nodiscard]] Phase phase(std::uint64_t segment, std::size_t input) const {
    const double late = delay(segment, input);
    return {std::remainder(options.carrier * late, 1.0), late - std::round(late)};
  }
  /// Of all the inputs.
  [[nodiscard]] std::int64_t earliest_start(std::uint64_t segment) const;
  [[nodiscard]] std::int64_t latest_end(std::uint64_t segment) const;

  /// The first of the bins that stand for negative frequencies, which come first in the result.
  [[nodiscard]] std::size_t first_negative() const { return options.is_real ? bins : size - size / 2; }

  std::size_t inputs;
  std::size_t size;
  FxOptions options;
  std::size_t parts;  ///< The floats in a sample.
  std::size_t bins;
  std::vector<float> weights;
  std::vector<double> delays;
  std::vector<double> delay_rates;
  std::vector<cf32> gains;
  bool drifts;
  bool is_delayed;
  bool turns_phases;  ///< Whether the spectra are to be multiplied by anything.
  std::size_t block;  ///< The segments that are correlated at once.
};

}  // namespace argand::fx
