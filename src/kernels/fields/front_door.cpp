#include "argand/binary_field.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>

#include "argand/errors.hpp"
#include "core/checks.hpp"
#include "cpu/chosen_table.hpp"
#include "cpu/execute.hpp"
#include "device/accelerator.hpp"
#include "kernels/fields/arithmetic.hpp"
#include "kernels/fields/device.hpp"

namespace argand {
namespace {

using reference::kBits;
__extension__ using Native128 = unsigned __int128;

Native128 native(u128 x) { return Native128{x.high} << 64 | x.low; }
u128 from_native(Native128 x) { return {static_cast<u64>(x), static_cast<u64>(x >> 64)}; }
int degree_of(u128 x) { return x.high != 0 ? 64 + ilog2(x.high) : ilog2(x.low); }

[[noreturn]] void refuse(const CallNames& call, const std::string& reason) {
  throw_bad_value(call, reason.c_str());
}

/// `reciprocal` is that of the polynomial moved up to degree 128. Narrower words take its top bits.
template <class Word>
Modulus<Word> modulus_of(int degree, u128 lower_terms, u128 reciprocal) {
  if constexpr (std::is_same_v<Word, u128>) {
    return {lower_terms, reciprocal, 0};
  } else {
    const int shift = kBits<Word> - degree;
    return {static_cast<Word>(lower_terms.low << shift),
            static_cast<Word>(reciprocal.high >> (64 - kBits<Word>)), shift};
  }
}

/// Rabin's test, with products alone. A polynomial that divides x^(2^m) - x makes a ring of fields whose
/// degrees divide m, and there an element is prime to it exactly if its (2^m - 1)th power is 1.
template <class Word>
bool has_no_factor(int degree, Modulus<Word> modulus, Word x) {
  const auto product = [&](Word a, Word b) { return reference::field_product(a, b, modulus); };
  Word frobenius = x;
  Word shared = kOne<Word>;
  for (int k = 1; k <= degree; ++k) {
    frobenius = product(frobenius, frobenius);
    if (k < degree && degree % k == 0) shared = product(shared, frobenius ^ x);
  }
  Word power = shared;
  for (int k = 1; k < degree; ++k) power = product(product(power, power), shared);
  return frobenius == x && power == kOne<Word>;
}

template <class Word>
[[gnu::noinline]] void check_elements(const CallNames& call, int degree, ArrayId id, std::span<Word> x) {
  if constexpr (std::is_integral_v<Word>) {
    if (std::accumulate(x.begin(), x.end(), std::remove_const_t<Word>{}, std::bit_or{}) >> degree == 0) return;
    const auto outside = std::find_if(x.begin(), x.end(), [=](Word element) { return element >> degree != 0; });
    const std::string name(argument_names(call.arguments).at(static_cast<std::size_t>(id.argument)));
    refuse(call, "`" + name + "[" + std::to_string(outside - x.begin()) + "]` is " + std::to_string(*outside) +
                     ", which is outside GF(2^" + std::to_string(degree) + ")");
  }
}

[[noreturn]] void refuse_words(const CallNames& call, int degree, int bits) {
  refuse(call, "elements of GF(2^" + std::to_string(degree) + ") can't be held in " + std::to_string(bits) +
                   "-bit words");
}

/// Checks a call, and returns the length that its arrays share.
template <class Word>
[[gnu::always_inline]] inline std::size_t check_arrays(const CallNames& call, int degree,
                                                       const auto&... arrays) {
  if (degree > kBits<Word> || (kBits<Word> == 128 && degree != 128)) refuse_words(call, degree, kBits<Word>);
  return check_call<Form::map, Domain::any>(call, arrays...);
}

/// Checks a call, and gives `work(arithmetic, count, arrays...)` a chunk on each thread.
template <class Word, class Work, class... Arrays>
[[gnu::always_inline]] inline void run(const CallNames& call, const BinaryField& field, u128 reciprocal,
                                       Execution how, Work work, Arrays... arrays) {
  require_cpu(call.kernel, how, arrays.data()...);
  const int degree = field.degree();
  const std::size_t n = check_arrays<Word>(call, degree, arrays...);
  const auto check_input = [&]<class T>(ArrayId id, std::span<T> array) {
    if constexpr (std::is_const_v<T>) check_elements<T>(call, degree, id, array);
  };
  if (degree < kBits<Word>) for_each_array(check_input, arrays...);
  const FieldArithmetic<Word> arithmetic(cpu::active_table<FieldsTable>().field<Word>(),
                                         modulus_of<Word>(degree, field.lower_terms(), reciprocal));
  cpu::for_chunks(how, n, [&](std::size_t first, std::size_t count) {
    work(arithmetic, count, (arrays.data() + first)...);
  });
}

/// `x * y`, or `x * factor + y`. `arrays` are the public function's, from `x` to the output.
template <class Word, class... Arrays>
[[gnu::noinline]] void run_on_device(const CallNames& call, const BinaryField& field, u128 reciprocal,
                                     Execution how, std::optional<u128> factor, std::span<const Word> y,
                                     Arrays... arrays) {
  const std::size_t n = check_arrays<Word>(call, field.degree(), arrays...);
  const auto x = std::get<0>(std::tie(arrays...));
  const auto out = std::get<sizeof...(Arrays) - 1>(std::tie(arrays...));
  const auto modulus = modulus_of<Word>(field.degree(), field.lower_terms(), reciprocal);
  device::FieldShape shape{kBits<Word>, modulus.shift, {}, {}};
  std::memcpy(&shape.lower_terms, &modulus.lower_terms, sizeof(Word));
  std::memcpy(&shape.reciprocal, &modulus.reciprocal, sizeof(Word));
  Accelerator& accelerator = *accelerator_for(how, {arrays.data()...});
  for (std::int16_t k = 0; modulus.shift > 0 && k < 2; ++k) {
    const auto input = k == 0 ? x : y;
    if (!is_device_address(input.data())) {
      check_elements<const Word>(call, field.degree(), {k}, input);
    } else if (!device::is_in_field(accelerator, shape, n, input.data())) {
      refuse(call, "`" + std::string(argument_names(call.arguments).at(static_cast<std::size_t>(k))) +
                       "` has an element outside GF(2^" + std::to_string(field.degree()) + ")");
    }
  }
  device::field_multiply(accelerator, shape, n, x.data(), y.data(), factor, out.data());
}

/// A ByteFactor has its field built in.
constexpr Modulus<u8> kUnusedModulus{};

using NibbleProducts = std::array<std::array<u8, 32>, 32>;

ByteFactor byte_factor(const NibbleProducts& products, u64 factor) {
  return {products[factor & 15].data(), products[16 + (factor >> 4 & 15)].data()};
}

void check_irreducible(const CallNames& call, const BinaryField& field) {
  if (!field.is_irreducible()) refuse(call, "the polynomial is reducible, so not every element has an inverse");
}

template <class Word>
std::span<Word> only(Word& element) {
  return {&element, 1};
}

int degree_of_polynomial(u64 polynomial) {
  if (polynomial < 2) throw ArgumentError("argand::BinaryField: `polynomial` must have a degree of at least 1");
  return ilog2(polynomial);
}

}  // namespace

BinaryField::BinaryField(u64 polynomial)
    : BinaryField(degree_of_polynomial(polynomial), polynomial ^ std::bit_floor(polynomial)) {}

BinaryField::BinaryField(int degree, u128 lower_terms)
    : degree_(degree), lower_terms_(lower_terms), reciprocal_{}, irreducible_(true) {
  if (degree < 1 || (degree > 64 && degree != 128))
    throw ArgumentError("argand::BinaryField: `degree` must be from 1 to 64, or 128");
  if (degree_of(lower_terms) >= degree)
    throw ArgumentError("argand::BinaryField: `lower_terms` must leave out x^degree and all above it");
  reciprocal_ = from_native(reference::reciprocal_of(native(lower_terms) << (128 - degree)));
  const auto nibble = [](std::size_t i) { return static_cast<u8>(i < 16 ? i : (i - 16) << 4); };
  for (std::size_t i = 0; degree <= 8 && i < sizeof nibble_products_; ++i) {
    nibble_products_[i / 32][i % 32] = reference::field_product(
        nibble(i / 32), nibble(i % 32), modulus_of<u8>(degree, lower_terms, reciprocal_));
  }
  if (degree == 128) {
    irreducible_ = has_no_factor(degree, modulus_of<u128>(degree, lower_terms, reciprocal_), u128{2, 0});
  } else if (degree > 1) {
    irreducible_ = has_no_factor(degree, modulus_of<u64>(degree, lower_terms, reciprocal_), u64{2});
  }
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::multiply(const BinaryField& field, In x, In y, Out out, Execution how) {
  static constexpr CallNames kNames{"BinaryField::multiply", "(x, y, out)"};
  if (wants_device(how, x.data(), y.data(), out.data()))
    return run_on_device<Word>(kNames, field, field.reciprocal_, how, {}, y, x, y, out);
  const auto work = [](auto& arithmetic, auto... operands) { arithmetic.multiply(operands...); };
  run<Word>(kNames, field, field.reciprocal_, how, work, x, y, out);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::square(const BinaryField& field, In x, Out out, Execution how) {
  static constexpr CallNames kNames{"BinaryField::square", "(x, out)"};
  if (wants_device(how, x.data(), out.data()))
    return run_on_device<Word>(kNames, field, field.reciprocal_, how, {}, x, x, out);
  const auto work = [](auto& arithmetic, std::size_t n, auto* from, auto* to) {
    arithmetic.multiply(n, from, from, to);
  };
  run<Word>(kNames, field, field.reciprocal_, how, work, x, out);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::power(const BinaryField& field, In x, u64 exponent, Out out, Execution how) {
  const auto work = [=](auto& arithmetic, std::size_t n, auto* from, auto* to) {
    arithmetic.power(n, from, exponent, to);
  };
  run<Word>({"BinaryField::power", "(x, out)"}, field, field.reciprocal_, how, work, x, out);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::inverse(const BinaryField& field, In x, Out out, Execution how) {
  constexpr CallNames kNames{"BinaryField::inverse", "(x, out)"};
  check_irreducible(kNames, field);
  const auto work = [](auto& arithmetic, std::size_t n, auto* from, auto* to) {
    arithmetic.divide(n, nullptr, from, to);
  };
  run<Word>(kNames, field, field.reciprocal_, how, work, x, out);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::divide(const BinaryField& field, In x, In y, Out out, Execution how) {
  constexpr CallNames kNames{"BinaryField::divide", "(x, y, out)"};
  check_irreducible(kNames, field);
  const auto work = [](auto& arithmetic, auto... operands) { arithmetic.divide(operands...); };
  run<Word>(kNames, field, field.reciprocal_, how, work, x, y, out);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::multiply_accumulate(const BinaryField& field, In x, u128 factor, Out total,
                                                    Execution how) {
  if constexpr (sizeof(Word) == 1) {
    // A region of 1 KiB takes 20 ns, so the plain case skips the stack frame that the general one needs.
    const std::size_t n = x.size();
    const auto* const table = cpu::table_if_chosen<FieldsTable>();
    const bool is_plain = table != nullptr && field.degree_ == 8 && factor.low < 256 && factor.high == 0 &&
                          how.threads == 1 && total.size() == n && !overlap(x, total.first(n)) &&
                          !wants_device(how, x.data(), total.data());
    if (__builtin_expect(is_plain, 1))
      return table->field<u8>().multiply_accumulate(
          n, x.data(), byte_factor(field.nibble_products_, factor.low), total.data(), kUnusedModulus);
  }
  check_and_accumulate(field, x, factor, total, how);
}

template <detail::FieldWord Word>
void BinaryField::Arrays<Word>::check_and_accumulate(const BinaryField& field, In x, u128 factor, Out total,
                                                     Execution how) {
  static constexpr CallNames kNames{"BinaryField::multiply_accumulate", "(x, total)"};
  if (degree_of(factor) >= field.degree_)
    refuse(kNames, "`factor` is outside GF(2^" + std::to_string(field.degree_) + ")");
  if (wants_device(how, x.data(), total.data()))
    return run_on_device<Word>(kNames, field, field.reciprocal_, how, factor, total, x, total);
  if (field.degree_ < kBits<Word>) check_elements<Word>(kNames, field.degree_, {1}, total);
  Factor<Word> word;
  if constexpr (sizeof(Word) == 1) {
    word = byte_factor(field.nibble_products_, factor.low);
  } else {
    std::memcpy(&word, &factor, sizeof word);
  }
  const auto work = [word](auto& arithmetic, std::size_t n, auto* from, auto* to) {
    arithmetic.multiply_accumulate(n, from, word, to);
  };
  run<Word>(kNames, field, field.reciprocal_, how, work, x, total);
}

template struct BinaryField::Arrays<u8>;
template struct BinaryField::Arrays<u16>;
template struct BinaryField::Arrays<u32>;
template struct BinaryField::Arrays<u64>;
template struct BinaryField::Arrays<u128>;

#define ARGAND_SINGLE_ELEMENTS(Word)                    \
  Word BinaryField::multiply(Word x, Word y) const {    \
    multiply(only(x), only(y), only(x));                \
    return x;                                           \
  }                                                     \
  Word BinaryField::power(Word x, u64 exponent) const { \
    power(only(x), exponent, only(x));                  \
    return x;                                           \
  }                                                     \
  Word BinaryField::inverse(Word x) const {             \
    inverse(only(x), only(x));                          \
    return x;                                           \
  }                                                     \
  Word BinaryField::divide(Word x, Word y) const {      \
    divide(only(x), only(y), only(x));                  \
    return x;                                           \
  }
ARGAND_SINGLE_ELEMENTS(u64)
ARGAND_SINGLE_ELEMENTS(u128)

}  // namespace argand
