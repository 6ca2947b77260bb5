// A CRC of any width is computed as one of 64 bits, with its polynomial moved up. The state is kept as the
// eight bytes that are added to the message's next eight, so that one table walk serves both bit orders.
#include "argand/crc.hpp"

#include <array>
#include <cstring>
#include <vector>

#include "argand/errors.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"
#include "kernels/crc/table.hpp"
#include "kernels/polynomials/reference.hpp"

namespace argand {
namespace {

const CrcParameters& checked(const CrcParameters& parameters) {
  if (parameters.width < 1 || parameters.width > 64)
    throw ArgumentError("argand::Crc: `width` must be from 1 to 64");
  if (ilog2(parameters.polynomial) >= parameters.width)
    throw ArgumentError("argand::Crc: `polynomial` must leave out x^width and all above it");
  if (ilog2(parameters.initial) >= parameters.width)
    throw ArgumentError("argand::Crc: `initial` is wider than `width`");
  if (ilog2(parameters.final_xor) >= parameters.width)
    throw ArgumentError("argand::Crc: `final_xor` is wider than `width`");
  return parameters;
}

}  // namespace

class Crc::Engine {
 public:
  explicit Engine(const CrcParameters& given)
      : parameters(checked(given)),
        shift_(64 - given.width),
        modulus_{given.polynomial << shift_, reference::reciprocal_of(given.polynomial << shift_), 0},
        initial_state_(switch_form(given.initial << shift_)) {
    for (u64 byte = 0; byte < 256; ++byte) {
      u64 remainder = switch_form(byte);
      for (int bit = 0; bit < 8; ++bit) remainder = reference::multiply_by_x(remainder, modulus_.lower_terms);
      tables_[0][byte] = switch_form(remainder);
    }
    for (std::size_t k = 1; k < tables_.size(); ++k) {
      for (std::size_t byte = 0; byte < 256; ++byte) tables_[k][byte] = after_byte(tables_[k - 1][byte], 0);
    }
    folding_.reflected = given.reflect_in;
    for (std::size_t k = 0; k < folding_.factors.size(); ++k) {
      // The product of two reflected halves comes out one place too low, so their factors are one x short.
      const u64 bits = u64{128} << k;
      folding_.factors[k] = given.reflect_in
                                ? u128{bit_reverse(power(2, bits + 63)), bit_reverse(power(2, bits - 1))}
                                : u128{power(2, bits), power(2, bits + 64)};
    }
  }

  [[nodiscard]] u64 initial_state() const { return initial_state_; }

  [[nodiscard]] u64 after(u64 state, std::span<const std::byte> message, Execution how) const {
    const std::span bytes(reinterpret_cast<const u8*>(message.data()), message.size());
    const auto fold = cpu::active_table<CrcTable>().fold;
    const unsigned threads = how.threads == 1 ? 1 : cpu::thread_count(how, bytes.size() / kLeastPerThread);
    if (threads == 1) return after_chunk(state, bytes, fold);

    const std::size_t share = bytes.size() / threads;
    const auto chunk = [=](std::size_t i) {
      return bytes.subspan(i * share, i + 1 < threads ? share : std::dynamic_extent);
    };
    std::vector<u64> states(threads);
    cpu::parallel_for(threads, threads, [&](std::size_t i) { states[i] = after_chunk(0, chunk(i), fold); });
    for (std::size_t i = 0; i < threads; ++i) state = after_zeros(state, chunk(i).size()) ^ states[i];
    return state;
  }

  [[nodiscard]] u64 after_zeros(u64 state, u64 bytes) const {
    return switch_form(product(switch_form(state), power(256, bytes)));
  }

  [[nodiscard]] u64 value_of(u64 state) const {
    if (parameters.reflect_in && parameters.reflect_out) return state ^ parameters.final_xor;
    const u64 remainder = switch_form(state);
    return (parameters.reflect_out ? bit_reverse(remainder) : remainder >> shift_) ^ parameters.final_xor;
  }

  [[nodiscard]] u64 state_of(u64 value) const {
    const u64 remainder = value ^ parameters.final_xor;
    return switch_form(parameters.reflect_out ? bit_reverse(remainder) : remainder << shift_);
  }

  const CrcParameters parameters;

 private:
  static constexpr std::size_t kLeastPerThread = 1 << 19;

  /// Between a polynomial with its highest term at the top, and a state. It is its own inverse.
  [[nodiscard]] u64 switch_form(u64 x) const {
    return parameters.reflect_in ? bit_reverse(x) : __builtin_bswap64(x);
  }

  [[nodiscard]] u64 product(u64 x, u64 y) const { return reference::field_product(x, y, modulus_); }

  [[nodiscard]] u64 power(u64 base, u64 exponent) const {
    u64 result = 1;
    for (; exponent != 0; exponent >>= 1, base = product(base, base)) {
      if ((exponent & 1) != 0) result = product(result, base);
    }
    return result;
  }

  [[nodiscard]] u64 after_byte(u64 state, u8 byte) const {
    return state >> 8 ^ tables_[0][(state ^ byte) & 255];
  }

  [[nodiscard]] u64 after_word(u64 state, const u8* bytes) const {
    u64 word = 0, next = 0;
    std::memcpy(&word, bytes, sizeof word);
    word ^= state;
    for (std::size_t k = 0; k < 8; ++k) next ^= tables_[7 - k][word >> 8 * k & 255];
    return next;
  }

  [[nodiscard]] u64 by_tables(u64 state, std::span<const u8> bytes) const {
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) state = after_word(state, bytes.data());
    for (const u8 byte : bytes) state = after_byte(state, byte);
    return state;
  }

  [[nodiscard]] u64 after_chunk(u64 state, std::span<const u8> bytes, decltype(CrcTable::fold) fold) const {
    if (fold == nullptr || bytes.size() < CrcTable::kLeastToFold) return by_tables(state, bytes);
    const CrcBlock block = fold(bytes.size(), bytes.data(), state, folding_);
    return after_word(after_word(0, block.data()), block.data() + 8);
  }

  int shift_;
  Modulus<u64> modulus_;
  u64 initial_state_;
  CrcFolding folding_{};
  std::array<std::array<u64, 256>, 8> tables_{};  ///< Table k is for a byte that k more follow.
};

Crc::Crc(const CrcParameters& parameters)
    : engine_(std::make_shared<Engine>(parameters)), state_(engine_->initial_state()) {}

const CrcParameters& Crc::parameters() const { return engine_->parameters; }

u64 Crc::compute(std::span<const std::byte> bytes, Execution how) const {
  require_cpu("Crc::compute", how, bytes.data());
  return engine_->value_of(engine_->after(engine_->initial_state(), bytes, how));
}

void Crc::update(std::span<const std::byte> bytes, Execution how) {
  require_cpu("Crc::update", how, bytes.data());
  state_ = engine_->after(state_, bytes, how);
}

u64 Crc::value() const { return engine_->value_of(state_); }

void Crc::reset() { state_ = engine_->initial_state(); }

void Crc::restore(u64 value) {
  if (ilog2(value) >= parameters().width)
    throw ArgumentError("argand::Crc::restore: `value` is wider than the CRC");
  state_ = engine_->state_of(value);
}

u64 Crc::combine(u64 first, u64 second, u64 second_bytes) const {
  if (ilog2(first | second) >= parameters().width)
    throw ArgumentError("argand::Crc::combine: `first` or `second` is wider than the CRC");
  // The second part started from the initial state, where it should have started from the first part's.
  const u64 difference = engine_->state_of(first) ^ engine_->initial_state();
  return engine_->value_of(engine_->after_zeros(difference, second_bytes) ^ engine_->state_of(second));
}

}  // namespace argand
