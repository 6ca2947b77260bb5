"""Calls a libvolk's kernels through ctypes, by the signatures in Argand's table."""

import ctypes
import mmap
import os
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

TABLE = (Path(__file__).parents[2] / "volk/include/volk/volk_kernels.def").read_text()
SIGNATURES = {
    name: [tuple(parameter.replace("const ", "").rsplit(" ", 1)) for parameter in parameters.split(", ")]
    for name, parameters in re.findall(r"^ARGAND_VOLK\((\w+), \((.*?)\)", TABLE, re.MULTILINE)
}
TYPES = {
    "float": "f4", "double": "f8", "lv_32fc_t": "c8", "lv_16sc_t": "2i2", "lv_8sc_t": "2i1",
    "short": "i2", "int": "i4", "unsigned": "u4", "unsigned char": "u1",
    **{f"{sign}int{8 * size}_t": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
}  # fmt: skip
LIBC = ctypes.CDLL(None)


class Complex(ctypes.Structure):
    _fields_ = (("re", ctypes.c_float), ("im", ctypes.c_float))


def dtype_of(c_type):
    return np.dtype(TYPES[c_type.rstrip("*")])


def to_c(c_type, value):
    if c_type.endswith("*"):
        return ctypes.c_void_p(value.ctypes.data)
    if c_type == "lv_32fc_t":
        return Complex(value.real, value.imag)
    return np.ctypeslib.as_ctypes_type(dtype_of(c_type))(np.asarray(value).item())


class Library:
    def __init__(self, path):
        self.handle = ctypes.CDLL(str(path))
        self.handle.volk_get_machine.restype = ctypes.c_char_p
        self.machine = self.handle.volk_get_machine().decode()

    def has(self, name):
        return hasattr(self.handle, "volk_" + name)

    def call(self, name, *values, form="", implementation=None):
        arguments = [to_c(c_type, value) for (c_type, _), value in zip(SIGNATURES[name], values, strict=True)]
        if implementation:
            getattr(self.handle, f"volk_{name}_manual")(*arguments, implementation.encode())
        else:
            pointer = ctypes.c_void_p.in_dll(self.handle, f"volk_{name}{form}")
            ctypes.cast(pointer, ctypes.CFUNCTYPE(None, *map(type, arguments)))(*arguments)


def ours(target):
    """A copy of its own, since a library reads ARGAND_TARGET only when it is loaded."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARGAND_TARGET"] = target
        library = Library(shutil.copy(os.environ["ARGAND_VOLK"], folder))
        del os.environ["ARGAND_TARGET"]
    assert library.machine.startswith("argand_")
    return library


def guarded(array, misalignment=None):
    """A copy that ends at a page that faults, or starts that many elements after one."""
    lead = (misalignment or 0) * (array.strides[0] if array.size else 0)
    room = -(-(array.nbytes + lead + 1) // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), "u1")
    for offset in (0, mmap.PAGESIZE + room):
        assert LIBC.mprotect(ctypes.c_void_p(pages.ctypes.data + offset), mmap.PAGESIZE, 0) == 0
    start = mmap.PAGESIZE + (room - array.nbytes if misalignment is None else lead)
    copy = pages[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
