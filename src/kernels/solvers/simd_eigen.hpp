// Eigenvalues of Hermitian matrices. Householder's reflections make a real tridiagonal matrix, and QL steps
// with implicit shifts make that diagonal. Both act on the identity beside it too, which so becomes V^H.
#pragma once

#include "kernels/solvers/simd_elimination.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET::solving {

template <class V>
struct Tridiagonal {
  ForEachRow<V> diagonal;
  ForEachRow<V> beside;  ///< Element k joins rows k and k + 1.
};

/// Fills in the lower triangle, and brings the largest part near 1, so that no square that matters leaves the
/// range. It gives the power of two that it divided by, or NaN unless the matrix is finite.
template <class W>
HWY_NOINLINE typename W::V complete_and_scale(const W m) {
  using T = typename W::T;
  using V = typename W::V;
  constexpr T kLeast = std::numeric_limits<T>::min();
  const V zero = splat<V>(0);
  V largest = splat<V>(kLeast);
  V zero_if_finite = zero;
  for (std::size_t i = 0; i < m.rows; ++i) {
    m.set_element(i, i, {m.element(i, i).re, zero});
    for (std::size_t j = 0; j <= i; ++j) {
      const typename W::Z z = m.element(j, i);
      m.set_element(i, j, conjugate(z));
      largest = hn::Max(largest, hn::Max(hn::Abs(z.re), hn::Abs(z.im)));
      zero_if_finite += (z.re - z.re) + (z.im - z.im);
    }
  }
  const V exponent_bits = splat<V>(std::numeric_limits<T>::infinity());
  const V unit = hn::And(hn::Min(largest, splat<V>(1 / kLeast)), exponent_bits) + zero_if_finite;
  const V scale = splat<V>(1) / unit;
  for (std::size_t i = 0; i < m.rows; ++i) {
    for (std::size_t c = 0; c < m.side; ++c) m.set_chunk(i, c, m.chunk(i, c) * scale);
  }
  return unit;
}

/// Each step takes rows and columns k + 1 onwards through `I - tau * u^H * u`, for a row u that starts with 1.
template <class W>
HWY_NOINLINE void tridiagonalise(const W m, Tridiagonal<typename W::V>& t) {
  using T = typename W::T;
  using V = typename W::V;
  using Z = typename W::Z;
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const std::size_t n = m.rows;
  const std::size_t u = n, w = n + 1;  // The spare rows.
  const V zero = splat<V>(0);
  const V one = splat<V>(1);
  ForEachRow<Z> column;  // u^H

  for (std::size_t k = 0; k + 1 < n; ++k) {
    const std::size_t first = m.chunk_of(k + 1);
    V squares = zero;
    for (std::size_t c = first; c < m.side; ++c) squares += norm(m.from_column(k + 1, c, m.chunk(k, c)));
    squares = m.total(squares);
    const auto reflects = squares > splat<V>(kEpsilon * kEpsilon * kEpsilon * kEpsilon);
    const Z head = m.element(k, k + 1);
    const V length = hn::IfThenElse(reflects, hn::CopySign(hn::Sqrt(squares), head.re), one);
    const Z lead{head.re + length, head.im};
    const Z tau = lead * hn::IfThenElseZero(reflects, one / length);
    const Z inverse = conjugate(lead) * hn::IfThenElseZero(reflects, one / norm(lead));
    t.diagonal[k] = m.element(k, k).re;
    t.beside[k] = hn::IfThenElseZero(reflects, hn::Neg(length));

    for (std::size_t c = first; c < m.side; ++c)
      m.set_chunk(u, c, m.from_column(k + 1, c, m.chunk(k, c) * inverse));
    m.set_element(u, k + 1, {one, zero});
    for (std::size_t i = k + 1; i < n; ++i) column[i] = conjugate(m.element(u, i));

    // Chunk c of `tau * u * m`. Four chains of sums keep the multipliers busy.
    const auto combined = [&](std::size_t c) ARGAND_LAMBDA {
      V re_re = zero, im_im = zero, re_im = zero, im_re = zero;
      for (std::size_t i = k + 1; i < n; ++i) {
        const Z z = m.chunk(i, c);
        re_re = hn::MulAdd(column[i].re, z.re, re_re);
        im_im = hn::MulAdd(column[i].im, z.im, im_im);
        re_im = hn::MulAdd(column[i].re, z.im, re_im);
        im_re = hn::MulAdd(column[i].im, z.re, im_re);
      }
      return Z{re_re + im_im, re_im - im_re} * tau;
    };

    Z w_by_u{zero, zero};
    for (std::size_t c = first; c < m.side; ++c) {
      const Z sum = combined(c);
      m.set_chunk(w, c, sum);
      w_by_u = w_by_u + conj_product(sum, m.chunk(u, c));
    }
    const V half = m.total(conj_product(w_by_u, tau).re) * splat<V>(0.5);
    for (std::size_t c = first; c < m.side; ++c) m.set_chunk(w, c, m.chunk(w, c) - m.chunk(u, c) * half);
    for (std::size_t i = k + 1; i < n; ++i) {
      const Z u_factor = conjugate(m.element(w, i));
      const Z w_factor = column[i];
      for (std::size_t c = first; c < m.side; ++c) {
        m.set_chunk(
            i, c, less_product(less_product(m.chunk(i, c), w_factor, m.chunk(w, c)), u_factor, m.chunk(u, c)));
      }
    }
    for (std::size_t c = m.side; c < m.chunks; ++c)
      subtract_multiples(m, c, k + 1, n, column.data(), {combined(c)});
  }
  t.diagonal[n - 1] = m.element(n - 1, n - 1).re;
  t.beside[n - 1] = zero;
}

/// Whether rows k and k + 1 are still joined.
template <class V>
HWY_INLINE auto is_joined(const Tridiagonal<V>& t, std::size_t k) {
  const V neighbours = hn::Max(hn::Abs(t.diagonal[k]) + hn::Abs(t.diagonal[k + 1]), splat<V>(1));
  return hn::Abs(t.beside[k]) > neighbours * splat<V>(std::numeric_limits<Lane<V>>::epsilon() / 2);
}

/// One QL step on the block of joined rows that starts at `top`. Each lane has a block of its own, and keeps
/// its bits outside that.
template <class W>
HWY_INLINE void chase_bulge(const W m, Tridiagonal<typename W::V>& t, std::size_t top) {
  using T = typename W::T;
  using V = typename W::V;
  using Z = typename W::Z;
  const V zero = splat<V>(0);
  const V one = splat<V>(1);
  V* const d = t.diagonal.data();
  V* const e = t.beside.data();

  ForEachRow<hn::Mask<Tag<T>>> in_block;
  auto is_within = is_joined(t, top);
  V last = d[top];
  std::size_t bottom = top;
  while (!hn::AllFalse(Tag<T>{}, is_within)) {
    in_block[bottom++] = is_within;
    last = hn::IfThenElse(is_within, d[bottom], last);
    if (bottom + 1 == m.rows) break;
    is_within = hn::And(is_within, is_joined(t, bottom));
  }

  // Wilkinson's shift: the eigenvalue of the first two rows that is nearer to d[top].
  const V half_gap = (d[top + 1] - d[top]) * splat<V>(0.5);
  const V square = e[top] * e[top];
  const V root = hn::CopySign(hn::Sqrt(hn::MulAdd(half_gap, half_gap, square)), half_gap);
  V kept = last - d[top] + square / (half_gap + root);
  V sine = one, cosine = one, moved = zero;
  auto has_begun = zero > zero;

  for (std::size_t i = bottom; i-- > top;) {
    const auto is_in = in_block[i];
    const V bulge = sine * e[i];
    const V coupling = cosine * e[i];
    const V squares = hn::MulAdd(bulge, bulge, kept * kept);
    const auto rotates = hn::And(is_in, squares > splat<V>(std::numeric_limits<T>::min() * 1024));
    const V length = hn::Sqrt(squares);
    const V s = hn::IfThenElseZero(rotates, bulge / length);
    cosine = hn::IfThenElse(rotates, kept / length, one);
    sine = hn::IfThenElse(is_in, s, one);
    e[i + 1] = hn::IfThenElse(is_in, hn::IfThenElseZero(has_begun, length), e[i + 1]);
    has_begun = is_in;

    const V below = d[i + 1] - moved;
    const V mixed = hn::MulAdd(d[i] - below, s, cosine * (coupling + coupling));
    moved = s * mixed;
    d[i + 1] = hn::IfThenElse(is_in, below + moved, d[i + 1]);
    kept = hn::IfThenElse(is_in, hn::MulSub(cosine, mixed, coupling), kept);

    for (std::size_t c = m.side; c < m.chunks; ++c) {
      const Z upper = m.chunk(i, c);
      const Z lower = m.chunk(i + 1, c);
      m.set_chunk(
          i, c, {hn::NegMulAdd(s, lower.re, cosine * upper.re), hn::NegMulAdd(s, lower.im, cosine * upper.im)});
      m.set_chunk(i + 1, c,
                  {hn::MulAdd(s, upper.re, cosine * lower.re), hn::MulAdd(s, upper.im, cosine * lower.im)});
    }
  }
  d[top] = hn::IfThenElse(has_begun, d[top] - moved, d[top]);
  e[top] = hn::IfThenElse(has_begun, kept, e[top]);
}

/// It gives the lanes that have converged.
template <class W>
HWY_NOINLINE auto diagonalise(const W m, Tridiagonal<typename W::V>& t) {
  constexpr int kMostSteps = 60;
  const Tag<typename W::T> d;
  auto has_converged = hn::FirstN(d, kLanes<typename W::T>);
  for (std::size_t top = 0; top + 1 < m.rows; ++top) {
    for (int step = 0; step < kMostSteps && !hn::AllFalse(d, is_joined(t, top)); ++step) chase_bulge(m, t, top);
    has_converged = hn::AndNot(is_joined(t, top), has_converged);
  }
  return has_converged;
}

template <class W>
void decompose(const solvers::Batch<typename W::T>& batch, std::size_t first, std::byte* memory) {
  using T = typename W::T;
  using V = typename W::V;
  const std::size_t n = batch.rows;
  const W m(memory, n, batch.columns);
  Tridiagonal<V> t;
  read_matrices(m, batch, first);
  const V unit = complete_and_scale(m);
  if (batch.columns > 0) m.set_side_to_identity();
  tridiagonalise(m, t);
  note_failures<W>(hn::And(diagonalise(m, t), unit == unit), batch, first);

  const V one = splat<V>(1);
  for (std::size_t j = 0; j < n; ++j) {
    // Its place in rising order. Equal values keep theirs.
    V earlier = splat<V>(0);
    for (std::size_t i = 0; i < j; ++i) earlier += hn::IfThenElseZero(t.diagonal[i] <= t.diagonal[j], one);
    for (std::size_t i = j + 1; i < n; ++i) earlier += hn::IfThenElseZero(t.diagonal[i] < t.diagonal[j], one);
    alignas(64) T places[kLanes<T>];
    alignas(64) T values[kLanes<T>];
    hn::Store(earlier, Tag<T>{}, places);
    hn::Store(t.diagonal[j] * unit, Tag<T>{}, values);
    for (std::size_t lane = 0; lane < std::min(W::kMatrices, batch.count - first); ++lane) {
      const std::size_t place = whole_number(places[lane]);
      batch.values[(first + lane) * n + place] = values[lane];
      for (std::size_t i = 0; i < batch.columns; ++i) {
        // Adding 0 makes a zero positive, whose sign the steps of other lanes may have changed.
        const T* const from = m.parts(j, m.side_column() + i) + lane;
        batch.out[((first + lane) * n + i) * n + place] = {from[0] + 0, 0 - from[kLanes<T>]};
      }
    }
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET::solving
HWY_AFTER_NAMESPACE();
