"""Convolutional codes. Bits and symbols take a byte each, and soft symbols are int8, positive for a 1."""

import math
from collections.abc import Iterable
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import whole_number
from ._integers import filled, host_integers, on_threads
from ._objects import State, Stateful
from ._pieces import one_dimensional, unsigned

Bits = NDArray[np.uint8]
_PARAMETERS = ("constraint", "polynomials", "puncturing", "inverted")


def _in_order_of_sending(puncturing: Any, polynomials: int) -> list[int]:
    pattern = host_integers(() if puncturing is None else puncturing, "puncturing", "u8")
    if pattern.ndim > 2 or (pattern.ndim == 2 and len(pattern) != polynomials):
        raise ValueError(f"`puncturing` must be flat, or have {polynomials} rows, but is {pattern.shape}")
    return [int(entry) for entry in pattern.T.flat]


class ConvolutionalCode(Stateful):
    """A code with a `constraint` length of 3 to 9, and 2 to 4 `polynomials`, such as 7 and (0o171, 0o133).

    The highest bit of a polynomial takes the newest input bit, as in standards and textbooks. `puncturing` is
    0 for each symbol that isn't sent, in their order, or in a row for each polynomial. Bit j of `inverted`
    inverts the symbols of polynomial j.
    """

    constraint: int
    polynomials: tuple[int, ...]
    puncturing: tuple[int, ...]
    inverted: int
    _native: _core.ConvolutionalCode

    def __init__(
        self, constraint: int, polynomials: Iterable[int], puncturing: Any = None, inverted: int = 0
    ) -> None:
        self._load_stored_state(
            dict(zip(_PARAMETERS, (constraint, polynomials, puncturing, inverted), strict=True))
        )

    @classmethod
    def ccsds(cls, rate: str = "1/2") -> Self:
        """CCSDS's code at the rate '1/2', '2/3', '3/4', '5/6' or '7/8'."""
        return cls(*_core.ConvolutionalCode.ccsds(str(rate)).parameters())

    def rate(self) -> float:
        """Bits for each symbol that is sent."""
        return self._native.rate()

    def encoded_size(self, bits: int) -> int:
        """The symbols of a block of that many bits and its tail."""
        return self._native.encoded_size(unsigned(bits, "bits", 60))

    def decoded_size(self, symbols: int) -> int:
        return self._native.decoded_size(unsigned(symbols, "symbols", 62))

    def encode(self, bits: Any, *, out: Any = None, threads: int = 1) -> Any:
        """Encodes each block along the last axis, from zeros, and with a tail of `constraint - 1` more."""
        bits, how = host_integers(bits, "bits", "u8"), on_threads(threads)
        batch = bits.shape[:-1]
        shape = (*batch, self._native.encoded_size(bits.shape[-1]))
        return filled(lambda to: self._native.encode(bits, to, math.prod(batch), how), out, "u8", shape, [bits])

    def decode(self, soft: Any, *, out: Any = None, threads: int = 1) -> Any:
        """The most likely bits of each block along the last axis, without the tail."""
        soft, how = host_integers(soft, "soft", "i8"), on_threads(threads)
        batch = soft.shape[:-1]
        shape = (*batch, self._native.decoded_size(soft.shape[-1]))
        return filled(lambda to: self._native.decode(soft, to, math.prod(batch), how), out, "u8", shape, [soft])

    def __repr__(self) -> str:
        options = "".join(f", {name}={getattr(self, name)}" for name in _PARAMETERS[2:] if getattr(self, name))
        return f"ConvolutionalCode({self.constraint}, ({', '.join(map(oct, self.polynomials))}){options})"

    def _stored_state(self) -> State:
        constraint, polynomials, puncturing, inverted = self._native.parameters()
        return dict(
            zip(_PARAMETERS, (constraint, tuple(polynomials), tuple(puncturing), inverted), strict=True)
        )

    def _load_stored_state(self, state: State) -> None:
        if not np.iterable(state["polynomials"]):
            raise TypeError("`polynomials` must be a list of integers, such as (0o171, 0o133)")
        polynomials = [unsigned(polynomial, "polynomials", 32) for polynomial in state["polynomials"]]
        puncturing = _in_order_of_sending(state["puncturing"], len(polynomials))
        constraint, inverted = (unsigned(state[name], name, 31) for name in ("constraint", "inverted"))
        self._native = _core.ConvolutionalCode(constraint, polynomials, puncturing, inverted)
        vars(self).update(self._stored_state())


def _checked_code(code: Any) -> ConvolutionalCode:
    if not isinstance(code, ConvolutionalCode):
        raise TypeError(f"`code` must be a ConvolutionalCode, not {type(code).__name__}")
    return code


def _stored_code(state: State) -> ConvolutionalCode:
    return ConvolutionalCode(*(state["code"][name] for name in _PARAMETERS))


class ConvolutionalEncoder(Stateful):
    """Encodes a stream of bits, with no delay."""

    code: ConvolutionalCode
    _native: _core.ConvolutionalEncoder

    def __init__(self, code: ConvolutionalCode) -> None:
        self._native = _core.ConvolutionalEncoder(_checked_code(code)._native)
        vars(self).update(code=code)

    def process(self, bits: Any) -> Bits:
        return cast(Bits, self._native.process(one_dimensional(host_integers(bits, "bits", "u8"), "bits")))

    def flush(self) -> Bits:
        """The symbols of the tail. A new stream starts."""
        return cast(Bits, self._native.flush())

    def reset(self) -> None:
        self._native.reset()

    def __repr__(self) -> str:
        return f"ConvolutionalEncoder({self.code!r})"

    def _stored_state(self) -> State:
        position, history = self._native.state()
        return {"code": self.code._stored_state(), "position": position, "history": history}

    def _load_stored_state(self, state: State) -> None:
        code = _stored_code(state)
        native = _core.ConvolutionalEncoder(code._native)
        native.restore(state["position"], state["history"])
        self._native = native
        vars(self).update(code=code)


class ViterbiDecoder(Stateful):
    """Decodes a stream of soft symbols in fixed memory. A bit waits for `depth` to `5 * depth` later ones.

    The depth is `8 * constraint / (1 - rate)` unless it is given. The stream may start in any state.
    """

    code: ConvolutionalCode
    _native: _core.ViterbiDecoder

    def __init__(self, code: ConvolutionalCode, depth: int | None = None) -> None:
        chosen = 0 if depth is None else whole_number(depth, "depth", 1)
        self._native = _core.ViterbiDecoder(_checked_code(code)._native, chosen)
        vars(self).update(code=code)

    def depth(self) -> int:
        return self._native.depth()

    def process(self, soft: Any) -> Bits:
        return cast(Bits, self._native.process(one_dimensional(host_integers(soft, "soft", "i8"), "soft")))

    def flush(self, has_tail: bool = False) -> Bits:
        """The bits that it still holds, less the tail if the stream has one. A new stream starts."""
        return cast(Bits, self._native.flush(bool(has_tail)))

    def reset(self) -> None:
        self._native.reset()

    def __repr__(self) -> str:
        return f"ViterbiDecoder({self.code!r}, depth={self.depth()})"

    def _stored_state(self) -> State:
        stream = dict(zip(("position", "pending", "metrics", "decisions"), self._native.state(), strict=True))
        return {"code": self.code._stored_state(), "depth": self.depth(), **stream}

    def _load_stored_state(self, state: State) -> None:
        code = _stored_code(state)
        native = _core.ViterbiDecoder(code._native, state["depth"])
        native.restore(state["position"], state["pending"], state["metrics"], state["decisions"])
        self._native = native
        vars(self).update(code=code)
