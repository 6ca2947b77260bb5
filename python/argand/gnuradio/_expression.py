"""The block that computes an expression of its inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._expression import _free_names, evaluate
from ._block import BUFFER, Samples
from ._stream import StreamBlock

_PORT_TYPES = ("complex64", "float32", "int32", "int16", "uint8")


def _port_types(inputs: Sequence[str] | Mapping[str, Any]) -> dict[str, np.dtype[Any]]:
    names = [name.strip() for name in inputs.split(",")] if isinstance(inputs, str) else list(inputs)
    if not names or len(set(names)) < len(names) or not all(str(name).isidentifier() for name in names):
        raise ValueError(f"`inputs` must be one or more different names, not {inputs!r}")
    types = {name: np.dtype(inputs[name] if isinstance(inputs, Mapping) else np.complex64) for name in names}
    for name, dtype in types.items():
        if dtype.name not in _PORT_TYPES:
            raise TypeError(f"the input `{name}` is {dtype}, but must be one of {', '.join(_PORT_TYPES)}")
    return types


class Expression(StreamBlock):
    """`argand.evaluate` as a block, in place of a chain of arithmetic blocks.

        Expression("gain * x * conj(y), abs2(x) > t", ["x", "y"], gain=2, t=0.5)

    `inputs` names the ports, which are complex unless it maps each name to a type. The other keywords are the
    numbers that the text uses. Each result has a port, and a comparison gives bytes.
    """

    def __init__(
        self,
        text: str,
        /,
        inputs: Sequence[str] | Mapping[str, Any] = "x",
        *,
        device: _core.Device | str | None = None,
        threads: int = 1,
        buffer: int = BUFFER,
        **parameters: complex,
    ) -> None:
        self._inputs = _port_types(inputs)
        self._execution: dict[str, Any] = {"device": device, "threads": threads}
        self._text, self._parameters = text, self._checked(parameters)
        self._outputs = self._result_types(text, self._parameters)
        ports = [np.uint8 if dtype.kind == "b" else dtype for dtype in self._outputs]
        super().__init__(list(self._inputs.values()), ports, 1, buffer)

    def set_parameters(self, **parameters: complex) -> None:
        """Changes those that it names, all at one sample."""
        self.set_text(self._text, **parameters)

    def set_text(self, text: str, /, **parameters: complex) -> None:
        """Changes the expression for one whose results have the same types."""
        with self._lock:
            merged = self._parameters | self._checked(parameters)
            types = self._result_types(text, merged)
            for name in parameters.keys() - self._parameters.keys() - _free_names(text):
                raise ValueError(f"`{name}` is not a parameter of the expression")
            if types != self._outputs:
                given, ports = (", ".join(map(str, each)) for each in (types, self._outputs))
                raise TypeError(f"the results would be ({given}), but the ports are for ({ports})")
            self._text, self._parameters = text, merged

    def _apply(self, settings: dict[str, Any]) -> None:
        self.set_text(settings.pop("text", self._text), **settings)

    def _checked(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """As Python's own numbers, which take the streams' precision."""
        for name, value in parameters.items():
            if name in self._inputs:
                raise ValueError(f"`{name}` is an input, and can't be a parameter too")
            if np.ndim(value) or np.asarray(value).dtype.kind not in "biufc":
                raise TypeError(f"`{name}` must be a number, not {type(value).__name__}")
        return {name: np.asarray(value).item() for name, value in parameters.items()}

    def _evaluate(self, text: str, parameters: dict[str, Any], inputs: list[Samples], out: Any = None) -> Any:
        streams: dict[str, Any] = dict(zip(self._inputs, inputs, strict=True))
        return evaluate(text, out=out, **self._execution, **parameters, **streams)

    def _result_types(self, text: str, parameters: dict[str, Any]) -> list[np.dtype[Any]]:
        """From a trial. `find` gives an array too, which its type tells from a stream."""
        found = self._evaluate(text, parameters, [np.ones(2, dtype) for dtype in self._inputs.values()])
        results = found if type(found) is tuple else (found,)
        if not all(
            isinstance(each, np.ndarray) and each.shape[:1] == (2,) and each.dtype != "i8" for each in results
        ):
            raise ValueError(
                "each result must have a value for each sample, which a reduction or `find` has not"
            )
        return [np.dtype((each.dtype, each.shape[1:])) for each in results]

    def _piece_size(self, available: int, room: int) -> int:
        return min(available, room)

    def _item_of(self, sample: int) -> int:
        return sample

    def _process(self, inputs: list[Samples], outputs: list[Samples]) -> int:
        size = len(inputs[0])
        out = tuple(port[:size].view(dtype.base) for port, dtype in zip(outputs, self._outputs, strict=True))
        self._evaluate(self._text, self._parameters, inputs, out)
        return size
