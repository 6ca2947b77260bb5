// Brings the samples of one or several recordings to the correlator, a stretch of time at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "argand/correlate.hpp"
#include "commands.hpp"
#include "io/recording.hpp"

namespace argand::cli {

using Samples = std::variant<std::span<const cf32>, std::span<const cs16>, std::span<const cs8>,
                             std::span<const cu8>, std::span<const cs4>, std::span<const cu4>>;

struct Stretch {
  Samples samples;
  SampleLayout layout;

  [[nodiscard]] Stretch part(std::size_t first_time, std::size_t times) const;
};

/// The inputs of all the files, side by side. Every error names its file.
class Receivers {
 public:
  explicit Receivers(const CorrelateOptions& options);

  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  [[nodiscard]] std::optional<double> rate() const { return rate_; }
  [[nodiscard]] std::optional<std::uint64_t> expected_times() const;
  /// What the samples of a stretch are to be divided by.
  [[nodiscard]] double full_scale() const { return options_.recording.full_scale.value_or(1); }
  /// An empty span of the type that stretches have. Integers stay as they are if their zero allows it.
  [[nodiscard]] Samples sample_type() const { return sample_type_; }

  /// The most memory that reading will take.
  [[nodiscard]] double buffer_bytes() const;

  /// The next stretch, which has no times at the end.
  Stretch next();

  /// Complete once the end has been reached.
  [[nodiscard]] io::Warnings warnings() const;

  struct File {
    File(const io::Location& location, const io::Options& options);

    std::string name;
    io::Recording recording;
    std::vector<double> buffer;
    io::Block block;
  };
  [[nodiscard]] const std::deque<File>& files() const { return files_; }

 private:
  void open(const std::string& name);
  [[nodiscard]] SampleLayout layout_of(const File& file, std::size_t times) const;
  template <class Sample>
  Stretch gather(std::size_t times);

  const CorrelateOptions& options_;
  std::deque<File> files_;
  std::size_t inputs_ = 0;
  std::optional<double> rate_;
  Samples sample_type_;
  bool as_stored_ = false;
  std::size_t times_at_once_ = 0;
  std::uint64_t times_read_ = 0;
  bool ended_ = false;
  std::vector<double> gathered_;
  std::set<std::filesystem::path> opened_;
  bool left_float_range_ = false;
  io::Warnings warnings_;
};

}  // namespace argand::cli
