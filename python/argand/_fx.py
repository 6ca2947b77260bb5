"""The FX correlator."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Call, described, packed_type, rounded, shape_of, span
from ._checks import real_number, whole_number
from ._objects import State, own_copy
from ._processors import real_taps
from ._signals import Placed, dense_signal
from ._windows import name_or_weights

DeviceLike = _core.Device | str | None
_STREAM = (
    "inputs",
    "is_real",
    "time",
    "next_segment",
    "segments",
    "sums",
    "counts",
    "spectra",
    "waiting",
    "flags",
)
_REAL_INTEGERS = {"int8": "i8", "int16": "i16"}
_NO_FLAGS = np.empty(0, "u8")
_LONGEST = 2**26


def polyphase_taps(channels: int, taps_per_channel: int, window: Any = "hann") -> Any:
    """A windowed sinc of `channels * taps_per_channel` taps, whose response is one channel wide."""
    return _core.polyphase_taps(
        whole_number(channels, "channels", 1, _LONGEST),
        whole_number(taps_per_channel, "taps_per_channel", 1, 4096),
        name_or_weights(window),
    )


def _for_each_input(values: Any, name: str, dtype: str) -> NDArray[Any]:
    array = np.asarray([] if values is None else values)
    if array.ndim != 1 or not np.can_cast(array.dtype, dtype, "same_kind"):
        kind = "numbers" if dtype == "c8" else "real numbers"
        raise TypeError(f"`{name}` must be a list of {kind}, one for each input, but is {described(array)}")
    if not np.isfinite(array).all():
        raise ValueError(f"`{name}` must be finite")
    return rounded(array, name, np.dtype(dtype))


def _stored_type(x: Array, packing: str | None) -> str | None:
    """The type of packed or real integer samples, which no other signal has."""
    if packing is not None:
        return packed_type(x, "x", packing)
    if x.ndim != 2 or x.dtype.kind not in "iu":
        return None
    if x.dtype.name not in _REAL_INTEGERS:
        raise TypeError(
            f"`x` is {described(x)}, but real integers must be int8 or int16, and integer IQ has the shape "
            "(time, input, 2): see convert_real"
        )
    return _REAL_INTEGERS[x.dtype.name]


def _voltages(call: Call, x: Any, packing: str | None) -> tuple[Array, str]:
    array = call.array(x, "x")
    if type_name := _stored_type(array, packing):
        samples = call.dense(array, "x", type_name)
    else:
        samples, type_name = dense_signal(call, x, "x", takes_inputs=True)
    if len(shape := shape_of(samples, type_name)) != 2 or shape[1] == 0:
        raise ValueError(f"`x` must have the shape (time, input), but its samples have {shape}")
    return samples, type_name


def _flagged_runs(flags: Any, times: int, inputs: int) -> NDArray[Any]:
    """Each run's first time, length and input, one run after another."""
    if flags is None:
        return _NO_FLAGS
    mask = np.asarray(flags)
    if mask.dtype != bool or mask.shape not in ((times,), (times, 1), (times, inputs)):
        raise ValueError(
            f"`flags` must be boolean, as ({times},) or ({times}, {inputs}), but is {described(mask)}"
        )
    by_input = np.broadcast_to(mask.T, (inputs, times))
    input_of, edges = np.nonzero(np.diff(by_input, prepend=False, append=False))
    return np.stack([edges[::2], edges[1::2] - edges[::2], input_of[::2]], axis=-1).astype("u8").ravel()


class FxCorrelator(Placed):
    """Turns a stream of voltages, as (time, input), into a matrix of cross-powers for each channel.

    Each segment of `channels` samples is windowed and transformed. `taps` makes that a polyphase bank: give its
    weights, or how many there are to be for each channel. Real voltages give `channels // 2 + 1` channels.

    `delays` says how many samples late the signal reaches each input, and `delay_rates` how much that grows in
    a sample; both are taken out. So is the phase that they gave the `carrier`, which is the frequency that was
    mixed down to 0 over the sample rate. Each input is multiplied by its one of `gains`.

    For a part of a longer stream, `first_time` is its first sample's time, and it sums from `first_segment` on.
    """

    _native: _core.FxCorrelator
    _arguments: State

    def __init__(
        self,
        channels: int,
        window: Any = "hann",
        *,
        taps: Any = None,
        delays: Any = None,
        delay_rates: Any = None,
        gains: Any = None,
        carrier: float = 0,
        first_time: int = 0,
        first_segment: int = 0,
        device: DeviceLike = None,
        threads: int = 1,
    ) -> None:
        call = Call(device, threads)
        if isinstance(taps, int | np.integer):
            taps, window = (
                (None, window) if taps == 1 else (polyphase_taps(channels, int(taps), window), "hann")
            )
        arguments = {
            "channels": whole_number(channels, "channels", 1, _LONGEST),
            "window": name_or_weights(window),
            "taps": real_taps(call, taps),
            "delays": _for_each_input(delays, "delays", "f8"),
            "delay_rates": _for_each_input(delay_rates, "delay_rates", "f8"),
            "gains": _for_each_input(gains, "gains", "c8"),
            "carrier": real_number(carrier, "carrier"),
            "first_time": whole_number(first_time, "first_time", 0, 2**56),
            "first_segment": whole_number(first_segment, "first_segment", 0, 2**56),
        }
        self._start(arguments, call)

    def add(self, x: Any, *, flags: Any = None, format: str | None = None) -> None:
        """Takes in more times. The first settle the inputs, and whether the voltages are real.

        Integers are scaled to [-1, 1): int8 or int16 are real, or IQ with a last axis of 2, and `format` is
        'cs4' or 'cu4' for packed bytes. A segment in which `flags` is true for an input is left out of that
        input's baselines.
        """
        if flags is None and format is None and self._native.add_directly(x):
            return
        with self._call() as call:
            samples, type_name = _voltages(call, x, format)
            times, inputs = shape_of(samples, type_name)
            self._native.add(type_name, span(samples, type_name), inputs, _flagged_runs(flags, times, inputs))

    def add_packed(self, data: Any, levels: Any, inputs: int, *, real: bool = False, flags: Any = None) -> None:
        """The same for codes of 1, 2 or 4 bits, from the lowest bits of each byte on, as in VDIF.

        A code stands for one of the 2, 4 or 16 `levels`. A sample is two codes, I and Q, unless it is `real`.
        """
        with Call("cpu") as call:
            codes, values = call.array(data, "data"), call.floats(levels, "levels", "f32")
            if codes.dtype != np.uint8 or values.shape not in ((2,), (4,), (16,)):
                raise ValueError("`data` must be bytes or uint8, and `levels` must have 2, 4 or 16 values")
            inputs = whole_number(inputs, "inputs", 1)
            bits_in_time = int(math.log2(values.size)) * inputs * (1 if real else 2)
            times, spare_bits = divmod(8 * codes.size, bits_in_time)
            if spare_bits:
                raise ValueError(
                    f"`data` must hold whole times of {bits_in_time} bits, but has {8 * codes.size}"
                )
            memory, runs = span(call.dense(codes, "data", "u8")), _flagged_runs(flags, times, inputs)
            self._native.add_packed(memory, values, times, inputs, bool(real), runs)

    def merge(self, other: "FxCorrelator") -> None:
        """Adds the segments that `other` has summed."""
        if not isinstance(other, FxCorrelator):
            raise TypeError(f"`other` must be an FxCorrelator, not {type(other).__name__}")
        self._native.merge(other._native)

    def result(self, *, triangle: bool = False) -> NDArray[Any]:
        """The sums so far, as complex128 (channel, input, input), or each channel's lower triangle by rows."""
        return np.asarray(self._native.result(bool(triangle)))

    def counts(self, *, triangle: bool = False) -> NDArray[Any]:
        """How many segments are in each baseline's sums. Divide `result()` by this for means."""
        counts = np.asarray(self._native.counts(bool(triangle))).astype("i8")
        return counts if triangle else counts.reshape(math.isqrt(counts.size), -1)

    def segments(self) -> int:
        """How many have passed in this integration, flagged or not."""
        return self._native.segments()

    def until_segments(self, count: int) -> int:
        """How many more times complete that many more segments, once the stream has begun."""
        return self._native.until_segments(whole_number(count, "count", 0, 2**56))

    def frequencies(self, sample_rate: float = 1, center: float = 0) -> NDArray[Any]:
        """Each channel's centre, once the stream has begun."""
        return np.array(
            self._native.frequencies(real_number(sample_rate, "sample_rate"), real_number(center, "center"))
        )

    def clear(self) -> None:
        """Starts a new integration, and goes on with the stream."""
        self._native.clear()

    def reset(self) -> None:
        """Starts a new stream, of any inputs."""
        self._native.reset()

    def __repr__(self) -> str:
        return f"<FxCorrelator of size {self._arguments['channels']}, with {self.segments()} segments>"

    def _start(self, arguments: State, call: Call) -> None:
        self._native = _core.FxCorrelator(**arguments, how=call.how)
        self._arguments = arguments
        self._place(call)

    def _stored_state(self) -> State:
        stream: Any = self._native.state()
        arguments = {name: own_copy(value) for name, value in self._arguments.items()}
        return {
            "arguments": arguments,
            **self._stored_place(),
            "stream": stream and dict(zip(_STREAM, stream, strict=True)),
        }

    def _load_stored_state(self, state: State) -> None:
        self._start(dict(state["arguments"]), Call(state["device"], state["threads"]))
        if stream := state["stream"]:
            self._native.restore(*(stream[key] for key in _STREAM))
