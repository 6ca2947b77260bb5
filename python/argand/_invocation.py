"""Runs a chosen kernel over arrays of any shape and layout."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import DTYPES, PAIRS, Array, Call, broadcast, returned, shape_of, span, viewed_as
from ._checks import checked_axis
from ._device import DeviceArray
from ._overloads import Choice, Overload, Slot
from ._results import LAYOUTS, unpacked

# Strided and cast arrays go through buffers of this many elements.
_BUFFERED = 8192
_BUFFERED_FOR_DEVICES = 1 << 21


def levels(stored_type: str, options: dict[str, Any]) -> tuple[tuple[float, float], tuple[float, float]]:
    """The scaling and the clip levels: the caller's, or else the type's own."""
    (zero, full_scale), clip = _core.defaults(stored_type)
    zero = zero if options["zero"] is None else options["zero"]
    full_scale = full_scale if options["full_scale"] is None else options["full_scale"]
    return (zero, full_scale), clip if options["clip"] is None else options["clip"]


def _scalars(choice: Choice, options: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """By the slots' names, in memory of their own."""
    overload, scalars = choice.overload, {}
    for slot in overload.slots:
        if slot.role == "scalar":
            scalars[slot.name] = np.array(choice.arrays[slot.name], DTYPES[slot.type])
        elif slot.role in ("scaling", "clip"):
            scaling, clip = levels(choice.stored_type, options)
            scalars[slot.name] = np.array(scaling if slot.role == "scaling" else clip, "f8")
    if "scaling" not in scalars and (options["zero"], options["full_scale"]) != (None, None):
        raise ValueError("`zero` and `full_scale` are for conversions to and from integers")
    if overload.kernel.has_limits and not scalars["low"] <= scalars["high"]:
        raise ValueError("`low` must not be above `high`, and neither may be NaN")
    return scalars


def _invoke(
    call: Call, overload: Overload, memory: dict[str, Any], n: int, results: NDArray[Any] | None = None
) -> None:
    addresses = [span(memory[slot.name])[0] for slot in overload.slots]
    where = (0, 0) if results is None else (results.ctypes.data, results.itemsize)
    _core.invoke(overload.kernel.index, 1 if results is None else results.size, n, addresses, where, call.how)


def _in_buffers(arrays: list[Array], slots: list[Slot], size: int) -> Iterator[Any]:
    """NumPy's iterator broadcasts, casts and gathers in constant memory, and deals with overlap."""
    flags = [
        [
            "readonly" if slot.role == "input" else "writeonly",
            "contig",
            "aligned",
            "nbo",
            "overlap_assume_elementwise",
        ]
        for slot in slots
    ]
    iterator: Any = np.nditer
    with iterator(
        arrays,
        ["buffered", "external_loop", "zerosize_ok", "copy_if_overlap"],
        flags,
        [DTYPES[slot.type] for slot in slots],
        casting="unsafe",
        buffersize=size,
    ) as pieces:
        yield from pieces


def run_map(call: Call, choice: Choice, options: dict[str, Any]) -> Any:
    overload, arrays, scalars = choice.overload, choice.arrays, _scalars(choice, options)
    if options.get("axis") is not None:
        raise TypeError(f"`axis` is for a reduction, but {overload.kernel.name}() of two arrays is a map")
    slots = [slot for slot in overload.inputs if slot.role == "input"]
    outs = (
        options["out"]
        if isinstance(options["out"], tuple)
        else (options["out"],) * (1 if options["out"] is not None else len(overload.outputs))
    )
    if len(outs) != len(overload.outputs):
        raise ValueError(f"`out` must be a tuple of {len(overload.outputs)} arrays")
    shape = broadcast({slot.name: shape_of(arrays[slot.name], slot.type) for slot in slots})
    gives_words = choice.word_kind is not None and overload.outputs[0].type[0] == "u"
    output = call.output_of_words if gives_words else call.output
    outputs = [output(out, slot.type, shape) for out, slot in zip(outs, overload.outputs, strict=True)]
    if len(outputs) == 2 and span(outputs[0]) == span(outputs[1]) and 0 not in shape:
        raise ValueError("the two arrays of `out` are the same")
    inputs = [arrays[slot.name] for slot in slots]
    names = [slot.name for slot in slots + overload.outputs]
    as_they_are = all(
        isinstance(array, np.ndarray)
        and array.flags.c_contiguous
        and (array.shape, array.dtype) == (shape, DTYPES[slot.type])
        for array, slot in zip(inputs + outputs, slots + overload.outputs, strict=True)
    )
    if as_they_are or call.has_device_arrays or any(slot.type in PAIRS for slot in overload.slots):
        inputs = [
            call.dense(array, slot.name, slot.type, shape) for array, slot in zip(inputs, slots, strict=True)
        ]
        written = [call.writable(output, inputs) for output in outputs]
        _invoke(call, overload, scalars | dict(zip(names, inputs + written, strict=True)), math.prod(shape))
    else:
        for pieces in _in_buffers(
            inputs + outputs, slots + overload.outputs, _BUFFERED_FOR_DEVICES if call.device else _BUFFERED
        ):
            _invoke(call, overload, scalars | dict(zip(names, pieces, strict=True)), len(pieces[0]))
    if choice.word_kind == "i":
        outputs = [viewed_as(array, "i") for array in outputs]
    results = tuple(map(returned, outputs, outs))
    return results if len(results) > 1 else results[0]


def result_dtype(type_name: str) -> np.dtype[Any]:
    """Counts and indices are signed, as NumPy's are."""
    return LAYOUTS[type_name] if type_name in LAYOUTS else DTYPES["i64" if type_name == "u64" else type_name]


def run_reduction(call: Call, choice: Choice, options: dict[str, Any]) -> Any:
    overload, arrays = choice.overload, choice.arrays
    if options.get("out") is not None:
        raise TypeError(f"`out` is for a map, but {overload.kernel.name}() of one array is a reduction")
    memory: dict[str, Any] = _scalars(choice, options)
    shapes = {
        name: shape_of(array, slot.type)
        for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True)
    }
    shape = broadcast(shapes)
    axis = None if options["axis"] is None else checked_axis(options["axis"], shape)
    for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True):
        if axis in (None, len(shape) - 1):
            memory[slot.name] = call.dense(array, name, slot.type, shape)
        elif isinstance(array, DeviceArray) or axis is None:
            raise ValueError(f"`axis` must be the last, since `{name}` is on a device")
        else:
            whole = np.broadcast_to(array, shape + array.shape[len(shapes[name]) :])
            memory[slot.name] = call.dense(np.moveaxis(whole, axis, len(shape) - 1), name, slot.type)
    n = math.prod(shape) if axis is None else shape[axis]
    if n == 0 and not overload.kernel.accepts_empty:
        raise ValueError(f"`{overload.inputs[0].name}` is empty, so {overload.kernel.name} has no result")
    results = np.empty(
        () if axis is None else shape[:axis] + shape[axis + 1 :], result_dtype(overload.kernel.result)
    )
    _invoke(call, overload, memory, n, results)
    return unpacked(results)
