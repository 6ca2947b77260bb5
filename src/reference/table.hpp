#pragma once

#include "core/table.hpp"

namespace argand::reference {

/// The scalar target: plain loops over the formulas.
const Table& table();

}  // namespace argand::reference
