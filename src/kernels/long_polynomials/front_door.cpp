#include "argand/polynomial.hpp"

#include <algorithm>

#include "argand/bits.hpp"
#include "core/array_checks.hpp"
#include "cpu/batches.hpp"
#include "cpu/chosen_table.hpp"
#include "kernels/long_polynomials/arithmetic.hpp"
#include "kernels/long_polynomials/device.hpp"

namespace argand {
namespace {

using long_polynomials::Divider;
using long_polynomials::OutTerms;
using long_polynomials::Polynomial;
using long_polynomials::Terms;

/// A batch of polynomials of one length.
template <class Word>
struct Rows {
  Rows(const char* function, const char* argument, std::span<Word> all, std::size_t batch)
      : words(all), length(exact_quotient(function, argument, all.size(), batch, "polynomials of the batch")) {}

  std::span<Word> operator[](std::size_t i) const { return words.subspan(i * length, length); }

  std::span<Word> words;
  std::size_t length;
};
using Inputs = Rows<const u64>;

Rows<u64> checked_output(const char* function, const char* argument, OutTerms out, std::size_t length,
                         std::size_t batch, std::initializer_list<std::pair<const char*, Terms>> others) {
  check_size(function, argument, out.size(), saturated_product(batch, length));
  for (const auto& [name, other] : others) check_apart(function, argument, out, name, other);
  return {function, argument, out, batch};
}

void check_nonzero(const char* function, const char* argument, Terms divisor) {
  if (long_polynomials::degree(divisor) < 0)
    throw_bad_argument(function, std::string("`") + argument + "` is 0");
}

/// Calls `work(first, end)` once on each thread, for its share of a batch that has `words` of output.
template <class Work>
void share_polynomials(Execution how, std::size_t batch, std::size_t words, const Work& work) {
  constexpr std::size_t kLeastWordsPerThread = 4096;
  if (words > 0) cpu::share_batch(how, batch, words / kLeastWordsPerThread, work);
}

[[gnu::noinline]] void multiply_one(Terms a, Terms b, OutTerms out) {
  const bool is_plain = out.size() == a.size() + b.size() && !overlap(out, a) && !overlap(out, b) &&
                        !wants_device({}, a.data(), b.data(), out.data());
  is_plain ? long_polynomials::multiply(a, b, out) : polynomial_multiply(a, b, out, 1);
}

}  // namespace

std::int64_t polynomial_degree(Terms a) {
  require_cpu("polynomial_degree", {}, a.data());
  return long_polynomials::degree(a);
}

void polynomial_degree(Terms a, std::span<std::int64_t> out) {
  constexpr const char* kName = "polynomial_degree";
  require_cpu(kName, {}, a.data(), out.data());
  const Inputs x(kName, "a", a, out.size());
  check_apart(kName, "out", out, "a", a);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = long_polynomials::degree(x[i]);
}

void polynomial_multiply(Terms a, Terms b, OutTerms out, std::size_t batch, Execution how) {
  constexpr const char* kName = "polynomial_multiply";
  const Inputs x(kName, "a", a, batch), y(kName, "b", b, batch);
  const auto products = checked_output(kName, "out", out, x.length + y.length, batch, {{"a", a}, {"b", b}});
  if (wants_device(how, a.data(), b.data(), out.data()))
    return device::multiply_polynomials(*accelerator_for(how, {a.data(), b.data(), out.data()}), a, b, out,
                                        batch);
  const auto& table = cpu::active_table<LongPolynomialsTable>();
  share_polynomials(how, batch, out.size(), [&](std::size_t first, std::size_t end) {
    const std::size_t n = x.length;
    if (n == y.length && n <= LongPolynomialsTable::kLongestShort) {
      table.multiply_many[n](x[first].data(), y[first].data(), products[first].data(), n, end - first);
    } else {
      for (std::size_t i = first; i < end; ++i) long_polynomials::multiply(x[i], y[i], products[i]);
    }
  });
}

void polynomial_multiply(Terms a, Terms b, OutTerms out) {
  // A product of a few words takes nanoseconds, so the plain case is told apart first.
  const std::size_t n = a.size();
  const bool is_short = n - 1 < LongPolynomialsTable::kLongestShort && b.size() == n && out.size() == 2 * n;
  if (__builtin_expect(!is_short, 0)) return multiply_one(a, b, out);
  const auto* const table = cpu::table_if_chosen<LongPolynomialsTable>();
  if (table == nullptr || overlap(out.first(2 * n), a) || overlap(out.first(2 * n), b.first(n)) ||
      wants_device({}, a.data(), b.data(), out.data()))
    return multiply_one(a, b, out);
  table->multiply_short[n](a.data(), b.data(), out.data(), n, nullptr);
}

void polynomial_square(Terms a, OutTerms out, Execution how) {
  constexpr const char* kName = "polynomial_square";
  checked_output(kName, "out", out, 2 * a.size(), 1, {{"a", a}});
  if (wants_device(how, a.data(), out.data()))
    return device::multiply_polynomials(*accelerator_for(how, {a.data(), out.data()}), a, a, out, a.size());
  clmul(a, a, std::span(reinterpret_cast<u128*>(out.data()), a.size()), how);
}

void polynomial_divide(Terms a, Terms divisor, OutTerms quotient, OutTerms remainder, std::size_t batch,
                       Execution how) {
  constexpr const char* kName = "polynomial_divide";
  require_cpu(kName, how, a.data(), divisor.data(), quotient.data(), remainder.data());
  check_nonzero(kName, "divisor", divisor);
  const Inputs x(kName, "a", a, batch);
  const auto quotients =
      checked_output(kName, "quotient", quotient, x.length, batch, {{"a", a}, {"divisor", divisor}});
  const auto remainders = checked_output(kName, "remainder", remainder, divisor.size(), batch,
                                         {{"a", a}, {"divisor", divisor}, {"quotient", quotient}});
  share_polynomials(how, batch, quotient.size() + remainder.size(), [&](std::size_t first, std::size_t end) {
    Divider divider(divisor, x.length);
    for (std::size_t i = first; i < end; ++i) divider.divide(x[i], quotients[i], remainders[i]);
  });
}

void polynomial_multiply_mod(Terms a, Terms b, Terms modulus, OutTerms out, std::size_t batch, Execution how) {
  constexpr const char* kName = "polynomial_multiply_mod";
  require_cpu(kName, how, a.data(), b.data(), modulus.data(), out.data());
  check_nonzero(kName, "modulus", modulus);
  const Inputs x(kName, "a", a, batch), y(kName, "b", b, batch);
  const auto results =
      checked_output(kName, "out", out, modulus.size(), batch, {{"a", a}, {"b", b}, {"modulus", modulus}});
  share_polynomials(how, batch, out.size(), [&](std::size_t first, std::size_t end) {
    Polynomial product(x.length + y.length);
    Divider divider(modulus, product.size());
    for (std::size_t i = first; i < end; ++i) {
      long_polynomials::multiply(x[i], y[i], product);
      divider.divide(product, {}, results[i]);
    }
  });
}

void polynomial_gcd(Terms a, Terms b, OutTerms out, std::size_t batch, Execution how) {
  constexpr const char* kName = "polynomial_gcd";
  require_cpu(kName, how, a.data(), b.data(), out.data());
  const Inputs x(kName, "a", a, batch), y(kName, "b", b, batch);
  const auto results =
      checked_output(kName, "out", out, std::max(x.length, y.length), batch, {{"a", a}, {"b", b}});
  share_polynomials(how, batch, out.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) long_polynomials::gcd(x[i], y[i], results[i]);
  });
}

}  // namespace argand
