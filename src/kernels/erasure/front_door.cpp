#include "argand/erasure_code.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/array_checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"
#include "kernels/erasure/device.hpp"
#include "kernels/fields/byte_field.hpp"

namespace argand {
namespace {

constexpr const char* kEncode = "ErasureCode::encode";
constexpr const char* kRecover = "ErasureCode::recover";
constexpr unsigned kShardPolynomial = 0x11D;
constexpr std::size_t kOrder = 255;

template <class T>
using ByShard = std::array<T, ErasureCode::kMostShards>;

const ByteField& shard_field() {
  static const ByteField field(kShardPolynomial);
  return field;
}

/// `weights` go by source, and then by output.
void sum_shards(std::span<const u8* const> sources, std::span<u8* const> outputs, const u8* weights,
                std::size_t bytes, Execution how) {
  const RowSums job{sources, outputs, weights, outputs.size(), &shard_field().products()};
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

ByShard<bool> checked_losses(std::span<const std::size_t> missing, std::size_t data, std::size_t parity) {
  if (missing.size() > parity)
    throw_bad_argument(kRecover, std::to_string(missing.size()) + " shards are missing, but the parity can " +
                                     "bring back only " + std::to_string(parity));
  ByShard<bool> is_missing{};
  for (const std::size_t shard : missing) {
    if (shard >= data + parity)
      throw_bad_argument(kRecover, "`missing` has " + std::to_string(shard) + ", but the last shard is " +
                                       std::to_string(data + parity - 1));
    if (std::exchange(is_missing[shard], true))
      throw_bad_argument(kRecover, "`missing` has " + std::to_string(shard) + " twice");
  }
  return is_missing;
}

/// Shard z is f(z) / (the product of z + d over the other data shards d), for one polynomial f of a degree
/// below `data`. So Lagrange's formula gives each weight, with no matrix to invert. That of source s in shard m
/// is
///
///     r(m) / (r(s) * (m + s))
///
/// where r(z) is the product of z + t over the parity shards t in use, over the same for the missing data
/// shards.
void rebuild(const ByShard<u8*>& shards, std::size_t data, std::span<const std::size_t> missing,
             const ByShard<bool>& is_missing, std::size_t bytes, Execution how) {
  const ByteField& field = shard_field();
  ByShard<const u8*> sources;
  ByShard<u8> numbers, lost_data;
  std::size_t lost = 0;
  for (std::size_t shard = 0, found = 0; found < data; ++shard) {
    if (!is_missing[shard]) {
      sources[found] = shards[shard];
      numbers[found++] = static_cast<u8>(shard);
    } else if (shard < data) {
      lost_data[lost++] = static_cast<u8>(shard);
    }
  }
  // A product leaves out the term where t is z, which the logarithm of 0 does by itself.
  const auto log_of_r = [&](std::size_t z) {
    std::size_t sum = kOrder * lost;
    for (std::size_t i = 0; i < lost; ++i)
      sum += field.log(z ^ numbers[data - 1 - i]) - field.log(z ^ lost_data[i]);
    return sum % kOrder;
  };

  ByShard<u8*> outputs;
  ByShard<u8> output_logs;
  for (std::size_t m = 0; m < missing.size(); ++m) {
    outputs[m] = shards[missing[m]];
    output_logs[m] = static_cast<u8>(log_of_r(missing[m]));
  }
  std::array<u8, ErasureCode::kMostShards * ErasureCode::kMostShards / 4> weights;
  for (std::size_t s = 0; s < data; ++s) {
    const std::size_t source = numbers[s], offset = 2 * kOrder - log_of_r(source);
    for (std::size_t m = 0; m < missing.size(); ++m)
      weights[s * missing.size() + m] =
          field.small_power(offset + output_logs[m] - field.log(missing[m] ^ source));
  }
  sum_shards({sources.data(), data}, {outputs.data(), missing.size()}, weights.data(), bytes, how);
}

}  // namespace

ErasureCode::ErasureCode(std::size_t data, std::size_t parity) : data_(data), parity_(parity) {
  check_count("ErasureCode", "data", data, kMostShards - 1);
  check_count("ErasureCode", "parity", parity, kMostShards - 1);
  if (data + parity > kMostShards)
    throw_bad_argument("ErasureCode", "`data` + `parity` is " + std::to_string(data + parity) +
                                          ", but GF(2^8) has numbers for only 256 shards");
  weights_.resize(data * parity);
  for (std::size_t i = 0; i < weights_.size(); ++i)
    weights_[i] = shard_field().power(kOrder - shard_field().log(i / parity ^ (data + i % parity)));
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
  const ByShard<bool> is_missing = checked_losses(missing, data_, parity_);
  if (bytes == 0) return;
  ByShard<u8*> starts;
  for (std::size_t i = 0; i < data_ + parity_; ++i) starts[i] = &shards[i * bytes];
  rebuild(starts, data_, missing, is_missing, bytes, how);
}

void ErasureCode::recover(std::span<const Shard> shards, std::span<const std::size_t> missing,
                          Execution how) const {
  require_cpu(kRecover, how, missing.data());
  check_size(kRecover, "shards", shards.size(), data_ + parity_);
  const ByShard<bool> is_missing = checked_losses(missing, data_, parity_);
  ByShard<u8*> starts;
  take_shards(kRecover, "shards", shards, shards[0].size(), how, starts);
  for (const std::size_t i : missing) {
    if (overlaps_any(shards[i], shards, i))
      throw OverlapError("argand::ErasureCode::recover: `shards[" + std::to_string(i) +
                         "]` overlaps another shard");
  }
  rebuild(starts, data_, missing, is_missing, shards[0].size(), how);
}

}  // namespace argand
