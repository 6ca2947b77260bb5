"""The kernels of one name differ in their types. This chooses among them, and adapts the arguments."""

import math
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import (
    DTYPES,
    PAIRS,
    Array,
    Call,
    as_words,
    check_is_unambiguous,
    described,
    iq_type,
    is_weak,
    packed_type,
    plain_type,
    rounded,
    viewed_as,
)
from ._device import DeviceArray

_IMPOSSIBLE = math.inf


class Slot(NamedTuple):
    """An operand, or one half of a split one."""

    name: str
    role: str
    type: str


class Overload:
    def __init__(self, kernel: _core.Kernel) -> None:
        self.kernel = kernel
        self.slots: list[Slot] = []
        for operand in kernel.operands:
            halves = [Slot(half, operand.role, operand.type[1:]) for half in ("re", "im")]
            self.slots += halves if operand.split else [Slot(operand.name, operand.role, operand.type)]
        self.inputs = [slot for slot in self.slots if slot.role in ("input", "scalar")]
        self.outputs = [slot for slot in self.slots if slot.role == "output"]
        self.stored_type = next(
            (slot.type for slot in self.slots if slot.type[:2] in ("cs", "cu")), self.slots[0].type
        )


class Choice(NamedTuple):
    """A kernel, and the arguments in types that it can be given."""

    overload: Overload
    arrays: dict[str, Array]
    # The type whose scaling and clip levels are the defaults.
    stored_type: str
    # The kind of integer, 'i' or 'u', of a new array for a result that is words; None for any other result.
    word_kind: str | None


class Overloads:
    """All the kernels of one name."""

    def __init__(self, name: str, overloads: list[Overload]) -> None:
        self.name, self.overloads = name, overloads
        self.roles = {slot.role for overload in overloads for slot in overload.slots}
        self.reduces = any(not overload.outputs for overload in overloads)
        self.measures = self.reduces and "scaling" in self.roles
        types = {slot.type for overload in overloads for slot in overload.inputs}
        self._takes_iq = "cf32" in types
        self._takes_words = all(name[0] == "u" for name in types)
        self._chosen: dict[tuple[Any, ...], Overload] = {}

    def choose(self, call: Call, values: dict[str, Any], options: dict[str, Any]) -> Choice:
        arrays = {name: call.array(value, name) for name, value in values.items()}
        weak = {name: is_weak(value) for name, value in values.items()}
        packing = None if options.get("format") is None else packed_type(arrays["x"], "x", options["format"])
        if self._takes_iq and not packing:
            for name, array in arrays.items():
                check_is_unambiguous(array, name)
        word_kind = "u" if self._takes_words else None
        if self.name == "byte_swap" and not weak["x"] and plain_type(arrays["x"]) in ("i16", "i32", "i64"):
            arrays["x"], word_kind = viewed_as(arrays["x"], "u"), "i"
        overload = self._cheapest(arrays, weak, packing, self._target(call, options))
        is_cs32 = self.measures and iq_type(arrays["x"]) == "cs32"
        if "scaling" in self.roles:
            self._check_scaling(arrays["x"], overload, options)
        for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True):
            arrays[name] = _adapted(call, array, name, weak[name], slot)
        return Choice(overload, arrays, "cs32" if is_cs32 else overload.stored_type, word_kind)

    def _cheapest(
        self, arrays: dict[str, Array], weak: dict[str, bool], packing: str | None, target: str | None
    ) -> Overload:
        def total_cost(overload: Overload) -> float:
            return sum(
                self._cost(array, weak[name], slot, packing)
                for (name, array), slot in zip(arrays.items(), overload.inputs, strict=True)
            )

        kinds = (
            (array.dtype, array.shape[-1:] == (2,), not array.ndim, not array.size, weak[name])
            for name, array in arrays.items()
        )
        key = (target, packing, *kinds)
        if key not in self._chosen:
            candidates = [
                overload
                for overload in self.overloads
                if len(overload.inputs) == len(arrays)
                and target in (None, *(slot.type for slot in overload.outputs))
            ]
            best = min(candidates, key=total_cost, default=None)
            if best is None or total_cost(best) == _IMPOSSIBLE:
                raise TypeError(self._mismatch(arrays, target))
            self._chosen[key] = best
        return self._chosen[key]

    def _cost(self, array: Array, weak: bool, slot: Slot, packing: str | None) -> float:
        """0 for the very type, and more the more that has to change. Nothing may be lost."""
        dtype = DTYPES[slot.type]
        if slot.role == "scalar" and array.ndim:
            return _IMPOSSIBLE
        if packing or slot.type in ("cs4", "cu4"):
            return 0 if slot.type == packing else _IMPOSSIBLE
        if slot.type in PAIRS:
            return 0 if iq_type(array) == slot.type else _IMPOSSIBLE
        if weak:
            return _cost_of_numbers(array, dtype)
        if plain_type(array) == slot.type:
            return 0
        if self.name == "byte_swap":  # Widening would change its result.
            return _IMPOSSIBLE
        if iq_type(array) and dtype.kind in "fc":
            return 1 if slot.type == ("cf64" if self.measures else "cf32") else _IMPOSSIBLE
        if array.dtype.kind in "iub" and dtype.kind == "c":
            return _IMPOSSIBLE
        if array.dtype.kind == "i" and dtype.kind == "u":
            return (
                dtype.itemsize if self._takes_words and array.dtype.itemsize <= dtype.itemsize else _IMPOSSIBLE
            )
        return dtype.itemsize + (dtype.kind == "c") if np.can_cast(array.dtype, dtype) else _IMPOSSIBLE

    def _check_scaling(self, x: Array, overload: Overload, options: dict[str, Any]) -> None:
        """Refuses what would give a wrong answer, once the samples are in the kernel's type."""
        if self.measures and x.dtype.kind == "f" and options.get("zero"):
            raise ValueError("`zero` is for I and Q, but `x` is real: subtract it first")
        if self.measures or not iq_type(x) or overload.inputs[0].type != "cf32":
            return
        if iq_type(x) == "cs32":
            raise TypeError("`to` must be complex64 for int32 IQ; anything else would be rounded on the way")
        if (options["zero"], options["full_scale"]) != (None, None):
            raise ValueError("`zero` and `full_scale` are for one step to or from complex64, so convert twice")

    def _target(self, call: Call, options: dict[str, Any]) -> str | None:
        """The type that `convert` is to give."""
        if self.name != "convert":
            return None
        to, out = options["to"], options["out"]
        if to is None and out is None:
            return "cf32"
        if to is None:
            array = call.array(out, "out")
            target, fault = iq_type(array) or plain_type(array), f"`out` is {described(array)}"
        else:
            target, fault = _type_named(to), f"`to` is {to!r}"
        targets = dict.fromkeys(overload.outputs[0].type for overload in self.overloads)
        if target not in targets:
            raise TypeError(f"{fault}, but convert() gives only {', '.join(targets)}")
        return target

    def _mismatch(self, arrays: dict[str, Array], target: str | None) -> str:
        given = " and ".join(f"`{name}` as {described(array)}" for name, array in arrays.items())
        taken = ", ".join(overload.kernel.signature.removeprefix(self.name) for overload in self.overloads)
        if self._takes_words:
            advice = "Words are integers: use view or astype."
        elif not self._takes_iq and any(map(iq_type, arrays.values())):
            advice = "With a last axis of 2, these integers are IQ: use astype if they are real numbers."
        elif self._takes_iq and any(array.dtype.kind in "iu" for array in arrays.values()):
            advice = "Integer IQ is uint8, int8, int16 or int32 with a last axis of 2. Otherwise, use astype."
        else:
            advice = "Precision is never narrowed silently: use astype."
        wanted = f" with `to` as {target}" if target else ""
        return f"{self.name}() can't take {given}{wanted}. It takes {taken}. {advice}"


def _cost_of_numbers(array: Array, dtype: np.dtype[Any]) -> float:
    """Python's own numbers prefer their own kind, and then the most precision."""
    is_word = array.dtype.kind == "i" and dtype.kind == "u"
    if array.size and not is_word and not np.can_cast(array.dtype, dtype, "same_kind"):
        return _IMPOSSIBLE
    return (dtype.kind == "c" and array.dtype.kind != "c") / 2 + 1 / 16 / np.zeros(0, dtype).real.itemsize


def _type_named(to: Any) -> str | None:
    if isinstance(to, str) and to in DTYPES:
        return to
    try:
        like = np.empty(2, to)
    except (TypeError, ValueError):
        return None
    return (iq_type(like) or plain_type(like)) if like.dtype.isnative else None


def _adapted(call: Call, array: Array, name: str, weak: bool, slot: Slot) -> Array:
    if slot.type[0] == "u":
        return as_words(array, name, DTYPES[slot.type])
    if weak:
        return rounded(array, name, DTYPES[slot.type])
    if slot.type == "cf32" and iq_type(array):
        return call.to_complex(array)
    if slot.type == "cf64" and iq_type(array):
        # No measurement has an int32 kernel. Doubles hold the stored values exactly, still unscaled.
        if isinstance(array, DeviceArray):
            raise TypeError(f"`{name}` is int32 IQ on a device, which can't be measured: convert it first")
        return np.ascontiguousarray(array, "f8").view("c16")[..., 0]
    return array
