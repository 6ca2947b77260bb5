"""Reed-Solomon codes."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Call, Shape
from ._checks import whole_number
from ._integers import filled, host_integers, on_threads
from ._objects import State, Stateful
from ._pieces import on_host, unsigned

_NUMBERS = ("n", "k", "field", "first_root", "root_step", "interleave")
_NO_ERASURES = np.empty(0, np.uint8)


def _frames(value: Any, name: str, length: int) -> NDArray[np.uint8]:
    array = host_integers(value, name, "u8")
    if array.shape[-1] != length:
        raise ValueError(f"`{name}` must have a last axis of {length}, but has the shape {array.shape}")
    return array


def _erasure_mask(erasures: Any, shape: Shape) -> NDArray[np.uint8]:
    given = np.asarray(on_host(Call().array(erasures, "erasures"), "erasures"))
    if given.dtype == bool:
        try:
            return np.ascontiguousarray(np.broadcast_to(given, shape)).view(np.uint8)
        except ValueError:
            raise ValueError(f"`erasures` has the shape {given.shape}, but `words` has {shape}") from None
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iu") or np.unique(given).size != given.size:
        raise ValueError("`erasures` must be a boolean mask, or one list of different positions")
    if given.size and not 0 <= given.min() <= given.max() < shape[-1]:
        raise ValueError(f"`erasures` must have positions from 0 to {shape[-1] - 1}")
    mask = np.zeros(shape, np.uint8)
    mask[..., given.astype(np.intp)] = 1
    return mask


class ReedSolomon(Stateful):
    """A systematic code of `k` data symbols in `n`, which corrects e errors and s erasures if 2e + s <= n - k.

    Its roots are x^(root_step * (first_root + i)) modulo `field`, a primitive polynomial of degree 2 to 8. A
    short `n` gives the shortened code. The last axis is a frame of `interleave` words, which take turns.
    """

    n: int
    k: int
    field: int
    first_root: int
    root_step: int
    interleave: int
    dual_basis: bool
    _native: _core.ReedSolomon

    def __init__(
        self,
        n: int,
        k: int,
        field: int = 0x11D,
        first_root: int = 0,
        root_step: int = 1,
        *,
        interleave: int = 1,
        dual_basis: bool = False,
    ) -> None:
        numbers = dict(zip(_NUMBERS, (n, k, field, first_root, root_step, interleave), strict=True))
        self._load_stored_state({**numbers, "dual_basis": dual_basis})

    @classmethod
    def ccsds(
        cls, interleave: int = 1, errors: int = 16, shortening: int = 0, *, dual_basis: bool = True
    ) -> Self:
        """CCSDS's (255, 223) code, which corrects 16 `errors`, or (255, 239), which corrects 8."""
        counts = whole_number(interleave, "interleave"), whole_number(errors, "errors")
        return cls._like(
            _core.ReedSolomon.ccsds(*counts, whole_number(shortening, "shortening"), bool(dual_basis))
        )

    @classmethod
    def dvb(cls) -> Self:
        """The (204, 188) code of DVB-S, DVB-C and DVB-T."""
        return cls._like(_core.ReedSolomon.dvb())

    def encode(self, data: Any, *, out: Any = None, threads: int = 1) -> Any:
        """From bytes of the shape (..., k * interleave) to (..., n * interleave)."""
        encode = self._native.encode
        data, how = _frames(data, "data", self.k * self.interleave), on_threads(threads)
        shape = (*data.shape[:-1], self.n * self.interleave)
        return filled(lambda to: encode(data, to, how), out, "u8", shape, [data])

    def decode(self, words: Any, erasures: Any = None, *, threads: int = 1) -> tuple[NDArray[np.uint8], Any]:
        """The data, and how many symbols of each word were wrong, or -1 where the data is left as it came.

        `erasures` is a boolean mask that broadcasts to `words`, or a list of positions for every frame. With
        interleaving, the counts have a last axis of `interleave`.
        """
        words = _frames(words, "words", self.n * self.interleave)
        mask = _NO_ERASURES if erasures is None else _erasure_mask(erasures, words.shape)
        batch = words.shape[:-1]
        data = np.empty((*batch, self.k * self.interleave), np.uint8)
        corrected = np.empty(batch if self.interleave == 1 else (*batch, self.interleave), np.int32)
        self._native.decode(words, data, corrected, mask, on_threads(threads))
        return data, corrected[()] if corrected.ndim == 0 else corrected

    def __repr__(self) -> str:
        framing = (
            f", interleave={self.interleave}" * (self.interleave > 1) + ", dual_basis=True" * self.dual_basis
        )
        return f"ReedSolomon({self.n}, {self.k}, {self.field:#x}, {self.first_root}, {self.root_step}{framing})"

    @classmethod
    def _like(cls, native: _core.ReedSolomon) -> Self:
        n, k, field, first_root, root_step, interleave, dual_basis = native.parameters()
        return cls(n, k, field, first_root, root_step, interleave=interleave, dual_basis=dual_basis)

    def _stored_state(self) -> State:
        return dict(zip((*_NUMBERS, "dual_basis"), self._native.parameters(), strict=True))

    def _load_stored_state(self, state: State) -> None:
        n, k, field, first_root, root_step, interleave = (unsigned(state[name], name, 32) for name in _NUMBERS)
        self._native = _core.ReedSolomon(
            n, k, field, first_root, root_step, interleave, bool(state["dual_basis"])
        )
        vars(self).update(self._stored_state())
