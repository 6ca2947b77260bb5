// How one input's power is distributed, and how it runs over time, in constant memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace argand::cli {

/// Counts powers in bins at most 0.0085 dB wide. It resolves the 64 highest octaves (193 dB) that are in use.
class PowerHistogram {
 public:
  /// Leaves out powers that aren't finite.
  void add(std::span<const double> powers);
  void merge(PowerHistogram other);

  [[nodiscard]] std::uint64_t count() const { return count_; }

  struct Step {
    double power;  ///< The middle of a bin.
    std::uint64_t at_or_above;
  };
  /// One step for each bin in use, from the greatest power down.
  [[nodiscard]] std::vector<Step> steps() const;

  /// The least power that at most one sample in `one_in` exceeds, or NaN if that is not resolved.
  [[nodiscard]] double level_exceeded(std::uint64_t one_in) const;

 private:
  // A bin is a double's exponent and first mantissa bits. An octave's bins exist once it has been met.
  static constexpr int kMantissaBits = 9;
  static constexpr int kDroppedBits = 52 - kMantissaBits;
  static constexpr std::size_t kBinsPerOctave = 1 << kMantissaBits;
  static constexpr std::size_t kOctaves = 2047;
  static constexpr std::size_t kMostInUse = 64;

  void drop_lowest_octaves();

  std::vector<std::vector<std::uint64_t>> octaves_{kOctaves};
  std::size_t lowest_resolved_ = 0;
  std::uint64_t count_ = 0;
};

/// Mean and peak power in equal stretches of time, which double in length as the recording goes on.
class Timeline {
 public:
  struct Stretch {
    double sum = 0;
    double peak = 0;
    std::uint64_t count = 0;

    void merge(const Stretch& other);
  };

  /// Leaves out powers that aren't finite.
  void add(std::uint64_t first_sample, std::span<const double> powers);
  void merge(Timeline other);

  [[nodiscard]] std::span<const Stretch> stretches() const { return stretches_; }
  [[nodiscard]] std::uint64_t stretch_length() const { return length_; }

 private:
  void double_length();

  std::array<Stretch, 1024> stretches_{};
  std::uint64_t length_ = 1;
};

struct PowerProfile {
  static constexpr std::size_t kMostBytes = 330 << 10;

  PowerHistogram histogram;
  Timeline timeline;
};

}  // namespace argand::cli
