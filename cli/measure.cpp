#include "measure.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>

#include "core/operands.hpp"
#include "cpu/threads.hpp"
#include "io/error.hpp"
#include "io/samples.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

/// Small enough to be measured from the cache that the read leaves it in.
constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kLargestBlockBytes = 4 << 20;
constexpr std::size_t kMemoryForThreads = 32 << 20;

/// Threads take blocks in turn and measure each on its own. The results merge in the order of the blocks.
template <class Part>
class Pipeline {
  using Sample = io::SampleFor<Part>;
  using Accumulators = std::vector<SignalAccumulator<Sample>>;

 public:
  Pipeline(const std::string& name, io::Recording& recording, bool with_profiles, const Device* device)
      : device_(device),
        recording_(recording),
        description_(recording.description()),
        result_{name, description_},
        totals_(fresh_accumulators()),
        progress_(name, recording.expected_frames(), "samples") {
    result_.profiles.resize(with_profiles ? description_.inputs : 0);
  }

  Measured run(unsigned wanted_threads) {
    const std::size_t scratch_bytes = block_frames() * sizeof(Sample);
    const std::size_t per_thread = block_frames() * description_.frame_bytes() + scratch_bytes +
                                   description_.inputs * sizeof(SignalAccumulator<Sample>) +
                                   result_.profiles.size() * PowerProfile::kMostBytes;
    const std::uint64_t blocks =
        recording_.reads_in_parallel() ? recording_.expected_frames().value_or(0) / block_frames() : 2;
    const unsigned threads =
        cpu::thread_count({wanted_threads}, std::min(blocks, kMemoryForThreads / per_thread));
    cpu::parallel_for(threads, threads, [this](std::size_t /*thread*/) { work_or_fail(); });
    if (failure_) std::rethrow_exception(failure_);

    result_.frames = totals_.front().samples();
    if (result_.frames == 0) io::fail("it holds no whole sample");
    for (const auto& total : totals_) result_.inputs.push_back(finished(total.result()));
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::size_t block_frames() const {
    const std::size_t frame = description_.frame_bytes();
    if (device_ != nullptr)
      return std::max<std::size_t>(1, kLargestBlockBytes / std::max(frame, sizeof(Sample)));
    // A call on few samples is mostly overhead, so many inputs get larger blocks.
    return std::clamp<std::size_t>(kBlockBytes / std::max(frame, sizeof(Sample)),
                                   std::min<std::size_t>(1024, kLargestBlockBytes / frame), kBlockBytes);
  }

  [[nodiscard]] Accumulators fresh_accumulators() const {
    return Accumulators(description_.inputs,
                        SignalAccumulator<Sample>(description_.scaling, description_.clip));
  }

  /// `samples_of` doubles the power of a real sample.
  [[nodiscard]] double power_share() const { return description_.format.complex ? 1 : 0.5; }

  [[nodiscard]] SignalStats finished(SignalStats stats) const {
    if (std::isinf(stats.power.mean_power) || std::isinf(stats.power.peak_power)) {
      io::fail("its power is too large for double precision; is {} the right format?",
               description_.format.name());
    }
    stats.power.mean_power *= power_share();
    stats.power.peak_power *= power_share();
    if (!description_.format.complex) stats.dc_offset.imag(0);
    return stats;
  }

  void work_or_fail() {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      turn_.notify_all();
    }
  }

  void work() {
    struct alignas(64) Line {
      std::byte bytes[64];
    };
    const std::size_t size = block_frames() * description_.frame_bytes();
    std::vector<Line> memory(size / sizeof(Line) + 1);
    std::vector<Sample> scratch;
    std::vector<PowerProfile> profiles(result_.profiles.size());
    while (true) {
      const io::Block block = recording_.read(std::as_writable_bytes(std::span(memory)).first(size));
      if (block.frames == 0) break;
      Accumulators parts = fresh_accumulators();
      for (std::size_t input = 0; input < parts.size(); ++input) {
        const auto samples = io::samples_of<Part>(block, input, description_.format.complex, scratch);
        parts[input].add(samples, {.device = device_});
        if (!profiles.empty()) add_to_profile(profiles[input], block.first_frame, samples);
      }
      if (!hand_in(block.sequence, std::move(parts))) return;
    }
    const std::lock_guard lock(mutex_);
    for (std::size_t input = 0; input < profiles.size(); ++input) {
      result_.profiles[input].histogram.merge(std::move(profiles[input].histogram));
      result_.profiles[input].timeline.merge(profiles[input].timeline);
    }
  }

  void add_to_profile(PowerProfile& profile, std::uint64_t first, std::span<const Sample> samples) const {
    const double zero = description_.scaling.zero;
    const double unit = power_share() / description_.scaling.full_scale / description_.scaling.full_scale;
    std::array<double, 1024> room;
    for (std::size_t done = 0; done < samples.size(); done += room.size()) {
      const auto powers = std::span(room).first(std::min(room.size(), samples.size() - done));
      for (std::size_t i = 0; i < powers.size(); ++i) {
        const auto* parts = reinterpret_cast<const argand::Part<Sample>*>(&samples[done + i]);
        powers[i] = ((parts[0] - zero) * (parts[0] - zero) + (parts[1] - zero) * (parts[1] - zero)) * unit;
      }
      profile.histogram.add(powers);
      profile.timeline.add(first + done, powers);
    }
  }

  /// Returns false if another thread has failed. It waits while too many results are ahead of their turn.
  bool hand_in(std::uint64_t sequence, Accumulators parts) {
    const std::size_t furthest_ahead = std::max<std::size_t>(1, 4096 / description_.inputs);
    std::unique_lock lock(mutex_);
    turn_.wait(lock, [&] { return failure_ || sequence < merged_ + furthest_ahead; });
    waiting_.emplace(sequence, std::move(parts));
    for (auto next = waiting_.begin(); next != waiting_.end() && next->first == merged_;
         next = waiting_.erase(next)) {
      for (std::size_t input = 0; input < totals_.size(); ++input) totals_[input].merge(next->second[input]);
      ++merged_;
    }
    progress_.update(totals_.front().samples());
    turn_.notify_all();
    return !failure_;
  }

  const Device* device_;
  io::Recording& recording_;
  const io::Description& description_;

  std::mutex mutex_;
  std::condition_variable turn_;
  Measured result_;
  Accumulators totals_;
  std::map<std::uint64_t, Accumulators> waiting_;
  std::uint64_t merged_ = 0;
  std::exception_ptr failure_;
  Progress progress_;
};

}  // namespace

Measured measure(const std::string& name, io::Recording& recording, Execution how, bool with_profiles) {
  return io::with_part_type(recording.description().format, [&]<class Part>(Part /*type*/) {
    return Pipeline<Part>(name, recording, with_profiles, how.device).run(how.threads);
  });
}

}  // namespace argand::cli
