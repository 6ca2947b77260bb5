#include <rapidcheck.h>

#include <bit>
#include <numeric>

#include "support.hpp"

namespace argand {
namespace {

using Bytes = std::vector<std::uint8_t>;

static_assert(ilog2(0U) == -1 && ilog2(1U) == 0 && ilog2(~std::uint64_t{0}) == 63 &&
              ilog2(std::uint8_t{0}) == -1);
static_assert(parity(7U) == 1 && parity(std::uint8_t{0x81}) == 0 && hamming_distance(5U, 3U) == 2);
static_assert(bit_reverse(std::uint8_t{0x1D}) == 0xB8 && bit_reverse(std::uint16_t{0x8005}) == 0xA001);
static_assert(bit_reverse(0x04C11DB7U) == 0xEDB88320 && bit_reverse(std::uint64_t{3}) == 0xC000000000000000);
static_assert(clmul(3ULL, 3ULL) == u128{5, 0});
static_assert(clmul(1U, 3U) == 3 && clmul(~0U, ~0U) == 0x5555555555555555);
static_assert(clmul(std::uint64_t{1} << 63, std::uint64_t{3}) == u128{std::uint64_t{1} << 63, 1});

template <class Word>
void expect_every_position() {
  constexpr int kWidth = 8 * sizeof(Word);
  std::vector<Word> x{0};
  std::vector<int> highest{-1};
  std::vector<Word> trailing{kWidth};
  for (int high = 0; high < kWidth; ++high) {
    for (int low = 0; low <= high; ++low) {
      x.push_back(static_cast<Word>((std::uint64_t{2} << high) - (std::uint64_t{1} << low)));
      highest.push_back(high);
      trailing.push_back(static_cast<Word>(low));
    }
  }
  std::vector<std::make_signed_t<Word>> logs(x.size());
  std::vector<Word> out(x.size());
  ilog2(x, logs);
  clz(x, out);
  for (std::size_t i = 0; i < x.size(); ++i) {
    EXPECT_EQ(logs[i], highest[i]);
    EXPECT_EQ(static_cast<int>(out[i]), kWidth - 1 - highest[i]);
  }
  ctz(x, out);
  EXPECT_EQ(out, trailing);
}

// Runs of ones are where a float logarithm rounds up.
TEST(Bits, EveryRunOfOnes) {
  expect_every_position<std::uint8_t>();
  expect_every_position<std::uint16_t>();
  expect_every_position<std::uint32_t>();
  expect_every_position<std::uint64_t>();
}

TEST(Exhaustive, Ilog2AndClzOfEveryWord) {
  constexpr std::uint32_t kBlock = 4096;
  std::vector<std::uint32_t> x(kBlock);
  std::vector<std::uint32_t> zeros(kBlock);
  std::vector<std::int32_t> logs(kBlock);
  for (std::uint64_t first = 0; first >> 32 == 0; first += kBlock) {
    std::iota(x.begin(), x.end(), static_cast<std::uint32_t>(first));
    ilog2(x, logs);
    clz(x, zeros);
    // Past the first block, all the words of one have the same highest bit.
    const int usual = static_cast<int>(std::bit_width(first)) - 1;
    std::uint32_t wrong = 0;
    for (std::uint32_t i = 0; i < kBlock; ++i) {
      const int expected = first == 0 ? static_cast<int>(std::bit_width(i)) - 1 : usual;
      wrong |= static_cast<std::uint32_t>(logs[i] ^ expected) |
               (zeros[i] ^ static_cast<std::uint32_t>(31 - expected));
    }
    ASSERT_EQ(wrong, 0U) << "from " << first;
  }
}

// A product that shifts by the word's width at bit 0 is wrong for every odd multiplier.
TEST(Exhaustive, ClmulByEveryOddMultiplier) {
  constexpr std::uint32_t kBlock = 1024;
  const std::vector<std::uint32_t> three(kBlock, 3);
  std::vector<std::uint32_t> odd(kBlock);
  std::vector<std::uint64_t> products(kBlock);
  for (std::uint64_t first = 1; first >> 32 == 0; first += 2 * kBlock) {
    for (std::uint32_t i = 0; i < kBlock; ++i) odd[i] = static_cast<std::uint32_t>(first) + 2 * i;
    clmul(odd, three, products);
    std::uint64_t wrong = 0;
    for (std::uint32_t i = 0; i < kBlock; ++i) wrong |= products[i] ^ odd[i] ^ std::uint64_t{odd[i]} << 1;
    ASSERT_EQ(wrong, 0U) << "from " << first;
  }
}

TEST(Bits, SingleWordsMatchBitLoops) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    const auto words = random_bytes<std::uint64_t>(2, seed);
    const std::uint64_t x = words[0] | 1;
    const std::uint64_t y = words[1];
    u128 product{};
    std::uint64_t reversed = 0;
    for (int i = 0; i < 64; ++i) {
      if ((x >> i & 1) != 0) product = product ^ u128 { y << i, i == 0 ? 0 : y >> (64 - i) };
      reversed = reversed << 1 | (y >> i & 1);
    }
    RC_ASSERT(clmul(x, y) == product);
    RC_ASSERT(bit_reverse(y) == reversed);
  }));
}

TEST(Bits, PackingInBothOrders) {
  const Bytes bits{1, 0, 0, 0, 0, 0, 2, 0, 255};
  Bytes packed(2);
  pack_bits(bits, packed);
  EXPECT_EQ(packed, (Bytes{0x82, 0x80}));
  pack_bits(bits, packed, BitOrder::lsb_first);
  EXPECT_EQ(packed, (Bytes{0x41, 0x01}));
  Bytes loose(9);
  unpack_bits(packed, loose, BitOrder::lsb_first);
  EXPECT_EQ(loose, (Bytes{1, 0, 0, 0, 0, 0, 1, 0, 1}));
}

TEST(Bits, SyncWordWithAnError) {
  const Bytes stream{0x01, 0xAC, 0xFE, 0xC1, 0xD0};
  EXPECT_EQ(find_sync_word(stream, {0x1ACFFC1D, 32}, 1), (std::vector<SyncMatch>{{4, 1}}));
  EXPECT_TRUE(find_sync_word(stream, {0x1ACFFC1D, 32}).empty());
}

TEST(Bits, Misuse) {
  Bytes bytes(9);
  Bytes one(1);
  EXPECT_ERROR(SizeError, pack_bits(bytes, one), "`out` has 1 bytes, but 9 bits take 2");
  EXPECT_ERROR(SizeError, unpack_bits(one, bytes), "`bytes` has 1");
  EXPECT_ERROR(OverlapError, pack_bits(bytes, std::span(bytes).first(2)), "overlaps");
  EXPECT_ERROR(ArgumentError, find_sync_word(bytes, {0, 65}), "word.length");
  EXPECT_ERROR(ArgumentError, find_sync_word(bytes, {0x100, 8}), "word.bits");
  EXPECT_ERROR(ArgumentError, find_sync_word(bytes, {1, 8}, -1), "max_errors");
}

}  // namespace
}  // namespace argand
