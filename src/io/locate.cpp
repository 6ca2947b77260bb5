#include "io/locate.hpp"

#include <algorithm>
#include <initializer_list>

#include "io/archive.hpp"
#include "io/error.hpp"
#include "io/sigmf.hpp"

namespace argand::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMeta = ".sigmf-meta";
constexpr std::string_view kData = ".sigmf-data";

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::find(extensions.begin(), extensions.end(), lower_case(path.extension().string())) !=
         extensions.end();
}

bool is_compressed(const fs::path& path) { return has_extension(path, {".gz", ".xz", ".bz2", ".zst", ".zip"}); }

bool is_archive(const fs::path& path) {
  return has_extension(is_compressed(path) ? path.stem() : path, {".sigmf", ".tar", ".tgz"});
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

/// The same name with another extension, in capitals if only that exists.
fs::path sibling(const fs::path& path, std::string_view extension) {
  std::string capitals(extension);
  std::transform(capitals.begin(), capitals.end(), capitals.begin(),
                 [](unsigned char c) { return std::toupper(c); });
  const fs::path usual = fs::path(path).replace_extension(extension);
  const fs::path shouted = fs::path(path).replace_extension(capitals);
  return !is_file(usual) && is_file(shouted) ? shouted : usual;
}

/// Also takes "name.sigmf-", which is where a shell's completion stops.
fs::path complete_stem(const std::string& name) {
  if (name == "-" || is_file(name)) return name;
  for (const char* rest : {".sigmf-meta", "meta", ".sigmf", ".SIGMF-META", "META", ".SIGMF"}) {
    if (is_file(name + rest) && has_extension(name + rest, {kMeta, ".sigmf"})) return name + rest;
  }
  return name;
}

/// The metadata that describes a data file: its namesake, provided that it names any unusual dataset.
std::optional<fs::path> metadata_beside(const fs::path& path, const Options& options) {
  fs::path meta = sibling(path, kMeta);
  if (path == "-" || !is_file(meta) || !is_file(path)) return std::nullopt;
  if (has_extension(path, {kData})) return meta;
  try {
    if (read_sigmf_metadata(*open_file(meta, nullptr)).dataset == path.filename().string()) return meta;
  } catch (const ReadError& error) {
    if (!options.hints.format)
      fail("{} may describe it, but {}; mend that, or give --format", meta.filename().string(), error.what());
  }
  return std::nullopt;
}

Contents open_sigmf(const Location& location, const fs::path& meta, const Options& options) {
  const auto open_part = [&](const fs::path& part) {
    try {
      return location.member ? open_archive_member(location.path, part) : open_file(part, options.stop);
    } catch (const ReadError& error) {
      if (part == location.name) throw;
      fail("{}: {}", part.string(), error.what());
    }
  };
  const SigmfMetadata metadata = read_sigmf_metadata(*open_part(meta));
  if (metadata.dataset && has_extension(location.path, {kData}) &&
      location.path.filename() != *metadata.dataset)
    fail("{} describes {:?}, by its core:dataset, and not this file", meta.filename().string(),
         *metadata.dataset);
  const fs::path usual_data = location.member ? fs::path(meta).replace_extension(kData) : sibling(meta, kData);
  auto source = open_part(metadata.dataset ? meta.parent_path() / *metadata.dataset : usual_data);
  Layout layout = metadata.layout(source->size());
  return {std::move(source), std::move(layout)};
}

/// Samples start so by chance once in a billion times or less, and so this is only a warning.
std::optional<std::string> doubt_about(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("RTL0\0\0\0"sv)) return "it starts with rtl_tcp's header; give --skip-bytes 12";
  if (start.starts_with('{') && start.find("\"core:") != std::string_view::npos)
    return "it looks like SigMF metadata, not samples";
  const bool is_gzip = start.starts_with("\x1F\x8B\x08\0"sv) || start.starts_with("\x1F\x8B\x08\x08");
  if (is_gzip || start.starts_with("\xFD\x37zXZ") || start.starts_with("\x28\xB5\x2F\xFD") ||
      start.starts_with("PK\x03\x04"))
    return "it looks compressed, and is measured as it is; unpack it first";
  return std::nullopt;
}

Layout raw_layout(const fs::path& path, const Options& options) {
  if (has_extension(path, {".npz"})) fail("it is a NumPy archive; unzip it, and name the .npy files");
  if (has_extension(path, {".sigmf-collection"})) fail("it is a SigMF collection; name its recordings");
  if (is_compressed(path)) fail("it is compressed; unpack it, or pipe the unpacked bytes to `-`");
  const std::optional<Format> format = options.hints.format ? options.hints.format : format_from_name(path);
  if (!format) {
    const bool skips = options.skip_bytes > 0 || options.block_header_bytes > 0;
    if (!skips && has_extension(path, {".wav"})) fail("it has no WAV header; if it is raw, give --format");
    if (!skips && has_extension(path, {".npy"})) fail("it has no .npy header; if it is raw, give --format");
    fail("{}; give --format with one of {} (rtl_sdr writes cu8, hackrf_transfer cs8, and GNU Radio cf32)",
         has_extension(path, {kData}) ? "it has no .sigmf-meta file beside it" : "the sample format is unknown",
         kFormatChoices);
  }
  Layout layout{"raw", *format, options.hints.inputs.value_or(1), tuning_from_name(path),
                these_runs({{options.skip_bytes}})};
  if (options.block_header_bytes == 0) return layout;
  layout.next_run = [end = options.skip_bytes, header = options.block_header_bytes,
                     frame = format->bytes() * layout.inputs](ByteSource& source, Warnings&) mutable {
    const Run run{end + header, frame};
    if (source.peek_text(std::exchange(end, run.offset + frame), 1).empty()) return std::optional<Run>();
    return std::optional(run);
  };
  return layout;
}

}  // namespace

std::vector<Location> locate(const std::string& name) {
  const fs::path path = complete_stem(name);
  if (!is_archive(path) || !is_file(path)) return {{name, path}};
  const std::vector<std::string> members = list_archive(path, kMeta);
  if (members.empty()) fail("the archive holds no {} file", kMeta);
  std::vector<Location> locations;
  locations.reserve(members.size());
  for (const std::string& member : members) {
    locations.push_back({members.size() == 1 ? name : fmt::format("{}:{}", name, member), path, member});
  }
  return locations;
}

Contents open_contents(const Location& location, const Options& options) {
  const bool as_raw = options.skip_bytes > 0 || options.block_header_bytes > 0;
  if (location.member || has_extension(location.path, {kMeta})) {
    if (as_raw) fail("only a raw file can have a header skipped; SigMF has core:header_bytes");
    return open_sigmf(location, location.member.value_or(location.path), options);
  }
  if (const auto meta = as_raw ? std::nullopt : metadata_beside(location.path, options))
    return open_sigmf(location, *meta, options);

  auto source = open_file(location.path, options.stop);
  const std::string start = source->peek_text(0, 262);
  if (start.empty())
    fail("{}",
         options.stop != nullptr && *options.stop ? "interrupted before the first sample" : "it is empty");
  if (!as_raw && start.size() == 262 && start.ends_with("ustar"))
    fail("it is an archive, which must be a file whose name ends in .sigmf");
  Layout layout = !as_raw && is_wav(start)   ? read_wav_header(*source, options.hints)
                  : !as_raw && is_npy(start) ? read_npy_header(*source, options.hints)
                                             : raw_layout(location.path, options);
  if (!layout.tuning.frequency) layout.tuning.frequency = tuning_from_name(location.path).frequency;
  if (const auto doubt = doubt_about(start); doubt && !as_raw) layout.warnings.push_back(*doubt);
  return {std::move(source), std::move(layout)};
}

}  // namespace argand::io
