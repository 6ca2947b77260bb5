"""The catalogue's maps and reductions, on any arguments. Each is made from its descriptors."""

import inspect
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    DTYPES,
    PAIRS,
    Array,
    Call,
    Shape,
    as_words,
    broadcast,
    described,
    iq_type,
    is_dask,
    is_weak,
    packed_type,
    plain_type,
    returned,
    scalings,
    shape_of,
    span,
)
from ._device import DeviceArray
from ._results import LAYOUTS, PowerStats, unpacked

_IMPOSSIBLE = math.inf
# Strided and cast arrays go through buffers of this many elements.
_BUFFERED = 8192
_BUFFERED_FOR_DEVICES = 1 << 21


class Slot(NamedTuple):
    """An operand, or one half of a split one."""

    name: str
    role: str
    type: str


class Overload:
    def __init__(self, kernel: _core.Kernel) -> None:
        self.kernel = kernel
        self.slots: list[Slot] = []
        for operand in kernel.operands:
            halves = [Slot(half, operand.role, operand.type[1:]) for half in ("re", "im")]
            self.slots += halves if operand.split else [Slot(operand.name, operand.role, operand.type)]
        self.inputs = [slot for slot in self.slots if slot.role in ("input", "scalar")]
        self.outputs = [slot for slot in self.slots if slot.role == "output"]
        self.stored_type = next(
            (slot.type for slot in self.slots if slot.type[:2] in ("cs", "cu")), self.slots[0].type
        )


def cost_of(array: Array, weak: bool, slot: Slot, packing: str | None) -> float:
    """0 for the very type, and more the more that has to change. Nothing may be lost."""
    dtype = DTYPES[slot.type]
    if slot.role == "scalar" and array.ndim:
        return _IMPOSSIBLE
    if packing or slot.type in ("cs4", "cu4"):
        return 0 if slot.type == packing else _IMPOSSIBLE
    if slot.type in PAIRS:
        return 0 if iq_type(array) == slot.type and not weak else _IMPOSSIBLE
    if weak:
        fits = (
            np.can_cast(array.dtype, dtype, "same_kind")
            or (array.dtype.kind == "i" and dtype.kind == "u")
            or not array.size
        )
        return (
            (dtype.kind == "c" and array.dtype.kind != "c") / 2 + 1 / 16 / np.zeros(0, dtype).real.itemsize
            if fits
            else _IMPOSSIBLE
        )
    if plain_type(array) == slot.type:
        return 0
    if iq_type(array) and dtype.kind in "fc":
        return 1 if slot.type == "cf32" else _IMPOSSIBLE
    if array.dtype.kind in "iub" and dtype.kind == "c":
        return _IMPOSSIBLE
    if array.dtype.kind == "i" and dtype.kind == "u":
        return 1 if array.dtype.itemsize == dtype.itemsize else _IMPOSSIBLE
    return dtype.itemsize + (dtype.kind == "c") if np.can_cast(array.dtype, dtype) else _IMPOSSIBLE


class Regular:
    """All the kernels of one name."""

    def __init__(self, name: str, overloads: list[Overload]) -> None:
        self.name, self.overloads = name, overloads
        forms = sorted({tuple(slot.name for slot in overload.inputs) for overload in overloads}, key=len)
        self.input_names = forms[-1]
        self.required = len(forms[0])
        self._chosen: dict[tuple[Any, ...], Overload] = {}
        self.roles = {slot.role for overload in overloads for slot in overload.slots}
        self.reduces = any(not overload.outputs for overload in overloads)

    def options(self) -> dict[str, Any]:
        """The keyword arguments, with their defaults."""
        names = ["to", "format"] if self.name == "convert" else []
        names += ["zero", "full_scale"] if "scaling" in self.roles else []
        names += ["clip"] if "clip" in self.roles else []
        names += ["axis"] if self.reduces else []
        names += ["out"] if "output" in self.roles else []
        return dict.fromkeys([*names, "device"]) | {"threads": 1}

    def signature(self) -> inspect.Signature:
        kind = inspect.Parameter
        inputs = [
            kind(name, kind.POSITIONAL_OR_KEYWORD, default=kind.empty if k < self.required else None)
            for k, name in enumerate(self.input_names)
        ]
        return inspect.Signature(
            inputs + [kind(name, kind.KEYWORD_ONLY, default=value) for name, value in self.options().items()]
        )

    def documentation(self) -> str:
        formulas = dict.fromkeys(
            ("out[i] = " if overload.outputs else "") + overload.kernel.formula for overload in self.overloads
        )
        lines = [*formulas, "", "Types (cf32 is complex64, and cu8 is uint8 with a last axis of 2):"]
        lines += ["    " + overload.kernel.signature.replace("split ", "") for overload in self.overloads]
        return "\n".join([*lines, "", *(f"{name}: {_OPTIONS[name]}" for name in self.options())])

    def general(self, *positional: Any, **keywords: Any) -> Any:
        try:
            bound = _SIGNATURES[self.name].bind(*positional, **keywords)
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        options = self.options() | bound.arguments
        values = {name: options[name] for name in self.input_names if options.get(name) is not None}
        if "scaling" in self.roles and self.reduces and is_dask(values.get("x")):
            from ._dask import measure

            return measure(self.name, values["x"], options)
        with Call(options["device"], options["threads"]) as call:
            overload, arrays = self.resolve(call, values, options)
            return (
                _map(call, overload, arrays, options)
                if overload.outputs
                else _reduce(call, overload, arrays, options)
            )

    def resolve(
        self, call: Call, values: dict[str, Any], options: dict[str, Any]
    ) -> tuple[Overload, dict[str, Array]]:
        arrays = {name: call.array(value, name) for name, value in values.items()}
        packing = options.get("format") and packed_type(arrays["x"], "x", options["format"])
        target = self._target(call, options)
        candidates = [
            overload
            for overload in self.overloads
            if len(overload.inputs) == len(arrays)
            and target in (None, *(slot.type for slot in overload.outputs))
        ]

        def total_cost(overload: Overload) -> float:
            return sum(
                cost_of(array, is_weak(values[name]), slot, packing)
                for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True)
            )

        kinds = (
            (array.dtype, array.shape[-1:] == (2,), not array.ndim, not array.size, is_weak(values[name]))
            for name, array in arrays.items()
        )
        key = (target, packing, *kinds)
        if key not in self._chosen:
            best = min(candidates, key=total_cost, default=None)
            if best is None or total_cost(best) == _IMPOSSIBLE:
                raise TypeError(self._mismatch(arrays))
            self._chosen[key] = best
        overload = self._chosen[key]
        for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True):
            if slot.type == "cf32" and iq_type(array) and not is_weak(values[name]):
                arrays[name] = call.to_complex(array)
            elif slot.type[0] == "u":
                arrays[name] = as_words(array, name, DTYPES[slot.type])
            elif (
                slot.type[0] == "i"
                and is_weak(values[name])
                and np.any(np.asarray(array).astype(DTYPES[slot.type]) != array)
            ):
                raise ValueError(f"`{name}` has a value that {DTYPES[slot.type]} can't hold")
        return overload, arrays

    def _target(self, call: Call, options: dict[str, Any]) -> str | None:
        """The type that `convert` is to give."""
        if self.name != "convert":
            return None
        to = options["to"]
        if to is None and options["out"] is not None:
            out = call.array(options["out"], "out")
            return iq_type(out) or plain_type(out)
        if to is None or to in DTYPES:
            return str(to or "cf32")
        return iq_type(np.empty(2, to)) or plain_type(np.empty(0, to))

    def _mismatch(self, arrays: dict[str, Array]) -> str:
        given = " and ".join(f"`{name}` as {described(array)}" for name, array in arrays.items())
        taken = ", ".join(overload.kernel.signature.removeprefix(self.name) for overload in self.overloads)
        advice = "Precision is never narrowed silently: use astype."
        if any(array.dtype.kind in "iu" for array in arrays.values()):
            advice = "Integer IQ has a last axis of 2: use reshape(-1, 2)."
        return f"{self.name}() can't take {given}. It takes {taken}. {advice}"


_OPTIONS = {
    "to": "the type to give, such as 'cs16' or numpy.complex128; by default that of `out`, or else complex64",
    "format": "'cs4' or 'cu4' if each byte of `x` is a packed sample",
    "zero": "the stored value that means 0; by default 127.5 for uint8, and otherwise 0",
    "full_scale": "the distance from zero that means 1; by default 128 for 8 bits, and 32768 for 16",
    "clip": "the stored (low, high) at which the receiver saturates; by default the ends of an integer's range",
    "axis": "the axis to reduce, not counting that of I and Q; by default all of them",
    "out": "an array to fill and return, which may be an input",
    "device": "'cuda', 'opencl:1' or a Device; by default where the arrays are",
    "threads": "the most to use, where 0 is one for each core",
}


def _scalars(overload: Overload, arrays: dict[str, Array], options: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """By the slots' names, in memory of their own."""
    scalars = {}
    for slot in overload.slots:
        if slot.role == "scalar":
            scalars[slot.name] = np.array(arrays[slot.name], DTYPES[slot.type])
        elif slot.role == "scaling":
            scalars[slot.name] = np.array(
                scalings(overload.stored_type, options["zero"], options["full_scale"]), "f8"
            )
        elif slot.role == "clip":
            low, high = _core.defaults(overload.stored_type)[1] if options["clip"] is None else options["clip"]
            scalars[slot.name] = np.array([low, high], "f8")
    if "scaling" not in scalars and (options.get("zero"), options.get("full_scale")) != (None, None):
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


def _map(call: Call, overload: Overload, arrays: dict[str, Array], options: dict[str, Any]) -> Any:
    scalars = _scalars(overload, arrays, options)
    slots = [slot for slot in overload.inputs if slot.role == "input"]
    outs = (
        options["out"]
        if isinstance(options["out"], tuple)
        else (options["out"],) * (1 if options["out"] is not None else len(overload.outputs))
    )
    if len(outs) != len(overload.outputs):
        raise ValueError(f"`out` must be a tuple of {len(overload.outputs)} arrays")
    shape = broadcast({slot.name: shape_of(arrays[slot.name], slot.type) for slot in slots})
    outputs = [call.output(out, slot.type, shape) for out, slot in zip(outs, overload.outputs, strict=True)]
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
    results = tuple(returned(output, out) for output, out in zip(outputs, outs, strict=True))
    return results if len(results) > 1 else results[0]


def result_dtype(type_name: str) -> np.dtype[Any]:
    """Counts and indices are signed, as NumPy's are."""
    return LAYOUTS[type_name] if type_name in LAYOUTS else DTYPES["i64" if type_name == "u64" else type_name]


def checked_axis(axis: int, shape: Shape) -> int:
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"`axis` is {axis}, but the samples have the shape {shape}")
    return axis % len(shape)


def _reduce(call: Call, overload: Overload, arrays: dict[str, Array], options: dict[str, Any]) -> Any:
    memory: dict[str, Any] = _scalars(overload, arrays, options)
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


def _from_catalogue() -> dict[str, Regular]:
    by_name: dict[str, list[Overload]] = {}
    for kernel in _core.catalogue():
        if kernel.name.endswith("interleave") or not any(operand.split for operand in kernel.operands):
            by_name.setdefault(kernel.name, []).append(Overload(kernel))
    return {name: Regular(name, overloads) for name, overloads in by_name.items()}


FUNCTIONS = _from_catalogue()
_SIGNATURES = {name: function.signature() for name, function in FUNCTIONS.items()}


class Function(_core.Function):
    """A kernel. Dense arrays of its own types go straight to C++."""

    def __init__(self, regular: Regular) -> None:
        super().__init__([overload.kernel.index for overload in regular.overloads], regular.general, PowerStats)
        self.__name__ = self.__qualname__ = regular.name
        self.__module__, self.__doc__, self.__signature__ = (
            "argand",
            regular.documentation(),
            regular.signature(),
        )

    def __repr__(self) -> str:
        return f"<argand.{self.__name__}{self.__signature__}>"

    def __reduce__(self) -> str:
        return self.__name__
