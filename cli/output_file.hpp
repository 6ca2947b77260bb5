#pragma once

#include <filesystem>
#include <string_view>

namespace argand::cli {

/// A file that is replaced whole or not at all. Making one checks that it can be written, before any work.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Goes back to write over the start.
  void rewind();
  /// Puts what has been written in the file's place.
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

}  // namespace argand::cli
