/// @file
/// Argand: vector kernels for radio signals. This header brings in all of them.
///
/// Every kernel takes its inputs first, accepts any length and alignment, and is thread-safe. It checks its
/// arguments before it writes anything, and throws:
///
///  - `SizeError` if the arrays' lengths differ;
///  - `OverlapError` if an output overlaps another array, other than by being an input of the same type.
///
/// A call that can't run on a device throws `DeviceError` if it is given one. Names in `argand::detail` are not
/// part of the API.
#pragma once

#include "argand/binary_field.hpp"
#include "argand/bit_stream.hpp"
#include "argand/bits.hpp"
#include "argand/ccdf.hpp"
#include "argand/complex.hpp"
#include "argand/convert.hpp"
#include "argand/convolution.hpp"
#include "argand/convolutional_code.hpp"
#include "argand/correlate.hpp"
#include "argand/crc.hpp"
#include "argand/delay.hpp"
#include "argand/design.hpp"
#include "argand/detection.hpp"
#include "argand/device.hpp"
#include "argand/erasure_code.hpp"
#include "argand/errors.hpp"
#include "argand/execution.hpp"
#include "argand/expression.hpp"
#include "argand/fft.hpp"
#include "argand/fx_correlator.hpp"
#include "argand/maths.hpp"
#include "argand/matrix.hpp"
#include "argand/polynomial.hpp"
#include "argand/power.hpp"
#include "argand/real.hpp"
#include "argand/reduce.hpp"
#include "argand/reed_solomon.hpp"
#include "argand/scramblers.hpp"
#include "argand/solvers.hpp"
#include "argand/spectrum.hpp"
#include "argand/stream.hpp"
#include "argand/types.hpp"
#include "argand/unpack.hpp"
#include "argand/window.hpp"
#include "argand/word.hpp"
