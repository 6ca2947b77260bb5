#include <map>

#include "support.hpp"

namespace argand {
namespace {

TEST(Crc, EveryNameHasItsPublishedCheckValue) {
  const std::map<std::string_view, std::uint64_t> checks{{"CRC-3/GSM", 0x4},
                                                         {"CRC-5/USB", 0x19},
                                                         {"CRC-7/MMC", 0x75},
                                                         {"CRC-8/SMBUS", 0xF4},
                                                         {"CRC-8/MAXIM-DOW", 0xA1},
                                                         {"CRC-8/DVB-S2", 0xBC},
                                                         {"CRC-8/LTE", 0xEA},
                                                         {"CRC-12/UMTS", 0xDAF},
                                                         {"CRC-15/CAN", 0x059E},
                                                         {"CRC-16/ARC", 0xBB3D},
                                                         {"CRC-16/IBM-3740", 0x29B1},
                                                         {"CRC-16/IBM-SDLC", 0x906E},
                                                         {"CRC-16/KERMIT", 0x2189},
                                                         {"CRC-16/MODBUS", 0x4B37},
                                                         {"CRC-16/USB", 0xB4C8},
                                                         {"CRC-16/XMODEM", 0x31C3},
                                                         {"CRC-24/BLE", 0xC25A56},
                                                         {"CRC-24/LTE-A", 0xCDE703},
                                                         {"CRC-24/LTE-B", 0x23EF52},
                                                         {"CRC-24/OPENPGP", 0x21CF02},
                                                         {"CRC-32", 0xCBF43926},
                                                         {"CRC-32C", 0xE3069283},
                                                         {"CRC-32/BZIP2", 0xFC891918},
                                                         {"CRC-32/MPEG-2", 0x0376E6E7},
                                                         {"CRC-64/ECMA-182", 0x6C40DF5F0B497347},
                                                         {"CRC-64/NVME", 0xAE8B14860A799888},
                                                         {"CRC-64/XZ", 0x995DC9BBDF1939FA}};
  for (const std::string_view name : Crc::names()) {
    if (name != "CRC-24/MODE-S") {
      EXPECT_EQ(Crc(name).compute("123456789"), checks.at(name)) << name;
    }
  }
}

TEST(Crc, ModeSMatchesAnAdsBMessage) {
  const std::vector<std::uint8_t> message{0x8D, 0x48, 0x40, 0xD6, 0x20, 0x2C, 0xC3, 0x71, 0xC3, 0x2C, 0xE0};
  EXPECT_EQ(Crc("CRC-24/MODE-S").compute(message), 0x576098U);
}

TEST(Crc, NamesIgnoreCaseAndPunctuation) {
  EXPECT_EQ(Crc("crc32c").parameters(), Crc("CRC-32/ISCSI").parameters());
  EXPECT_EQ(Crc("crc_16 ccitt false").parameters(), Crc("CRC-16/IBM-3740").parameters());
}

TEST(Crc, CopiesHaveStreamsOfTheirOwn) {
  Crc crc("CRC-32");
  crc.update("1234");
  Crc copy = crc;
  copy.update("56789");
  EXPECT_EQ(copy.value(), 0xCBF43926U);
  EXPECT_EQ(crc.value(), crc.compute("1234"));
}

TEST(Crc, ThreadsChangeNothing) {
  const auto bytes = random_bytes<std::uint8_t>(3'000'001);
  for (const char* name : {"CRC-32", "CRC-12/UMTS", "CRC-64/ECMA-182"}) {
    EXPECT_EQ(Crc(name).compute(bytes, {.threads = 3}), Crc(name).compute(bytes));
  }
}

TEST(Crc, CombinesPartsOfAnyLength) {
  // CRC-32's polynomial is primitive, so x has the order 2^32 - 1.
  const Crc crc("CRC-32");
  EXPECT_EQ(crc.combine(1, 2, 0xFFFFFFFF'00000000 + 5), crc.combine(1, 2, 5));
}

TEST(Crc, Misuse) {
  EXPECT_ERROR(ArgumentError, Crc("CRC-16"), "CRC-16/XMODEM");
  EXPECT_ERROR(ArgumentError, Crc(""), "none of");
  EXPECT_ERROR(ArgumentError, Crc({.width = 0, .polynomial = 0}), "`width`");
  EXPECT_ERROR(ArgumentError, Crc({.width = 65, .polynomial = 1}), "`width`");
  EXPECT_ERROR(ArgumentError, Crc({.width = 8, .polynomial = 0x107}), "`polynomial`");
  EXPECT_ERROR(ArgumentError, Crc({.width = 8, .polynomial = 7, .initial = 0x100}), "`initial`");
  EXPECT_ERROR(ArgumentError, static_cast<void>(Crc("CRC-8").combine(0x100, 0, 1)), "wider");
}

}  // namespace
}  // namespace argand
