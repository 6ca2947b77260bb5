// Runs a recording through the power kernels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "argand/power.hpp"
#include "io/recording.hpp"
#include "power_profile.hpp"

namespace argand::cli {

struct Measured {
  std::string name;
  io::Description description;
  std::uint64_t frames = 0;
  std::vector<SignalStats> inputs{};
  std::vector<PowerProfile> profiles{};  ///< One for each input, if they were asked for.
  bool interrupted = false;
};

/// The statistics don't depend on the number of threads.
/// @throws io::ReadError if the recording fails, or has no whole sample.
Measured measure(const std::string& name, io::Recording& recording, Execution how, bool with_profiles);

}  // namespace argand::cli
