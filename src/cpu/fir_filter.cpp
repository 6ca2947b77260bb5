// Every FIR filter runs one real kernel. Decimation deals the samples into rows, so that neighbouring outputs
// read neighbouring samples, and complex taps are two real filters.
#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "argand/errors.hpp"
#include "argand/stream.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"

namespace argand {
namespace {

using detail::FirState;

/// Floats of output that are made at once: a whole number of every target's tiles.
constexpr std::size_t kBlockFloats = 960;
/// A float sum of this many groups, of at most 128 terms, stays within 1e-5. Longer sums go on in double.
constexpr std::ptrdiff_t kGroupsInFloat = 32;

template <class Sample>
constexpr std::size_t kParts = sizeof(Sample) / sizeof(float);

/// Tap k meets row `k % decimation`, `k / decimation` columns back.
std::vector<TapGroup> group_taps(const FirState& state, std::size_t count, std::size_t parts,
                                 std::size_t spacing, auto tap) {
  const std::size_t apart = spacing / parts;
  std::vector<TapGroup> groups;
  for (std::size_t row = 0; row < state.rows; ++row) {
    const std::size_t in_row = (count - 1 - row) / state.decimation + 1;
    for (std::size_t first = 0; first < in_row; ++first) {
      if (first / apart % TapGroup::kMost != 0) continue;
      const std::size_t oldest = in_row - 1 - first;
      TapGroup& group = groups.emplace_back(
          TapGroup{static_cast<u32>((row * state.columns + state.past_columns - oldest) * parts), 0, {}});
      for (; group.count < TapGroup::kMost && group.count * apart <= oldest; ++group.count)
        group.taps[group.count] = tap((oldest - group.count * apart) * state.decimation + row);
    }
  }
  std::stable_sort(groups.begin(), groups.end(), [](auto& a, auto& b) { return a.count > b.count; });
  return groups;
}

void convolve(const FirState& state, const std::vector<TapGroup>& groups, const float* history, std::size_t n,
              float* out) {
  const TapGroup* const end = groups.data() + groups.size();
  if (std::ssize(groups) <= kGroupsInFloat) return state.kernel(n, history, groups.data(), end, out);
  const Table& table = cpu::active_table();
  alignas(64) double sums[kBlockFloats];
  alignas(64) double more[kBlockFloats];
  std::fill_n(sums, n, 0);
  for (const TapGroup* first = groups.data(); first != end;) {
    const TapGroup* const next = first + std::min(kGroupsInFloat, end - first);
    state.kernel(n, history, std::exchange(first, next), next, out);
    table.convert_to_other_precision_f32(n, out, more);
    table.add_binary_f64(n, sums, more, sums);
  }
  table.convert_to_other_precision_f64(n, sums, out);
}

/// Makes the outputs of `count` columns from `first` on.
template <class Sample, class Tap>
void filter(const FirState& state, std::size_t first, std::size_t count, void* out) {
  const float* const history = &state.history[(first - state.past_columns) * kParts<Sample>];
  const std::size_t n = count * kParts<Sample>;
  if constexpr (!kIsComplex<Tap>) {
    convolve(state, state.groups[0], history, n, static_cast<float*>(out));
  } else {
    alignas(64) float by_re[kBlockFloats];
    alignas(64) float by_im[kBlockFloats];
    convolve(state, state.groups[0], history, n, by_re);
    convolve(state, state.groups[1], history, n, by_im);
    if constexpr (kIsComplex<Sample>) {
      cpu::active_table().axpy_scaled_sum_cf32(count, reinterpret_cast<cf32*>(by_im), raw(cf32(0, 1)),
                                               reinterpret_cast<cf32*>(by_re), static_cast<cf32*>(out));
    } else {
      cpu::active_table().interleave_from_split_cf32(count, {by_re, by_im}, static_cast<cf32*>(out));
    }
  }
}

/// Sets `count` columns of every row, in squares of 16 bytes a side while they last.
template <class Sample>
void transpose(const Sample* x, std::size_t count, const FirState& state, Sample* to) {
  constexpr std::size_t kSide = 16 / sizeof(Sample);
  using Line = float __attribute__((vector_size(16)));
  const std::size_t decimation = state.decimation;
  const std::size_t columns = state.columns;
  const std::size_t rows_in_squares = state.rows / kSide * kSide;
  const std::size_t columns_in_squares = count / kSide * kSide;
  for (std::size_t row = 0; row < rows_in_squares; row += kSide) {
    for (std::size_t k = 0; k < columns_in_squares; k += kSide) {
      Line in[kSide];
      for (std::size_t j = 0; j < kSide; ++j)
        std::memcpy(&in[j], x + (k + j + 1) * decimation - row - kSide, 16);
      // Later samples go to earlier rows.
      const auto put_pairs = [&](Line a, Line b, std::size_t first) {
        const Line later = __builtin_shufflevector(a, b, 2, 3, 6, 7);
        const Line earlier = __builtin_shufflevector(a, b, 0, 1, 4, 5);
        std::memcpy(static_cast<void*>(to + first * columns + k), &later, 16);
        std::memcpy(static_cast<void*>(to + (first + 1) * columns + k), &earlier, 16);
      };
      if constexpr (kSide == 2) {
        put_pairs(in[0], in[1], row);
      } else {
        put_pairs(__builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
                  __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7), row);
        put_pairs(__builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
                  __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5), row + 2);
      }
    }
  }
  for (std::size_t row = 0, rows = state.rows; row < rows; ++row) {
#pragma GCC unroll 4
    for (std::size_t k = row < rows_in_squares ? columns_in_squares : 0; k < count; ++k)
      std::memcpy(to + row * columns + k, x + (k + 1) * decimation - 1 - row, sizeof(Sample));
  }
}

/// Takes samples into the history until they run out or `most` columns are complete, and returns how many it
/// took.
template <class Sample>
std::size_t deal(FirState& state, std::span<const Sample> x, std::size_t most) {
  Sample* const rows = reinterpret_cast<Sample*>(state.history.data());
  const std::size_t decimation = state.decimation;
  if (state.missing == decimation && x.size() >= decimation) {
    const std::size_t count = std::min(most, x.size() / decimation);
    if (decimation == 1) std::memcpy(rows + state.column, x.data(), count * sizeof(Sample));
    if (decimation > 1) transpose(x.data(), count, state, rows + state.column);
    state.column += count;
    return count * decimation;
  }
  const std::size_t taken = std::min(x.size(), state.missing);
  for (std::size_t row = state.missing - taken; row < std::min(state.missing, state.rows); ++row)
    rows[row * state.columns + state.column] = x[state.missing - 1 - row];
  state.missing -= taken;
  if (state.missing == 0) {
    state.missing = decimation;
    ++state.column;
  }
  return taken;
}

void drop_old_columns(FirState& state, std::size_t parts) {
  for (std::size_t row = 0; row < state.rows; ++row) {
    float* const start = &state.history[row * state.columns * parts];
    std::memmove(start, start + (state.column - state.past_columns) * parts,
                 state.past_columns * parts * sizeof(float));
  }
  state.column = state.past_columns;
}

}  // namespace

template <class Sample, class Tap>
FirFilter<Sample, Tap>::FirFilter(std::span<const Tap> taps, std::size_t decimation) {
  if (taps.empty() || taps.size() > kMostTaps)
    throw SizeError("argand::FirFilter: `taps` has " + std::to_string(taps.size()) +
                    " elements, but must have from 1 to " + std::to_string(kMostTaps));
  if (decimation == 0) throw ArgumentError("argand::FirFilter: `decimation` must be at least 1");
  require_cpu("FirFilter", {}, taps.data());
  const StreamEntries& entries = cpu::active_table().streams;
  state_.kernel = entries.fir;
  state_.decimation = decimation;
  state_.rows = std::min(decimation, taps.size());
  state_.past_columns = (taps.size() - 1) / decimation;
  // Many rows get fewer columns, to stay in the cache, and at last to bound the memory.
  const std::size_t floats = state_.rows <= 8      ? kBlockFloats
                             : state_.rows <= 4096 ? kBlockFloats / 3
                                                   : kParts<cf32>;
  const std::size_t block = floats / kParts<Sample>;
  state_.columns = state_.past_columns + block * (1 + state_.past_columns / block);
  state_.history.resize(state_.rows * state_.columns * kParts<Sample> + kFirOverread);
  for (std::size_t part = 0; part < kParts<Tap>; ++part) {
    const auto tap = [&](std::size_t k) { return part == 0 ? std::real(taps[k]) : std::imag(taps[k]); };
    state_.groups[part] = group_taps(state_, taps.size(), kParts<Sample>, entries.tap_spacing, tap);
  }
  reset();
}

template <class Sample, class Tap>
void FirFilter<Sample, Tap>::reset() {
  std::fill(state_.history.begin(), state_.history.end(), 0);
  state_.column = state_.past_columns;
  state_.missing = 1;
}

template <class Sample, class Tap>
std::size_t FirFilter<Sample, Tap>::output_size(std::size_t samples) const {
  return samples < state_.missing ? 0 : (samples - state_.missing) / state_.decimation + 1;
}

template <class Sample, class Tap>
auto FirFilter<Sample, Tap>::process(std::span<const Sample> x, std::span<Output> out) -> std::span<Output> {
  require_cpu("FirFilter", {}, x.data(), out.data());
  const std::size_t outputs = output_size(x.size());
  if (out.size() < outputs)
    throw SizeError("argand::FirFilter::process: `out` has " + std::to_string(out.size()) +
                    " elements, but needs " + std::to_string(outputs));
  out = out.first(outputs);
  const bool in_place = std::is_same_v<Sample, Output> && static_cast<const void*>(x.data()) == out.data();
  if (!in_place && overlap(x, out)) throw_overlap({"FirFilter::process", "(x, out)"}, {1}, {0});

  for (Output* next = out.data(); !x.empty();) {
    if (state_.column == state_.columns) drop_old_columns(state_, kParts<Sample>);
    const std::size_t first = state_.column;
    const std::size_t end = std::min(state_.columns, first + kBlockFloats / kParts<Sample>);
    while (!x.empty() && state_.column < end) x = x.subspan(deal(state_, x, end - state_.column));
    filter<Sample, Tap>(state_, first, state_.column - first, next);
    next += state_.column - first;
  }
  return out;
}

template class FirFilter<float, float>;
template class FirFilter<float, cf32>;
template class FirFilter<cf32, float>;
template class FirFilter<cf32, cf32>;

}  // namespace argand
