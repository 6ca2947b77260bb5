#include "kernels/fx/stream.hpp"

#include <algorithm>

#include "core/stream_checks.hpp"

namespace argand::fx {

constexpr std::size_t kSpareSamples = std::size_t{1} << 20;

Stream::Stream(std::shared_ptr<const Plan> shared_plan, unsigned threads, std::optional<Device> device)
    : plan_(std::move(shared_plan)),
      threads_(threads),
      device_(std::move(device)),
      flags_(plan_->inputs),
      sums_(plan_->inputs, plan_->bins),
      partly_flagged_(matrix_size(plan_->inputs, MatrixForm::lower_triangle)) {
  stage_ = device_ ? device_stage(plan_, *device_) : cpu_stage(plan_, threads_);
  places_.reserve(std::min(stage_->segments_at_once(), plan_->block) * plan_->inputs);
  reset();
}

Stream::Stream(const Stream& other) : Stream(other.plan_, other.threads_, other.device_) {
  restore(other.state());
}

void Stream::flag(std::span<const FlaggedTimes> flags) {
  for (const FlaggedTimes& flag : flags) flags_.add(flag, time_);
}

void Stream::add(SampleArray x) {
  const std::size_t inputs = plan_->inputs;
  for (std::size_t done = 0; done < x.size;) {
    const std::size_t times =
        std::min<std::uint64_t>((x.size - done) / inputs, until_segments(segments_in_step()));
    hold(x.part(done, times * inputs));
    done += times * inputs;
    transform_complete_segments();
  }
}

std::size_t Stream::segments_in_step() const {
  return std::min(stage_->segments_at_once(), plan_->block - in_block_);
}

std::uint64_t Stream::until_segments(std::uint64_t count) const {
  if (count == 0) return 0;
  return static_cast<std::uint64_t>(
      std::max<std::int64_t>(0, plan_->latest_end(next_segment_ + count - 1) - time_));
}

std::size_t Stream::times_needed(std::int64_t time, std::uint64_t next_segment) const {
  const std::int64_t first =
      std::max(plan_->earliest_start(next_segment), static_cast<std::int64_t>(plan_->options.first_time));
  return static_cast<std::size_t>(std::max<std::int64_t>(0, time - first));
}

void Stream::hold(SampleArray x) {
  const std::size_t inputs = plan_->inputs;
  const std::size_t given = x.size / inputs;
  const std::size_t needed = times_needed(time_ + static_cast<std::int64_t>(given), next_segment_);
  const std::size_t times = std::min(given, needed);
  const std::size_t kept = needed - times;
  if (kept == 0 || held_ + times > capacity_) {
    const auto full = static_cast<std::size_t>(plan_->latest_end(next_segment_ + segments_in_step() - 1) -
                                               plan_->earliest_start(next_segment_));
    if (full > 2 * FxCorrelator::kMostWaiting / inputs)
      throw SizeError("argand::FxCorrelator::add: the delays have drifted too far apart");
    // The spare room makes it rarer to move the history.
    const std::size_t spare = std::max(full / 8, std::min(full, kSpareSamples / inputs));
    const std::size_t capacity = full + spare / 2 > capacity_ ? full + spare : capacity_;
    stage_->keep(held_ - kept, kept, capacity);
    capacity_ = capacity;
    held_ = kept;
  }
  stage_->put(held_, x.part((given - times) * inputs, times * inputs));
  held_ += times;
  time_ += static_cast<std::int64_t>(given);
}

void Stream::transform_complete_segments() {
  const auto length = static_cast<std::int64_t>(plan_->length());
  const std::int64_t first_held = time_ - static_cast<std::int64_t>(held_);
  while (true) {
    places_.clear();
    std::size_t complete = 0;
    for (; complete < segments_in_step() && plan_->latest_end(next_segment_ + complete) <= time_; ++complete) {
      for (std::size_t i = 0; i < plan_->inputs; ++i) {
        const std::int64_t start = plan_->start(next_segment_ + complete, i);
        const bool is_good = !flags_.meets(i, start, start + length) && start >= first_held;
        places_.push_back(is_good ? static_cast<std::uint32_t>(start - first_held) : kLeftOut);
      }
      count(std::span(places_).last(plan_->inputs));
    }
    if (complete == 0) return;
    stage_->transform({next_segment_, in_block_, places_});
    next_segment_ += complete;
    in_block_ += complete;
    if (in_block_ < plan_->block) continue;
    add_block_to(sums_);
    in_block_ = 0;
  }
}

void Stream::count(std::span<const std::uint32_t> places) {
  ++segments_;
  if (std::ranges::find(places, kLeftOut) == places.end()) {
    ++unflagged_;
    return;
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t j = 0; places[i] != kLeftOut && j <= i; ++j)
      partly_flagged_[i * (i + 1) / 2 + j] += places[j] != kLeftOut ? 1 : 0;
  }
}

void Stream::add_block_to(Correlator<cf32>& sums) const {
  const std::size_t stride = stage_->spectrum_stride();
  sums.add(stage_->spectra(), {plan_->bins, in_block_, plan_->inputs, 1, plan_->inputs * stride, stride},
           {threads_});
}

Correlator<cf32> Stream::all_sums() const {
  Correlator<cf32> all = sums_;
  if (in_block_ > 0) add_block_to(all);
  return all;
}

void Stream::read_sums(const std::function<void(std::span<const cf64>)>& read) const {
  if (in_block_ == 0) return read(sums_.triangles());
  read(all_sums().triangles());
}

std::vector<std::uint64_t> Stream::counts() const {
  std::vector<std::uint64_t> counts = partly_flagged_;
  for (std::uint64_t& count : counts) count += unflagged_;
  return counts;
}

void Stream::merge(const Stream& other) {
  sums_.merge(other.all_sums());
  std::ranges::transform(partly_flagged_, other.partly_flagged_, partly_flagged_.begin(), std::plus{});
  unflagged_ += other.unflagged_;
  segments_ += other.segments_;
}

void Stream::clear() {
  sums_.reset();
  in_block_ = 0;
  segments_ = unflagged_ = 0;
  std::ranges::fill(partly_flagged_, 0);
}

void Stream::reset() {
  clear();
  time_ = static_cast<std::int64_t>(plan_->options.first_time);
  next_segment_ = plan_->options.first_segment;
  held_ = 0;
  flags_ = Flags(plan_->inputs);
}

FxCorrelator::State Stream::state() const {
  const std::size_t times = times_needed(time_, next_segment_);
  const std::span<const cf64> sums = sums_.triangles();
  FxCorrelator::State state{static_cast<std::uint64_t>(time_),
                            next_segment_,
                            segments_,
                            {sums.begin(), sums.end()},
                            counts(),
                            std::vector<cf32>(in_block_ * plan_->inputs * plan_->bins),
                            std::vector<float>(times * plan_->inputs * plan_->parts),
                            flags_.all()};
  if (times > 0) stage_->get(held_ - times, state.waiting);
  for_each_run_of_spectra(in_block_, [&](std::span<cf32> in_block, std::size_t first) {
    copy_bytes(std::as_bytes(in_block),
               std::as_writable_bytes(std::span(state.spectra).subspan(first, in_block.size())));
  });
  return state;
}

void Stream::restore(const FxCorrelator::State& state) {
  constexpr const char* kName = "FxCorrelator::restore";
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 57;
  const auto time = static_cast<std::int64_t>(state.time);
  const auto is_within = [&](const FlaggedTimes& flag) {
    return flag.input < plan_->inputs && flag.first_time <= state.time &&
           flag.times <= state.time - flag.first_time;
  };
  if (state.time > kLatest || state.time < plan_->options.first_time ||
      state.next_segment > kLatest / plan_->size || !std::ranges::all_of(state.flags, is_within) ||
      std::ranges::any_of(state.counts, [&](std::uint64_t count) { return count > state.segments; }))
    throw_bad_argument(kName, "`state` has times, flags or counts that no stream gives");
  const std::size_t times = times_needed(time, state.next_segment);
  const std::size_t floats = plan_->inputs * plan_->parts;
  const std::size_t in_segment = plan_->inputs * plan_->bins;
  if (state.waiting.size() / floats != times || state.waiting.size() % floats != 0)
    throw_wrong_size(kName, "state.waiting", state.waiting.size(), times * floats);
  if (state.counts.size() != partly_flagged_.size())
    throw_wrong_size(kName, "state.counts", state.counts.size(), partly_flagged_.size());
  if (state.spectra.size() % in_segment != 0)
    throw SizeError("argand::FxCorrelator::restore: `state.spectra` must hold whole segments");
  sums_.restore(state.sums, 0);

  // A release with shorter blocks sums the whole ones at once.
  in_block_ = 0;
  for (std::span<const cf32> rest = state.spectra; !rest.empty(); rest = rest.subspan(in_block_ * in_segment)) {
    in_block_ = std::min(plan_->block, rest.size() / in_segment);
    for_each_run_of_spectra(in_block_, [&](std::span<cf32> in_block, std::size_t first) {
      copy_bytes(std::as_bytes(rest.subspan(first, in_block.size())), std::as_writable_bytes(in_block));
    });
    if (in_block_ == plan_->block) add_block_to(sums_);
  }
  in_block_ %= plan_->block;

  capacity_ = std::max(capacity_, times);
  stage_->keep(0, 0, capacity_);
  stage_->put(0, SampleArray::of_floats(state.waiting.data(), times * plan_->inputs, plan_->parts));
  held_ = times;
  time_ = time;
  next_segment_ = state.next_segment;
  segments_ = state.segments;
  unflagged_ = 0;
  partly_flagged_ = state.counts;
  flags_ = Flags(plan_->inputs);
  for (const FlaggedTimes& flag : state.flags) flags_.add(flag, 0);
}

void Stream::for_each_run_of_spectra(std::size_t segments,
                                     const std::function<void(std::span<cf32>, std::size_t)>& visit) const {
  const std::size_t stride = stage_->spectrum_stride();
  const std::size_t rows = segments * plan_->inputs;
  const std::size_t rows_at_once = stride == plan_->bins ? rows : 1;
  for (std::size_t row = 0; row < rows; row += rows_at_once)
    visit(stage_->spectra().subspan(row * stride, rows_at_once * plan_->bins), row * plan_->bins);
}

}  // namespace argand::fx
