// What the hardware can do. This file is compiled for the machine that builds it.
#include <algorithm>
#include <array>

#include "comparison.hpp"

namespace argand::bench {
namespace {

using Vector = long long __attribute__((vector_size(__BIGGEST_ALIGNMENT__), may_alias));

template <std::size_t kFirst, std::size_t kSecond, std::size_t kResults>
void move_vectors(const volatile Vector* first, const volatile Vector* second, volatile Vector* result,
                  std::size_t steps) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < steps; ++i) {
    for (std::size_t k = 0; k != kFirst; ++k) [[maybe_unused]] const Vector value = *first++;
    for (std::size_t k = 0; k != kSecond; ++k) [[maybe_unused]] const Vector value = *second++;
    for (std::size_t k = 0; k != kResults; ++k) *result++ = Vector{};
  }
}

template <class Visit>
Timed with_count(std::size_t count, Visit visit) {
  if (count == 0) return visit(std::integral_constant<std::size_t, 0>{});
  if (count == 1) return visit(std::integral_constant<std::size_t, 1>{});
  return count == 2 ? visit(std::integral_constant<std::size_t, 2>{})
                    : visit(std::integral_constant<std::size_t, 4>{});
}

}  // namespace

Timed byte_traffic(std::span<const std::byte> x, std::span<const std::byte> y, std::span<std::byte> out) {
  const std::size_t unit =
      std::min({x.size(), y.empty() ? x.size() : y.size(), out.empty() ? x.size() : out.size()});
  return with_count(x.size() / unit, [&](auto first) {
    return with_count(y.size() / unit, [&](auto second) {
      return with_count(out.size() / unit, [&](auto results) {
        return timed([=] {
          move_vectors<first, second, results>(
              reinterpret_cast<const Vector*>(x.data()), reinterpret_cast<const Vector*>(y.data()),
              reinterpret_cast<Vector*>(out.data()), (unit - 1) / sizeof(Vector) + 1);
        });
      });
    });
  });
}

Timed fused_multiply_adds(std::size_t count) {
  return timed([count] {
    using Floats = float __attribute__((vector_size(sizeof(Vector))));
    constexpr std::size_t kChains = 12;
    Floats factor{};
    std::array<Floats, kChains> sums{};
    asm("" : "+m"(factor), "+m"(sums));
    for (std::size_t i = 0; i < count / (kChains * sizeof(Floats) / sizeof(float)); ++i) {
#pragma GCC unroll 12
      for (Floats& sum : sums) sum = sum * factor + factor;
    }
    keep(sums);
  });
}

Timed carryless_products(std::size_t count) {
  return timed([count] {
#ifdef __VPCLMULQDQ__
    constexpr std::size_t kBytes = sizeof(Vector);
#else
    constexpr std::size_t kBytes = 16;
#endif
    using Operand = long long __attribute__((vector_size(kBytes)));
    const Operand x{1, 2};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count / (kBytes / 16); ++i) {
      Operand product;
#ifdef __x86_64__
      asm volatile("vpclmulqdq $0, %1, %1, %0" : "=&v"(product) : "v"(x));
#else
      asm volatile("pmull %0.1q, %1.1d, %1.1d" : "=&w"(product) : "w"(x));
#endif
    }
  });
}

}  // namespace argand::bench
