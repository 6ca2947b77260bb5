/// @file
/// Reed-Solomon codes with symbols of up to eight bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "argand/execution.hpp"

#pragma GCC visibility push(default)
namespace argand {

/// A systematic code with `k` symbols of data and then `n - k` of parity, a byte each. The first symbol is the
/// coefficient of x^(n - 1). With a for the element x of the field, every word is a multiple of
///
///     the product over i < n - k of (x - a^(root_step * (first_root + i)))
///
/// A word with e errors and s erasures is corrected if 2e + s <= n - k. An `n` below the field's number of
/// nonzero elements gives the shortened code, as if the missing leading symbols were 0.
///
/// Arrays hold any number of *frames*. A frame has `interleave` words, and symbol j of word i is its byte
/// `j * interleave + i`. A call takes many words at a time, one in each lane, so give it all that you have.
/// Before it writes anything, it throws `SizeError` if a size is wrong, `OverlapError` if an output overlaps
/// another array, and `ArgumentError` for a symbol outside the field. Threads may share a code.
class ReedSolomon {
 public:
  /// How a byte stands for an element. The dual basis is Berlekamp's, as CCSDS sends it, for the field 0x187.
  enum class Basis { conventional, dual };

  static constexpr std::size_t kMostInterleave = 256;

  /// `field` is a primitive polynomial of degree 2 to 8, with its leading term.
  /// @throws argand::ArgumentError if the parameters make no code.
  ReedSolomon(std::size_t n, std::size_t k, unsigned field = 0x11D, unsigned first_root = 0,
              unsigned root_step = 1, std::size_t interleave = 1, Basis basis = Basis::conventional);

  /// The codes of CCSDS 131.0-B: (255, 223), which corrects 16 `errors`, or (255, 239), which corrects 8.
  /// `shortening` is the virtual fill of each word.
  static ReedSolomon ccsds(std::size_t interleave = 1, std::size_t errors = 16, std::size_t shortening = 0,
                           Basis basis = Basis::dual);
  /// The (204, 188) code of DVB-S, DVB-C and DVB-T.
  static ReedSolomon dvb();

  [[nodiscard]] std::size_t n() const;
  [[nodiscard]] std::size_t k() const;
  [[nodiscard]] unsigned field() const;
  [[nodiscard]] unsigned first_root() const;
  [[nodiscard]] unsigned root_step() const;
  [[nodiscard]] std::size_t interleave() const;
  [[nodiscard]] Basis basis() const;

  /// Makes `n * interleave` bytes of `words` from each `k * interleave` of `data`.
  void encode(std::span<const std::uint8_t> data, std::span<std::uint8_t> words, Execution how = {}) const;

  /// Writes the data of each word, and in `corrected` how many of its symbols were wrong, parity included. A
  /// word that can't be corrected gets -1, and its data as it came. `erasures` is empty or as long as `words`,
  /// and nonzero where a symbol is unknown. Returns how many words failed.
  ///
  /// A word with too many errors may lie within reach of another word, and is then taken for that one.
  std::size_t decode(std::span<const std::uint8_t> words, std::span<std::uint8_t> data,
                     std::span<std::int32_t> corrected, std::span<const std::uint8_t> erasures = {},
                     Execution how = {}) const;

  class Plan;

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace argand
#pragma GCC visibility pop
