"""Recordings, through the command's own readers."""

import contextlib
import json
import math
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import span
from ._checks import optional_real, optional_text, whole_number
from ._regular import FUNCTIONS

_INTEGER_IQ = ("cu8", "cs8", "cs16", "cs24", "cs32")
_ANY_INDEX = -(2**63)


class Recording:
    """A recording's samples, which stay in the file until they are asked for. It comes from `argand.open`.

    `recording[a:b]` gives scaled samples as (time,), or as (time, input) if there are several inputs. They are
    complex64, or float32 for a real format, and double where the file has more than 24 bits.
    """

    def __init__(self, path: str | os.PathLike[str], options: tuple[Any, ...]) -> None:
        self.path, self._options = Path(path).absolute(), options
        if self.path.is_fifo() or self.path.is_char_device():
            raise _core.ReadError(
                f"{path}: a pipe or a device can be read only once; `argand stats` takes those"
            )
        with self._naming_the_file():
            reader = self._reader()
            self.samples = reader.skip(2**64 - 1)
        description = reader.description()
        self.container, self.format, self.inputs = description.container, description.format, description.inputs
        self.zero, self.full_scale = description.scaling
        self.sample_rate, self.frequency = description.rate, description.frequency
        for warning in reader.warnings():
            warnings.warn(f"{path}: {warning}", stacklevel=3)

        self._is_complex, self._bits = self.format[0] == "c", int(self.format[2:].removesuffix("_be"))
        is_double = self._bits > (32 if self.format[1] == "f" else 24)
        self.dtype = np.dtype(f"{'c' if self._is_complex else 'f'}{4 << is_double << self._is_complex}")
        self.shape = (self.samples, self.inputs) if self.inputs > 1 else (self.samples,)

    def read(self, start: int = 0, stop: int | None = None, *, raw: bool = False) -> NDArray[Any]:
        """The samples from `start` to before `stop`.

        `raw=True` gives them as stored, which is smaller and exact. Integer IQ has a last axis of 2, and the
        measurements then need the recording's `zero` and `full_scale`. Integers that they don't take (4-bit,
        cu16, cu32 and real ones) are in a field named after the format, as in `stored["cs4"]`.
        """
        first = whole_number(start, "start", _ANY_INDEX)
        end = None if stop is None else whole_number(stop, "stop", _ANY_INDEX)
        start, stop, _ = slice(first, end).indices(self.samples)
        stored: NDArray[Any] = self._stored(start, max(stop - start, 0))
        samples = self._labelled(stored) if raw else self._scaled(stored)
        return samples if self.inputs > 1 else samples[:, 0]

    def to_dask(self, chunk: int | None = None, *, raw: bool = False) -> Any:
        """A Dask array whose workers read their own chunks, of that many times. They must see the same path."""
        from ._dask import from_recording

        return from_recording(self, max(1, 2**22 // self.inputs) if chunk is None else chunk, raw)

    def __len__(self) -> int:
        return self.samples

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        if not keys or keys[0] is Ellipsis:
            keys[:1] = [slice(None)] * (len(self.shape) - len(keys[1:]))
        times, *rest = keys
        if not isinstance(times, slice):
            index = whole_number(times, "index", _ANY_INDEX)
            if not -self.samples <= index < self.samples:
                raise IndexError(f"`index` is {index}, but the recording has {self.samples} samples")
            index %= self.samples
            return self.read(index, index + 1)[0, *rest]
        for part in ("start", "stop", "step"):
            if getattr(times, part) is not None:
                whole_number(getattr(times, part), part, _ANY_INDEX)
        chosen = range(self.samples)[times]
        low, high = sorted((chosen[0], chosen[-1])) if chosen else (0, -1)
        return self.read(low, high + 1)[:: chosen.step, *rest]

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        return np.asarray(self.read(), dtype)

    def __repr__(self) -> str:
        tuning = "".join(
            f", {name}={value:g}"
            for name, value in (("sample_rate", self.sample_rate), ("frequency", self.frequency))
            if value
        )
        return f"<Recording {self.path.name!r}: {self.container} {self.format}, shape={self.shape}{tuning}>"

    @contextlib.contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except _core.ReadError as error:
            # The readers speak of the command's options.
            message = re.sub(
                r"--([a-z-]+)(?: (?=\d))?", lambda flag: flag[1].replace("-", "_") + "=", str(error)
            )
            raise _core.ReadError(f"{self.path}: {message}") from None

    def _reader(self) -> _core.Reader:
        return _core.Reader(os.fsencode(self.path), *self._options)

    def _stored(self, start: int, count: int) -> Any:
        """As (time, input), and then the parts of integers."""
        size = self._bits * (2 if self._is_complex else 1) // 8
        buffer = np.empty(count * self.inputs * size, np.uint8)
        strides = [self.inputs * size, size]
        if count:
            with self._naming_the_file():
                reader = self._reader()
                reader.skip(start)
                frames, *strides = reader.read(span(buffer))
                if frames != count:
                    raise _core.ReadError("the file is shorter than when it was opened")
        data: NDArray[Any] = np.ndarray((count, self.inputs, size), np.uint8, buffer, strides=(*strides, 1))
        if self._bits == 4:
            return data[..., 0]
        if self.format[1] == "f":
            return data.view(self.dtype)[..., 0]
        if self._bits == 24:
            padded = np.zeros((count, self.inputs, size // 3, 4), np.uint8)
            padded[..., 1:] = data.reshape(count, self.inputs, size // 3, 3)
            parts = padded.view("i4")[..., 0] >> 8
        else:
            parts = data.view(f"{'i' if self.format[1] == 's' else 'u'}{self._bits // 8}")
        return parts if self._is_complex else parts[..., 0]

    def _labelled(self, stored: NDArray[Any]) -> NDArray[Any]:
        """As plain integers, two packed or real inputs would pass for the I and Q of one."""
        name = self.format.removesuffix("_be")
        if name in _INTEGER_IQ or name[1] == "f":
            return stored
        return stored.view([(name, stored.dtype)])

    def _scaled(self, stored: NDArray[Any]) -> NDArray[Any]:
        if self.format.removesuffix("_be") in ("cu4", "cs4", "cu8", "cs8", "cs16"):
            packing = self.format if self._bits == 4 else None
            convert = FUNCTIONS["convert"].general
            return np.asarray(convert(stored, format=packing, zero=self.zero, full_scale=self.full_scale))
        if self.format[1] == "f" and (self.zero, self.full_scale) == (0, 1):
            return stored
        parts = np.stack([stored.real, stored.imag], -1) if stored.dtype.kind == "c" else stored
        scaled = np.ascontiguousarray(
            (parts - np.float64(self.zero)) / self.full_scale, np.finfo(self.dtype).dtype
        )
        return scaled.view(self.dtype)[..., 0] if self._is_complex else scaled


def file_versions(path: Path) -> list[tuple[str, int, int]]:
    """The name, time of change and size of each file that a recording at this path may be read from."""
    # A SigMF recording is opened by any of its files, or by their stem.
    files = {path, *(Path(f"{path}{rest}") for rest in (".sigmf-meta", "meta", ".sigmf"))}
    suffixes = (".sigmf-meta", ".sigmf-data", ".SIGMF-META", ".SIGMF-DATA")
    files |= {file.with_suffix(suffix) for file in files if os.path.isfile(file) for suffix in suffixes}
    for metadata in [file for file in files if file.suffix.lower() == ".sigmf-meta"]:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            files.add(metadata.parent / json.loads(metadata.read_bytes())["global"]["core:dataset"])
    statuses = {str(file): file.stat() for file in files if os.path.isfile(file)}
    return sorted((name, status.st_mtime_ns, status.st_size) for name, status in statuses.items())


def open(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    inputs: int | None = None,
    skip_bytes: int = 0,
    zero: float | None = None,
    full_scale: float | None = None,
    rate: float | None = None,
    member: str | None = None,
) -> Recording:
    """Opens a raw, SigMF, WAV or .npy recording, without reading its samples.

    The options are those of `argand stats`. `member` names one recording of a SigMF archive that has several.
    Whatever is wrong with a file that can still be read becomes a warning, and anything else a `ReadError`.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"`path` must be a string or a Path, not {type(path).__name__}")
    member, format = optional_text(member, "member"), optional_text(format, "format")
    inputs = None if inputs is None else whole_number(inputs, "inputs", 1)
    skip_bytes, zero = whole_number(skip_bytes, "skip_bytes"), optional_real(zero, "zero")
    full_scale, rate = optional_real(full_scale, "full_scale"), optional_real(rate, "rate")
    for name, value in (("full_scale", full_scale), ("rate", rate)):
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"`{name}` must be positive and finite")
    if not math.isfinite(zero or 0):
        raise ValueError("`zero` must be finite")
    return Recording(path, (member, format, inputs, skip_bytes, zero, full_scale, rate))
