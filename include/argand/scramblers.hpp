/// @file
/// Linear feedback shift registers, and the scramblers made of them.
///
/// A `polynomial` has a degree from 1 to 63 and the term 1. Each other term x^d stands for a delay of d bits,
/// as in the standards of the ITU, DVB and IEEE 802.11: 1 + x^4 + x^7 is 0x91. A `state` holds the register's
/// last bits, with the newest lowest. Streams are packed in bytes, and their output doesn't depend on how they
/// are cut. Nothing here has a delay.
///
/// `out` is as long as `x`, and may be exactly `x`. Otherwise a call throws `SizeError` or `OverlapError`. A
/// constructor or `restore` throws `ArgumentError` for another polynomial, or a state that is wider than it.
#pragma once

#include <cstdint>
#include <span>

#include "argand/bit_stream.hpp"

#pragma GCC visibility push(default)
namespace argand {

namespace detail {
/// What the three classes share.
class ShiftRegister {
 public:
  [[nodiscard]] std::uint64_t polynomial() const { return polynomial_; }
  [[nodiscard]] BitOrder order() const { return order_; }
  /// The state that it was made with, to which `reset` goes back.
  [[nodiscard]] std::uint64_t initial_state() const { return initial_state_; }
  [[nodiscard]] std::uint64_t state() const { return state_; }
  void restore(std::uint64_t state);
  void reset() { state_ = initial_state_; }

 protected:
  ShiftRegister(const char* name, std::uint64_t polynomial, std::uint64_t state, BitOrder order);

  const char* name_;
  std::uint64_t polynomial_;
  BitOrder order_;
  std::uint64_t initial_state_;
  std::uint64_t state_ = 0;
};
}  // namespace detail

/// A pseudo-random sequence, and the additive scrambler that adds it to a stream.
///
///     s[t] = sum over the delays d of s[t - d]
class Lfsr : public detail::ShiftRegister {
 public:
  /// @throws argand::ArgumentError also if `state` is 0, which would give only zeros.
  Lfsr(std::uint64_t polynomial, std::uint64_t state, BitOrder order = BitOrder::msb_first);

  /// The 255-bit pseudo-randomiser of CCSDS 131.0-B, which starts FF 48 0E C0.
  static Lfsr ccsds();
  /// The energy dispersal of DVB, 1 + x^14 + x^15, which starts 03 F6 08 34.
  static Lfsr dvb();

  /// Writes the next `8 * out.size()` bits.
  void generate(std::span<std::uint8_t> out);
  /// Adds them to `x`. This both scrambles and descrambles.
  void process(std::span<const std::uint8_t> x, std::span<std::uint8_t> out);
  /// Skips that many bits, in a time that grows as their logarithm.
  void jump(std::uint64_t bits);
};

/// The self-synchronising, or multiplicative, scrambler. Its state is its last output.
///
///     out[t] = x[t] + sum over the delays d of out[t - d]
class Scrambler : public detail::ShiftRegister {
 public:
  explicit Scrambler(std::uint64_t polynomial, std::uint64_t state = 0, BitOrder order = BitOrder::msb_first)
      : ShiftRegister("Scrambler", polynomial, state, order) {}

  void process(std::span<const std::uint8_t> x, std::span<std::uint8_t> out);
};

/// Undoes a `Scrambler`. Its state is its last input, so whatever it starts as, the output is right after as
/// many bits as the polynomial's degree.
///
///     out[t] = x[t] + sum over the delays d of x[t - d]
class Descrambler : public detail::ShiftRegister {
 public:
  explicit Descrambler(std::uint64_t polynomial, std::uint64_t state = 0, BitOrder order = BitOrder::msb_first)
      : ShiftRegister("Descrambler", polynomial, state, order) {}

  void process(std::span<const std::uint8_t> x, std::span<std::uint8_t> out);
};

}  // namespace argand
#pragma GCC visibility pop
