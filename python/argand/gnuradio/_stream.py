"""The work of a block that has inputs: it cuts the stream to fit the buffers, and carries the tags across."""

import math
import time
from collections.abc import Sequence
from typing import Any

import pmt

from ._block import Block, Samples

# With less than this share of a full piece to work on, a block waits once for more. The wait doubles for as
# long as that isn't enough, so a slow live stream takes few calls.
_SMALL_SHARE = 1 / 8
_SHORTEST_WAIT, _LONGEST_WAIT = 0.0005, 0.004
_RATE, _FREQUENCY = pmt.intern("rx_rate"), pmt.intern("rx_freq")


class StreamBlock(Block):
    def __init__(self, inputs: Sequence[Any], outputs: Any, ratio: float, buffer: int, width: int = 1) -> None:
        super().__init__(inputs, outputs, ratio, buffer, width)
        self._most_room = 0  # Less than the buffer's, if the flowgraph has a `max_noutput_items`.
        self._wait, self._has_waited = _SHORTEST_WAIT, False
        self._unsent: list[Samples] = []  # For each output, what it had no room for.
        # From the last `rx_rate` and `rx_freq` tags.
        self._input_rate: float | None = None
        self._input_frequency: float | None = None
        self._is_retuned = False

    def _piece_size(self, available: int, room: int) -> int:
        """How many of the samples to take, at least 1, so that their outputs about fit."""
        raise NotImplementedError

    def _process(self, inputs: list[Samples], outputs: list[Samples]) -> int | list[Samples]:
        """Takes all of the samples. It writes the items and counts them, or returns them for each output."""
        raise NotImplementedError

    def _item_of(self, sample: int) -> int:
        """The item that a sample's tags belong to. Both count from the next one."""
        raise NotImplementedError

    def _output_rate(self) -> float | None:
        return self._input_rate

    def _output_frequency(self, port: int) -> float | None:
        return self._input_frequency

    def _retuning_tags(self, port: int) -> dict[str, float | None]:
        """Those for the first sample after `_is_retuned` is set. None leaves a tag out."""
        return {"rx_freq": self._output_frequency(port)}

    def start(self) -> bool:
        self._most_room = 0
        return super().start()

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [0 if self._unsent else 1] * ninputs

    def general_work(self, inputs: list[Samples], outputs: list[Samples]) -> int:
        if self._unsent:
            return self._send(self._unsent, outputs)
        with self._lock:
            self._most_room = max(self._most_room, len(outputs[0]))
            size = self._piece_size(min(map(len, inputs)), len(outputs[0]))
            is_small = size < _SMALL_SHARE * self._piece_size(self._buffer, self._most_room)
            if self._has_waited or not is_small:
                self._wait = min(2 * self._wait, _LONGEST_WAIT) if is_small else _SHORTEST_WAIT
                self._has_waited = False
                self._carry_tags(size, len(inputs), len(outputs))
                result = self._process([samples[:size] for samples in inputs], outputs)
                self.consume_each(size)
                return result if isinstance(result, int) else self._send(result, outputs)
        self._has_waited = True
        time.sleep(self._wait)
        return 0

    def _send(self, items: list[Samples], outputs: list[Samples]) -> int:
        count = min(len(items[0]), len(outputs[0]))
        for output, each in zip(outputs, items, strict=True):
            output[:count] = each[:count].reshape(count, *output.shape[1:])
        self._unsent = [each[count:] for each in items] if count < len(items[0]) else []
        return count

    def _carry_tags(self, size: int, inputs: int, outputs: int) -> None:
        written = self.nitems_written(0)
        if self._is_retuned:
            self._is_retuned = False
            for port in range(outputs):
                for key, value in self._retuning_tags(port).items():
                    self._add_number(port, written + self._item_of(0), pmt.intern(key), value, self.alias_pmt())
        for sample, tag in self._tags_in(size, inputs):
            offset, number = written + self._item_of(sample), _number_in(tag.value)
            if number is not None and pmt.eq(tag.key, _RATE) and number > 0:
                self._input_rate = number
                for port in range(outputs):
                    self._add_number(port, offset, tag.key, self._output_rate(), tag.srcid)
            elif number is not None and pmt.eq(tag.key, _FREQUENCY):
                self._input_frequency = number
                for port in range(outputs):
                    self._add_number(port, offset, tag.key, self._output_frequency(port), tag.srcid)
            else:
                for port in range(outputs):
                    self.add_item_tag(port, offset, tag.key, tag.value, tag.srcid)

    def _tags_in(self, size: int, inputs: int) -> list[tuple[int, Any]]:
        """Each with its sample, in order. A sample's rate is first, since channels' frequencies need it."""
        tags = []
        for port in range(inputs):
            first = self.nitems_read(port)
            tags += [(tag.offset - first, tag) for tag in self.get_tags_in_range(port, first, first + size)]
        return sorted(tags, key=lambda each: (each[0], not pmt.eq(each[1].key, _RATE)))

    def _add_number(self, port: int, offset: int, key: Any, value: float | None, source: Any) -> None:
        if value is not None:
            self.add_item_tag(port, offset, key, pmt.from_double(value), source)


def _number_in(value: Any) -> float | None:
    if (pmt.is_real(value) or pmt.is_integer(value)) and math.isfinite(number := pmt.to_double(value)):
        return float(number)
    return None


def fitting(available: int, room: int, ratio: float) -> int:
    """How many of the samples give at most `room` items."""
    return max(1, min(available, math.floor(room / ratio)))
