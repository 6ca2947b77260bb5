"""One example of each stateful object. The tests of copying, pickling and threads run on them all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import argand


class Example(NamedTuple):
    cls: type
    arguments: dict[str, Any]
    # Feeds the object some complex64 samples, and gives all that it has to show for them.
    step: Callable[[Any, np.ndarray], Any]

    def make(self, cls=None):
        return (cls or self.cls)(**self.arguments)


def to_iq(x):
    return np.round(20 * np.stack([x.real, x.imag], -1)).astype("i2")


def process(convert=np.asarray):
    return lambda processor, x: processor.process(convert(x))


def add(convert=np.asarray):
    def step(total, x):
        total.add(convert(x))
        return total.result()

    return step


def add_to_ccdf(accumulator, x):
    accumulator.add(to_iq(x))
    return accumulator.result().curve()


def add_to_spectrum(accumulator, x):
    accumulator.add(to_iq(x))
    return (accumulator.mean(), accumulator.max_hold()) if accumulator.segments() else 0


def update(crc, x):
    crc.update(x.view("u1"))
    return crc.value()


def as_bytes(value):
    """For comparing bits."""
    if isinstance(value, tuple):
        return b"".join(map(as_bytes, value))
    return str(np.shape(value)).encode() + np.asarray(value).tobytes()


TAPS = np.linspace(-1, 2, 11)
CRC_12 = {"width": 12, "polynomial": 0x80F, "initial": 0x123, "reflect_out": True, "final_xor": 0x456}
PUNCTURED = argand.ConvolutionalCode.ccsds("3/4")
EXAMPLES = {
    "oscillator": Example(
        argand.Oscillator, {"frequency": 123.4, "sample_rate": 1000, "phase": 1}, argand.Oscillator.shift
    ),
    "demodulator": Example(argand.FmDemodulator, {"gain": 0.3}, process()),
    "real filter": Example(argand.FirFilter, {"taps": TAPS, "decimation": 3}, process(lambda x: x.real.copy())),
    "complex filter": Example(argand.FirFilter, {"taps": TAPS}, process()),
    "complex taps": Example(argand.FirFilter, {"taps": TAPS * (1 + 2j), "decimation": 16}, process()),
    "fft filter": Example(argand.FftFilter, {"taps": np.tile(TAPS, 9), "decimation": 2}, process()),
    "resampler": Example(argand.Resampler, {"up": 3, "down": 7}, process()),
    "real resampler": Example(
        argand.Resampler, {"up": 4, "down": 3, "taps": TAPS}, process(lambda x: x.real.copy())
    ),
    "downconverter": Example(
        argand.Downconverter, {"frequency": -123.4, "sample_rate": 1000, "decimation": 3}, process(to_iq)
    ),
    "channelizer": Example(
        argand.Channelizer, {"channels": 6, "oversample": 2}, process(lambda x: x.reshape(-1, 2))
    ),
    "iir filter": Example(argand.IirFilter, {"sos": [[1, 2, 3, 2, -1, 0.5]] * 2}, process()),
    "moving average": Example(
        argand.MovingAverage, {"length": 7}, process(lambda x: x.real.copy().reshape(-1, 2))
    ),
    "spectrum": Example(
        argand.SpectrumAccumulator, {"size": 11, "overlap": 3, "window": TAPS}, add_to_spectrum
    ),
    "power": Example(argand.PowerAccumulator, {"zero": 0.5, "full_scale": 3}, add(to_iq)),
    "mean to peak": Example(argand.MeanToPeakAccumulator, {}, add()),
    "signal": Example(argand.SignalAccumulator, {"clip": (-1, 1)}, add(lambda x: x.astype("c16"))),
    "ccdf": Example(argand.CcdfAccumulator, {"zero": 0.5, "full_scale": 3}, add_to_ccdf),
    "float correlator": Example(argand.Correlator, {}, add(lambda x: x.reshape(-1, 2))),
    "exact correlator": Example(argand.Correlator, {}, add(lambda x: to_iq(x).reshape(1, -1, 2, 2))),
    "packed correlator": Example(
        argand.Correlator, {"format": "cs4"}, add(lambda x: x.view("u1").reshape(2, -1, 4))
    ),
    "fx correlator": Example(
        argand.FxCorrelator,
        {"channels": 4, "taps": TAPS, "delays": [0, -2.3], "delay_rates": [1e-3, 0]},
        add(lambda x: x.reshape(-1, 2)),
    ),
    "named crc": Example(argand.Crc, {"name": "CRC-32"}, update),
    "crc": Example(argand.Crc, CRC_12, update),
    "field": Example(argand.BinaryField, {"polynomial": 0x11B}, lambda field, x: field.inverse(x.view("u1"))),
    "erasure code": Example(
        argand.ErasureCode, {"data": 4, "parity": 3}, lambda code, x: code.encode(x.view("u1").reshape(4, -1))
    ),
    "reed-solomon": Example(
        argand.ReedSolomon,
        {"n": 9, "k": 4, "field": 0x187, "first_root": 3, "root_step": 7, "interleave": 2, "dual_basis": True},
        lambda code, x: code.encode(x.view("u1").reshape(-1, 8)),
    ),
    "convolutional code": Example(
        argand.ConvolutionalCode,
        {"constraint": 3, "polynomials": (7, 5), "puncturing": (1, 1, 0, 1), "inverted": 1},
        lambda code, x: code.encode(x.real > 0),
    ),
    "encoder": Example(argand.ConvolutionalEncoder, {"code": PUNCTURED}, process(lambda x: x.real > 0)),
    "viterbi": Example(
        argand.ViterbiDecoder, {"code": PUNCTURED, "depth": 7}, process(lambda x: x.view("i1")[1::8].copy())
    ),
    "lfsr": Example(argand.Lfsr, {"polynomial": 0x91, "state": 5}, process(lambda x: x.view("u1"))),
    "scrambler": Example(
        argand.Scrambler, {"polynomial": 0x91, "order": "lsb_first"}, process(lambda x: x.view("u1"))
    ),
    "descrambler": Example(
        argand.Descrambler, {"polynomial": 0x91, "state": 5}, process(lambda x: x.view("u1"))
    ),
}
