// The irregular bit kernels against oracles that work one bit at a time.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "argand/argand.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"
#include "conformance/judge.hpp"
#include "core/operands.hpp"

namespace argand::conformance {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr BitOrder kOrders[] = {BitOrder::msb_first, BitOrder::lsb_first};

void require_at(bool holds, const std::string& what, std::size_t n) {
  if (!holds) throw Violation(what + " is wrong at length " + std::to_string(n));
}

std::vector<std::size_t> lengths(std::size_t every_up_to, std::initializer_list<std::size_t> long_ones) {
  std::vector<std::size_t> all(every_up_to + 1);
  std::iota(all.begin(), all.end(), 0);
  all.insert(all.end(), long_ones);
  return all;
}

void randomize(std::span<u8> bytes, std::mt19937_64& random) {
  for (u8& byte : bytes) byte = static_cast<u8>(random());
}

Wide low_bits(int count) { return ~Wide{0} >> (128 - count); }

unsigned bit_at(std::span<const u8> bytes, std::size_t i, BitOrder order) {
  return (order == BitOrder::lsb_first ? bytes[i / 8] >> i % 8 : bytes[i / 8] << i % 8 >> 7) & 1;
}

template <class Word>
Wide wide(Word word) {
  Wide value = 0;
  std::memcpy(&value, &word, sizeof word);
  return value;
}

template <class Word>
Word narrow(Wide value) {
  Word word;
  std::memcpy(&word, &value, sizeof word);
  return word;
}

Wide slow_product(const BinaryField& field, Wide x, Wide y) {
  const Wide top = Wide{1} << (field.degree() - 1);
  Wide product = 0;
  for (; y != 0; y >>= 1) {
    if ((y & 1) != 0) product ^= x;
    x = (x & top) != 0 ? (x ^ top) << 1 ^ wide(field.lower_terms()) : x << 1;
  }
  return product;
}

template <class Word>
class FieldChecker {
 public:
  static constexpr std::size_t kLongest = 8192 / sizeof(Word) + 301;

  void check(const BinaryField& field, std::size_t n, bool at_end) {
    const auto x = elements(0, field, n, at_end);
    const auto y = elements(1, field, n, at_end);
    const auto out = elements(2, field, n, at_end);
    const auto times = [&](Wide a, Wide b) { return slow_product(field, a, b); };
    const auto expect = [&](const char* operation, auto holds) {
      bool all = true;
      for (std::size_t i = 0; i < n; ++i) all = all && holds(wide(x[i]), wide(y[i]), wide(out[i]));
      require_at(all,
                 std::string(operation) + " of degree " + std::to_string(field.degree()) + " in " +
                     std::to_string(8 * sizeof(Word)) + "-bit words",
                 n);
    };
    const auto in_place_of = [&](std::span<Word> input) {
      return std::copy(input.begin(), input.end(), out.begin()), out;
    };

    field.multiply(x, y, out);
    expect("multiply", [&](Wide a, Wide b, Wide got) { return got == times(a, b); });
    field.square(in_place_of(x), out);
    expect("square", [&](Wide a, Wide /*b*/, Wide got) { return got == times(a, a); });
    field.power(in_place_of(x), 5, out);
    expect("power",
           [&](Wide a, Wide /*b*/, Wide got) { return got == times(times(times(a, a), times(a, a)), a); });
    const Word factor = element(field);
    field.multiply_accumulate(x, factor, in_place_of(y));
    expect("multiply_accumulate",
           [&](Wide a, Wide b, Wide got) { return got == (b ^ times(a, wide(factor))); });
    if (!field.is_irreducible()) return;
    field.inverse(x, out);
    expect("inverse", [&](Wide a, Wide /*b*/, Wide got) { return a == 0 ? got == 0 : times(a, got) == 1; });
    field.divide(x, in_place_of(y), out);
    expect("divide", [&](Wide a, Wide b, Wide got) { return b == 0 ? got == 0 : times(b, got) == a; });
  }

  /// A field of this degree, and whatever ring a random polynomial makes.
  void check_degree(int degree) {
    BinaryField field(degree, narrow<u128>(random_bits(degree)));
    check(field, 67, true);
    // Sparse polynomials would leave much of the reduction untested.
    for (int tries = 0; !field.is_irreducible(); ++tries) {
      require_at(tries < 100 * degree, "is_irreducible", 0);
      field = BinaryField(degree, narrow<u128>(random_bits(degree) | 1));
    }
    check(field, 67, false);
    if (degree != 8 * sizeof(Word)) return;
    for (const std::size_t n : lengths(sizeof(Word) > 4 ? 40 : 130, {kLongest})) check(field, n, n % 4 != 2);
  }

 private:
  Wide random_bits(int count) { return (Wide{random_()} << 64 | random_()) & low_bits(count); }

  Word element(const BinaryField& field) {
    const u64 kind = random_() % 16;
    return narrow<Word>(kind < 2 ? kind : kind == 2 ? low_bits(field.degree()) : random_bits(field.degree()));
  }

  std::span<Word> elements(std::size_t which, const BinaryField& field, std::size_t n, bool at_end) {
    const auto array = memory_[which].template array<Word>(n, at_end);
    for (Word& word : array) word = element(field);
    return array;
  }

  static constexpr std::size_t kBytes = kLongest * sizeof(Word);
  GuardedMemory memory_[3]{GuardedMemory(kBytes), GuardedMemory(kBytes), GuardedMemory(kBytes)};
  std::mt19937_64 random_{1};
};

template <class Word>
void check_every_degree(int least = 1) {
  FieldChecker<Word> checker;
  for (int degree = least; degree <= static_cast<int>(8 * sizeof(Word)); ++degree) checker.check_degree(degree);
}

u64 slow_crc(const CrcParameters& crc, std::span<const u8> bytes) {
  u64 state = crc.initial;
  for (std::size_t i = 0; i < 8 * bytes.size(); ++i) {
    const u64 feedback =
        state >> (crc.width - 1) ^ bit_at(bytes, i, crc.reflect_in ? BitOrder::lsb_first : BitOrder::msb_first);
    state = (state << 1 ^ feedback * crc.polynomial) & static_cast<u64>(low_bits(crc.width));
  }
  u64 reflected = 0;
  for (int i = 0; i < crc.width; ++i) reflected = reflected << 1 | (state >> i & 1);
  return (crc.reflect_out ? reflected : state) ^ crc.final_xor;
}

}  // namespace

void check_bit_packing() {
  constexpr std::size_t kLong = 140'005;
  const GuardedMemory loose_memory(kLong);
  const GuardedMemory packed_memory(kLong / 8 + 1);
  std::mt19937_64 random(1);
  for (const std::size_t n : lengths(300, {kLong})) {
    for (const int variant : {0, 1, 2, 3}) {
      const BitOrder order = kOrders[variant % 2];
      const auto loose = loose_memory.array<u8>(n, variant < 2);
      const auto packed = packed_memory.array<u8>((n + 7) / 8, variant < 2);
      for (u8& byte : loose) byte = static_cast<u8>(random() % 2 << random() % 8);
      pack_bits(loose, packed, order, {.threads = 2});
      bool right = true;
      for (std::size_t i = 0; i < 8 * packed.size(); ++i)
        right = right && bit_at(packed, i, order) == (i < n && loose[i] != 0 ? 1 : 0);
      require_at(right, "pack_bits", n);

      randomize(packed, random);
      unpack_bits(packed, loose, order, {.threads = 2});
      for (std::size_t i = 0; i < n; ++i) right = right && loose[i] == bit_at(packed, i, order);
      require_at(right, "unpack_bits", n);
    }
  }
}

void check_sync_search() {
  const GuardedMemory memory(1000);
  std::mt19937_64 random(1);
  for (int length = 1; length <= 64; ++length) {
    for (const std::size_t n : lengths(10, {17 + random() % 130, 333})) {
      const BitOrder order = kOrders[random() % 2];
      const auto bytes = memory.array<u8>(n, n % 4 != 2);
      randomize(bytes, random);
      std::vector<u64> windows;
      u64 window = 0;
      for (std::size_t i = 0; i < 8 * n; ++i) {
        window = (window << 1 | bit_at(bytes, i, order)) & static_cast<u64>(low_bits(length));
        if (static_cast<int>(i) >= length - 1) windows.push_back(window);
      }
      // The word is the stream's last or a random window of it, so that there is always something to find.
      const SyncWord word{windows.empty() ? 1
                          : n % 2 == 0    ? windows.back()
                                          : windows[random() % windows.size()],
                          length};
      for (const int max_errors : {0, length / 3, 300}) {
        std::vector<SyncMatch> expected;
        for (std::size_t i = 0; i < windows.size(); ++i) {
          const int errors = std::popcount(windows[i] ^ word.bits);
          if (errors <= max_errors) expected.push_back({i, errors});
        }
        require_at(find_sync_word(bytes, word, max_errors, order) == expected,
                   "a word of " + std::to_string(length) + " bits", n);
      }
    }
  }
}

void check_binary_fields() {
  check_every_degree<u8>();
  check_every_degree<u16>();
  check_every_degree<u32>();
  check_every_degree<u64>();
  check_every_degree<u128>(128);
}

void check_crcs() {
  constexpr std::size_t kLong = 1531;
  const GuardedMemory memory(kLong);
  std::mt19937_64 random(1);
  for (int variant = 0; variant < 4 * 64; ++variant) {
    const int width = variant / 4 + 1;
    const auto value = [&] { return random() >> (64 - width); };
    const CrcParameters parameters{width, value(), value(), (variant & 1) != 0, (variant & 2) != 0, value()};
    const std::string name = "a CRC of " + std::to_string(width) + " bits";
    Crc crc(parameters);
    for (const std::size_t n : lengths(width == 32 ? 600 : 9, {random() % 600, kLong})) {
      const auto bytes = memory.array<u8>(n, n % 4 != 2);
      randomize(bytes, random);
      const u64 expected = slow_crc(parameters, bytes);
      require_at(crc.compute(bytes) == expected, name, n);

      const auto first = bytes.first(random() % (n + 1));
      const auto second = bytes.subspan(first.size());
      crc.reset();
      crc.update(first);
      require_at(crc.combine(crc.value(), crc.compute(second), second.size()) == expected, "combining " + name,
                 n);
      crc.update(second);
      require_at(crc.value() == expected, "streaming " + name, n);
    }
  }
}

}  // namespace argand::conformance
