"""Shift registers and scramblers, over bits that are packed in bytes."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._bits import BitOrder, _is_lsb_first
from ._checks import whole_number
from ._integers import filled, host_integers
from ._objects import State, Stateful
from ._pieces import one_dimensional, unsigned


class _ShiftRegister(Stateful):
    polynomial: int
    order: BitOrder
    _initial_state: int
    _native_class: ClassVar[Any]

    def __init__(self, polynomial: int, state: int = 0, order: BitOrder = "msb_first") -> None:
        self._load_stored_state(
            {"polynomial": polynomial, "initial_state": state, "state": state, "order": order}
        )

    def process(self, x: Any, *, out: Any = None) -> Any:
        """Takes the next bytes of the stream. `out` may be `x`."""
        x = one_dimensional(host_integers(x, "x", "u8"), "x")
        return filled(lambda to: self._native.process(x, to), out, "u8", x.shape, [x], in_place=True)

    def state(self) -> int:
        """The register's last bits, with the newest lowest."""
        return int(self._native.state())

    def reset(self) -> None:
        """Goes back to the state that it was made with."""
        self._native.reset()

    def __repr__(self) -> str:
        return f"{self._native_class.__name__}({self.polynomial:#x}, {self._initial_state:#x}, {self.order!r})"

    def _stored_state(self) -> State:
        fixed = {"polynomial": self.polynomial, "order": self.order, "initial_state": self._initial_state}
        return {**fixed, "state": self.state()}

    def _load_stored_state(self, state: State) -> None:
        polynomial, initial = (
            unsigned(state["polynomial"], "polynomial"),
            unsigned(state["initial_state"], "state"),
        )
        native = self._native_class(polynomial, initial, _is_lsb_first(state["order"]))
        native.restore(unsigned(state["state"], "state"))
        self._native, self._initial_state = native, initial
        vars(self).update(polynomial=polynomial, order=state["order"])


class Lfsr(_ShiftRegister):
    """A pseudo-random sequence, which `process` adds to a stream to scramble or descramble it.

    Each term x^d of the polynomial but 1 adds in the bit from d ago, so 802.11's 1 + x^4 + x^7 is 0x91. `state`
    has the bits before the first, with the newest lowest.
    """

    _native: _core.Lfsr
    _native_class = _core.Lfsr

    def __init__(self, polynomial: int, state: int, order: BitOrder = "msb_first") -> None:
        super().__init__(polynomial, state, order)

    @classmethod
    def ccsds(cls) -> Self:
        """CCSDS's 255-bit pseudo-randomiser."""
        return cls(*_core.Lfsr.ccsds())

    @classmethod
    def dvb(cls) -> Self:
        """DVB's energy dispersal."""
        return cls(*_core.Lfsr.dvb())

    def generate(self, size: int) -> NDArray[np.uint8]:
        """The next `size` bytes."""
        sequence = np.zeros(whole_number(size, "size"), np.uint8)
        self._native.process(sequence, sequence)
        return sequence

    def jump(self, bits: int) -> None:
        """Skips that many bits."""
        self._native.jump(unsigned(bits, "bits"))


class Scrambler(_ShiftRegister):
    """Self-synchronising: each term x^d of the polynomial but 1 adds in the output from d bits ago."""

    _native_class = _core.Scrambler


class Descrambler(_ShiftRegister):
    """Undoes a `Scrambler`. From any state, it is right after as many bits as the polynomial's degree."""

    _native_class = _core.Descrambler
