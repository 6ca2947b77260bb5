// The ways in which `argand correlate` shows what it summed.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "argand/correlate.hpp"
#include "argand/io/receivers.hpp"
#include "output_file.hpp"

namespace argand::cli {

/// One integration.
struct Visibilities {
  std::size_t inputs = 0;
  std::size_t channels = 0;
  std::uint64_t first_sample = 0;
  std::uint64_t samples = 0;
  std::vector<cf64> triangles{};
  std::vector<std::uint64_t> invalid{};  ///< The times in each input's gaps, which add nothing to the sums.
  // These are only for voltages that were split into channels.
  std::vector<std::uint64_t> counts{};  ///< The segments in each baseline, as a lower triangle.
  std::vector<double> frequencies{};    ///< In hertz, or without a rate in cycles per sample.
  double middle = 0;                    ///< The mean time of the segments' middles, in samples.

  [[nodiscard]] std::size_t pairs() const { return inputs * (inputs - 1) / 2; }

  [[nodiscard]] cf64 at(std::size_t channel, std::size_t i, std::size_t j) const {
    if (j > i) return std::conj(at(channel, j, i)) + cf64(0, 0);  // Without a negative zero.
    return triangles[channel * matrix_size(inputs, MatrixForm::lower_triangle) + i * (i + 1) / 2 + j];
  }
  [[nodiscard]] std::uint64_t count(std::size_t i, std::size_t j) const {
    return counts.empty() ? 1 : counts[std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j)];
  }
  [[nodiscard]] cf64 mean(std::size_t channel, std::size_t i, std::size_t j) const {
    return at(channel, i, j) / static_cast<double>(count(i, j));
  }
  /// Its magnitude is the coherence, from 0 to 1. NaN if an input is silent.
  [[nodiscard]] cf64 normalized(std::size_t channel, std::size_t i, std::size_t j) const {
    return mean(channel, i, j) /
           (std::sqrt(mean(channel, i, i).real()) * std::sqrt(mean(channel, j, j).real()));
  }
};

inline double degrees(cf64 x) { return std::arg(x) * 180 / std::numbers::pi; }

/// The middle of an integration of voltages: in seconds since 1970 if the first recording has a start time and
/// a rate, in seconds since its start with only a rate, and otherwise in samples.
double time_of(const Visibilities& sums, const io::Receivers& receivers);

void print_correlation_heading(const io::Receivers& receivers, std::size_t channels, double full_scale);
void print_correlation_text(const Visibilities& sums, const io::Receivers& receivers);
void print_correlation_json(const Visibilities& sums, const io::Receivers& receivers, double full_scale);

/// complex128 matrices in an .npy file, one integration after another.
class MatrixFile {
 public:
  /// Refuses any array but an earlier result, so that `-o *.npy` harms no recording.
  static void check_replaceable(const std::string& path);

  /// `shape` is that of one integration. With `stacked`, the file has a first axis of integrations.
  MatrixFile(const std::string& path, std::vector<std::size_t> shape, bool stacked);
  void append(const Visibilities& sums);
  void commit();

 private:
  [[nodiscard]] std::string header() const;

  OutputFile file_;
  std::vector<std::size_t> shape_;
  bool stacked_;
  std::uint64_t count_ = 0;
};

/// What goes beside the matrices of voltages: OUT.frequencies.npy, OUT.times.npy and OUT.counts.npy.
class AxisFiles {
 public:
  AxisFiles(const std::string& matrices_path, const io::Receivers& receivers, bool stacked);
  void append(const Visibilities& sums);
  void commit();

 private:
  const io::Receivers& receivers_;
  bool stacked_;
  OutputFile frequencies_, times_, counts_;
  std::uint64_t count_ = 0;
};

/// Few pairs are drawn as curves across the channels or the integrations; otherwise the matrix is drawn.
class CorrelationPlot {
 public:
  void add(const Visibilities& sums);
  [[nodiscard]] std::string document(std::optional<double> rate) const;

 private:
  Visibilities total_;
  std::vector<Visibilities> history_;  ///< Evenly spaced integrations, if there is one channel and few pairs.
  std::uint64_t count_ = 0;
  std::uint64_t spacing_ = 1;
};

}  // namespace argand::cli
