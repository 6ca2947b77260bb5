// The correlator.
#include <nanobind/stl/tuple.h>

#include <limits>
#include <variant>

#include "dense.hpp"
#include "kernels/correlator/rounded.hpp"
#include "kernels/correlator/sums_writer.hpp"
#include "locked.hpp"

namespace argand::python {
namespace {

auto with_correlated_type(std::string_view name, auto visit) {
  return with_type<cf32, cs16, cs8, cu8, cs4, cu4>(name, visit);
}

/// From the shape and the strides, in samples, of (time, input) or of (channel, time, input).
SampleLayout layout_of(const std::vector<std::size_t>& shape, const std::vector<std::size_t>& strides) {
  if (shape.size() == 2) return {1, shape.at(0), shape.at(1), 0, strides.at(0), strides.at(1)};
  return {shape.at(0), shape.at(1), shape.at(2), strides.at(0), strides.at(1), strides.at(2)};
}

/// The library's correlator, for the type and the shape of the first samples.
class AnyCorrelator {
 public:
  template <class Sample>
  void add(std::span<const Sample> x, const SampleLayout& layout, bool has_channel_axis, Execution how) {
    if (is_empty()) {
      Correlator<Sample> first(layout.inputs, layout.channels);
      first.add(x, layout, how);
      return hold(std::move(first), has_channel_axis);
    }
    Correlator<Sample>& total = matching<Sample>("x", layout.inputs, layout.channels, has_channel_axis);
    check_room_for(layout.times);
    try {
      total.add(x, layout, how);
    } catch (const SizeError&) {
      // The library refuses samples that might overflow the sums. Merging refuses only those that do.
      Correlator<Sample> more(layout.inputs, layout.channels);
      more.add(x, layout, how);
      merge_into(total, more);
    }
  }

  void merge(AnyCorrelator other) {
    if (other.is_empty()) return;
    if (is_empty()) {
      *this = std::move(other);
      return;
    }
    check_room_for(other.times());
    std::visit(
        [&]<class Sample>(const Correlator<Sample>& more) {
          merge_into(matching<Sample>("other", more.inputs(), more.channels(), other.has_channel_axis_), more);
        },
        *other.held_);
  }

  void reset() { held_.reset(); }

  [[nodiscard]] std::uint64_t times() const {
    return is_empty() ? 0 : std::visit([](auto& correlator) { return correlator.times(); }, *held_);
  }

  /// The matrices, as complex doubles unless they are to be exact.
  [[nodiscard]] nb::object result(bool exact, bool is_triangle) const {
    if (is_empty()) throw nb::value_error("no samples have been added");
    return std::visit(
        [&]<class Sample>(const Correlator<Sample>& correlator) {
          if (!exact) return matrices<cf64>(correlator, is_triangle);
          if (std::is_same_v<Sample, cf32>) throw nb::type_error("`exact` is for integer samples");
          return matrices<typename Correlator<Sample>::Sum>(correlator, is_triangle);
        },
        *held_);
  }

  /// The samples' type, the inputs, the channels if they have an axis, the times, and the lower triangles.
  using State =
      std::tuple<std::string_view, std::size_t, std::optional<std::size_t>, std::uint64_t, nb::object>;

  [[nodiscard]] std::optional<State> state() const {
    if (is_empty()) return std::nullopt;
    return std::visit(
        [&]<class Sample>(const Correlator<Sample>& correlator) {
          const auto channels = has_channel_axis_ ? std::optional(correlator.channels()) : std::nullopt;
          return State(type_name<Sample>, correlator.inputs(), channels, correlator.times(),
                       to_numpy(correlator.triangles()));
        },
        *held_);
  }

  template <class Sample>
  void hold(Correlator<Sample> correlator, bool has_channel_axis) {
    held_ = std::move(correlator);
    has_channel_axis_ = has_channel_axis;
  }

 private:
  [[nodiscard]] bool is_empty() const { return !held_.has_value(); }

  template <class Sample>
  Correlator<Sample>& matching(const std::string_view argument, std::size_t inputs, std::size_t channels,
                               bool has_channel_axis) {
    auto* const total = std::get_if<Correlator<Sample>>(&*held_);
    if (total != nullptr && total->inputs() == inputs && total->channels() == channels &&
        has_channel_axis == has_channel_axis_)
      return *total;
    throw std::invalid_argument("`" + std::string(argument) +
                                "` has another type, or other inputs or channels, than the samples so far");
  }

  void check_room_for(std::uint64_t more_times) const {
    if (more_times > std::numeric_limits<std::uint64_t>::max() - times())
      throw std::overflow_error("the number of times has passed 64 bits");
  }

  /// The two have the same shape, so nothing but overflow is refused.
  template <class Sample>
  static void merge_into(Correlator<Sample>& total, const Correlator<Sample>& more) {
    try {
      total.merge(more);
    } catch (const SizeError&) {
      throw std::overflow_error("the exact sums have passed 64 bits");
    }
  }

  template <class Element, class Sample>
  [[nodiscard]] nb::object matrices(const Correlator<Sample>& correlator, bool is_triangle) const {
    const std::size_t n = correlator.inputs();
    const std::size_t size = matrix_size(n, MatrixForm::lower_triangle);
    std::vector<npy_intp> shape(is_triangle ? 1 : 2, static_cast<npy_intp>(is_triangle ? size : n));
    if (has_channel_axis_) shape.insert(shape.begin(), static_cast<npy_intp>(correlator.channels()));
    const NewArray<Element> array = new_dense<Element>(shape);
    with_gil_if_short(array.elements.size(), [&] {
      const cpu::SumsWriter<typename Correlator<Sample>::Sum> writer(
          {array.elements.data(), is_triangle ? MatrixForm::lower_triangle : MatrixForm::full}, n, n,
          /*is_triangle=*/true);
      const auto sums = correlator.triangles();
      for (std::size_t c = 0; c < correlator.channels(); ++c) writer.write(c, 0, n, &sums[c * size]);
    });
    return array.object;
  }

  std::optional<std::variant<Correlator<cf32>, Correlator<cs16>, Correlator<cs8>, Correlator<cu8>,
                             Correlator<cs4>, Correlator<cu4>>>
      held_;
  bool has_channel_axis_ = false;
};

using SharedCorrelator = Locked<AnyCorrelator>;

template <class Sample>
bool correlate_if_dense(SharedCorrelator& self, nb::handle x, Execution how) {
  const auto samples = as_dense<const Sample>(x);
  if (!samples || (samples->shape.size() != 2 && samples->shape.size() != 3)) return false;
  const bool has_channel_axis = samples->shape.size() == 3;
  const auto channels = static_cast<std::size_t>(has_channel_axis ? samples->shape[0] : 1);
  const auto times = static_cast<std::size_t>(samples->shape.last(2)[0]);
  const auto inputs = static_cast<std::size_t>(samples->shape.back());
  const auto correlator = self.lock();
  with_gil_if_short(samples->elements.size(), [&] {
    correlator->add(samples->elements, SampleLayout::channel_time_input(channels, times, inputs),
                    has_channel_axis, how);
  });
  return true;
}

bool correlate_directly(SharedCorrelator& self, nb::handle x, nb::handle format, nb::handle threads) {
  const auto how = as_threads(threads);
  if (!how) return false;
  if (format.is_none()) {
    return correlate_if_dense<cf32>(self, x, *how) || correlate_if_dense<cs16>(self, x, *how) ||
           correlate_if_dense<cs8>(self, x, *how) || correlate_if_dense<cu8>(self, x, *how);
  }
  std::string_view packing;
  if (!nb::try_cast(format, packing, false)) return false;
  return (packing == "cs4" && correlate_if_dense<cs4>(self, x, *how)) ||
         (packing == "cu4" && correlate_if_dense<cu4>(self, x, *how));
}

using Sizes = std::vector<std::size_t>;
/// An array, its shape and its strides.
using LaidOut = std::tuple<Array, Sizes, Sizes>;

/// Some times of a set of inputs.
template <class Sample>
struct InputSet {
  explicit InputSet(const LaidOut& x)
      : samples(span_of<const Sample>(std::get<0>(x))), layout(layout_of(std::get<1>(x), std::get<2>(x))) {}

  /// That many integrations from the time `first` on. If there are several, they are taken for channels.
  [[nodiscard]] InputSet part(std::size_t first, std::size_t times, std::size_t integrations) const {
    InputSet set = *this;
    set.samples = samples.subspan(std::min(first * layout.time_stride, samples.size()));
    set.layout.times = times;
    if (integrations > 1) {
      set.layout.channels = integrations;
      set.layout.channel_stride = times * layout.time_stride;
    }
    return set;
  }

  std::span<const Sample> samples;
  SampleLayout layout;
};

template <class Sample, class Element>
void correlate_part(const InputSet<Sample>& x, const std::optional<InputSet<Sample>>& y, std::span<Element> out,
                    MatrixForm form, Execution how) {
  if constexpr (std::is_same_v<Element, typename Correlator<Sample>::Sum>) {
    if (y) return correlate(x.samples, x.layout, y->samples, y->layout, out, how);
    correlate(x.samples, x.layout, out, form, how);
  } else if constexpr (!std::is_same_v<Element, cs64>) {
    if (y) return correlate_rounded(x.samples, x.layout, y->samples, y->layout, out, how);
    correlate_rounded(x.samples, x.layout, out, form, how);
  }
}

void with_result_type(std::string_view name, auto visit) {
  if (name == "cs64") return visit(cs64{});
  with_type<cf32, cf64>(name, visit);
}

/// An `integration` of 0 stands for all the times. Otherwise the last may be shorter.
void correlate_integrations(std::string_view type, const LaidOut& x, const std::optional<LaidOut>& y,
                            std::size_t integration, std::string_view out_type, Array out, bool is_triangle,
                            Execution how) {
  const MatrixForm form = is_triangle ? MatrixForm::lower_triangle : MatrixForm::full;
  with_correlated_type(type, [&]<class Sample>(Sample /*type*/) {
    with_result_type(out_type, [&]<class Element>(Element /*type*/) {
      const InputSet<Sample> left(x);
      const auto right = y ? std::optional(InputSet<Sample>(*y)) : std::nullopt;
      const std::span<Element> all = span_of<Element>(out);
      if (integration == 0) return correlate_part(left, right, all, form, how);
      const std::size_t times = left.layout.times;
      for (std::size_t first = 0; first < times;) {
        const std::size_t length = std::min(integration, times - first);
        const std::size_t count = left.layout.channels == 1 ? (times - first) / length : 1;
        const std::size_t each = all.size() / ((times - 1) / integration + 1);
        correlate_part(left.part(first, length, count),
                       right ? std::optional(right->part(first, length, count)) : std::nullopt,
                       all.subspan(first / integration * each, count * each), form, how);
        first += count * length;
      }
    });
  });
}

}  // namespace

void bind_correlator(nb::module_& module) {
  module.def("correlate", correlate_integrations, nb::arg("type"), nb::arg("x"), anything("y"),
             nb::arg("integration"), nb::arg("out_type"), nb::arg("out"), nb::arg("is_triangle"),
             nb::arg("how"), WithoutGil());

  nb::class_<SharedCorrelator>(module, "Correlator")
      .def(nb::init<>())
      .def("add_directly", correlate_directly, anything("x"), anything("format"), anything("threads"))
      .def("add",
           [](SharedCorrelator& self, std::string_view type, Array x, const Sizes& shape, const Sizes& strides,
              Execution how) {
             const auto correlator = self.lock();
             const ReleasedGil released;
             with_correlated_type(type, [&]<class Sample>(Sample /*type*/) {
               correlator->add(span_of<const Sample>(x), layout_of(shape, strides), shape.size() == 3, how);
             });
           })
      .def("merge",
           [](SharedCorrelator& self, SharedCorrelator& other) {
             AnyCorrelator more = other.copy();
             self.lock()->merge(std::move(more));
           })
      .def("reset", locking(&AnyCorrelator::reset))
      .def("times", locking(&AnyCorrelator::times))
      .def("result", locking(&AnyCorrelator::result))
      .def("state", locking(&AnyCorrelator::state))
      .def(
          "restore",
          [](SharedCorrelator& self, std::string_view type, std::size_t inputs,
             std::optional<std::size_t> channels, std::uint64_t times, nb::handle triangles) {
            with_correlated_type(type, [&]<class Sample>(Sample /*type*/) {
              Correlator<Sample> restored(inputs, channels.value_or(1));
              restored.restore(from_numpy<typename Correlator<Sample>::Sum>(triangles), times);
              self.lock()->hold(std::move(restored), channels.has_value());
            });
          },
          nb::arg("type"), nb::arg("inputs"), anything("channels"), nb::arg("times"), nb::arg("triangles"));
}

}  // namespace argand::python
