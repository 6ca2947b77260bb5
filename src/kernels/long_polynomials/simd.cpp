// Products by Karatsuba's and Toom's methods, in digits of 128 bits.
//
// Each block of a vector belongs to a polynomial of its own, so no step crosses blocks. A product starts in
// vectors of one block. Two of the three products of Karatsuba's method have the same length, and go on side by
// side in vectors of twice the width, until those are full.
#include <utility>

#include "kernels/long_polynomials/table.hpp"
// Only now, since they set the target.
#include "simd/carryless.hpp"
#include "simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

using OneBlock = hn::Vec128<u64>;
template <class V>
using Wider = hn::Vec<hn::Twice<hn::DFromV<V>>>;
template <class V>
inline constexpr bool kIsFull = sizeof(V) == sizeof(Longs);

/// In digits.
constexpr std::size_t kMostInRegisters = LongPolynomialsTable::kLongestShort / 2;
constexpr std::size_t kMostDigitsInBatch = 5;
constexpr std::size_t kLeastForToom = 40;

/// An array of digits.
template <class V>
struct Digits {
  static constexpr std::size_t kWords = sizeof(V) / sizeof(u64);

  HWY_INLINE explicit Digits(const u64* start) : words(const_cast<u64*>(start)) {}
  HWY_INLINE V operator[](std::size_t i) const { return hn::LoadU(hn::DFromV<V>{}, words + i * kWords); }
  HWY_INLINE void set(std::size_t i, V digit) const { hn::StoreU(digit, hn::DFromV<V>{}, words + i * kWords); }
  HWY_INLINE void add(std::size_t i, V digit) const { set(i, (*this)[i] ^ digit); }
  HWY_INLINE Digits operator+(std::size_t i) const { return Digits(words + i * kWords); }

  /// Zero from digit `count` on.
  [[nodiscard]] HWY_INLINE V or_zero(std::size_t i, std::size_t count) const {
    return i < count ? (*this)[i] : splat<V>(0);
  }
  /// Zero from word `n` on. Only the caller's own polynomials can end within a digit.
  [[nodiscard]] HWY_INLINE V within(std::size_t i, std::size_t n) const {
    if constexpr (kWords == 2) {
      if (2 * i + 1 == n) return load_first(hn::DFromV<V>{}, words + 2 * i, 1);
    }
    return or_zero(i, n / 2);
  }

  u64* words;
};

template <class V>
HWY_INLINE Wider<V> side_by_side(V first, V second) {
  return hn::Combine(hn::DFromV<Wider<V>>{}, second, first);
}

template <class V>
HWY_INLINE void multiply_digits(V a, V b, V* out) {
  const hn::DFromV<V> d;
  const V low = block_product<0, 0>(a, b), high = block_product<1, 1>(a, b);
  const V sums = hn::InterleaveLower(d, a, b) ^ hn::InterleaveUpper(d, a, b);
  const V middle = block_product<0, 1>(sums, sums) ^ (low ^ high);
  out[0] = low ^ hn::ShiftLeftLanes<1>(d, middle);
  out[1] = high ^ hn::ShiftRightLanes<1>(d, middle);
}

template <std::size_t kDigits, class V>
HWY_INLINE void multiply_in_registers(const V* a, const V* b, V* out);

/// Two products of one length, side by side if there is room.
template <std::size_t kDigits, class V>
HWY_INLINE void multiply_two(const V* a, const V* b, V* ab, const V* c, const V* d, V* cd) {
  if constexpr (kIsFull<V>) {
    multiply_in_registers<kDigits>(c, d, cd);
    multiply_in_registers<kDigits>(a, b, ab);
  } else {
    Wider<V> first[kDigits]{}, second[kDigits]{}, products[2 * kDigits]{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kDigits; ++i) {
      first[i] = side_by_side(a[i], c[i]);
      second[i] = side_by_side(b[i], d[i]);
    }
    multiply_in_registers<kDigits>(first, second, products);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * kDigits; ++i) {
      ab[i] = hn::LowerHalf(hn::DFromV<V>{}, products[i]);
      cd[i] = hn::UpperHalf(hn::DFromV<V>{}, products[i]);
    }
  }
}

/// Six products, where halving would take seven: each digit's own, and that of the other two's sum.
template <class V>
HWY_INLINE void multiply_three_digits(const V* a, const V* b, V* out) {
  V own[3][2]{}, others[3][2]{};
#pragma GCC unroll 3
  for (std::size_t i = 0; i < 3; ++i) {
    const V a_sum = a[(i + 1) % 3] ^ a[(i + 2) % 3], b_sum = b[(i + 1) % 3] ^ b[(i + 2) % 3];
    multiply_two<1>(a + i, b + i, own[i], &a_sum, &b_sum, others[i]);
  }
  const V first = own[0][1] ^ own[1][0], second = own[1][1] ^ own[2][0];
  const V rising = own[0][0] ^ first, falling = own[2][1] ^ second;
  out[0] = own[0][0];
  out[1] = rising ^ others[2][0];
  out[2] = rising ^ second ^ others[2][1] ^ others[1][0];
  out[3] = falling ^ first ^ others[1][1] ^ others[0][0];
  out[4] = falling ^ others[0][1];
  out[5] = own[2][1];
}

template <std::size_t kDigits, class V>
HWY_INLINE void multiply_in_registers(const V* a, const V* b, V* out) {
  if constexpr (kDigits == 1) {
    multiply_digits(*a, *b, out);
  } else if constexpr (kDigits == 3) {
    multiply_three_digits(a, b, out);
  } else {
    constexpr std::size_t kRest = kDigits / 2, kHalf = kDigits - kRest;
    V a_sum[kHalf]{}, b_sum[kHalf]{}, middle[2 * kHalf]{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kHalf; ++i) {
      a_sum[i] = i < kRest ? a[i] ^ a[kHalf + i] : a[i];
      b_sum[i] = i < kRest ? b[i] ^ b[kHalf + i] : b[i];
    }
    multiply_two<kHalf>(a, b, out, a_sum, b_sum, middle);
    V* const high = out + 2 * kHalf;
    multiply_in_registers<kRest>(a + kHalf, b + kHalf, high);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kHalf; ++i) {
      const V shared = out[kHalf + i] ^ high[i];
      out[kHalf + i] = shared ^ out[i] ^ middle[i];
      high[i] = shared ^ middle[kHalf + i];
      if (kHalf + i < 2 * kRest) high[i] ^= high[kHalf + i];
    }
  }
}

/// Here and below, `n` counts the words of one factor, and so the digits of its product.
template <std::size_t kDigits, class V>
HWY_NOINLINE void multiply_short(const u64* a, const u64* b, u64* out, std::size_t n, u64* /*scratch*/) {
  V x[kDigits]{}, y[kDigits]{}, product[2 * kDigits]{};
  const bool ends_early = std::is_same_v<V, OneBlock> && n % 2 != 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kDigits; ++i) {
    x[i] = Digits<V>(a).within(i, ends_early ? 2 * kDigits - 1 : 2 * kDigits);
    y[i] = Digits<V>(b).within(i, ends_early ? 2 * kDigits - 1 : 2 * kDigits);
  }
  multiply_in_registers<kDigits>(x, y, product);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 2 * kDigits - 1; ++i) Digits<V>(out).set(i, product[i]);
  if (!ends_early) Digits<V>(out).set(2 * kDigits - 1, product[2 * kDigits - 1]);
}

template <class V, std::size_t... kIndex>
constexpr std::array<LongPolynomialsTable::Product, kMostInRegisters> short_products(
    std::index_sequence<kIndex...> /*all*/) {
  return {multiply_short<kIndex + 1, V>...};
}
/// By the number of digits, less one.
template <class V>
inline constexpr auto kShortProducts = short_products<V>(std::make_index_sequence<kMostInRegisters>{});

/// Digit `i` of as many polynomials as V has blocks, which lie `n` words apart.
template <class V>
HWY_INLINE V gather_digits(const u64* first, std::size_t n, std::size_t i, bool is_half) {
  if constexpr (std::is_same_v<V, OneBlock>) {
    return Digits<V>(first).within(i, is_half ? 2 * i + 1 : 2 * i + 2);
  } else {
    using Half = hn::Vec<hn::Half<hn::DFromV<V>>>;
    return side_by_side(gather_digits<Half>(first, n, i, is_half),
                        gather_digits<Half>(first + sizeof(Half) / sizeof(OneBlock) * n, n, i, is_half));
  }
}

template <class V>
HWY_INLINE void scatter_digits(V digits, u64* first, std::size_t n, std::size_t i) {
  if constexpr (std::is_same_v<V, OneBlock>) {
    Digits<V>(first).set(i, digits);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    scatter_digits(hn::LowerHalf(half, digits), first, n, i);
    scatter_digits(hn::UpperHalf(half, digits), first + sizeof(V) / 2 / sizeof(OneBlock) * n, n, i);
  }
}

/// In a batch, each block takes a product of its own from the start.
template <std::size_t kDigits>
void multiply_many(const u64* a, const u64* b, u64* out, std::size_t n, std::size_t batch) {
  constexpr std::size_t kBlocks = sizeof(Longs) / sizeof(OneBlock);
  if constexpr (kBlocks > 1 && kDigits <= kMostDigitsInBatch) {
    for (; batch >= kBlocks; batch -= kBlocks, a += kBlocks * n, b += kBlocks * n, out += 2 * kBlocks * n) {
      Longs x[kDigits]{}, y[kDigits]{}, product[2 * kDigits]{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kDigits; ++i) {
        x[i] = gather_digits<Longs>(a, n, i, i + 1 == kDigits && n % 2 != 0);
        y[i] = gather_digits<Longs>(b, n, i, i + 1 == kDigits && n % 2 != 0);
      }
      multiply_in_registers<kDigits>(x, y, product);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 2 * kDigits; ++i) {
        if (i + 1 < 2 * kDigits || n % 2 == 0) scatter_digits(product[i], out, 2 * n, i);
      }
    }
  }
  for (std::size_t i = 0; i < batch; ++i)
    multiply_short<kDigits, OneBlock>(a + i * n, b + i * n, out + 2 * i * n, n, nullptr);
}

template <std::size_t kDigits>
void install_short(LongPolynomialsTable& table) {
  for (const std::size_t n : {2 * kDigits - 1, 2 * kDigits}) {
    table.multiply_short[n] = multiply_short<kDigits, OneBlock>;
    table.multiply_many[n] = multiply_many<kDigits>;
  }
  if constexpr (kDigits > 1) install_short<kDigits - 1>(table);
}

template <class V>
void multiply_long(const u64* a, const u64* b, u64* out, std::size_t n, u64* scratch);

template <class V>
HWY_INLINE void multiply(Digits<V> a, Digits<V> b, Digits<V> out, std::size_t n, u64* scratch) {
  if (n > 2 * kMostInRegisters) return multiply_long<V>(a.words, b.words, out.words, n, scratch);
  kShortProducts<V>[(n - 1) / 2](a.words, b.words, out.words, n, scratch);
}

/// Finishes Karatsuba's method. `out` has the high product in place, and the other two have `2 * half` digits.
template <class V>
HWY_INLINE void join_halves(Digits<V> out, std::size_t half, std::size_t high_digits, auto low, auto middle) {
  const Digits<V> high = out + 2 * half;
  const auto join = [&](std::size_t i, V highest) ARGAND_LAMBDA {
    const V lowest = low(i), shared = low(half + i) ^ high[i];
    if constexpr (!kIsFull<V>) out.set(i, lowest);
    out.set(half + i, shared ^ lowest ^ middle(i));
    high.set(i, shared ^ highest ^ middle(half + i));
  };
  std::size_t i = 0;
  for (; half + i < high_digits; ++i) join(i, high[half + i]);
  for (; i < half; ++i) join(i, splat<V>(0));
}

template <class V>
HWY_INLINE void karatsuba(Digits<V> a, Digits<V> b, Digits<V> out, std::size_t n, u64* scratch) {
  const std::size_t half = (n + 3) / 4, rest = n - 2 * half;
  const auto for_each_sum = [&](auto keep_sums) ARGAND_LAMBDA {
    std::size_t i = 0;
    for (; i < rest / 2; ++i) keep_sums(i, a[i] ^ a[half + i], b[i] ^ b[half + i]);
    for (; i < half; ++i) keep_sums(i, a[i] ^ a.within(half + i, n), b[i] ^ b.within(half + i, n));
  };
  multiply(a + half, b + half, out + 2 * half, rest, scratch);
  if constexpr (kIsFull<V>) {
    const Digits<V> a_sum(scratch), b_sum = a_sum + half, middle = b_sum + half;
    for_each_sum([&](std::size_t i, V of_a, V of_b) ARGAND_LAMBDA {
      a_sum.set(i, of_a);
      b_sum.set(i, of_b);
    });
    multiply(a, b, out, 2 * half, middle.words);
    multiply(a_sum, b_sum, middle, 2 * half, (middle + 2 * half).words);
    join_halves(
        out, half, rest, [&](std::size_t i) ARGAND_LAMBDA { return out[i]; },
        [&](std::size_t i) ARGAND_LAMBDA { return middle[i]; });
  } else {
    const Digits<Wider<V>> a_pair(scratch), b_pair = a_pair + half, products = b_pair + half;
    for_each_sum([&](std::size_t i, V of_a, V of_b) ARGAND_LAMBDA {
      a_pair.set(i, side_by_side(a[i], of_a));
      b_pair.set(i, side_by_side(b[i], of_b));
    });
    multiply(a_pair, b_pair, products, 2 * half, (products + 2 * half).words);
    const Digits<V> both(products.words);
    join_halves(
        out, half, rest, [&](std::size_t i) ARGAND_LAMBDA { return both[2 * i]; },
        [&](std::size_t i) ARGAND_LAMBDA { return both[2 * i + 1]; });
  }
}

/// With y for a shift by one digit, the values at 1, y and 1/y of a0 + a1 t + a2 t^2. The last is times y^2.
template <class V>
HWY_INLINE void evaluate_thirds(Digits<V> a, std::size_t third, std::size_t rest, Digits<V> at_one,
                                Digits<V> at_y, Digits<V> at_inverse) {
  V y_next = splat<V>(0), y_later = y_next, inverse_next = y_next, inverse_later = y_next;
  for (std::size_t i = 0; i < third; ++i) {
    const V a0 = a[i], a1 = a[third + i], a2 = (a + 2 * third).or_zero(i, rest);
    at_one.set(i, a0 ^ a1 ^ a2);
    at_y.set(i, a0 ^ y_next);
    at_inverse.set(i, a2 ^ inverse_next);
    y_next = a1 ^ y_later;
    y_later = a2;
    inverse_next = a1 ^ inverse_later;
    inverse_later = a0;
  }
  at_y.set(third, y_next);
  at_y.set(third + 1, y_later);
  at_inverse.set(third, inverse_next);
  at_inverse.set(third + 1, inverse_later);
}

/// Finds c0 + c1 t + ... + c4 t^4 from five products of a third of the length. Taking c0 and c4 from the values
/// leaves c1 + c2 + c3, c1 + c2 y + c3 y^2 and c3 + c2 y + c1 y^2. To solve those takes two divisions by
/// 1 + y^2, and each is a running sum.
template <class V>
HWY_INLINE void toom(Digits<V> a, Digits<V> b, Digits<V> out, std::size_t digits, u64* scratch) {
  const std::size_t third = (digits + 2) / 3, rest = digits - 2 * third, room = third + 2;
  // Each product takes the place of the factors of the one before it.
  const Digits<V> at_one(scratch), at_y = at_one + 2 * room, at_inverse = at_y + 2 * room,
                                   last = at_inverse + 2 * room;
  u64* const deeper = (last + 2 * room).words;
  evaluate_thirds(a, third, rest, at_y, at_inverse, last);
  evaluate_thirds(b, third, rest, at_y + room, at_inverse + room, last + room);
  multiply(at_y, at_y + room, at_one, 2 * third, deeper);
  multiply(at_inverse, at_inverse + room, at_y, 2 * room, deeper);
  multiply(last, last + room, at_inverse, 2 * room, deeper);
  const Digits<V> c0 = out, c2 = out + 2 * third, c4 = out + 4 * third;
  multiply(a, b, c0, 2 * third, deeper);
  multiply(a + 2 * third, b + 2 * third, c4, 2 * rest, deeper);

  const Digits<V> c1 = at_one, c3 = last;
  const V zero = splat<V>(0);
  V odd_sums[2]{zero, zero}, c3_before[2]{zero, zero}, c2_before = zero;
  for (std::size_t i = 0; i < 2 * third; ++i) {
    // An index below zero wraps round, and so reads as zero too.
    const V by_y = at_y[i + 1] ^ c0.or_zero(i + 1, 2 * third) ^ c4.or_zero(i - 3, 2 * rest);
    const V by_inverse = at_inverse[i + 1] ^ c4.or_zero(i + 1, 2 * rest) ^ c0.or_zero(i - 3, 2 * third);
    const V odd_sum = by_y ^ by_inverse ^ odd_sums[0];
    const V c3_digit = by_y ^ c2_before ^ odd_sum ^ c3_before[0];
    c2_before = at_one[i] ^ c0[i] ^ c4.or_zero(i, 2 * rest) ^ odd_sum;
    c1.set(i, odd_sum ^ c3_digit);
    c2.set(i, c2_before);
    c3.set(i, c3_digit);
    odd_sums[0] = odd_sums[1];
    odd_sums[1] = odd_sum;
    c3_before[0] = c3_before[1];
    c3_before[1] = c3_digit;
  }
  for (std::size_t i = 0; i < 2 * third; ++i) out.add(third + i, c1[i]);
  for (std::size_t i = 0; i < third + rest; ++i) out.add(3 * third + i, c3[i]);
}

template <class V>
void multiply_long(const u64* a, const u64* b, u64* out, std::size_t n, u64* scratch) {
  if constexpr (kIsFull<V>) {
    if (n >= 2 * kLeastForToom && n % 2 == 0)
      return toom(Digits<V>(a), Digits<V>(b), Digits<V>(out), n / 2, scratch);
  }
  karatsuba(Digits<V>(a), Digits<V>(b), Digits<V>(out), n, scratch);
}

void multiply_any(const u64* a, const u64* b, u64* out, std::size_t n, u64* scratch) {
  multiply(Digits<OneBlock>(a), Digits<OneBlock>(b), Digits<OneBlock>(out), n, scratch);
}

struct AddMultiple {
  HWY_INLINE void operator()(Longs a, Longs a_before, Longs total, Longs& out, Longs factor) const {
    out = total ^ product(a, factor).low ^ product(a_before, factor).high;
  }
};

void add_multiple(std::size_t n, const u64* a, u64 factor, u64* total) {
  const auto times = [=](u64 word) ARGAND_LAMBDA {
    return block_product<0, 0>(splat<OneBlock>(word), splat<OneBlock>(factor));
  };
  total[0] ^= hn::GetLane(times(a[0]));
  map<AddMultiple>(n - 1, a + 1, a, as_input(total + 1), total + 1, factor);
  total[n] ^= hn::GetLane(swap_pairs(times(a[n - 1])));
}

}  // namespace

void install(LongPolynomialsTable& table, Isa /*target*/) {
  if (!has_carryless()) return;
  install_short<kMostInRegisters>(table);
  table.multiply = multiply_any;
  table.add_multiple = add_multiple;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();
