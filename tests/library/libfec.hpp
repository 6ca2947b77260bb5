#pragma once

// Its header doesn't say that it is C, and defines a `parity` of its own.
#define parity libfec_parity
extern "C" {
#include <fec.h>
}
#undef parity
