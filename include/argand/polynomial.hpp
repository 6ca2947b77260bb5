/// @file
/// Polynomials over GF(2), of any length.
///
/// A polynomial is an array of words, low first: bit i of word j is the coefficient of x^(64j + i). It may have
/// leading zeros, and an empty array is 0. Addition is `bit_xor`. Every result is exact.
///
/// With a `batch`, each array but a divisor or a modulus holds that many polynomials of one length, one after
/// another, and the sizes below are those of one. Threads share out a batch. Before it writes anything, a call
/// throws `SizeError` if a size is wrong, and `OverlapError` if an output overlaps any other array.
///
/// Nothing here takes constant time, so it is not for secret keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "argand/execution.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// The highest power of x in `a`, or -1 for 0.
std::int64_t polynomial_degree(std::span<const std::uint64_t> a);

/// The same for each of a batch of `out.size()`.
void polynomial_degree(std::span<const std::uint64_t> a, std::span<std::int64_t> out);

///     out = a * b
///
/// `out` has `a.size() + b.size()` words. For n words each, the time grows as n^1.47 on the CPU, and as n^2 on
/// a device.
void polynomial_multiply(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                         std::span<std::uint64_t> out);
void polynomial_multiply(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                         std::span<std::uint64_t> out, std::size_t batch, Execution how = {});
inline void polynomial_multiply(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                                std::span<std::uint64_t> out, Execution how) {
  polynomial_multiply(a, b, out, 1, how);
}

///     out = a * a
///
/// `out` has `2 * a.size()` words. Each word is squared alone, in linear time, so a batch needs no count.
void polynomial_square(std::span<const std::uint64_t> a, std::span<std::uint64_t> out, Execution how = {});

///     a = quotient * divisor + remainder
///
/// `quotient` is as long as `a`, and `remainder` as long as `divisor`.
/// @throws argand::ArgumentError if `divisor` is 0.
void polynomial_divide(std::span<const std::uint64_t> a, std::span<const std::uint64_t> divisor,
                       std::span<std::uint64_t> quotient, std::span<std::uint64_t> remainder,
                       std::size_t batch = 1, Execution how = {});

///     out = a * b mod modulus
///
/// `out` is as long as `modulus`. The factors may have any length.
/// @throws argand::ArgumentError if `modulus` is 0.
void polynomial_multiply_mod(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                             std::span<const std::uint64_t> modulus, std::span<std::uint64_t> out,
                             std::size_t batch = 1, Execution how = {});

/// The greatest common divisor, where gcd(a, 0) is a. `out` is as long as the longer of `a` and `b`.
void polynomial_gcd(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                    std::span<std::uint64_t> out, std::size_t batch = 1, Execution how = {});

}  // namespace argand
#pragma GCC visibility pop
