/// @file
/// Bit operations on arrays of 8, 16, 32 and 64-bit words. Every result is exact.
///
/// Every function throws `SizeError` if the lengths differ, and `OverlapError` for an overlap that it forbids.
#pragma once

#include <cstdint>
#include <span>

#include "argand/execution.hpp"
#include "argand/term.hpp"
#include "argand/word.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// Counts the zeros above each word's highest set bit; 0 gives the word's width. `out` may be `x`.
void clz(std::span<const std::uint8_t> x, std::span<std::uint8_t> out, Execution how = {});
void clz(std::span<const std::uint16_t> x, std::span<std::uint16_t> out, Execution how = {});
void clz(std::span<const std::uint32_t> x, std::span<std::uint32_t> out, Execution how = {});
void clz(std::span<const std::uint64_t> x, std::span<std::uint64_t> out, Execution how = {});

/// Counts the zeros below each word's lowest set bit; 0 gives the word's width. `out` may be `x`.
void ctz(std::span<const std::uint8_t> x, std::span<std::uint8_t> out, Execution how = {});
void ctz(std::span<const std::uint16_t> x, std::span<std::uint16_t> out, Execution how = {});
void ctz(std::span<const std::uint32_t> x, std::span<std::uint32_t> out, Execution how = {});
void ctz(std::span<const std::uint64_t> x, std::span<std::uint64_t> out, Execution how = {});

/// Finds the position of each word's highest set bit; 0 gives -1. `out` must not overlap `x`.
///
///     out[i] = floor(log2(x[i]))
void ilog2(std::span<const std::uint8_t> x, std::span<std::int8_t> out, Execution how = {});
void ilog2(std::span<const std::uint16_t> x, std::span<std::int16_t> out, Execution how = {});
void ilog2(std::span<const std::uint32_t> x, std::span<std::int32_t> out, Execution how = {});
void ilog2(std::span<const std::uint64_t> x, std::span<std::int64_t> out, Execution how = {});

/// Counts each word's set bits. `out` may be `x`.
void popcount(std::span<const std::uint8_t> x, std::span<std::uint8_t> out, Execution how = {});
void popcount(std::span<const std::uint16_t> x, std::span<std::uint16_t> out, Execution how = {});
void popcount(std::span<const std::uint32_t> x, std::span<std::uint32_t> out, Execution how = {});
void popcount(std::span<const std::uint64_t> x, std::span<std::uint64_t> out, Execution how = {});

/// Gives 1 for each word with an odd number of set bits, and 0 for the others. `out` may be `x`.
void parity(std::span<const std::uint8_t> x, std::span<std::uint8_t> out, Execution how = {});
void parity(std::span<const std::uint16_t> x, std::span<std::uint16_t> out, Execution how = {});
void parity(std::span<const std::uint32_t> x, std::span<std::uint32_t> out, Execution how = {});
void parity(std::span<const std::uint64_t> x, std::span<std::uint64_t> out, Execution how = {});

/// Reverses the order of each word's bits. `out` may be `x`.
void bit_reverse(std::span<const std::uint8_t> x, std::span<std::uint8_t> out, Execution how = {});
void bit_reverse(std::span<const std::uint16_t> x, std::span<std::uint16_t> out, Execution how = {});
void bit_reverse(std::span<const std::uint32_t> x, std::span<std::uint32_t> out, Execution how = {});
void bit_reverse(std::span<const std::uint64_t> x, std::span<std::uint64_t> out, Execution how = {});

/// Combines matching words bit by bit. `out` may be `x` or `y`.
///
///     out[i] = x[i] & y[i]
void bit_and(std::span<const std::uint8_t> x, std::span<const std::uint8_t> y, std::span<std::uint8_t> out,
             Execution how = {});
void bit_and(std::span<const std::uint16_t> x, std::span<const std::uint16_t> y, std::span<std::uint16_t> out,
             Execution how = {});
void bit_and(std::span<const std::uint32_t> x, std::span<const std::uint32_t> y, std::span<std::uint32_t> out,
             Execution how = {});
void bit_and(std::span<const std::uint64_t> x, std::span<const std::uint64_t> y, std::span<std::uint64_t> out,
             Execution how = {});

/// Combines matching words bit by bit. `out` may be `x` or `y`.
///
///     out[i] = x[i] | y[i]
void bit_or(std::span<const std::uint8_t> x, std::span<const std::uint8_t> y, std::span<std::uint8_t> out,
            Execution how = {});
void bit_or(std::span<const std::uint16_t> x, std::span<const std::uint16_t> y, std::span<std::uint16_t> out,
            Execution how = {});
void bit_or(std::span<const std::uint32_t> x, std::span<const std::uint32_t> y, std::span<std::uint32_t> out,
            Execution how = {});
void bit_or(std::span<const std::uint64_t> x, std::span<const std::uint64_t> y, std::span<std::uint64_t> out,
            Execution how = {});

/// Combines matching words bit by bit. `out` may be `x` or `y`.
///
///     out[i] = x[i] ^ y[i]
void bit_xor(std::span<const std::uint8_t> x, std::span<const std::uint8_t> y, std::span<std::uint8_t> out,
             Execution how = {});
void bit_xor(std::span<const std::uint16_t> x, std::span<const std::uint16_t> y, std::span<std::uint16_t> out,
             Execution how = {});
void bit_xor(std::span<const std::uint32_t> x, std::span<const std::uint32_t> y, std::span<std::uint32_t> out,
             Execution how = {});
void bit_xor(std::span<const std::uint64_t> x, std::span<const std::uint64_t> y, std::span<std::uint64_t> out,
             Execution how = {});

/// Counts the bits in which two arrays differ.
///
///     sum of popcount(x[i] ^ y[i])
std::uint64_t hamming_distance(std::span<const std::uint8_t> x, std::span<const std::uint8_t> y,
                               Execution how = {});
std::uint64_t hamming_distance(std::span<const std::uint16_t> x, std::span<const std::uint16_t> y,
                               Execution how = {});
std::uint64_t hamming_distance(std::span<const std::uint32_t> x, std::span<const std::uint32_t> y,
                               Execution how = {});
std::uint64_t hamming_distance(std::span<const std::uint64_t> x, std::span<const std::uint64_t> y,
                               Execution how = {});

/// Multiplies matching binary polynomials, where bit i is the coefficient of x^i. `out` must not overlap them.
void clmul(std::span<const std::uint32_t> x, std::span<const std::uint32_t> y, std::span<std::uint64_t> out,
           Execution how = {});
void clmul(std::span<const std::uint64_t> x, std::span<const std::uint64_t> y, std::span<u128> out,
           Execution how = {});

ARGAND_ON_TERMS(clz)
ARGAND_ON_TERMS(ctz)
ARGAND_ON_TERMS(ilog2)
ARGAND_ON_TERMS(popcount)
ARGAND_ON_TERMS(parity)
ARGAND_ON_TERMS(bit_reverse)
ARGAND_ON_TERMS(bit_and)
ARGAND_ON_TERMS(bit_or)
ARGAND_ON_TERMS(bit_xor)
ARGAND_ON_TERMS(hamming_distance)
ARGAND_ON_TERMS(clmul)

}  // namespace argand
#pragma GCC visibility pop
