"""Polynomials over GF(2), in uint64 words along the last axis, low first. The other axes broadcast."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Call, Shape, broadcast
from ._integers import DeviceLike, filled, filled_anywhere, host_integers, integers, on_threads, wants_device
from ._pieces import one_dimensional

Words = NDArray[np.uint64]


def _batch_shape(a: Any, b: Any) -> Shape:
    return broadcast({"a[..., 0]": a.shape[:-1], "b[..., 0]": b.shape[:-1]})


def _pair(a: Any, b: Any) -> tuple[Words, Words, Shape]:
    a, b = host_integers(a, "a", "u64"), host_integers(b, "b", "u64")
    if a.shape[:-1] == b.shape[:-1]:
        return a, b, a.shape[:-1]
    batch = _batch_shape(a, b)
    a, b = (np.ascontiguousarray(np.broadcast_to(x, (*batch, x.shape[-1]))) for x in (a, b))
    return a, b, batch


def _divisor(value: Any, name: str) -> Any:
    return one_dimensional(host_integers(value, name, "u64"), name)


def polynomial_degree(a: Any) -> int | NDArray[np.int64]:
    """The highest power of x in each polynomial, or -1 for 0."""
    a = host_integers(a, "a", "u64")
    degrees = np.empty(a.shape[:-1], np.int64)
    _core.polynomial_degree(a, degrees)
    return int(degrees) if a.ndim == 1 else degrees


def polynomial_multiply(a: Any, b: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
    """The products, with as many words as both factors. Bit i of word j is the coefficient of x^(64j + i)."""
    if not wants_device(device, a, b, out):
        a, b, batch = _pair(a, b)
        count, how, shape = math.prod(batch), on_threads(threads), (*batch, a.shape[-1] + b.shape[-1])
        return filled(lambda to: _core.polynomial_multiply(a, b, to, count, how), out, "u64", shape, [a, b])
    with Call(device, threads) as call:
        a, b = integers(call, a, "a", "u64"), integers(call, b, "b", "u64")
        batch = _batch_shape(a, b)
        factors = [call.dense(x, name, "u64", (*batch, x.shape[-1])) for x, name in ((a, "a"), (b, "b"))]

        def work(x: Any, y: Any, to: Any) -> None:
            _core.polynomial_multiply(x, y, to, math.prod(batch), call.how)

        return filled_anywhere(call, work, out, "u64", (*batch, a.shape[-1] + b.shape[-1]), factors)


def polynomial_square(a: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
    """The squares, with twice as many words."""
    if not wants_device(device, a, out):
        a, how = host_integers(a, "a", "u64"), on_threads(threads)
        shape = (*a.shape[:-1], 2 * a.shape[-1])
        return filled(lambda to: _core.polynomial_square(a, to, how), out, "u64", shape, [a])
    with Call(device, threads) as call:
        a = call.dense(integers(call, a, "a", "u64"), "a", "u64")
        shape = (*a.shape[:-1], 2 * a.shape[-1])
        return filled_anywhere(
            call, lambda x, to: _core.polynomial_square(x, to, call.how), out, "u64", shape, [a]
        )


def polynomial_divide(a: Any, divisor: Any, *, threads: int = 1) -> tuple[Words, Words]:
    """The quotients by one divisor, as long as `a`, and the remainders, as long as `divisor`."""
    a, divisor = host_integers(a, "a", "u64"), _divisor(divisor, "divisor")
    quotient, remainder = np.empty(a.shape, np.uint64), np.empty((*a.shape[:-1], divisor.size), np.uint64)
    _core.polynomial_divide(a, divisor, quotient, remainder, math.prod(a.shape[:-1]), on_threads(threads))
    return quotient, remainder


def polynomial_multiply_mod(a: Any, b: Any, modulus: Any, *, out: Any = None, threads: int = 1) -> Any:
    """The products modulo one polynomial, and as long as it."""
    (a, b, batch), modulus, how = _pair(a, b), _divisor(modulus, "modulus"), on_threads(threads)

    def work(to: Any) -> None:
        _core.polynomial_multiply_mod(a, b, modulus, to, math.prod(batch), how)

    return filled(work, out, "u64", (*batch, modulus.size), [a, b, modulus])


def polynomial_gcd(a: Any, b: Any, *, out: Any = None, threads: int = 1) -> Any:
    """The greatest common divisors, as long as the longer of `a` and `b`. gcd(a, 0) is a."""
    (a, b, batch), how = _pair(a, b), on_threads(threads)
    shape = (*batch, max(a.shape[-1], b.shape[-1]))
    return filled(lambda to: _core.polynomial_gcd(a, b, to, math.prod(batch), how), out, "u64", shape, [a, b])
