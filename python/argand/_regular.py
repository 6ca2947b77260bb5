"""The catalogue's maps and reductions, on any arguments. Each is made from its descriptors."""

import inspect
from typing import Any

from . import _core
from ._arrays import Call, is_dask
from ._checks import checked_levels
from ._invocation import run_map, run_reduction
from ._overloads import Overload, Overloads
from ._results import PowerStats


class Regular(Overloads):
    """The kernels of one name, as a Python function."""

    def __init__(self, name: str, overloads: list[Overload]) -> None:
        super().__init__(name, overloads)
        forms = sorted({tuple(slot.name for slot in overload.inputs) for overload in overloads}, key=len)
        self.input_names = forms[-1]
        self.required = len(forms[0])

    def options(self) -> dict[str, Any]:
        """The keyword arguments, with their defaults."""
        names = ["to", "format"] if self.name == "convert" else []
        names += ["zero", "full_scale"] if "scaling" in self.roles else []
        names += ["clip"] if "clip" in self.roles else []
        names += ["axis"] if self.reduces else []
        names += ["out"] if "output" in self.roles else []
        return dict.fromkeys([*names, "device"]) | {"threads": 1}

    def signature(self) -> inspect.Signature:
        kind = inspect.Parameter
        inputs = [
            kind(name, kind.POSITIONAL_OR_KEYWORD, default=kind.empty if k < self.required else None)
            for k, name in enumerate(self.input_names)
        ]
        return inspect.Signature(
            inputs + [kind(name, kind.KEYWORD_ONLY, default=value) for name, value in self.options().items()]
        )

    def documentation(self) -> str:
        formulas = dict.fromkeys(
            ("out[i] = " if overload.outputs else "") + overload.kernel.formula for overload in self.overloads
        )
        lines = [*formulas, "", "Types (cf32 is complex64, and cu8 is uint8 with a last axis of 2):"]
        lines += ["    " + overload.kernel.signature.replace("split ", "") for overload in self.overloads]
        return "\n".join([*lines, "", *(f"{name}: {_OPTIONS[name]}" for name in self.options())])

    def general(self, *positional: Any, **keywords: Any) -> Any:
        try:
            bound = _SIGNATURES[self.name].bind(*positional, **keywords)
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        options = self.options() | bound.arguments
        options |= checked_levels(options)
        for name in self.input_names[: self.required]:
            if options[name] is None:
                raise TypeError(f"`{name}` must be an array of numbers, not None")
        values = {name: options[name] for name in self.input_names if options.get(name) is not None}
        if self.measures and is_dask(values["x"]):
            from ._dask import measure

            return measure(self.name, values["x"], options)
        with Call(options["device"], options["threads"]) as call:
            choice = self.choose(call, values, options)
            return (run_map if choice.overload.outputs else run_reduction)(call, choice, options)


_OPTIONS = {
    "to": "the type to give, such as 'cs16' or numpy.complex128; by default that of `out`, or else complex64",
    "format": "'cs4' or 'cu4' if each byte of `x` is a packed sample",
    "zero": "the stored value that means 0; by default 127.5 for uint8, and otherwise 0",
    "full_scale": "the distance from zero that means 1; by default 2**(bits - 1) for integers, and otherwise 1",
    "clip": "the stored (low, high) at which the receiver saturates; by default the ends of an integer's range",
    "axis": "the axis to reduce, not counting that of I and Q; by default all of them",
    "out": "an array to fill and return, which may be an input",
    "device": "'cuda', 'opencl:1' or a Device; by default where the arrays are",
    "threads": "the most to use, where 0 is one for each core",
}


def _from_catalogue() -> dict[str, Regular]:
    by_name: dict[str, list[Overload]] = {}
    for kernel in _core.catalogue():
        if kernel.name.endswith("interleave") or not any(operand.split for operand in kernel.operands):
            by_name.setdefault(kernel.name, []).append(Overload(kernel))
    return {name: Regular(name, overloads) for name, overloads in by_name.items()}


FUNCTIONS = _from_catalogue()
_SIGNATURES = {name: function.signature() for name, function in FUNCTIONS.items()}


class Function(_core.Function):
    """A kernel. Dense arrays of its own types, and Python's numbers, go straight to C++."""

    def __init__(self, regular: Regular) -> None:
        super().__init__([overload.kernel.index for overload in regular.overloads], regular.general, PowerStats)
        self.__name__ = self.__qualname__ = regular.name
        self.__module__, self.__doc__, self.__signature__ = (
            "argand",
            regular.documentation(),
            regular.signature(),
        )

    def __repr__(self) -> str:
        return f"<argand.{self.__name__}{self.__signature__}>"

    def __reduce__(self) -> str:
        return self.__name__
