// From the name that a user gives to the bytes and the layout of a recording.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/layout.hpp"

namespace argand::io {

struct Location {
  std::string name;  ///< What the user called it, with the member's name if an archive holds several.
  std::filesystem::path path;
  std::optional<std::filesystem::path> member{};  ///< The metadata file inside a SigMF archive.
};

/// The recordings that `name` stands for: a file, "-", a SigMF archive, or any name of a SigMF recording.
std::vector<Location> locate(const std::string& name);

struct Options {
  Hints hints;
  std::uint64_t skip_bytes = 0;  ///< Unless it is zero, the file is read as raw, whatever header it has.
  std::uint64_t block_header_bytes = 0;  ///< In a raw file, before each frame.
  std::optional<double> zero;
  std::optional<double> full_scale;
  std::optional<double> rate;
  const std::atomic<bool>* stop = nullptr;  ///< Once this is set, the recording ends where it is.
};

struct Contents {
  std::unique_ptr<ByteSource> source;
  Layout layout;
};

Contents open_contents(const Location& location, const Options& options);

}  // namespace argand::io
