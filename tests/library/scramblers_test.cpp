#include "support.hpp"

namespace argand::scramblers_test {

using Bytes = std::vector<std::uint8_t>;

Bytes next(Lfsr lfsr, std::size_t n) {
  Bytes bytes(n);
  lfsr.generate(bytes);
  return bytes;
}

TEST(Scramblers, PublishedSequences) {
  EXPECT_EQ(next(Lfsr::ccsds(), 5), (Bytes{0xFF, 0x48, 0x0E, 0xC0, 0x9A}));
  EXPECT_EQ(next(Lfsr::dvb(), 4), (Bytes{0x03, 0xF6, 0x08, 0x34}));
  // IEEE 802.11, from all ones.
  EXPECT_EQ(next({0x91, 0x7F}, 4), (Bytes{0b00001110, 0b11110010, 0b11001001, 0b00000010}));
}

TEST(Scramblers, AJumpByThePeriodChangesNothing) {
  for (const auto& [degree, delay] : {std::pair(7, 6), {15, 14}, {31, 28}, {63, 62}}) {
    const std::uint64_t period = (std::uint64_t{1} << degree) - 1;
    Lfsr lfsr(period + 2 + (std::uint64_t{1} << delay), 0x55);
    lfsr.jump(period - 1);
    EXPECT_NE(lfsr.state(), 0x55U);
    lfsr.jump(1);
    EXPECT_EQ(lfsr.state(), 0x55U);
  }
}

TEST(Scramblers, ADescramblerSynchronisesItself) {
  constexpr std::uint64_t kG3ruh = 1 | 1 << 12 | 1 << 17;
  const Bytes sent = random_bytes<std::uint8_t>(1000);
  Bytes line(sent.size());
  Scrambler(kG3ruh, 0x1FFFF).process(sent, line);
  Descrambler(kG3ruh).process(line, line);
  EXPECT_NE(line, sent);
  EXPECT_TRUE(std::equal(line.begin() + 3, line.end(), sent.begin() + 3));
}

TEST(Scramblers, MisuseIsNamed) {
  EXPECT_ERROR(ArgumentError, Lfsr(0x90, 1), "`polynomial` must have the term 1");
  EXPECT_ERROR(ArgumentError, Scrambler(1), "at least one delay");
  EXPECT_ERROR(ArgumentError, Lfsr(0x91, 0), "`state` is 0");
  EXPECT_ERROR(ArgumentError, Descrambler(0x91, 0x80), "more bits than the polynomial's degree, 7");
  Bytes bytes(9);
  EXPECT_ERROR(SizeError, Lfsr::dvb().process(Bytes(8), bytes), "`out`");
  EXPECT_ERROR(OverlapError, Scrambler(0x91).process(std::span(bytes).first(8), std::span(bytes).last(8)),
               "`out`");
}

}  // namespace argand::scramblers_test
