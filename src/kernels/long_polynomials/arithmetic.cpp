#include "kernels/long_polynomials/arithmetic.hpp"

#include <algorithm>
#include <utility>

#include "cpu/dispatch.hpp"
#include "cpu/workspace.hpp"
#include "kernels/polynomials/reference.hpp"

namespace argand::long_polynomials {
namespace {

/// A factor of up to this many words is taken a word at a time.
constexpr std::size_t kMostByWords = 3;

/// Cuts the longer factor into pieces of the shorter one's length.
void add_product(const LongPolynomialsTable& table, Terms longer, Terms shorter, OutTerms total, u64* scratch) {
  while (shorter.size() > kMostByWords) {
    const std::size_t n = shorter.size();
    for (; longer.size() >= n; longer = longer.subspan(n), total = total.subspan(n)) {
      // The scratch memory after this product stays aligned.
      table.multiply(longer.data(), shorter.data(), scratch, n, scratch + (2 * n + 7) / 8 * 8);
      add({scratch, 2 * n}, total);
    }
    std::swap(longer, shorter);
  }
  for (std::size_t i = 0; i < shorter.size(); ++i)
    table.add_multiple(longer.size(), longer.data(), shorter[i], total.data() + i);
}

void multiply_with(Terms longer, Terms shorter, OutTerms out, u64* scratch) {
  const auto& table = cpu::active_table<LongPolynomialsTable>();
  if (longer.size() == shorter.size() && !out.empty())
    return table.multiply(longer.data(), shorter.data(), out.data(), longer.size(), scratch);
  std::fill(out.begin(), out.end(), 0);
  add_product(table, longer, shorter, out, scratch);
}

/// Takes the highest words of `a`, and pads them below.
Polynomial top_words(Terms a, std::size_t n) {
  Polynomial top(n);
  const Terms kept = a.last(std::min(n, a.size()));
  std::copy_backward(kept.begin(), kept.end(), top.end());
  return top;
}

/// Newton's method. If r is 1/b to some number of words, then r^2 b is 1/b to twice as many.
Polynomial reciprocal_of(Terms lower_terms, std::size_t n) {
  if (n == 1) return {reference::reciprocal_of(lower_terms.empty() ? 0 : lower_terms.back())};
  const Polynomial rough = reciprocal_of(lower_terms, (n + 1) / 2);
  Polynomial square(2 * rough.size());
  for (std::size_t i = 0; i < rough.size(); ++i) multiply({&rough[i], 1}, {&rough[i], 1}, {&square[2 * i], 2});
  Polynomial result = top_words(lower_terms, n), product(2 * n);
  multiply(Terms(square).last(n), result, product);
  add(Terms(square).last(n), result);
  add(Terms(product).last(n), result);
  return result;
}

}  // namespace

Terms trimmed(Terms a) {
  while (!a.empty() && a.back() == 0) a = a.first(a.size() - 1);
  return a;
}

std::int64_t degree(Terms a) {
  a = trimmed(a);
  return a.empty() ? -1 : 64 * (std::ssize(a) - 1) + ilog2(a.back());
}

void shift_up(Terms a, std::size_t bits, OutTerms out) {
  std::fill(out.begin(), out.end(), 0);
  out = out.subspan(std::min(bits / 64, out.size()));
  const std::size_t n = std::min(a.size(), out.size()), up = bits % 64;
  if (n == 0) return;
  out[0] = a[0] << up;
  for (std::size_t i = 1; i < n; ++i) out[i] = a[i] << up | a[i - 1] >> 1 >> (63 - up);
  if (n < out.size()) out[n] = a[n - 1] >> 1 >> (63 - up);
}

void shift_down(Terms a, std::size_t bits, OutTerms out) {
  a = a.subspan(std::min(bits / 64, a.size()));
  const std::size_t n = std::min(a.size(), out.size()), down = bits % 64;
  for (std::size_t i = 0; i + 1 < n; ++i) out[i] = a[i] >> down | a[i + 1] << 1 << (63 - down);
  if (n > 0) out[n - 1] = a[n - 1] >> down | (n < a.size() ? a[n] << 1 << (63 - down) : 0);
  std::ranges::fill(out.subspan(n), 0);
}

void add(Terms a, OutTerms total) {
  for (std::size_t i = 0; i < a.size(); ++i) total[i] ^= a[i];
}

void multiply(Terms a, Terms b, OutTerms out) {
  if (a.size() < b.size()) std::swap(a, b);
  const std::size_t words = LongPolynomialsTable::scratch_words(b.size()) + 2 * b.size() + 8;
  constexpr std::size_t kMostOnStack = 2560;
  if (words > kMostOnStack)
    return multiply_with(a, b, out, reinterpret_cast<u64*>(cpu::Workspaces(1, words * sizeof(u64)).of(0)));
  alignas(64) u64 scratch[kMostOnStack];
  multiply_with(a, b, out, scratch);
}

Divider::Divider(Terms divisor, std::size_t longest)
    : shift_(static_cast<std::size_t>(-degree(divisor) & 63)),
      lower_terms_((static_cast<std::size_t>(degree(divisor)) + shift_) / 64) {
  shift_up(divisor, shift_, lower_terms_);
  const std::size_t n = lower_terms_.size();
  rest_.resize(std::max(longest + 1, n + 1));
  // Two blocks of half the length cost less than the last step of Newton's method would.
  constexpr std::size_t kLeastBlock = 8;
  const std::size_t quotient_words = rest_.size() - n;
  const std::size_t most = quotient_words < 4 * n ? n / 2 + 1 : n;
  const std::size_t blocks = (quotient_words - 1) / std::max(most, kLeastBlock) + 1;
  reciprocal_ = reciprocal_of(lower_terms_, (quotient_words - 1) / blocks + 1);
  product_.resize(reciprocal_.size() + std::max(n, reciprocal_.size()));
}

void Divider::divide(Terms a, OutTerms quotient, OutTerms remainder) {
  const std::size_t n = lower_terms_.size();
  shift_up(a, shift_, rest_);
  // Each block of the quotient takes the place of the words that it cancels.
  for (std::size_t end = trimmed(rest_).size(); end > n;) {
    const std::size_t count = std::min(reciprocal_.size(), end - n);
    end -= count;
    const OutTerms block = OutTerms(rest_).subspan(end, count);
    multiply(block, Terms(reciprocal_).last(count), OutTerms(product_).first(2 * count));
    add(Terms(product_).subspan(count, count), block);
    multiply(block, lower_terms_, OutTerms(product_).first(count + n));
    add(Terms(product_).first(n), OutTerms(rest_).subspan(end - n));
  }
  shift_down(Terms(rest_).subspan(n), 0, quotient);
  shift_down(Terms(rest_).first(n), shift_, remainder);
}

}  // namespace argand::long_polynomials
