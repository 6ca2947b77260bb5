#include "kernels/convolutional/plan.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "core/stream_checks.hpp"
#include "cpu/dispatch.hpp"
#include "kernels/long_polynomials/arithmetic.hpp"

namespace argand {
namespace {

[[noreturn]] void refuse_code(const std::string& reason) { throw_bad_argument("ConvolutionalCode", reason); }

}  // namespace

ConvolutionalCode::Plan::Plan(int length, std::vector<unsigned> generators, std::vector<u8> pattern,
                              unsigned inversions)
    : constraint(length),
      polynomials(std::move(generators)),
      puncturing(std::move(pattern)),
      inverted(inversions) {
  check_polynomials();
  check_puncturing();
  make_trellis();
  make_places();
}

void ConvolutionalCode::Plan::check_polynomials() const {
  if (constraint < 3 || constraint > 9) refuse_code("`constraint` must be from 3 to 9");
  if (polynomials.size() < 2 || polynomials.size() > kMostPolynomials)
    refuse_code("there must be 2 to 4 `polynomials`, for the rates 1/2 to 1/4");
  if (inverted >> polynomials.size() != 0) refuse_code("`inverted` has a bit beyond the last polynomial's");
  u64 taken = 0, shared = 0;
  for (const u64 polynomial : polynomials) {
    if (polynomial == 0) refuse_code("a polynomial is 0");
    if (polynomial >> constraint != 0)
      refuse_code("the polynomial " + std::to_string(polynomial) +
                  " has more bits than `constraint`; standards write them in octal");
    taken |= polynomial;
    const u64 before = shared;
    long_polynomials::gcd({&before, 1}, {&polynomial, 1}, {&shared, 1});
  }
  if (taken % 2 == 0 || taken >> tail() == 0)
    refuse_code("no polynomial takes the " + std::string(taken % 2 == 0 ? "oldest" : "newest") +
                " bit, so `constraint` is too large for them");
  if (shared != 1)
    refuse_code(
        "the polynomials share a factor, so the code is catastrophic: a few errors could spoil every bit");
}

void ConvolutionalCode::Plan::check_puncturing() const {
  if (puncturing.empty()) return;
  const std::size_t n = polynomials.size(), steps = puncturing.size() / n;
  if (puncturing.size() % n != 0 || steps > kLongestPeriod)
    refuse_code("`puncturing` must have an entry for each polynomial, for each of up to 1024 bits");
  if (std::any_of(puncturing.begin(), puncturing.end(), [](u8 entry) { return entry > 1; }))
    refuse_code("`puncturing` must have only 0 and 1");
  for (std::size_t step = 0; step < steps; ++step) {
    if (std::ranges::count(std::span(puncturing).subspan(step * n, n), 1) == 0)
      refuse_code("`puncturing` must send a symbol for every bit, but sends none for bit " +
                  std::to_string(step));
  }
  if (static_cast<std::size_t>(std::ranges::count(puncturing, 1)) == steps)
    refuse_code("`puncturing` sends only one symbol for each bit, which leaves nothing to correct errors with");
}

void ConvolutionalCode::Plan::make_trellis() {
  for (std::size_t lag = 0; lag <= tail(); ++lag) {
    for (std::size_t j = 0; j < polynomials.size(); ++j)
      taps[lag] |= static_cast<u8>((polynomials[j] >> (tail() - lag) & 1) << j);
  }
  trellis.memory = std::max(constraint - 1, Trellis::kLeastMemory);
  const unsigned all = (1U << polynomials.size()) - 1;
  trellis.is_symmetric = taps[0] == all && taps[static_cast<std::size_t>(trellis.memory)] == all;
  trellis.symbols_in_step = polynomials.size() == 2 ? 2 : 4;
  // A branch is the bits of its old state and the new bit, with that one lowest.
  for (std::size_t bits = 0; bits < 2 * trellis.states(); ++bits) {
    unsigned sent = inverted;
    for (std::size_t lag = 0; lag < taps.size(); ++lag) sent ^= (bits >> lag & 1) != 0 ? taps[lag] : 0;
    const std::size_t branch = bits / trellis.states() * 2 + bits % 2, butterfly = bits % trellis.states() / 2;
    for (std::size_t j = 0; j < kMostPolynomials; ++j)
      trellis.sent[branch][j / 2][2 * butterfly + j % 2] = sent >> j & 1;
  }
}

void ConvolutionalCode::Plan::make_places() {
  const std::size_t n = polynomials.size(), shortest = std::max<std::size_t>(puncturing.size() / n, 1);
  const std::size_t steps = kLongestPeriod / shortest * shortest;
  sent_before.resize(steps + 1);
  for (std::size_t place = 0; place < steps * n; ++place) {
    if (puncturing.empty() || puncturing[place % puncturing.size()] != 0) {
      encoder_places.push_back(static_cast<u16>(place));
      decoder_places.push_back(static_cast<u16>(place / n * trellis.symbols_in_step + place % n));
    }
    sent_before[place / n + 1] = static_cast<u16>(encoder_places.size());
  }
  picks.assign(steps * trellis.symbols_in_step, ConvolutionalTable::kNotSent);
  for (std::size_t i = 0; i < decoder_places.size(); ++i) {
    const std::size_t place = decoder_places[i];
    picks[place] = static_cast<u8>(i - sent_before[place / 16 * 16 / trellis.symbols_in_step]);
  }
}

std::size_t ConvolutionalCode::Plan::symbols_in(u64 position, std::size_t steps) const {
  const std::size_t phase = position % period(), end = phase + steps;
  return end / period() * sent_before.back() + sent_before[end % period()] - sent_before[phase];
}

std::size_t ConvolutionalCode::Plan::steps_in(u64 position, std::size_t symbols) const {
  const std::size_t phase = position % period(), end = sent_before[phase] + symbols;
  const auto after = std::upper_bound(sent_before.begin(), sent_before.end(), end % sent_before.back());
  return end / sent_before.back() * period() + static_cast<std::size_t>(after - sent_before.begin()) - 1 -
         phase;
}

u8* ConvolutionalCode::Plan::encode(std::span<const u8> bits, ConvolutionalEncoder::State& state,
                                    u8* symbols) const {
  constexpr std::size_t kHistory = 8;
  const std::size_t n = polynomials.size();
  std::array<u8, kHistory + kLongestPeriod> window{};
  std::array<u8, kMostPolynomials*(kLongestPeriod + 64)> all;
  for (std::size_t count = 0; !bits.empty(); bits = bits.subspan(count), state.position += count) {
    const std::size_t phase = state.position % period();
    count = std::min(bits.size(), period() - phase);
    for (std::size_t i = 0; i < kHistory; ++i) window[i] = state.history >> (kHistory - 1 - i) & 1;
    std::copy_n(bits.begin(), count, window.begin() + kHistory);
    for (std::size_t i = count; i < count + kHistory; ++i)
      state.history = static_cast<u8>(state.history << 1 | (window[i] != 0 ? 1 : 0));
    cpu::active_table<ConvolutionalTable>().encode(count, &window[kHistory], taps, n, static_cast<u8>(inverted),
                                                   &all[phase * n]);
    const auto places = std::span(encoder_places).first(sent_before[phase + count]).subspan(sent_before[phase]);
    symbols = puncturing.empty() ? std::copy_n(&all[phase * n], count * n, symbols)
                                 : std::transform(places.begin(), places.end(), symbols,
                                                  [&](u16 place) { return all[place]; });
  }
  return symbols;
}

u8* ConvolutionalCode::Plan::encode_tail(ConvolutionalEncoder::State& state, u8* symbols) const {
  constexpr std::array<u8, Trellis::kMostMemory> kZeros{};
  return encode(std::span(kZeros).first(tail()), state, symbols);
}

}  // namespace argand
