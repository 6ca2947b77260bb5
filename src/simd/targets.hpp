// What the SIMD code offers the rest of the library. Each family is compiled once for each target.
#pragma once

#include "core/table.hpp"

#define ARGAND_DECLARE_INSTALL(family) void install_##family(Table& table);
// clang-format off
namespace argand::sse4   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) }
namespace argand::avx2   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) }
namespace argand::avx512 { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) }
namespace argand::neon   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) }
// clang-format on
#undef ARGAND_DECLARE_INSTALL
