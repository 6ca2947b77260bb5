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
  const std::size_t with_zeros = plan.period() * plan.trellis.symbols_in_step;
  if (plan.decoder_places.size() < with_zeros) padded_.resize(with_zeros);
}

void Survivors::start(bool is_state_known) {
  position_ = held_ = 0;
  std::fill(metrics_.begin(), metrics_.end(), is_state_known ? kHandicap : 0);
  metrics_[0] = 0;
}

const i8* Survivors::pad(const i8* soft, std::size_t begin, std::size_t end) {
  const std::vector<u16>& sent_before = plan_->sent_before;
  const auto by_symbols = [&](std::size_t from, std::size_t to) {
    for (std::size_t i = sent_before[from]; i < sent_before[to]; ++i)
      padded_[plan_->decoder_places[i]] = soft[i - sent_before[begin]];
  };
  // A step has at least one symbol, so blocks that stop this early read none beyond the last.
  const std::size_t steps_in_block = 16 / plan_->trellis.symbols_in_step, margin = 16 - steps_in_block;
  const std::size_t first = std::min(end, (begin + steps_in_block - 1) / steps_in_block * steps_in_block);
  const std::size_t blocks = (std::max(end - first, margin) - margin) / steps_in_block;
  by_symbols(begin, first);
  if (blocks > 0) {
    const std::size_t place = first * plan_->trellis.symbols_in_step;
    cpu::active_table<ConvolutionalTable>().spread(blocks, soft + (sent_before[first] - sent_before[begin]),
                                                   &sent_before[first], steps_in_block, &plan_->picks[place],
                                                   &padded_[place]);
  }
  by_symbols(first + blocks * steps_in_block, end);
  return soft + (sent_before[end] - sent_before[begin]);
}

const i8* Survivors::advance(const i8* soft, std::size_t steps) {
  const Trellis& trellis = plan_->trellis;
  const auto run = [&](const i8* symbols, std::size_t count) {
    const auto& entries =
        cpu::active_table<ConvolutionalTable>().advance[trellis.memory - Trellis::kLeastMemory];
    entries[trellis.symbols_in_step / 2 - 1][trellis.is_symmetric ? 1 : 0](
        trellis, symbols, count, metrics_.data(), &decisions_[held_ * bytes_in_step()]);
    position_ += count;
    held_ += count;
  };
  if (padded_.empty()) {
    run(soft, steps);
    return soft + steps * trellis.symbols_in_step;
  }
  for (std::size_t count = 0; steps > 0; steps -= count) {
    const std::size_t phase = position_ % plan_->period();
    count = std::min(steps, plan_->period() - phase);
    soft = pad(soft, phase, phase + count);
    run(&padded_[phase * trellis.symbols_in_step], count);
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
