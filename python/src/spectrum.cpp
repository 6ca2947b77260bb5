// Windows and spectra.
#include <nanobind/stl/tuple.h>

#include <variant>

#include "dense.hpp"
#include "locked.hpp"
#include "placement.hpp"
#include "windows.hpp"

namespace argand::python {
namespace {

auto with_spectrum_type(std::string_view name, auto visit) {
  return with_type<cf32, cs16, cs8, cu8, float>(name, visit);
}

/// A spectrum's arguments before the samples' type is known.
struct SpectrumSettings {
  std::size_t size;
  SpectrumOptions options;
  std::optional<double> zero;
  std::optional<double> full_scale;

  template <class Sample>
  [[nodiscard]] SpectrumOptions options_for() const {
    SpectrumOptions complete = options;
    complete.scaling = Scaling{zero.value_or(default_scaling<Sample>.zero),
                               full_scale.value_or(default_scaling<Sample>.full_scale)};
    return complete;
  }
};

/// An accumulator whose first samples settle its type.
class AnySpectrumAccumulator {
 public:
  /// The samples' type, the members of `SpectrumSums`, and the waiting samples.
  using State = std::tuple<std::string_view, std::uint64_t, std::uint64_t, nb::object, nb::object, nb::object,
                           std::uint64_t, nb::object>;

  AnySpectrumAccumulator(SpectrumSettings settings, Execution how)
      : settings_(std::move(settings)), placement_(how), held_(make<cf32>()) {}

  bool add_directly(nb::handle x) {
    return add_if_dense<cf32>(x) || add_if_dense<cs16>(x) || add_if_dense<cu8>(x) || add_if_dense<cs8>(x) ||
           add_if_dense<float>(x);
  }

  void add(std::string_view type, Array x) {
    with_spectrum_type(type, [&]<class Sample>(Sample /*type*/) { add_span(span_of<const Sample>(x)); });
  }

  void merge(const AnySpectrumAccumulator& other) {
    if (!other.has_started_) return;
    std::visit(
        [&]<class Sample>(const SpectrumAccumulator<Sample>& more) { held_as<Sample>("other").merge(more); },
        other.held_);
    has_started_ = true;
  }

  void clear() {
    std::visit([](auto& accumulator) { accumulator.clear(); }, held_);
  }

  void reset() {
    std::visit([](auto& accumulator) { accumulator.reset(); }, held_);
    has_started_ = false;
  }

  [[nodiscard]] nb::object result(bool max_hold) const {
    const auto read = [=](auto& accumulator) { return max_hold ? accumulator.max_hold() : accumulator.mean(); };
    return to_numpy<float>(std::visit(read, held_));
  }

  void write_result(bool max_hold, Array out) const {
    const std::span bins = span_of<float>(out);
    std::visit([=](auto& held) { return max_hold ? held.max_hold(bins) : held.mean(bins); }, held_);
  }

  /// The segments in the result, those left out, and the samples until the next.
  [[nodiscard]] std::tuple<std::uint64_t, std::uint64_t, std::size_t> counts() const {
    return std::visit(
        [](auto& held) { return std::tuple(held.segments(), held.skipped(), held.until_segment()); }, held_);
  }

  [[nodiscard]] bool is_real() const {
    return has_started_ && std::holds_alternative<SpectrumAccumulator<float>>(held_);
  }

  [[nodiscard]] std::optional<State> state() const {
    if (!has_started_) return std::nullopt;
    return std::visit(
        []<class Sample>(const SpectrumAccumulator<Sample>& accumulator) {
          const auto [sums, waiting] = accumulator.state();
          return State(type_name<Sample>, sums.segments, sums.skipped, to_numpy<double>(sums.power),
                       to_numpy<float>(sums.greatest), to_numpy<float>(sums.recent_power), sums.recent_segments,
                       to_numpy<Sample>(waiting));
        },
        held_);
  }

  template <class Sample>
  void restore(const SpectrumSums& sums, const std::vector<Sample>& waiting) {
    held_as<Sample>("state").restore({sums, waiting});
    has_started_ = true;
  }

 private:
  template <class Sample>
  [[nodiscard]] SpectrumAccumulator<Sample> make() const {
    return SpectrumAccumulator<Sample>(settings_.size, settings_.options_for<Sample>(), placement_.how());
  }

  /// `argument` names what has that type in the error.
  template <class Sample>
  SpectrumAccumulator<Sample>& held_as(const std::string& argument) {
    if (!std::holds_alternative<SpectrumAccumulator<Sample>>(held_)) {
      if (has_started_)
        throw nb::type_error(("`" + argument + "` has another type than the samples so far").c_str());
      held_ = make<Sample>();
    }
    return std::get<SpectrumAccumulator<Sample>>(held_);
  }

  template <class Sample>
  void add_span(std::span<const Sample> x) {
    SpectrumAccumulator<Sample>& accumulator = held_as<Sample>("x");
    with_gil_if_short(x.size(), [&] { accumulator.add(x); });
    has_started_ = true;
  }

  template <class Sample>
  bool add_if_dense(nb::handle x) {
    const auto samples = as_stream<const Sample>(x);
    if (samples) add_span(*samples);
    return samples.has_value();
  }

  SpectrumSettings settings_;
  Placement placement_;
  std::variant<SpectrumAccumulator<cf32>, SpectrumAccumulator<cs16>, SpectrumAccumulator<cs8>,
               SpectrumAccumulator<cu8>, SpectrumAccumulator<float>>
      held_;
  bool has_started_ = false;
};

void bind_spectrum_accumulator(nb::module_& module) {
  using Any = AnySpectrumAccumulator;
  using Self = Locked<Any>;
  nb::class_<Self>(module, "SpectrumAccumulator")
      .def(nb::init<SpectrumSettings, Execution>())
      .def("add_directly", locking(&Any::add_directly), anything("x"))
      .def("add", locking(&Any::add))
      .def("merge",
           [](Self& self, Self& other) {
             const Any more = other.copy();
             self.lock()->merge(more);
           })
      .def("clear", locking(&Any::clear))
      .def("reset", locking(&Any::reset))
      .def("result", locking(&Any::result))
      .def("write_result", locking(&Any::write_result))
      .def("counts", locking(&Any::counts))
      .def("is_real", locking(&Any::is_real))
      .def("state", locking(&Any::state))
      .def("restore", [](Self& self, std::string_view type, std::uint64_t segments, std::uint64_t skipped,
                         nb::handle power, nb::handle greatest, nb::handle recent_power,
                         std::uint64_t recent_segments, nb::handle waiting) {
        const SpectrumSums sums{segments,
                                skipped,
                                from_numpy<double>(power),
                                from_numpy<float>(greatest),
                                from_numpy<float>(recent_power),
                                recent_segments};
        with_spectrum_type(type, [&]<class Sample>(Sample /*type*/) {
          const std::vector<Sample> samples = from_numpy<Sample>(waiting);
          self.lock()->restore(sums, samples);
        });
      });
}

}  // namespace

void bind_spectrum(nb::module_& module) {
  module.def("window_weights", [](nb::handle window, std::size_t size) {
    return to_numpy<float>(window_of(window).weights(size));
  });
  module.def("noise_bandwidth",
             [](nb::handle window, std::size_t size) { return window_of(window).noise_bandwidth(size); });

  nb::class_<SpectrumSettings>(module, "SpectrumSettings")
      .def(
          "__init__",
          [](SpectrumSettings* self, std::size_t size, std::size_t overlap, nb::handle window, bool density,
             double sample_rate, bool skip_non_finite, std::optional<double> zero,
             std::optional<double> full_scale, bool max_hold) {
            new (self)
                SpectrumSettings{size,
                                 {overlap, window_of(window), density, sample_rate, max_hold, skip_non_finite},
                                 zero,
                                 full_scale};
          },
          nb::arg("size"), nb::arg("overlap"), nb::arg("window"), nb::arg("density"), nb::arg("sample_rate"),
          nb::arg("skip_non_finite"), anything("zero"), anything("full_scale"), nb::arg("max_hold"));

  module.def(
      "power_spectrum",
      [](std::string_view type, Array x, const SpectrumSettings& settings, Array out, Execution how) {
        with_spectrum_type(type, [&]<class Sample>(Sample /*type*/) {
          power_spectrum(span_of<const Sample>(x), settings.size, span_of<float>(out),
                         settings.options_for<Sample>(), how);
        });
      },
      WithoutGil());
  module.def(
      "spectrogram",
      [](std::string_view type, Array x, const SpectrumSettings& settings, Array out, std::size_t average,
         Execution how) {
        with_spectrum_type(type, [&]<class Sample>(Sample /*type*/) {
          spectrogram(span_of<const Sample>(x), settings.size, span_of<float>(out),
                      settings.options_for<Sample>(), average, how);
        });
      },
      WithoutGil());
  bind_spectrum_accumulator(module);
}

}  // namespace argand::python
