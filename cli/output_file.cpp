#include "output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace argand::cli {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path)
    : path_(fs::weakly_canonical(fs::absolute(path))),
      draft_(path_.parent_path() / fmt::format(".argand-{}{}.part", getpid(), path.extension().string())) {
  if (fs::is_directory(path_)) fail(EISDIR);
  if (fs::exists(path_) && !fs::is_regular_file(path_)) fail(EINVAL);
  if (fs::exists(path_) && access(path_.c_str(), W_OK) != 0) fail(errno);
  // A closed pipe must then be an error like any other, or the draft would be left behind.
  std::signal(SIGPIPE, SIG_IGN);
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) fail(errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::rewind() {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) fail(errno);
}

void OutputFile::commit() {
  if (fs::exists(path_)) fs::permissions(draft_, fs::status(path_).permissions());
  if (fsync(descriptor_) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  throw std::system_error(error, std::generic_category(), path_.string() + " can't be written");
}

}  // namespace argand::cli
