// Words against the roots that define them, and decoding against seeded errors up to and past the limit.
#include <algorithm>
#include <bit>
#include <utility>

#include "argand/reed_solomon.hpp"
#include "conformance/bit_oracles.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace codeword_checks {

u8 slow_times(const ReedSolomon& code, unsigned x, unsigned y) {
  unsigned product = 0;
  for (; y != 0; y >>= 1, x = std::min(x << 1, x << 1 ^ code.field())) product ^= (y & 1) * x;
  return static_cast<u8>(product);
}

bool has_every_root(const ReedSolomon& code, std::span<const u8> frame) {
  u8 root = 1;
  for (std::size_t i = 0; i < code.first_root() + code.n() - code.k(); ++i) {
    u8 value = 0;
    for (std::size_t j = 0; i >= code.first_root() && j < code.n(); ++j)
      value = slow_times(code, value, root) ^ frame[j * code.interleave()];
    if (value != 0) return false;
    for (unsigned j = 0; j < code.root_step(); ++j) root = slow_times(code, root, 2);
  }
  return true;
}

void check_code(const ReedSolomon& code, std::size_t frames, bool with_erasures, std::mt19937_64& random) {
  const std::size_t n = code.n(), k = code.k(), depth = code.interleave(), parity = n - k;
  const std::string name = "RS(" + std::to_string(n) + ", " + std::to_string(k) + ")";
  const unsigned elements = std::bit_floor(code.field());
  const GuardedMemory first(frames * depth * n + 1), second(frames * depth * k + 1);
  const auto words = first.array<u8>(frames * depth * n, frames % 4 != 2);
  const auto data = second.array<u8>(frames * depth * k, frames % 4 != 2);
  for (u8& symbol : data) symbol = static_cast<u8>(random() % elements);
  code.encode(data, words);
  const std::vector<u8> sent(words.begin(), words.end());
  const auto place = [&](std::size_t word, std::size_t position, std::size_t length) {
    return (word / depth * length + position) * depth + word % depth;
  };
  if (frames > 0 && code.basis() == ReedSolomon::Basis::conventional)
    require_at(has_every_root(code, words.subspan(place(frames * depth - 1, 0, n))), "a word of " + name,
               frames);

  std::vector<u8> erasures(words.size());
  std::vector<std::size_t> positions(n), damage(frames * depth);
  std::iota(positions.begin(), positions.end(), 0);
  for (std::size_t word = 0; word < damage.size(); ++word) {
    const std::size_t erased = with_erasures && word % 3 != 1 ? std::min(random() % (parity + 2), n) : 0;
    const std::size_t limit = (parity - std::min(erased, parity)) / 2;
    const std::size_t errors =
        std::min(word % 2 == 0 ? limit + word / 2 % 2 : random() % (limit + 1), n - erased);
    damage[word] = 2 * errors + erased;
    std::shuffle(positions.begin(), positions.end(), random);
    for (std::size_t i = 0; i < erased + errors; ++i) {
      erasures[place(word, positions[i], n)] = i < erased ? static_cast<u8>(1 + random() % 255) : 0;
      words[place(word, positions[i], n)] ^=
          static_cast<u8>(i < erased ? random() % elements : 1 + random() % (elements - 1));
    }
  }
  std::vector<std::int32_t> corrected(damage.size());
  const std::size_t failures =
      code.decode(words, data, corrected, std::span(erasures).first(with_erasures ? erasures.size() : 0));
  require_at(std::cmp_equal(failures, std::ranges::count(corrected, -1)), "the count of failures", frames);

  std::vector<u8> decoded(words.size());
  code.encode(data, decoded);
  for (std::size_t word = 0; word < damage.size(); ++word) {
    bool is_sent = true, is_untouched = true;
    std::size_t changed = 0, distance = 0;
    for (std::size_t position = 0; position < n; ++position) {
      const std::size_t i = place(word, position, n);
      is_sent = is_sent && decoded[i] == sent[i];
      is_untouched = is_untouched && (position >= k || decoded[i] == words[i]);
      changed += decoded[i] != words[i];
      distance += erasures[i] != 0 ? 1 : decoded[i] != words[i] ? 2 : 0;
    }
    // Past the limit, a word either fails or becomes another that is within reach.
    const bool is_right = corrected[word] == -1 ? is_untouched && damage[word] > parity
                                                : std::cmp_equal(corrected[word], changed) &&
                                                      distance <= parity && (is_sent || damage[word] > parity);
    require_at(is_right, "decoding word " + std::to_string(word) + " of " + name, frames);
  }
}

void check() {
  std::mt19937_64 random(1);
  for (const std::size_t frames : {0, 1, 2, 15, 17, 33, 70, 150}) {
    check_code({3, 1, 0x7}, frames, true, random);
    check_code({15, 10, 0x13, 1, 2, 3}, frames, frames % 2 == 0, random);
    check_code({40, 21, 0x43, 60, 5, 2}, frames, frames % 2 == 1, random);
  }
  check_code(ReedSolomon::dvb(), 100, false, random);
  check_code(ReedSolomon::ccsds(5), 17, true, random);
  check_code(ReedSolomon::ccsds(1, 8, 100, ReedSolomon::Basis::conventional), 3, true, random);
  check_code(ReedSolomon::ccsds(2), 4, true, random);
  check_code({255, 3}, 12, true, random);
  check_code({255, 254}, 20, true, random);
  check_code({255, 1}, 5, true, random);
}

}  // namespace codeword_checks

std::vector<IrregularKernel> reed_solomon_checks() {
  return {{"ReedSolomon", "encoding, and decoding with errors and erasures", "reed-solomon.md",
           codeword_checks::check}};
}

}  // namespace argand::conformance
