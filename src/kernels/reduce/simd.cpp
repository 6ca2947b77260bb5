#include <algorithm>
#include <cmath>
#include <complex>

#include "kernels/reduce/table.hpp"
// Only now, since they set the target.
#include "simd/extremes.hpp"
#include "simd/rows.hpp"
#include "simd/sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace kernels {

HWY_API Totals totals(std::size_t n, cf64 sum) { return {n, {sum.real()}, {sum.imag()}}; }

template <class T>
HWY_API WideSum<T> sum_of(std::size_t n, const T* x) {
  const auto step = [x](std::size_t i, auto count, Vec<T>* sums)
                        ARGAND_LAMBDA { sums[0] += load(x + i, count); };
  return sum_lanes<T, SumPlan{.sums = 1, .unrolled = true}>(n, step).of[0];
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
  return totals(n, sum_lanes<T, SumPlan{.sums = 1, .unrolled = true}>(n, step).of[0].total());
}

HWY_API Totals dot(std::size_t n, const cf32* x, const float* y) {
  const auto step = [x, y](std::size_t i, auto count, Vec<float>* sums) ARGAND_LAMBDA {
    const auto samples = load(x + i, count);
    const auto weights = load_each_twice(y + i, count);
    sums[0] = hn::MulAdd(samples.low, weights.low, sums[0]);
    sums[1] = hn::MulAdd(samples.high, weights.high, sums[1]);
  };
  const auto sums = sum_lanes<float, SumPlan{.sums = 2}>(n, step);
  return totals(n, sums.of[0].pairs() + sums.of[1].pairs());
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

template <bool kConjugates>
HWY_NOINLINE Totals long_dot(std::size_t n, auto x, auto y) {
  const Products sums = products(n, x, y);
  if (kConjugates) return totals(n, {sums.re_re + sums.im_im, sums.im_re - sums.re_im});
  return totals(n, {sums.re_re - sums.im_im, sums.im_re + sums.re_im});
}

template <bool kConjugates, class Array>
HWY_API Totals complex_dot(std::size_t n, Array x, Array y) {
  if constexpr (std::is_same_v<Array, const cf32*>) {
    if (n <= kTermsInARow * kLanes<float>) {
      const auto sum = short_sum<float>(2 * n, [=](std::size_t i, auto count, Vec<float> so_far) ARGAND_LAMBDA {
        const Vec<float> a = in_register(load(flat(x) + i, count));
        const Vec<float> re = duplicate_even(load(flat(y) + i, count));
        const Vec<float> crossed = swap_pairs(a) * duplicate_odd(load(flat(y) + i, count));
        return so_far + (kConjugates ? mul_sub_odd(a, re, crossed) : mul_sub_even(a, re, crossed));
      });
      return totals(n, {hn::GetLane(sum), hn::GetLane(swap_pairs(sum))});
    }
  }
  return long_dot<kConjugates>(n, x, y);
}

HWY_API Totals dot(std::size_t n, auto x, auto y) { return complex_dot<false>(n, x, y); }
HWY_API Totals dot_conj(std::size_t n, auto x, auto y) { return complex_dot<true>(n, x, y); }

/// The sums of `x - origin` and of its square, where even and odd lanes have an origin each.
template <class T>
HWY_NOINLINE WideSums<T, 2> deviations(std::size_t n, const T* x, cf64 origin) {
  const auto origins =
      hn::OddEven(splat<Vec<T>>(static_cast<T>(origin.imag())), splat<Vec<T>>(static_cast<T>(origin.real())));
  const auto step = [&](std::size_t i, auto count, Vec<T>* sums) ARGAND_LAMBDA {
    prefetch_ahead<1>(x + i);
    const Vec<T> deviation = keep(load(x + i, count) - origins, count);
    sums[0] += deviation;
    sums[1] = hn::MulAdd(deviation, deviation, sums[1]);
  };
  return sum_lanes<T, SumPlan{.sums = 2, .blocks = 3}>(n, step);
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

/// The mean of the first elements usually lies near enough the whole mean that nothing large cancels. If not, a
/// second pass starts from the T nearest the mean.
template <class Element>
HWY_API Moments variance(std::size_t n, const Element* x) {
  const auto about = [&](cf64 origin) ARGAND_LAMBDA {
    return moments_about(
        n, x, {static_cast<Part<Element>>(origin.real()), static_cast<Part<Element>>(origin.imag())});
  };
  const cf64 guess = Mean<cf64>::finish(sum(std::min<std::size_t>(n, 2048), x));
  const Moments first = about(std::isfinite(guess.real() + guess.imag()) ? guess : cf64(x[0]));
  const bool is_near = 256 * std::norm(first.offset()) * first.count() < first.spread.value();
  return is_near || std::isnan(first.spread.value()) ? first : about(first.origin + first.offset());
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

template <Direction direction>
HWY_NOINLINE Extreme<direction> search(std::size_t n, const auto* x, bool wants_index) {
  return find_extreme<direction>(n, x, wants_index);
}

HWY_API auto min(std::size_t n, auto x) { return search<Direction::least>(n, x, false); }
HWY_API auto max(std::size_t n, auto x) { return search<Direction::greatest>(n, x, false); }
HWY_API auto argmin(std::size_t n, auto x) { return search<Direction::least>(n, x, true); }
HWY_API auto argmax(std::size_t n, auto x) { return search<Direction::greatest>(n, x, true); }

}  // namespace kernels

void install(ReduceTable& table, Isa /*target*/) {
#define ARGAND_KERNEL ARGAND_INSTALL_ROW
#include "kernels/reduce/rows.def"
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
