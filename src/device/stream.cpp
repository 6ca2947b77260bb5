#include "device/stream.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "device_source.hpp"

namespace argand::device {
namespace {

/// It keeps indices in 32 bits, and a resampler's phases in 64.
constexpr std::size_t kMostInPiece = std::size_t{1} << 22;

Place after(Place place, std::size_t bytes) { return {place.handle, place.offset + bytes}; }

void write_scaled(Context& context, SampleArray x, Place from, std::size_t parts, Place to) {
  if (x.holds_floats(parts)) return context.driver->copy(from, to, x.bytes().size());
  const Compiled kernel =
      context.compiled("a stream's conversion#" + std::string(x.type.name) + std::to_string(parts),
                       [&] { return stream_convert_source(x.type, parts, context.group_size); });
  Parameters parameters;
  parameters.add(static_cast<u32>(x.size));
  parameters.add(from);
  parameters.add(static_cast<float>(x.type.scaling.zero), static_cast<float>(1 / x.type.scaling.full_scale));
  parameters.add(to);
  context.launch(kernel, parameters, x.size);
}

}  // namespace

Source stream_source(const std::string& definitions, std::size_t parts, std::size_t group_size,
                     std::string_view text) {
  return assemble(definitions + define("PARTS", parts), group_size, false,
                  std::string(source::stream).append(text));
}

Source stream_convert_source(const ElementType& type, std::size_t parts, std::size_t group_size) {
  const std::string of_real = define("REAL_OF(x)", "(x)") + define("IMAG_OF(x)", 0);
  return stream_source(define("Sample", type.name) + (type.parts == 1 ? of_real : accessors(type)), parts,
                       group_size, source::stream_convert);
}

SampleStream::SampleStream(const Device& device, std::size_t history, std::size_t inputs)
    : device_(device),
      inputs_(inputs),
      history_samples_(history * inputs),
      history_(device, 2 * history_samples_) {
  reset();
}

SampleStream::SampleStream(const SampleStream& other)
    : device_(other.device_),
      inputs_(other.inputs_),
      history_samples_(other.history_samples_),
      history_(device_, other.history_.span()) {}

std::size_t SampleStream::times_in_piece(const Context& context, const StreamCall& call) const {
  const std::size_t bytes = context.settings.staging_bytes;
  const std::size_t outputs =
      std::min({kMostInPiece, bytes / call.output_bytes, context.most_multiply_adds / call.work_in_output});
  const std::size_t times = std::min(kMostInPiece, bytes / sizeof(cf32)) / inputs_;
  const __uint128_t for_outputs = __uint128_t{outputs} * call.clock.down / call.clock.up;
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::min<__uint128_t>(times, for_outputs)));
}

void SampleStream::run(const StreamCall& call,
                       const std::function<void(Context&, const StreamPiece&)>& launch) {
  if (call.x.size == 0) return;
  Accelerator::of(device_)->with_context([&](Context& context) {
    const std::size_t sample_bytes = call.parts * sizeof(float);
    const std::size_t history_bytes = history_samples_ * sample_bytes;
    const Pieces pieces{call.x.size / inputs_, times_in_piece(context, call)};
    const auto samples_of = [&](std::size_t piece) {
      return call.x.part(pieces[piece].first * inputs_, pieces[piece].count * inputs_);
    };
    const auto outputs_in = [&](std::size_t times) {
      return std::min(call.outputs, call.clock.outputs_in(times));
    };
    const bool is_on_host = call.x.data != nullptr && !is_device_address(call.x.data);
    const auto input_of = [&](std::size_t piece) -> Place {
      const SampleArray x = samples_of(piece);
      if (is_on_host) return context.scratch(slot::kInput + piece % 2, x.bytes().size());
      return context.resident(x.data, x.bytes().size(), x.type.bytes()).value_or(Place{});
    };
    StagedOutput output(context, call.out, call.outputs, call.output_bytes,
                        std::min(call.output_bytes, sizeof(cf32)));

    const auto upload = [&](std::size_t piece) {
      if (is_on_host) context.upload(samples_of(piece).data, input_of(piece), samples_of(piece).bytes().size());
    };
    const auto compute = [&](std::size_t piece) {
      const SampleArray x = samples_of(piece);
      Place samples = input_of(piece);
      // In place, one work-item's output could replace another's sample.
      const bool is_one_to_one = history_bytes == 0 && call.clock.up == call.clock.down;
      if (!is_one_to_one || !x.holds_floats(call.parts)) {
        samples = context.scratch(slot::kStreamSamples, history_bytes + x.size * sample_bytes);
        write_scaled(context, x, input_of(piece), call.parts, after(samples, history_bytes));
      }
      if (history_bytes > 0) {
        context.driver->copy(place_of(context, history_), samples, history_bytes);
        context.driver->copy(after(samples, x.size * sample_bytes), place_of(context, history_), history_bytes);
      }
      const auto [first_time, times] = pieces[piece];
      const std::size_t first = outputs_in(first_time);
      const std::size_t count = outputs_in(first_time + times) - first;
      if (count == 0) return;
      OutputClock clock = call.clock;
      clock.advance(first_time);
      launch(context,
             {samples, first_time, first, count, clock.until_output, output.place(piece, {first, count})});
    };
    context.pipeline(pieces.size(), is_on_host || output.is_on_host(),
                     {upload, compute, [&](std::size_t piece) { output.download(piece); }});
  });
}

void SampleStream::reset() {
  if (history_samples_ == 0) return;
  Accelerator::of(device_)->with_context([&](Context& context) {
    write_scaled(context, SampleArray::zeros(history_samples_), {}, 2, place_of(context, history_));
  });
}

void SampleStream::copy_history(std::span<float> to) const {
  copy_bytes(std::as_bytes(history_.span().first(to.size())), std::as_writable_bytes(to));
}

void SampleStream::restore(std::span<const float> history) {
  copy_bytes(std::as_bytes(history), std::as_writable_bytes(history_.span().first(history.size())));
}

void copy_scaled(const Device& device, SampleArray x, std::size_t parts, float* to) {
  const std::size_t bytes = parts * sizeof(float);
  SampleStream(device, 0).run({x, parts, {}, x.size, to, bytes},
                              [=](Context& context, const StreamPiece& piece) {
                                context.driver->copy(piece.samples, piece.out, piece.outputs * bytes);
                              });
}

}  // namespace argand::device
