"""The correlator."""

import copy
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
    check_is_not_stored_field,
    described,
    iq_type,
    is_dask,
    is_weak,
    packed_type,
    returned,
    shape_of,
    span,
    stored_shape,
)
from ._checks import whole_number
from ._device import DeviceArray
from ._objects import State, Stateful, all_attributes

DeviceLike = _core.Device | str | None
_SUMS = ("type", "inputs", "channels", "times", "triangles")


def sample_type(x: Any, packing: str | None, exact: bool, name: str = "x") -> str:
    """Of an array that is to be correlated, whose number of dimensions it checks too."""
    check_is_not_stored_field(x, name)
    found = iq_type(x) if packing is None else packed_type(x, name, packing)
    if found is None and x.dtype.kind in "fc" and np.can_cast(x.dtype, "c8"):
        found = "cf32"
    if found in (None, "cs32"):
        advice = " Precision is never narrowed silently: use astype." if x.dtype.kind in "fc" else ""
        raise TypeError(
            f"`{name}` must be complex64, or int8, uint8 or int16 with a last axis of 2, but is "
            f"{described(x)}.{advice}"
        )
    if len(shape_of(x, found)) not in (2, 3):
        raise ValueError(
            f"`{name}` must be (time, input) or (channel, time, input), but its samples have the shape "
            f"{shape_of(x, found)}"
        )
    if exact and found == "cf32":
        raise TypeError("`exact` is for integer samples, but `x` holds floats")
    return found


def _samples(call: Call, x: Any, name: str = "x") -> Array:
    return call.floats(x, name, "cf32") if is_weak(x) else call.array(x, name)


def as_complex(exact_sums: Any) -> Any:
    return exact_sums.astype("f8").view("c16")[..., 0]


def _laid_out(call: Call, x: Array, type_name: str) -> tuple[tuple[int, int], Shape, Shape]:
    """The samples' span, shape and strides. A strided array is correlated as it lies, if it can be."""
    shape = shape_of(x, type_name)
    sample_bytes = DTYPES[type_name].itemsize * (2 if type_name in PAIRS else 1)
    if isinstance(x, np.ndarray) and x.size and x.dtype == DTYPES[type_name] and x.flags.aligned:
        byte_strides = x.strides[: len(shape)]
        has_adjacent_parts = type_name not in PAIRS or x.strides[-1] == x.itemsize
        if has_adjacent_parts and all(stride >= 0 and stride % sample_bytes == 0 for stride in byte_strides):
            strides = tuple(stride // sample_bytes for stride in byte_strides)
            last = sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
            return (x.ctypes.data, last + 1), shape, strides
    dense_strides = tuple(math.prod(shape[k + 1 :]) for k in range(len(shape)))
    return span(call.dense(x, "x", type_name), type_name), shape, dense_strides


def _result_type(exact: bool, dtype: Any, out: Any) -> str:
    if exact:
        if dtype is not None:
            raise TypeError("`exact` gives int64, so it takes no `dtype`")
        return "cs64"
    if dtype is None:
        return "cf32" if getattr(out, "dtype", None) == np.complex64 else "cf64"
    if np.dtype(dtype) not in (np.complex64, np.complex128):
        raise TypeError(f"`dtype` must be complex64 or complex128, not {np.dtype(dtype)}")
    return "cf32" if np.dtype(dtype) == np.complex64 else "cf64"


def _matrix_shape(inputs: int, triangle: bool) -> Shape:
    return (inputs * (inputs + 1) // 2,) if triangle else (inputs, inputs)


def _other_inputs(x: Array, y: Array, type_name: str, packing: str | None) -> int:
    if sample_type(y, packing, exact=False, name="y") != type_name:
        raise TypeError(f"`y` must hold the same type of sample as `x`, {described(x)}, but is {described(y)}")
    if shape_of(y, type_name)[:-1] != shape_of(x, type_name)[:-1]:
        raise ValueError(f"`y` must have the channels and times of `x`, {x.shape}, but has the shape {y.shape}")
    return shape_of(y, type_name)[-1]


def correlate(
    x: Any,
    y: Any = None,
    *,
    integration: int | None = None,
    triangle: bool = False,
    dtype: Any = None,
    exact: bool = False,
    format: str | None = None,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """Sums each input times the conjugate of each other input, or of each input of `y`, over time.

        R[..., i, j] = sum over t of x[..., t, i] * conj(y[..., t, j])

    `x` is (time, input) or (channel, time, input), and the result is the full complex128 matrices. Integer IQ
    has a last axis of 2, and isn't scaled; uint8 has 128 for zero. `format` is 'cs4' or 'cu4' for packed bytes.
    `exact=True` gives integers' sums as int64 with a last axis of 2, which integer samples on a device need.

    `integration` sums that many times at once, along a new first axis; the last may have fewer. `triangle`
    gives only j <= i, in the order of `np.tril_indices`. With a `dtype` or an `out` of complex64, each sum is
    rounded at the end. A Dask array gives a lazy one.
    """
    if triangle and y is not None:
        raise ValueError("`triangle` is for the inputs of `x` alone, and so takes no `y`")
    out_type = _result_type(exact, dtype, out)
    if is_dask(x):
        if out is not None:
            raise TypeError("`out` can't take a lazy result")
        if y is not None or integration is not None:
            raise TypeError("a Dask array takes neither `y` nor `integration`; use map_blocks")
        return _correlate_lazily(x, exact, format, device, threads, triangle).astype(DTYPES[out_type])
    with Call(device, threads) as call:
        sets = [_samples(call, x)] if y is None else [_samples(call, x), _samples(call, y, "y")]
        type_name = sample_type(sets[0], format, exact)
        *channels, times, inputs = shape_of(sets[0], type_name)
        matrix = (
            _matrix_shape(inputs, triangle)
            if y is None
            else (inputs, _other_inputs(sets[0], sets[1], type_name, format))
        )
        length = 0 if integration is None else whole_number(integration, "integration", 1)
        shape = (*([-(-times // length)] if length else []), *channels, *matrix)

        result = call.output(out, out_type, shape)
        # A device gives only the correlator's own type, which the host then converts.
        sums_type = out_type if call.device is None else "cf64" if type_name == "cf32" else "cs64"
        if sums_type == out_type:
            sums = call.writable(result, sets, in_place=False)
        elif isinstance(result, DeviceArray):
            raise TypeError("sums stay on a device only as complex128, or for integers with `exact=True`")
        else:
            sums = np.empty(stored_shape(shape, sums_type), DTYPES[sums_type])
        left, *right = (_laid_out(call, samples, type_name) for samples in sets)
        _core.correlate(
            type_name,
            left,
            right[0] if right else None,
            length,
            sums_type,
            span(sums, sums_type),
            bool(triangle),
            call.how,
        )
        if sums_type != out_type:
            result[...] = sums if type_name == "cf32" else as_complex(sums)
    return returned(result, out)


class Correlator(Stateful):
    """Correlates a stream piece by piece. `add` takes what `correlate` does."""

    _native: _core.Correlator
    _format: str | None

    def __init__(self, *, format: str | None = None) -> None:
        self._native, self._format = _core.Correlator(), format

    def add(self, x: Any, *, device: DeviceLike = None, threads: int = 1) -> None:
        """Takes in more times. The first piece settles the type, the inputs and the channels."""
        if device is None and self._native.add_directly(x, self._format, threads):
            return
        with Call(device, threads) as call:
            samples = _samples(call, x)
            type_name = sample_type(samples, self._format, exact=False)
            self._native.add(type_name, *_laid_out(call, samples, type_name), call.how)

    def merge(self, other: "Correlator") -> None:
        """Adds what `other` has summed."""
        if not isinstance(other, Correlator):
            raise TypeError(f"`other` must be a Correlator, not {type(other).__name__}")
        self._native.merge(other._native)

    def times(self) -> int:
        """How many times have been summed."""
        return self._native.times()

    def reset(self) -> None:
        """Starts a new integration, of any type and shape."""
        self._native.reset()

    def result(self, *, exact: bool = False, triangle: bool = False) -> NDArray[Any]:
        """The sums so far, as `correlate` gives them."""
        return np.asarray(self._native.result(bool(exact), bool(triangle)))

    def __repr__(self) -> str:
        return f"<Correlator of {self._native.times()} times>"

    def _stored_state(self) -> State:
        sums = self._native.state()
        return {"format": self._format, "sums": sums and dict(zip(_SUMS, sums, strict=True))}

    def _load_stored_state(self, state: State) -> None:
        native = _core.Correlator()
        if sums := state["sums"]:
            native.restore(*(sums[name] for name in _SUMS))
        self._native, self._format = native, state["format"]

    def __setstate__(self, state: Any) -> None:
        attributes = all_attributes(state)
        super().__setstate__(_from_unversioned(attributes) if "_sums" in attributes else state)


def _from_unversioned(attributes: dict[str, Any]) -> State:
    """Argand 0.1 pickled a Correlator's attributes, among which were the full matrices."""
    packing, type_name, matrices, times = map(attributes.pop, ("_format", "_type", "_sums", "_times"))
    sums = None
    if matrices is not None:
        parts = () if type_name == "cf32" else (2,)
        *channel_axis, inputs, _ = matrices.shape[: matrices.ndim - len(parts)]
        rows, columns = np.tril_indices(inputs)
        triangles = matrices.reshape(-1, inputs, inputs, *parts)[:, rows, columns].reshape(-1, *parts)
        channels = channel_axis[0] if channel_axis else None
        sums = dict(zip(_SUMS, (type_name, inputs, channels, times, triangles), strict=True))
    return {"version": 1, "format": packing, "sums": sums, "attributes": attributes}


def _correlator_of(chunk: NDArray[Any], packing: str | None, device: str | None, threads: int) -> Correlator:
    correlator = Correlator(format=packing)
    correlator.add(chunk, device=device, threads=threads)
    return correlator


def _merged(first: Correlator, *later: Correlator) -> Correlator:
    """Into a copy, since a task may run again on the same inputs."""
    total = copy.copy(first)
    for correlator in later:
        total.merge(correlator)
    return total


def _correlate_lazily(
    x: Any, exact: bool, packing: str | None, device: Any, threads: int, triangle: bool
) -> Any:
    """A Dask array, with the channels in the chunks that they had."""
    from ._dask_graphs import check_before_computing, da, dask, tree

    shape = shape_of(x, sample_type(x, packing, exact))
    time_axis, inputs = len(shape) - 2, shape[-1]
    check_before_computing(x, device, threads, any_length=time_axis)
    x = x.rechunk(dict.fromkeys(range(time_axis + 1, x.ndim), -1))
    matrix = _matrix_shape(inputs, triangle)
    matrix_shape, dtype = ((*matrix, 2), "i8") if exact else (matrix, "c16")
    leaf, result = dask.delayed(_correlator_of, pure=True), dask.delayed(Correlator.result, pure=True)
    blocks = []
    for k, chunks in enumerate(x.to_delayed().reshape(math.prod(x.numblocks[:time_axis]), -1)):
        total = tree([leaf(chunk, packing, device, threads) for chunk in chunks], _merged)
        channels = (x.chunks[0][k],) if time_axis else ()
        blocks.append(
            da.from_delayed(result(total, exact=exact, triangle=triangle), channels + matrix_shape, dtype)
        )
    return da.concatenate(blocks)
