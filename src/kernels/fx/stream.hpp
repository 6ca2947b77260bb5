// Follows a stream: which segments are complete, which of them are flagged, and when a block is full.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kernels/fx/flags.hpp"
#include "kernels/fx/stages.hpp"

namespace argand::fx {

class Stream {
 public:
  Stream(std::shared_ptr<const Plan> shared_plan, unsigned threads, std::optional<Device> device);
  Stream(const Stream& other);
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] bool is_on_device() const { return device_.has_value(); }

  /// For the samples that come next.
  void flag(std::span<const FlaggedTimes> flags);
  void add(SampleArray x);
  void merge(const Stream& other);
  void clear();
  void reset();

  /// Calls `read(triangles)` with the sums of all segments so far.
  void read_sums(const std::function<void(std::span<const cf64>)>& read) const;
  [[nodiscard]] std::vector<std::uint64_t> counts() const;
  [[nodiscard]] std::uint64_t segments() const { return segments_; }
  [[nodiscard]] std::uint64_t until_segments(std::uint64_t count) const;

  [[nodiscard]] FxCorrelator::State state() const;
  void restore(const FxCorrelator::State& state);

 private:
  /// How many of the last times the next segment reaches back to.
  [[nodiscard]] std::size_t times_needed(std::int64_t time, std::uint64_t next_segment) const;
  [[nodiscard]] std::size_t segments_in_step() const;
  void hold(SampleArray x);
  void transform_complete_segments();
  void count(std::span<const std::uint32_t> places);
  void add_block_to(Correlator<cf32>& sums) const;
  [[nodiscard]] Correlator<cf32> all_sums() const;
  /// Calls `visit(bins, first)` for the block's first segments. `first` is where the bins would lie unpadded.
  void for_each_run_of_spectra(std::size_t segments,
                               const std::function<void(std::span<cf32>, std::size_t)>& visit) const;

  std::shared_ptr<const Plan> plan_;
  unsigned threads_;
  std::optional<Device> device_;
  std::unique_ptr<Stage> stage_;

  std::int64_t time_ = 0;
  std::uint64_t next_segment_ = 0;
  std::size_t held_ = 0;  ///< The times before `time_` that the stage has.
  std::size_t capacity_ = 0;
  Flags flags_;
  std::vector<std::uint32_t> places_;

  std::size_t in_block_ = 0;
  Correlator<cf32> sums_;
  std::uint64_t segments_ = 0;
  /// A baseline's count is the segments in which every input was good, and its own share of the others.
  std::uint64_t unflagged_ = 0;
  std::vector<std::uint64_t> partly_flagged_;
};

}  // namespace argand::fx
