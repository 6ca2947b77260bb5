/// @file
/// Convolutional codes, and their decoding by Viterbi's algorithm.
///
/// Bits and symbols take a byte each, as `unpack_bits` gives them, and any nonzero bit is a 1. A *soft* symbol
/// is positive for a 1 and negative for a 0, in proportion to its log-likelihood ratio, and 0 if it is unknown.
/// Before it writes anything, a call throws `SizeError` if a size is wrong, and `OverlapError` if the arrays
/// overlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "argand/detail/engine.hpp"
#include "argand/execution.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// A code that sends a symbol from each polynomial in turn, for each bit. The *highest* of a polynomial's
/// `constraint` bits takes the newest bit, as in the octal of standards and textbooks:
///
///     symbol[t][j] = sum over i < constraint of bit[t - i] * (bit constraint - 1 - i of polynomials[j])
///
/// So NASA's code is (0171, 0133). libfec and GNU Radio write the bits the other way round, as (79, 109).
/// Threads may share a code.
class ConvolutionalCode {
 public:
  /// `constraint` is 3 to 9, and there are 2 to 4 polynomials. `puncturing` repeats over the symbols in their
  /// order, for up to 1,024 bits, and is 0 for those that aren't sent. Bit j of `inverted` inverts the symbols
  /// of polynomial j.
  /// @throws argand::ArgumentError if the parameters make no code, or the polynomials a catastrophic one.
  ConvolutionalCode(int constraint, std::vector<unsigned> polynomials,
                    std::vector<std::uint8_t> puncturing = {}, unsigned inverted = 0);

  /// The codes of CCSDS 131.0-B, at the rate "1/2", "2/3", "3/4", "5/6" or "7/8".
  static ConvolutionalCode ccsds(std::string_view rate = "1/2");

  [[nodiscard]] int constraint() const;
  [[nodiscard]] const std::vector<unsigned>& polynomials() const;
  [[nodiscard]] const std::vector<std::uint8_t>& puncturing() const;
  [[nodiscard]] unsigned inverted() const;
  /// Bits for each symbol that is sent.
  [[nodiscard]] double rate() const;

  /// The symbols of a block of that many bits and its tail.
  [[nodiscard]] std::size_t encoded_size(std::size_t bits) const;
  /// @throws argand::SizeError if no block has that many symbols.
  [[nodiscard]] std::size_t decoded_size(std::size_t symbols) const;

  /// Encodes `batch` blocks of one length. Each starts from zeros, and gets a tail of `constraint - 1` more.
  void encode(std::span<const std::uint8_t> bits, std::span<std::uint8_t> symbols, std::size_t batch = 1,
              Execution how = {}) const;

  /// Finds the bits whose symbols correlate best with each block of `soft`. No metric is rounded or clipped,
  /// and every target breaks ties alike. It needs 2^(constraint - 4) bytes for each bit of a block, and at
  /// least 2.
  void decode(std::span<const std::int8_t> soft, std::span<std::uint8_t> bits, std::size_t batch = 1,
              Execution how = {}) const;

  class Plan;

 private:
  friend class ConvolutionalEncoder;
  friend class ViterbiDecoder;
  std::shared_ptr<const Plan> plan_;
};

/// Encodes a stream, with no delay.
class ConvolutionalEncoder {
 public:
  struct State {
    std::uint64_t position = 0;  ///< The bits so far.
    std::uint8_t history = 0;    ///< The last eight, with the newest lowest.
  };

  explicit ConvolutionalEncoder(ConvolutionalCode code) : code_(std::move(code)) {}

  [[nodiscard]] const ConvolutionalCode& code() const { return code_; }

  /// How many symbols that many more bits give.
  [[nodiscard]] std::size_t output_size(std::size_t bits) const;
  /// Writes `output_size(bits.size())` symbols to the start of `out`, and returns that number.
  std::size_t process(std::span<const std::uint8_t> bits, std::span<std::uint8_t> out);

  /// Writes the tail's symbols, returns their number, and starts a new stream.
  std::size_t flush(std::span<std::uint8_t> out);
  [[nodiscard]] std::size_t flush_size() const;

  void reset() { state_ = {}; }
  [[nodiscard]] State state() const { return state_; }
  void restore(const State& state) { state_ = state; }

 private:
  ConvolutionalCode code_;
  State state_;
};

/// Decodes a stream in fixed memory. Whenever it holds `5 * depth` bits, it traces back from the best state and
/// gives the oldest `4 * depth`. So a bit waits for `depth` to `5 * depth` later ones, and the output doesn't
/// depend on how the input is cut. The stream may start in any state, but must start with the first symbol of
/// the puncturing, or of a bit.
class ViterbiDecoder {
 public:
  struct State {
    std::uint64_t position = 0;           ///< The bits whose symbols have all come.
    std::vector<std::int8_t> pending;     ///< The symbols after those.
    std::vector<std::int16_t> metrics;    ///< By state, with the newest bit lowest. There are at least 16.
    std::vector<std::uint8_t> decisions;  ///< For each bit that is held, a bit for each state.
  };

  static constexpr std::size_t kMostDepth = 1 << 20;

  /// A `depth` of 0 stands for `8 * constraint / (1 - rate)`.
  /// @throws argand::ArgumentError if it is otherwise below the constraint length, or above `kMostDepth`.
  explicit ViterbiDecoder(const ConvolutionalCode& code, std::size_t depth = 0);

  [[nodiscard]] const ConvolutionalCode& code() const;
  [[nodiscard]] std::size_t depth() const;

  /// How many bits that many more symbols give.
  [[nodiscard]] std::size_t output_size(std::size_t symbols) const;
  /// Writes `output_size(soft.size())` bits to the start of `out`, and returns that number.
  std::size_t process(std::span<const std::int8_t> soft, std::span<std::uint8_t> out);

  /// Writes the bits that it holds, returns their number, and starts a new stream. If the stream `has_tail`,
  /// those bits are known to be zeros, and are left out.
  std::size_t flush(std::span<std::uint8_t> out, bool has_tail = false);
  [[nodiscard]] std::size_t flush_size(bool has_tail = false) const;

  void reset();
  [[nodiscard]] State state() const;
  /// @throws argand::SizeError if the state is not of a decoder like this one.
  void restore(const State& state);

 private:
  class Engine;
  detail::OwnedEngine<Engine> engine_;
};

}  // namespace argand
#pragma GCC visibility pop
