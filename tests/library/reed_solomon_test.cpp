#include <functional>
#include <numeric>

#include "libfec.hpp"
#include "support.hpp"

namespace argand::reed_solomon_test {

using Bytes = std::vector<std::uint8_t>;
using Counts = std::vector<std::int32_t>;

/// Each word gets up to two errors more than its erasures leave room for.
void compare_with(const ReedSolomon& code, const std::function<void(std::uint8_t*, std::uint8_t*)>& encode,
                  const std::function<int(std::uint8_t*, int*, int)>& decode) {
  constexpr std::size_t kWords = 1100;
  const std::size_t n = code.n(), k = code.k(), elements = std::bit_floor(code.field());
  std::mt19937 random(1);
  Bytes data(kWords * k), words(kWords * n), erasures(words.size());
  for (std::uint8_t& symbol : data) symbol = static_cast<std::uint8_t>(random() % elements);
  code.encode(data, words, {.threads = 2});
  Bytes theirs = words;
  std::vector<int> positions(n), results(kWords);
  std::vector<bool> is_in_reach(kWords);
  std::iota(positions.begin(), positions.end(), 0);
  for (std::size_t i = 0; i < kWords; ++i) {
    encode(&data[i * k], &theirs[i * n + k]);
    ASSERT_TRUE(std::equal(&words[i * n], &words[i * n] + n, &theirs[i * n]));
    std::shuffle(positions.begin(), positions.end(), random);
    const std::size_t erased = i % 2 * (random() % (n - k + 1)), errors = random() % ((n - k - erased) / 2 + 3);
    is_in_reach[i] = 2 * errors + erased <= n - k;
    for (std::size_t j = 0; j < erased + errors; ++j) {
      theirs[i * n + positions[j]] = words[i * n + positions[j]] ^=
          static_cast<std::uint8_t>(1 + random() % (elements - 1));
      erasures[i * n + positions[j]] = j < erased ? 1 : 0;
    }
    std::vector<int> listed = positions;
    if (is_in_reach[i] || (erased == 0 && n - k >= 16))
      results[i] = std::max(decode(&theirs[i * n], listed.data(), static_cast<int>(erased)), -1);
  }
  Counts corrected(kWords);
  code.decode(words, data, corrected, erasures, {.threads = 2});
  for (std::size_t i = 0; i < kWords; ++i) {
    if (!is_in_reach[i] && results[i] == 0) continue;
    ASSERT_EQ(corrected[i], results[i]) << "word " << i;
    ASSERT_TRUE(std::equal(&data[i * k], &data[i * k] + k, results[i] < 0 ? &words[i * n] : &theirs[i * n]));
  }
}

TEST(ReedSolomon, CcsdsIsLibfecs) {
  compare_with(
      ReedSolomon::ccsds(), [](auto* data, auto* parity) { encode_rs_ccsds(data, parity, 0); },
      [](auto* word, int* erased, int count) { return decode_rs_ccsds(word, erased, count, 0); });
  compare_with(
      ReedSolomon::ccsds(1, 16, 40, ReedSolomon::Basis::conventional),
      [](auto* data, auto* parity) { encode_rs_8(data, parity, 40); },
      [](auto* word, int* erased, int count) { return decode_rs_8(word, erased, count, 40); });
}

TEST(ReedSolomon, OtherCodesAreLibfecs) {
  for (const ReedSolomon& code : {ReedSolomon(255, 239), ReedSolomon(100, 89, 0x12B, 7, 13),
                                  ReedSolomon(15, 9, 0x13, 1), ReedSolomon(63, 12, 0x43, 3)}) {
    const int bits = ilog2(code.field());
    const std::shared_ptr<void> fec(
        init_rs_char(bits, static_cast<int>(code.field()), static_cast<int>(code.first_root()),
                     static_cast<int>(code.root_step()), static_cast<int>(code.n() - code.k()),
                     (1 << bits) - 1 - static_cast<int>(code.n())),
        free_rs_char);
    compare_with(
        code, [&](auto* data, auto* parity) { encode_rs_char(fec.get(), data, parity); },
        [&](auto* word, int* erased, int count) { return decode_rs_char(fec.get(), word, erased, count); });
  }
}

/// The parity of the message 1 is the generator polynomial, less its leading term.
Bytes generator_of(const ReedSolomon& code) {
  Bytes data(code.k()), word(code.n());
  data.back() = 1;
  code.encode(data, word);
  return {word.begin() + static_cast<std::ptrdiff_t>(code.k()), word.end()};
}

TEST(ReedSolomon, PublishedValues) {
  EXPECT_EQ(generator_of(ReedSolomon::dvb()),
            (Bytes{59, 13, 104, 189, 68, 209, 30, 8, 163, 65, 41, 229, 98, 50, 36, 59}));
  // CCSDS gives its coefficients as powers of x.
  const auto in_ccsds_field = [](Bytes powers) {
    for (std::uint8_t& power : powers) power = static_cast<std::uint8_t>(BinaryField(0x187).power(2, power));
    return powers;
  };
  EXPECT_EQ(generator_of(ReedSolomon::ccsds(1, 16, 0, ReedSolomon::Basis::conventional)),
            in_ccsds_field({249, 59,  66, 4,  43,  126, 251, 97, 30,  3,   213, 50, 66, 170, 5,   24,
                            5,   170, 66, 50, 213, 3,   30,  97, 251, 126, 43,  4,  66, 59,  249, 0}));
  EXPECT_EQ(generator_of(ReedSolomon::ccsds(1, 8, 0, ReedSolomon::Basis::conventional)),
            in_ccsds_field({30, 230, 49, 235, 129, 81, 76, 173, 76, 81, 129, 235, 49, 230, 30, 0}));
  // The QR code of "01234567", version 1-M, from ISO/IEC 18004.
  const Bytes data{0x10, 0x20, 0x0C, 0x56, 0x61, 0x80, 0xEC, 0x11,
                   0xEC, 0x11, 0xEC, 0x11, 0xEC, 0x11, 0xEC, 0x11};
  Bytes word(26);
  ReedSolomon(26, 16).encode(data, word);
  EXPECT_EQ(Bytes(word.begin() + 16, word.end()),
            (Bytes{0xA5, 0x24, 0xD4, 0xC1, 0xED, 0x36, 0xC7, 0x87, 0x2C, 0x55}));
}

TEST(ReedSolomon, InterleavingSpreadsABurst) {
  const ReedSolomon code = ReedSolomon::ccsds(5);
  const Bytes sent = random_bytes<std::uint8_t>(std::size_t{5} * 223);
  Bytes frame(std::size_t{5} * 255), data(sent.size()), word(223), parity(32);
  code.encode(sent, frame);
  for (std::size_t j = 0; j < word.size(); ++j) word[j] = sent[5 * j + 3];
  encode_rs_ccsds(word.data(), parity.data(), 0);
  for (std::size_t j = 0; j < parity.size(); ++j) ASSERT_EQ(frame[5 * (223 + j) + 3], parity[j]);
  for (std::size_t i = 100; i <= 180; ++i) frame[i] ^= 0xFF;
  Counts corrected(5);
  EXPECT_EQ(code.decode(frame, data, corrected), 1U);
  EXPECT_EQ(corrected, (Counts{-1, 16, 16, 16, 16}));
  for (std::size_t i = 0; i < data.size(); ++i) ASSERT_EQ(data[i], i % 5 == 0 ? frame[i] : sent[i]);
}

TEST(ReedSolomon, MisuseIsNamed) {
  EXPECT_ERROR(ArgumentError, ReedSolomon(256, 200), "`n` is 256");
  EXPECT_ERROR(ArgumentError, ReedSolomon(20, 20), "`k` must be");
  EXPECT_ERROR(ArgumentError, ReedSolomon(20, 10, 0x1D1D), "degree 2 to 8");
  for (const unsigned field : {0x11B, 0x100, 0x101, 0x11C})
    EXPECT_ERROR(ArgumentError, ReedSolomon(20, 10, field), "isn't primitive");
  EXPECT_ERROR(ArgumentError, ReedSolomon(20, 10, 0x11D, 255), "`first_root`");
  EXPECT_ERROR(ArgumentError, ReedSolomon(20, 10, 0x11D, 0, 5), "`root_step`");
  EXPECT_ERROR(ArgumentError, ReedSolomon(20, 10, 0x11D, 0, 1, 1, ReedSolomon::Basis::dual), "dual basis");
  EXPECT_ERROR(ArgumentError, ReedSolomon::ccsds(0), "`interleave`");
  EXPECT_ERROR(ArgumentError, ReedSolomon::ccsds(1, 12), "`errors` must be 8 or 16");
  EXPECT_ERROR(ArgumentError, ReedSolomon::ccsds(1, 16, 223), "`shortening`");
  const ReedSolomon code(7, 3, 0xB);
  Bytes data{1, 8, 2}, word(7);
  Counts corrected(1);
  EXPECT_ERROR(ArgumentError, code.encode(data, word), "`data[1]` is 8, which is outside GF(2^3)");
  EXPECT_ERROR(SizeError, code.encode(word, word), "no multiple of the 3 bytes of data in a frame");
  EXPECT_ERROR(SizeError, code.decode(word, data, corrected, Bytes(6)), "`erasures` has 6");
  EXPECT_ERROR(OverlapError, code.decode(word, std::span(word).first(3), corrected), "`data` overlaps `words`");
}

}  // namespace argand::reed_solomon_test
