extern "C" {
#include <gf_complete.h>
}
#include <isa-l/crc.h>
#include <isa-l/erasure_code.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bit_loops.hpp"
#include "comparison.hpp"
#include "intel.hpp"

namespace argand::bench {
namespace {

void require_agreement(bool agree) {
  if (!agree) throw std::logic_error("a peer computes something else");
}

void compare_field_multiply(Report& report) {
  constexpr std::size_t n = 2048;
  constexpr u64 kPolynomial = 0x100400007;
  Arena arena;
  const auto x = arena.random<u32>(n);
  const auto y = arena.random<u32>(n);
  const auto out = arena.random<u32>(n);
  const BinaryField field(kPolynomial);
  std::vector<u32> expected(n);
  field.multiply(x, y, expected);
  const auto checked = [&](const Timed& peer) {
    std::fill(out.begin(), out.end(), 0);
    peer(1);
    require_agreement(std::equal(out.begin(), out.end(), expected.begin()));
    return peer;
  };

  struct Method {
    const char* name;
    int kind;
    int split;
    gf_t state{};
  };
  std::array<Method, 4> methods{{{"default", GF_MULT_DEFAULT, 0},
                                 {"CARRY_FREE", GF_MULT_CARRY_FREE, 0},
                                 {"CARRY_FREE_GK", GF_MULT_CARRY_FREE_GK, 0},
                                 {"SPLIT 8 8", GF_MULT_SPLIT_TABLE, 8}}};
  std::vector<Rival> peers;
  for (Method& method : methods) {
    gf_t* gf = &method.state;
    if (gf_init_hard(gf, 32, method.kind, GF_REGION_DEFAULT, GF_DIVIDE_DEFAULT, kPolynomial, method.split,
                     method.split, nullptr, nullptr) == 0)
      continue;
    peers.push_back({std::string("gf-complete ") + method.name, checked(timed([=] {
                       for (std::size_t i = 0; i < n; ++i) out[i] = gf->multiply.w32(gf, x[i], y[i]);
                     }))});
  }
  const auto ours = OURS(field.multiply(x, y, out));
  const auto limit = carryless_products(5 * n / 2);
  report.row("GF(2^32) multiply", n, ours, peers, limit, 4.5);
  report.row("GF(2^32) multiply", n, ours,
             {{"clz-driven bit loop", checked(OURS(field_multiply_loop(x, y, kPolynomial, out)))}}, limit, 20);
  for (Method& method : methods) {
    if (method.state.scratch != nullptr) gf_free(&method.state, 1);
  }
}

void compare_ilog2(Report& report) {
  constexpr std::size_t n = 2048;
  Arena arena;
  const auto x = arena.random<u32>(n);
  const auto out = arena.random<std::int32_t>(n);
  report.row("ilog2 u32", n, OURS(ilog2(x, out)), {{"loop over std::countl_zero", OURS(ilog2_loop(x, out))}},
             traffic(x, {}, out), 3);
}

void compare_regions(Report& report, int n) {
  Arena arena;
  const auto x = arena.random<u8>(static_cast<std::size_t>(n));
  const auto total = arena.random<u8>(x.size());
  const BinaryField field(0x11D);
  u8 factor = 0x8E;
  u8* const tables = arena.random<u8>(64).data();
  ec_init_tables(1, 1, &factor, tables);
  report.row("GF(2^8) multiply_accumulate", x.size(), OURS(field.multiply_accumulate(x, factor, total)),
             {{"ISA-L gf_vect_mad", OURS(gf_vect_mad(n, 1, 0, tables, x.data(), total.data()))}},
             traffic(x, total, total), 1);
}

void compare_crcs(Report& report, std::size_t n) {
  Arena arena;
  const auto x = arena.random<u8>(n);
  const auto ours = [=](const Crc& crc) { return OURS(keep(crc.compute(x))); };
  const Crc crc32("CRC-32");
  require_agreement(crc32.compute(x) == crc32_gzip_refl(0, x.data(), n));
  const auto limit = carryless_products(n / 8);
  report.row("CRC-32", n, ours(crc32),
             {{"ISA-L crc32_gzip_refl", OURS(keep(crc32_gzip_refl(0, x.data(), n)))},
              intel("ippsCRC32_8u", x.data(), static_cast<int>(n), arena.random<u32>(1).data())},
             limit, 1);
  for (const char* name :
       {"CRC-5/USB", "CRC-12/UMTS", "CRC-24/LTE-A", "CRC-32C", "CRC-64/ECMA-182", "CRC-64/NVME"}) {
    report.row(name, n, ours(Crc(name)), {{"Argand's CRC-32", ours(crc32)}}, limit, 0.8);
  }
}

}  // namespace

void compare_bit_kernels(Report& report) {
  report.section(
      "Bits and binary polynomials",
      "for GF(2^32) and CRCs, their carry-less multiplications alone; otherwise, the loads and stores alone");
  compare_field_multiply(report);
  compare_ilog2(report);
  for (const int n : {1024, 8192, 65536}) compare_regions(report, n);
  for (const std::size_t n : {1024, 16384}) compare_crcs(report, n);
}

}  // namespace argand::bench
