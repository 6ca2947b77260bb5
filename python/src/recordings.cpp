#include "binding.hpp"
#include "io/error.hpp"
#include "io/recording.hpp"

namespace argand::python {

void bind_recordings(nb::module_& module) {
  using io::Description;
  using io::Recording;
  using Number = std::optional<double>;

  nb::class_<Description>(module, "Description")
      .def_ro("container", &Description::container)
      .def_ro("inputs", &Description::inputs)
      .def_prop_ro("format", [](const Description& d) { return d.format.name(); })
      .def_prop_ro("scaling",
                   [](const Description& d) { return std::pair(d.scaling.zero, d.scaling.full_scale); })
      .def_prop_ro("rate", [](const Description& d) { return d.tuning.rate; })
      .def_prop_ro("frequency", [](const Description& d) { return d.tuning.frequency; });

  nb::class_<Recording>(module, "Reader")
      .def(
          "__init__",
          [](Recording* self, const nb::bytes& path, const std::optional<std::string>& member,
             const std::optional<std::string>& format, std::optional<std::size_t> inputs,
             std::uint64_t skip_bytes, Number zero, Number full_scale, Number rate) {
            const io::Options options{{format ? io::parse_format(*format) : std::nullopt, inputs},
                                      skip_bytes,
                                      0,
                                      zero,
                                      full_scale,
                                      rate};
            if (format && !options.hints.format)
              throw ArgumentError(fmt::format("`format` must be one of {}", io::kFormatChoices));
            std::vector<io::Location> locations = io::locate(std::string(path.c_str(), path.size()));
            std::string names;
            for (const io::Location& location : locations)
              names += location.member ? " " + location.member->stem().string() : "";
            if (member)
              std::erase_if(locations, [&](const io::Location& location) {
                return !location.member || (location.member->stem() != *member && *location.member != *member);
              });
            if (locations.size() != 1)
              io::fail("`member` must name one recording of an archive; this file has{}",
                       names.empty() ? " none" : ":" + names);
            new (self) Recording(io::open_contents(locations[0], options), options);
          },
          nb::arg("path"), nb::arg("member").none(), nb::arg("format").none(), nb::arg("inputs").none(),
          nb::arg("skip_bytes"), nb::arg("zero").none(), nb::arg("full_scale").none(), nb::arg("rate").none())
      .def("description", [](const Recording& self) { return self.description(); })
      .def("warnings", [](const Recording& self) { return self.warnings(); })
      .def("skip", &Recording::skip, WithoutGil())
      // Gives the frames, and the bytes from one time and from one input to the next.
      .def(
          "read",
          [](Recording& self, Array buffer) {
            const io::Block block = self.read(span_of<std::byte>(buffer));
            return std::vector{block.frames, block.time_stride, block.input_stride};
          },
          WithoutGil());
}

}  // namespace argand::python
