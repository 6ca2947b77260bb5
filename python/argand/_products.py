"""The correlator and the matrix products."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import (
    DTYPES,
    PAIRS,
    Array,
    Call,
    Shape,
    broadcast,
    check_is_not_stored_field,
    described,
    iq_type,
    is_dask,
    is_weak,
    packed_type,
    returned,
    rounded,
    shape_of,
    span,
)
from ._checks import complex_number
from ._device import DeviceArray

DeviceLike = _core.Device | str | None
_OPS = ("none", "transpose", "conjugate", "adjoint")


def sample_type(x: Any, packing: str | None, exact: bool) -> str:
    """Of an array that is to be correlated, whose number of dimensions it checks too."""
    check_is_not_stored_field(x, "x")
    found = iq_type(x) if packing is None else packed_type(x, "x", packing)
    if found is None and x.dtype.kind in "fc" and np.can_cast(x.dtype, "c8"):
        found = "cf32"
    if found in (None, "cs32"):
        raise TypeError(
            "`x` must be complex64, or int8, uint8 or int16 with a last axis of 2, but is "
            f"{described(x)}. Precision is never narrowed silently: use astype."
        )
    if len(shape_of(x, found)) not in (2, 3):
        raise ValueError(
            "`x` must be (time, input) or (channel, time, input), but its samples have the shape "
            f"{shape_of(x, found)}"
        )
    if exact and found == "cf32":
        raise TypeError("`exact` is for integer samples, but `x` holds floats")
    return found


def _samples(call: Call, x: Any) -> Array:
    return call.floats(x, "x", "cf32") if is_weak(x) else call.array(x, "x")


def as_complex(exact_sums: Any) -> Any:
    return exact_sums.astype("f8").view("c16")[..., 0]


def added(total: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    """Merges two correlations. No part exceeds the largest on the diagonal, which is never negative."""
    result: NDArray[Any] = total + more
    if result.dtype.kind == "i" and np.any(np.diagonal(result[..., 0], 0, -2, -1) < 0):
        raise OverflowError("the exact sums have passed 64 bits")
    return result


def _laid_out(call: Call, x: Array, type_name: str) -> tuple[tuple[int, int], Shape]:
    """The samples' span, and their strides. A strided array is correlated as it lies, if it can be."""
    shape = shape_of(x, type_name)
    size = DTYPES[type_name].itemsize * (2 if type_name in PAIRS else 1)
    if isinstance(x, np.ndarray) and x.size and x.dtype == DTYPES[type_name] and x.flags.aligned:
        strides = x.strides[: len(shape)]
        if x.strides[len(shape) :] in ((), (x.itemsize,)) and all(
            stride >= 0 and stride % size == 0 for stride in strides
        ):
            steps = tuple(stride // size for stride in strides)
            return (
                x.ctypes.data,
                1 + sum((length - 1) * step for length, step in zip(shape, steps, strict=True)),
            ), steps
    return span(call.dense(x, "x", type_name), type_name), tuple(
        math.prod(shape[k + 1 :]) for k in range(len(shape))
    )


def correlate(
    x: Any,
    *,
    exact: bool = False,
    format: str | None = None,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """Sums each input times the conjugate of each other input, over time.

        R[..., i, j] = sum over t of x[..., t, i] * conj(x[..., t, j])

    `x` is (time, input) or (channel, time, input), and the result is the full complex128 matrices. Integer IQ
    has a last axis of 2, and isn't scaled; uint8 has 128 for zero. `format` is 'cs4' or 'cu4' for packed bytes.
    `exact=True` gives integers' sums as int64 with a last axis of 2, which integer samples on a device need.
    A Dask array gives a lazy one.
    """
    if is_dask(x):
        from ._dask import correlate_lazily

        if out is not None:
            raise TypeError("`out` can't take a lazy result")
        return correlate_lazily(x, exact=exact, format=format, device=device, threads=threads)
    with Call(device, threads) as call:
        samples = _samples(call, x)
        type_name = sample_type(samples, format, exact)
        shape = shape_of(samples, type_name)
        converts = type_name != "cf32" and not exact
        result_shape = (*shape[:-2], shape[-1], shape[-1])
        result = call.output(out, "cs64" if exact else "cf64", result_shape)
        if converts and isinstance(result, DeviceArray):
            raise TypeError("the sums of integer samples stay on a device only with `exact=True`")
        sums = (
            np.empty((*result_shape, 2), "i8") if converts else call.writable(result, [samples], in_place=False)
        )
        memory, strides = _laid_out(call, samples, type_name)
        _core.correlate(type_name, memory, (1, *shape)[-3:], (0, *strides)[-3:], span(sums, "cf64"), call.how)
        if converts and isinstance(result, np.ndarray):
            result[...] = as_complex(sums)
    return returned(result, out)


class Correlator:
    """Correlates a stream piece by piece. `add` takes what `correlate` does."""

    def __init__(self, *, format: str | None = None) -> None:
        self._format = format
        self._type: str | None = None
        self._sums: NDArray[Any] | None = None
        self._times = 0

    def add(self, x: Any, *, device: DeviceLike = None, threads: int = 1) -> None:
        with Call(device, threads) as call:
            samples = _samples(call, x)
            type_name = sample_type(samples, self._format, exact=False)
            sums = correlate(
                samples, exact=type_name != "cf32", format=self._format, device=call.device, threads=threads
            )
        self._take(
            sums.to_host() if isinstance(sums, DeviceArray) else sums,
            type_name,
            shape_of(samples, type_name)[-2],
            "x",
        )

    def merge(self, other: "Correlator") -> None:
        if not isinstance(other, Correlator):
            raise TypeError(f"`other` must be a Correlator, not {type(other).__name__}")
        if other._sums is not None:
            self._take(other._sums, other._type, other._times, "other")

    def times(self) -> int:
        """How many times have been summed."""
        return self._times

    def reset(self) -> None:
        self._type, self._sums, self._times = None, None, 0

    def result(self, *, exact: bool = False) -> NDArray[Any]:
        if self._sums is None:
            raise ValueError("no samples have been added")
        if exact and self._type == "cf32":
            raise TypeError("`exact` is for integer samples")
        return self._sums.copy() if exact or self._type == "cf32" else np.asarray(as_complex(self._sums))

    def _take(self, sums: NDArray[Any], type_name: str | None, times: int, name: str) -> None:
        if self._sums is not None and (type_name, sums.shape) != (self._type, self._sums.shape):
            raise ValueError(f"`{name}` has another type, or other inputs or channels, than the samples so far")
        self._sums = sums if self._sums is None else added(self._sums, sums)
        self._type, self._times = type_name, self._times + times

    def __repr__(self) -> str:
        return f"<Correlator of {self._times} times>"


def _factor(value: Any, name: str) -> complex:
    return complex(rounded(complex_number(value, name), name, DTYPES["cf32"]))


def _product(
    operands: dict[str, tuple[Any, str, str]],
    alpha: complex,
    beta: complex,
    out: Any,
    device: DeviceLike,
    threads: int,
) -> Any:
    """Each operand has its value, its op, and whether it is a "matrix", a "row" or a "column"."""
    alpha, beta = _factor(alpha, "alpha"), _factor(beta, "beta")
    with Call(device, threads) as call:
        arrays, batches, stored, used = {}, {}, [], []
        for name, (value, op, kind) in operands.items():
            if op not in _OPS:
                raise ValueError(f"`op_{name}` must be one of {_OPS}, not {op!r}")
            array = arrays[name] = call.floats(value, name, "cf32")
            own = 2 if kind == "matrix" else 1
            if array.ndim < own:
                raise ValueError(
                    f"`{name}` must have at least {own} dimensions, but has the shape {array.shape}"
                )
            batches[name] = array.shape[:-own]
            sides = {"matrix": array.shape[-2:], "row": (1, array.shape[-1]), "column": (array.shape[-1], 1)}[
                kind
            ]
            number = _OPS.index(op) & (3 if kind == "matrix" else 2)
            stored.append((*sides, number))
            used.append(sides[::-1] if number % 2 else sides)
        (a, (_, _, a_kind)), (b, (_, _, b_kind)) = operands.items()
        if used[0][1] != used[1][0]:
            raise ValueError(f"`{b}` has an inner size of {used[1][0]}, but that of `{a}` is {used[0][1]}")
        if beta != 0 and out is None:
            raise ValueError("`beta` multiplies `out`, so that must be given")
        batch = broadcast(batches)
        for name, array in arrays.items():
            if math.prod(batches[name]) != 1:
                arrays[name] = call.dense(array, name, "cf32", batch + array.shape[len(batches[name]) :])
        result = call.output(
            out,
            "cf32",
            (*batch, used[0][0])
            if b_kind == "column" and a_kind == "matrix"
            else (*batch, used[0][0], used[1][1]),
        )
        written = call.writable(result, list(arrays.values()), in_place=False)
        if result.size:
            _core.matrix_multiply(
                span(arrays[a], "cf32"),
                stored[0],
                span(arrays[b], "cf32"),
                stored[1],
                span(written, "cf32"),
                alpha,
                beta,
                call.how,
            )
    return returned(result, out)


def matrix_multiply(
    a: Any,
    b: Any,
    *,
    op_a: str = "none",
    op_b: str = "none",
    alpha: complex = 1,
    beta: complex = 0,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """`alpha * op(a) @ op(b) + beta * out`, for complex64 matrices whose leading axes are a batch.

    An op is 'none', 'transpose', 'conjugate' or 'adjoint'.
    """
    return _product({"a": (a, op_a, "matrix"), "b": (b, op_b, "matrix")}, alpha, beta, out, device, threads)


def matrix_vector(
    a: Any,
    x: Any,
    *,
    op_a: str = "none",
    op_x: str = "none",
    alpha: complex = 1,
    beta: complex = 0,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """As `matrix_multiply`, where the last axis of `x` is a vector."""
    return _product({"a": (a, op_a, "matrix"), "x": (x, op_x, "column")}, alpha, beta, out, device, threads)


def outer_product(
    x: Any,
    y: Any,
    *,
    op_x: str = "none",
    op_y: str = "none",
    alpha: complex = 1,
    beta: complex = 0,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """`alpha * op(x)[..., i] * op(y)[..., j] + beta * out`. For the Hermitian one, give `op_y='conjugate'`."""
    return _product({"x": (x, op_x, "column"), "y": (y, op_y, "row")}, alpha, beta, out, device, threads)
