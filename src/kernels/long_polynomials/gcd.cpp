// Greatest common divisors by Bernstein and Yang's division steps, which cancel the lowest term. With f odd,
//
//     (delta, f, g)  becomes  (1 - delta, g, (f + g) / x)       if delta > 0 and g is odd, and
//                             (1 + delta, f, (g + g(0) f) / x)  otherwise.
//
// If delta starts as deg f - deg g, then deg f + deg g + 1 steps leave g = 0, and f as the divisor. A run of n
// steps depends on only the lowest n terms, so it can be split in halves, and applied by long products.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "kernels/long_polynomials/arithmetic.hpp"

namespace argand::long_polynomials {
namespace {

/// The steps that one word decides. The entries of their matrix fit in a word too.
constexpr std::size_t kStepsInRun = 63;

/// After n steps, the new f and g times x^n are the products of these rows with the old ones.
using Row = std::array<Polynomial, 2>;
using Transition = std::array<Row, 2>;

Transition one_run(std::int64_t& delta, u64 f, u64 g) {
  u64 f_by_f = 1, f_by_g = 0, g_by_f = 0, g_by_g = 1;
  for (std::size_t step = 0; step < kStepsInRun; ++step) {
    // Masks, since no branch here could be predicted.
    const u64 is_odd = -(g & 1), swaps = delta > 0 ? is_odd : 0;
    const auto advance = [=](u64& first, u64& second) {
      second ^= first & is_odd;
      first ^= second & swaps;
    };
    advance(f, g);
    advance(f_by_f, g_by_f);
    advance(f_by_g, g_by_g);
    delta = 1 + (delta ^ static_cast<std::int64_t>(swaps)) - static_cast<std::int64_t>(swaps);
    g >>= 1;
    f_by_f <<= 1;
    f_by_g <<= 1;
  }
  return {Row{Polynomial{f_by_f}, Polynomial{f_by_g}}, Row{Polynomial{g_by_f}, Polynomial{g_by_g}}};
}

/// `(row[0] * f + row[1] * g) / x^bits`, in at most `most_words`.
Polynomial applied(const Row& row, Terms f, Terms g, std::size_t bits = 0, std::size_t most_words = SIZE_MAX) {
  const std::size_t first = row[0].size() + f.size(), second = row[1].size() + g.size();
  const std::size_t longer = std::max(first, second);
  Polynomial result(longer + second);
  const OutTerms sum = OutTerms(result).first(longer), term = OutTerms(result).last(second);
  multiply(row[0], f, sum.first(first));
  multiply(row[1], g, term);
  add(term, sum);
  shift_down(sum, bits, sum);
  result.resize(trimmed(sum.first(std::min(longer, most_words))).size());
  return result;
}

Transition many_runs(std::size_t runs, std::int64_t& delta, Terms f, Terms g) {
  if (runs == 1) return one_run(delta, f[0], g.empty() ? 0 : g[0]);
  f = f.first(std::min(runs, f.size()));
  g = g.first(std::min(runs, g.size()));
  const std::size_t early = runs / 2, late = runs - early;
  const Transition first = many_runs(early, delta, f, g);
  const Transition second = many_runs(late, delta, applied(first[0], f, g, early * kStepsInRun, late),
                                      applied(first[1], f, g, early * kStepsInRun, late));
  const auto after_first = [&](const Row& row) {
    return Row{applied(row, first[0][0], first[1][0]), applied(row, first[0][1], first[1][1])};
  };
  return {after_first(second[0]), after_first(second[1])};
}

/// Divides by the highest power of x that it can, and gives the exponent. `a` isn't 0.
std::size_t make_odd(Polynomial& a) {
  const auto word = std::find_if(a.begin(), a.end(), [](u64 bits) { return bits != 0; });
  const auto zeros = static_cast<std::size_t>(64 * (word - a.begin()) + std::countr_zero(*word));
  shift_down(a, zeros, a);
  return zeros;
}

}  // namespace

void gcd(Terms a, Terms b, OutTerms out) {
  a = trimmed(a);
  b = trimmed(b);
  if (a.size() < b.size()) std::swap(a, b);
  if (b.empty()) return shift_up(a, 0, out);
  if (a.size() > 2 * b.size()) {
    Polynomial remainder(b.size());
    Divider(b, a.size()).divide(a, {}, remainder);
    return gcd(b, remainder, out);
  }
  Polynomial f(a.begin(), a.end()), g(b.begin(), b.end());
  const std::size_t shared_zeros = std::min(make_odd(f), make_odd(g));
  while (!g.empty()) {
    // These runs halve the length, so the later ones work on less.
    const std::size_t runs = std::max(f.size(), g.size()) + 1;
    std::int64_t delta = degree(f) - degree(g);
    const Transition transition = many_runs(runs, delta, f, g);
    Polynomial next_f = applied(transition[0], f, g, runs * kStepsInRun);
    g = applied(transition[1], f, g, runs * kStepsInRun);
    f = std::move(next_f);
  }
  shift_up(f, shared_zeros, out);
}

}  // namespace argand::long_polynomials
