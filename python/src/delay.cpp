// Delays, and the cross-ambiguity function.
#include <nanobind/stl/tuple.h>

#include "binding.hpp"

namespace argand::python {
namespace {

SampleSpan delayed_signal(std::string_view type, Array samples) {
  return with_type<cf32, float, cs16, cs8, cu8>(
      type, [&]<class Sample>(Sample /*type*/) { return SampleSpan(span_of<const Sample>(samples)); });
}

}  // namespace

void bind_delay(nb::module_& module) {
  module.def(
      "cross_ambiguity",
      [](std::string_view x_type, Array x, std::string_view y_type, Array y, std::size_t max_lag,
         Array frequencies, Array out, double sample_rate, Execution how) {
        cross_ambiguity(delayed_signal(x_type, x), delayed_signal(y_type, y), max_lag,
                        span_of<const double>(frequencies), span_of<cf32>(out), sample_rate, how);
      },
      WithoutGil());
  module.def(
      "find_delay",
      [](std::string_view x_type, Array x, std::string_view y_type, Array y, std::size_t max_lag, bool whiten,
         double max_shift, double sample_rate, Execution how) {
        const Delay found = find_delay(delayed_signal(x_type, x), delayed_signal(y_type, y), max_lag,
                                       {whiten, max_shift, sample_rate}, how);
        return std::tuple(found.delay, found.coherence, found.phase, found.frequency_shift,
                          found.peak_to_noise_db, found.stands_out);
      },
      WithoutGil());
}

}  // namespace argand::python
