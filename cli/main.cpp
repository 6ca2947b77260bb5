// The command line. Only this file knows the argument parser.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "argand/device.hpp"
#include "bursts.hpp"
#include "commands.hpp"
#include "delay.hpp"
#include "extract.hpp"
#include "io/output_file.hpp"
#include "process.hpp"
#include "terminal.hpp"

namespace argand::cli {
namespace {

/// An option whose text `parse` turns into a value, or into nothing if it is not what `expected` says.
template <class Target, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& kind, Target& target,
                        const Parse& parse, const std::string& expected, const std::string& help) {
  const auto assign = [=, &target](const std::string& text) {
    const auto value = parse(text);
    if (!value) throw CLI::ValidationError(name, fmt::format("{:?} is not {}", text, expected));
    target = *value;
  };
  return command.add_option_function<std::string>(name, assign, help)->type_name(kind);
}

/// Decimal even with a leading zero, which CLI11 would take for octal.
template <class Number, class Target>
void add_number(CLI::App& command, const std::string& name, Target& target, Number least, Number most,
                const std::string& help) {
  const auto parse = [=](const std::string& text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    bool valid = error == std::errc{} && end == text.data() + text.size();
    // A count may be written as a rate is: 250k, or 1e4.
    if (const auto count = io::parse_rate(text);
        !valid && std::is_integral_v<Number> && count && *count <= static_cast<double>(most)) {
      value = static_cast<Number>(std::round(*count));
      valid = std::abs(*count - std::round(*count)) < 1e-6;
    }
    return valid && value >= least && value <= most ? std::optional(value) : std::nullopt;
  };
  constexpr bool kWhole = std::is_integral_v<Number>;
  add_parsed(command, name, kWhole ? "N" : "NUMBER", target, parse,
             fmt::format("a {}number from {} to {}", kWhole ? "whole " : "", least, most), help);
}

void add_recording_options(CLI::App& command, io::Options& options, const std::string& usual_full_scale) {
  const std::string formats(io::format_choices());
  add_parsed(command, "--format", "FORMAT", options.format, io::parse_format, "one of " + formats,
             "Sample format of a raw file: " + formats);
  add_number<std::size_t>(command, "--inputs", options.inputs, 1, io::max_inputs,
                          "Interleaved inputs (antennas or receivers) in a raw file");
  add_number<std::uint64_t>(command, "--skip-bytes", options.skip_bytes, 0, std::uint64_t{1} << 62,
                            "Skip a header of this size, and read the rest as raw");
  add_number(command, "--zero", options.zero, -1e30, 1e30,
             "Stored value that means zero [127.5 for cu8, 0 if signed]");
  add_number(command, "--full-scale", options.full_scale, 1e-30, 1e30,
             "Distance from zero that means 1.0 [" + usual_full_scale + "]");
  add_parsed(command, "--rate", "RATE", options.sample_rate, io::parse_rate,
             "a rate such as 2400000, 2.4e6 or 2.4M", "Samples per second, such as 2.4M");
  const std::string extent = "a count such as 250k, or a time such as 1.5s";
  add_parsed(command, "--start", "N|TIME", options.start, io::parse_extent, extent, "Start after " + extent);
  const auto parse_length = [](const std::string& text) {
    const auto length = io::parse_extent(text);
    return length && (length->times > 0 || length->seconds > 0) ? length : std::nullopt;
  };
  add_parsed(command, "--samples", "N|TIME", options.samples, parse_length, extent + ", above 0",
             "Read no more than this of each input");
}

/// Insisting on the extension also keeps `--plot *.cu8` from overwriting a recording.
void add_output(CLI::App& command, const std::string& name, const std::string& extension,
                std::optional<std::string>& path, const std::string& help) {
  const auto parse = [=](const std::string& text) {
    return io::lower_case(text).ends_with(extension) ? std::optional(text) : std::nullopt;
  };
  add_parsed(command, name, "OUT" + extension, path, parse, "a file name that ends in " + extension, help);
}

void add_threads(CLI::App& command, unsigned& threads) {
  add_number(command, "--threads", threads, 0U, 1024U,
             fmt::format("Threads to use; 0 is one for each core [{}]", threads));
}

std::optional<std::string> parse_device(const std::string& text) {
  const std::string name = io::lower_case(text);
  const std::string kind = name.substr(0, name.find(':'));
  return name == "cpu" || kind == "cuda" || kind == "opencl" ? std::optional(name) : std::nullopt;
}

std::optional<Window> parse_window(const std::string& text) {
  try {
    return Window::named(io::lower_case(text));
  } catch (const ArgumentError&) {
    return std::nullopt;
  }
}

void add_window(CLI::App& command, Window& window) {
  const std::string windows = "hann, hamming, blackman-harris, flat-top, rectangular or kaiser:BETA";
  add_parsed(command, "--window", "NAME", window, parse_window, windows, windows + " [hann]");
}

CLI::App& add_spectrum(CLI::App& app, SpectrumCommandOptions& options) {
  CLI::App& command =
      *app.add_subcommand("spectrum", "Find the noise floor, the bandwidth and the peaks of recordings");
  command.add_option("FILE", options.files, "Recordings; - is standard input")->required();
  add_recording_options(command, options.recording, "128 for 8 bits, 32768 for 16, 1 for floats");
  io::SpectrumRequest& request = options.request;
  add_number<std::size_t>(command, "--size", request.size, 1, io::max_spectrum_bins,
                          "Samples in each transform [1024]");
  add_number<std::size_t>(command, "--overlap", request.overlap, 0, io::max_spectrum_bins,
                          "Samples that each shares with the next [0]");
  add_window(command, request.window);
  add_number<std::size_t>(command, "--peaks", request.most_peaks, 0, io::max_spectrum_bins,
                          "List no more than N peaks [5]");
  add_threads(command, options.how.threads);
  const auto parse_table = [](const std::string& text) {
    const std::string name = io::lower_case(text);
    return name.ends_with(".npy") || name.ends_with(".csv") ? std::optional(text) : std::nullopt;
  };
  add_parsed(command, "-o,--output", "OUT.npy|csv", options.output, parse_table,
             "a file name that ends in .npy or .csv", "Write each bin's frequency, mean and max-hold");
  add_output(command, "--plot", ".svg", options.plot, "Draw the spectrum above a waterfall");
  return command;
}

/// Takes numbers such as "0,-2.5,1e-6".
std::optional<std::vector<double>> parse_numbers(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& word : CLI::detail::split(text, ',')) {
    if (!CLI::detail::lexical_cast(CLI::detail::trim_copy(word), numbers.emplace_back()) ||
        !std::isfinite(numbers.back()))
      return std::nullopt;
  }
  return numbers;
}

void add_fx_options(CLI::App& command, CorrelateOptions& options) {
  add_number<std::size_t>(command, "--fft", options.fft, 1, FxCorrelator::kLongest,
                          "Split voltages into channels first, with transforms of N samples");
  add_window(command, options.fx.window);
  add_number<std::size_t>(command, "--taps", options.taps_per_channel, 1, 4096,
                          "Make it a polyphase bank, with N taps for each channel [1]");
  const std::string numbers = "a number for each input, such as 0,-2.5";
  add_parsed(command, "--delays", "D0,D1,...", options.fx.delays, parse_numbers, numbers,
             "Take out these delays: how many samples late each input is");
  add_parsed(command, "--delay-rates", "R0,R1,...", options.fx.delay_rates, parse_numbers, numbers,
             "How much each delay grows in a sample");
  add_number(command, "--carrier", options.fx.carrier, -1e9, 1e9,
             "Also take out the delays' phase at this many times the sample rate [0]");
  for (const char* name : {"--window", "--taps", "--delays", "--delay-rates", "--carrier"})
    command.get_option(name)->needs("--fft");
}

CLI::App& add_correlate(CLI::App& app, CorrelateOptions& options) {
  constexpr std::uint64_t kLongest = std::uint64_t{1} << 62;
  CLI::App& command =
      *app.add_subcommand("correlate", "Sum each input times the conjugate of each other input");
  command.add_option("FILE", options.files, "One recording of several inputs, or one for each receiver")
      ->required();
  add_recording_options(command, options.receivers.recording, "1, which keeps the stored units");
  add_number<std::size_t>(
      command, "--channels", options.receivers.channels, 1, io::max_inputs,
      "Only describes data that is already channelised, as [time][channel][input]; --fft makes channels");
  add_number<std::size_t>(command, "--block", options.receivers.block_times, 1, io::max_inputs,
                          "The samples come in blocks of [channel][N times][input]");
  add_number<std::uint64_t>(command, "--block-header", options.receivers.recording.block_header_bytes, 0,
                            kLongest, "Bytes before each block, the first included");
  add_number<std::uint64_t>(command, "--integrate", options.integrate, 1, kLongest,
                            "Give one matrix for each N samples");
  add_fx_options(command, options);
  add_threads(command, options.how.threads);
  add_output(command, "-o,--output", ".npy", options.output,
             "Write the complex128 matrices, and with --fft their frequencies, times and counts beside them");
  add_output(command, "--plot", ".svg", options.plot, "Draw magnitude and phase");
  command.get_option("--block-header")->needs("--block");
  return command;
}

/// Takes numbers such as "0,2".
std::optional<std::vector<std::size_t>> parse_indices(const std::string& text) {
  std::vector<std::size_t> indices;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    const auto parsed = std::from_chars(next, end, indices.emplace_back());
    next = parsed.ptr;
    if (parsed.ec != std::errc{} || (next != end && *next != ',')) return std::nullopt;
    if (next == end) return indices;
  }
}

/// Takes what a rate may be, and 0 and negative numbers too.
std::optional<double> parse_frequency(const std::string& text) {
  const bool is_negative = text.starts_with('-');
  const std::string size = text.substr(is_negative || text.starts_with('+') ? 1 : 0);
  if (size.starts_with('0') && size.find_first_not_of("0.") == std::string::npos) return 0;
  const std::optional<double> hertz = io::parse_rate(size);
  return hertz && is_negative ? -*hertz : hertz;
}

CLI::App& add_bursts(CLI::App& app, BurstsOptions& options) {
  CLI::App& command = *app.add_subcommand("bursts", "List the transmissions in recordings");
  command.add_option("FILE", options.files, "Recordings; - is standard input")->required();
  add_recording_options(command, options.recording, "128 for 8 bits, 32768 for 16, 1 for floats");
  io::BurstRequest& request = options.request;
  add_number<std::size_t>(command, "--size", request.size, 16, io::max_burst_bins,
                          "Samples in each transform; fewer tell short bursts apart [256]");
  add_number(command, "--threshold", request.threshold_db, 1.0, 200.0, "Decibels above the noise floor [7]");
  add_parsed(command, "--gap", "N|TIME", request.gap, io::parse_extent,
             "a count such as 2k, or a time such as 5ms",
             "Join pulses that are no further apart [four times --size]");
  const auto parse_sigmf = [](const std::string& text) {
    const std::string name = io::lower_case(text);
    return name.ends_with(".sigmf") || name.ends_with(".sigmf-meta") ? std::optional(text) : std::nullopt;
  };
  add_parsed(command, "-o,--output", "OUT.sigmf[-meta]", options.output, parse_sigmf,
             "a file name that ends in .sigmf or .sigmf-meta",
             "Copy the recording, with the bursts as annotations");
  command.add_flag("--force", options.replace, "Replace an existing file, unless it is the input");
  command.footer("Example: argand bursts capture_433.92M_250k.cu8 --gap 20ms");
  return command;
}

CLI::App& add_delay(CLI::App& app, DelayCommandOptions& options) {
  CLI::App& command =
      *app.add_subcommand("delay", "Find how much later, and higher in frequency, recording A is than B");
  command.add_option("FILE", options.files, "A and B, or one recording whose inputs they are")->required();
  add_recording_options(command, options.recording, "128 for 8 bits, 32768 for 16, 1 for floats");
  command.get_option("--samples")
      ->description(fmt::format("Compare this much of each [{}]", kUsualDelaySamples));
  add_parsed(command, "--max-lag", "N|TIME", options.max_lag, io::parse_extent,
             "a count such as 10k, or a time such as 5ms",
             fmt::format("Search delays up to this, either way [{}]", kUsualMaxLag));
  add_parsed(command, "--max-shift", "HZ", options.max_shift, parse_frequency, "a frequency such as 5k, or 0",
             "Search frequency shifts up to this, either way [1024 turns over the samples]");
  command.add_flag("--whiten", options.whiten, "Flatten both spectra first (GCC-PHAT)");
  command.add_flag("--ignore-start-times", options.ignore_start_times, "Take both to start together");
  add_parsed(command, "--pick", "I,J", options.inputs, parse_indices, "two inputs such as 0,2",
             "A's input and B's, counted from 0 [0,0; or 0,1 of one recording]");
  add_number<std::size_t>(command, "--channel", options.channel, 0, io::max_inputs,
                          "Compare this frequency channel, counted from 0");
  add_threads(command, options.how.threads);
  add_output(command, "--plot", ".svg", options.plot, "Draw the surface, and a cut through its peak");
  command.footer("Example: argand delay east.sigmf west.sigmf --max-lag 5ms --plot delay.svg");
  return command;
}

CLI::App& add_extract(CLI::App& app, ExtractCommandOptions& options) {
  CLI::App& command = *app.add_subcommand("extract", "Copy a part or a channel of a recording, or convert it");
  command.add_option("IN", options.input, "A recording; - is standard input")->required();
  command.add_option("OUT", options.output, "NAME.sigmf-meta, .sigmf, .wav or .npy; or raw, such as NAME.cf32")
      ->required();
  io::ExtractOptions& request = options.request;
  add_parsed(command, "--to", "FORMAT", request.format, io::parse_format,
             "one of " + std::string(io::format_choices()),
             "Sample format to write [that of OUT's extension, or else IN's]");
  add_parsed(command, "--pick", "I,J,...", request.inputs, parse_indices, "a list of inputs such as 0,2",
             "Keep these inputs, counted from 0, in this order");
  add_number<std::size_t>(command, "--channel", request.channel, 0, io::max_inputs,
                          "Keep this frequency channel, counted from 0");
  add_parsed(command, "--center", "HZ", request.center, parse_frequency, "a frequency such as 433.92M or -25k",
             "Move this frequency to 0 Hz; it is an offset if IN doesn't say how it was tuned");
  add_parsed(command, "--new-rate", "RATE", request.new_rate, io::parse_rate, "a rate such as 48000 or 48k",
             "Resample to this rate, and keep 90% of its band");
  command.add_option("--member", options.member, "One recording of an archive or a collection");
  command.add_flag("--fill-gaps", request.fill_gaps, "Write missing samples as ordinary zeros");
  command.add_flag("--force", request.replace, "Replace an existing file, unless it is the input");
  add_recording_options(command, request.recording, "128 for 8 bits, 32768 for 16, 1 for floats");
  command.footer("Example: argand extract capture.cu8 burst.sigmf --rate 250k --start 1.5s --samples 200ms");
  return command;
}

int run(int argc, char** argv) {
  // The parser must not see another program's arguments.
  if (argc > 2 && argv[1] == std::string_view("with-volk")) {
    if (argv[2] == std::string_view("--") && argc > 3) return with_volk(argv + 3);
    if (argv[2][0] != '-') return with_volk(argv + 2);
  }
  guard_outputs();

  CLI::App app("Argand: vector kernels for radio signals", "argand");
  app.set_version_flag("--version", fmt::format("argand {}", version()));
  app.require_subcommand(0, 1);

  const std::string words_help = "Only kernels whose signature contains one of these, such as dot or cs16";
  std::vector<std::string> words;
  bool json = false;
  bool markdown = false;
  bool volk = false;

  StatsOptions stats_options;
  CLI::App& stats_command =
      *app.add_subcommand("stats", "Measure power, PAPR, DC offset and clipping of recordings");
  stats_command
      .add_option("FILE", stats_options.files, "Raw, SigMF, WAV or .npy recordings; - is standard input")
      ->required();
  add_recording_options(stats_command, stats_options.recording, "128 for 8 bits, 32768 for 16, 1 for floats");
  add_threads(stats_command, stats_options.how.threads);
  stats_command.add_flag("--ccdf", stats_options.ccdf,
                         "Add the power levels exceeded 10%, 1%, 0.1% and 0.01% of the time");
  add_output(stats_command, "--plot", ".svg", stats_options.plot, "Draw the CCDF and power over time");

  SpectrumCommandOptions spectrum_options;
  CLI::App& spectrum_command = add_spectrum(app, spectrum_options);

  BurstsOptions bursts_options;
  const CLI::App& bursts_command = add_bursts(app, bursts_options);

  CorrelateOptions correlate_options;
  CLI::App& correlate_command = add_correlate(app, correlate_options);

  DelayCommandOptions delay_options;
  const CLI::App& delay_command = add_delay(app, delay_options);

  ExtractCommandOptions extract_options;
  const CLI::App& extract_command = add_extract(app, extract_options);

  std::vector<std::string> info_files;
  io::Options info_options;
  CLI::App& info_command = *app.add_subcommand(
      "info", "Describe recordings; or with none, the CPU, its instruction set and the devices");
  CLI::Option* const info_file = info_command.add_option("FILE", info_files, "Recordings; - is standard input");
  add_recording_options(info_command, info_options, "128 for 8 bits, 32768 for 16, 1 for floats");
  for (CLI::Option* option : info_command.get_options()) {
    if (option != info_file && option != info_command.get_help_ptr()) option->needs(info_file);
  }

  CLI::App& kernels_command = *app.add_subcommand("kernels", "List the kernels with their formulas");
  kernels_command.add_option("WORD", words, words_help);

  CLI::App& selftest_command =
      *app.add_subcommand("selftest", "Check every kernel on every target that this CPU has, or on a device");
  selftest_command.add_option("WORD", words, words_help);

  BenchOptions bench_options;
  CLI::App& bench_command = *app.add_subcommand("bench", "Time the kernels on this machine");
  bench_command.add_option("WORD", bench_options.words, words_help);
  add_number<std::size_t>(bench_command, "--samples", bench_options.samples, 1, 1 << 26,
                          "Elements in each call [4096; 2^24 on a device]");
  add_threads(bench_command, bench_options.how.threads);

  std::string device_name = "cpu";
  DeviceOptions device_options;
  for (CLI::App* command :
       {&stats_command, &spectrum_command, &correlate_command, &selftest_command, &bench_command}) {
    CLI::Option* const option = add_parsed(
        *command, "--device", "NAME", device_name, parse_device, "cpu, cuda, opencl, or a name such as cuda:1",
        "Run on cuda, opencl, cuda:1 and so on; `argand info` lists them [cpu]");
    if (command == &stats_command || command == &spectrum_command) continue;
    command
        ->add_flag("--tensor-cores", device_options.tensor_cores,
                   "Correlate 8-bit and 4-bit samples on them (untested on hardware)")
        ->needs(option);
  }
  for (CLI::App* command : app.get_subcommands({}))
    command->add_flag("--json", json, "Print JSON, one object on each line");
  app.add_subcommand("with-volk", "Run a program with Argand's kernels in place of VOLK's")
      ->add_option("COMMAND", words, "The program, and then its arguments")
      ->required();
  kernels_command.add_flag("--volk", volk, "List VOLK's kernels, with what does the same in Argand");
  kernels_command.add_flag("--markdown", markdown, "Print the reference page")->excludes("--json");

  // Only now, since a subcommand inherits the footer that there is when it is added.
  app.footer("Example: argand stats capture.cu8 --ccdf --plot capture.svg");
  stats_command.footer(app.get_footer());
  spectrum_command.footer("Example: argand spectrum capture_433.92M_250k.cu8 --plot capture.svg");
  correlate_command.footer("Example: argand correlate east.cu8 west.cu8 --integrate 250k --plot fringes.svg");

  if (argc > 1 && argv[1][0] != '-' &&
      app.get_subcommands([&](CLI::App* command) { return command->get_name() == argv[1]; }).empty()) {
    print_error(
        fmt::format("{:?} is not a subcommand; `argand stats FILE` measures a recording, and `argand --help` "
                    "lists the others",
                    std::string_view(argv[1])));
    return kMisused;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    print_error(fmt::format("{} (see --help)", error.what()));
    return kMisused;
  }

  for (CLI::App* command : app.get_subcommands()) {
    if (const CLI::Option* files = command->get_option_no_throw("FILE")) io::protect_inputs(files->results());
  }
  active_target();  // A bad ARGAND_TARGET is no file's fault, so it is reported first.
  const std::optional<Device> opened =
      device_name == "cpu" ? std::nullopt : std::optional(Device(device_name, device_options));
  const Device* const device = opened ? &*opened : nullptr;
  stats_options.how.device = correlate_options.how.device = bench_options.how.device = device;
  correlate_options.channel_axis = correlate_command.count("--channels") > 0;
  stats_options.json = correlate_options.json = bench_options.json = json;
  if (stats_command.parsed()) return stats(stats_options);
  spectrum_options.how.device = device;
  spectrum_options.json = json;
  if (spectrum_command.parsed()) return spectrum(spectrum_options);
  if (bursts_command.parsed()) return bursts(bursts_options, json);
  if (correlate_command.parsed()) return correlate(correlate_options);
  if (delay_command.parsed()) return report_delay(delay_options, json);
  if (extract_command.parsed()) return extract(extract_options, json);
  if (info_command.parsed()) return info_files.empty() ? info(json) : describe(info_files, info_options, json);
  if (kernels_command.parsed()) {
    Listing listing = Listing::text;
    if (json) listing = Listing::json;
    if (markdown) listing = Listing::markdown;
    return volk ? volk_kernels(words, listing) : kernels(words, listing);
  }
  if (selftest_command.parsed()) return selftest(words, device, json);
  if (bench_command.parsed()) return bench(bench_options);
  fmt::print(stderr, "{}", app.help());
  return kMisused;
}

}  // namespace
}  // namespace argand::cli

int main(int argc, char** argv) { return argand::cli::run_process(argand::cli::run, argc, argv); }
