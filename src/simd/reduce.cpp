#include <algorithm>
#include <cmath>
#include <complex>

#include "simd/family.hpp"
#include "simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace kernels {

HWY_API Totals totals(std::size_t n, cf64 sum) { return {n, {sum.real()}, {sum.imag()}}; }

template <class T>
HWY_API WideSum<T> sum_of(std::size_t n, const T* x) {
  const auto step = [x](std::size_t i, auto count, Vec<T>* sums)
                        ARGAND_LAMBDA { sums[0] += load(x + i, count); };
  return sum_lanes<T, SumPlan{.sums = 1}>(n, step).of[0];
}

template <Number T>
HWY_API Totals sum(std::size_t n, const T* x) {
  return totals(n, sum_of(n, x).total());
}
template <class T>
HWY_API Totals sum(std::size_t n, const std::complex<T>* x) {
  return totals(n, sum_of(2 * n, flat(x)).pairs());
}
template <class T>
HWY_API Totals sum(std::size_t n, SplitPointer<const T> x) {
  return totals(n, {sum_of(n, x.re).total(), sum_of(n, x.im).total()});
}

HWY_API Totals mean(std::size_t n, auto x) { return sum(n, x); }

template <Number T>
HWY_API Totals dot(std::size_t n, const T* x, const T* y) {
  const auto step = [x, y](std::size_t i, auto count, Vec<T>* sums) ARGAND_LAMBDA {
    sums[0] = hn::MulAdd(load(x + i, count), load(y + i, count), sums[0]);
  };
  return totals(n, sum_lanes<T, SumPlan{.sums = 1}>(n, step).of[0].total());
}

HWY_API Totals dot(std::size_t n, const cf32* x, const float* y) {
  const auto step = [x, y](std::size_t i, auto count, Vec<float>* sums) ARGAND_LAMBDA {
    sums[0] = hn::MulAdd(load(flat(x) + i, count), load_doubled(y + i / 2, count), sums[0]);
  };
  return totals(n, sum_lanes<float, SumPlan{.sums = 1}>(2 * n, step).of[0].pairs());
}

/// The sums of the four products of parts, from which both complex dot products follow.
struct Products {
  double re_re, im_im, re_im, im_re;
};

template <class T>
HWY_API Products products(std::size_t n, const std::complex<T>* x, const std::complex<T>* y) {
  const auto step = [x, y](std::size_t i, auto count, Vec<T>* sums) ARGAND_LAMBDA {
    const Vec<T> a = in_register(load(flat(x) + i, count));
    const Vec<T> b = in_register(load(flat(y) + i, count));
    sums[0] = hn::MulAdd(a, b, sums[0]);
    sums[1] = hn::MulAdd(a, swap_pairs(b), sums[1]);
  };
  const auto sums = sum_lanes<T, SumPlan{.sums = 2, .unrolled = true}>(2 * n, step);
  const cf64 straight = sums.of[0].pairs();
  const cf64 crossed = sums.of[1].pairs();
  return {straight.real(), straight.imag(), crossed.real(), crossed.imag()};
}

template <class T>
HWY_API Products products(std::size_t n, SplitPointer<const T> x, SplitPointer<const T> y) {
  const auto step = [x, y](std::size_t i, auto count, Vec<T>* sums) ARGAND_LAMBDA {
    const auto a = load(advanced(x, i), count);
    const auto b = load(advanced(y, i), count);
    sums[0] = hn::MulAdd(a.re, b.re, sums[0]);
    sums[1] = hn::MulAdd(a.im, b.im, sums[1]);
    sums[2] = hn::MulAdd(a.re, b.im, sums[2]);
    sums[3] = hn::MulAdd(a.im, b.re, sums[3]);
  };
  const auto sums = sum_lanes<T, SumPlan{.sums = 4}>(n, step);
  return {sums.of[0].total(), sums.of[1].total(), sums.of[2].total(), sums.of[3].total()};
}

HWY_API Totals dot(std::size_t n, auto x, auto y) {
  const Products sums = products(n, x, y);
  return totals(n, {sums.re_re - sums.im_im, sums.im_re + sums.re_im});
}

HWY_API Totals dot_conj(std::size_t n, auto x, auto y) {
  const Products sums = products(n, x, y);
  return totals(n, {sums.re_re + sums.im_im, sums.im_re - sums.re_im});
}

/// The sums of `x - origin` and of its square, where even and odd lanes have an origin each.
template <class T>
HWY_NOINLINE WideSums<T, 2> deviations(std::size_t n, const T* x, cf64 origin) {
  const auto origins =
      hn::OddEven(splat<Vec<T>>(static_cast<T>(origin.imag())), splat<Vec<T>>(static_cast<T>(origin.real())));
  const auto step = [&](std::size_t i, auto count, Vec<T>* sums) ARGAND_LAMBDA {
    const Vec<T> deviation = keep(load(x + i, count) - origins, count);
    sums[0] += deviation;
    sums[1] = hn::MulAdd(deviation, deviation, sums[1]);
  };
  return sum_lanes<T, SumPlan{.sums = 2, .blocks = 4}>(n, step);
}

template <Number T>
HWY_API Moments moments_about(std::size_t n, const T* x, cf64 origin) {
  const auto sums = deviations(n, x, {origin.real(), origin.real()});
  return Moments::about(origin, totals(n, sums.of[0].total()), sums.of[1].total());
}
template <class T>
HWY_API Moments moments_about(std::size_t n, const std::complex<T>* x, cf64 origin) {
  const auto sums = deviations(2 * n, flat(x), origin);
  return Moments::about(origin, totals(n, sums.of[0].pairs()), sums.of[1].total());
}

/// The first pass finds the T nearest the mean, so that the second has nothing large to cancel.
template <class Element>
HWY_API Moments variance(std::size_t n, const Element* x) {
  const Moments rough = moments_about(n, x, cf64(x[0]));
  const cf64 mean = rough.origin + rough.offset();
  return moments_about(n, x,
                       {static_cast<Part<Element>>(mean.real()), static_cast<Part<Element>>(mean.imag())});
}
template <class T>
HWY_API Moments variance(std::size_t n, SplitPointer<const T> x) {
  Moments moments = variance(n, x.re);
  const Moments imaginary = variance(n, x.im);
  moments.origin.imag(imaginary.origin.real());
  moments.deviations.im = imaginary.deviations.re;
  moments.spread.add(imaginary.spread);
  return moments;
}

/// Finds the block that holds the extreme or the first NaN, and only then its place in that block.
template <Direction direction, class T>
HWY_NOINLINE Extreme<direction> find_extreme(std::size_t n, const T* x, bool wants_index) {
  using V = Vec<T>;
  constexpr bool kGreatest = direction == Direction::greatest;
  constexpr std::size_t kBlock = 16 * kLanes<T>;
  const Tag<T> d;
  const auto better = [](V a, V b) ARGAND_LAMBDA { return kGreatest ? hn::Max(a, b) : hn::Min(a, b); };
  const auto padded = [&](std::size_t i) ARGAND_LAMBDA {
    if (n - i >= kLanes<T>) return load(x + i, whole);
    return hn::IfThenElse(hn::FirstN(d, n - i), load(x + i, n - i), splat<V>(x[i]));
  };

  V record = splat<V>(x[0]);
  std::size_t record_block = 0;
  for (std::size_t block = 0; block < n; block += kBlock) {
    V best = record;
    auto has_nan = hn::FirstN(d, 0);
    if (HWY_LIKELY(n - block >= kBlock)) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kBlock; i += 2 * kLanes<T>) {
        const V a = in_register(load(x + block + i, whole));
        const V b = in_register(load(x + block + i + kLanes<T>, whole));
        best = better(best, better(a, b));
        has_nan = hn::Or(has_nan, either_is_nan(a, b));
      }
    } else {
      for (std::size_t i = block; i < n; i += kLanes<T>) {
        best = better(best, padded(i));
        has_nan = hn::Or(has_nan, hn::IsNaN(padded(i)));
      }
    }
    if (HWY_LIKELY(hn::AllFalse(d, hn::Or(has_nan, kGreatest ? best > record : best < record)))) continue;
    record_block = block;
    if (!hn::AllFalse(d, has_nan)) {
      record = hn::NaN(d);
      break;
    }
    record = kGreatest ? hn::MaxOfLanes(d, best) : hn::MinOfLanes(d, best);
  }

  // A zero's sign depends on which one came first.
  if (!wants_index && hn::GetLane(record) != 0) return {n, 0, hn::GetLane(record)};
  for (std::size_t i = record_block;; i += kLanes<T>) {
    const V v = padded(i);
    const auto lane = hn::FindFirstTrue(d, hn::Or(v == record, hn::IsNaN(v)));
    if (lane < 0) continue;
    const std::size_t index = i + static_cast<std::size_t>(lane);
    return {n, index, x[index]};
  }
}

HWY_API auto min(std::size_t n, auto x) { return find_extreme<Direction::least>(n, x, false); }
HWY_API auto max(std::size_t n, auto x) { return find_extreme<Direction::greatest>(n, x, false); }
HWY_API auto argmin(std::size_t n, auto x) { return find_extreme<Direction::least>(n, x, true); }
HWY_API auto argmax(std::size_t n, auto x) { return find_extreme<Direction::greatest>(n, x, true); }

}  // namespace kernels

void install_reduce(Table& table) {
#include "core/catalogue/reduce.def"
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
