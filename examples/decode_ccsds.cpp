// A CCSDS telemetry link: noisy soft symbols go through Viterbi decoding, sync search, descrambling and
// Reed-Solomon decoding. It prints the error rate after each code, and the receiver's speed.
#include <algorithm>
#include <argand/argand.hpp>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using Bytes = std::vector<std::uint8_t>;
using Soft = std::vector<std::int8_t>;

constexpr std::size_t kFrames = 200;
constexpr std::size_t kInterleave = 5;
constexpr std::size_t kDataBytes = 223 * kInterleave;
constexpr std::size_t kBlockBytes = 255 * kInterleave;
constexpr argand::SyncWord kMarker{0x1ACFFC1D, 32};
constexpr std::size_t kFrameBits = 32 + 8 * kBlockBytes;
/// Random bits come before the first frame, so the receiver has to find it.
constexpr std::size_t kIdleBits = 1003;

const argand::ReedSolomon& outer_code() {
  static const auto code = argand::ReedSolomon::ccsds(kInterleave);
  return code;
}

/// The bits that go into the convolutional code.
Bytes make_frames(const Bytes& data, std::mt19937& random) {
  Bytes blocks(kFrames * kBlockBytes), bits(kIdleBits + kFrames * kFrameBits);
  outer_code().encode(data, blocks);
  std::generate_n(bits.begin(), kIdleBits, [&] { return random() & 1; });
  for (std::size_t i = 0; i < kFrames; ++i) {
    const auto block = std::span(blocks).subspan(i * kBlockBytes, kBlockBytes);
    const auto frame = std::span(bits).subspan(kIdleBits + i * kFrameBits, kFrameBits);
    argand::Lfsr::ccsds().process(block, block);
    for (std::size_t bit = 0; bit < 32; ++bit) frame[bit] = kMarker.bits >> (31 - bit) & 1;
    argand::unpack_bits(block, frame.subspan(32));
  }
  return bits;
}

/// BPSK in Gaussian noise. The energy of a bit is that of one bit of data.
Soft through_channel(const Bytes& symbols, double eb_n0_db, std::mt19937& random) {
  const double data_in_symbol = 8.0 * kDataBytes / kFrameBits / 2;
  std::normal_distribution<double> noise(0, std::pow(10, -eb_n0_db / 20) / std::sqrt(2 * data_in_symbol));
  Soft soft(symbols.size());
  std::ranges::transform(symbols, soft.begin(), [&](int symbol) {
    return static_cast<std::int8_t>(
        std::clamp(std::lround(32 * (2 * symbol - 1 + noise(random))), -127L, 127L));
  });
  return soft;
}

/// Where the first frame starts. Noise hides some markers and imitates others, but only the true ones keep
/// coming at the same place in the frame.
std::size_t find_first_frame(const Bytes& bits) {
  Bytes packed((bits.size() + 7) / 8);
  argand::pack_bits(bits, packed);
  std::vector<int> votes(kFrameBits);
  for (const argand::SyncMatch& match : argand::find_sync_word(packed, kMarker, 3))
    ++votes[match.position % kFrameBits];
  return static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
}

struct Received {
  Bytes bits;
  Bytes data;
  std::size_t failed_words;
};

Received receive(const Soft& soft) {
  argand::ViterbiDecoder viterbi(argand::ConvolutionalCode::ccsds());
  Bytes bits(soft.size() / 2);
  std::size_t decoded = viterbi.process(soft, bits);
  decoded += viterbi.flush(std::span(bits).subspan(decoded), true);
  bits.resize(decoded);

  const std::size_t start = find_first_frame(bits), frames = (bits.size() - start) / kFrameBits;
  Bytes blocks(frames * kBlockBytes), data(frames * kDataBytes);
  for (std::size_t i = 0; i < frames; ++i) {
    const auto block = std::span(blocks).subspan(i * kBlockBytes, kBlockBytes);
    argand::pack_bits(std::span(bits).subspan(start + i * kFrameBits + 32, 8 * kBlockBytes), block);
    argand::Lfsr::ccsds().process(block, block);
  }
  std::vector<std::int32_t> corrected(frames * kInterleave);
  const std::size_t failed_words = outer_code().decode(blocks, data, corrected);
  return {std::move(bits), std::move(data), failed_words};
}

double share(std::size_t errors, std::size_t total) {
  return static_cast<double>(errors) / static_cast<double>(total);
}

}  // namespace

int main() try {
  std::mt19937 random(1);
  Bytes data(kFrames * kDataBytes);
  std::ranges::generate(data, [&] { return random() & 255; });
  const Bytes bits = make_frames(data, random);
  const auto inner_code = argand::ConvolutionalCode::ccsds();
  Bytes symbols(inner_code.encoded_size(bits.size()));
  inner_code.encode(bits, symbols);

  std::puts("Eb/N0 (dB)  Symbol errors  After Viterbi  After Reed-Solomon  Failed words  Mbit/s");
  std::size_t data_errors = 0;
  for (const double eb_n0_db : {1.8, 2.0, 2.2, 2.4, 2.8}) {
    const Soft soft = through_channel(symbols, eb_n0_db, random);
    const auto start = std::chrono::steady_clock::now();
    const Received received = receive(soft);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    std::size_t symbol_errors = 0;
    for (std::size_t i = 0; i < soft.size(); ++i) symbol_errors += (soft[i] > 0) != (symbols[i] != 0);
    data_errors = argand::hamming_distance(received.data, data);
    std::printf("%10.1f  %13.1e  %13.1e  %18.1e  %12zu  %6.0f\n", eb_n0_db, share(symbol_errors, soft.size()),
                share(argand::hamming_distance(received.bits, bits), bits.size()),
                share(data_errors, 8 * data.size()), received.failed_words,
                8e-6 * static_cast<double>(data.size()) / seconds.count());
  }
  return data_errors == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "decode_ccsds: %s\n", error.what());
  return 1;
}
