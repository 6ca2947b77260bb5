// Weighted sums of rows of bytes, several at a time, so that each source is loaded and split once for them all.
#include <algorithm>

#include "kernels/fields/table.hpp"
// Last, since they set the target.
#include "kernels/fields/simd_bytes.hpp"
#include "simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

/// Two vectors of four sums, with the sources' nibbles and a weight's tables, fill 16 registers.
constexpr std::size_t kMostRows = 4;
constexpr std::size_t kVectors = 2;

struct ByNibbles {
  struct Source {
    Bytes low, high;
  };
  static HWY_INLINE Source prepared(Bytes x) {
    return {low_nibbles(in_register(x)), high_nibbles(in_register(x))};
  }

  template <std::size_t kCount>
  static HWY_INLINE void add(const Source (&x)[kCount], const ByteMaps& maps, u8 weight,
                             Bytes (&sums)[kCount]) {
    const Bytes of_low = hn::LoadDup128(Tag<u8>{}, maps.nibbles[weight].of_low.data());
#pragma GCC unroll 2
    for (std::size_t v = 0; v < kCount; ++v) sums[v] = in_register(sums[v] ^ look_up(of_low, x[v].low));
    const Bytes of_high = hn::LoadDup128(Tag<u8>{}, maps.nibbles[weight].of_high.data());
#pragma GCC unroll 2
    for (std::size_t v = 0; v < kCount; ++v) sums[v] = in_register(sums[v] ^ look_up(of_high, x[v].high));
  }
};

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
struct ByGfni {
  using Source = Bytes;
  static HWY_INLINE Source prepared(Bytes x) { return x; }

  template <std::size_t kCount>
  static HWY_INLINE void add(const Source (&x)[kCount], const ByteMaps& maps, u8 weight,
                             Bytes (&sums)[kCount]) {
    const Bytes matrix = as<u8>(splat<Vec<u64>>(maps.matrices[weight]));
#pragma GCC unroll 2
    for (std::size_t v = 0; v < kCount; ++v) sums[v] ^= multiply_by_matrix(x[v], matrix);
  }
};
#endif

template <class Method, std::size_t kRows, std::size_t kCount>
HWY_INLINE void sum_vectors(const RowSums& job, std::size_t first_row, std::size_t at, auto count) {
  Bytes sums[kRows][kCount];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kRows * kCount; ++i) sums[i / kCount][i % kCount] = splat<Bytes>(0);
  const u8* weights = job.weights + first_row;
  for (const u8* const source : job.sources) {
    typename Method::Source x[kCount]{};
#pragma GCC unroll 2
    for (std::size_t v = 0; v < kCount; ++v) x[v] = Method::prepared(load(source + at + v * kLanes<u8>, count));
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRows; ++row) Method::add(x, *job.maps, weights[row], sums[row]);
    weights += job.weights_stride;
  }
#pragma GCC unroll 4
  for (std::size_t row = 0; row < kRows; ++row) {
    u8* const output = job.outputs[first_row + row] + at;
#pragma GCC unroll 2
    for (std::size_t v = 0; v < kCount; ++v) store(sums[row][v], output + v * kLanes<u8>, count);
  }
}

template <class Method, std::size_t kRows>
HWY_NOINLINE void sum_group(const RowSums& given, std::size_t first_row, std::size_t begin, std::size_t end) {
  constexpr std::size_t kStep = kVectors * kLanes<u8>;
  // A copy, since for all that the compiler knows, a store of bytes could change the original.
  const RowSums job = given;
  std::size_t at = begin;
  for (; end - at >= kStep; at += kStep) sum_vectors<Method, kRows, kVectors>(job, first_row, at, whole);
  if (end - begin < kLanes<u8>) return sum_vectors<Method, kRows, 1>(job, first_row, at, end - begin);
  // The last vector overlaps the one before it.
  for (; at < end; at += kLanes<u8>)
    sum_vectors<Method, kRows, 1>(job, first_row, std::min(at, end - kLanes<u8>), whole);
}

template <class Method>
void sum_rows(const RowSums& job, std::size_t begin, std::size_t end) {
  constexpr std::array kGroups{sum_group<Method, 1>, sum_group<Method, 2>, sum_group<Method, 3>,
                               sum_group<Method, 4>};
  // Later groups of rows find a block of the sources in the cache.
  const std::size_t rows = job.outputs.size(), block = rows > kMostRows ? 1024 : SIZE_MAX;
  for (std::size_t stop = begin; begin < end; begin = stop) {
    stop += std::min(block, end - begin);
    for (std::size_t row = 0; row < rows; row += kMostRows)
      kGroups[std::min(kMostRows, rows - row) - 1](job, row, begin, stop);
  }
}

}  // namespace

void install_row_sums(FieldsTable& table) {
  table.sum_rows = sum_rows<ByNibbles>;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("gfni")) table.sum_rows = sum_rows<ByGfni>;
#endif
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
