#include "io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "io/error.hpp"

namespace argand::io {
namespace {

/// Each recording is found by a scan from the start, so their number is limited.
constexpr std::size_t kMostListed = 1024;

class Archive final : public Stream {
 public:
  explicit Archive(const std::filesystem::path& path) {
    archive_read_support_filter_all(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip(handle_.get());
    if (archive_read_open_filename(handle_.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) fail_with_cause();
  }

  /// Moves to the next regular file, and gives its name.
  std::optional<std::filesystem::path> next() {
    while (true) {
      const int status = archive_read_next_header(handle_.get(), &entry_);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_with_cause();
      const char* name = archive_entry_pathname(entry_);
      if (name != nullptr && archive_entry_filetype(entry_) == AE_IFREG)
        return std::filesystem::path(name).lexically_normal();
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    if (archive_entry_size_is_set(entry_) == 0) return std::nullopt;
    return archive_entry_size(entry_);
  }

 private:
  std::size_t pull(std::span<std::byte> into) override {
    const la_ssize_t count = archive_read_data(handle_.get(), into.data(), into.size());
    if (count < 0) fail_with_cause();
    return static_cast<std::size_t>(count);
  }

  [[noreturn]] void fail_with_cause() const {
    const char* cause = archive_error_string(handle_.get());
    fail("the archive can't be read: {}", cause != nullptr ? cause : "it is damaged");
  }

  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
};

}  // namespace

std::vector<std::string> list_archive(const std::filesystem::path& path, std::string_view suffix) {
  std::vector<std::string> names;
  Archive reader(path);
  while (const auto name = reader.next()) {
    // macOS adds a "._" file of attributes beside each real one.
    if (!name->string().ends_with(suffix) || name->filename().string().starts_with("._")) continue;
    if (names.size() == kMostListed)
      fail("the archive holds more than the limit of {} recordings", kMostListed);
    names.push_back(name->string());
  }
  return names;
}

std::unique_ptr<ByteSource> open_archive_member(const std::filesystem::path& path,
                                                const std::filesystem::path& member) {
  auto reader = std::make_unique<Archive>(path);
  while (const auto name = reader->next()) {
    if (*name == member) return reader;
  }
  fail("it is not in the archive");
}

}  // namespace argand::io
