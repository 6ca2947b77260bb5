// Which table the kernels run from.
#pragma once

#include <atomic>

#include "argand/execution.hpp"
#include "core/table.hpp"

namespace argand::cpu {

/// `target` must be among `supported_targets()`.
const Table& table_for(Target target);

const Table& choose_table();
extern std::atomic<const Table*> chosen_table;

inline const Table& active_table() {
  const Table* table = chosen_table.load(std::memory_order_acquire);
  return __builtin_expect(table != nullptr, 1) ? *table : choose_table();
}

/// While it lives, every public function runs on `target`, on all threads. It is for tests.
class ForcedTarget {
 public:
  explicit ForcedTarget(Target target) : before_(chosen_table.exchange(&table_for(target))) {}
  ForcedTarget(const ForcedTarget&) = delete;
  ForcedTarget& operator=(const ForcedTarget&) = delete;
  ~ForcedTarget() { chosen_table = before_; }

 private:
  const Table* before_;
};

}  // namespace argand::cpu
