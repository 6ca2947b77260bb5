"""Bit streams, CRCs and GF(2^m)."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import DTYPES, Array, Call, as_words, broadcast, is_weak, returned, shape_of, span
from ._checks import optional_text, whole_number

DeviceLike = _core.Device | str | None
BitOrder = Literal["msb_first", "lsb_first"]
_LOW_WORD = 2**64 - 1


def _is_lsb_first(order: str) -> bool:
    if order not in ("msb_first", "lsb_first"):
        raise ValueError(f"`order` must be 'msb_first' or 'lsb_first', not {order!r}")
    return order == "lsb_first"


def _word(value: int, name: str, bits: int = 64) -> int:
    return whole_number(value, name, 0, 2**bits - 1)


def _stream(call: Call, value: Any, name: str) -> tuple[int, int]:
    array = call.array(value, name)
    if array.ndim != 1:
        raise ValueError(f"`{name}` must have one dimension, but has the shape {array.shape}")
    return span(call.dense(as_words(array, name, DTYPES["u8"]), name, "u8"))


def pack_bits(bits: Any, order: BitOrder = "msb_first", *, threads: int = 1) -> NDArray[np.uint8]:
    """From one bit in each byte to eight. The last byte is filled with zeros."""
    with Call(None, threads) as call:
        stream = _stream(call, bits, "bits")
        out = np.empty((stream[1] + 7) // 8, np.uint8)
        _core.pack_bits(stream, span(out), _is_lsb_first(order), call.how)
    return out


def unpack_bits(data: Any, order: BitOrder = "msb_first", *, threads: int = 1) -> NDArray[np.uint8]:
    """From eight bits in each byte to one."""
    with Call(None, threads) as call:
        stream = _stream(call, data, "data")
        out = np.empty(8 * stream[1], np.uint8)
        _core.unpack_bits(stream, span(out), _is_lsb_first(order), call.how)
    return out


def find_sync_word(
    data: Any, word: int, length: int, max_errors: int = 0, order: BitOrder = "msb_first"
) -> list[tuple[int, int]]:
    """The position in bits, and the number of errors, of each match in packed bytes."""
    with Call() as call:
        return _core.find_sync_word(
            _stream(call, data, "data"),
            _word(word, "word"),
            _word(length, "length", 31),
            _word(max_errors, "max_errors", 31),
            _is_lsb_first(order),
        )


class Crc:
    """A CRC of up to 64 bits, from its name, such as 'CRC-32', or from its parameters."""

    def __init__(
        self,
        name: str | None = None,
        *,
        width: int = 0,
        polynomial: int = 0,
        initial: int = 0,
        reflect_in: bool = False,
        reflect_out: bool = False,
        final_xor: int = 0,
    ) -> None:
        name, width = optional_text(name, "name"), _word(width, "width", 31)
        numbers = _word(polynomial, "polynomial"), _word(initial, "initial")
        if name is not None and any((width, *numbers, reflect_in, reflect_out, final_xor)):
            raise ValueError("give either `name` or the parameters")
        self._label = repr(name) if name else f"width={width}, polynomial={polynomial:#x}"
        self._crc = (
            _core.Crc(name)
            if name
            else _core.Crc(width, *numbers, bool(reflect_in), bool(reflect_out), _word(final_xor, "final_xor"))
        )

    @staticmethod
    def names() -> list[str]:
        return _core.Crc.names()

    def compute(self, data: Any, *, threads: int = 1) -> int:
        """Of these bytes alone. It leaves the running value as it is."""
        with Call(None, threads) as call:
            return self._crc.compute(_stream(call, data, "data"), call.how)

    def update(self, data: Any, *, threads: int = 1) -> None:
        """Takes in the next bytes of a stream."""
        with Call(None, threads) as call:
            self._crc.update(_stream(call, data, "data"), call.how)

    def value(self) -> int:
        return self._crc.value()

    def reset(self) -> None:
        self._crc.reset()

    def combine(self, first: int, second: int, second_bytes: int) -> int:
        """The CRC of two parts joined, from theirs."""
        return self._crc.combine(
            _word(first, "first"), _word(second, "second"), _word(second_bytes, "second_bytes")
        )

    def __repr__(self) -> str:
        return f"Crc({self._label})"


class BinaryField:
    """GF(2^m), from its whole polynomial, such as 0x11B. The degree is 1 to 64, or 128.

    Elements are integers or arrays of them. Results are unsigned, and as wide as the arrays or the field
    need. In GF(2^128), an array is uint64 with a last axis of 2, low word first. Division by 0 gives 0.
    """

    def __init__(self, polynomial: int) -> None:
        self.polynomial = _word(polynomial, "polynomial", 129)
        self._degree = self.polynomial.bit_length() - 1
        lower = self.polynomial & ~(1 << max(self._degree, 0))
        self._field = _core.BinaryField(self._degree, lower & _LOW_WORD, lower >> 64)

    def degree(self) -> int:
        """The m of GF(2^m)."""
        return self._degree

    def is_irreducible(self) -> bool:
        return self._field.is_irreducible()

    def multiply(self, x: Any, y: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
        return self._apply("multiply", {"x": x, "y": y}, 0, out, Call(device, threads))

    def square(self, x: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
        return self._apply("square", {"x": x}, 0, out, Call(device, threads))

    def divide(self, x: Any, y: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
        return self._apply("divide", {"x": x, "y": y}, 0, out, Call(device, threads))

    def inverse(self, x: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
        return self._apply("inverse", {"x": x}, 0, out, Call(device, threads))

    def power(
        self, x: Any, exponent: int, *, out: Any = None, device: DeviceLike = None, threads: int = 1
    ) -> Any:
        return self._apply("power", {"x": x}, _word(exponent, "exponent"), out, Call(device, threads))

    def multiply_accumulate(
        self, x: Any, factor: int, total: Any, *, device: DeviceLike = None, threads: int = 1
    ) -> Any:
        """`total += x * factor`, in place."""
        if total is None:
            raise TypeError("`total` must be an array")
        return self._apply(
            "multiply_accumulate", {"x": x}, _word(factor, "factor", self._degree), total, Call(device, threads)
        )

    def _elements(self, call: Call, value: Any, name: str) -> Array:
        if type(value) is int:
            _word(value, name, self._degree)
            return np.array([value & _LOW_WORD, value >> 64] if self._degree > 64 else value, np.uint64)
        array = call.array(value, name)
        if self._degree > 64 and array.shape[-1:] != (2,):
            raise ValueError(
                f"`{name}` must have a last axis of 2 in GF(2^128), but has the shape {array.shape}"
            )
        return array

    def _apply(self, operation: str, values: dict[str, Any], number: int, out: Any, call: Call) -> Any:
        with call:
            arrays = {name: self._elements(call, value, name) for name, value in values.items()}
            sizes = [array.dtype.itemsize for name, array in arrays.items() if not is_weak(values[name])]
            out_name = "total" if operation == "multiply_accumulate" else "out"
            sizes = sizes if out is None else [call.array(out, out_name).dtype.itemsize]
            word = f"u{max(8, 1 << (self._degree - 1).bit_length(), *(8 * min(size, 8) for size in sizes))}"
            shape = broadcast({name: shape_of(array, word) for name, array in arrays.items()})
            inputs = [
                call.dense(as_words(array, name, DTYPES[word]), name, word, shape)
                for name, array in arrays.items()
            ]
            result = call.output_of_words(out, word, shape, out_name)
            spans = [span(array, word) for array in (*inputs, call.writable(result, inputs))]
            self._field.apply(operation, word, spans, (number & _LOW_WORD, number >> 64), call.how)
        if (
            out is None
            and isinstance(result, np.ndarray)
            and all(type(value) is int for value in values.values())
        ):
            return int.from_bytes(result.tobytes(), "little")
        return returned(result, out)

    def __reduce__(self) -> tuple[type["BinaryField"], tuple[int]]:
        return BinaryField, (self.polynomial,)

    def __repr__(self) -> str:
        return f"BinaryField({self.polynomial:#x})"
