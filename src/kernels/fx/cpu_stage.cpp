#include <algorithm>
#include <cstring>
#include <numbers>

#include "argand/complex.hpp"
#include "core/elements.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/float_rows.hpp"
#include "cpu/threads.hpp"
#include "kernels/channelizer/table.hpp"
#include "kernels/complex/table.hpp"
#include "kernels/convert/samples.hpp"
#include "kernels/correlator/table.hpp"
#include "kernels/fft/transforms.hpp"
#include "kernels/fx/stages.hpp"
#include "kernels/real/table.hpp"

namespace argand::fx {
namespace {

/// Each input's samples wait in a row of their own.
class CpuStage final : public Stage {
 public:
  CpuStage(std::shared_ptr<const Plan> plan, unsigned threads)
      : plan_(std::move(plan)),
        threads_(cpu::thread_count({threads}, SIZE_MAX)),
        folding_(cpu::active_table<ChannelizerTable>()),
        complex_(cpu::active_table<ComplexTable>()),
        weights_(folding_.in_strips(plan_->weights, plan_->size, plan_->parts)),
        stride_((plan_->bins + 7) / 8 * 8 + (plan_->bins >= 64 ? 8 : 0)),
        spectra_(plan_->block * plan_->inputs * stride_ * sizeof(cf32)),
        times_in_tile_(std::max<std::size_t>(16, kTileFloats / floats_per_time() / 16 * 16)),
        tiles_(threads_, times_in_tile_ * floats_per_time()),
        frames_(threads_, 2 * plan_->size),
        factors_(plan_->turns_phases ? (plan_->drifts ? threads_ : plan_->inputs) : 0, 2 * plan_->bins) {
    if (plan_->options.is_real) {
      real_.emplace(plan_->size);
    } else {
      transform_.emplace(plan_->size);
    }
    scratch_ = {threads_, (real_ ? real_->scratch_bytes() : transform_->scratch_bytes()) / sizeof(float)};
    for (std::size_t i = 0; plan_->turns_phases && !plan_->drifts && i < plan_->inputs; ++i)
      make_factors(0, i, i);
  }

  [[nodiscard]] std::size_t segments_at_once() const override {
    const std::size_t floats = threads_ == 1 ? kTileFloats : threads_ * kLeastPerThread;
    return std::max<std::size_t>(1, floats / (plan_->size * floats_per_time()));
  }

  void keep(std::size_t first, std::size_t times, std::size_t capacity) override {
    const std::size_t parts = plan_->parts;
    // A fold may read a strip too far. An odd number of lines keeps the rows out of each other's cache sets.
    const std::size_t row_floats =
        (((capacity * parts + folding_.strip) / cpu::kFloatsInLine + 1) | 1) * cpu::kFloatsInLine;
    std::optional<cpu::FloatRows> larger;
    if (row_floats > row_floats_) larger.emplace(1, plan_->inputs * row_floats);
    for (std::size_t i = 0; times > 0 && i < plan_->inputs; ++i)
      std::memmove(larger ? (*larger)[0] + i * row_floats : row(i), row(i) + first * parts,
                   times * parts * sizeof(float));
    if (!larger) return;
    rows_ = std::move(*larger);
    row_floats_ = row_floats;
  }

  void put(std::size_t first, SampleArray x) override {
    const std::size_t inputs = plan_->inputs;
    const std::size_t parts = plan_->parts;
    const std::size_t times = x.size / inputs;
    share((times + times_in_tile_ - 1) / times_in_tile_, x.size, [&](std::size_t thread, std::size_t tile) {
      const std::size_t done = tile * times_in_tile_;
      const std::size_t count = std::min(times_in_tile_, times - done);
      const float* const samples =
          cpu::read_scaled(x.part(done * inputs, count * inputs), parts, tiles_[thread]);
      copy_strided(parts * sizeof(float), samples, 1, inputs, inputs, count, row(0) + (first + done) * parts,
                   row_floats_ / parts);
    });
  }

  void get(std::size_t first, std::span<float> to) const override {
    const std::size_t parts = plan_->parts;
    copy_strided(parts * sizeof(float), rows_[0] + first * parts, 1, row_floats_ / parts,
                 to.size() / floats_per_time(), plan_->inputs, to.data(), plan_->inputs);
  }

  void transform(const Segments& segments) override {
    const std::size_t inputs = plan_->inputs;
    cf32* const out = spectra().data() + segments.first_slot * inputs * stride_;
    share(segments.places.size(), segments.places.size() * plan_->size, [&](std::size_t thread, std::size_t k) {
      transform_one(thread, segments.first + k / inputs, k % inputs, segments.places[k], out + k * stride_);
    });
  }

  [[nodiscard]] std::span<cf32> spectra() override {
    return {reinterpret_cast<cf32*>(spectra_.data()), plan_->block * plan_->inputs * stride_};
  }
  [[nodiscard]] std::size_t spectrum_stride() const override { return stride_; }

 private:
  /// As many floats as stay in the nearest cache, and as repay waking a thread.
  static constexpr std::size_t kTileFloats = 1 << 12;
  static constexpr std::size_t kLeastPerThread = 1 << 16;

  [[nodiscard]] std::size_t floats_per_time() const { return plan_->inputs * plan_->parts; }
  float* row(std::size_t input) { return rows_[0] + input * row_floats_; }

  /// Calls `work(thread, task)` for each task.
  void share(std::size_t tasks, std::size_t samples, const auto& work) const {
    const std::size_t useful = std::min(tasks, 4 * samples * plan_->parts / kLeastPerThread);
    const auto threads = static_cast<unsigned>(std::clamp<std::size_t>(useful, 1, threads_));
    cpu::parallel_for(threads, threads, [&](std::size_t thread) {
      for (std::size_t task = tasks * thread / threads; task < tasks * (thread + 1) / threads; ++task)
        work(thread, task);
    });
  }

  void transform_one(std::size_t thread, std::uint64_t segment, std::size_t input, std::uint32_t place,
                     cf32* out) {
    if (place == kLeftOut) {
      std::fill_n(out, plan_->bins, cf32());
      return;
    }
    const std::size_t width = plan_->size * plan_->parts;
    float* const frame = frames_[thread];
    const float* const samples = row(input) + place * plan_->parts;
    if (plan_->rows() == 1) {
      cpu::active_table<RealTable>().multiply_binary_f32(width, samples, weights_[0], frame);
    } else {
      folding_.fold({weights_[0], plan_->rows(), width, width}, 1, samples, frame);
    }
    const fourier::Run run{fourier::Direction::forward, 1, reinterpret_cast<std::byte*>(scratch_[thread]), 1};
    if (real_) {
      real_->run(run, frame, out, 1);
    } else {
      transform_->run(run, reinterpret_cast<const cf32*>(frame), out, 1);
    }
    if (!plan_->turns_phases) return;
    if (plan_->drifts) make_factors(segment, input, thread);
    const auto* const factors = reinterpret_cast<const cf32*>(factors_[plan_->drifts ? thread : input]);
    complex_.multiply_binary_cf32(plan_->bins, out, factors, out);
  }

  /// Each run of bins is the first run's slope times a factor of its own, which spares a sine for each bin.
  void make_factors(std::uint64_t segment, std::size_t input, std::size_t table) {
    constexpr std::size_t kRun = 64;
    const auto turned = [](double turns) { return std::polar(1.0, 2 * std::numbers::pi * turns); };
    const Phase phase = plan_->phase(segment, input);
    const double per_bin = phase.slope / static_cast<double>(plan_->size);
    cf32 slope[kRun];
    cf64 powers[kRun] = {1};
    cf64 step = turned(per_bin);
    for (std::size_t done = 1; done < kRun; done *= 2, step *= step) {
      for (std::size_t k = 0; k < done; ++k) powers[done + k] = reference::complex_product(powers[k], step);
    }
    std::copy_n(powers, kRun, slope);

    auto* const factors = reinterpret_cast<cf32*>(factors_[table]);
    const auto fill = [&](std::size_t first, std::size_t end, double turns) {
      cf64 factor = cf64(plan_->gains[input]) * turned(turns);
      for (std::size_t bin = first; bin < end; bin += kRun, factor = reference::complex_product(factor, step))
        scale(std::span<const cf32>(slope, std::min(kRun, end - bin)), cf32(factor),
              {factors + bin, std::min(kRun, end - bin)});
    };
    const std::size_t negative = plan_->first_negative();
    fill(0, negative, phase.at_zero);
    fill(negative, plan_->bins, phase.at_zero + per_bin * static_cast<double>(negative) - phase.slope);
  }

  std::shared_ptr<const Plan> plan_;
  unsigned threads_;
  const ChannelizerTable& folding_;
  const ComplexTable& complex_;
  cpu::FloatRows weights_;
  std::size_t stride_;  ///< Whole cache lines, and one more so that rows don't crowd into a few cache sets.
  fourier::AlignedMemory spectra_;
  std::size_t row_floats_ = 0;
  cpu::FloatRows rows_{1, 0};
  std::size_t times_in_tile_;
  cpu::FloatRows tiles_, frames_, scratch_{0, 0};  ///< A row for each thread.
  cpu::FloatRows factors_;  ///< A row for each input, or for each thread if delays drift.
  std::optional<fourier::ComplexTransform> transform_;
  std::optional<fourier::RealTransform> real_;
};

}  // namespace

std::unique_ptr<Stage> cpu_stage(std::shared_ptr<const Plan> plan, unsigned threads) {
  return std::make_unique<CpuStage>(std::move(plan), threads);
}

}  // namespace argand::fx
