// What the SIMD code offers the rest of the library. Each family is compiled once for each target.
#pragma once

#include "core/table.hpp"

/// The source files of src/simd that every target can run. carryless.cpp needs more than its target promises.
#define ARGAND_FAMILIES(X) \
  X(complex)               \
  X(real) X(maths) X(streams) X(reduce) X(convert) X(power) X(bits) X(bit_stream) X(small_fields) X(products)

#define ARGAND_DECLARE_INSTALL(family) void install_##family(Table& table);
// clang-format off
namespace argand::sse4   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) ARGAND_DECLARE_INSTALL(carryless) }
namespace argand::avx2   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) ARGAND_DECLARE_INSTALL(carryless) }
namespace argand::avx512 { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) ARGAND_DECLARE_INSTALL(carryless) }
namespace argand::neon   { ARGAND_FAMILIES(ARGAND_DECLARE_INSTALL) ARGAND_DECLARE_INSTALL(carryless) }
// clang-format on
#undef ARGAND_DECLARE_INSTALL
