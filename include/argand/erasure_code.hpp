/// @file
/// Parity for storage and packets, where what is lost is known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "argand/execution.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Adds `parity` shards to `data` shards of one length, so that any `data` of them give back the rest. Shards
/// are numbered from 0, data first, and byte i of parity shard p is
///
///     shard[p][i] = sum over d < data of shard[d][i] / (p xor d)
///
/// in GF(2^8) modulo 0x11D. That is a stored format, and is the same as ISA-L's with `gf_gen_cauchy1_matrix`.
///
/// A call takes shards either in one array, one after another, or each in its own. Before it writes anything,
/// it throws `SizeError` if their count or their lengths are wrong, and `OverlapError` if a shard that it would
/// write overlaps another. Threads may share a code.
class ErasureCode {
 public:
  using Shard = std::span<std::uint8_t>;
  using ConstShard = std::span<const std::uint8_t>;

  static constexpr std::size_t kMostShards = 256;

  /// @throws argand::ArgumentError if either count is 0, or there are more than `kMostShards` in all.
  ErasureCode(std::size_t data, std::size_t parity);

  [[nodiscard]] std::size_t data_shards() const { return data_; }
  [[nodiscard]] std::size_t parity_shards() const { return parity_; }

  /// Computes the parity shards. The first form also runs on devices.
  void encode(ConstShard data, Shard parity, Execution how = {}) const;
  void encode(std::span<const ConstShard> data, std::span<const Shard> parity, Execution how = {}) const;

  /// Takes all the shards, and rewrites those whose numbers are in `missing`, without reading them.
  /// @throws argand::ArgumentError if more are missing than there are parity shards, or a number is repeated or
  /// too large.
  void recover(Shard shards, std::span<const std::size_t> missing, Execution how = {}) const;
  void recover(std::span<const Shard> shards, std::span<const std::size_t> missing, Execution how = {}) const;

 private:
  std::size_t data_;
  std::size_t parity_;
  std::vector<std::uint8_t> weights_;  ///< By data shard, and then by parity shard.
};

}  // namespace argand
#pragma GCC visibility pop
