"""Arrays of bytes and words for the codes. One that suits as it is takes a fraction of a microsecond."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import DTYPES, Call, Shape, as_words, returned, rounded, span
from ._checks import thread_count
from ._device import DeviceArray
from ._foreign import is_foreign
from ._pieces import on_host

DeviceLike = _core.Device | str | None
_ONE_THREAD = _core.Execution(1, None)


def on_threads(threads: Any) -> _core.Execution:
    return (
        _ONE_THREAD if type(threads) is int and threads == 1 else _core.Execution(thread_count(threads), None)
    )


def is_ready(value: Any, type_name: str) -> bool:
    if type(value) is not np.ndarray or value.dtype != DTYPES[type_name]:
        return False
    return value.ndim > 0 and value.flags.c_contiguous and value.flags.aligned


def wants_device(device: DeviceLike, *arrays: Any) -> bool:
    return device is not None or any(
        array is not None
        and type(array) is not np.ndarray
        and (isinstance(array, DeviceArray) or is_foreign(array))
        for array in arrays
    )


def integers(call: Call, value: Any, name: str, type_name: str) -> Any:
    """Of at least one dimension, wherever it lies. Other integers are taken if their values fit."""
    if type_name == "u64" and type(value) in (list, tuple):
        # NumPy would make floats of a mixture of small words and large ones.
        words = np.array(value, object)
        if all(type(word) is int and 0 <= word < 2**64 for word in words.flat):
            value = words.astype(np.uint64)
    array, dtype = call.array(value, name), DTYPES[type_name]
    if array.ndim == 0:
        raise ValueError(f"`{name}` must be an array, not a single number")
    if dtype.kind == "u":
        return as_words(array, name, dtype)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"`{name}` must be {dtype}, but is {array.dtype}: scale it and round it first")
    return array if array.dtype == dtype else rounded(on_host(array, name), name, dtype)


def host_integers(value: Any, name: str, type_name: str) -> NDArray[Any]:
    """The same, dense, for a call that is CPU-only."""
    if type_name == "u8" and is_ready(value, "bool"):
        value = value.view(np.uint8)
    elif type_name == "u8" and type(value) is bytes:
        value = np.frombuffer(value, np.uint8)
    if is_ready(value, type_name):
        array: NDArray[Any] = value
        return array
    return np.require(on_host(integers(Call(), value, name, type_name), name), requirements=("C", "A", "E"))


def filled(
    work: Callable[[Any], object],
    out: Any,
    type_name: str,
    shape: Shape,
    inputs: list[Any],
    in_place: bool = False,
) -> Any:
    """Has `work` write `out`, or a new array if that is None, on the CPU."""
    if out is None:
        out = np.empty(shape, DTYPES[type_name])
    elif not (
        is_ready(out, type_name)
        and out.shape == shape
        and out.flags.writeable
        and not any(np.may_share_memory(out, array) and not (in_place and out is array) for array in inputs)
    ):
        with Call() as call:
            work(call.writable(on_host(call.output(out, type_name, shape), "out"), inputs, in_place=in_place))
        return out
    work(out)
    return out


def filled_anywhere(
    call: Call, work: Callable[..., object], out: Any, type_name: str, shape: Shape, inputs: list[Any]
) -> Any:
    """The same on the call's device. `work` gets the spans of the dense inputs, and then the output's."""
    result = call.output(out, type_name, shape)
    work(*(span(array, type_name) for array in (*inputs, call.writable(result, inputs, in_place=False))))
    return returned(result, out)
