"""blocks.py FILTER: whole flowgraphs with a block of argand.gnuradio, beside the same with GNU Radio's own.

A Python that has both runs it. A time is the wall clock's for `SAMPLES` of a steady stream, on all the cores.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, fft, gr
from gnuradio import filter as filters
from rows import is_wanted, print_rows, seconds_of

import argand
import argand.gnuradio as ours

FAMILY, SAMPLES, ROUNDS = "GNU Radio blocks", 2**24, 5
SETTLING_SECONDS, TIMED_SECONDS = 0.05, 0.2
ITEM = gr.sizeof_gr_complex
LIBRARY = f"GNU Radio {gr.version()}"
FOLDER = tempfile.TemporaryDirectory()
# A cached file is the quickest source of random samples: `vector_source_c` costs more than some of the blocks.
NOISE = Path(FOLDER.name, "noise.cf32")

# Puts its blocks into a flowgraph, and connects their outputs.
Build = Callable[[Any], None]


class Flowgraph(gr.top_block):  # type: ignore[misc]
    """With `large_buffers`, each of GNU Radio's own blocks has about as much room as ours ask for."""

    def __init__(self, large_buffers: bool) -> None:
        super().__init__()
        self.large_buffers = large_buffers

    def counted(self, source: Any) -> Any:
        self.source = source
        return source

    def connect(self, *points: Any) -> None:
        for point in points[:-1] if self.large_buffers else ():
            block = point[0] if isinstance(point, tuple) else point
            signature = block.output_signature()
            if signature.max_streams() == 1:
                block.set_min_output_buffer(2**22 // signature.sizeof_stream_item(0))
        super().connect(*points)


def noise(graph: Flowgraph) -> Any:
    if not NOISE.exists():
        np.random.default_rng(1).standard_normal(2 * SAMPLES, np.float32).tofile(NOISE)
    return graph.counted(blocks.file_source(ITEM, str(NOISE), True))


def drain(graph: Any, block: Any, ports: int = 1) -> None:
    sink = blocks.null_sink(block.output_signature().sizeof_stream_item(0))
    for port in range(ports):
        graph.connect((block, port), (sink, port))


def chain(make: Callable[[], list[Any]], inputs: int = 1, outputs: int = 1) -> Build:
    def build(graph: Any) -> None:
        first, *others = stages = make()
        for port in range(inputs):
            graph.connect(noise(graph), (first, port))
        if others:
            graph.connect(*stages)
        drain(graph, stages[-1], outputs)

    return build


def seconds(build: Build, large_buffers: bool = False) -> float:
    graph = Flowgraph(large_buffers)
    build(graph)
    graph.start()
    time.sleep(SETTLING_SECONDS)
    start, first = time.perf_counter(), graph.source.nitems_written(0)
    time.sleep(TIMED_SECONDS)
    elapsed, samples = time.perf_counter() - start, graph.source.nitems_written(0) - first
    graph.stop()
    graph.wait()
    return float(elapsed * SAMPLES / samples)


def compare(case: str, build: Build, peers: dict[str, Build], processor: Any = None) -> None:
    """The limit is the processor with no flowgraph or Python block around it, or else the source alone."""
    if not is_wanted(FAMILY, case, sys.argv[1]):
        return
    ways = {
        (LIBRARY + note, call): (peer, large_buffers)
        for call, peer in peers.items()
        for note, large_buffers in (("", False), (" with large buffers", True))
    }
    rounds = [
        [
            seconds(build),
            seconds_alone(processor) if processor else seconds(source_alone, large_buffers=True),
            *(seconds(*way) for way in ways.values()),
        ]
        for _ in range(ROUNDS)
    ]
    own, limit, *others = np.array(rounds).T.tolist()
    alone = "the processor alone" if processor else "the source alone"
    print_rows(FAMILY, case, SAMPLES, own, dict(zip(ways, others, strict=True)), (alone, limit))


def seconds_alone(processor: Any) -> float:
    x = np.fromfile(NOISE, np.complex64, 2**18)
    return seconds_of(lambda: processor.process(x), SAMPLES // len(x)) * SAMPLES / len(x)


def source_alone(graph: Any) -> None:
    drain(graph, noise(graph))


def lowpass(count: int, cutoff: float) -> list[float]:
    times = np.arange(count) - (count - 1) / 2
    return [float(tap) for tap in 2 * cutoff * np.sinc(2 * cutoff * times) * np.hamming(count)]


def compare_downconverter(count: int, decimation: int) -> None:
    taps = lowpass(count, 0.5 / decimation)
    compare(
        f"Downconverter, {count} taps, by {decimation}",
        chain(lambda: [ours.Downconverter(0.1, 1, decimation, taps)]),
        {
            "freq_xlating_fir_filter_ccf": chain(
                lambda: [filters.freq_xlating_fir_filter_ccf(decimation, taps, 0.1, 1)]
            ),
            "freq_xlating_fft_filter_ccc": chain(
                lambda: [filters.freq_xlating_fft_filter_ccc(decimation, taps, 0.1, 1)]
            ),
        },
        argand.Downconverter(0.1, 1, decimation, taps),
    )


def compare_resampler(up: int, down: int, count: int) -> None:
    taps = lowpass(count, 0.5 / max(up, down))
    compare(
        f"Resampler, {up} / {down} with {count} taps",
        chain(lambda: [ours.Resampler(up, down, taps)]),
        {"rational_resampler_ccf": chain(lambda: [filters.rational_resampler_ccf(up, down, taps)])},
        argand.Resampler(up, down, taps),
    )


def compare_channelizer(channels: int) -> None:
    taps = lowpass(8 * channels, 0.5 / channels)

    def stock(graph: Any) -> None:
        streams, bank = blocks.stream_to_streams(ITEM, channels), filters.pfb_channelizer_ccf(channels, taps, 1)
        graph.connect(noise(graph), streams)
        for port in range(channels):
            graph.connect((streams, port), (bank, port))
        drain(graph, bank, channels)

    on_ports = chain(lambda: [ours.Channelizer(channels, taps, outputs=range(channels))], outputs=channels)
    for form, build in (("ports", on_ports), ("a vector", chain(lambda: [ours.Channelizer(channels, taps)]))):
        case = f"Channelizer, {channels} channels as {form}"
        compare(case, build, {"pfb_channelizer_ccf": stock}, argand.Channelizer(channels, taps))


def compare_fft_filter(count: int, decimation: int) -> None:
    taps = lowpass(count, 0.1)
    compare(
        f"FftFilter, {count} taps" + (f", by {decimation}" if decimation > 1 else ""),
        chain(lambda: [ours.FftFilter(taps, decimation)]),
        {
            "fft_filter_ccf": chain(lambda: [filters.fft_filter_ccf(decimation, taps)]),
            "fft_filter_ccc": chain(lambda: [filters.fft_filter_ccc(decimation, taps)]),
        },
        argand.FftFilter(taps, decimation),
    )


def transform(size: int) -> list[Any]:
    return [blocks.stream_to_vector(ITEM, size), fft.fft_vcc(size, True, fft.window.hann(size), True)]


def compare_spectrum(size: int, average: int) -> None:
    def stock() -> list[Any]:
        return [*transform(size), blocks.complex_to_mag_squared(size), blocks.integrate_ff(average, size)]

    ourselves = chain(lambda: [ours.Spectrum(size, average=average)])
    compare(f"Spectrum, {size} bins, {average} segments", ourselves, {"fft_vcc and integrate": chain(stock)})


def compare_expression() -> None:
    def stock() -> list[Any]:
        return [blocks.multiply_conjugate_cc(), blocks.complex_to_mag_squared(), blocks.nlog10_ff(10)]

    text = "10 * log10(abs2(x * conj(y)))"
    ourselves = chain(lambda: [ours.Expression(text, ["x", "y"])], inputs=2)
    compare(f"Expression, {text}", ourselves, {"three blocks": chain(stock, inputs=2)})


def compare_correlator(inputs: int, channels: int, average: int) -> None:
    def stock(graph: Any) -> None:
        spectra = [transform(channels) for _ in range(inputs)]
        for row, stages in enumerate(spectra):
            graph.connect(noise(graph), *stages)
            for other in spectra[: row + 1]:
                product, total = blocks.multiply_conjugate_cc(channels), blocks.integrate_cc(average, channels)
                graph.connect(stages[-1], product, total)
                graph.connect(other[-1], (product, 1))
                drain(graph, total)

    compare(
        f"FxCorrelator, {inputs} inputs, {channels} channels",
        chain(lambda: [ours.FxCorrelator(channels, inputs=inputs, average=average, triangle=True)], inputs),
        {"fft_vcc, multiply_conjugate and integrate": stock},
    )


def compare_source() -> None:
    path = Path(FOLDER.name, "noise.cs16")
    np.random.default_rng(2).integers(-(2**15), 2**15, 2 * SAMPLES, np.int16).tofile(path)

    def stock(graph: Any) -> None:
        converter = blocks.interleaved_short_to_complex(True, False, 2**15)
        graph.connect(graph.counted(blocks.file_source(4, str(path), True)), converter)
        drain(graph, converter)

    compare(
        "RecordingSource, cs16",
        lambda graph: drain(graph, graph.counted(ours.RecordingSource(path, repeat=True))),
        {"file_source and a conversion": stock},
    )


def main() -> None:
    gr.logging().set_default_level(gr.log_levels.warn)  # It logs among the rows.
    compare_downconverter(201, 10)
    compare_downconverter(41, 4)
    compare_resampler(24, 125, 2501)
    compare_resampler(3, 2, 97)
    compare_channelizer(8)
    compare_channelizer(64)
    compare_fft_filter(129, 1)
    compare_fft_filter(1001, 1)
    compare_fft_filter(4097, 4)
    compare_spectrum(1024, 100)
    compare_expression()
    compare_correlator(4, 1024, 1000)
    compare_source()


if __name__ == "__main__":
    with FOLDER:
        main()
