// The passes of a transform, which plan.hpp describes.
//
// `source(t)` returns a Vec<float> with the kLanes<float> / 2 samples from t on, interleaved. It may be asked
// for a sample twice.
//
// `sink(k, point)` is given the kLanes<float> bins from k on, once for each multiple k of that number, in the
// lanes that `planar` would put them in. `store_samples` undoes that.
#pragma once

#include <algorithm>

#include "kernels/fft/table.hpp"
// Only now, since it sets the target.
#include "kernels/fft/butterflies.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

inline constexpr std::size_t kPointFloats = 2 * kLanes<float>;

HWY_INLINE Point load_point(const float* points, std::size_t index) {
  const float* from = points + index * kPointFloats;
  return {in_register(hn::Load(Tag<float>{}, from)), in_register(hn::Load(Tag<float>{}, from + kLanes<float>))};
}

HWY_INLINE void store_point(Point point, float* points, std::size_t index) {
  float* to = points + index * kPointFloats;
  hn::Store(point.re, Tag<float>{}, to);
  hn::Store(point.im, Tag<float>{}, to + kLanes<float>);
}

HWY_INLINE Point broadcast(const cf32* z) {
  return {splat<Vec<float>>(flat(z)[0]), splat<Vec<float>>(flat(z)[1])};
}

HWY_INLINE void store_samples(Point point, cf32* to, auto count) {
  store(in_layout_of(Interleaved<Vec<float>>{}, point), to, count);
}

/// The inverse transform is the forward one with the two parts exchanged before it and after it.
template <fourier::Direction kDirection>
HWY_INLINE Point oriented(Point point) {
  if constexpr (kDirection == fourier::Direction::inverse) return {point.im, point.re};
  return point;
}

/// Transposes a square of floats in place: first the 4 x 4 blocks, and then each of them.
HWY_INLINE void transpose_square(Vec<float> (&rows)[kLanes<float>]) {
  const Tag<float> d;
  const Tag<double> wide;
  constexpr std::size_t kSide = kLanes<float>;
#pragma GCC unroll 2
  for (std::size_t distance = 4; distance < kSide; distance *= 2) {
#pragma GCC unroll 16
    for (std::size_t pair = 0; pair < kSide / 2; ++pair) {
      const std::size_t r = pair + (pair & ~(distance - 1));
      const Vec<float> a = rows[r];
      const Vec<float> b = rows[r + distance];
      if (2 * distance == kSide) {
        rows[r] = hn::ConcatLowerLower(d, b, a);
        rows[r + distance] = hn::ConcatUpperUpper(d, b, a);
      } else {
        rows[r] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), a);
        rows[r + distance] = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(a));
      }
    }
  }
#pragma GCC unroll 4
  for (std::size_t r = 0; r < kSide; r += 4) {
    const auto low01 = as<double>(hn::InterleaveLower(d, rows[r], rows[r + 1]));
    const auto high01 = as<double>(hn::InterleaveUpper(d, rows[r], rows[r + 1]));
    const auto low23 = as<double>(hn::InterleaveLower(d, rows[r + 2], rows[r + 3]));
    const auto high23 = as<double>(hn::InterleaveUpper(d, rows[r + 2], rows[r + 3]));
    rows[r] = as<float>(hn::InterleaveLower(wide, low01, low23));
    rows[r + 1] = as<float>(hn::InterleaveUpper(wide, low01, low23));
    rows[r + 2] = as<float>(hn::InterleaveLower(wide, high01, high23));
    rows[r + 3] = as<float>(hn::InterleaveUpper(wide, high01, high23));
  }
}

/// The columns that one vector of interleaved samples spans.
inline constexpr std::size_t kStepColumns = kLanes<float> / 2;

/// Transforms a step's columns. They stay interleaved, since the transposition will part them for nothing.
template <fourier::Direction kDirection, std::size_t kRows>
HWY_INLINE void transform_columns(auto source, std::size_t first, std::size_t columns,
                                  Vec<float> (&bins)[kRows]) {
  butterfly<kRows>(
      [&](std::size_t row) ARGAND_LAMBDA {
        // Taking the rows backwards makes the butterfly an inverse one.
        if constexpr (kDirection == fourier::Direction::inverse) row = (kRows - row) % kRows;
        return Pairs{in_register(source(first + row * columns))};
      },
      [&](std::size_t k, Pairs value) ARGAND_LAMBDA { bins[k] = value.parts; });
}

/// Makes a point of each column's bins.
template <fourier::Direction kDirection, std::size_t kRows>
HWY_INLINE void columns_to_points(const Vec<float> (&bins)[kRows], Point* points) {
  Vec<float> square[kLanes<float>];
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kLanes<float>; ++lane)
    square[lane] = bins[fourier::row_in_lane(lane, kLanes<float>, kRows)];
  transpose_square(square);
#pragma GCC unroll 8
  for (std::size_t c = 0; c < kStepColumns; ++c)
    points[c] = oriented<kDirection>({square[2 * c], square[2 * c + 1]});
}

/// The first pass, over whole groups of columns from `begin` to `end`. kRows must be the plan's.
///
/// One step is a chain of instructions too long for the processor to see past. So the next step's butterfly
/// comes between a step's transposition and its twiddle factors.
template <fourier::Direction kDirection, std::size_t kRows = kLanes<float>>
HWY_NOINLINE void first_pass(const fourier::Plan& plan, std::size_t begin, std::size_t end, float* work,
                             auto source) {
  const std::size_t columns = plan.columns();
  const std::size_t group = plan.group;
  const std::size_t twiddle_spacing = group == 1 ? 1 : 0;
  const float* twiddles = plan.twiddles.data() + (group == 1 ? begin : begin / group) * kPointFloats;
  std::size_t group_end = group == 1 ? end : begin + group;

  Vec<float> bins[kRows];
  Point points[kStepColumns]{};
  const auto store_twiddled = [&](std::size_t column) ARGAND_LAMBDA {
    float* const to = work + column * kPointFloats;
    const Point shared = load_point(twiddles, 0);
    if (group == 1) {
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kStepColumns; ++c)
        store_point(points[c] * (c == 0 ? shared : load_point(twiddles, c)), to, c);
    } else {
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kStepColumns; ++c) store_point(points[c] * shared, to, c);
    }
  };
  std::size_t column = begin;
  transform_columns<kDirection>(source, column, columns, bins);
  while (column + kStepColumns < end) {
    const bool ends_group = column + kStepColumns == group_end;
    if (ends_group) group_end += group;
    // A group's last step overlaps the one before it.
    const std::size_t next = std::min(column + kStepColumns, group_end - kStepColumns);
    columns_to_points<kDirection>(bins, points);
    transform_columns<kDirection>(source, next, columns, bins);
    store_twiddled(column);
    twiddles += (ends_group ? 1 : (next - column) * twiddle_spacing) * kPointFloats;
    column = next;
  }
  columns_to_points<kDirection>(bins, points);
  store_twiddled(column);
}

/// Runs the plan's passes from `first` on, in place, on one of that pass's blocks. From 0, that is all the
/// points.
void middle_passes(const fourier::LanePlan& plan, std::size_t first, float* points);

/// The table's entry of that name.
void side_by_side(const fourier::SideBySidePlan& plan, const fourier::SideBySideJob& job);

template <fourier::Direction kDirection, std::size_t kRadix>
HWY_NOINLINE void last_pass_of_radix(const fourier::LanePlan& plan, std::size_t begin, std::size_t end,
                                     const float* work, auto sink) {
  const std::uint32_t* starts = plan.starts.data();
  const std::size_t spacing = plan.starts.size();
  // No hardware foresees which points come next.
  constexpr std::size_t kAhead = 16;
  constexpr std::size_t kPointsInMebibyte = (std::size_t{1} << 20) / (kPointFloats * sizeof(float));
  const bool prefetches = plan.size > kPointsInMebibyte;
  for (std::size_t b = begin; b < end; ++b) {
    const float* points = work + starts[b] * kPointFloats;
    if (prefetches && b + kAhead < end) {
#pragma GCC unroll 16
      for (std::size_t line = 0; line < kRadix * kPointFloats; line += 16)
        __builtin_prefetch(work + starts[b + kAhead] * kPointFloats + line);
    }
    butterfly<kRadix>([&](std::size_t t) ARGAND_LAMBDA { return load_point(points, t); },
                      [&](std::size_t k, Point value) ARGAND_LAMBDA {
                        sink((b + k * spacing) * kLanes<float>, oriented<kDirection>(value));
                      });
  }
}

/// The last pass's butterflies from `begin` to `end`.
template <fourier::Direction kDirection>
HWY_INLINE void last_pass(const fourier::LanePlan& plan, std::size_t begin, std::size_t end, const float* work,
                          auto sink) {
  switch (plan.last_radix) {
    case 16: return last_pass_of_radix<kDirection, 16>(plan, begin, end, work, sink);
    case 8: return last_pass_of_radix<kDirection, 8>(plan, begin, end, work, sink);
    case 5: return last_pass_of_radix<kDirection, 5>(plan, begin, end, work, sink);
    case 4: return last_pass_of_radix<kDirection, 4>(plan, begin, end, work, sink);
    default: return last_pass_of_radix<kDirection, 1>(plan, begin, end, work, sink);
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
