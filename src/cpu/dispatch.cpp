#include "cpu/dispatch.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "argand/errors.hpp"
#include "built_targets.hpp"
#include "reference/table.hpp"
#include "simd/targets.hpp"

namespace argand {
namespace {

struct TargetFacts {
  Target target;
  std::string_view name;
  int vector_bits;
};

constexpr std::array<TargetFacts, 5> kTargets{{
    {Target::scalar, "scalar", 0},
    {Target::sse4, "sse4", 128},
    {Target::avx2, "avx2", 256},
    {Target::avx512, "avx512", 512},
    {Target::neon, "neon", 128},
}};

/// These checks cover the operating system's support for the registers too.
bool cpu_has(Target target) {
#if defined(__x86_64__)
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd");
  if (target == Target::sse4) return sse4;
  if (target == Target::avx2) return avx2;
  if (target == Target::avx512) return avx512;
#elif defined(__aarch64__)
  if (target == Target::neon) return true;
#endif
  return target == Target::scalar;
}

bool is_supported(Target target) {
#define ARGAND_IS(name) target == Target::name ||
  return (ARGAND_BUILT_TARGETS(ARGAND_IS) target == Target::scalar) && cpu_has(target);
}

/// Whether the CPU has a carry-less multiplication as wide as the target's vectors.
bool has_carryless([[maybe_unused]] Target target) {
#if defined(__x86_64__)
  return target == Target::sse4 ? __builtin_cpu_supports("pclmul") : __builtin_cpu_supports("vpclmulqdq");
#elif defined(__aarch64__)
  return (getauxval(AT_HWCAP) & HWCAP_PMULL) != 0;
#else
  return false;
#endif
}

int widest_allowed() {
  const char* cap = std::getenv("ARGAND_TARGET");
  if (cap == nullptr || *cap == '\0') return 512;
  for (const TargetFacts& facts : kTargets) {
    if (facts.name == cap) return facts.vector_bits;
  }
  throw Error(std::string("ARGAND_TARGET is \"") + cap + "\", but must be scalar, sse4, avx2, avx512 or neon");
}

Target choose_target() {
  const int widest = widest_allowed();
  Target chosen = Target::scalar;
  for (const TargetFacts& facts : kTargets) {
    if (facts.vector_bits <= widest && is_supported(facts.target)) chosen = facts.target;
  }
  return chosen;
}

Table make_table(Target target) {
  Table table = reference::table();
  // Even filling a table is code compiled for its target.
  if (!is_supported(target)) return table;
    // The targets come narrowest first, and a narrower carry-less multiplication is better than none.
#define ARGAND_INSTALL(family) simd::install_##family(table);
#define ARGAND_INSTALL_TARGET(name)                                                              \
  if (target >= Target::name) {                                                                  \
    namespace simd = name;                                                                       \
    if (target == Target::name) {                                                                \
      ARGAND_FAMILIES(ARGAND_INSTALL)                                                            \
    }                                                                                            \
    if (has_carryless(Target::name) && (target == Target::name || Target::name == Target::sse4)) \
      simd::install_carryless(table);                                                            \
  }
  ARGAND_BUILT_TARGETS(ARGAND_INSTALL_TARGET)
  return table;
}

}  // namespace

std::string_view target_name(Target target) { return kTargets.at(static_cast<std::size_t>(target)).name; }

std::vector<Target> supported_targets() {
  std::vector<Target> targets;
  for (const TargetFacts& facts : kTargets) {
    if (is_supported(facts.target)) targets.push_back(facts.target);
  }
  return targets;
}

Target active_target() {
  static const Target target = choose_target();
  return target;
}

std::string_view version() { return ARGAND_VERSION; }

namespace cpu {

std::atomic<const Table*> chosen_table{nullptr};

const Table& table_for(Target target) {
  static const auto tables = [] {
    std::array<Table, kTargets.size()> all{};
    std::transform(kTargets.begin(), kTargets.end(), all.begin(),
                   [](auto facts) { return make_table(facts.target); });
    return all;
  }();
  return tables.at(static_cast<std::size_t>(target));
}

const Table& choose_table() {
  const Table& table = table_for(active_target());
  chosen_table.store(&table, std::memory_order_release);
  return table;
}

}  // namespace cpu
}  // namespace argand
