// argand-code-peers [FILTER]: long polynomials and error-correcting codes beside their peers, as rows of CSV.
extern "C" {
// By its path, since conda-forge's libcorrect has a header of the same name.
#include ARGAND_FEC_HEADER
}
#include <gf2x.h>
#include <isa-l/erasure_code.h>
#include <volk/constants.h>
#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "comparison.hpp"

namespace argand::bench {
namespace {

void compare_long_products(Report& report, std::size_t n) {
  Arena arena;
  const auto a = arena.random<u64>(n), b = arena.random<u64>(n), out = arena.random<u64>(2 * n);
  u64* const stack = arena.random<u64>(static_cast<std::size_t>(gf2x_toomspace(static_cast<long>(n)))).data();
  gf2x_mul_pool_t kept;
  gf2x_mul_pool_init(kept);
  auto* const pool = &kept[0];
  std::vector<u64> expected(out.size());
  gf2x_mul(expected.data(), a.data(), n, b.data(), n);
  polynomial_multiply(a, b, out);
  require_agreement("gf2x", std::ranges::equal(out, expected));
  report.row("polynomial_multiply", n, OURS(polynomial_multiply(a, b, out)),
             {{"gf2x gf2x_mul_r", OURS(gf2x_mul_r(out.data(), a.data(), n, b.data(), n, pool))},
              {"gf2x gf2x_mul_toom",
               OURS(gf2x_mul_toom(out.data(), a.data(), b.data(), static_cast<long>(n), stack))}},
             {});
  if (n <= 17) {
    constexpr std::size_t kBatch = 51;
    const auto x = arena.random<u64>(kBatch * n), y = arena.random<u64>(kBatch * n),
               all = arena.random<u64>(2 * kBatch * n);
    const auto each = [=](auto multiply) {
      return OURS(for (std::size_t i = 0; i < kBatch; ++i) multiply(&all[2 * i * n], &x[i * n], &y[i * n]));
    };
    report.row("polynomial_multiply, batch of 51", n, OURS(polynomial_multiply(x, y, all, kBatch)),
               {{"gf2x gf2x_mul_r",
                 each([=](u64* to, u64* first, u64* second) { gf2x_mul_r(to, first, n, second, n, pool); })},
                {"gf2x gf2x_mul_toom", each([=](u64* to, u64* first, u64* second) {
                   gf2x_mul_toom(to, first, second, static_cast<long>(n), stack);
                 })}},
               {});
  }
  gf2x_mul_pool_clear(kept);
}

/// ISA-L's inverse matrix and tables are made beforehand, except in the row where the losses keep changing.
void compare_erasure_codes(Report& report, std::size_t bytes) {
  constexpr int kData = 10, kParity = 4;
  Arena arena;
  const auto shards = arena.random<u8>((kData + kParity) * bytes);
  const ErasureCode code(kData, kParity);
  const auto row = [&](const char* name, const Timed& ours, u8* coefficients, std::vector<u8*> sources,
                       std::vector<u8*> outputs) {
    u8* const tables = arena.random<u8>(std::size_t{32} * kData * kParity).data();
    ec_init_tables(kData, kParity, coefficients, tables);
    const Timed peer = timed([=, in = sources.data(), out = outputs.data()] {
      ec_encode_data(static_cast<int>(bytes), kData, kParity, tables, in, out);
    });
    ours(1);
    const std::vector<u8> expected(shards.begin(), shards.end());
    for (u8* const output : outputs) std::fill_n(output, bytes, 0);
    peer(1);
    require_agreement("ISA-L", std::ranges::equal(shards, expected));
    report.row(name, bytes, ours, {{"ISA-L ec_encode_data", peer}}, {});
  };
  const auto starts = [&](const std::vector<std::size_t>& numbers) {
    std::vector<u8*> pointers(numbers.size());
    std::ranges::transform(numbers, pointers.begin(),
                           [&](std::size_t shard) { return &shards[shard * bytes]; });
    return pointers;
  };

  u8 matrix[kData + kParity][kData];
  gf_gen_cauchy1_matrix(matrix[0], kData + kParity, kData);
  row("ErasureCode 10+4 encode", OURS(code.encode(shards.first(kData * bytes), shards.subspan(kData * bytes))),
      matrix[kData], starts({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}), starts({10, 11, 12, 13}));

  const std::vector<std::size_t> missing{1, 4, 5, 8}, left{0, 2, 3, 6, 7, 9, 10, 11, 12, 13};
  u8 weights[kParity][kData];
  const auto find_weights = [&](const std::vector<std::size_t>& lost, const std::vector<std::size_t>& kept) {
    u8 of_kept[kData][kData], inverse[kData][kData];
    for (std::size_t i = 0; i < kData; ++i) std::copy_n(matrix[kept[i]], kData, of_kept[i]);
    gf_invert_matrix(of_kept[0], inverse[0], kData);
    for (std::size_t i = 0; i < kParity; ++i) std::copy_n(inverse[lost[i]], kData, weights[i]);
  };
  find_weights(missing, left);
  row("ErasureCode 10+4 recover 4", OURS(code.recover(shards, missing)), weights[0], starts(left),
      starts(missing));

  const std::array losses{missing, std::vector<std::size_t>{0, 2, 3, 9}};
  const std::array survivors{left, std::vector<std::size_t>{1, 4, 5, 6, 7, 8, 10, 11, 12, 13}};
  std::array sources{starts(survivors[0]), starts(survivors[1])}, outputs{starts(losses[0]), starts(losses[1])};
  u8* const tables = arena.random<u8>(std::size_t{32} * kData * kParity).data();
  std::size_t turn = 0;
  report.row("ErasureCode 10+4 recover 4, new losses", bytes,
             timed([&] { code.recover(shards, losses[turn ^= 1]); }),
             {{"ISA-L gf_invert_matrix and ec_encode_data", timed([&] {
                 turn ^= 1;
                 find_weights(losses[turn], survivors[turn]);
                 ec_init_tables(kData, kParity, weights[0], tables);
                 ec_encode_data(static_cast<int>(bytes), kData, kParity, tables, sources[turn].data(),
                                outputs[turn].data());
               })}},
             {});
}

/// libfec's calls for one code. It corrects a word in place, so each call gets a copy.
struct FecCalls {
  std::string name;
  std::function<void(u8* data, u8* parity)> encode;
  std::function<int(u8* word)> decode;
};

void compare_reed_solomon(Report& report, const std::string& name, const ReedSolomon& code, const FecCalls& fec,
                          std::size_t count) {
  const std::size_t n = code.n(), k = code.k(), most_errors = (n - k) / 2;
  Arena arena;
  const auto data = arena.random<u8>(count * k), words = arena.random<u8>(count * n),
             copy = arena.random<u8>(n);
  const auto corrected = arena.random<std::int32_t>(count);
  code.encode(data, words);
  report.row(name + " encode", count, OURS(code.encode(data, words)),
             {{"libfec encode_" + fec.name,
               OURS(for (std::size_t i = 0; i < count; ++i) fec.encode(&words[i * n], &words[i * n + k]))}},
             {});
  std::mt19937 random(1);
  std::vector<std::size_t> positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  for (const std::size_t errors : {std::size_t{0}, most_errors}) {
    for (std::size_t i = 0; i < count; ++i) {
      std::shuffle(positions.begin(), positions.end(), random);
      for (std::size_t e = 0; e < errors; ++e)
        words[i * n + positions[e]] ^= static_cast<u8>(1 + random() % 255);
    }
    const auto by_peer = [=](std::size_t i) {
      std::copy_n(&words[i * n], n, copy.data());
      return fec.decode(copy.data());
    };
    code.decode(words, data, corrected);
    for (std::size_t i = 0; i < count; ++i)
      require_agreement(
          "libfec", by_peer(i) == corrected[i] && std::ranges::equal(copy.first(k), data.subspan(i * k, k)));
    report.row(name + (errors == 0 ? " decode, clean" : " decode, " + std::to_string(errors) + " errors"),
               count, OURS(code.decode(words, data, corrected)),
               {{"libfec decode_" + fec.name, OURS(for (std::size_t i = 0; i < count; ++i) keep(by_peer(i)))}},
               {});
  }
}

void compare_reed_solomon_codes(Report& report, std::size_t count) {
  compare_reed_solomon(report, "ReedSolomon CCSDS", ReedSolomon::ccsds(),
                       {"rs_ccsds", [](u8* data, u8* parity) { encode_rs_ccsds(data, parity, 0); },
                        [](u8* word) { return decode_rs_ccsds(word, nullptr, 0, 0); }},
                       count);
  const std::shared_ptr<void> dvb(init_rs_char(8, 0x11D, 0, 1, 16, 51), free_rs_char);
  compare_reed_solomon(report, "ReedSolomon DVB", ReedSolomon::dvb(),
                       {"rs_char", [=](u8* data, u8* parity) { encode_rs_char(dvb.get(), data, parity); },
                        [=](u8* word) { return decode_rs_char(dvb.get(), word, nullptr, 0); }},
                       count);
}

/// VOLK's kernel makes only the decisions, so it gets a traceback like Argand's.
class VolkViterbi {
 public:
  VolkViterbi(Arena& arena, std::size_t bits)
      : metrics_(arena.random<u8>(128)),
        branches_(arena.random<u8>(64)),
        decisions_(arena.random<u64>(bits + 6)) {
    for (unsigned i = 0; i < 64; ++i)
      branches_[i] = static_cast<u8>(255 * parity(2 * (i % 32) & (i < 32 ? 79U : 109U)));
  }

  void decode(std::span<u8> symbols, std::span<u8> bits) const {
    std::fill(metrics_.begin(), metrics_.end(), 63);
    metrics_[0] = 0;
    volk_8u_x4_conv_k7_r2_8u(&metrics_[64], metrics_.data(), symbols.data(),
                             reinterpret_cast<u8*>(decisions_.data()), static_cast<unsigned>(bits.size()), 6,
                             branches_.data());
    u64 state = 0;
    for (std::size_t step = decisions_.size(); step-- > 6;) {
      state = state >> 1 | (std::rotr(std::rotl(decisions_[step], 5), static_cast<int>(state)) & 32);
      bits[step - 6] = state >> 5 & 1;
    }
  }

 private:
  std::span<u8> metrics_, branches_;
  std::span<u64> decisions_;
};

void compare_viterbi(Report& report, std::size_t n) {
  constexpr double kEbN0Db = 3, kAmplitude = 32;
  if (!report.wants("Viterbi K=7 block") && !report.wants("Viterbi K=7 stream")) return;
  const ConvolutionalCode code(7, {0171, 0133});
  Arena arena;
  const auto sent = arena.random<u8>(n), bits = arena.random<u8>(n + 4096), packed = arena.random<u8>(n / 8);
  const auto offset_binary = arena.random<u8>(code.encoded_size(n));
  const auto soft = arena.random<i8>(offset_binary.size());
  for (u8& bit : sent) bit &= 1;
  code.encode(sent, offset_binary);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, std::pow(10, -kEbN0Db / 20));
  for (std::size_t i = 0; i < soft.size(); ++i) {
    soft[i] = static_cast<i8>(
        std::clamp(std::lround(kAmplitude * (2 * offset_binary[i] - 1 + noise(random))), -127L, 127L));
    offset_binary[i] = static_cast<u8>(soft[i] + 128);
  }

  int polynomials[2] = {V27POLYB, V27POLYA};
  set_viterbi27_polynomial(polynomials);
  const std::shared_ptr<void> fec(create_viterbi27(static_cast<int>(n)), delete_viterbi27);
  const VolkViterbi volk(arena, n);
  const Timed ours = OURS(code.decode(soft, bits.first(n)));
  const std::vector<Rival> peers{
      {"VOLK 8u_x4_conv_k7_r2_8u and a traceback", OURS(volk.decode(offset_binary, bits.first(n)))},
      {"libfec viterbi27", timed([=] {
         init_viterbi27(fec.get(), 0);
         update_viterbi27_blk(fec.get(), offset_binary.data(), static_cast<int>(n + 6));
         chainback_viterbi27(fec.get(), packed.data(), static_cast<unsigned>(n), 0);
       })}};
  const Timed stream = timed([=, decoder = ViterbiDecoder(code)]() mutable {
    decoder.flush(bits.subspan(decoder.process(soft, bits)), true);
  });
  const auto errors_of = [&](const Timed& decode) {
    decode(1);
    return hamming_distance(sent, bits.first(n));
  };
  const u64 by_block = errors_of(ours), by_stream = errors_of(stream), by_volk = errors_of(peers[0].run);
  peers[1].run(1);
  unpack_bits(packed, bits.first(n));
  const u64 by_fec = hamming_distance(sent, bits.first(n));
  std::fprintf(stderr, "Errors in %zu bits at %g dB: block %lu, stream %lu, VOLK %lu, libfec %lu\n", n, kEbN0Db,
               by_block, by_stream, by_volk, by_fec);
  require_agreement("VOLK or libfec", std::max(by_volk, by_fec) <= 2 * by_block + 20);
  report.row("Viterbi K=7 block", n, ours, peers, {});
  report.row("Viterbi K=7 stream", n, stream, peers, {});
}

/// decode_ccsds.cpp's receiver, with no interleaving, at an Eb/N0 near 3 dB.
void compare_ccsds_receivers(Report& report) {
  constexpr std::size_t kFrames = 200, kFrameBytes = 4 + 255, kBits = 8 * kFrames * kFrameBytes;
  constexpr SyncWord kMarker{0x1ACFFC1D, 32};
  if (!report.wants("CCSDS receiver")) return;
  const ConvolutionalCode inner(7, {0171, 0133});
  const ReedSolomon outer = ReedSolomon::ccsds();
  Arena arena;
  const auto sent = arena.random<u8>(kFrames * 223), data = arena.random<u8>(sent.size());
  const auto packed = arena.random<u8>(kBits / 8), bits = arena.random<u8>(kBits);
  const auto words = arena.random<u8>(kFrames * 255), sequence = arena.random<u8>(255);
  const auto offset_binary = arena.random<u8>(inner.encoded_size(kBits));
  const auto soft = arena.random<i8>(offset_binary.size());
  const auto corrected = arena.random<std::int32_t>(kFrames);
  Lfsr::ccsds().generate(sequence);
  outer.encode(sent, words);
  for (std::size_t i = 0; i < kFrames; ++i) {
    std::ranges::copy(std::array<u8, 4>{0x1A, 0xCF, 0xFC, 0x1D}, &packed[i * kFrameBytes]);
    bit_xor(words.subspan(i * 255, 255), sequence, packed.subspan(i * kFrameBytes + 4, 255));
  }
  unpack_bits(packed, bits);
  inner.encode(bits, offset_binary);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.7);
  for (std::size_t i = 0; i < soft.size(); ++i) {
    soft[i] =
        static_cast<i8>(std::clamp(std::lround(32 * (2 * offset_binary[i] - 1 + noise(random))), -127L, 127L));
    offset_binary[i] = static_cast<u8>(soft[i] + 128);
  }

  const Timed ours = timed([=] {
    inner.decode(soft, bits);
    pack_bits(bits, packed);
    keep(find_sync_word(packed, kMarker, 3).size());
    for (std::size_t i = 0; i < kFrames; ++i)
      Lfsr::ccsds().process(packed.subspan(i * kFrameBytes + 4, 255), words.subspan(i * 255, 255));
    outer.decode(words, data, corrected);
  });
  const Timed theirs = timed([=, volk = VolkViterbi(arena, kBits)] {
    volk.decode(offset_binary, bits);
    u32 recent = 0;
    std::size_t markers = 0;
    for (std::size_t k = 0; k < kBits; ++k) {
      recent = recent << 1 | bits[k];
      markers += std::popcount(recent ^ static_cast<u32>(kMarker.bits)) <= 3 ? 1 : 0;
      if (k % 8 == 7) packed[k / 8] = static_cast<u8>(recent);
    }
    keep(markers);
    for (std::size_t i = 0; i < kFrames; ++i) {
      std::transform(sequence.begin(), sequence.end(), &packed[i * kFrameBytes + 4], words.begin(),
                     std::bit_xor{});
      decode_rs_ccsds(words.data(), nullptr, 0, 0);
      std::copy_n(words.begin(), 223, &data[i * 223]);
    }
  });
  for (const Timed& receive : {ours, theirs}) {
    std::ranges::fill(data, 0);
    receive(1);
    require_agreement("VOLK and libfec", std::ranges::equal(data, sent));
  }
  report.row("CCSDS receiver", kBits, ours, {{"VOLK with libfec", theirs}}, {});
}

void time_other_codes(Report& report) {
  constexpr std::size_t kBits = 8192, kBytes = 65536;
  Arena arena;
  for (const auto& [name, code] : {std::pair("K=3 rate 1/2", ConvolutionalCode(3, {07, 05})),
                                   std::pair("K=7 rate 3/4", ConvolutionalCode::ccsds("3/4")),
                                   std::pair("K=9 rate 1/3", ConvolutionalCode(9, {0557, 0663, 0711}))}) {
    const auto soft = arena.random<i8>(code.encoded_size(kBits));
    const auto bits = arena.random<u8>(kBits);
    report.row(std::string("Viterbi ") + name, kBits, timed([=, code = code] { code.decode(soft, bits); }), {},
               {});
  }
  const auto x = arena.random<u8>(kBytes), out = arena.random<u8>(kBytes);
  const auto row = [&](const char* name, auto processor) {
    report.row(name, kBytes, timed([=]() mutable { processor.process(x, out); }), {}, {});
  };
  constexpr u64 kEthernet = 1 | u64{1} << 39 | u64{1} << 58;
  row("Lfsr of DVB", Lfsr::dvb());
  row("Scrambler of 10G Ethernet", Scrambler(kEthernet));
  row("Descrambler of 10G Ethernet", Descrambler(kEthernet));
}

}  // namespace
}  // namespace argand::bench

int main(int argc, char** argv) try {
  using namespace argand::bench;
  Report report(argc > 1 ? argv[1] : "");
  report.set_version("VOLK", volk_version());
  report.set_version("ISA-L", ARGAND_ISAL_VERSION);
  report.set_version("gf2x", ARGAND_GF2X_VERSION);
  report.section("Long polynomials", "");
  for (const std::size_t n : {4, 5, 6, 7, 8, 9, 13, 16, 17, 32, 47, 64, 128, 277, 512, 1024, 2039, 4096})
    compare_long_products(report, n);
  report.section("Codes", "");
  for (const std::size_t bytes : {1021, 1024, 16384, 65521, 1 << 20}) compare_erasure_codes(report, bytes);
  for (const std::size_t words : {1, 5, 11, 41, 1024}) compare_reed_solomon_codes(report, words);
  for (const std::size_t bits : {1000, 8192, 1 << 20}) compare_viterbi(report, bits);
  time_other_codes(report);
  report.section("Whole examples in C++", "");
  compare_ccsds_receivers(report);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "argand-code-peers: %s\n", error.what());
  return 1;
}
