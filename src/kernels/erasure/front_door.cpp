#include "argand/erasure_code.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <string>

#include "core/array_checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"
#include "kernels/erasure/device.hpp"
#include "kernels/erasure/weights.hpp"

namespace argand {
namespace {

constexpr const char* kEncode = "ErasureCode::encode";
constexpr const char* kRecover = "ErasureCode::recover";

template <class T>
using ByShard = std::array<T, ErasureCode::kMostShards>;

/// `weights` go by source, and then by output.
void sum_shards(std::span<const u8* const> sources, std::span<u8* const> outputs, const u8* weights,
                std::size_t bytes, Execution how) {
  const RowSums job{sources, outputs, weights, outputs.size(), &erasure::field().products()};
  const auto sum_rows = cpu::active_table<FieldsTable>().sum_rows;
  cpu::for_chunks(how, bytes,
                  [&](std::size_t first, std::size_t count) { sum_rows(job, first, first + count); });
}

/// Checks separate shards, and notes where each starts.
template <class Byte>
void take_shards(const char* function, const char* argument, std::span<const std::span<Byte>> shards,
                 std::size_t bytes, Execution how, ByShard<Byte*>& starts) {
  for (std::size_t i = 0; i < shards.size(); ++i) {
    require_cpu(function, how, shards[i].data());
    if (shards[i].size() != bytes)
      throw_wrong_size(function, (argument + ("[" + std::to_string(i) + "]")).c_str(), shards[i].size(), bytes);
    starts[i] = shards[i].data();
  }
}

/// Whether `output` overlaps any of the shards but number `except`.
template <class Byte>
bool overlaps_any(ErasureCode::Shard output, std::span<const std::span<Byte>> shards, std::size_t except) {
  for (std::size_t i = 0; i < shards.size(); ++i) {
    if (overlap(output, shards[i]) && i != except) return true;
  }
  return false;
}

/// A store that has lost some disks mends many stripes in the same way, so each thread keeps its last recovery.
void rebuild(const ByShard<u8*>& shards, const ErasureCode& code, std::span<const std::size_t> missing,
             std::size_t bytes, Execution how) {
  thread_local erasure::Recovery last;
  erasure::Recovery& recovery = last;
  recovery.prepare(code, missing);
  ByShard<const u8*> sources;
  ByShard<u8*> outputs;
  for (std::size_t i = 0; i < code.data_shards(); ++i) sources[i] = shards[recovery.sources()[i]];
  for (std::size_t i = 0; i < missing.size(); ++i) outputs[i] = shards[missing[i]];
  sum_shards({sources.data(), code.data_shards()}, {outputs.data(), missing.size()}, recovery.weights(), bytes,
             how);
}

void check_losses(const ErasureCode& code, std::span<const std::size_t> missing) {
  const std::size_t shards = code.data_shards() + code.parity_shards();
  if (missing.size() > code.parity_shards())
    throw_bad_argument(kRecover, std::to_string(missing.size()) + " shards are missing, but the parity can " +
                                     "bring back only " + std::to_string(code.parity_shards()));
  std::bitset<ErasureCode::kMostShards> is_missing;
  for (const std::size_t shard : missing) {
    if (shard >= shards)
      throw_bad_argument(kRecover, "`missing` has " + std::to_string(shard) + ", but the last shard is " +
                                       std::to_string(shards - 1));
    if (is_missing[shard]) throw_bad_argument(kRecover, "`missing` has " + std::to_string(shard) + " twice");
    is_missing[shard] = true;
  }
}

}  // namespace

ErasureCode::ErasureCode(std::size_t data, std::size_t parity) : data_(data), parity_(parity) {
  check_count("ErasureCode", "data", data, kMostShards - 1);
  check_count("ErasureCode", "parity", parity, kMostShards - 1);
  if (data + parity > kMostShards)
    throw_bad_argument("ErasureCode", "`data` + `parity` is " + std::to_string(data + parity) +
                                          ", but GF(2^8) has numbers for only 256 shards");
  weights_ = erasure::parity_weights(data, parity);
}

void ErasureCode::encode(ConstShard data, Shard parity, Execution how) const {
  const std::size_t bytes = exact_quotient(kEncode, "data", data.size(), data_, "data shards");
  check_size(kEncode, "parity", parity.size(), parity_ * bytes);
  check_apart(kEncode, "parity", parity, "data", data);
  if (bytes == 0) return;
  if (wants_device(how, data.data(), parity.data()))
    return device::encode_shards(*accelerator_for(how, {data.data(), parity.data()}), weights_, data, parity,
                                 bytes);
  ByShard<const u8*> sources;
  ByShard<u8*> outputs;
  for (std::size_t i = 0; i < data_; ++i) sources[i] = &data[i * bytes];
  for (std::size_t i = 0; i < parity_; ++i) outputs[i] = &parity[i * bytes];
  sum_shards({sources.data(), data_}, {outputs.data(), parity_}, weights_.data(), bytes, how);
}

void ErasureCode::encode(std::span<const ConstShard> data, std::span<const Shard> parity, Execution how) const {
  check_size(kEncode, "data", data.size(), data_);
  check_size(kEncode, "parity", parity.size(), parity_);
  const std::size_t bytes = data[0].size();
  ByShard<const u8*> sources;
  ByShard<u8*> outputs;
  take_shards(kEncode, "data", data, bytes, how, sources);
  take_shards(kEncode, "parity", parity, bytes, how, outputs);
  for (std::size_t i = 0; i < parity_; ++i) {
    if (overlaps_any(parity[i], data, SIZE_MAX) || overlaps_any(parity[i], parity, i))
      throw OverlapError("argand::ErasureCode::encode: `parity[" + std::to_string(i) +
                         "]` overlaps another shard");
  }
  sum_shards({sources.data(), data_}, {outputs.data(), parity_}, weights_.data(), bytes, how);
}

void ErasureCode::recover(Shard shards, std::span<const std::size_t> missing, Execution how) const {
  require_cpu(kRecover, how, shards.data(), missing.data());
  const std::size_t bytes = exact_quotient(kRecover, "shards", shards.size(), data_ + parity_, "shards");
  check_losses(*this, missing);
  if (bytes == 0) return;
  ByShard<u8*> starts;
  for (std::size_t i = 0; i < data_ + parity_; ++i) starts[i] = &shards[i * bytes];
  rebuild(starts, *this, missing, bytes, how);
}

void ErasureCode::recover(std::span<const Shard> shards, std::span<const std::size_t> missing,
                          Execution how) const {
  require_cpu(kRecover, how, missing.data());
  check_size(kRecover, "shards", shards.size(), data_ + parity_);
  check_losses(*this, missing);
  ByShard<u8*> starts;
  take_shards(kRecover, "shards", shards, shards[0].size(), how, starts);
  for (const std::size_t i : missing) {
    if (overlaps_any(shards[i], shards, i))
      throw OverlapError("argand::ErasureCode::recover: `shards[" + std::to_string(i) +
                         "]` overlaps another shard");
  }
  rebuild(starts, *this, missing, shards[0].size(), how);
}

}  // namespace argand
