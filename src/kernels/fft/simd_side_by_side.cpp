// One transform to a lane. The vector for float f of each transform lies at `f * kLanes<float>`, which makes a
// point of each complex sample, or of each pair of real ones.
#include "kernels/fft/passes.hpp"
#include "simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

using fourier::SideBySideJob;
using fourier::SideBySidePlan;

/// One transform's part of `x` or of `out`.
struct Extent {
  std::size_t floats;
  bool is_complex;
};

/// Calls `step(first, count)` for steps that cover a row. The last overlaps the one before it.
HWY_INLINE void for_each_square(std::size_t floats, auto step) {
  if (floats < kLanes<float>) return step(0, floats);
  for (std::size_t f = 0; f < floats; f += kLanes<float>) step(std::min(f, floats - kLanes<float>), whole);
}

/// Spare lanes repeat the last row.
HWY_NOINLINE void gather_rows(const float* x, std::size_t floats, std::size_t rows, float* to) {
  for_each_square(floats, [=](std::size_t first, auto count) ARGAND_LAMBDA {
    Vec<float> square[kLanes<float>];
#pragma GCC unroll 16
    for (std::size_t r = 0; r < kLanes<float>; ++r)
      square[r] = load(x + std::min(r, rows - 1) * floats + first, count);
    transpose_square(square);
#pragma GCC unroll 16
    for (std::size_t f = 0; f < kLanes<float>; ++f) store(square[f], to + (first + f) * kLanes<float>, whole);
  });
}

HWY_NOINLINE void scatter_rows(const float* from, std::size_t floats, std::size_t rows, float* out) {
  for_each_square(floats, [=](std::size_t first, auto count) ARGAND_LAMBDA {
    Vec<float> square[kLanes<float>];
#pragma GCC unroll 16
    for (std::size_t f = 0; f < kLanes<float>; ++f) square[f] = load(from + (first + f) * kLanes<float>, whole);
    transpose_square(square);
#pragma GCC unroll 16
    for (std::size_t r = 0; r < kLanes<float>; ++r)
      store(square[r], out + std::min(r, rows - 1) * floats + first, count);
  });
}

/// Calls `move(place, element, count)` for each vector's worth of `columns` in each row of a strided array. A
/// vector's rows follow one another in the work area, and `room` floats on come the next vector's.
template <class Element>
HWY_INLINE void for_each_vector(Element* array, std::size_t rows, std::size_t stride, std::size_t columns,
                                float* work, std::size_t room, auto move) {
  // The processor's own prefetcher stops at the end of a page, and each row may have a page to itself.
  constexpr std::size_t kRowsAhead = 4;
  for (std::size_t t = 0; t < rows; ++t, array += stride) {
    float* place = work + t * kLanes<float> * sizeof(Element) / sizeof(float);
    std::size_t c = 0;
    for (; c + kLanes<float> <= columns; c += kLanes<float>, place += room) {
      prefetch_at(array, kRowsAhead * stride + c);
      move(place, array + c, whole);
    }
    if (c < columns) move(place, array + c, columns - c);
  }
}

void gather_columns(const SideBySideJob& job, Extent in, float* to, std::size_t room) {
  if (!in.is_complex) {
    return for_each_vector(job.x, in.floats, job.stride, job.count, to, room,
                           [](float* place, const float* x, auto count)
                               ARGAND_LAMBDA { store(load(x, count), place, whole); });
  }
  for_each_vector(reinterpret_cast<const cf32*>(job.x), in.floats / 2, job.stride, job.count, to, room,
                  [](float* place, const cf32* x, auto count) ARGAND_LAMBDA {
                    const auto samples = load(x, count);
                    Point point{};
                    unzip(samples.low, samples.high, point.re, point.im);
                    store_point(point, place, 0);
                  });
}

void scatter_columns(const SideBySideJob& job, Extent out, float* from, std::size_t room) {
  if (!out.is_complex) {
    return for_each_vector(job.out, out.floats, job.stride, job.count, from, room,
                           [](const float* place, float* to, auto count)
                               ARGAND_LAMBDA { store(load(place, whole), to, count); });
  }
  for_each_vector(reinterpret_cast<cf32*>(job.out), out.floats / 2, job.stride, job.count, from, room,
                  [](const float* place, cf32* to, auto count) ARGAND_LAMBDA {
                    const Point point = load_point(place, 0);
                    store(interleaved(point.re, point.im), to, count);
                  });
}

/// What fourier::Untangle describes, in each lane.
void untangle_lanes(const SideBySidePlan& plan, fourier::Direction direction, float* points) {
  const std::size_t half = plan.passes.size;
  const cf32* weights = plan.weights.data();
  const auto sign = splat<Vec<float>>(direction == fourier::Direction::forward ? 1 : -1);
  for (std::size_t k = 1; k <= half / 2; ++k) {
    const Point a = load_point(points, k);
    const Point b = load_point(points, half - k);
    const Point weight = broadcast(weights + k);
    const Point change = Point{a.re - b.re, a.im + b.im} * Point{weight.re, weight.im * sign};
    store_point({b.re + change.re, change.im - b.im}, points, k);
    store_point({a.re - change.re, change.im - a.im}, points, half - k);
  }
}

/// Transforms `points`, which it spoils, into `results`.
void transform_lanes(const SideBySidePlan& plan, const SideBySideJob& job, float* points, float* results) {
  const std::size_t n = plan.passes.size;
  const bool is_real = !plan.weights.empty();
  const bool is_inverse = job.direction == fourier::Direction::inverse;
  if (is_real && is_inverse) {
    const Vec<float> first = load_point(points, 0).re;
    const Vec<float> last = load_point(points, n).re;
    store_point(Point{first + last, first - last} * splat<Vec<float>>(0.5F), points, 0);
    untangle_lanes(plan, job.direction, points);
  }

  middle_passes(plan.passes, 0, points);
  // The inverse's result m is the forward transform's n - m. So its first lands beyond the others.
  const float scale = is_real && is_inverse ? 2 * job.scale : job.scale;
  float* const origin = is_inverse ? results + n * kPointFloats : results;
  const std::ptrdiff_t floats_per_lane = is_inverse ? -2 : 2;
  last_pass<fourier::Direction::forward>(
      plan.passes, 0, plan.passes.starts.size(), points, [=](std::size_t k, Point bins) ARGAND_LAMBDA {
        store_point(bins * splat<Vec<float>>(scale), origin + static_cast<std::ptrdiff_t>(k) * floats_per_lane,
                    0);
      });
  if (is_inverse) store_point(load_point(results, n), results, 0);

  if (is_real && !is_inverse) {
    untangle_lanes(plan, job.direction, results);
    const Point sums = load_point(results, 0);
    store_point({sums.re + sums.im, hn::Zero(Tag<float>{})}, results, 0);
    store_point({sums.re - sums.im, hn::Zero(Tag<float>{})}, results, n);
  }
}

}  // namespace

void side_by_side(const SideBySidePlan& plan, const SideBySideJob& job) {
  const bool is_real = !plan.weights.empty();
  const Extent samples{2 * plan.passes.size, !is_real};
  const Extent bins{is_real ? samples.floats + 2 : samples.floats, true};
  const Extent in = job.direction == fourier::Direction::forward ? samples : bins;
  const Extent out = job.direction == fourier::Direction::forward ? bins : samples;
  const std::size_t room = SideBySideJob::room_for(plan.passes.size, kLanes<float>) * kPointFloats;

  if (job.stride == 1) {
    for (std::size_t row = 0; row < job.count; row += kLanes<float>) {
      const std::size_t rows = std::min(job.count - row, kLanes<float>);
      gather_rows(job.x + row * in.floats, in.floats, rows, job.work + room);
      transform_lanes(plan, job, job.work + room, job.work);
      scatter_rows(job.work, out.floats, rows, job.out + row * out.floats);
    }
    return;
  }
  // Each vector's results take the place of the one before it.
  gather_columns(job, in, job.work + room, room);
  for (std::size_t v = 0; v * kLanes<float> < job.count; ++v)
    transform_lanes(plan, job, job.work + (v + 1) * room, job.work + v * room);
  scatter_columns(job, out, job.work, room);
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
