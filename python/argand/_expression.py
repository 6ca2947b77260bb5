"""Expressions, which fuse kernels into one pass."""

import functools
from typing import Any

import numpy as np

from . import _core
from ._arrays import (
    DTYPES,
    PAIRS,
    Array,
    Call,
    broadcast,
    described,
    iq_type,
    is_weak,
    plain_type,
    returned,
    shape_of,
    span,
)
from ._results import LAYOUTS, unpacked


@functools.lru_cache(maxsize=256)
def _compiled(
    text: str, variables: tuple[tuple[str, str, bool], ...]
) -> tuple[_core.Expression, list[_core.Variable]]:
    declared = [_core.Variable(*variable) for variable in variables]
    return _core.Expression(text, declared), declared


def _type_of_array(array: Array, name: str, weak: bool) -> str:
    found = plain_type(array) if weak else iq_type(array) or plain_type(array)
    if found is None:
        raise TypeError(f"`{name}` is {described(array)}, which Argand has no kernels for")
    return found


def _type_of_number(number: Any, array_types: list[str]) -> str:
    """A number takes the arrays' precision."""
    words = [name for name in array_types if name[0] in "iu"]
    if isinstance(number, int) and words and len(words) == len(array_types):
        return words[0]
    is_double = not array_types or any(name.endswith("f64") for name in array_types)
    return ("cf" if isinstance(number, complex) else "f") + ("64" if is_double else "32")


def _scalar(data: bytes, type_name: str) -> Any:
    values = np.frombuffer(data, LAYOUTS.get(type_name, DTYPES.get(type_name)))
    return values.copy() if type_name in PAIRS else unpacked(values.reshape(()))


def evaluate(
    text: str,
    /,
    *,
    out: Any = None,
    device: _core.Device | str | None = None,
    threads: int = 1,
    **variables: Any,
) -> Any:
    """Computes an expression of named arrays and numbers in one pass, with no full-size temporary.

        evaluate("max(abs2(x * conj(y)))", x=x, y=y)
        scaled, papr = evaluate("p = abs2(x); gain * p, max(p) / mean(p)", x=x, gain=2)

    Several results give a tuple. `out` is an array, or a tuple with one for each result that is an array.
    Arrays are broadcast, and a reduction is over all their elements. Each text is compiled once.
    """
    if not isinstance(text, str):
        raise TypeError(f"`text` must be a string, not {type(text).__name__}")
    with Call(device, threads) as call:
        given = {name: call.array(value, name) for name, value in variables.items()}
        numbers = {
            name: array.item()
            for name, array in given.items()
            if isinstance(array, np.ndarray) and not array.ndim
        }
        types = {
            name: _type_of_array(array, name, is_weak(variables[name]))
            for name, array in given.items()
            if name not in numbers
        }
        shape = broadcast({name: shape_of(given[name], type_name) for name, type_name in types.items()})
        inputs = {name: call.dense(given[name], name, type_name, shape) for name, type_name in types.items()}
        declarations = [(name, type_name, True) for name, type_name in types.items()]
        declarations += [
            (name, _type_of_number(number, list(types.values())), False) for name, number in numbers.items()
        ]
        expression, declared = _compiled(text, tuple(declarations))

        array_types = [type_name for type_name, is_array in expression.results() if is_array]
        outs = out if isinstance(out, tuple) else (None,) * len(array_types) if out is None else (out,)
        if len(outs) != len(array_types):
            raise ValueError(f"`out` has {len(outs)} arrays, but the expression gives {len(array_types)}")
        outputs = [
            call.output(array, type_name, shape) for array, type_name in zip(outs, array_types, strict=True)
        ]
        written = [
            span(call.writable(array, list(inputs.values())), type_name)
            for array, type_name in zip(outputs, array_types, strict=True)
        ]
        values = [*(span(array, types[name]) for name, array in inputs.items()), *numbers.values()]
        scalars = iter(expression.run(declared, values, written, call.how))
    arrays = map(returned, outputs, outs)
    results = tuple(
        next(arrays) if is_array else _scalar(next(scalars), type_name)
        for type_name, is_array in expression.results()
    )
    return results if len(results) > 1 else results[0]
