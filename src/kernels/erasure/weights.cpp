#include "kernels/erasure/weights.hpp"

#include <algorithm>
#include <array>
#include <bitset>

namespace argand::erasure {
namespace {

constexpr std::size_t kOrder = 255;

}  // namespace

const ByteField& field() {
  static const ByteField shard_field(0x11D);
  return shard_field;
}

std::vector<u8> parity_weights(std::size_t data, std::size_t parity) {
  std::vector<u8> weights(data * parity);
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = field().power(kOrder - field().log(i / parity ^ (data + i % parity)));
  return weights;
}

void Recovery::prepare(const ErasureCode& code, std::span<const std::size_t> missing) {
  const std::size_t data = code.data_shards();
  if (sources_.size() == data && std::ranges::equal(missing, missing_)) return;
  // Should an allocation fail, it is left prepared for nothing.
  sources_.clear();
  missing_.assign(missing.begin(), missing.end());
  weights_.resize(data * missing.size());
  sources_.resize(data);

  std::bitset<ErasureCode::kMostShards> is_missing;
  for (const std::size_t shard : missing) is_missing[shard] = true;
  std::array<u8, ErasureCode::kMostShards> lost_data;
  std::size_t lost = 0;
  for (std::size_t shard = 0, found = 0; found < data; ++shard) {
    if (!is_missing[shard]) {
      sources_[found++] = static_cast<u8>(shard);
    } else if (shard < data) {
      lost_data[lost++] = static_cast<u8>(shard);
    }
  }
  find_weights({lost_data.data(), lost});
}

/// Shard z is f(z) over the product of z + d for the other data shards d, where f is one polynomial of a degree
/// below their count. So Lagrange's formula gives each weight, with no matrix to invert. That of source s in
/// shard m is
///
///     r(m) / (r(s) * (m + s))
///
/// where r(z) is the product of z + t for the parity shards t in use, over the same for the lost data shards.
void Recovery::find_weights(std::span<const u8> lost_data) {
  const ByteField& tables = field();
  const std::span<const u8> sources = sources_, missing = missing_, in_use = sources.last(lost_data.size());
  // A product leaves out the term where t is z, which the logarithm of 0 does by itself.
  const auto log_of_r = [&](std::size_t z) {
    std::size_t sum = kOrder * lost_data.size();
    for (std::size_t i = 0; i < lost_data.size(); ++i)
      sum += tables.log(z ^ in_use[i]) - tables.log(z ^ lost_data[i]);
    return sum % kOrder;
  };
  std::array<std::size_t, ErasureCode::kMostShards> output_logs;
  std::transform(missing.begin(), missing.end(), output_logs.begin(), log_of_r);
  u8* weight = weights_.data();
  for (const u8 source : sources) {
    const std::size_t offset = 2 * kOrder - log_of_r(source);
    for (std::size_t m = 0; m < missing.size(); ++m)
      *weight++ = tables.small_power(offset + output_logs[m] - tables.log(missing[m] ^ source));
  }
}

}  // namespace argand::erasure
