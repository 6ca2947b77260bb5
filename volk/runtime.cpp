// VOLK's functions that are not kernels.
#include <unistd.h>
#include <volk/constants.h>
#include <volk/volk.h>
#include <volk/volk_prefs.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string>

#include "entries.hpp"

namespace {

using argand::Target;

constexpr std::size_t kPathBytes = 512;

std::string machine_of(Target target) { return "argand_" + std::string(target_name(target)); }

}  // namespace

const char* volk_get_machine() {
  static const auto& machine = *new std::string(machine_of(argand::volk::target()));
  return machine.c_str();
}

const char* volk_available_machines() {
  static const auto& machines = *new std::string([] {
    std::string list;
    for (const Target target : argand::supported_targets())
      list += (list.empty() ? "" : ";") + machine_of(target);
    return list;
  }());
  return machines.c_str();
}

void volk_list_machines() { std::printf("%s;\n", volk_available_machines()); }

const char* volk_prefix() { return ARGAND_PREFIX; }
const char* volk_version() { return "3.3.0"; }
const char* volk_c_compiler() { return ARGAND_COMPILER; }
const char* volk_compiler_flags() { return ARGAND_FLAGS; }

size_t volk_get_alignment() {
  const Target target = argand::volk::target();
  return target == Target::avx512 ? 64 : target == Target::avx2 ? 32 : 16;
}

bool volk_is_aligned(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % volk_get_alignment() == 0;
}

void* volk_malloc(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (size == 0 || alignment == 0 || alignment > SIZE_MAX / 2) return nullptr;
  return posix_memalign(&memory, std::bit_ceil(std::max(alignment, sizeof memory)), size) == 0 ? memory
                                                                                               : nullptr;
}

void volk_free(void* memory) { std::free(memory); }

void volk_get_config_path(char* path, bool must_exist) {
  if (path == nullptr) return;
  const std::pair<const char*, const char*> places[] = {
      {std::getenv("VOLK_CONFIGPATH"), "volk"}, {std::getenv("HOME"), ".volk"}, {"/etc", "volk"}};
  for (const auto& [base, folder] : places) {
    const bool fits = base != nullptr && static_cast<std::size_t>(std::snprintf(
                                             path, kPathBytes, "%s/%s/volk_config", base, folder)) < kPathBytes;
    if (fits && (!must_exist || access(path, F_OK) == 0)) return;
  }
  path[0] = '\0';
}

size_t volk_load_preferences(volk_arch_pref_t** preferences) {
  char line[kPathBytes];
  volk_get_config_path(line, true);
  *preferences = nullptr;
  std::FILE* const file = std::fopen(line, "r");
  if (file == nullptr) return 0;
  std::size_t count = 0;
  for (volk_arch_pref_t next; std::fgets(line, sizeof line, file) != nullptr;) {
    if (std::sscanf(line, "%127s %127s %127s", next.name, next.impl_a, next.impl_u) != 3 ||
        !std::string_view(next.name).starts_with("volk_"))
      continue;
    void* const grown = std::realloc(*preferences, std::bit_ceil(count + 1) * sizeof next);
    if (grown == nullptr) break;
    *preferences = static_cast<volk_arch_pref_t*>(grown);
    (*preferences)[count++] = next;
  }
  std::fclose(file);
  return count;
}
