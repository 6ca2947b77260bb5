// The subcommands. Each returns the exit status.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "argand/fx_correlator.hpp"
#include "argand/io/receivers.hpp"
#include "argand/io/spectrum.hpp"
#include "conformance/irregular.hpp"
#include "core/catalogue.hpp"

namespace argand::cli {

inline constexpr int kFailed = 1;
inline constexpr int kMisused = 2;
inline constexpr int kInterrupted = 130;

struct StatsOptions {
  std::vector<std::string> files;
  io::Options recording;
  Execution how{.threads = 0};
  bool json = false;
  bool ccdf = false;
  std::optional<std::string> plot;
};
int stats(StatsOptions options);

struct SpectrumCommandOptions {
  std::vector<std::string> files;
  io::Options recording;
  io::SpectrumRequest request;
  Execution how{.threads = 0};
  bool json = false;
  std::optional<std::string> output;
  std::optional<std::string> plot;
};
int spectrum(SpectrumCommandOptions options);

struct CorrelateOptions {
  std::vector<std::string> files;
  io::ReceiverOptions receivers;
  bool channel_axis = false;  ///< Whether the channels were given, even as 1.
  std::optional<std::uint64_t> integrate;
  std::optional<std::size_t> fft;  ///< The size of the transforms, if the inputs are voltages.
  std::size_t taps_per_channel = 1;
  FxOptions fx;
  Execution how{.threads = 0};
  bool json = false;
  std::optional<std::string> output;
  std::optional<std::string> plot;

  /// What the samples are divided by. They keep their stored units unless the user says otherwise.
  [[nodiscard]] double full_scale() const { return receivers.recording.full_scale.value_or(1); }
};
int correlate(CorrelateOptions options);

int info(bool json);

/// Becomes the command, and so returns only if it can't be run.
int with_volk(char** command);

struct Selection {
  std::vector<const Kernel*> regular;
  std::vector<const conformance::IrregularKernel*> irregular;
};

/// The kernels whose signature contains any of the words, or all if there are no words.
/// @throws argand::ArgumentError if a word matches nothing.
Selection select_kernels(const std::vector<std::string>& words);

enum class Listing { text, json, markdown };
int kernels(const std::vector<std::string>& words, Listing listing);
/// The same for VOLK's names, with or without their "volk_" and their "_a" or "_u".
int volk_kernels(const std::vector<std::string>& words, Listing listing);
bool looks_like_volk(const std::string& word);

int selftest(const std::vector<std::string>& words, const Device* device, bool json);

struct BenchOptions {
  std::vector<std::string> words;
  std::optional<std::size_t> samples;
  Execution how;
  bool json = false;
};
int bench(const BenchOptions& options);

}  // namespace argand::cli
