// The members of a tar or zip archive, compressed or not. Nothing is extracted to disk.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/byte_source.hpp"

namespace argand::io {

/// The names of the regular files that end in `suffix`, in the archive's order.
std::vector<std::string> list_archive(const std::filesystem::path& path, std::string_view suffix);

std::unique_ptr<ByteSource> open_archive_member(const std::filesystem::path& path,
                                                const std::filesystem::path& member);

}  // namespace argand::io
