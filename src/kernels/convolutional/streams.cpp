#include <algorithm>
#include <cmath>
#include <string>

#include "argand/convolutional_code.hpp"
#include "core/array_checks.hpp"
#include "core/engine.hpp"
#include "kernels/convolutional/survivors.hpp"

namespace argand {
namespace {

template <class Input>
void check_step(const char* function, const char* input, std::span<Input> x, std::span<u8> out,
                std::size_t outputs) {
  require_cpu(function, {}, x.data(), out.data());
  if (out.size() < outputs) throw_wrong_size(function, "out", out.size(), outputs);
  check_apart(function, "out", out.first(outputs), input, x);
}

std::size_t checked_depth(const ConvolutionalCode& code, std::size_t depth) {
  if (depth == 0) return static_cast<std::size_t>(std::lround(8 * code.constraint() / (1 - code.rate())));
  if (depth < static_cast<std::size_t>(code.constraint()) || depth > ViterbiDecoder::kMostDepth)
    throw_bad_argument("ViterbiDecoder", "`depth` must be from the constraint length to " +
                                             std::to_string(ViterbiDecoder::kMostDepth));
  return depth;
}

}  // namespace

std::size_t ConvolutionalEncoder::output_size(std::size_t bits) const {
  return code_.plan_->symbols_in(state_.position, bits);
}

std::size_t ConvolutionalEncoder::process(std::span<const u8> bits, std::span<u8> out) {
  const std::size_t outputs = output_size(bits.size());
  check_step("ConvolutionalEncoder::process", "bits", bits, out, outputs);
  code_.plan_->encode(bits, state_, out.data());
  return outputs;
}

std::size_t ConvolutionalEncoder::flush_size() const { return output_size(code_.plan_->tail()); }

std::size_t ConvolutionalEncoder::flush(std::span<u8> out) {
  const std::size_t outputs = flush_size();
  check_step("ConvolutionalEncoder::flush", "", std::span<u8>(), out, outputs);
  code_.plan_->encode_tail(state_, out.data());
  reset();
  return outputs;
}

class ViterbiDecoder::Engine : public ClonableEngine<Engine> {
 public:
  Engine(const ConvolutionalCode& given, std::size_t chosen_depth)
      : code(given), plan(*code.plan_), depth(chosen_depth), chunk(4 * depth), survivors(plan, depth + chunk) {}

  /// How many of a stream's first bits are given once their symbols have come.
  [[nodiscard]] u64 given_of(u64 steps) const { return steps < depth ? 0 : (steps - depth) / chunk * chunk; }

  void process(std::span<const i8> soft, u8* out) {
    if (pending_count > 0) {
      const std::size_t missing = plan.symbols_in(survivors.position(), 1) - pending_count;
      keep(soft.first(std::min(missing, soft.size())));
      if (soft.size() < missing) return;
      soft = soft.subspan(missing);
      pending_count = 0;
      advance(pending.data(), 1, out);
    }
    const i8* const rest = advance(soft.data(), plan.steps_in(survivors.position(), soft.size()), out);
    keep({rest, soft.data() + soft.size()});
  }

  /// Adds symbols of a step that isn't whole yet.
  void keep(std::span<const i8> soft) {
    for (const i8 symbol : soft) pending.at(pending_count++) = symbol;
  }

  const ConvolutionalCode code;
  const ConvolutionalCode::Plan& plan;
  const std::size_t depth;
  const std::size_t chunk;
  convolutional::Survivors survivors;
  std::array<i8, ConvolutionalCode::Plan::kMostPolynomials> pending{};
  std::size_t pending_count = 0;

 private:
  const i8* advance(const i8* soft, std::size_t steps, u8*& out) {
    for (std::size_t count = 0; steps > 0; steps -= count) {
      count = std::min(steps, depth + chunk - survivors.held());
      soft = survivors.advance(soft, count);
      if (survivors.held() < depth + chunk) continue;
      survivors.trace_back(false, chunk, out);
      out += chunk;
    }
    return soft;
  }
};

ViterbiDecoder::ViterbiDecoder(const ConvolutionalCode& code, std::size_t depth)
    : engine_(std::make_unique<Engine>(code, checked_depth(code, depth))) {}

const ConvolutionalCode& ViterbiDecoder::code() const { return engine_->code; }
std::size_t ViterbiDecoder::depth() const { return engine_->depth; }

std::size_t ViterbiDecoder::output_size(std::size_t symbols) const {
  const std::size_t steps =
      engine_->plan.steps_in(engine_->survivors.position(), engine_->pending_count + symbols);
  return engine_->given_of(engine_->survivors.held() + steps);
}

std::size_t ViterbiDecoder::process(std::span<const i8> soft, std::span<u8> out) {
  const std::size_t outputs = output_size(soft.size());
  check_step("ViterbiDecoder::process", "soft", soft, out, outputs);
  engine_->process(soft, out.data());
  return outputs;
}

std::size_t ViterbiDecoder::flush_size(bool has_tail) const {
  const std::size_t held = engine_->survivors.held();
  return held - std::min(held, has_tail ? engine_->plan.tail() : 0);
}

std::size_t ViterbiDecoder::flush(std::span<u8> out, bool has_tail) {
  const std::size_t outputs = flush_size(has_tail);
  check_step("ViterbiDecoder::flush", "", std::span<u8>(), out, outputs);
  engine_->survivors.trace_back(has_tail, outputs, out.data());
  reset();
  return outputs;
}

void ViterbiDecoder::reset() {
  engine_->survivors.start(false);
  engine_->pending_count = 0;
}

ViterbiDecoder::State ViterbiDecoder::state() const {
  const auto pending = std::span(engine_->pending).first(engine_->pending_count);
  const auto decisions = engine_->survivors.decisions();
  return {engine_->survivors.position(),
          {pending.begin(), pending.end()},
          engine_->survivors.metrics(),
          {decisions.begin(), decisions.end()}};
}

void ViterbiDecoder::restore(const State& state) {
  constexpr const char* kName = "ViterbiDecoder::restore";
  const std::size_t held = state.position - engine_->given_of(state.position);
  check_size(kName, "state.metrics", state.metrics.size(), engine_->plan.trellis.states());
  check_size(kName, "state.decisions", state.decisions.size(), held * engine_->survivors.bytes_in_step());
  if (state.pending.size() >= engine_->plan.symbols_in(state.position, 1))
    throw SizeError("argand::ViterbiDecoder::restore: `state.pending` has all the symbols of a bit");
  engine_->survivors.restore(state.position, state.metrics, state.decisions);
  engine_->pending_count = 0;
  engine_->keep(state.pending);
}

}  // namespace argand
