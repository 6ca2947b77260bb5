// The two ways in which the solvers hold matrices in vectors. Each algorithm is written once, as operations on
// rows, and serves both.
//
// A row is a run of *chunks*, each a vector of real parts and one of imaginary parts. With one matrix to a
// lane, a chunk is one element of as many matrices. Otherwise it is neighbouring elements of a single matrix,
// and an element by itself is repeated in every lane.
#pragma once

#include "kernels/solvers/table.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET::solving {

/// Vectors for each row, which start unset. NEON's can't be declared so, and clearing them would take too long.
template <class Vectors>
class ForEachRow {
 public:
  HWY_INLINE Vectors* data() { return reinterpret_cast<Vectors*>(bytes_); }
  HWY_INLINE Vectors& operator[](std::size_t row) { return data()[row]; }
  HWY_INLINE const Vectors& operator[](std::size_t row) const {
    return reinterpret_cast<const Vectors*>(bytes_)[row];
  }

 private:
  // GCC may give a vector only the alignment of the baseline target.
  alignas(64) std::byte bytes_[max_solver_rows * sizeof(Vectors)];
};

template <class V>
HWY_INLINE Planar<V> conjugate(Planar<V> z) {
  return {z.re, splat<V>(0) - z.im};
}

template <class V>
HWY_INLINE Planar<V> in_registers(Planar<V> z) {
  return {in_register(z.re), in_register(z.im)};
}

/// `from - x * y`.
template <class V>
HWY_INLINE Planar<V> less_product(Planar<V> from, Planar<V> x, Planar<V> y) {
  return {hn::MulAdd(x.im, y.im, hn::NegMulAdd(x.re, y.re, from.re)),
          hn::NegMulAdd(x.im, y.re, hn::NegMulAdd(x.re, y.im, from.im))};
}

template <class V>
HWY_INLINE Planar<V> chosen(hn::Mask<hn::DFromV<V>> mask, Planar<V> yes, Planar<V> no) {
  return {hn::IfThenElse(mask, yes.re, no.re), hn::IfThenElse(mask, yes.im, no.im)};
}

/// Within a factor of 1.5 of the magnitude, with no square to overflow.
template <class V>
HWY_INLINE V size_of(Planar<V> z) {
  return hn::Abs(z.re) + hn::Abs(z.im);
}

/// A small index that was counted in a vector.
HWY_INLINE std::size_t whole_number(double index) { return static_cast<std::size_t>(static_cast<int>(index)); }

/// A vector whose 128-bit block k is at `from[k * kStep] + offset`.
template <std::size_t kStep, class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const hn::TFromD<D>* const* from, std::size_t offset) {
  constexpr std::size_t kBlocks = sizeof(hn::Vec<D>) / 16;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, *from + offset);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks<kStep>(half, from + kStep * kBlocks / 2, offset),
                       load_blocks<kStep>(half, from, offset));
  }
}

template <std::size_t kStep, class V>
HWY_INLINE void store_blocks(V v, Lane<V>* const* to, std::size_t offset) {
  constexpr std::size_t kBlocks = sizeof(V) / 16;
  if constexpr (kBlocks == 1) {
    hn::StoreU(v, hn::DFromV<V>{}, *to + offset);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    store_blocks<kStep>(hn::LowerHalf(half, v), to, offset);
    store_blocks<kStep>(hn::UpperHalf(half, v), to + kStep * kBlocks / 2, offset);
  }
}

/// Transposes the square that each 128-bit block of the vectors makes.
HWY_INLINE void transpose_blocks(Vec<double>& a, Vec<double>& b) {
  const Vec<double> lower = alternate_lanes<0>(a, b);
  b = alternate_lanes<1>(a, b);
  a = lower;
}
HWY_INLINE void transpose_blocks(Vec<float>& a, Vec<float>& b, Vec<float>& c, Vec<float>& d) {
  const Vec<float> even_ab = alternate_lanes<0>(a, b), odd_ab = alternate_lanes<1>(a, b);
  const Vec<float> even_cd = alternate_lanes<0>(c, d), odd_cd = alternate_lanes<1>(c, d);
  a = alternate_lanes<0>(even_ab, even_cd);
  b = alternate_lanes<0>(odd_ab, odd_cd);
  c = alternate_lanes<1>(even_ab, even_cd);
  d = alternate_lanes<1>(odd_ab, odd_cd);
}

/// Which way a run of the caller's elements lies in the work. `adjoint` goes down, and conjugates.
enum class Run { across, down, adjoint };

/// The matrices that are being worked on, with their right-hand sides beside them.
template <class Number, bool kIsOneToALane>
class Work {
 public:
  using T = Number;
  using V = Vec<T>;
  using Z = Planar<V>;
  static constexpr bool kInLanes = kIsOneToALane;
  static constexpr std::size_t kMatrices = kInLanes ? kLanes<T> : 1;
  static constexpr std::size_t kChunkColumns = kInLanes ? 1 : kLanes<T>;

  /// Where each matrix starts, as parts. Lanes beyond the batch repeat its last matrix.
  template <class Part>
  struct Starts {
    Part* of[kMatrices];

    template <class Element>
    HWY_INLINE Starts(Element* data, std::size_t stride, std::size_t first, std::size_t count) {
      for (std::size_t m = 0; m < kMatrices; ++m) of[m] = flat(data + std::min(first + m, count - 1) * stride);
    }
  };

  HWY_INLINE Work(std::byte* memory, std::size_t row_count, std::size_t side_columns)
      : rows(row_count),
        side(chunks_for(rows)),
        chunks(side + chunks_for(side_columns)),
        // Odd, so that a column doesn't fall into a few sets of the cache.
        row_step_((chunks | 1) * kChunkStep),
        data_(reinterpret_cast<T*>(memory)) {}

  static constexpr std::size_t chunks_for(std::size_t columns) {
    return (columns + kChunkColumns - 1) / kChunkColumns;
  }
  static constexpr std::size_t chunk_of(std::size_t column) { return column / kChunkColumns; }
  [[nodiscard]] std::size_t side_column() const { return side * kChunkColumns; }

  [[nodiscard]] HWY_INLINE Z chunk(std::size_t i, std::size_t c) const {
    const T* const from = data_ + i * row_step_ + c * kChunkStep;
    return {hn::Load(Tag<T>{}, from), hn::Load(Tag<T>{}, from + kLanes<T>)};
  }
  HWY_INLINE void set_chunk(std::size_t i, std::size_t c, Z z) const {
    T* const to = data_ + i * row_step_ + c * kChunkStep;
    hn::Store(z.re, Tag<T>{}, to);
    hn::Store(z.im, Tag<T>{}, to + kLanes<T>);
  }

  [[nodiscard]] HWY_INLINE Z element(std::size_t i, std::size_t j) const {
    if constexpr (kInLanes) return chunk(i, j);
    return {splat<V>(parts(i, j)[0]), splat<V>(parts(i, j)[kLanes<T>])};
  }
  HWY_INLINE void set_element(std::size_t i, std::size_t j, Z z) const {
    if constexpr (kInLanes) return set_chunk(i, j, z);
    parts(i, j)[0] = hn::GetLane(z.re);
    parts(i, j)[kLanes<T>] = hn::GetLane(z.im);
  }
  /// The first matrix's real part. Its imaginary part lies a vector later.
  [[nodiscard]] HWY_INLINE T* parts(std::size_t i, std::size_t j) const {
    return data_ + i * row_step_ + chunk_of(j) * kChunkStep + j % kChunkColumns;
  }

  /// A real number for each matrix, from a square of them that follows the spare rows.
  [[nodiscard]] HWY_INLINE T* note(std::size_t i, std::size_t j) const {
    return data_ + (rows + 2) * row_step_ + (i * rows + j) * kMatrices;
  }
  HWY_INLINE void set_note(std::size_t i, std::size_t j, V v) const {
    if constexpr (kInLanes) return hn::Store(v, Tag<T>{}, note(i, j));
    *note(i, j) = hn::GetLane(v);
  }

  /// Chunk c with zeros before that column.
  [[nodiscard]] HWY_INLINE static Z from_column(std::size_t column, std::size_t c, Z z) {
    if (kInLanes || c != chunk_of(column)) return z;
    const auto before = hn::FirstN(Tag<T>{}, column % kChunkColumns);
    return {hn::IfThenZeroElse(before, z.re), hn::IfThenZeroElse(before, z.im)};
  }
  /// From a sum of chunks to that of their elements.
  [[nodiscard]] HWY_INLINE static V total(V sums) { return kInLanes ? sums : splat<V>(lane_sum(sums)); }

  /// A chunk may reach past the elements that are read, and must find numbers there.
  HWY_INLINE void clear_spare_lanes() const {
    if constexpr (!kInLanes) std::fill_n(data_, rows * row_step_, T{0});
  }

  HWY_INLINE void set_side_to_identity() const {
    const V zero = splat<V>(0);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t c = side; c < chunks; ++c) set_chunk(i, c, {zero, zero});
      set_element(i, side_column() + i, {splat<V>(1), zero});
    }
  }

  /// Copies `count` elements of each matrix, from number `first` on, to (i, j) and onwards.
  template <Run kRun>
  HWY_INLINE void read(const Starts<const T>& from, std::size_t first, std::size_t count, std::size_t i,
                       std::size_t j) const {
    const Tag<T> d;
    const auto put = [&](std::size_t k, Z z) ARGAND_LAMBDA {
      if (kRun == Run::across) return set_chunk(i, chunk_of(j + k), z);
      set_chunk(i + k, j, kRun == Run::adjoint ? conjugate(z) : z);
    };
    if constexpr (kInLanes && sizeof(T) == 8) {
      for (std::size_t k = 0; k < count; ++k) {
        Z z{load_blocks<2>(d, from.of, 2 * (first + k)), load_blocks<2>(d, from.of + 1, 2 * (first + k))};
        transpose_blocks(z.re, z.im);
        put(k, z);
      }
      return;
    } else if constexpr (kInLanes) {
      for (std::size_t next = 0; next < count && count > 1; next += 2) {
        const std::size_t k = std::min(next, count - 2);
        const std::size_t offset = 2 * (first + k);
        Z z{load_blocks<4>(d, from.of, offset), load_blocks<4>(d, from.of + 1, offset)};
        Z w{load_blocks<4>(d, from.of + 2, offset), load_blocks<4>(d, from.of + 3, offset)};
        transpose_blocks(z.re, z.im, w.re, w.im);
        put(k, z);
        put(k + 1, w);
      }
      if (count > 1) return;
    }
    std::size_t k = 0;
    for (; !kInLanes && kRun == Run::across && k + kLanes<T> <= count; k += kLanes<T>) {
      Z z{};
      const T* const pairs = from.of[0] + 2 * (first + k);
      unzip(hn::LoadU(d, pairs), hn::LoadU(d, pairs + kLanes<T>), z.re, z.im);
      put(k, z);
    }
    for (; k < count; ++k) {
      T* const to = kRun == Run::across ? parts(i, j + k) : parts(i + k, j);
      for (std::size_t m = 0; m < kMatrices; ++m) {
        const T* const pair = from.of[m] + 2 * (first + k);
        to[m] = pair[0];
        to[m + kLanes<T>] = kRun == Run::adjoint ? 0 - pair[1] : pair[1];
      }
    }
  }

  /// The reverse of `read`.
  template <Run kRun>
  HWY_INLINE void write(const Starts<T>& to, std::size_t first, std::size_t count, std::size_t i,
                        std::size_t j) const {
    const auto get = [&](std::size_t k) ARGAND_LAMBDA {
      if (kRun == Run::across) return chunk(i, chunk_of(j + k));
      return kRun == Run::adjoint ? conjugate(chunk(i + k, j)) : chunk(i + k, j);
    };
    if constexpr (kInLanes && sizeof(T) == 8) {
      for (std::size_t k = 0; k < count; ++k) {
        Z z = get(k);
        transpose_blocks(z.re, z.im);
        store_blocks<2>(z.re, to.of, 2 * (first + k));
        store_blocks<2>(z.im, to.of + 1, 2 * (first + k));
      }
      return;
    } else if constexpr (kInLanes) {
      for (std::size_t next = 0; next < count && count > 1; next += 2) {
        const std::size_t k = std::min(next, count - 2);
        Z z = get(k);
        Z w = get(k + 1);
        transpose_blocks(z.re, z.im, w.re, w.im);
        store_blocks<4>(z.re, to.of, 2 * (first + k));
        store_blocks<4>(z.im, to.of + 1, 2 * (first + k));
        store_blocks<4>(w.re, to.of + 2, 2 * (first + k));
        store_blocks<4>(w.im, to.of + 3, 2 * (first + k));
      }
      if (count > 1) return;
    }
    std::size_t k = 0;
    for (; !kInLanes && kRun == Run::across && k + kLanes<T> <= count; k += kLanes<T>) {
      const Z z = get(k);
      store_pairs(interleaved(z.re, z.im), to.of[0] + 2 * (first + k), whole);
    }
    for (; k < count; ++k) {
      const T* const from = kRun == Run::across ? parts(i, j + k) : parts(i + k, j);
      for (std::size_t m = 0; m < kMatrices; ++m) {
        T* const pair = to.of[m] + 2 * (first + k);
        pair[0] = from[m];
        pair[1] = kRun == Run::adjoint ? 0 - from[m + kLanes<T>] : from[m + kLanes<T>];
      }
    }
  }

  std::size_t rows;
  std::size_t side;    ///< The first chunk beside the matrix.
  std::size_t chunks;  ///< In a whole row.

 private:
  static constexpr std::size_t kChunkStep = 2 * kLanes<T>;

  std::size_t row_step_;
  T* data_;
};

/// Reads the matrices from `first` on. Of Hermitian ones, it makes the upper triangles from the lower.
template <class W>
HWY_NOINLINE void read_matrices(const W m, const solvers::Batch<typename W::T>& batch, std::size_t first) {
  const typename W::template Starts<const typename W::T> a(batch.a, batch.a_stride, first, batch.count);
  m.clear_spare_lanes();
  // The processor's own prefetcher can't follow as many short runs as there are lanes.
  const std::size_t row_bytes = W::kMatrices * m.rows * sizeof *batch.a;
  const std::size_t next = std::min(first + W::kMatrices, batch.count - 1);
  const auto ahead = reinterpret_cast<std::uintptr_t>(batch.a + next * batch.a_stride);
  for (std::size_t i = 0; i < m.rows; ++i) {
    for (std::size_t byte = 0; W::kInLanes && byte < row_bytes; byte += 64)
      __builtin_prefetch(reinterpret_cast<const void*>(ahead + i * row_bytes + byte), 0, 2);
    if (batch.is_hermitian) {
      // One element alone is slow to read, and the next lands below the diagonal, where it does no harm.
      m.template read<Run::adjoint>(a, i * m.rows,
                                    W::kInLanes ? std::min((i + 2) & ~std::size_t{1}, m.rows) : i + 1, 0, i);
    } else {
      m.template read<Run::across>(a, i * m.rows, m.rows, i, 0);
    }
  }
}

template <class W>
HWY_INLINE void note_failures(hn::Mask<Tag<typename W::T>> is_sound, const solvers::Batch<typename W::T>& batch,
                              std::size_t first) {
  using T = typename W::T;
  if (HWY_LIKELY(hn::AllTrue(Tag<T>{}, is_sound))) return;
  alignas(64) T sound[kLanes<T>];
  hn::Store(hn::IfThenElseZero(is_sound, splat<Vec<T>>(1)), Tag<T>{}, sound);
  for (std::size_t m = 0; m < std::min(W::kMatrices, batch.count - first); ++m)
    batch.failed[first + m] = sound[m] == 0 ? 1 : 0;
}

}  // namespace argand::ARGAND_SIMD_TARGET::solving
HWY_AFTER_NAMESPACE();
