// SigMF metadata: the few fields that say how to read the dataset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/layout.hpp"

namespace argand::io {

struct SigmfMetadata {
  /// Bytes that are not samples, which stand before sample `sample_start` of the dataset.
  struct Header {
    std::uint64_t sample_start;
    std::uint64_t bytes;
  };

  Format format;
  std::size_t inputs = 1;
  Tuning tuning;
  std::optional<std::string> dataset;  ///< The data file's name, if it is not the usual one.
  std::vector<Header> headers;
  std::uint64_t trailing_bytes = 0;
  std::uint64_t last_capture_start = 0;
  bool retunes = false;

  [[nodiscard]] Layout layout(std::optional<std::uint64_t> dataset_size) const;
};

SigmfMetadata read_sigmf_metadata(ByteSource& source);

}  // namespace argand::io
