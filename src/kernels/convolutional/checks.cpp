// Encoding against its formula, and decoding against a plain Viterbi decoder with wide metrics.
#include <algorithm>

#include "argand/convolutional_code.hpp"
#include "argand/word.hpp"
#include "conformance/bit_oracles.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace trellis_checks {

/// Calls `take(symbol)` for those that step `t` sends. `bits` has the newest highest, as the polynomials do.
void for_each_sent(const ConvolutionalCode& code, std::size_t t, unsigned bits, auto take) {
  const auto& pattern = code.puncturing();
  for (std::size_t j = 0, n = code.polynomials().size(); j < n; ++j) {
    if (pattern.empty() || pattern[(t * n + j) % pattern.size()] != 0)
      take(static_cast<u8>(parity(bits & code.polynomials()[j]) ^ (code.inverted() >> j & 1)));
  }
}

std::vector<u8> slow_encode(const ConvolutionalCode& code, std::span<const u8> bits) {
  std::vector<u8> symbols;
  unsigned held = 0;
  for (std::size_t t = 0; t + 1 < bits.size() + code.constraint(); ++t) {
    held = held >> 1 | (t < bits.size() && bits[t] != 0 ? 1U : 0U) << (code.constraint() - 1);
    for_each_sent(code, t, held, [&](u8 symbol) { symbols.push_back(symbol); });
  }
  return symbols;
}

/// The highest correlation that any block has with `soft`.
int best_score(const ConvolutionalCode& code, std::span<const i8> soft) {
  const unsigned states = 1U << (code.constraint() - 1);
  std::vector<int> scores(states, INT32_MIN / 2), next;
  scores[0] = 0;
  for (std::size_t t = 0, first = 0, end = 0; first < soft.size(); ++t, first = end, std::swap(scores, next)) {
    next.assign(states, INT32_MIN);
    for (unsigned held = 0; held < 2 * states; ++held) {
      int score = scores[held % states];
      end = first;
      for_each_sent(code, t, held, [&](u8 symbol) { score += symbol * soft[end++]; });
      next[held >> 1] = std::max(next[held >> 1], score);
    }
  }
  return scores[0];
}

void check_block(const ConvolutionalCode& code, std::size_t n, std::mt19937_64& random) {
  const std::string name = " with a constraint of " + std::to_string(code.constraint());
  const std::size_t sent = code.encoded_size(n);
  const GuardedMemory first(n + 1), second(sent);
  const auto bits = first.array<u8>(n, n % 4 != 2), symbols = second.array<u8>(sent, n % 4 != 2);
  for (u8& bit : bits) bit = static_cast<u8>(random() % 2 * random());
  code.encode(bits, symbols);
  require_at(std::ranges::equal(symbols, slow_encode(code, bits)), "encoding" + name, n);

  // Pure noise tests every decision, and symbols at full scale test the metrics' range.
  const std::span soft(reinterpret_cast<i8*>(symbols.data()), sent);
  for (i8& symbol : soft)
    symbol = static_cast<i8>(n % 3 == 0 ? (random() % 8 == 0 ? 127 : -128) : n % 3 == 1 ? 127 : random());
  code.decode(soft, bits);
  const std::vector<u8> chosen = slow_encode(code, bits);
  require_at(std::inner_product(chosen.begin(), chosen.end(), soft.begin(), 0) == best_score(code, soft),
             "decoding" + name, n);
}

void check_stream(const ConvolutionalCode& code, std::mt19937_64& random) {
  constexpr std::size_t kBits = 2600;
  std::vector<u8> bits(kBits), symbols(code.encoded_size(kBits));
  for (u8& bit : bits) bit = random() % 2;
  const auto in_pieces = [&]<class In>(auto processor, const std::vector<In>& x, std::span<u8> out,
                                       auto... ending) {
    for (std::size_t done = 0, count = 0; done < x.size(); done += count) {
      count = std::min(x.size() - done, random() % (random() % 2 == 0 ? 4 : 1500));
      auto copy = processor;
      processor.reset();
      processor.restore(copy.state());
      out = out.subspan(processor.process(std::span(x).subspan(done, count), out));
    }
    require_at(processor.flush(out, ending...) == out.size(), "the length of a stream", kBits);
  };
  in_pieces(ConvolutionalEncoder(code), bits, symbols);
  require_at(symbols == slow_encode(code, bits), "encoding a stream", kBits);

  std::vector<i8> soft(symbols.size());
  for (std::size_t i = 0; i < soft.size(); ++i)
    soft[i] = static_cast<i8>((symbols[i] != 0 ? 1 : -1) * (i % 97 == 50 ? -10 : 60));
  std::vector<u8> decoded(kBits), whole(kBits);
  in_pieces(ViterbiDecoder(code), soft, decoded, true);
  require_at(decoded == bits, "decoding a stream", kBits);

  for (i8& symbol : soft) symbol = static_cast<i8>(random());
  ViterbiDecoder decoder(code, 20);
  in_pieces(decoder, soft, decoded, true);
  decoder.flush(std::span(whole).subspan(decoder.process(soft, whole)), true);
  require_at(decoded == whole, "cutting a stream of noise", kBits);
}

void check() {
  std::mt19937_64 random(1);
  for (int constraint = 3; constraint <= 9; ++constraint) {
    // A polynomial with one term shares no factor, and takes only one end of the register.
    const unsigned newest = 1U << (constraint - 1), ends = newest | 1;
    for (const ConvolutionalCode& code :
         {ConvolutionalCode(constraint, {ends, ends | 2}, {}, 1),
          ConvolutionalCode(constraint, {ends, ends | 2, 2 * newest - 1}),
          ConvolutionalCode(constraint, {ends | 2, ends, ends, ends | 2}),
          ConvolutionalCode(constraint, {newest, newest - 1}),
          ConvolutionalCode(constraint, {3, ends, newest, 7}, {1, 1, 0, 1, 0, 1, 1, 0}, 6)}) {
      for (const std::size_t n : {0, 2, 69, 100, 131}) check_block(code, n, random);
    }
    check_stream(ConvolutionalCode(constraint, {ends, ends | 2, ends}), random);
  }
  for (const char* rate : {"1/2", "3/4", "7/8"}) {
    for (const std::size_t n : {1019, 2102}) check_block(ConvolutionalCode::ccsds(rate), n, random);
    check_stream(ConvolutionalCode::ccsds(rate), random);
  }
}

}  // namespace trellis_checks

std::vector<IrregularKernel> convolutional_checks() {
  return {{"ConvolutionalCode", "encoding, and soft-decision Viterbi decoding of blocks and streams",
           "convolutional-codes.md", trellis_checks::check}};
}

}  // namespace argand::conformance
