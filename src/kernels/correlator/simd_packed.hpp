// Sums of outer products for many inputs, which are packed in panels two vectors wide, as real planes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/correlator/simd_planes.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

template <class Sample>
class PackedProducts {
  using Math = Arithmetic<Sample>;
  using Word = typename Math::Word;
  using V = Vec<Word>;
  static constexpr std::size_t kVector = kLanes<Word>;
  static constexpr std::size_t kWidth = 2 * kVector;
  static constexpr std::size_t kSums = 8;  ///< The fewest vectors of sums that keep the multipliers busy.
  /// Six rows hide the latency of floats better than four.
  static constexpr std::size_t kTallRows = std::is_same_v<Word, float> ? 6 : 4;
  static constexpr std::size_t kPlanes = Math::kPlanes;
  static constexpr std::size_t kBlockWords = Math::kWords;

  struct alignas(64) Panel {
    /// The spare word keeps the planes out of each other's cache sets.
    Word planes[kPlanes][kBlockWords + 1][kWidth];
    /// What the left operand's offset adds to a product with each input.
    Word excess[kPlanes][kWidth];
  };
  static_assert(sizeof(Panel) + kWidth <= kPackedBytesPerInput * kWidth);

  using Tile = Word[kPlanes][kWidth][kWidth];

 public:
  static void add(const OuterSums<Sample>& job) {
    constexpr std::size_t kBlock = kBlockWords * Math::kTimes;
    const std::size_t columns = job.columns_of(job.rows - 1);
    const std::size_t panels = (columns - 1) / kWidth + 1;
    auto* const right = reinterpret_cast<Panel*>(job.workspace);
    Panel& spare = right[panels];
    for (std::size_t first = 0; first < job.times; first += kBlock) {
      const std::size_t times = std::min(kBlock, job.times - first);
      const std::size_t words = (times - 1) / Math::kTimes + 1;
      const bool overwrites = job.overwrites && first == 0;
      auto* const known = reinterpret_cast<std::byte*>(&spare + 1);
      std::fill_n(known, columns, std::byte{});
      BlockResults<Sample> results(job, first, times, known);
      Grid<Sample> conjugates = job.right.from(first, 0);
      conjugates.conjugate = !conjugates.conjugate;
      pack(conjugates, times, columns, right);
      for (std::size_t p = 0; Math::kLeftOffset != 0 && p < panels; ++p) measure_excess(words, right[p]);
      for (std::size_t i = job.first_row; i < job.rows; i += kWidth) {
        const std::size_t rows = std::min(kWidth, job.rows - i);
        const Panel* left = job.triangle && i % kWidth == 0 ? &right[i / kWidth] : &spare;
        if (left == &spare) pack(job.left.from(first, i), times, rows, &spare);
        if constexpr (Math::kLeftOffset != 0) left = &with_offset(*left, words, spare);
        for (std::size_t j = 0; j < job.columns_of(i + rows - 1); j += kWidth) {
          HWY_ALIGN Tile tile;
          for (std::size_t r = 0; r < rows; ++r) {
            const auto* totals = job.row(i + r);
            for (std::size_t k = j; k < std::min(j + kWidth, job.columns_of(i + r)); k += 4)
              __builtin_prefetch(totals + k, 1, 2);
          }
          multiply_panels(*left, right[j / kWidth], words, i, j, job, tile);
          for (std::size_t r = 0; r < rows; ++r) combine(tile, r, i + r, j, job, overwrites, results);
        }
      }
    }
  }

 private:
  static constexpr std::byte kZeroByte{Nibbles<Sample> ? kOffsetOf<Sample> * 0x11 : kOffsetOf<Sample>};

  static HWY_NOINLINE void pack(const Grid<Sample>& grid, std::size_t times, std::size_t inputs,
                                Panel* panels) {
    // Dense rows are read as they lie, a few at once across all the panels. The last panel's spare lanes read
    // on into the next row, and their sums are dropped.
    const std::size_t count = (inputs - 1) / kWidth + 1;
    const bool is_dense = grid.has_contiguous_rows() && count * kWidth - inputs <= grid.time_stride;
    const std::size_t dense_words = is_dense ? (inputs % kWidth == 0 ? times : times - 1) / Math::kTimes : 0;
    constexpr std::size_t kRowsAtOnce = 8;
    for (std::size_t word = 0; word < dense_words; word += kRowsAtOnce / Math::kTimes) {
      const std::size_t end = std::min(dense_words, word + kRowsAtOnce / Math::kTimes);
      for (std::size_t p = 0; p < count; ++p) {
        pack_words(grid.data + word * Math::kTimes * grid.time_stride + p * kWidth, grid.time_stride,
                   grid.conjugate, word, end, panels[p], kRowsAtOnce * grid.time_stride);
      }
    }
    for (std::size_t p = 0; p < count; ++p)
      pack_by_copying(grid.from(0, p * kWidth), times, std::min(kWidth, inputs - p * kWidth), dense_words,
                      panels[p]);
  }

  /// Any other layout, and the edges, go through dense rows that are padded with zero.
  static HWY_INLINE void pack_by_copying(const Grid<Sample>& grid, std::size_t times, std::size_t inputs,
                                         std::size_t first_word, Panel& panel) {
    constexpr std::size_t kAtOnce = 32 * Math::kTimes;
    for (std::size_t first = first_word * Math::kTimes; first < times; first += kAtOnce) {
      alignas(64) std::byte room[kAtOnce * kWidth * sizeof(Sample)];
      auto* const rows = reinterpret_cast<Sample*>(room);
      const std::size_t count = std::min(kAtOnce, times - first);
      if (inputs < kWidth || count % Math::kTimes != 0)
        std::fill_n(room, std::min(kAtOnce, count + Math::kTimes) * kWidth * sizeof(Sample), kZeroByte);
      copy_rows(grid.from(first, 0), count, inputs, rows, kWidth, [](Sample x) { return x; });
      pack_words(rows, kWidth, grid.conjugate, first / Math::kTimes, (first + count - 1) / Math::kTimes + 1,
                 panel);
    }
  }

  static HWY_INLINE void pack_words(const Sample* rows, std::size_t time_stride, bool conjugate,
                                    std::size_t first, std::size_t end, Panel& panel, std::size_t ahead = 0) {
    for (std::size_t word = first; word < end; ++word) {
      const Sample* row = rows + (word - first) * Math::kTimes * time_stride;
      for (std::size_t t = 0; ahead != 0 && t < Math::kTimes; ++t) {
        for (std::size_t k = 0; k < kWidth; k += 64 / sizeof(Sample))
          prefetch_at(row, ahead + t * time_stride + k);
      }
      put_word(Math::parts(row, time_stride), Math::parts(row + kVector, time_stride), conjugate, word, panel);
    }
  }

  template <class Parts>
  static HWY_INLINE void put_word(Planar<Parts> low, Planar<Parts> high, bool conjugate, std::size_t word,
                                  Panel& panel) {
    if (conjugate) {
      low.im = hn::Neg(low.im);
      high.im = hn::Neg(high.im);
    }
#pragma GCC unroll 6
    for (std::size_t k = 0; k < kPlanes; ++k) {
      store_pairs(Interleaved<V>{as<Word>(Math::plane(k, low)), as<Word>(Math::plane(k, high))},
                  panel.planes[k][word], whole);
    }
  }

  static HWY_INLINE const Panel& with_offset(const Panel& panel, std::size_t words, Panel& result) {
    for (std::size_t plane = 0; plane < kPlanes; ++plane) {
      for (std::size_t k = 0; k < words * kWidth; k += kVector) {
        const auto bytes = as<u8>(load(&panel.planes[plane][k / kWidth][k % kWidth], whole)) +
                           splat<Vec<u8>>(Math::kLeftOffset);
        store(as<Word>(bytes), &result.planes[plane][k / kWidth][k % kWidth], whole);
      }
    }
    return result;
  }

  static HWY_INLINE void measure_excess(std::size_t words, Panel& panel) {
    const V offset = as<Word>(splat<Vec<u8>>(Math::kLeftOffset));
    for (std::size_t k = 0; k < 2 * kPlanes; ++k) {
      V total = splat<V>(0);
      for (std::size_t first = 0; first < words; first += Math::kRun) {
        V sum = splat<V>(0);
        for (std::size_t w = first; w < std::min(words, first + Math::kRun); ++w) {
          sum = Math::add_product(sum, offset, hn::Load(Tag<Word>{}, &panel.planes[k / 2][w][k % 2 * kVector]));
        }
        total += Math::widened(sum);
      }
      hn::Store(total, Tag<Word>{}, &panel.excess[k / 2][k % 2 * kVector]);
    }
  }

  /// The tile has each product of two planes, for the rows from `i` and the columns from `j`.
  static HWY_INLINE void multiply_panels(const Panel& left, const Panel& right, std::size_t words,
                                         std::size_t i, std::size_t j, const OuterSums<Sample>& job,
                                         Tile& tile) {
    const std::size_t rows = std::min(kWidth, job.rows - i);
    // On the diagonal, ad is the transpose of bc.
    const bool mirrored = std::is_base_of_v<ThreeProducts, Math> && job.triangle && i == j && rows == kWidth;
    for (std::size_t plane = 0; plane < kPlanes; plane += mirrored ? 2 : 1) {
      for (std::size_t r = 0; r < rows;) {
        const bool narrow = r % 4 == 0 && !(mirrored && plane == 0) && r + kSums <= kWidth &&
                            job.columns_of(std::min(i + r + kSums, job.rows) - 1) <= j + kVector;
        // Two tall steps leave a multiple of four rows.
        const bool tall = !narrow && (r % 4 != 0 || (r + 12 <= rows && !mirrored));
        const auto micro_kernel = narrow ? micro_kernel_for<kSums, 1>()
                                  : tall ? micro_kernel_for<kTallRows, 2>()
                                         : micro_kernel_for<4, 2>();
        const PlanePair pair = Math::kProducts[plane];
        micro_kernel(&left.planes[pair.left][0][r], right, pair.right, words, &tile[plane][r]);
        r += narrow ? kSums : tall ? kTallRows : 4;
      }
    }
    for (std::size_t r = 0; mirrored && r < kWidth; ++r) {
      for (std::size_t c = 0; c < kWidth; ++c) tile[1][r][c] = tile[0][c][r];
    }
  }

  template <std::size_t kRows, std::size_t kVectors>
  static HWY_INLINE auto micro_kernel_for() {
    if constexpr (kMayFusePairProducts && std::is_base_of_v<PairsOfTimes, Math>) {
      if (can_fuse_pair_products()) return &multiply<kRows, kVectors, FusedPairsOfTimes>;
    }
    return &multiply<kRows, kVectors, Math>;
  }

  /// The micro-kernel: one plane's product, for four or six rows by two vectors or eight rows by one.
  template <std::size_t kRows, std::size_t kVectors, class Multiplier>
  static HWY_NOINLINE void multiply(const Word* left, const Panel& panel, std::size_t plane, std::size_t words,
                                    Word (*out)[kWidth]) {
    const Tag<Word> d;
    const auto for_each_sum = [](auto visit) ARGAND_LAMBDA {
#pragma GCC unroll 12
      for (std::size_t k = 0; k < kRows * kVectors; ++k) visit(k / kVectors, k % kVectors);
    };
    const Word* right = panel.planes[plane][0];
    for (std::size_t first = 0; first < words; first += Math::kRun) {
      V sums[kRows][kVectors];
      for_each_sum([&](std::size_t r, std::size_t v) ARGAND_LAMBDA { sums[r][v] = hn::Zero(d); });
      const auto add_word = [&](std::size_t w) ARGAND_LAMBDA {
        const V columns[2] = {in_register(hn::Load(d, right + w * kWidth)),
                              hn::Load(d, right + w * kWidth + kVector)};
        const V second = kVectors == 2 ? in_register(columns[1]) : columns[0];
        for_each_sum([&](std::size_t r, std::size_t v) ARGAND_LAMBDA {
          sums[r][v] = in_register(Multiplier::add_product(sums[r][v], hn::Set(d, left[w * kWidth + r]),
                                                           v == 0 ? columns[0] : second));
        });
      };
      std::size_t rest = std::min(Math::kRun, words - first);
      for (; rest >= 4; rest -= 4, left += 4 * kWidth, right += 4 * kWidth) {
#pragma GCC unroll 4
        for (std::size_t w = 0; w < 4; ++w) add_word(w);
      }
#pragma GCC unroll 1
      for (std::size_t w = 0; w < rest; ++w) add_word(w);
      for_each_sum([&](std::size_t r, std::size_t v) ARGAND_LAMBDA {
        V total = Math::widened(sums[r][v]);
        if (first != 0) total += hn::Load(d, &out[r][v * kVector]);
        if (first == 0 && Math::kLeftOffset != 0) total -= hn::Load(d, &panel.excess[plane][v * kVector]);
        hn::Store(total, d, &out[r][v * kVector]);
      });
    }
  }

  static HWY_INLINE void combine(const Tile& tile, std::size_t r, std::size_t i, std::size_t j,
                                 const OuterSums<Sample>& job, bool overwrites, BlockResults<Sample>& results) {
    // The digits of cs16 come together only in 64 bits.
    using Wide = std::conditional_t<std::is_same_v<Sample, cs16>, std::int64_t, Word>;
    constexpr std::size_t kStep = kLanes<Wide>;
    const std::size_t columns = job.columns_of(i);
    for (std::size_t lane = 0; lane < kWidth && j + lane < columns; lane += kStep) {
      Vec<Wide> products[kPlanes];
#pragma GCC unroll 6
      for (std::size_t k = 0; k < kPlanes; ++k) products[k] = load_widened<Wide>(&tile[k][r][lane], whole);
      const Planar<Vec<Wide>> sums = Math::combined(products);
      const Interleaved<Vec<Wide>> pairs = interleaved(sums.re, sums.im);
      SumOf<Sample>* const totals = job.row(i) + j + lane;
      bool is_plain = j + lane + kStep <= columns;
      if constexpr (std::is_same_v<Word, float>)
        is_plain = is_plain && are_trusted(sums, results.least_trusted());
      if (HWY_UNLIKELY(!is_plain)) {
        HWY_ALIGN Wide parts[2 * kStep];
        store_pairs(pairs, parts, whole);
        if (overwrites) std::fill_n(totals, std::min(kStep, columns - j - lane), SumOf<Sample>{});
        results.add(i, j + lane, parts, kStep);
      } else if constexpr (sizeof(Wide) == 8) {
        add_or_store(pairs.low, flat(totals), overwrites);
        add_or_store(pairs.high, flat(totals) + kStep, overwrites);
      } else {
        add_widened(pairs.low, flat(totals), overwrites);
        add_widened(pairs.high, flat(totals) + kStep, overwrites);
      }
    }
  }
};

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
