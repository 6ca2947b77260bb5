"""What the stream processors that take any type of sample share."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import DTYPES, Call, rounded, shape_of
from ._checks import whole_number
from ._device import DeviceArray
from ._objects import State, own_copy
from ._pieces import one_dimensional, stepped
from ._signals import Placed, dense_signal

# As the C++ enumeration counts them.
REAL, COMPLEX = 1, 2


def real_taps(call: Call, taps: Any) -> NDArray[Any]:
    """A copy in single precision, whatever the samples' type. It is empty for None."""
    if taps is None:
        return np.empty(0, "f4")
    array = one_dimensional(call.array(taps, "taps"), "taps")
    if array.dtype.kind == "c":
        raise TypeError("`taps` must be real; FirFilter and FftFilter take complex ones")
    if array.size == 0:
        raise ValueError("`taps` is empty; None designs a filter")
    return rounded(array.to_host() if isinstance(array, DeviceArray) else array, "taps", DTYPES["f32"])


class Processor(Placed):
    """A subclass makes its C++ object from plain values, which are what its pickles hold."""

    _arguments: State
    # The names of what `_native.state()` gives.
    _stream_keys: ClassVar[tuple[str, ...]]

    def process(self, x: Any, *, out: Any = None) -> Any:
        """The outputs that the next samples complete. `out` must have just their shape."""
        result = self._native.process(x, None) if out is None else None
        return self._converted_and_processed(x, out) if result is None else result

    def output_size(self, samples: int) -> int:
        """How many times of output that many more times of input will give."""
        return int(self._native.output_size(whole_number(samples, "samples", 0, 2**40)))

    def reset(self) -> None:
        """Starts a new stream."""
        self._native.reset()

    def _make_native(self, arguments: State, how: _core.Execution) -> Any:
        raise NotImplementedError

    def _channel_axis(self) -> tuple[int, ...]:
        return ()

    def _start(self, arguments: State, call: Call, stream: State | None = None) -> None:
        native = self._make_native(arguments, call.how)
        if stream is not None:
            native.restore(*(stream[key] for key in self._stream_keys))
        self._native, self._arguments = native, arguments
        self._place(call)

    def _converted_and_processed(self, x: Any, out: Any) -> Any:
        native = self._native
        with Call(self._device) as call:
            samples, sample_type = dense_signal(call, x, "x", takes_inputs="inputs" in self._stream_keys)
            times, *inputs = shape_of(samples, sample_type)
            if inputs == [0]:
                raise ValueError("`x` has no inputs")
            if (axis := native.input_axis()) not in (None, sum(inputs)):
                began = f"(time, {axis})" if axis else "(time,)"
                raise ValueError(f"`x` has another shape than the stream's, {began}: reset() starts another")
            if sample_type != "f32" and native.kind() == REAL:
                raise TypeError(
                    "`x` is complex, but the stream began with real samples: reset() starts another"
                )
            output_type = "f32" if sample_type == "f32" and native.kind() != COMPLEX else "cf32"
            shape = (native.output_size(times), *self._channel_axis(), *inputs)
            return stepped(
                call,
                native.process,
                samples,
                sample_type,
                out,
                output_type,
                shape,
                self._device,
                in_place=False,
            )

    def _stored_state(self) -> State:
        stream = dict(zip(self._stream_keys, self._native.state(), strict=True))
        arguments = {name: own_copy(value) for name, value in self._arguments.items()}
        return {"arguments": arguments, **self._stored_device(), "stream": stream}

    def _load_stored_state(self, state: State) -> None:
        self._start(dict(state["arguments"]), Call(state["device"]), state["stream"])
