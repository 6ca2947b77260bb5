"""Objects that take a stream in pieces. Use each on one thread at a time."""

from typing import Any, ClassVar, NoReturn

import numpy as np

from . import _core
from ._arrays import DTYPES, Array, Call, iq_type, returned, rounded, span
from ._checks import checked_levels, real_number, whole_number
from ._invocation import levels, result_dtype
from ._regular import FUNCTIONS
from ._results import unpacked


def _stream(call: Call, value: Any, name: str, type_name: str) -> Array:
    array = call.floats(value, name, type_name)
    if array.ndim != 1:
        raise ValueError(f"`{name}` must have one dimension, but has the shape {array.shape}")
    return array


class Oscillator:
    """A complex tone whose phase never drifts, and a frequency shifter."""

    def __init__(self, frequency: float, sample_rate: float = 1, phase: float = 0) -> None:
        self._rate = real_number(sample_rate, "sample_rate")
        self._tone = _core.Oscillator(
            real_number(frequency, "frequency"), self._rate, real_number(phase, "phase")
        )

    def generate(self, count: int, *, out: Any = None) -> Any:
        """The next samples of the tone."""
        with Call() as call:
            result = call.output(out, "cf32", (whole_number(count, "count"),))
            self._tone.generate(span(call.writable(result, []), "cf32"))
        return returned(result, out)

    def shift(self, x: Any, *, out: Any = None) -> Any:
        """Multiplies by the next samples of the tone, which moves `x` up by the frequency."""
        with Call() as call:
            samples = _stream(call, x, "x", "cf32")
            result = call.output(out, "cf32", samples.shape)
            self._tone.shift(span(samples, "cf32"), span(call.writable(result, [samples]), "cf32"))
        return returned(result, out)

    def skip(self, samples: int) -> None:
        self._tone.skip(whole_number(samples, "samples", 0, 2**64 - 1))

    def set_frequency(self, frequency: float) -> None:
        """Retunes with no jump in phase."""
        self._tone.frequency = real_number(frequency, "frequency")

    def set_phase(self, phase: float) -> None:
        self._tone.phase = real_number(phase, "phase")

    def frequency(self) -> float:
        return self._tone.frequency

    def phase(self) -> float:
        """Of the next sample, in radians."""
        return self._tone.phase

    def __repr__(self) -> str:
        return f"Oscillator({self.frequency()}, {self._rate}, phase={self.phase()})"


class FmDemodulator:
    """`gain * arg(x[i] * conj(x[i - 1]))`, across calls."""

    def __init__(self, gain: float = 1) -> None:
        self._demodulator = _core.FmDemodulator(
            float(rounded(real_number(gain, "gain"), "gain", DTYPES["f32"]))
        )

    def process(self, x: Any, *, out: Any = None) -> Any:
        with Call() as call:
            samples = _stream(call, x, "x", "cf32")
            result = call.output(out, "f32", samples.shape)
            self._demodulator.process(span(samples, "cf32"), span(call.writable(result, [samples]), "f32"))
        return returned(result, out)

    def reset(self) -> None:
        self._demodulator.reset()


class FirFilter:
    """An FIR filter that keeps one output in every `decimation`.

    Taps of any precision are rounded to single. The first piece settles whether the stream is real or complex.
    """

    def __init__(self, taps: Any, decimation: int = 1) -> None:
        self._decimation = whole_number(decimation, "decimation", 1)
        given = np.asarray(Call().array(taps, "taps"))
        if given.ndim != 1:
            raise ValueError(f"`taps` must have one dimension, but has the shape {given.shape}")
        self._tap_type = "cf32" if given.dtype.kind == "c" else "f32"
        self._taps = rounded(given, "taps", DTYPES[self._tap_type])
        self.reset()

    def reset(self) -> None:
        """Starts a new stream."""
        self._sample_type: str | None = None
        self._filter = self._new_filter("f32")

    def output_size(self, samples: int) -> int:
        return self._filter.output_size(whole_number(samples, "samples"))

    def process(self, x: Any, *, out: Any = None) -> Any:
        """The outputs that the next samples complete. `out` must have `output_size(len(x))` elements."""
        with Call() as call:
            given = call.array(x, "x")
            is_complex = given.dtype.kind == "c" or iq_type(given)
            sample_type = self._sample_type or ("cf32" if is_complex else "f32")
            samples = _stream(call, x, "x", sample_type)
            output_type = "cf32" if "cf32" in (sample_type, self._tap_type) else "f32"
            result = call.output(out, output_type, (self.output_size(samples.size),))
            if self._sample_type is None:
                self._sample_type, self._filter = sample_type, self._new_filter(sample_type)
            self._filter.process(
                span(samples, sample_type), span(call.writable(result, [samples]), output_type)
            )
        return returned(result, out)

    def _new_filter(self, sample_type: str) -> _core.FirFilter:
        return _core.FirFilter(sample_type, self._tap_type, span(self._taps, self._tap_type), self._decimation)

    def __repr__(self) -> str:
        return f"<FirFilter of {len(self._taps)} taps, decimating by {self._decimation}>"


def measured(kernel: str, x: Any, options: dict[str, Any]) -> _core.Accumulator:
    """The library's accumulator, with these samples in it."""
    with Call(options["device"], options["threads"]) as call:
        choice = FUNCTIONS[kernel].choose(call, {"x": x}, options)
        type_name = choice.overload.stored_type
        accumulator = _core.Accumulator(kernel, type_name, *levels(choice.stored_type, options))
        accumulator.add(span(call.dense(choice.arrays["x"], "x", type_name), type_name), call.how)
    return accumulator


def results_of(kernel: str, accumulators: list[_core.Accumulator]) -> Any:
    dtype = result_dtype(FUNCTIONS[kernel].overloads[0].kernel.result)
    return np.frombuffer(b"".join(accumulator.result() for accumulator in accumulators), dtype)


class _Accumulator:
    _kernel: ClassVar[str]

    def __init__(self, *, zero: float | None = None, full_scale: float | None = None) -> None:
        self._options = checked_levels({"zero": zero, "full_scale": full_scale})
        self._parts: _core.Accumulator | None = None

    def add(self, x: Any, *, device: _core.Device | str | None = None, threads: int = 1) -> None:
        """Takes in the next samples of the stream."""
        self._take(measured(self._kernel, x, self._options | {"device": device, "threads": threads}))

    def merge(self, later: "_Accumulator") -> None:
        """Takes in what `later` has measured, as if its samples followed."""
        if not isinstance(later, _Accumulator) or later._kernel != self._kernel:
            raise TypeError(f"`later` must be a {type(self).__name__}")
        if later._parts is not None:
            self._take(later._parts.copy())

    def samples(self) -> int:
        return 0 if self._parts is None else self._parts.samples()

    def result(self) -> Any:
        if self._parts is None:
            raise ValueError("no samples have been added")
        return unpacked(results_of(self._kernel, [self._parts]).reshape(()))

    def _take(self, part: _core.Accumulator) -> None:
        if self._parts is None:
            self._parts = part
        else:
            self._parts.merge(part)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an accumulator can't be pickled, since its state may change between versions; keep its result()"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.samples()} samples>"


class PowerAccumulator(_Accumulator):
    """`power_stats` of a stream, in constant memory."""

    _kernel = "power_stats"


class MeanToPeakAccumulator(_Accumulator):
    """`mean_to_peak` of a stream, in constant memory."""

    _kernel = "mean_to_peak"


class SignalAccumulator(_Accumulator):
    """`signal_stats` of a stream, in constant memory."""

    _kernel = "signal_stats"

    def __init__(
        self,
        *,
        zero: float | None = None,
        full_scale: float | None = None,
        clip: tuple[float, float] | None = None,
    ) -> None:
        super().__init__()
        self._options = checked_levels({"zero": zero, "full_scale": full_scale, "clip": clip})
