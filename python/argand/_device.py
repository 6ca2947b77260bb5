"""Arrays in a device's memory, Argand's own and other libraries'."""

import functools
import math
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._checks import whole_number
from ._core import Device

_DLPACK_CUDA = 2
_DLPACK_CUDA_MANAGED = 13
_DLPACK_OPENCL = 4
_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5}


@functools.cache
def _open(name: str, _process: int) -> Device:
    return Device(name)


def resolve(device: Device | str | None) -> Device | None:
    """Each name is opened once in a process, so that arrays made with it can meet."""
    if device is None or isinstance(device, Device):
        return device
    if not isinstance(device, str):
        raise TypeError(f"`device` must be a name such as 'cuda', or a Device, not {type(device).__name__}")
    return (
        None
        if device == "cpu"
        else _open(device + ":0" if device in ("cuda", "opencl") else device, os.getpid())
    )


class DeviceArray:
    """A dense array on a device. Kernels that are given one run there, and give their results there.

    On CUDA, `cupy.from_dlpack` and `torch.from_dlpack` take it without a copy.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, device: Device | str) -> None:
        """Allocates elements whose values are unspecified."""
        opened = resolve(device)
        if opened is None:
            raise ValueError("`device` must be a CUDA or OpenCL device")
        self.shape = tuple(whole_number(n, "shape") for n in (shape if np.iterable(shape) else (shape,)))
        self.dtype, self.device = np.dtype(dtype), opened
        if self.dtype.kind not in _DLPACK_CODES or not self.dtype.isnative:
            raise TypeError(f"a device can't hold an array whose `dtype` is {self.dtype}")
        self._buffer = _core.Buffer(opened, self.nbytes)
        self._foreign: _core.Imported | None = None

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def to_host(self) -> NDArray[Any]:
        """Waits for the device, and copies the array."""
        array = np.empty(self.shape, self.dtype)
        _core.copy_bytes((self._buffer.address, self.nbytes), (array.ctypes.data, self.nbytes))
        return array

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        raise TypeError("a DeviceArray isn't copied to the host unless you call its to_host()")

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, index = self.device.name.split(":")
        return _DLPACK_CUDA if kind == "cuda" else _DLPACK_OPENCL, int(index)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        kind, index = self.__dlpack_device__()
        if kind != _DLPACK_CUDA or copy or dl_device not in (None, (kind, index)):
            raise BufferError("only a CUDA array is exported, and only where it lies")
        if stream not in (-1, self.device.stream):
            self.device.synchronize()
        return self._buffer.to_dlpack(
            self.shape, _DLPACK_CODES[self.dtype.kind], 8 * self.dtype.itemsize, index
        )

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device.name!r})"


def to_device(array: ArrayLike, device: Device | str) -> DeviceArray:
    """Copies a host array to a device."""
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("`array` is a masked array; pass its compressed() or filled()")
    dense = np.asarray(array)
    dense = np.require(dense, dense.dtype.newbyteorder("="), "C")
    copy = DeviceArray(dense.shape, dense.dtype, device)
    _core.copy_bytes((dense.ctypes.data, dense.nbytes), (copy._buffer.address, dense.nbytes))
    return copy


def is_foreign(value: Any) -> bool:
    """Whether it is another library's array on a GPU."""
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in (
        _DLPACK_CUDA,
        _DLPACK_CUDA_MANAGED,
    )


def borrow(value: Any, name: str, device: Device | None) -> DeviceArray:
    """Wraps a CUDA array. Its producer makes our stream wait for the work that fills it."""
    where = f"cuda:{value.__dlpack_device__()[1]}"
    device = device or _open(where, os.getpid())
    if device.name != where:
        raise ValueError(f"`{name}` is on {where}, but the call runs on {device.name}")
    try:
        imported = _core.Imported(value.__dlpack__(stream=device.stream))
    except TypeError:
        raise ValueError(f"`{name}` must be C-contiguous, since it is on a device") from None
    shape, code, bits, pointer = imported.describe()
    kinds = {number: kind for kind, number in _DLPACK_CODES.items()}
    if code not in kinds:
        raise TypeError(f"`{name}` has a type that Argand has no kernels for")
    array = DeviceArray.__new__(DeviceArray)
    array.shape, array.dtype, array.device = tuple(shape), np.dtype(f"{kinds[code]}{bits // 8}"), device
    array._buffer = _core.Buffer.wrap(device, pointer, array.nbytes)
    array._foreign = imported
    return array
