"""Parity for storage and packets."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arrays import Call, address_of
from ._checks import whole_number
from ._integers import (
    DeviceLike,
    filled,
    filled_anywhere,
    host_integers,
    integers,
    is_ready,
    on_threads,
    wants_device,
)
from ._objects import State, Stateful
from ._pieces import on_host


def _check_rows(array: Any, name: str, rows: int) -> None:
    if array.ndim != 2 or array.shape[0] != rows:
        raise ValueError(f"`{name}` must have the shape ({rows}, bytes), but has {array.shape}")


def _bytes_in_place(call: Call, value: Any, name: str, is_written: bool) -> Any:
    """The caller's own memory, or a dense copy that goes back to it."""
    array = on_host(call.array(value, name), name)
    if not is_written:
        return call.dense(integers(call, array, name, "u8"), name, "u8")
    return call.writable(call.output(value, "u8", array.shape, name), [])


class ErasureCode(Stateful):
    """Adds `parity` shards to `data` shards, up to 256 in all, so that any `data` of them give back the rest.

    The parity bytes are the same as ISA-L's with its Cauchy matrix.
    """

    data: int
    parity: int
    _native: _core.ErasureCode

    def __init__(self, data: int, parity: int) -> None:
        self._load_stored_state({"data": data, "parity": parity})

    def encode(self, data: Any, *, out: Any = None, device: DeviceLike = None, threads: int = 1) -> Any:
        """From bytes of the shape (data, bytes) to (parity, bytes). A list of `bytes` will do too."""
        encode = self._native.encode
        if isinstance(data, list | tuple):
            data = [np.frombuffer(shard, np.uint8) if isinstance(shard, bytes) else shard for shard in data]
        if not wants_device(device, data, out):
            data, how = host_integers(data, "data", "u8"), on_threads(threads)
            _check_rows(data, "data", self.data)
            shape = (self.parity, data.shape[1])
            return filled(lambda to: encode(data, to, how), out, "u8", shape, [data])
        with Call(device, threads) as call:
            data = call.dense(integers(call, data, "data", "u8"), "data", "u8")
            _check_rows(data, "data", self.data)
            shape = (self.parity, data.shape[1])
            return filled_anywhere(call, lambda x, to: encode(x, to, call.how), out, "u8", shape, [data])

    def recover(self, shards: Any, missing: Iterable[int], *, threads: int = 1) -> Any:
        """Rewrites the shards whose numbers are in `missing`, in place, and returns `shards`.

        That is an array of the shape (data + parity, bytes), or a list with a buffer for each shard.
        """
        if not np.iterable(missing):
            raise TypeError(f"`missing` must be a list of shards' numbers, not {type(missing).__name__}")
        numbers, how = [whole_number(number, "missing") for number in missing], on_threads(threads)
        if is_ready(shards, "u8") and shards.flags.writeable:
            _check_rows(shards, "shards", self.data + self.parity)
            self._native.recover(shards, numbers, how)
            return shards
        with Call() as call:
            if isinstance(shards, list | tuple):
                arrays = [
                    _bytes_in_place(call, each, f"shards[{i}]", i in numbers) for i, each in enumerate(shards)
                ]
                self._native.recover_apart([(address_of(each), each.size) for each in arrays], numbers, how)
            else:
                array = _bytes_in_place(call, shards, "shards", True)
                _check_rows(array, "shards", self.data + self.parity)
                self._native.recover((address_of(array), array.size), numbers, how)
        return shards

    def __repr__(self) -> str:
        return f"ErasureCode({self.data}, {self.parity})"

    def _stored_state(self) -> State:
        return {"data": self._native.data_shards(), "parity": self._native.parity_shards()}

    def _load_stored_state(self, state: State) -> None:
        counts = {name: whole_number(state[name], name) for name in ("data", "parity")}
        self._native = _core.ErasureCode(counts["data"], counts["parity"])
        vars(self).update(counts)
