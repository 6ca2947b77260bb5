// Scramblers against a register that takes one bit at a time.
#include <algorithm>

#include "argand/scramblers.hpp"
#include "argand/word.hpp"
#include "conformance/bit_oracles.hpp"
#include "conformance/guarded_memory.hpp"
#include "conformance/irregular.hpp"

namespace argand::conformance {
namespace register_checks {

template <class Processor>
void check_processor(const char* name, u64 polynomial, BitOrder order, std::size_t n, std::mt19937_64& random) {
  const u64 all = std::bit_floor(polynomial) - 1;
  u64 state = (random() & all) | 1;
  Processor processor(polynomial, state, order);
  const GuardedMemory first(n + 1), second(n + 1);
  const auto x = first.array<u8>(n, n % 4 != 2), out = n % 3 == 0 ? x : second.array<u8>(n, n % 4 != 2);
  randomize(x, random);
  std::vector<u8> expected(n);
  for (std::size_t t = 0; t < 8 * n; ++t) {
    const unsigned in = bit_at(x, t, order), feedback = static_cast<unsigned>(parity(state & polynomial >> 1));
    const unsigned kept = std::is_same_v<Processor, Lfsr>        ? feedback
                          : std::is_same_v<Processor, Scrambler> ? in ^ feedback
                                                                 : in;
    state = (state << 1 | kept) & all;
    expected[t / 8] |= static_cast<u8>((in ^ feedback) << (order == BitOrder::lsb_first ? t % 8 : 7 - t % 8));
  }
  const std::size_t cut = random() % (std::min<std::size_t>(n, 700) + 1);
  processor.process(x.first(cut), out.first(cut));
  processor.process(x.subspan(cut), out.subspan(cut));
  const std::string what = name + (" of degree " + std::to_string(ilog2(polynomial)));
  require_at(std::ranges::equal(out, expected) && processor.state() == state, what, n);
  if constexpr (std::is_same_v<Processor, Lfsr>) {
    processor.reset();
    processor.jump(3);
    processor.jump(n == 0 ? 0 : 8 * n - 3);
    require_at(n == 0 || processor.state() == state, "a jump of " + what, n);
  }
}

void check() {
  std::mt19937_64 random(1);
  for (int degree = 1; degree < 64; ++degree) {
    const u64 top = u64{1} << degree;
    const u64 polynomial = top | 1 | (degree % 2 == 0 ? random() % top : u64{1} << random() % degree);
    for (const BitOrder order : kOrders) {
      for (const std::size_t n :
           lengths(degree == 7 ? 130 : 1, {random() % 600, degree % 20 == 3 ? 21000U : 70U})) {
        check_processor<Lfsr>("an LFSR", polynomial, order, n, random);
        check_processor<Scrambler>("a scrambler", polynomial, order, n, random);
        check_processor<Descrambler>("a descrambler", polynomial, order, n, random);
      }
    }
  }
}

}  // namespace register_checks

std::vector<IrregularKernel> scramblers_checks() {
  return {{"Lfsr", "sequences with jump-ahead, and additive and self-synchronising scramblers", "scramblers.md",
           register_checks::check}};
}

}  // namespace argand::conformance
