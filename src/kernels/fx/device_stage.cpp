#include <algorithm>

#include "fx_source.hpp"
#include "kernels/fft/device_transform.hpp"
#include "kernels/fx/stages.hpp"
#include "maths_source.hpp"
#include "modulation_source.hpp"

namespace argand::fx {

device::Source weigh_source(std::size_t parts, std::size_t group_size) {
  return device::stream_source("", parts, group_size, device::source::weigh);
}

device::Source steer_source(std::size_t group_size) {
  return device::stream_source(
      "", 2, group_size,
      std::string(device::source::maths).append(device::source::tone).append(device::source::steer));
}

namespace {

/// As steer.cl has it.
struct Steering {
  u64 at_zero;
  u64 per_bin;
  cf32 gain;
};

/// The samples wait as [time][input].
class DeviceStage final : public Stage {
 public:
  DeviceStage(std::shared_ptr<const Plan> plan, const Device& device)
      : plan_(std::move(plan)),
        device_(device),
        weights_(device, plan_->weights),
        waiting_(device, 0),
        spare_(device, 0),
        spectra_(device, plan_->block * plan_->inputs * plan_->bins) {}

  [[nodiscard]] std::size_t segments_at_once() const override {
    constexpr std::size_t kSamples = std::size_t{1} << 22;
    return std::max<std::size_t>(1, kSamples / (plan_->length() * plan_->inputs));
  }

  void keep(std::size_t first, std::size_t times, std::size_t capacity) override {
    const std::size_t floats = floats_per_time();
    if (spare_.size() < capacity * floats) spare_ = DeviceArray<float>(device_, capacity * floats);
    copy_bytes(std::as_bytes(waiting_.span().subspan(first * floats, times * floats)),
               std::as_writable_bytes(spare_.span().first(times * floats)));
    std::swap(waiting_, spare_);
  }

  void put(std::size_t first, SampleArray x) override {
    device::copy_scaled(device_, x, plan_->parts, waiting_.span().subspan(first * floats_per_time()).data());
  }

  void get(std::size_t first, std::span<float> to) const override {
    copy_bytes(std::as_bytes(waiting_.span().subspan(first * floats_per_time(), to.size())),
               std::as_writable_bytes(to));
  }

  void transform(const Segments& segments) override {
    Accelerator::of(device_)->with_context([&](device::Context& context) {
      const std::size_t frames = segments.places.size();
      const device::Place samples = weigh(context, segments);
      device::Place out = device::place_of(context, spectra_);
      out.offset += segments.first_slot * plan_->inputs * plan_->bins * sizeof(cf32);
      const bool is_real = plan_->options.is_real;
      device::TransformInput input = device::TransformInput::rows(samples, frames, plan_->size);
      input.type = is_real ? kType<float> : kType<cf32>;
      device::Transform::of(context, plan_->size)
          ->run(device::Transform::Sign::forward, frames, input,
                {out, plan_->bins, is_real ? device::BinForm::of_reals : device::BinForm::complex});
      if (plan_->turns_phases) steer(context, segments, out);
    });
  }

  [[nodiscard]] std::span<cf32> spectra() override { return spectra_; }
  [[nodiscard]] std::size_t spectrum_stride() const override { return plan_->bins; }

 private:
  [[nodiscard]] std::size_t floats_per_time() const { return plan_->inputs * plan_->parts; }

  static device::Place uploaded(device::Context& context, std::size_t slot, std::span<const std::byte> bytes) {
    const device::Place place = context.scratch(slot, bytes.size());
    context.upload(bytes.data(), place, bytes.size());
    return place;
  }

  device::Place weigh(device::Context& context, const Segments& segments) const {
    const std::size_t count = segments.places.size() * plan_->size;
    const device::Place frames = context.scratch(device::slot::kSpectra, count * plan_->parts * sizeof(float));
    device::Parameters parameters;
    parameters.add(static_cast<u32>(count));
    parameters.add(device::place_of(context, waiting_));
    parameters.add(uploaded(context, device::slot::kSums, std::as_bytes(segments.places)));
    parameters.add(device::place_of(context, weights_));
    parameters.add(static_cast<u32>(plan_->size), static_cast<u32>(plan_->inputs),
                   static_cast<u32>(plan_->rows()));
    parameters.add(frames);
    const auto source = [&] { return weigh_source(plan_->parts, context.group_size); };
    context.launch(context.compiled("FxCorrelator's window#" + std::to_string(plan_->parts), source),
                   parameters, count);
    return frames;
  }

  void steer(device::Context& context, const Segments& segments, device::Place spectra) const {
    // Both lie within half a turn of 0.
    const auto fixed_point = [](double turns) {
      return 2 * static_cast<u64>(static_cast<std::int64_t>(turns * 0x1p63));
    };
    std::vector<Steering> steerings(segments.places.size());
    for (std::size_t k = 0; k < steerings.size(); ++k) {
      const Phase phase = plan_->phase(segments.first + k / plan_->inputs, k % plan_->inputs);
      steerings[k] = {fixed_point(phase.at_zero), fixed_point(phase.slope / static_cast<double>(plan_->size)),
                      plan_->gains[k % plan_->inputs]};
    }
    const std::size_t count = steerings.size() * plan_->bins;
    device::Parameters parameters;
    parameters.add(static_cast<u32>(count));
    parameters.add(uploaded(context, device::slot::kSecondSpectra, std::as_bytes(std::span(steerings))));
    parameters.add(static_cast<u32>(plan_->bins), static_cast<u32>(plan_->first_negative()));
    parameters.add(spectra);
    const auto source = [&] { return steer_source(context.group_size); };
    context.launch(context.compiled("FxCorrelator's delays", source), parameters, count);
  }

  std::shared_ptr<const Plan> plan_;
  Device device_;
  DeviceArray<float> weights_, waiting_, spare_;
  DeviceArray<cf32> spectra_;
};

}  // namespace

std::unique_ptr<Stage> device_stage(std::shared_ptr<const Plan> plan, const Device& device) {
  return std::make_unique<DeviceStage>(std::move(plan), device);
}

}  // namespace argand::fx
