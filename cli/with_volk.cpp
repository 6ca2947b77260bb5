#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "argand/errors.hpp"
#include "commands.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

/// What was there stays first, as a sanitizer's library needs to.
void append_to(const char* variable, const std::string& item) {
  const char* const before = std::getenv(variable);
  setenv(variable, (before != nullptr && *before != '\0' ? fmt::format("{}:{}", before, item) : item).c_str(),
         1);
}

}  // namespace

int with_volk(char** command) {
  constexpr int kCannotRun = 126;
  constexpr int kNotFound = 127;
  active_target();
  const auto folder = (std::filesystem::read_symlink("/proc/self/exe").parent_path() / ARGAND_VOLK_FROM_COMMAND)
                          .lexically_normal();
  const std::string library = folder / "libvolk.so.3.3";
  if (!std::filesystem::exists(library))
    throw Error(fmt::format("{} is missing; build and install Argand with ARGAND_BUILD_VOLK on", library));
  if (library.find_first_of(":;$") != std::string::npos)
    throw Error(fmt::format("the dynamic linker can't preload {}, since its path has a :, ; or $", library));
  const bool has_space = library.find(' ') != std::string::npos;
  if (has_space) append_to("LD_LIBRARY_PATH", folder);
  append_to("LD_PRELOAD", has_space ? "libargand-volk.so" : library);

  execvp(command[0], command);
  const int error = errno;
  print_error(fmt::format("{}: {}", command[0], error == ENOENT ? "command not found" : std::strerror(error)));
  return error == ENOENT ? kNotFound : kCannotRun;
}

}  // namespace argand::cli
