// The FX correlator.
#include <nanobind/stl/tuple.h>

#include "any_stream.hpp"
#include "placement.hpp"
#include "windows.hpp"

namespace argand::python {
namespace {

/// Flags are rows of (first time, times, input).
std::vector<FlaggedTimes> flags_of(const std::vector<u64>& numbers) {
  std::vector<FlaggedTimes> flags(numbers.size() / 3);
  for (std::size_t k = 0; k < flags.size(); ++k)
    flags[k] = {numbers[3 * k], numbers[3 * k + 1], numbers[3 * k + 2]};
  return flags;
}

std::vector<u64> numbers_of(const std::vector<FlaggedTimes>& flags) {
  std::vector<u64> numbers;
  for (const FlaggedTimes& flag : flags)
    numbers.insert(numbers.end(), {flag.first_time, flag.times, flag.input});
  return numbers;
}

/// The library's correlator, for the inputs and the kind of the first samples.
class AnyFxCorrelator {
 public:
  AnyFxCorrelator(std::size_t size, FxOptions options, Execution how)
      : size_(size), options_(std::move(options)), placement_(how) {}

  /// Calls `work(correlator)`. If that throws, the first samples have settled nothing.
  void with_stream(std::size_t inputs, bool is_real, const std::function<void(FxCorrelator&)>& work) {
    if (!held_) {
      options_.is_real = is_real;
      FxCorrelator first(inputs, size_, options_, placement_.how());
      work(first);
      held_ = std::move(first);
    } else if (held_->inputs() == inputs && held_->options().is_real == is_real) {
      work(*held_);
    } else {
      throw std::invalid_argument("the stream began with " + std::to_string(held_->inputs()) +
                                  (held_->options().is_real ? " real" : " complex") +
                                  " inputs, and these are " + std::to_string(inputs) +
                                  (is_real ? " real" : " complex") + " ones");
    }
  }

  void merge(const AnyFxCorrelator& other) {
    if (!other.held_) return;
    with_stream(other.held_->inputs(), other.held_->options().is_real,
                [&](FxCorrelator& total) { total.merge(*other.held_); });
  }

  void clear() {
    if (held_) held_->clear();
  }
  void reset() { held_.reset(); }

  [[nodiscard]] bool has_begun() const { return held_.has_value(); }
  [[nodiscard]] u64 segments() const { return held_ ? held_->segments() : 0; }
  [[nodiscard]] const FxCorrelator& begun() const {
    if (!held_) throw nb::value_error("no samples have been added");
    return *held_;
  }

 private:
  std::size_t size_;
  FxOptions options_;
  Placement placement_;
  std::optional<FxCorrelator> held_;
};

using SharedFx = Locked<AnyFxCorrelator>;

void add_voltages(SharedFx& self, std::size_t inputs, bool is_real, nb::handle flag_rows, auto x) {
  const std::vector<FlaggedTimes> flags = flags_of(from_numpy<u64>(flag_rows));
  const auto correlator = self.lock();
  const ReleasedGil released;
  correlator->with_stream(inputs, is_real, [&](FxCorrelator& fx) { fx.add(x, flags); });
}

bool add_voltages_directly(SharedFx& self, nb::handle x) {
  const auto given = as_samples(x);
  if (!given || given->second.size() != 2 || given->second[1] == 0) return false;
  const SampleSpan samples = given->first;
  const auto inputs = static_cast<std::size_t>(given->second[1]);
  const auto correlator = self.lock();
  with_gil_if_short(samples.size(), [&] {
    correlator->with_stream(inputs, samples.type() == type_name<float>,
                            [&](FxCorrelator& fx) { fx.add(samples); });
  });
  return true;
}

nb::object fx_result(SharedFx& self, bool is_triangle) {
  const auto correlator = self.lock();
  const FxCorrelator& fx = correlator->begun();
  const MatrixForm form = is_triangle ? MatrixForm::lower_triangle : MatrixForm::full;
  const auto inputs = static_cast<npy_intp>(fx.inputs());
  const npy_intp shape[] = {static_cast<npy_intp>(fx.channels()),
                            is_triangle ? inputs * (inputs + 1) / 2 : inputs, inputs};
  const NewArray<cf64> array = new_dense<cf64>(std::span(shape).first(is_triangle ? 2 : 3));
  with_gil_if_short(array.elements.size(), [&] { fx.result(array.elements, form); });
  return array.object;
}

nb::object fx_state(SharedFx& self) {
  std::optional<std::tuple<std::size_t, bool, FxCorrelator::State>> copied;
  if (const auto correlator = self.lock(); correlator->has_begun())
    copied.emplace(correlator->begun().inputs(), correlator->begun().options().is_real,
                   correlator->begun().state());
  if (!copied) return nb::none();
  const auto& [inputs, is_real, state] = *copied;
  return nb::make_tuple(inputs, is_real, state.time, state.next_segment, state.segments,
                        to_numpy<cf64>(state.sums), to_numpy<u64>(state.counts), to_numpy<cf32>(state.spectra),
                        to_numpy<float>(state.waiting), to_numpy<u64>(numbers_of(state.flags)));
}

}  // namespace

void bind_fx(nb::module_& module) {
  module.def("polyphase_taps", [](std::size_t size, std::size_t taps_per_channel, nb::handle window) {
    return to_numpy<float>(polyphase_taps(size, taps_per_channel, window_of(window)));
  });

  nb::class_<SharedFx>(module, "FxCorrelator")
      .def(
          "__init__",
          [](SharedFx* self, std::size_t size, nb::handle window, nb::handle taps, nb::handle delays,
             nb::handle delay_rates, nb::handle gains, double carrier, u64 first_time, u64 first_segment,
             Execution how) {
            const FxOptions options{false,
                                    window_of(window),
                                    from_numpy<float>(taps),
                                    from_numpy<double>(delays),
                                    from_numpy<double>(delay_rates),
                                    from_numpy<cf32>(gains),
                                    carrier,
                                    first_time,
                                    first_segment};
            new (self) SharedFx(size, options, how);
          },
          nb::arg("channels"), nb::arg("window"), nb::arg("taps"), nb::arg("delays"), nb::arg("delay_rates"),
          nb::arg("gains"), nb::arg("carrier"), nb::arg("first_time"), nb::arg("first_segment"), nb::arg("how"))
      .def("add_directly", add_voltages_directly, anything("x"))
      .def("add",
           [](SharedFx& self, std::string_view type, Array x, std::size_t inputs, nb::handle flags) {
             with_type<cf32, float, cs16, cs8, cu8, cs4, cu4, std::int8_t, std::int16_t>(
                 type, [&]<class Sample>(Sample /*type*/) {
                   add_voltages(self, inputs, std::is_arithmetic_v<Sample>, flags, span_of<const Sample>(x));
                 });
           })
      .def("add_packed",
           [](SharedFx& self, Array bytes, nb::handle levels, std::size_t times, std::size_t inputs,
              bool is_real, nb::handle flags) {
             const std::vector<float> values = from_numpy<float>(levels);
             add_voltages(self, inputs, is_real, flags, PackedSamples{span_of<const u8>(bytes), values, times});
           })
      .def("merge",
           [](SharedFx& self, SharedFx& other) {
             const AnyFxCorrelator more = other.copy();
             self.lock()->merge(more);
           })
      .def("clear", locking(&AnyFxCorrelator::clear))
      .def("reset", locking(&AnyFxCorrelator::reset))
      .def("segments", locking(&AnyFxCorrelator::segments))
      .def("until_segments",
           [](SharedFx& self, u64 count) { return self.lock()->begun().until_segments(count); })
      .def("frequencies", [](SharedFx& self, double rate,
                             double center) { return self.lock()->begun().frequencies(rate, center); })
      .def("result", fx_result)
      .def("counts",
           [](SharedFx& self, bool is_triangle) {
             return to_numpy<u64>(
                 self.lock()->begun().counts(is_triangle ? MatrixForm::lower_triangle : MatrixForm::full));
           })
      .def("state", fx_state)
      .def("restore",
           [](SharedFx& self, std::size_t inputs, bool is_real, u64 time, u64 next_segment, u64 segments,
              nb::handle sums, nb::handle counts, nb::handle spectra, nb::handle waiting, nb::handle flags) {
             const FxCorrelator::State state{time,
                                             next_segment,
                                             segments,
                                             from_numpy<cf64>(sums),
                                             from_numpy<u64>(counts),
                                             from_numpy<cf32>(spectra),
                                             from_numpy<float>(waiting),
                                             flags_of(from_numpy<u64>(flags))};
             self.lock()->with_stream(inputs, is_real, [&](FxCorrelator& fx) { fx.restore(state); });
           });
}

}  // namespace argand::python
