// `argand correlate --fft`: takes the receivers' blocks through an FX correlator for each of their channels.
#pragma once

#include <vector>

#include "commands.hpp"
#include "correlate_output.hpp"

namespace argand::cli {

class VoltageCorrelator {
 public:
  /// The channels that the options give, and the memory that takes beside the sums.
  static std::size_t channels_for(const CorrelateOptions& options, const io::Receivers& receivers);
  static double working_bytes(const CorrelateOptions& options, const io::Receivers& receivers);

  VoltageCorrelator(const CorrelateOptions& options, const io::Receivers& receivers);

  /// How many more times end this integration.
  [[nodiscard]] std::uint64_t until_full() const;
  [[nodiscard]] bool is_empty() const { return correlators_.front().segments() == 0; }
  void add(const io::ReceiverBlock& block);
  /// Fills in what has been summed, in the stored units, and starts the next integration.
  void take(Visibilities& sums);

 private:
  /// One channel's samples as floats, in [time][input].
  SampleSpan floats_of(const io::ReceiverBlock& block, std::size_t channel);

  std::vector<FxCorrelator> correlators_;
  std::uint64_t segments_in_integration_;
  std::uint64_t samples_passed_over_ = 0;
  std::vector<double> frequencies_;
  std::vector<cf32> complex_;
  std::vector<float> real_;
};

}  // namespace argand::cli
