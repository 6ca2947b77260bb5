// Over GF(2), p(x)^2 is p(x^2). So a register's output also obeys its recurrence with every delay doubled, and
// once the shortest delay is a whole vector, no lane waits for its neighbour.
#include "argand/scramblers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "argand/bits.hpp"
#include "core/array_checks.hpp"
#include "cpu/dispatch.hpp"
#include "kernels/polynomials/reference.hpp"
#include "kernels/scramblers/table.hpp"

namespace argand {
namespace {

constexpr std::size_t kStep = ScramblersTable::kStep;
/// The bytes that are staged at a time, and room for the most history before them.
constexpr std::size_t kStaged = 8192;
constexpr std::size_t kHistory = 64 * kStep;

/// A polynomial's delays, each times `scale`.
class Delays {
 public:
  explicit Delays(u64 polynomial, unsigned scale = 1) {
    for (u64 terms = polynomial - 1; terms != 0; terms &= terms - 1)
      delays_[count_++] = static_cast<u16>(static_cast<unsigned>(std::countr_zero(terms)) * scale);
  }
  [[nodiscard]] std::span<const u16> all() const { return {delays_.data(), count_}; }

 private:
  std::array<u16, 63> delays_;
  std::size_t count_ = 0;
};

u64 within_degree(u64 polynomial, u64 bits) { return bits & (std::bit_floor(polynomial) - 1); }

/// Between eight bytes of a stream and their bits with the newest lowest. It is its own inverse.
u64 switch_form(u64 word, BitOrder order) {
  return order == BitOrder::msb_first ? __builtin_bswap64(word) : bit_reverse(word);
}

/// The state after a stream that ends here, with at least eight bytes.
u64 state_before(const u8* end, u64 polynomial, BitOrder order) {
  u64 word = 0;
  std::memcpy(&word, end - sizeof word, sizeof word);
  return within_degree(polynomial, switch_form(word, order));
}

/// Divides a stream by the polynomial, a word at a time, and returns the new state. A null `x` stands for
/// zeros. Within a word, 1 / p(x) is p(x) p(x^2) ... p(x^32).
template <BitOrder kOrder>
u64 divide_words(u64 polynomial, u64 state, const u8* x, std::span<u8> out) {
  constexpr bool kIsMsbFirst = kOrder == BitOrder::msb_first;
  const auto in_order = [](u64 word) { return kIsMsbFirst ? __builtin_bswap64(word) : word; };
  const auto later = [](u64 word, unsigned bits) { return kIsMsbFirst ? word >> bits : word << bits; };
  const auto earlier = [](u64 word, unsigned bits) { return kIsMsbFirst ? word << bits : word >> bits; };
  const Delays delays(polynomial);
  const unsigned shortest = delays.all()[0];
  u64 last = kIsMsbFirst ? state : bit_reverse(state);
  const auto step = [&](std::size_t i, auto count) {
    u64 word = 0;
    if (x != nullptr) std::memcpy(&word, x + i, count);
    word = in_order(word);
    for (const unsigned delay : delays.all()) word ^= earlier(last, 64 - delay);
    for (unsigned scale = 1; shortest * scale < 64; scale *= 2) {
      const u64 before = word;
      for (const unsigned delay : delays.all()) word ^= delay * scale < 64 ? later(before, delay * scale) : 0;
    }
    const auto bits = static_cast<unsigned>(8 * count);
    last = bits == 64 ? word : earlier(last, bits) | later(word, 64 - bits);
    word = in_order(word);
    std::memcpy(&out[i], &word, count);
  };
  std::size_t i = 0;
  for (; out.size() - i >= sizeof(u64); i += sizeof(u64))
    step(i, std::integral_constant<std::size_t, sizeof(u64)>{});
  if (i < out.size()) step(i, out.size() - i);
  return within_degree(polynomial, kIsMsbFirst ? last : bit_reverse(last));
}

u64 divide_stream(u64 polynomial, BitOrder order, u64 state, const u8* x, std::span<u8> out) {
  return order == BitOrder::msb_first ? divide_words<BitOrder::msb_first>(polynomial, state, x, out)
                                      : divide_words<BitOrder::lsb_first>(polynomial, state, x, out);
}

/// Gives `take(first, bytes)` a register's next `n` bytes, piece by piece, and returns the new state.
template <class Take>
u64 run_register(u64 polynomial, BitOrder order, u64 state, std::size_t n, const Take& take) {
  alignas(64) static constexpr std::array<u8, kStaged> kZeros{};
  alignas(64) std::array<u8, kHistory + kStaged> staged;
  u8* const start = &staged[kHistory];
  const auto degree = static_cast<std::size_t>(ilog2(polynomial));
  // Each stage lays down the history that the next needs: delays of bits, then of words, and then of steps.
  const std::size_t head = std::min(n, degree * kStep), by_bits = std::min(n, degree * sizeof(u64));
  u8* const first = start - degree * kStep;
  state = divide_stream(polynomial, order, state, nullptr, {first, by_bits});
  const Delays in_words(polynomial, sizeof(u64));
  for (std::size_t i = by_bits; i < head; i += sizeof(u64)) {
    u64 sum = 0;
    for (const u16 delay : in_words.all()) {
      u64 word = 0;
      std::memcpy(&word, first + i - delay, sizeof word);
      sum ^= word;
    }
    std::memcpy(first + i, &sum, sizeof sum);
  }
  take(0, std::span(first, head));
  if (head > by_bits) state = state_before(first + head, polynomial, order);

  const Delays in_steps(polynomial, 8 * kStep);
  first[-1] = 0;
  for (std::size_t done = head; done < n; done += kStaged) {
    if (done > head) std::memcpy(first, first + kStaged, head);
    const std::size_t count = std::min(kStaged, n - done);
    cpu::active_table<ScramblersTable>().add_delayed((count + kStep - 1) / kStep * kStep, kZeros.data(), start,
                                                     in_steps.all(), order, start);
    take(done, std::span(start, count));
    state = state_before(start + count, polynomial, order);
  }
  return state;
}

void check_stream(const char* function, std::span<const u8> x, std::span<u8> out) {
  require_cpu(function, {}, x.data(), out.data());
  check_call<Form::map, Domain::any>({function, "(x, out)"}, x, out);
}

}  // namespace

detail::ShiftRegister::ShiftRegister(const char* name, u64 polynomial, u64 state, BitOrder order)
    : name_(name), polynomial_(polynomial), order_(order), initial_state_(state) {
  if (polynomial < 2 || polynomial % 2 == 0)
    throw_bad_argument(name, "`polynomial` must have the term 1 and at least one delay: 1 + x^4 + x^7 is 0x91");
  restore(state);
}

void detail::ShiftRegister::restore(u64 state) {
  if (within_degree(polynomial_, state) != state)
    throw_bad_argument(
        name_, "`state` has more bits than the polynomial's degree, " + std::to_string(ilog2(polynomial_)));
  state_ = state;
}

Lfsr::Lfsr(u64 polynomial, u64 state, BitOrder order) : ShiftRegister("Lfsr", polynomial, state, order) {
  if (state == 0) throw_bad_argument("Lfsr", "`state` is 0, which would give only zeros");
}

// The standard's x^8 + x^7 + x^5 + x^3 + 1 counts advances, so as delays it is reversed. The state is the last
// byte of the sequence's period.
Lfsr Lfsr::ccsds() { return {0x12B, 0x58}; }
Lfsr Lfsr::dvb() { return {0xC001, 0x00A9}; }

void Lfsr::generate(std::span<u8> out) {
  require_cpu("Lfsr::generate", {}, out.data());
  state_ =
      run_register(polynomial_, order_, state_, out.size(), [&](std::size_t first, std::span<const u8> bytes) {
        std::copy(bytes.begin(), bytes.end(), out.subspan(first).begin());
      });
}

void Lfsr::process(std::span<const u8> x, std::span<u8> out) {
  check_stream("Lfsr::process", x, out);
  state_ =
      run_register(polynomial_, order_, state_, out.size(), [&](std::size_t first, std::span<const u8> bytes) {
        bit_xor(x.subspan(first, bytes.size()), bytes, out.subspan(first, bytes.size()));
      });
}

void Lfsr::jump(u64 bits) {
  // An advance by one bit is a root of the reversed polynomial. So x^bits modulo that one gives the new state
  // as a sum of the next `degree` states.
  const int degree = ilog2(polynomial_), shift = 64 - degree;
  const u64 lower_terms = bit_reverse(polynomial_ >> 1);
  const Modulus<u64> modulus{lower_terms, reference::reciprocal_of(lower_terms), shift};
  u64 power = 1;
  for (int bit = ilog2(bits); bit >= 0; --bit) {
    power = reference::field_product(power, power, modulus);
    if ((bits >> bit & 1) != 0) power = reference::multiply_by_x(power << shift, lower_terms) >> shift;
  }
  u64 sum = 0;
  for (u64 state = state_; power != 0; power >>= 1) {
    if ((power & 1) != 0) sum ^= state;
    state = state << 1 | static_cast<u64>(parity(state & polynomial_ >> 1));
  }
  state_ = within_degree(polynomial_, sum);
}

void Scrambler::process(std::span<const u8> x, std::span<u8> out) {
  check_stream("Scrambler::process", x, out);
  state_ = divide_stream(polynomial_, order_, state_, x.data(), out);
}

void Descrambler::process(std::span<const u8> x, std::span<u8> out) {
  check_stream("Descrambler::process", x, out);
  const auto add_delayed = cpu::active_table<ScramblersTable>().add_delayed;
  const Delays delays(polynomial_);
  alignas(64) std::array<u8, kStep + kStaged> staged;
  u8* const start = &staged[kStep];
  for (std::size_t done = 0; done < x.size(); done += kStaged) {
    const std::size_t count = std::min(kStaged, x.size() - done), in_steps = count / kStep * kStep;
    const u64 history = switch_form(state_, order_);
    std::memcpy(start - sizeof history, &history, sizeof history);
    std::memcpy(start, &x[done], count);
    state_ = state_before(start + count, polynomial_, order_);
    add_delayed(in_steps, start, start, delays.all(), order_, &out[done]);
    if (in_steps == count) continue;
    std::array<u8, kStep> last;
    std::fill(start + count, start + in_steps + kStep, 0);
    add_delayed(kStep, start + in_steps, start + in_steps, delays.all(), order_, last.data());
    std::memcpy(&out[done + in_steps], last.data(), count - in_steps);
  }
}

}  // namespace argand
