#include "kernels/modulation/device.hpp"

#include "maths_source.hpp"
#include "modulation_source.hpp"

namespace argand::device {

Source rotate_source(std::size_t group_size) {
  return stream_source("", 2, group_size,
                       std::string(source::maths).append(source::tone).append(source::rotate));
}

Source phase_step_source(std::size_t group_size) {
  return stream_source("", 2, group_size, std::string(source::maths).append(source::phase_step));
}

void rotate(const Device& device, const cf32* x, std::span<cf32> out, u64 phase, u64 step) {
  const SampleArray samples = SampleArray::of_floats(reinterpret_cast<const float*>(x), out.size(), 2);
  SampleStream(device, 0).run(
      {samples, 2, {}, out.size(), out.data(), sizeof(cf32)}, [&](Context& context, const StreamPiece& piece) {
        Parameters parameters;
        parameters.add(static_cast<u32>(piece.outputs));
        parameters.add(x == nullptr ? Place{} : piece.samples);
        parameters.add(phase + piece.first_time * step, step);
        parameters.add(piece.out);
        context.launch(context.compiled("Oscillator", [&] { return rotate_source(context.group_size); }),
                       parameters, piece.outputs);
      });
}

void demodulate(SampleStream& stream, std::span<const cf32> x, float gain, std::span<float> out) {
  stream.run({SampleArray::of(x), 2, {}, out.size(), out.data(), sizeof(float)}, [&](Context& context,
                                                                                     const StreamPiece& piece) {
    Parameters parameters;
    parameters.add(static_cast<u32>(piece.outputs));
    parameters.add(piece.samples);
    parameters.add(gain);
    parameters.add(piece.out);
    context.launch(context.compiled("FmDemodulator", [&] { return phase_step_source(context.group_size); }),
                   parameters, piece.outputs);
  });
}

}  // namespace argand::device
