"""Fourier transforms, as NumPy's but in single precision."""

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import DTYPES, Array, Call, iq_type, returned, shape_of, span
from ._checks import checked_levels, reduced_axes, whole_number
from ._device import DeviceArray
from ._invocation import levels
from ._kernels import convert

DeviceLike = _core.Device | str | None
_MOST_SIZE = 2**27
_NORMS = ("backward", "ortho", "forward")


def _fitted(array: Array, axis: int, length: int) -> Array:
    """Cut, or padded with zeros, along one axis."""
    if array.shape[axis] >= length:
        return array[(slice(None),) * axis + (slice(length),)]
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    padded = (
        DeviceArray(shape, array.dtype, array.device)
        if isinstance(array, DeviceArray)
        else np.empty(shape, array.dtype)
    )
    return _padded_into(padded, array, axis)


def _padded_into(padded: Array, array: Array, axis: int) -> Array:
    padded[(slice(None),) * axis + (slice(array.shape[axis]),)] = array
    padded[(slice(None),) * axis + (slice(array.shape[axis], None),)] = 0
    return padded


def _size(function: str, n: Any, length: int) -> int:
    """How many samples each transform has."""
    if n is not None:
        return whole_number(n, "n", 1, _MOST_SIZE)
    size = 2 * (length - 1) if function == "irfft" else length
    if not 1 <= size <= _MOST_SIZE:
        raise ValueError(
            f"`x` has a length of {length} along `axis`, but a transform has from 1 to 2**27 samples"
            + (": for a single bin, give n=1" if function == "irfft" and length == 1 else "")
        )
    return size


def _transform(
    function: str,
    x: Any,
    n: Any,
    axis: Any,
    norm: Any,
    out: Any,
    device: DeviceLike,
    threads: int,
    **scaling: Any,
) -> Any:
    """Whatever the direct call has turned down."""
    if norm is not None and (not isinstance(norm, str) or norm not in _NORMS):
        raise ValueError(f"`norm` must be None or one of {_NORMS}, not {norm!r}")
    scaling = checked_levels(scaling)
    in_type, out_type = "f32" if function == "rfft" else "cf32", "f32" if function == "irfft" else "cf32"
    with Call(device, threads) as call:
        given = call.array(x, "x")
        iq = iq_type(given)
        if iq and function == "rfft":
            raise TypeError(
                "`x` is integer IQ, which is complex: use fft, or astype('f4') if these are real numbers"
            )
        if not iq and (scaling["zero"], scaling["full_scale"]) != (None, None):
            raise ValueError("`zero` and `full_scale` are for integer IQ")
        shape = shape_of(given, iq or in_type)
        (axis,) = reduced_axes(
            {"axis": whole_number(axis, "axis", -(2**63)), "axes": None, "keepdims": False}, shape
        )
        size = _size(function, n, shape[axis])
        in_length, out_length = (size // 2 + 1 if function == name else size for name in ("irfft", "rfft"))
        result = call.output(out, out_type, (*shape[:axis], out_length, *shape[axis + 1 :]))

        more: tuple[Any, ...]
        # The library converts IQ while it is in cache, but padding must be added to floats.
        if iq and function == "fft" and in_length <= shape[axis]:
            in_type, run, more = iq, _core.fft_of_iq, (iq, *levels(iq, scaling)[0])
        else:
            if iq:
                given = convert(
                    given,
                    to="cf32",
                    zero=scaling["zero"],
                    full_scale=scaling["full_scale"],
                    device=call.device,
                    threads=threads,
                )
            elif given.dtype != DTYPES[in_type]:
                given = call.floats(x, "x", in_type)
            run, more = getattr(_core, function), ()
        if in_type == out_type and in_length > shape[axis] and not call.has_device_arrays:
            # Padding the result itself spares an array of its size.
            samples = written = _padded_into(call.writable(result, [given], in_place=False), given, axis)
        else:
            samples = call.dense(_fitted(given, axis, in_length), "x", in_type)
            written = call.writable(result, [samples])
        if result.size:
            stride = math.prod(shape[axis + 1 :])
            run(
                span(samples, in_type),
                span(written, out_type),
                size,
                stride,
                norm or "backward",
                call.how,
                *more,
            )
    return returned(result, out)


def fft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    zero: float | None = None,
    full_scale: float | None = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """`out[k] = sum over t of x[t] * exp(-2j * pi * k * t / n)` along `axis`, as complex64.

    `x` is first cut, or padded with zeros, to the length `n`, which may be anything from 1 to 2**27. `norm` is
    'backward' (the default, which divides the inverse by n), 'ortho' or 'forward'. `out` may be `x`.

    Integer IQ is scaled as by `convert`, and its last axis of 2 doesn't count. Double precision is never
    narrowed silently.
    """
    if device is None and zero is None and full_scale is None:
        result = _core.direct_fft(x, n, axis, norm, out, threads)
        if result is not None:
            return result
    return _transform("fft", x, n, axis, norm, out, device, threads, zero=zero, full_scale=full_scale)


def ifft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """The inverse of `fft`, with the same arguments. Integer IQ has its default scaling."""
    result = _core.direct_ifft(x, n, axis, norm, out, threads) if device is None else None
    return _transform("ifft", x, n, axis, norm, out, device, threads) if result is None else result


def rfft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """The first `n // 2 + 1` bins of `fft`, for real float32 samples."""
    result = _core.direct_rfft(x, n, axis, norm, out, threads) if device is None else None
    return _transform("rfft", x, n, axis, norm, out, device, threads) if result is None else result


def irfft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """The inverse of `rfft`: `n` float32 samples from the first `n // 2 + 1` bins. By default `n` is even."""
    result = _core.direct_irfft(x, n, axis, norm, out, threads) if device is None else None
    return _transform("irfft", x, n, axis, norm, out, device, threads) if result is None else result
