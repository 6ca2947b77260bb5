// Parity shards on a device. Either array may be on the host.
#pragma once

#include <span>

#include "device/accelerator.hpp"
#include "device/source.hpp"

namespace argand::device {

/// `weights` go by data shard, and then by parity shard. Each shard has `bytes`, which isn't 0.
void encode_shards(Accelerator& accelerator, std::span<const u8> weights, std::span<const u8> data,
                   std::span<u8> parity, std::size_t bytes);

/// The kernel takes the shards in words of `word_bytes`, which is 1 or 4.
Source shard_parity_source(std::size_t word_bytes, std::size_t group_size);

}  // namespace argand::device
