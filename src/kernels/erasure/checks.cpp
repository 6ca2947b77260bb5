// Parity against its formula, recovery against what was lost, and devices against the CPU.
#include <algorithm>

#include "argand/binary_field.hpp"
#include "argand/device.hpp"
#include "argand/erasure_code.hpp"
#include "conformance/bit_oracles.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace shard_checks {

void check_code(std::size_t data, std::size_t parity, std::size_t bytes, std::mt19937_64& random) {
  static const BinaryField field(0x11D);
  const ErasureCode code(data, parity);
  const std::string name = "a code of " + std::to_string(data) + " + " + std::to_string(parity) + " shards";
  const GuardedMemory memory((data + parity) * bytes + 1);
  const auto shards = memory.array<u8>((data + parity) * bytes, bytes % 4 != 2);
  randomize(shards, random);
  std::vector<u8> expected(shards.begin(), shards.end());
  for (std::size_t p = data; p < data + parity; ++p) {
    const auto row = std::span(expected).subspan(p * bytes, bytes);
    std::fill(row.begin(), row.end(), 0);
    for (std::size_t d = 0; d < data; ++d)
      field.multiply_accumulate(shards.subspan(d * bytes, bytes), field.inverse(p ^ d), row);
  }
  code.encode(shards.first(data * bytes), shards.subspan(data * bytes));
  require_at(std::ranges::equal(shards, expected), "the parity of " + name, bytes);

  std::vector<std::size_t> missing(data + parity);
  std::iota(missing.begin(), missing.end(), 0);
  std::shuffle(missing.begin(), missing.end(), random);
  missing.resize(bytes % 2 == 1 ? parity : random() % (parity + 1));
  for (const std::size_t shard : missing) randomize(shards.subspan(shard * bytes, bytes), random);
  code.recover(shards, missing);
  require_at(std::ranges::equal(shards, expected), "the recovery of " + name, bytes);
}

void check() {
  std::mt19937_64 random(1);
  for (const std::size_t bytes : lengths(200, {1024, 1030, 2111, 2112}))
    check_code(1 + random() % 6, 1 + bytes % 9, bytes, random);
  for (const std::size_t data : {1, 128, 255}) check_code(data, 256 - data, 67, random);
}

void check_on(const Device& device) {
  std::mt19937_64 random(1);
  for (const std::size_t bytes : {0, 1, 64, 301, 1028}) {
    const ErasureCode code(1 + random() % 10, 1 + bytes % 7);
    std::vector<u8> data(code.data_shards() * bytes), expected(code.parity_shards() * bytes),
        got(expected.size());
    randomize(data, random);
    code.encode(data, expected);
    code.encode(data, got, {.device = &device});
    require_at(got == expected, "parity from the host", bytes);
    // One byte in, the shards no longer suit whole words.
    for (const std::size_t offset : {0, 1}) {
      DeviceArray<u8> there(device, data), parity(device, std::vector<u8>(offset + got.size()));
      code.encode(there, parity.span().subspan(offset));
      require_at(std::ranges::equal(std::span<const u8>(parity.to_host()).subspan(offset), expected),
                 "parity on the device", bytes);
    }
  }
}

}  // namespace shard_checks

std::vector<IrregularKernel> erasure_checks() {
  return {{"ErasureCode", "parity[p] = sum of data[d] / (p xor d) in GF(2^8), and recovery from it",
           "erasure-code.md", shard_checks::check, shard_checks::check_on}};
}

}  // namespace argand::conformance
