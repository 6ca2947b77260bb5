// PSRDADA: a text header of "KEY value" lines, then samples. A long observation is a run of such files.
#include "io/containers.hpp"
#include "io/fields.hpp"

namespace argand::io {
namespace {

constexpr std::size_t kUsualDadaHeader = 4096;
constexpr std::size_t kLongestDadaHeader = 1 << 20;
constexpr std::size_t kMostDadaFiles = 65536;

Keywords dada_keywords(std::string_view text) {
  Keywords keywords("PSRDADA");
  text = text.substr(0, text.find('\0'));
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = without_ends(line.substr(0, line.find('#')));
    const std::string_view key = line.substr(0, line.find_first_of(" \t"));
    keywords.add(key, without_ends(line.substr(key.size())));
  }
  return keywords;
}

struct DadaHeader {
  std::size_t bytes;
  Keywords keywords;
};

DadaHeader read_dada_header(ByteSource& source) {
  if (!is_dada(source))
    throw ReadError(Cause::missing_header, "it has no PSRDADA header", "; if it is raw, give its format");
  const std::size_t bytes = dada_keywords(source.peek_text(0, kUsualDadaHeader))
                                .size("HDR_SIZE", kLongestDadaHeader, kUsualDadaHeader);
  const std::string text = source.read_text(0, bytes);
  if (text.size() < bytes) fail(Cause::malformed, "the file ends inside its PSRDADA header");
  return {bytes, dada_keywords(text)};
}

Format dada_format(const Keywords& keywords) {
  const std::size_t parts = keywords.size("NDIM", 4, 1);
  if (parts > 2) fail(Cause::unsupported, "its NDIM is {}, so it holds no voltages", parts);
  const std::size_t bits = keywords.text("NBIT") == "-32" ? 32 : keywords.count("NBIT");
  if (bits != 8 && bits != 16 && bits != 32)
    fail(Cause::unsupported, "its NBIT is {}, and only 8, 16 and 32 mean the same on every instrument", bits);
  return {parts == 2, bits == 32 ? Format::Number::floating : Format::Number::signed_integer, bits};
}

/// PSRDADA leaves the order of the samples to the instrument, so those known to differ are refused.
void set_dada_order(Layout& layout, const Keywords& keywords) {
  const std::string_view instrument = keywords.text("INSTRUMENT");
  if (instrument == "CASPSR" || instrument.starts_with("MKBF"))
    fail(Cause::unsupported, "its instrument is {:?}, whose order of samples is not supported", instrument);
  for (const std::string_view key : {"NANT", "NBEAM"}) {
    if (keywords.number(key) > 1) fail(Cause::unsupported, "its {} is above 1, which is not supported", key);
  }
  std::string order(keywords.text("ORDER"));
  if (order.empty() || order == "unset") order = "TPF";
  std::erase_if(order, [&](char axis) {
    return (axis == 'F' && layout.channels == 1) || (axis == 'P' && layout.inputs == 1);
  });
  if (order != "T" && order != "TF" && order != "TP" && order != "TFP" && order != "TPF")
    fail(Cause::unsupported, "its ORDER is {:?}, and only TFP and TPF are read", keywords.text("ORDER"));
  layout.has_channels_within_inputs = order == "TPF";
}

/// The observation's, which is OBS_OFFSET bytes before the file's.
std::optional<Instant> dada_start(const Keywords& keywords) {
  std::string utc(keywords.text("UTC_START"));
  if (utc.size() > 10) utc[10] = 'T';
  const auto start = parse_iso8601(utc);
  if (start) return seconds_after(*start, keywords.number("PICOSECONDS").value_or(0) * 1e-12L);
  // A double would round the date to a microsecond.
  const std::string_view mjd = keywords.text("MJD_START");
  const std::size_t point = std::min(mjd.find('.'), mjd.size());
  const auto day = number_in<double>(mjd.substr(0, point));
  return day ? instant_of_mjd(*day, number_in<double>(mjd.substr(point)).value_or(0) * 86400.0L) : std::nullopt;
}

/// The samples of several files as one. Each is open only while it is being read.
class DadaRun final : public ByteSource {
 public:
  struct Part {
    std::filesystem::path path;
    std::uint64_t offset;  ///< Of its first new sample, in the file.
    std::uint64_t first;   ///< Of the same, in the run.
    std::uint64_t end;
  };

  explicit DadaRun(std::shared_ptr<const std::vector<Part>> parts) : parts_(std::move(parts)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    std::size_t done = 0;
    auto part = std::partition_point(parts_->begin(), parts_->end(),
                                     [&](const Part& each) { return each.end <= offset; });
    for (; part != parts_->end() && done < into.size(); ++part) {
      const auto piece = into.subspan(done, std::min(into.size() - done, part->end - offset - done));
      try {
        if (open_file(part->path, nullptr)->read(part->offset + offset + done - part->first, piece) <
            piece.size())
          fail(Cause::inaccessible, "the file became shorter while it was being read");
      } catch (const ReadError& error) {
        throw error.naming(part->path.string());
      }
      done += piece.size();
    }
    return done;
  }
  [[nodiscard]] bool is_seekable() const override { return true; }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return parts_->back().end; }

 private:
  std::shared_ptr<const std::vector<Part>> parts_;
};

/// A name less its numbers, and then the numbers in a form that sorts by value.
std::pair<std::string, std::vector<std::pair<std::size_t, std::string>>> split_numbers(std::string_view name) {
  std::string pattern;
  std::vector<std::pair<std::size_t, std::string>> numbers;
  while (!name.empty()) {
    const std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
    pattern += digits.empty() ? name.front() : '/';
    if (!digits.empty()) numbers.emplace_back(digits.size(), digits);
    name.remove_prefix(std::max<std::size_t>(digits.size(), 1));
  }
  return {pattern, numbers};
}

/// The files beside `path` whose names differ from its own only by higher numbers, in their order.
auto later_namesakes(const std::filesystem::path& path) {
  const auto own = split_numbers(path.filename().string());
  std::map<decltype(own.second), std::filesystem::path> later;
  std::error_code error;
  if (own.second.empty()) return later;
  for (std::filesystem::directory_iterator entry(path.has_parent_path() ? path.parent_path() : ".", error), end;
       !error && entry != end; entry.increment(error)) {
    auto other = split_numbers(entry->path().filename().string());
    if (std::error_code ignored;
        other.first == own.first && other.second > own.second && entry->is_regular_file(ignored))
      later.emplace(std::move(other.second), path.parent_path() / entry->path().filename());
  }
  return later;
}

bool is_same_observation(const Keywords& a, const Keywords& b) {
  constexpr std::string_view kKeys[] = {"UTC_START", "MJD_START", "SOURCE", "TELESCOPE", "FREQ",  "BW",
                                        "TSAMP",     "NBIT",      "NDIM",   "NPOL",      "NCHAN", "ORDER"};
  return std::all_of(std::begin(kKeys), std::end(kKeys),
                     [&](std::string_view key) { return a.text(key) == b.text(key); });
}

/// Goes on into the files whose OBS_OFFSET takes up where the last one ended.
void join_dada_run(Contents& contents, const std::filesystem::path& path, const DadaHeader& first) {
  const std::uint64_t origin = first.keywords.count("OBS_OFFSET", 0);
  std::vector<DadaRun::Part> parts{{path, first.bytes, 0, contents.source->size().value_or(0) - first.bytes}};
  for (const auto& [numbers, next_path] : later_namesakes(path)) {
    std::optional<DadaHeader> next;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
    std::uint64_t overlap = 0;
    try {
      const auto source = open_file(next_path, nullptr);
      next = read_dada_header(*source);
      size = source->size().value_or(next->bytes) - next->bytes;
      offset = next->keywords.count("OBS_OFFSET", 0);
      overlap = next->keywords.count("OBS_OVERLAP", 0);
    } catch (const ReadError& error) {
      contents.layout.warnings.add(
          fmt::format("{} may continue it, but {}", next_path.filename().string(), error.finding()));
      break;
    }
    if (!is_same_observation(first.keywords, next->keywords) || offset <= origin + parts.back().first) break;
    const std::uint64_t end = parts.back().end;
    if (offset > origin + end || origin + end - offset > overlap) {
      contents.layout.warnings.add(
          fmt::format("{} is of the same observation, but doesn't follow on from {}, so it is left out",
                      next_path.filename().string(), parts.back().path.filename().string()));
      break;
    }
    if (parts.size() == kMostDadaFiles)
      fail(Cause::over_limit, "its run has more than {} files", grouped(kMostDadaFiles));
    const std::uint64_t repeated = std::min(origin + end - offset, size);
    parts.push_back({next_path, next->bytes + repeated, end, end + size - repeated});
    contents.files.push_back(next_path);
  }
  if (parts.size() == 1) return;
  contents.reopen = [shared = std::make_shared<const std::vector<DadaRun::Part>>(std::move(parts))] {
    return std::make_unique<DadaRun>(shared);
  };
  contents.source = contents.reopen();
  contents.layout.next_run = these_runs({{}});
}

}  // namespace

/// No key has to come first.
bool is_dada(ByteSource& source) {
  const auto is_text = [](char c) { return c == '\n' || c == '\t' || c == '\r' || (c >= ' ' && c <= '~'); };
  const std::string start = source.peek_text(0, 12);
  if (!std::all_of(start.begin(), start.end(), is_text)) return false;
  const Keywords keywords = dada_keywords(source.peek_text(0, kUsualDadaHeader));
  return keywords.text("HEADER") == "DADA" || !keywords.text("HDR_SIZE").empty() ||
         !keywords.text("HDR_VERSION").empty();
}

void read_dada(Contents& contents, const std::filesystem::path& path, const Options& /*options*/) {
  const DadaHeader header = read_dada_header(*contents.source);
  const Keywords& keywords = header.keywords;
  Layout& layout = contents.layout;
  layout = {"PSRDADA", dada_format(keywords), keywords.size("NPOL", 4, 1)};
  layout.channels = keywords.size("NCHAN", max_inputs, 1);
  set_dada_order(layout, keywords);
  layout.next_run = these_runs({{header.bytes}});

  constexpr double kMegahertz = 1e6;
  layout.tuning.rate = rate_of_interval(keywords.number("TSAMP").value_or(0) / kMegahertz);
  if (const auto centre = keywords.number("FREQ")) layout.tuning.frequency = *centre * kMegahertz;
  if (const auto width = keywords.number("BW"); width && (layout.channels > 1 || *width != 0))
    layout.channel_spacing = *width * kMegahertz / static_cast<double>(layout.channels);

  const std::uint64_t offset = keywords.count("OBS_OFFSET", 0);
  const std::size_t bytes_per_time = layout.format.bytes() * layout.inputs * layout.channels;
  if (const auto start = dada_start(keywords); start && (offset == 0 || layout.tuning.rate))
    layout.start_time = seconds_after(
        *start, static_cast<long double>(offset) / bytes_per_time / layout.tuning.rate.value_or(1));
  if (contents.source->is_seekable() && path != "-") join_dada_run(contents, path, header);
}

}  // namespace argand::io
