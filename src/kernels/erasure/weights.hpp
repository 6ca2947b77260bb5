// The weights with which shards sum to other shards. They go by source, and then by output.
#pragma once

#include <span>
#include <vector>

#include "argand/erasure_code.hpp"
#include "kernels/fields/byte_field.hpp"

namespace argand::erasure {

const ByteField& field();

std::vector<u8> parity_weights(std::size_t data, std::size_t parity);

/// How to make the missing shards from the first of those that are left.
class Recovery {
 public:
  /// `missing` has been checked. It does nothing if it is prepared for them already.
  void prepare(const ErasureCode& code, std::span<const std::size_t> missing);

  [[nodiscard]] const std::vector<u8>& sources() const { return sources_; }
  [[nodiscard]] const u8* weights() const { return weights_.data(); }

 private:
  void find_weights(std::span<const u8> lost_data);

  std::vector<u8> missing_;
  std::vector<u8> sources_;
  std::vector<u8> weights_;
};

}  // namespace argand::erasure
