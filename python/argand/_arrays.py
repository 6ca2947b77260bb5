"""From whatever a caller passes to the dense memory that a kernel takes."""

import math
import re
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import thread_count
from ._device import DeviceArray, borrow, resolve, to_device
from ._foreign import is_foreign

Array = NDArray[Any] | DeviceArray
Shape = tuple[int, ...]

PLAIN = {
    "f32": "f4", "f64": "f8", "cf32": "c8", "cf64": "c16", "cs4": "u1", "cu4": "u1",
    **{f"{kind}{8 * size}": f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)},
}  # fmt: skip
# These have a last axis of 2.
PAIRS = {"cu8": "u1", "cs8": "i1", "cs16": "i2", "cs32": "i4", "cs64": "i8", "u128": "u8"}
DTYPES: dict[str, np.dtype[Any]] = {name: np.dtype(code) for name, code in (PLAIN | PAIRS).items()}
DTYPES["bool"] = np.dtype(bool)
_PLAIN_NAMES = {code: name for name, code in PLAIN.items()}
_IQ_NAMES = {"u1": "cu8", "i1": "cs8", "i2": "cs16", "i4": "cs32"}
_TO_COMPLEX = {
    kernel.operands[0].type: kernel.index
    for kernel in _core.catalogue()
    if kernel.name == "convert" and kernel.operands[1].type == "cf32"
}
_PYTHON_NUMBERS = {bool, int, float, complex}


def plain_type(array: Array) -> str | None:
    return _PLAIN_NAMES.get(array.dtype.str[1:])


def iq_type(array: Array) -> str | None:
    return _IQ_NAMES.get(array.dtype.str[1:]) if array.shape[-1:] == (2,) else None


def shape_of(array: Array, type_name: str) -> Shape:
    """In elements."""
    return array.shape[:-1] if type_name in PAIRS else array.shape


def stored_shape(shape: Shape, type_name: str) -> Shape:
    return (*shape, 2) if type_name in PAIRS else shape


def described(array: Array) -> str:
    return f"{array.dtype.name} with the shape {array.shape}"


def is_dask(value: Any) -> bool:
    return "dask.array" in sys.modules and isinstance(value, sys.modules["dask.array"].Array)


def is_weak(value: Any) -> bool:
    """Python's own numbers, and sequences of nothing else, take the precision of what they meet."""
    if type(value) in (list, tuple):
        return set(map(type, value)) <= _PYTHON_NUMBERS or all(map(is_weak, value))
    return type(value) in _PYTHON_NUMBERS or type(value) is range


def check_is_unambiguous(array: Array, name: str) -> None:
    """For functions that take IQ. Were these taken as real, their meaning would hang on their length."""
    if array.ndim and array.dtype.str[1:] in _IQ_NAMES and not iq_type(array):
        raise TypeError(
            f"`{name}` is {described(array)}, but integer IQ has a last axis of 2: use reshape(-1, 2), or "
            "astype('f4') if these are real numbers"
        )


def check_is_not_stored_field(array: Any, name: str) -> None:
    """A recording gives a raw format that could be mistaken for another as a field of that name."""
    field, *others = array.dtype.names or ("",)
    if field in ("cs4", "cu4") and not others:
        raise TypeError(
            f"`{name}` holds packed {field} samples: read them without raw=True, or give {name}[{field!r}] and "
            f"format={field!r} to convert or correlate"
        )
    if re.fullmatch(r"(cu|r[su])\d+", field) and not others:
        raise TypeError(
            f"`{name}` holds raw {field} samples, which no kernel takes: read them without raw=True"
        )


def rounded(numbers: Any, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Numbers in a type that may lose their last digits, but not their size."""
    numbers = np.asarray(numbers)
    with np.errstate(over="ignore"):
        result: NDArray[Any] = numbers.astype(dtype)
    if dtype.kind in "iu":
        is_lost = result != numbers
    else:
        is_lost = (np.isinf(result.real) > np.isinf(numbers.real)) | (
            np.isinf(result.imag) > np.isinf(numbers.imag)
        )
    if is_lost.any():
        raise ValueError(f"`{name}` has a value that {dtype} can't hold")
    return result


def viewed_as(integers: Array, kind: str) -> Array:
    """The same bits as signed ('i') or unsigned ('u') integers, or as booleans ('b')."""
    dtype = np.dtype(f"{integers.dtype.byteorder}{kind}{integers.dtype.itemsize}")
    if isinstance(integers, np.ndarray):
        return integers.view(dtype)
    return integers._view(dtype)


def condition_bytes(condition: Array, weak: bool = False) -> Array:
    """Booleans or bytes, as bytes."""
    if weak and isinstance(condition, np.ndarray):
        condition = condition.astype(bool)
    if condition.dtype not in (np.bool_, np.uint8):
        raise TypeError(f"`condition` must be boolean or uint8, but is {condition.dtype}: compare it with 0")
    return viewed_as(condition, "u")


def address_of(array: Array) -> int:
    return array._memory.address if isinstance(array, DeviceArray) else int(array.ctypes.data)


def span(array: Array, type_name: str = "u8") -> tuple[int, int]:
    """The address of a dense array, and its length in elements. The caller keeps the array alive."""
    if isinstance(array, DeviceArray) and not array._memory.is_dense:
        raise ValueError("this call takes only a dense array on a device: give it the view's copy()")
    return address_of(array), array.nbytes // DTYPES[type_name].itemsize // (2 if type_name in PAIRS else 1)


def packed_type(array: Array, name: str, packing: str) -> str:
    if packing not in ("cs4", "cu4"):
        raise ValueError(f"`format` is for packed samples, 'cs4' or 'cu4', not {packing!r}")
    if array.dtype != np.uint8:
        raise TypeError(f"`{name}` must be uint8 to hold {packing} samples, but is {array.dtype}")
    return packing


def as_words(array: Array, name: str, dtype: np.dtype[Any]) -> Array:
    """Integers of any type, if their values fit an unsigned one."""
    if array.dtype == dtype:
        return array
    if isinstance(array, DeviceArray) or (array.dtype.kind not in "iub" and array.size):
        raise TypeError(f"`{name}` must be {dtype}, but is {array.dtype}")
    if (
        array.size
        and not np.can_cast(array.dtype, dtype)
        and not 0 <= int(array.min()) <= int(array.max()) <= np.iinfo(dtype).max
    ):
        raise ValueError(f"`{name}` has a value that is negative, or too large for {dtype}")
    return (
        array.view(dtype) if array.dtype.isnative and array.itemsize == dtype.itemsize else array.astype(dtype)
    )


def _why_not_cast(given: np.dtype[Any], wanted: np.dtype[Any]) -> str:
    if given.kind == "c" and wanted.kind != "c":
        return "whose imaginary part would be lost; take its real, imag or abs"
    if given.kind in "iu":
        return "which has values that single precision can't hold; use astype"
    return "which is never narrowed silently; use astype"


def _suits_kernels(array: DeviceArray) -> bool:
    """Whether it is dense and aligned, even if its integers are taken in pairs."""
    parts = 2 if array.dtype.kind in "iu" and array.shape[-1:] == (2,) else 1
    return array._memory.is_dense and array._memory.address % (parts * array.dtype.itemsize) == 0


def _overlap(first: Array, second: Array) -> bool:
    if isinstance(first, DeviceArray) and isinstance(second, DeviceArray):
        return first._memory.overlaps(second._memory)
    return (
        isinstance(first, np.ndarray) and isinstance(second, np.ndarray) and np.may_share_memory(first, second)
    )


def _is_dense(array: Array) -> bool:
    return array._memory.is_dense if isinstance(array, DeviceArray) else array.flags.c_contiguous


def _is_read_only(array: Array) -> bool:
    if isinstance(array, np.ndarray):
        return not array.flags.writeable
    return array._memory.loan is not None and array._memory.loan.is_read_only


class Call:
    """One call's arrays, and where it runs. Use it in a `with`, which waits for the device if it has to."""

    def __init__(self, device: _core.Device | str | None = None, threads: int = 1) -> None:
        self.device, self.threads = resolve(device), thread_count(threads)
        self._must_be_on_cpu = device is not None and self.device is None
        self.has_device_arrays = False
        self._kept: list[Array] = []
        self._copies_back: list[tuple[Array, Array]] = []

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        for out, result in self._copies_back if error is None else []:
            out[...] = result
        # Another library may change or read its array as soon as the call returns.
        if self.device and any(isinstance(array, DeviceArray) and array._memory.loan for array in self._kept):
            self.device.synchronize()

    @property
    def how(self) -> _core.Execution:
        return _core.Execution(self.threads, self.device)

    def array(self, value: Any, name: str) -> Array:
        """A view of the caller's memory, wherever there is any."""
        if is_dask(value):
            raise TypeError(
                f"`{name}` is a Dask array, which only the power measurements, spectra and correlators take; "
                "use map_blocks"
            )
        if isinstance(value, np.ma.MaskedArray):
            raise TypeError(f"`{name}` is a masked array; pass its compressed() or filled()")
        if self._must_be_on_cpu and (isinstance(value, DeviceArray) or is_foreign(value)):
            raise ValueError(f"`{name}` is on a device, but `device` is 'cpu'; copy it to the host first")
        if not isinstance(value, DeviceArray) and is_foreign(value):
            value = borrow(value, name, self.device)
        if isinstance(value, DeviceArray):
            if self.device not in (None, value.device):
                raise ValueError(f"`{name}` belongs to another Device than the call runs on")
            self.device, self.has_device_arrays = value.device, True
            self._kept.append(value)
            return value
        if isinstance(value, bytes):
            return np.frombuffer(value, np.uint8)
        only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        try:
            array = np.from_dlpack(value) if only_dlpack else np.asarray(value)
        except ValueError as error:
            raise ValueError(f"`{name}` can't be made an array: {error}") from None
        if array.dtype.kind not in "biufc":
            check_is_not_stored_field(array, name)
            raise TypeError(
                f"`{name}` must be an array of numbers, not {type(value).__name__} of {array.dtype}"
            )
        return array

    def dense(self, array: Array, name: str, type_name: str, shape: Shape | None = None) -> Array:
        """The array itself if it can be, and otherwise a copy that is broadcast, cast and contiguous."""
        stored = array.shape if shape is None else stored_shape(shape, type_name)
        # What is broadcast is copied to the device before it grows.
        if isinstance(array, DeviceArray) or (self.has_device_arrays and array.size < math.prod(stored)):
            there = self.on_device(array, name, type_name)
            if there.shape == stored and _suits_kernels(there):
                return there
            copy = DeviceArray(stored, there.dtype, there.device)
            copy[...] = there
            self._kept.append(copy)
            return copy
        self._kept.append(
            np.require(
                array if array.shape == stored else np.broadcast_to(array, stored),
                DTYPES[type_name],
                ("C", "A"),
            )
        )
        return self._kept[-1]

    def on_device(self, array: Array, name: str, type_name: str) -> DeviceArray:
        """The array itself, or a copy on the call's device."""
        dtype = DTYPES[type_name]
        if isinstance(array, np.ndarray):
            assert self.device is not None
            array = to_device(array.astype(dtype, copy=False), self.device)
            self._kept.append(array)
        if array.dtype != dtype:
            raise TypeError(f"`{name}` is on a device, so it must be exactly {dtype}, but is {array.dtype}")
        return array

    def floats(self, value: Any, name: str, type_name: str) -> Array:
        """Dense, and of a type that is reached without narrowing an array."""
        array, dtype = self.array(value, name), DTYPES[type_name]
        check_is_unambiguous(array, name)
        if type_name == "cf32" and iq_type(array):
            array = self.to_complex(array)
        elif is_weak(value) and np.can_cast(array.dtype, dtype, "same_kind"):
            array = rounded(array, name, dtype)
        if not np.can_cast(array.dtype, dtype):
            raise TypeError(
                f"`{name}` must be {dtype}, but is {array.dtype}, {_why_not_cast(array.dtype, dtype)}"
            )
        return self.dense(array, name, type_name)

    def to_complex(self, samples: Array) -> Array:
        """Integer IQ, with its default scaling."""
        stored = _IQ_NAMES[samples.dtype.str[1:]]
        dense = self.dense(samples, "x", stored)
        shape = shape_of(dense, stored)
        result = (
            DeviceArray(shape, "c8", dense.device) if isinstance(dense, DeviceArray) else np.empty(shape, "c8")
        )
        scaling = np.array(_core.defaults(stored)[0], "f8")
        addresses = [span(array)[0] for array in (dense, result, scaling)]
        _core.invoke(_TO_COMPLEX[stored], 1, result.size, addresses, (0, 0), self.how)
        self._kept.append(result)
        return result

    def output(self, out: Any, type_name: str, shape: Shape, name: str = "out") -> Array:
        """The caller's array, checked, or a new one where the inputs are."""
        dtype, stored = DTYPES[type_name], stored_shape(shape, type_name)
        if out is None:
            return (
                DeviceArray(stored, dtype, self.device)
                if self.device and self.has_device_arrays
                else np.empty(stored, dtype)
            )
        array = self._destination(out, name)
        if array.dtype.newbyteorder("=") != dtype:
            raise TypeError(f"`{name}` must be an array of {dtype}, but is {array.dtype}")
        if array.shape != stored:
            raise ValueError(f"`{name}` must have the shape {stored}, but has {array.shape}")
        if _is_read_only(array):
            raise ValueError(f"`{name}` is read-only")
        return array

    def output_of_words(
        self, out: Any, type_name: str, shape: Shape, name: str = "out", kinds: str = "i"
    ) -> Array:
        """As `output`, but other `kinds` of the same width may receive the bits."""
        array = None if out is None else self._destination(out, name)
        if (
            array is not None
            and array.dtype.kind in kinds
            and array.dtype.itemsize == DTYPES[type_name].itemsize
        ):
            array = viewed_as(array, "u")
        return self.output(array, type_name, shape, name)

    def _destination(self, out: Any, name: str) -> Array:
        # NumPy would copy these, and the result would be lost with the copy.
        if isinstance(out, list | tuple | range | int | float | complex | np.generic):
            raise TypeError(f"`{name}` must be an array, not {type(out).__name__}")
        return self.array(out, name)

    def writable(self, out: Array, inputs: list[Array], *, in_place: bool = True) -> Array:
        """`out` if a kernel can write it directly, and otherwise a copy that goes back at the end."""
        collides = not all(
            in_place
            and _is_dense(other)
            and (address_of(other), other.nbytes, other.dtype) == (address_of(out), out.nbytes, out.dtype)
            for other in inputs
            if _overlap(other, out)
        )
        if isinstance(out, DeviceArray):
            if _suits_kernels(out) and not collides:
                return out
            self._copies_back.append((out, out.copy()))
        elif out.flags.carray and out.dtype.isnative and not collides:
            return out
        else:
            self._copies_back.append((out, np.array(out, out.dtype.newbyteorder("="), order="C")))
        return self._copies_back[-1][1]


def broadcast(shapes: dict[str, Shape]) -> Shape:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        raise ValueError(
            "the shapes don't match: " + ", ".join(f"`{name}` has {shape}" for name, shape in shapes.items())
        ) from None


def returned(array: Array, out: Any) -> Any:
    """The caller's own object if there was one, and a scalar for no dimensions."""
    return out if out is not None else array[()] if isinstance(array, np.ndarray) and array.ndim == 0 else array
