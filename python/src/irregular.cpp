// The kernels and classes that are not catalogue rows.
#include <cstring>
#include <functional>
#include <variant>

#include "binding.hpp"
#include "core/catalogue.hpp"

namespace argand::python {
namespace {

template <class... Samples>
using AccumulatorsOf = std::variant<PowerAccumulator<Samples>..., MeanToPeakAccumulator<Samples>...,
                                    SignalAccumulator<Samples>...>;

struct AnyAccumulator {
  AccumulatorsOf<cf32, cf64, cs16, cs8, cu8> held;
};
static_assert(std::is_trivially_copyable_v<AnyAccumulator>);

void bind_accumulator(nb::module_& module) {
  using Pair = std::pair<double, double>;
  nb::class_<AnyAccumulator>(module, "Accumulator")
      .def("__init__",
           [](AnyAccumulator* self, std::string_view kernel, std::string_view type, Pair scaled, Pair levels) {
             const Scaling scaling{scaled.first, scaled.second};
             const ClipLevels clip{levels.first, levels.second};
             new (self) AnyAccumulator(with_type<cf32, cf64, cs16, cs8, cu8>(
                 type, [&]<class Sample>(Sample /*type*/) -> AnyAccumulator {
                   if (kernel == "power_stats") return {PowerAccumulator<Sample>(scaling)};
                   if (kernel == "mean_to_peak") return {MeanToPeakAccumulator<Sample>(scaling)};
                   return {SignalAccumulator<Sample>(scaling, clip)};
                 }));
           })
      .def(
          "add",
          [](AnyAccumulator& self, Array x, Execution how) {
            std::visit(
                [&]<class Sample, class Result>(detail::Accumulator<Sample, Result>& held) {
                  held.add(span_of<const Sample>(x), how);
                },
                self.held);
          },
          WithoutGil())
      .def("merge",
           [](AnyAccumulator& self, const AnyAccumulator& later) {
             if (later.held.index() != self.held.index())
               throw nb::type_error("`later` measures another type of sample, or something else");
             std::visit([&]<class Held>(Held& held) { held.merge(std::get<Held>(later.held)); }, self.held);
           })
      .def("copy", [](const AnyAccumulator& self) { return self; })
      .def("samples",
           [](const AnyAccumulator& self) {
             return std::visit([](auto& held) { return held.samples(); }, self.held);
           })
      .def("result",
           [](const AnyAccumulator& self) {
             return std::visit([](auto& held) { return bytes_of(held.result()); }, self.held);
           })
      // Only for sending between Dask's workers, which all have one version.
      .def("__getstate__", [](const AnyAccumulator& self) { return bytes_of(self); })
      .def("__setstate__", [](AnyAccumulator* self, const nb::bytes& state) {
        if (state.size() != sizeof *self)
          throw nb::value_error("the accumulator comes from another version of Argand");
        std::memcpy(static_cast<void*>(self), state.data(), sizeof *self);
      });
}

void bind_products(nb::module_& module) {
  using Sizes = std::vector<std::size_t>;
  module.def(
      "correlate",
      [](std::string_view type, Array x, const Sizes& shape, const Sizes& strides, Array out, Execution how) {
        with_type<cf32, cs16, cs8, cu8, cs4, cu4>(type, [&]<class Sample>(Sample /*type*/) {
          correlate(span_of<const Sample>(x),
                    {shape.at(0), shape.at(1), shape.at(2), strides.at(0), strides.at(1), strides.at(2)},
                    span_of<typename Correlator<Sample>::Sum>(out), MatrixForm::full, how);
        });
      },
      WithoutGil());
  // Each of `a` and `b` has its rows, its columns and its MatrixOp.
  module.def(
      "matrix_multiply",
      [](Array a, const Sizes& of_a, Array b, const Sizes& of_b, Array out, cf32 alpha, cf32 beta,
         Execution how) {
        const auto matrices = [](Array data, const Sizes& of) {
          return Matrices{span_of<const cf32>(data), of.at(0), of.at(1), static_cast<MatrixOp>(of.at(2))};
        };
        matrix_multiply(matrices(a, of_a), matrices(b, of_b), span_of<cf32>(out), {alpha, beta}, how);
      },
      WithoutGil());
}

void bind_bits(nb::module_& module) {
  const auto order = [](bool lsb_first) { return lsb_first ? BitOrder::lsb_first : BitOrder::msb_first; };
  module.def(
      "pack_bits",
      [=](Array x, Array out, bool lsb_first, Execution how) {
        pack_bits(span_of<const u8>(x), span_of<u8>(out), order(lsb_first), how);
      },
      WithoutGil());
  module.def(
      "unpack_bits",
      [=](Array x, Array out, bool lsb_first, Execution how) {
        unpack_bits(span_of<const u8>(x), span_of<u8>(out), order(lsb_first), how);
      },
      WithoutGil());
  module.def(
      "find_sync_word",
      [=](Array x, u64 word, int length, int max_errors, bool lsb_first) {
        std::vector<std::pair<u64, int>> found;
        for (const auto [position, errors] :
             find_sync_word(span_of<const u8>(x), {word, length}, max_errors, order(lsb_first)))
          found.emplace_back(position, errors);
        return found;
      },
      WithoutGil());

  nb::class_<Crc>(module, "Crc")
      .def(nb::init<std::string_view>())
      .def("__init__",
           [](Crc* self, int width, u64 polynomial, u64 initial, bool reflect_in, bool reflect_out,
              u64 final_xor) {
             new (self) Crc({width, polynomial, initial, reflect_in, reflect_out, final_xor});
           })
      .def_static("names", Crc::names)
      .def(
          "compute",
          [](const Crc& crc, Array x, Execution how) { return crc.compute(span_of<const u8>(x), how); },
          WithoutGil())
      .def(
          "update", [](Crc& crc, Array x, Execution how) { crc.update(span_of<const u8>(x), how); },
          WithoutGil())
      .def("value", &Crc::value)
      .def("reset", &Crc::reset)
      .def("combine", &Crc::combine);

  nb::class_<BinaryField>(module, "BinaryField")
      .def("__init__",
           [](BinaryField* self, int degree, u64 low, u64 high) {
             new (self) BinaryField(degree, u128{low, high});
           })
      .def("is_irreducible", &BinaryField::is_irreducible)
      // `number` is the exponent or the factor.
      .def(
          "apply",
          [](const BinaryField& field, std::string_view operation, std::string_view type,
             const std::vector<Array>& arrays, std::pair<u64, u64> number, Execution how) {
            with_type<u8, u16, u32, u64, u128>(type, [&]<class Word>(Word /*type*/) {
              const auto x = span_of<const Word>(arrays.at(0)), y = span_of<const Word>(arrays.at(1));
              const auto out = span_of<Word>(arrays.back());
              if (operation == "multiply") return field.multiply(x, y, out, how);
              if (operation == "divide") return field.divide(x, y, out, how);
              if (operation == "square") return field.square(x, out, how);
              if (operation == "inverse") return field.inverse(x, out, how);
              if (operation == "power") return field.power(x, number.first, out, how);
              if constexpr (std::is_same_v<Word, u128>) {
                field.multiply_accumulate(x, u128{number.first, number.second}, out, how);
              } else {
                field.multiply_accumulate(x, number.first, out, how);
              }
            });
          },
          WithoutGil());
}

struct AnyFilter {
  std::variant<FirFilter<f32, f32>, FirFilter<f32, cf32>, FirFilter<cf32, f32>, FirFilter<cf32, cf32>> held;
};

void bind_streams(nb::module_& module) {
  nb::class_<Oscillator>(module, "Oscillator")
      .def(nb::init<double, double, double>())
      .def(
          "generate", [](Oscillator& self, Array out) { self.generate(span_of<cf32>(out)); }, WithoutGil())
      .def(
          "shift",
          [](Oscillator& self, Array x, Array out) { self.shift(span_of<const cf32>(x), span_of<cf32>(out)); },
          WithoutGil())
      .def("skip", &Oscillator::skip)
      .def_prop_rw("frequency", &Oscillator::frequency, &Oscillator::set_frequency)
      .def_prop_rw("phase", &Oscillator::phase, &Oscillator::set_phase);
  nb::class_<FmDemodulator>(module, "FmDemodulator")
      .def(nb::init<float>())
      .def(
          "process",
          [](FmDemodulator& self, Array x, Array out) {
            self.process(span_of<const cf32>(x), span_of<f32>(out));
          },
          WithoutGil())
      .def("reset", &FmDemodulator::reset);
  nb::class_<AnyFilter>(module, "FirFilter")
      .def("__init__",
           [](AnyFilter* self, std::string_view sample, std::string_view tap, Array taps,
              std::size_t decimation) {
             new (self) AnyFilter(with_type<f32, cf32>(sample, [&]<class Sample>(Sample /*type*/) {
               return with_type<f32, cf32>(tap, [&]<class Tap>(Tap /*type*/) {
                 return AnyFilter{FirFilter<Sample, Tap>(span_of<const Tap>(taps), decimation)};
               });
             }));
           })
      .def("output_size",
           [](const AnyFilter& self, std::size_t n) {
             return std::visit([=](auto& held) { return held.output_size(n); }, self.held);
           })
      .def(
          "process",
          [](AnyFilter& self, Array x, Array out) {
            std::visit(
                [=]<class Sample, class Tap>(FirFilter<Sample, Tap>& held) {
                  held.process(span_of<const Sample>(x), span_of<typename FirFilter<Sample, Tap>::Output>(out));
                },
                self.held);
          },
          WithoutGil());
}

}  // namespace

void bind_irregular(nb::module_& module) {
  bind_accumulator(module);
  bind_products(module);
  bind_bits(module);
  bind_streams(module);
}

}  // namespace argand::python
