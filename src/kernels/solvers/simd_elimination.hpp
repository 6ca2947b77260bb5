// Gaussian elimination, with partial pivoting or on a Hermitian matrix's upper triangle.
//
// A step works on whole chunks, and so may leave anything below the diagonal.
#pragma once

#include "kernels/solvers/simd_layouts.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET::solving {

/// Takes `factors[i]` times the sources from the chunks at c of each row i in a range.
template <std::size_t kChunks, class W>
HWY_INLINE void subtract_multiples(const W& m, std::size_t c, std::size_t begin, std::size_t end,
                                   const typename W::Z* factors, const typename W::Z (&sources)[kChunks]) {
  for (std::size_t i = begin; i < end; ++i) {
    const typename W::Z factor = in_registers(factors[i]);
    for (std::size_t k = 0; k < kChunks; ++k)
      m.set_chunk(i, c + k, less_product(m.chunk(i, c + k), factor, sources[k]));
  }
}

/// Calls `work(c, count)` on runs of `kMost` chunks, which share their loads, and then on single ones.
template <std::size_t kMost>
HWY_INLINE void in_runs(std::size_t begin, std::size_t end, const auto& work) {
  for (; begin + kMost <= end; begin += kMost) work(begin, std::integral_constant<std::size_t, kMost>{});
  for (; begin < end; ++begin) work(begin, std::integral_constant<std::size_t, 1>{});
}

/// Leaves the pivots on the diagonal and their reciprocals in `inverses`. It gives the lanes that are sound.
template <class W>
HWY_NOINLINE auto eliminate_hermitian(const W m, typename W::Z* inverses) {
  using T = typename W::T;
  using V = typename W::V;
  const std::size_t n = m.rows;
  ForEachRow<V> least;
  for (std::size_t k = 0; k < n; ++k) {
    least[k] = hn::MulAdd(hn::Abs(m.element(k, k).re), splat<V>(solvers::kLeastPivot<T>),
                          splat<V>(std::numeric_limits<T>::min()));
  }
  auto is_sound = hn::FirstN(Tag<T>{}, kLanes<T>);
  for (std::size_t k = 0; k < n; ++k) {
    const V pivot = m.element(k, k).re;
    is_sound = hn::And(is_sound, pivot > least[k]);
    const V inverse = splat<V>(1) / pivot;
    // The later rows of `inverses` are free for this step's factors.
    typename W::Z* const factors = inverses;
    inverses[k] = {inverse, splat<V>(0)};
    for (std::size_t i = k + 1; i < n; ++i) factors[i] = conjugate(m.element(k, i)) * inverse;
    for (std::size_t c = m.chunk_of(k + 1); c < m.chunks; ++c)
      subtract_multiples(m, c, k + 1, std::min(n, (c + 1) * W::kChunkColumns), factors, {m.chunk(k, c)});
  }
  return is_sound;
}

/// The size of all that was subtracted to make pivot k, which it finds by following that row back through the
/// exchanges.
template <class W>
HWY_NOINLINE typename W::V subtracted_from_pivot(const W m, std::size_t k) {
  using T = typename W::T;
  alignas(64) T sums[kLanes<T>] = {};
  for (std::size_t lane = 0; lane < W::kMatrices; ++lane) {
    const auto pivot_row = [&](std::size_t step)
                               ARGAND_LAMBDA { return step + whole_number(m.note(step, step)[lane]); };
    std::size_t row = pivot_row(k);
    for (std::size_t step = k; step-- > 0;) {
      const T* const above = m.parts(step, k) + lane;
      sums[lane] += m.note(step, row)[lane] * (std::abs(above[0]) + std::abs(above[kLanes<T>]));
      if (row == pivot_row(step)) row = step;
    }
  }
  return m.total(hn::Load(Tag<T>{}, sums));
}

template <class V>
struct Pivot {
  Planar<V> inverse;
  V size;
  V place;  ///< How far below the diagonal it lies.
};

/// The largest element of column k, from the diagonal down.
template <class W>
HWY_INLINE Pivot<typename W::V> pivot_of(const W& m, std::size_t k) {
  using V = typename W::V;
  const V one = splat<V>(1);
  typename W::Z pivot = m.element(k, k);
  V size = size_of(pivot);
  V place = splat<V>(0);
  V distance = one;
  for (std::size_t i = k + 1; i < m.rows; ++i, distance += one) {
    const typename W::Z candidate = m.element(i, k);
    const auto is_larger = size_of(candidate) > size;
    size = max_or_first(size, size_of(candidate));
    pivot = chosen(is_larger, candidate, pivot);
    place = hn::IfThenElse(is_larger, distance, place);
  }
  // The complement of the exponent is a power of two that keeps the squares in range.
  const V scale = hn::AndNot(size, splat<V>(std::numeric_limits<typename W::T>::infinity()));
  const typename W::Z scaled = pivot * scale;
  return {Planar<V>{scaled.re, hn::Neg(scaled.im)} * (scale / norm(scaled)), size, place};
}

/// As `eliminate_hermitian`, but with partial pivoting. Step k notes its pivot's place at (k, k), and the size
/// of row i's factor at (k, i).
template <class W>
HWY_NOINLINE auto eliminate_with_pivoting(const W m, typename W::Z* inverses) {
  using T = typename W::T;
  using V = typename W::V;
  using Z = typename W::Z;
  using Limits = std::numeric_limits<T>;
  const std::size_t n = m.rows;
  const V one = splat<V>(1);
  ForEachRow<hn::Mask<Tag<T>>> is_pivot;
  auto is_sound = hn::FirstN(Tag<T>{}, kLanes<T>);
  Z* const factors = inverses;

  Pivot<V> pivot = pivot_of(m, 0);
  for (std::size_t k = 0; k < n; ++k) {
    const Z corner = m.element(k, k);
    inverses[k] = pivot.inverse;
    m.set_note(k, k, pivot.place);
    V distance = one;
    for (std::size_t i = k + 1; i < n; ++i, distance += one) {
      is_pivot[i] = pivot.place == distance;
      factors[i] = chosen(is_pivot[i], corner, m.element(i, k)) * pivot.inverse;
      m.set_note(k, i, size_of(factors[i]));
    }

    // No factor's size is above 2, which is enough to clear most pivots.
    V above = splat<V>(0);
    for (std::size_t i = 0; i < k; ++i) above += size_of(m.element(i, k));
    is_sound =
        hn::And(is_sound, hn::And(pivot.size > splat<V>(Limits::min()), pivot.size <= splat<V>(Limits::max())));
    if (!hn::AllFalse(Tag<T>{}, hn::And(is_sound, pivot.size <= above * splat<V>(2 * solvers::kLeastPivot<T>))))
      is_sound =
          hn::And(is_sound, pivot.size > subtracted_from_pivot(m, k) * splat<V>(solvers::kLeastPivot<T>));

    const std::size_t pivot_row = W::kInLanes ? k : k + whole_number(hn::GetLane(pivot.place));
    const auto exchange_and_subtract = [&](std::size_t c, auto count) ARGAND_LAMBDA {
      Z displaced[count]{}, sources[count]{};
      for (std::size_t j = 0; j < count; ++j) {
        displaced[j] = m.chunk(k, c + j);
        sources[j] = m.chunk(pivot_row, c + j);
      }
      if constexpr (W::kInLanes) {
        // Each lane exchanges rows of its own.
        for (std::size_t i = k + 1; i < n; ++i) {
          for (std::size_t j = 0; j < count; ++j)
            sources[j] = chosen(is_pivot[i], m.chunk(i, c + j), sources[j]);
        }
        for (std::size_t i = k + 1; i < n; ++i) {
          const Z factor = in_registers(factors[i]);
          const auto takes_displaced = is_pivot[i];
          for (std::size_t j = 0; j < count; ++j)
            m.set_chunk(
                i, c + j,
                less_product(chosen(takes_displaced, displaced[j], m.chunk(i, c + j)), factor, sources[j]));
        }
      } else {
        for (std::size_t j = 0; j < count; ++j) m.set_chunk(pivot_row, c + j, displaced[j]);
        subtract_multiples<count>(m, c, k + 1, n, factors, sources);
      }
      for (std::size_t j = 0; j < count; ++j) m.set_chunk(k, c + j, sources[j]);
    };
    // The next pivot's division goes on during the rest of this step.
    const std::size_t first = m.chunk_of(k + 1);
    exchange_and_subtract(first, std::integral_constant<std::size_t, 1>{});
    if (k + 1 < n) pivot = pivot_of(m, k + 1);
    in_runs<W::kInLanes ? 2 : 4>(first + 1, m.chunks, exchange_and_subtract);
  }
  return is_sound;
}

/// Turns the right-hand sides into the solutions.
template <class W>
HWY_NOINLINE void substitute_back(const W m, const typename W::Z* inverses) {
  using Z = typename W::Z;
  in_runs<4>(m.side, m.chunks, [&](std::size_t c, auto count) ARGAND_LAMBDA {
    for (std::size_t i = m.rows; i-- > 0;) {
      Z rests[count]{};
      for (std::size_t j = 0; j < count; ++j) rests[j] = m.chunk(i, c + j);
      // The newest solution comes last, so the others need not wait for it.
      for (std::size_t k = m.rows - 1; k > i; --k) {
        const Z factor = in_registers(m.element(i, k));
        for (std::size_t j = 0; j < count; ++j) {
          const Z solved = in_registers(m.chunk(k, c + j));
          rests[j] = count == 1 ? rests[j] - factor * solved : less_product(rests[j], factor, solved);
        }
      }
      for (std::size_t j = 0; j < count; ++j) m.set_chunk(i, c + j, rests[j] * inverses[i]);
    }
  });
}

template <class W>
void factor(const solvers::Batch<typename W::T>& batch, std::size_t first, std::byte* memory) {
  using V = typename W::V;
  const std::size_t n = batch.rows;
  const W m(memory, n, 0);
  ForEachRow<typename W::Z> inverses;
  read_matrices(m, batch, first);
  note_failures<W>(eliminate_hermitian(m, inverses.data()), batch, first);

  const V zero = splat<V>(0);
  for (std::size_t k = 0; k < n; ++k) {
    const V root = hn::Sqrt(m.element(k, k).re);
    const V scale = splat<V>(1) / root;
    for (std::size_t c = 0; c < m.chunk_of(k); ++c) m.set_chunk(k, c, {zero, zero});
    for (std::size_t c = m.chunk_of(k); c < m.side; ++c)
      m.set_chunk(k, c, m.from_column(k, c, m.chunk(k, c) * scale));
    m.set_element(k, k, {root, zero});
  }
  const typename W::template Starts<typename W::T> out(batch.out, n * n, first, batch.count);
  for (std::size_t i = 0; i < n; ++i) m.template write<Run::adjoint>(out, i * n, n, 0, i);
}

template <class W>
void solve(const solvers::Batch<typename W::T>& batch, std::size_t first, std::byte* memory) {
  using T = typename W::T;
  const std::size_t n = batch.rows;
  const typename W::template Starts<T> out(batch.out, n * batch.columns, first, batch.count);
  ForEachRow<typename W::Z> inverses;
  for (std::size_t done = 0; done < batch.columns; done += solvers::kMostColumns) {
    const std::size_t columns = std::min(solvers::kMostColumns, batch.columns - done);
    const W m(memory, n, columns);
    read_matrices(m, batch, first);
    if (batch.operation == solvers::Operation::inverse) {
      m.set_side_to_identity();
    } else {
      const typename W::template Starts<const T> b(batch.b, batch.b_stride, first, batch.count);
      if (batch.columns == 1) m.template read<Run::down>(b, 0, n, 0, m.side_column());
      for (std::size_t i = 0; i < n && batch.columns > 1; ++i)
        m.template read<Run::across>(b, i * batch.columns + done, columns, i, m.side_column());
    }
    note_failures<W>(batch.is_hermitian ? eliminate_hermitian(m, inverses.data())
                                        : eliminate_with_pivoting(m, inverses.data()),
                     batch, first);
    substitute_back(m, inverses.data());
    if (batch.columns == 1) m.template write<Run::down>(out, 0, n, 0, m.side_column());
    for (std::size_t i = 0; i < n && batch.columns > 1; ++i)
      m.template write<Run::across>(out, i * batch.columns + done, columns, i, m.side_column());
  }
}

}  // namespace argand::ARGAND_SIMD_TARGET::solving
HWY_AFTER_NAMESPACE();
