"""Batches of small complex matrices: factors, solutions, inverses and eigenvectors."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import DTYPES, Array, Call, Shape, broadcast, described, is_weak, rounded, span

DeviceLike = _core.Device | str | None
_MOST_ROWS = 64
_REASONS = {
    "general": "singular or not finite",
    "definite": "not positive definite or not finite",
    "hermitian": "not finite",
}


class MatrixError(np.linalg.LinAlgError):
    """Some matrices of a batch have no result.

    `indices` has the index of each, as a tuple. `result` is what the call would have returned, with NaN for
    those.
    """

    def __init__(self, message: str, indices: list[Shape] | None = None, result: Any = None) -> None:
        super().__init__(message)
        self.indices, self.result = indices or [], result


class Eigensystem(NamedTuple):
    """Eigenvalues in rising order, and the eigenvectors as columns."""

    eigenvalues: Any
    eigenvectors: Any


class _Matrices(NamedTuple):
    array: Array
    stored_type: str
    batch: Shape
    rows: int
    type: str  # Of the work and the results.

    def arguments(self) -> tuple[str, tuple[int, int], int]:
        return self.stored_type, span(self.array, self.stored_type), self.rows

    def broadcast_to(self, call: Call, batch: Shape) -> "_Matrices":
        """The library itself repeats a single matrix."""
        if batch == self.batch or math.prod(self.batch) == 1:
            return self
        return self._replace(
            array=call.dense(self.array, "a", self.stored_type, (*batch, self.rows, self.rows))
        )


def _is_double(array: Array, name: str) -> bool:
    if array.dtype.kind not in "fc" or not np.can_cast(array.dtype, "c16"):
        raise TypeError(f"`{name}` must be complex64 or complex128, but is {described(array)}: use astype")
    return not np.can_cast(array.dtype, "c8")


def _matrices(call: Call, a: Any, *, needs_double: bool = False) -> _Matrices:
    array = call.array(a, "a")
    if is_weak(a):
        array = np.asarray(array, "c16")
    are_sums = array.dtype.str[1:] == "i8" and array.ndim > 2 and array.shape[-1] == 2
    work_type = "cf64" if are_sums or _is_double(array, "a") or needs_double else "cf32"
    stored_type, shape = ("cs64", array.shape[:-1]) if are_sums else (work_type, array.shape)
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise ValueError(f"`a` must have square matrices on its last axes, but has the shape {array.shape}")
    if not 1 <= shape[-1] <= _MOST_ROWS:
        raise ValueError(f"`a` has {shape[-1]} rows, but must have from 1 to 64; for more, use numpy.linalg")
    return _Matrices(call.dense(array, "a", stored_type), stored_type, shape[:-2], shape[-1], work_type)


def _checked(result: Any, failed: list[int], batch: Shape, kind: str, check: bool) -> Any:
    if not failed or not check:
        return result
    if not batch:
        raise MatrixError(f"`a` is {_REASONS[kind]}", [()], result)
    indices = list(zip(*(axis.tolist() for axis in np.unravel_index(failed, batch)), strict=True))
    others = f", and so are {len(failed) - 1} more" if len(failed) > 1 else ""
    raise MatrixError(f"matrix {list(indices[0])} of the batch is {_REASONS[kind]}{others}", indices, result)


def _checked_pair(done: Any, a: Any, kind: str, check: bool) -> Any:
    """For what a direct call gives: the result, and the failed matrices."""
    result, failed = done
    return _checked(result, failed, a.shape[:-2], kind, check)


def _of_each_matrix(
    function: Callable[..., list[int]],
    a: Any,
    options: tuple[bool, ...],
    kind: str,
    out: Any,
    check: bool,
    call: Call,
) -> Any:
    with call:
        matrices = _matrices(call, a)
        result = call.output(out, matrices.type, (*matrices.batch, matrices.rows, matrices.rows))
        target = span(call.writable(result, [matrices.array]), matrices.type)
        failed = function(*matrices.arguments(), target, *options, call.how)
    return _checked(result if out is None else out, failed, matrices.batch, kind, check)


def cholesky(
    a: Any, *, check: bool = True, out: Any = None, device: DeviceLike = None, threads: int = 1
) -> Any:
    """The lower triangular L for which `L @ L.conj().T == a`. It reads only the lower triangle.

    `a` is (..., rows, rows), with up to 64 rows, or the exact sums that `correlate` gives. A matrix that is not
    positive definite raises MatrixError. With `check=False` it only gives NaN.
    """
    if out is None and device is None and (done := _core.cholesky_directly(a, threads)):
        return _checked_pair(done, a, "definite", check)
    return _of_each_matrix(_core.cholesky, a, (), "definite", out, check, Call(device, threads))


def matrix_inverse(
    a: Any,
    *,
    positive_definite: bool = False,
    check: bool = True,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """`solve` with the identity for `b`."""
    kind, options = "definite" if positive_definite else "general", (bool(positive_definite),)
    if out is None and device is None and (done := _core.inverse_directly(a, *options, threads)):
        return _checked_pair(done, a, kind, check)
    return _of_each_matrix(_core.matrix_inverse, a, options, kind, out, check, Call(device, threads))


def solve(
    a: Any,
    b: Any,
    *,
    positive_definite: bool = False,
    check: bool = True,
    out: Any = None,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """The x for which `a @ x == b`, as `numpy.linalg.solve` gives it, for up to 64 rows.

    `b` is one vector, or (..., rows, columns), and the batches broadcast. `positive_definite` is faster, and
    reads only the lower triangle. A singular matrix raises MatrixError. With `check=False` it only gives NaN.
    """
    kind = "definite" if positive_definite else "general"
    if (
        out is None
        and device is None
        and (done := _core.solve_directly(a, b, bool(positive_definite), threads))
    ):
        return _checked_pair(done, a, kind, check)
    with Call(device, threads) as call:
        sides = call.array(b, "b")
        matrices = _matrices(call, a, needs_double=not is_weak(b) and _is_double(sides, "b"))
        own_shape = sides.shape[-2:]
        if own_shape[:1] != (matrices.rows,):
            raise ValueError(
                f"`b` must have the shape ({matrices.rows},) or (..., {matrices.rows}, columns), but has "
                f"{sides.shape}; for a vector with each matrix, give b[..., None]"
            )
        if is_weak(b):
            sides = rounded(sides, "b", DTYPES[matrices.type])
        batch = broadcast({"a": matrices.batch, "b": sides.shape[:-2]})
        is_shared = math.prod(sides.shape[:-2]) == 1
        sides = call.dense(sides, "b", matrices.type, None if is_shared else batch + own_shape)
        matrices = matrices.broadcast_to(call, batch)
        result = call.output(out, matrices.type, batch + own_shape)
        written = call.writable(result, [matrices.array, sides], in_place=False)
        arrays = span(sides, matrices.type), span(written, matrices.type)
        options = bool(positive_definite), math.prod(own_shape[1:])
        failed = _core.solve(*matrices.arguments(), *arrays, *options, call.how) if result.size else []
    return _checked(result if out is None else out, failed, batch, kind, check)


def _converted_eigensystem(a: Any, has_vectors: bool, threads: int) -> Any:
    with Call(None, threads) as call:
        matrices = _matrices(call, a)
        real_type, shape = matrices.type[1:], (*matrices.batch, matrices.rows)
        values = np.empty(shape, DTYPES[real_type])
        vectors = np.empty((*shape, matrices.rows) if has_vectors else 0, DTYPES[matrices.type])
        arrays = span(values, real_type), span(vectors, matrices.type)
        return (values, vectors), _core.eigh(*matrices.arguments(), *arrays, call.how)


def _eigensystem(a: Any, has_vectors: bool, check: bool, threads: int) -> Any:
    done: Any = _core.eigh_directly(a, has_vectors, threads) or _converted_eigensystem(a, has_vectors, threads)
    (values, vectors), failed = done
    result = Eigensystem(values, vectors) if has_vectors else values
    return _checked(result, failed, values.shape[:-1], "hermitian", check)


def eigh(a: Any, *, check: bool = True, threads: int = 1) -> Eigensystem:
    """The eigenvalues and eigenvectors of Hermitian matrices, as `numpy.linalg.eigh` gives them.

    It takes what `cholesky` does, and reads only the lower triangle. Each eigenvector may have any phase.
    """
    system: Eigensystem = _eigensystem(a, True, check, threads)
    return system


def eigvalsh(a: Any, *, check: bool = True, threads: int = 1) -> Any:
    """The eigenvalues that `eigh` gives, in less time."""
    return _eigensystem(a, False, check, threads)
