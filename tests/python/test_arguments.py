"""An argument is either used or refused, with an error that names it."""

import numpy as np
import pytest

import argand

X = np.complex64([1, 2j, 3])
F = np.float32([1, 2, 3])
IQ = np.int16([[5, 0], [0, -4], [4, -9]])


@pytest.mark.parametrize(
    ("call", "error", "name"),
    [
        (lambda: argand.max(F, out=np.zeros((), "f4")), TypeError, "out"),
        (lambda: argand.max(F, F, axis=0), TypeError, "axis"),
        (lambda: argand.max(None, F), TypeError, "x"),
        (lambda: argand.conj([X], out=[X.copy()]), TypeError, "out"),
        (lambda: argand.conj(X[0], out=X[0]), TypeError, "out"),
        (lambda: argand.conj([[1, 2], [3]]), ValueError, "x"),
        (lambda: argand.conj(argand.to_device(X, "opencl"), device="cpu"), ValueError, "device"),
        (lambda: argand.to_device(np.ma.array(F, mask=[0, 1, 0]), "opencl"), TypeError, "array"),
        (lambda: argand.power_stats(argand.to_device(IQ.astype("i4"), "opencl")), TypeError, "x"),
        (lambda: argand.evaluate("sum(x)", x=F, axis=0), TypeError, "axis"),
        (lambda: argand.convert(X, out=np.zeros(3, "f2")), TypeError, "out"),
        (lambda: argand.convert(IQ, to="cs8", full_scale=2048), ValueError, "full_scale"),
        (lambda: argand.convert(IQ.astype("i4"), to="cf64"), TypeError, "to"),
        (lambda: argand.byte_swap(np.int8([1])), TypeError, "x"),
        (lambda: argand.sum(np.ones((2, 3)), axis=(0, 1)), TypeError, "axis"),
        (lambda: argand.signal_stats(IQ, clip=5), TypeError, "clip"),
        (lambda: argand.power_stats(IQ, zero="a"), TypeError, "zero"),
        (lambda: argand.power_stats(F, zero=1), ValueError, "zero"),
        (lambda: argand.PowerAccumulator(full_scale=1j), TypeError, "full_scale"),
        (lambda: argand.PowerAccumulator().merge(1), TypeError, "later"),
        (lambda: argand.Correlator().merge(1), TypeError, "other"),
        (lambda: argand.conj(X, threads=None), TypeError, "threads"),
        (lambda: argand.Oscillator("1"), TypeError, "frequency"),
        (lambda: argand.Oscillator(0.1).generate(1e3), TypeError, "count"),
        (lambda: argand.Oscillator(0.1).skip(-1), ValueError, "samples"),
        (lambda: argand.FirFilter([1], 2.0), TypeError, "decimation"),
        (lambda: argand.find_sync_word(b"a", 1, 8.0), TypeError, "length"),
        (lambda: argand.Crc(32), TypeError, "name"),
        (lambda: argand.BinaryField(283.0), TypeError, "polynomial"),
        (lambda: argand.open("a.cu8", inputs=2.0), TypeError, "inputs"),
        (lambda: argand.open("a.cu8", rate="2M"), TypeError, "rate"),
        (lambda: argand.open("a.cu8", format=np.uint8), TypeError, "format"),
    ],
)
def test_refusals(call, error, name):
    with pytest.raises(error, match=f"`{name}`"):
        call()


def test_clip_levels_may_be_an_array_and_are_only_for_signal_stats():
    accumulator = argand.SignalAccumulator(clip=np.array([-5, 5]))
    accumulator.add(IQ)
    assert accumulator.result().clipped == 2
    with pytest.raises(TypeError, match="clip"):
        argand.PowerAccumulator(clip=(-5, 5))


def test_every_public_name_is_listed():
    assert sorted(argand.__all__) == [name for name in dir(argand) if not name.startswith("_")]
