// The best path into each state, as the decisions of the steps that haven't been traced back yet.
#pragma once

#include <vector>

#include "kernels/convolutional/plan.hpp"

namespace argand::convolutional {

class Survivors {
 public:
  /// The plan must outlive it.
  Survivors(const ConvolutionalCode::Plan& plan, std::size_t most_steps);

  /// Starts again, in state 0 or in any.
  void start(bool is_state_known);
  /// Takes the symbols of whole steps, for which there must be room, and returns their end.
  const i8* advance(const i8* soft, std::size_t steps);
  /// Writes the oldest `count` bits of the best path, or of the best that ends in a tail, and forgets them.
  void trace_back(bool has_tail, std::size_t count, u8* bits);

  [[nodiscard]] u64 position() const { return position_; }
  [[nodiscard]] std::size_t held() const { return held_; }
  [[nodiscard]] std::size_t bytes_in_step() const { return plan_->trellis.states() / 8; }
  [[nodiscard]] const std::vector<i16>& metrics() const { return metrics_; }
  [[nodiscard]] std::span<const u8> decisions() const { return {decisions_.data(), held_ * bytes_in_step()}; }
  void restore(u64 position, std::span<const i16> metrics, std::span<const u8> decisions);

 private:
  /// Fills in those steps of the period, and returns the end of their symbols.
  const i8* pad(const i8* soft, std::size_t begin, std::size_t end);

  const ConvolutionalCode::Plan* plan_;
  u64 position_ = 0;
  std::size_t held_ = 0;
  std::vector<i16> metrics_;
  std::vector<u8> decisions_;
  /// A period's symbols with zeros for those that aren't sent. It is empty if they need none.
  std::vector<i8> padded_;
};

}  // namespace argand::convolutional
