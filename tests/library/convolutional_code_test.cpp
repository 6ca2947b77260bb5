#include <algorithm>
#include <cmath>

#include "libfec.hpp"
#include "support.hpp"

namespace argand::convolutional_code_test {

using Bytes = std::vector<std::uint8_t>;
using Soft = std::vector<std::int8_t>;

Bytes encoded(const ConvolutionalCode& code, const Bytes& bits) {
  Bytes symbols(code.encoded_size(bits.size()));
  code.encode(bits, symbols);
  return symbols;
}

Bytes random_bits(std::size_t n) {
  Bytes bits(n);
  unpack_bits(random_bytes<std::uint8_t>(n / 8), bits);
  return bits;
}

Soft through_noise(const ConvolutionalCode& code, const Bytes& bits, double eb_n0_db) {
  const Bytes symbols = encoded(code, bits);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, std::pow(10, -eb_n0_db / 20) / std::sqrt(2 * code.rate()));
  Soft soft(symbols.size());
  for (std::size_t i = 0; i < soft.size(); ++i)
    soft[i] = static_cast<std::int8_t>(
        std::clamp(std::lround(32 * (2 * symbols[i] - 1 + noise(random))), -127L, 127L));
  return soft;
}

TEST(ConvolutionalCode, PublishedResponsesToOneBit) {
  EXPECT_EQ(encoded({3, {07, 05}}, {1, 0, 1, 1}), (Bytes{1, 1, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1}));
  // G1 = 1111001 and G2 = 1011011, which is inverted unless the code is punctured.
  EXPECT_EQ(encoded(ConvolutionalCode::ccsds(), {1}), (Bytes{1, 0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0}));
  const Bytes bits = random_bits(64), whole = encoded({7, {0171, 0133}}, bits);
  for (const auto& [rate, first, second] : {std::array<std::string_view, 3>{"2/3", "10", "11"},
                                            {"3/4", "101", "110"},
                                            {"5/6", "10101", "11010"},
                                            {"7/8", "1000101", "1111010"}}) {
    Bytes expected;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      if ((i % 2 == 0 ? first : second)[i / 2 % first.size()] == '1') expected.push_back(whole[i]);
    }
    EXPECT_EQ(encoded(ConvolutionalCode::ccsds(rate), bits), expected) << rate;
  }
}

struct FecDecoder {
  void* (*create)(int);
  int (*start)(void*, int);
  int (*update)(void*, unsigned char*, int);
  int (*chain_back)(void*, unsigned char*, unsigned, unsigned);
  void (*destroy)(void*);
};

void compare_error_rates(const ConvolutionalCode& code, const FecDecoder& fec, double eb_n0_db) {
  constexpr int kBits = 100'000;
  const Bytes sent = random_bits(kBits);
  const Soft soft = through_noise(code, sent, eb_n0_db);
  Bytes offset_binary(soft.size()), packed(kBits / 8), theirs(kBits), block(kBits), stream(kBits);
  for (std::size_t i = 0; i < soft.size(); ++i) offset_binary[i] = static_cast<std::uint8_t>(soft[i] + 128);
  const std::shared_ptr<void> state(fec.create(kBits), fec.destroy);
  fec.start(state.get(), 0);
  fec.update(state.get(), offset_binary.data(), kBits + code.constraint() - 1);
  fec.chain_back(state.get(), packed.data(), kBits, 0);
  unpack_bits(packed, theirs);
  code.decode(soft, block);
  ViterbiDecoder decoder(code);
  decoder.flush(std::span(stream).subspan(decoder.process(soft, stream)), true);
  const auto errors = [&](const Bytes& bits) { return static_cast<double>(hamming_distance(bits, sent)); };
  EXPECT_GT(errors(theirs), 200);
  // libfec rounds its metrics, and so makes a few more errors.
  EXPECT_NEAR(errors(block) / errors(theirs), 0.925, 0.125);
  EXPECT_NEAR(errors(stream) / errors(block), 1, 0.02);
}

TEST(ConvolutionalCode, ErrorRatesAreLibfecs) {
  int ccsds[2] = {V27POLYB, -V27POLYA};
  set_viterbi27_polynomial(ccsds);
  compare_error_rates(
      ConvolutionalCode::ccsds(),
      {create_viterbi27, init_viterbi27, update_viterbi27_blk, chainback_viterbi27, delete_viterbi27}, 1.5);
  const auto reversed = [](unsigned polynomial) { return bit_reverse(polynomial) >> 23; };
  compare_error_rates(
      {9, {reversed(V29POLYA), reversed(V29POLYB)}},
      {create_viterbi29, init_viterbi29, update_viterbi29_blk, chainback_viterbi29, delete_viterbi29}, 1.5);
  compare_error_rates(
      {9, {reversed(V39POLYA), reversed(V39POLYB), reversed(V39POLYC)}},
      {create_viterbi39, init_viterbi39, update_viterbi39_blk, chainback_viterbi39, delete_viterbi39}, 1);
}

TEST(ConvolutionalCode, APuncturedStreamJoinedLateIsAsGoodAsABlock) {
  const ConvolutionalCode code = ConvolutionalCode::ccsds("7/8");
  const Bytes sent = random_bits(100'000);
  const Soft soft = through_noise(code, sent, 3.5);
  Bytes block(sent.size()), stream(sent.size() - 700);
  code.decode(soft, block);
  ViterbiDecoder decoder(code);
  decoder.flush(std::span(stream).subspan(decoder.process(std::span(soft).subspan(800), stream)), true);
  EXPECT_GT(hamming_distance(block, sent), 200U);
  EXPECT_LT(hamming_distance(stream, std::span<const std::uint8_t>(block).subspan(700)), 30U);
}

TEST(ConvolutionalCode, MisuseIsNamed) {
  const auto make = [](int constraint, const std::vector<unsigned>& polynomials, const Bytes& puncturing = {},
                       unsigned inverted = 0) {
    return ConvolutionalCode(constraint, polynomials, puncturing, inverted);
  };
  EXPECT_ERROR(ArgumentError, make(10, {01001, 01003}), "`constraint` must be from 3 to 9");
  EXPECT_ERROR(ArgumentError, make(3, {7}), "2 to 4 `polynomials`");
  EXPECT_ERROR(ArgumentError, make(3, {7, 0}), "a polynomial is 0");
  EXPECT_ERROR(ArgumentError, make(7, {171, 133}), "standards write them in octal");
  EXPECT_ERROR(ArgumentError, make(4, {7, 5}), "no polynomial takes the newest bit");
  EXPECT_ERROR(ArgumentError, make(3, {6, 5}), "catastrophic");
  EXPECT_ERROR(ArgumentError, make(3, {7, 5}, {1, 1, 1}), "an entry for each polynomial");
  EXPECT_ERROR(ArgumentError, make(3, {7, 5}, {1, 1, 0, 0}), "sends none for bit 1");
  EXPECT_ERROR(ArgumentError, make(3, {7, 5}, {1, 0, 0, 1}), "nothing to correct errors with");
  EXPECT_ERROR(ArgumentError, make(3, {7, 5}, {}, 4), "`inverted`");
  EXPECT_ERROR(ArgumentError, ConvolutionalCode::ccsds("1/3"), "`rate` must be");
  const ConvolutionalCode code = ConvolutionalCode::ccsds();
  Bytes bits(4);
  EXPECT_ERROR(SizeError, code.decode(Soft(21), bits), "no block has 21 symbols");
  EXPECT_ERROR(SizeError, code.decode(Soft(10), bits), "no block has 10 symbols");
  EXPECT_ERROR(SizeError, code.decode(Soft(22), bits), "`bits` has 4 elements, but needs 5");
  EXPECT_ERROR(ArgumentError, ViterbiDecoder(code, 6), "`depth`");
  ViterbiDecoder decoder(code, 7);
  EXPECT_ERROR(SizeError, decoder.process(Soft(70), bits), "`out` has 4 elements, but needs 28");
  EXPECT_EQ(decoder.state().position, 0U);
  EXPECT_ERROR(SizeError, decoder.restore({}), "`state.metrics`");
}

}  // namespace argand::convolutional_code_test
