#pragma once

#include "cpu/dispatch.hpp"

namespace argand::cpu {

/// Null before the family's first `active_table`. It calls nothing, so a short call may need no stack frame.
template <class Table>
const Table* table_if_chosen() {
  return static_cast<const Table*>(chosen_table<Table>.load(std::memory_order_acquire));
}

}  // namespace argand::cpu
