#include <isa-l/erasure_code.h>

#include <bit>

#include "support.hpp"

namespace argand::erasure_code_test {

using Bytes = std::vector<std::uint8_t>;
using Numbers = std::vector<std::size_t>;

TEST(ErasureCode, ParityIsIsals) {
  for (const auto& [data, parity, bytes] :
       {std::array{10, 4, 300'001}, {1, 1, 5}, {3, 9, 77}, {200, 56, 130}, {1, 255, 64}}) {
    Bytes matrix((data + parity) * static_cast<std::size_t>(data)), tables(std::size_t{32} * data * parity);
    gf_gen_cauchy1_matrix(matrix.data(), data + parity, data);
    ec_init_tables(data, parity, &matrix[static_cast<std::size_t>(data) * data], tables.data());
    const auto length = static_cast<std::size_t>(bytes);
    Bytes shards = random_bytes<std::uint8_t>((data + parity) * length), ours(parity * length);
    std::vector<std::uint8_t*> starts(data + parity);
    for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = &shards[i * length];
    ec_encode_data(bytes, data, parity, tables.data(), starts.data(), &starts[data]);
    ErasureCode(data, parity).encode(std::span(shards).first(data * length), ours, {.threads = 2});
    EXPECT_TRUE(std::ranges::equal(ours, std::span(shards).last(ours.size()))) << data << " + " << parity;
  }
}

TEST(ErasureCode, SeparateShardsSurviveEveryPatternOfLosses) {
  const ErasureCode code(10, 4);
  std::vector<Bytes> stored(14);
  for (std::size_t i = 0; i < stored.size(); ++i) stored[i] = random_bytes<std::uint8_t>(70, i);
  code.encode(std::vector<ErasureCode::ConstShard>(stored.begin(), stored.begin() + 10),
              std::vector<ErasureCode::Shard>(stored.begin() + 10, stored.end()));
  for (unsigned pattern = 0; pattern < 1 << 14; ++pattern) {
    if (std::popcount(pattern) > 4) continue;
    std::vector<Bytes> shards = stored;
    Numbers missing;
    for (std::size_t i = 0; i < shards.size(); ++i) {
      if ((pattern >> i & 1) == 0) continue;
      missing.push_back(i);
      shards[i].assign(70, 0);
    }
    code.recover(std::vector<ErasureCode::Shard>(shards.begin(), shards.end()), missing);
    ASSERT_EQ(shards, stored) << pattern;
  }
}

TEST(ErasureCode, MisuseIsNamedAndWritesNothing) {
  EXPECT_ERROR(ArgumentError, ErasureCode(0, 4), "`data` must be from 1 to 255");
  EXPECT_ERROR(ArgumentError, ErasureCode(4, 0), "`parity` must be from 1 to 255");
  EXPECT_ERROR(ArgumentError, ErasureCode(200, 57), "`data` + `parity` is 257");
  const ErasureCode code(2, 2);
  Bytes shards(12, 7);
  const std::span all(shards);
  EXPECT_ERROR(SizeError, code.encode(all.first(5), all.last(5)), "no multiple of the 2 data shards");
  EXPECT_ERROR(SizeError, code.encode(all.first(6), all.last(5)), "`parity` has 5 elements, but needs 6");
  EXPECT_ERROR(OverlapError, code.encode(all.first(8), all.last(8)), "`parity` overlaps `data`");
  EXPECT_ERROR(ArgumentError, code.recover(shards, Numbers({0, 1, 2})), "3 shards are missing");
  EXPECT_ERROR(ArgumentError, code.recover(shards, Numbers({1, 1})), "`missing` has 1 twice");
  EXPECT_ERROR(ArgumentError, code.recover(shards, Numbers({4})), "the last shard is 3");
  std::vector<ErasureCode::Shard> apart{all.first(3), all.subspan(2, 3), all.subspan(6, 3), all.last(3)};
  EXPECT_ERROR(OverlapError, code.recover(apart, Numbers({1})), "`shards[1]` overlaps another shard");
  apart[2] = all.subspan(6, 2);
  EXPECT_ERROR(SizeError, code.recover(apart, Numbers({3})), "`shards[2]` has 2 elements, but needs 3");
  EXPECT_EQ(shards, Bytes(12, 7));
}

}  // namespace argand::erasure_code_test
