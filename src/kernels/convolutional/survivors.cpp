#include "kernels/convolutional/survivors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/dispatch.hpp"

namespace argand::convolutional {
namespace {

/// More than a path from another state can gain before it meets one from state 0.
constexpr i16 kHandicap = -8192;

/// From the state after step `end - 1`, gives `take(step, state)` each state back to the one after `begin`, and
/// returns the one before that. Each waits for the last, so with one word a step, no load depends on the state.
template <bool kIsOneWord>
u64 follow(const u8* decisions, int memory, std::size_t begin, std::size_t end, u64 state, auto take) {
  const std::size_t bytes_in_step = (std::size_t{1} << memory) / 8;
  const u64 oldest = u64{1} << (memory - 1);
  for (std::size_t step = end; step-- > begin;) {
    take(step, state);
    u64 word = 0;
    std::memcpy(&word, decisions + step * bytes_in_step + (kIsOneWord ? 0 : state / 64 * 8), sizeof word);
    state = state >> 1 | (std::rotr(std::rotl(word, memory - 1), static_cast<int>(state)) & oldest);
  }
  return state;
}

template <bool kIsOneWord>
void trace(const u8* decisions, int memory, std::size_t steps, u64 state, std::size_t count, u8* bits) {
  state = follow<kIsOneWord>(decisions, memory, count, steps, state, [](std::size_t, u64) {});
  follow<kIsOneWord>(decisions, memory, 0, count, state,
                     [=](std::size_t step, u64 after) { bits[step] = after & 1; });
}

}  // namespace

Survivors::Survivors(const ConvolutionalCode::Plan& plan, std::size_t most_steps)
    : plan_(&plan), metrics_(plan.trellis.states()), decisions_(most_steps * bytes_in_step() + sizeof(u64)) {
  const std::size_t with_zeros = plan.period() * plan.trellis.symbols_in_step();
  if (plan.decoder_places.size() < with_zeros) padded_.resize(with_zeros);
}

void Survivors::start(bool is_state_known) {
  position_ = held_ = 0;
  std::fill(metrics_.begin(), metrics_.end(), is_state_known ? kHandicap : 0);
  metrics_[0] = 0;
}

const i8* Survivors::advance(const i8* soft, std::size_t steps) {
  const Trellis& trellis = plan_->trellis;
  const auto run = [&](const i8* symbols, std::size_t count) {
    const auto& by_kind =
        cpu::active_table<ConvolutionalTable>().advance[trellis.memory - Trellis::kLeastMemory];
    by_kind[trellis.kind](trellis, symbols, count, metrics_.data(), &decisions_[held_ * bytes_in_step()]);
    position_ += count;
    held_ += count;
  };
  if (padded_.empty()) {
    run(soft, steps);
    return soft + steps * trellis.symbols_in_step();
  }
  i8* const padded = padded_.data();
  for (std::size_t count = 0; steps > 0; steps -= count) {
    const std::size_t phase = position_ % plan_->period();
    count = std::min(steps, plan_->period() - phase);
    const auto places = std::span(plan_->decoder_places).first(plan_->sent_before[phase + count]);
#pragma GCC unroll 4
    for (const u16 place : places.subspan(plan_->sent_before[phase])) padded[place] = *soft++;
    run(padded + phase * trellis.symbols_in_step(), count);
  }
  return soft;
}

void Survivors::trace_back(bool has_tail, std::size_t count, u8* bits) {
  // The states that a tail can end in differ only in bits that no polynomial takes.
  const std::size_t apart = has_tail ? std::size_t{1} << plan_->tail() : 1;
  std::size_t best = 0;
  for (std::size_t state = apart; state < metrics_.size(); state += apart)
    best = metrics_[state] > metrics_[best] ? state : best;
  (metrics_.size() <= 64 ? trace<true> : trace<false>)(decisions_.data(), plan_->trellis.memory, held_, best,
                                                       count, bits);
  held_ -= count;
  std::memmove(decisions_.data(), &decisions_[count * bytes_in_step()], held_ * bytes_in_step());
}

void Survivors::restore(u64 position, std::span<const i16> metrics, std::span<const u8> decisions) {
  position_ = position;
  held_ = decisions.size() / bytes_in_step();
  std::copy(metrics.begin(), metrics.end(), metrics_.begin());
  std::copy(decisions.begin(), decisions.end(), decisions_.begin());
}

}  // namespace argand::convolutional
