"""Delays, and the cross-ambiguity function."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Call, returned, span
from ._checks import real_number, whole_number
from ._signals import dense_signal


class Delay(NamedTuple):
    """The strongest peak of a correlation: `x[t]` is most like `y[t - delay]`, moved up by `frequency_shift`.

    `delay` is in samples, `coherence` from 0 to 1, and `phase` in radians. Unless `stands_out`, noise could
    have given such a peak, and the others mean little.
    """

    delay: float
    coherence: float
    phase: float
    frequency_shift: float
    peak_to_noise_db: float
    stands_out: bool


def find_delay(
    x: Any,
    y: Any,
    max_lag: int,
    *,
    whiten: bool = False,
    max_shift: float = 0.0,
    sample_rate: float = 1.0,
    threads: int = 1,
) -> Delay:
    """Finds how much later `x` is than `y`, from `-max_lag` to `max_lag` samples and between samples too.

    `whiten` flattens both spectra first (GCC-PHAT). `max_shift`, in the units of `sample_rate`, also searches
    frequency shifts either way. If a signal is silent or holds a NaN, the delay is NaN.
    """
    max_lag = whole_number(max_lag, "max_lag", 0, 2**25 - 1)
    options = bool(whiten), real_number(max_shift, "max_shift"), real_number(sample_rate, "sample_rate")
    with Call(None, threads) as call:
        (first, x_type), (second, y_type) = dense_signal(call, x, "x"), dense_signal(call, y, "y")
        signals = x_type, span(first, x_type), y_type, span(second, y_type)
        return Delay(*_core.find_delay(*signals, max_lag, *options, call.how))


def cross_ambiguity(
    x: Any,
    y: Any,
    max_lag: int,
    frequencies: Any,
    sample_rate: float = 1.0,
    *,
    out: Any = None,
    threads: int = 1,
) -> Any:
    """`cross_correlate` at each of the frequency shifts, as (frequency, lag).

        out[i, max_lag + k] = sum over t of x[t + k] * conj(y[t]) * exp(-2j * pi * frequencies[i] * t / rate)

    Any frequencies will do. They are fastest if they lie close together, or are evenly spaced by the rate over
    a power of two.
    """
    max_lag, rate = whole_number(max_lag, "max_lag", 0, 2**25 - 1), real_number(sample_rate, "sample_rate")
    with Call(None, threads) as call:
        (first, x_type), (second, y_type) = dense_signal(call, x, "x"), dense_signal(call, y, "y")
        given = call.array(frequencies, "frequencies")
        if given.dtype.kind == "c":
            raise TypeError(f"`frequencies` must be real, but is {given.dtype}")
        if given.ndim != 1:
            raise ValueError(f"`frequencies` must have one dimension, but has the shape {given.shape}")
        shifts = np.array(given, "f8")
        result = call.output(out, "cf32", (len(shifts), 2 * max_lag + 1))
        target = span(call.writable(result, [first, second], in_place=False), "cf32")
        signals = x_type, span(first, x_type), y_type, span(second, y_type)
        _core.cross_ambiguity(*signals, max_lag, span(shifts, "f64"), target, rate, call.how)
    return returned(result, out)
