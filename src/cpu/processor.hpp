#pragma once

#include <string>

namespace argand::cpu {

/// The CPU's model, or its architecture where the system doesn't tell.
std::string processor_name();

}  // namespace argand::cpu
