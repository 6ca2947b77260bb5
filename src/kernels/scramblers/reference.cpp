#include "kernels/scramblers/table.hpp"

namespace argand {
namespace {

void add_delayed_bytes(std::size_t n, const u8* x, const u8* source, std::span<const u16> delays,
                       BitOrder order, u8* out) {
  for (std::size_t i = 0; i < n; ++i) {
    unsigned sum = x[i];
    for (const u16 delay : delays) {
      const unsigned later = *(source + i - delay / 8), earlier = *(source + i - delay / 8 - 1);
      sum ^= order == BitOrder::msb_first ? (earlier << 8 | later) >> delay % 8
                                          : (later << 8 | earlier) >> (8 - delay % 8);
    }
    out[i] = static_cast<u8>(sum);
  }
}

}  // namespace

constinit const ScramblersTable ScramblersTable::kScalar{add_delayed_bytes};

}  // namespace argand
