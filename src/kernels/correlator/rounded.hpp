// `correlate` on the CPU with results in cf32 or cf64, whatever the samples. Each sum is rounded once, at the
// end.
#pragma once

#include "argand/correlate.hpp"

namespace argand {

template <class Sample, class Element>
[[gnu::visibility("default")]] void correlate_rounded(std::span<const Sample> x, const SampleLayout& layout,
                                                      std::span<Element> out, MatrixForm form, Execution how);

template <class Sample, class Element>
[[gnu::visibility("default")]] void correlate_rounded(std::span<const Sample> x, const SampleLayout& x_layout,
                                                      std::span<const Sample> y, const SampleLayout& y_layout,
                                                      std::span<Element> out, Execution how);

}  // namespace argand
