// What a spectrum shows: its noise floor, its occupied band and its peaks.
#pragma once

#include "argand/io/spectrum.hpp"
#include "core/export.hpp"

namespace argand::io {

/// How the bins lie as they are measured, channel after channel.
struct BinOrder {
  bool wraps;     ///< The last bin is the first one's neighbour, as in one complex channel.
  bool mirrored;  ///< The frequencies fall.
};

ARGAND_BEGIN_EXPORTS
/// For segments of `size` samples, in that order.
std::vector<double> bin_frequencies(const Description& description, std::size_t size);
ARGAND_END_EXPORTS

/// Fills those in for each input, from its `mean`.
void summarize(MeasuredSpectrum& spectrum, const SpectrumRequest& request, BinOrder order);

}  // namespace argand::io
