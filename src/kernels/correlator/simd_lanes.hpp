// Correlations with one channel or one time to a lane, which keeps the vectors full however few the inputs are.
#pragma once

#include <algorithm>

#include "kernels/correlator/simd_gather.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {

/// Runs that are summed in float. A term then meets 136 roundings, which are within 1e-5, and a float holds the
/// sum of 512 products of 8-bit samples exactly.
inline constexpr std::size_t kRunsInFloat = 8;

HWY_INLINE Planar<Vec<float>> plus_conj_product(Planar<Vec<float>> sum, Planar<Vec<float>> x,
                                                Planar<Vec<float>> y) {
  return {hn::MulAdd(x.im, y.im, hn::MulAdd(x.re, y.re, sum.re)),
          hn::NegMulAdd(x.re, y.im, hn::MulAdd(x.im, y.re, sum.im))};
}

/// Adds one run of every input to a lower triangle, in tiles of two rows by two columns. `first_row` is even.
inline HWY_NOINLINE void add_lane_run(const LaneRun* runs, std::size_t first_row, std::size_t rows,
                                      std::size_t times, LaneValues* triangle, bool overwrites) {
  using Values = Planar<Vec<float>>;
  const Vec<float> zero = splat<Vec<float>>(0);
  const auto add = [=](std::size_t i, std::size_t j, Values sums) ARGAND_LAMBDA {
    if (i >= rows) return;
    LaneValues& total = triangle[i * (i + 1) / 2 + j];
    total.set(overwrites ? sums : sums + total.get());
  };
  for (std::size_t i = first_row; i < rows; i += 2) {
    const LaneValues* const upper = runs[i];
    const LaneValues* const lower = runs[std::min(i + 1, rows - 1)];
    for (std::size_t j = 0; j < i; j += 2) {
      Values sums[4] = {{zero, zero}, {zero, zero}, {zero, zero}, {zero, zero}};
#pragma GCC unroll 2
      for (std::size_t t = 0; t < times; ++t) {
        const Values left = runs[j][t].get();
        const Values right = runs[j + 1][t].get();
        const Values x = upper[t].get();
        sums[0] = plus_conj_product(sums[0], x, left);
        sums[1] = plus_conj_product(sums[1], x, right);
        const Values y = lower[t].get();
        sums[2] = plus_conj_product(sums[2], y, left);
        sums[3] = plus_conj_product(sums[3], y, right);
      }
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) add(i + k / 2, j + k % 2, sums[k]);
    }
    // The tile on the diagonal has so few sums that each product takes one of its own.
    Values sums[4] = {{zero, zero}, {zero, zero}, {zero, zero}, {zero, zero}};
#pragma GCC unroll 2
    for (std::size_t t = 0; t < times; ++t) {
      const Values x = upper[t].get();
      const Values y = lower[t].get();
      sums[0] = {hn::MulAdd(x.re, x.re, sums[0].re), hn::MulAdd(x.im, x.im, sums[0].im)};
      sums[1] = {hn::MulAdd(y.re, y.re, sums[1].re), hn::MulAdd(y.im, y.im, sums[1].im)};
      sums[2] = {hn::MulAdd(y.re, x.re, sums[2].re), hn::MulAdd(y.im, x.re, sums[2].im)};
      sums[3] = {hn::MulAdd(y.im, x.im, sums[3].re), hn::NegMulAdd(y.re, x.im, sums[3].im)};
    }
    add(i, i, {sums[0].re + sums[0].im, zero});
    add(i + 1, i + 1, {sums[1].re + sums[1].im, zero});
    add(i + 1, i, sums[2] + sums[3]);
  }
}

template <class Sample>
class LaneCorrelation {
  static constexpr std::size_t kVector = kLanes<float>;

 public:
  static void add(const LaneSums<Sample>& job) {
    const LaneCorrelation correlation(job);
    const std::size_t block = kRunsInFloat * correlation.run_times_;
    for (std::size_t first = 0; first < job.first.times; first += block)
      correlation.add_block(first, std::min(block, job.first.times - first));
  }

 private:
  explicit LaneCorrelation(const LaneSums<Sample>& job)
      : job_(job),
        rows_(job.first.rows),
        vectors_((job.channels - 1) / kVector + 1),
        run_times_(job.lanes_are_times ? kLaneRun * kVector : kLaneRun),
        triangle_size_(matrix_size(rows_, MatrixForm::lower_triangle)),
        runs_(reinterpret_cast<LaneRun*>(job.first.workspace)),
        triangles_(reinterpret_cast<LaneValues*>(runs_ + vectors_ * rows_)),
        known_(reinterpret_cast<std::byte*>(triangles_ + vectors_ * triangle_size_)) {}

  void add_block(std::size_t first, std::size_t times) const {
    const LaneGather<Sample> gather(rows_, runs_);
    for (std::size_t done = 0; done < times; done += run_times_) {
      const Grid<Sample> x = job_.first.left.from(first + done, 0);
      std::size_t steps = std::min(run_times_, times - done);
      if (job_.lanes_are_times) {
        gather.times(x, steps);
        steps = (steps - 1) / kVector + 1;
      } else {
        gather.channels(x, job_.channel_stride, job_.channels, steps);
      }
      for (std::size_t v = 0; v < vectors_; ++v) {
        add_lane_run(runs_ + v * rows_, job_.first.first_row, rows_, steps, triangles_ + v * triangle_size_,
                     done == 0);
      }
    }
    std::fill_n(known_, job_.channels * rows_, std::byte{});
    if (job_.lanes_are_times) return add_across_lanes(first, times);
    for (std::size_t v = 0; v < vectors_; ++v) add_to_channels(v, first, times);
  }

  void add_across_lanes(std::size_t first, std::size_t times) const {
    if (first == 0) job_.first.clear_if_overwriting();
    BlockResults<Sample> results(job_.first, first, times, known_);
    const auto sum_of = [](const float* lanes) ARGAND_LAMBDA {
      return lane_sum(load_widened<double>(lanes, whole) + load_widened<double>(lanes + kVector / 2, whole));
    };
    for (std::size_t i = job_.first.first_row; i < rows_; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const LaneValues& sums = triangles_[i * (i + 1) / 2 + j];
        const double pair[] = {sum_of(sums.re), sum_of(sums.im)};
        results.add(i, j, pair, 1);
      }
    }
  }

  void add_to_channels(std::size_t vector, std::size_t first, std::size_t times) const {
    using Part32 = std::conditional_t<std::is_same_v<Sample, cf32>, float, std::int32_t>;
    const hn::Full128<Part<SumOf<Sample>>> d;
    const std::size_t first_channel = vector * kVector;
    const std::size_t channels = std::min(kVector, job_.channels - first_channel);
    const std::size_t stride = job_.out_channel_stride;
    const bool overwrites = job_.first.overwrites && first == 0;
    for (std::size_t i = job_.first.first_row; i < rows_; ++i) {
      const LaneValues* const row = triangles_ + vector * triangle_size_ + i * (i + 1) / 2;
      SumOf<Sample>* const totals = job_.first.row(i) + first_channel * stride;
      for (std::size_t j = 0; j <= i; ++j) {
        const Planar<Vec<float>> sums = row[j].get();
        HWY_ALIGN Part32 pairs[2 * kVector];
        if constexpr (std::is_same_v<Sample, cf32>) {
          store_pairs(interleaved(sums.re, sums.im), pairs, whole);
          if (HWY_UNLIKELY(!are_trusted(sums, kLeastTrustedSum))) {
            for (std::size_t c = 0; c < channels; ++c)
              add_checked(first_channel + c, i, j, pairs + 2 * c, first, times);
            continue;
          }
        } else {
          const Tag<std::int32_t> integers;
          store_pairs(interleaved(hn::ConvertTo(integers, sums.re), hn::ConvertTo(integers, sums.im)), pairs,
                      whole);
        }
        for (std::size_t c = 0; c < channels; ++c) {
          add_or_store(hn::PromoteTo(d, hn::LoadU(hn::Rebind<Part32, decltype(d)>{}, pairs + 2 * c)),
                       flat(totals + c * stride + j), overwrites);
        }
      }
    }
  }

  HWY_NOINLINE void add_checked(std::size_t channel, std::size_t i, std::size_t j, const float* pair,
                                std::size_t first, std::size_t times) const {
    OuterSums<Sample> sums = job_.first;
    sums.left = sums.left.moved(channel * job_.channel_stride);
    sums.right = sums.right.moved(channel * job_.channel_stride);
    sums.out += channel * job_.out_channel_stride;
    if (sums.overwrites && first == 0) sums.row(i)[j] = {};
    BlockResults<Sample>(sums, first, times, known_ + channel * rows_).add(i, j, pair, 1);
  }

  const LaneSums<Sample>& job_;
  std::size_t rows_;
  std::size_t vectors_;
  std::size_t run_times_;
  std::size_t triangle_size_;
  LaneRun* runs_;
  LaneValues* triangles_;
  std::byte* known_;
};

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
