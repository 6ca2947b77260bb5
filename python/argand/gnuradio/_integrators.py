"""The blocks that give one vector for many segments of their input."""

from typing import Any

import numpy as np

from .. import _core, _fx
from .._checks import whole_number
from .._expression import evaluate
from .._objects import own_copy
from .._spectrum import Settings, spectrum_frequencies
from .._welch import spectrogram
from ._block import BUFFER, Samples, vectors
from ._stream import StreamBlock, fitting

_MOST_INPUTS = 1024
# GNU Radio holds an item's size in an int.
_MOST_ITEM_BYTES = 2**28


def _segment_count(average: Any) -> int:
    return whole_number(average, "average", 1, 2**40)


class Spectrum(StreamBlock):
    """`argand.spectrogram` as a block: a vector of `size` floats for every `average` segments.

    The bins rise from -rate/2, and a tone of amplitude 1 on a bin reads 1, or 0 with `decibels`.
    """

    _settings = ("average", "window")

    def __init__(
        self,
        size: int,
        overlap: int = 0,
        window: Any = "hann",
        average: int = 1,
        *,
        density: bool = False,
        sample_rate: float = 1,
        max_hold: bool = False,
        decibels: bool = False,
        device: _core.Device | str | None = None,
        threads: int = 1,
        buffer: int = BUFFER,
    ) -> None:
        checked = Settings(size, overlap, window, density, sample_rate, False, None, None).checked()
        self._size, self._overlap, self._hop = checked.size, checked.overlap, checked.size - checked.overlap
        self._average, self._max_hold, self._decibels = _segment_count(average), bool(max_hold), bool(decibels)
        self._options: dict[str, Any] = {
            "density": density,
            "sample_rate": sample_rate,
            "max_hold": max_hold,
            "device": device,
            "threads": threads,
        }
        self._window = self._tried(checked.window)
        ratio = 1 / (self._hop * self._average)
        super().__init__([np.complex64], [vectors(np.float32, self._size)], ratio, buffer, self._size)
        self._waiting: Samples = np.empty(0, np.complex64)  # From the start of the next segment.
        # The unfinished row: its sum or its greatest, and its segments.
        self._row: Samples = np.zeros(self._size)
        self._segments = 0

    def set_average(self, average: int) -> None:
        """The unfinished row ends when it has that many segments, or with the next if it has."""
        with self._lock:
            self._average = _segment_count(average)

    def set_window(self, window: Any) -> None:
        """Takes effect with the next segment."""
        with self._lock:
            self._window = self._tried(window)

    def frequencies(self) -> Samples:
        """Those of the bins."""
        return spectrum_frequencies(self._size, self._options["sample_rate"])

    def _tried(self, window: Any) -> Any:
        """Raises now whatever the flowgraph's thread would."""
        spectrogram(np.zeros(self._size, np.complex64), self._size, 0, window, **self._options)
        return window if isinstance(window, str) else np.array(window)

    def _segments_left(self) -> int:
        return max(1, self._average - self._segments)

    def _piece_size(self, available: int, room: int) -> int:
        return fitting(available, room, 1 / (self._hop * self._average))

    def _item_of(self, sample: int) -> int:
        """The row of the last segment that starts at or before it."""
        beyond = (len(self._waiting) + sample) // self._hop - self._segments_left()
        return 0 if beyond < 0 else 1 + beyond // self._average

    def _process(self, inputs: list[Samples], outputs: list[Samples]) -> list[Samples]:
        x = np.concatenate([self._waiting, inputs[0]]) if len(self._waiting) else inputs[0]
        finished = [np.empty((0, self._size), np.float32)]
        while (segments := (len(x) - self._overlap) // self._hop) > 0:
            if self._segments == 0 and segments >= self._average:
                taken = segments - segments % self._average
                finished.append(self._rows(x, taken, self._average))
            else:
                taken = min(segments, self._segments_left())
                finished += self._add_to_row(self._rows(x, taken, taken)[0], taken)
            x = x[taken * self._hop :]
        self._waiting = x.copy()
        rows = finished[1] if len(finished) == 2 else np.concatenate(finished)
        return [evaluate("10 * log10(p)", p=rows) if self._decibels and len(rows) else rows]

    def _rows(self, x: Samples, segments: int, average: int) -> Any:
        used = x[: segments * self._hop + self._overlap]
        return spectrogram(used, self._size, self._overlap, self._window, average, **self._options)

    def _add_to_row(self, power: Samples, segments: int) -> list[Samples]:
        """Returns the row if that finishes it."""
        self._row = (
            np.maximum(self._row, power) if self._max_hold else self._row + segments * power.astype("f8")
        )
        self._segments += segments
        if self._segments < self._average:
            return []
        row = self._row if self._max_hold else self._row / self._segments
        self._row, self._segments = np.zeros(self._size), 0
        return [row.astype(np.float32)[np.newaxis]]


class FxCorrelator(StreamBlock):
    """`argand.FxCorrelator` as a block, with a port for each of its `inputs`.

    For every `average` segments it gives a vector of their mean cross-powers, as (channel, input, input), or
    with `triangle` as each channel's lower triangle by rows.
    """

    _settings = ("average", "delays", "delay_rates", "gains", "carrier")

    def __init__(
        self,
        channels: int,
        window: Any = "hann",
        *,
        inputs: int = 2,
        average: int = 1,
        triangle: bool = False,
        taps: Any = None,
        delays: Any = None,
        delay_rates: Any = None,
        gains: Any = None,
        carrier: float = 0,
        device: _core.Device | str | None = None,
        threads: int = 1,
        buffer: int = BUFFER,
    ) -> None:
        self._inputs = whole_number(inputs, "inputs", 1, _MOST_INPUTS)
        self._channels = whole_number(channels, "channels", 1)
        self._average, self._triangle = _segment_count(average), bool(triangle)
        width = self._channels * self._inputs * (self._inputs + 1 if triangle else 2 * self._inputs) // 2
        if 8 * width > _MOST_ITEM_BYTES:
            raise ValueError(
                f"`channels` and `inputs` give vectors of {8 * width} bytes, and the most is 2**28"
            )
        self._options: dict[str, Any] = {
            "window": window,
            "taps": taps,
            "delays": delays,
            "delay_rates": delay_rates,
            "gains": gains,
            "carrier": carrier,
            "device": device,
            "threads": threads,
        }
        self._samples = self._first_segment = 0  # The stream's so far, and the unfinished integration's.
        self._correlator = self._started(self._options)
        self._has_new_options = False
        ratio = 1 / (self._channels * self._average)
        super().__init__([np.complex64] * self._inputs, [vectors(np.complex64, width)], ratio, buffer, width)

    def set_average(self, average: int) -> None:
        """The unfinished integration ends when it has that many segments, or with the next if it has."""
        with self._lock:
            self._average = _segment_count(average)

    # These four take effect when an integration starts.

    def set_delays(self, delays: Any) -> None:
        self._change("delays", delays)

    def set_delay_rates(self, delay_rates: Any) -> None:
        self._change("delay_rates", delay_rates)

    def set_gains(self, gains: Any) -> None:
        self._change("gains", gains)

    def set_carrier(self, carrier: float) -> None:
        self._change("carrier", carrier)

    def frequencies(self, sample_rate: float = 1, center: float = 0) -> Samples:
        """Each channel's centre."""
        return self._correlator.frequencies(sample_rate, center)

    def _change(self, name: str, value: Any) -> None:
        with self._lock:
            options = self._options | {name: own_copy(value)}
            correlator = self._started(options)
            self._options = options
            if self._samples == 0:
                self._correlator = correlator
            else:
                self._has_new_options = True

    def _started(self, options: dict[str, Any]) -> _fx.FxCorrelator:
        correlator = _fx.FxCorrelator(
            self._channels, first_time=self._samples, first_segment=self._first_segment, **options
        )
        correlator.add(np.empty((0, self._inputs), np.complex64))
        return correlator

    def _segments_left(self) -> int:
        return max(1, self._average - self._correlator.segments())

    def _piece_size(self, available: int, room: int) -> int:
        return fitting(available, room, 1 / (self._channels * self._average))

    def _item_of(self, sample: int) -> int:
        """The integration that has its time, before any delay."""
        end = self._first_segment + self._correlator.segments() + self._segments_left()
        beyond = (self._samples + sample) // self._channels - end
        return 0 if beyond < 0 else 1 + beyond // self._average

    def _process(self, inputs: list[Samples], outputs: list[Samples]) -> int | list[Samples]:
        x, finished = np.stack(inputs, axis=-1), []
        while (needed := self._correlator.until_segments(self._segments_left())) <= len(x):
            self._add(x[:needed])
            finished.append(self._finish_integration())
            x = x[needed:]
        self._add(x)
        return [np.array(finished)] if finished else 0

    def _add(self, x: Samples) -> None:
        self._correlator.add(x)
        self._samples += len(x)

    def _finish_integration(self) -> Samples:
        correlator = self._correlator
        sums, counts = correlator.result(triangle=self._triangle), correlator.counts(triangle=self._triangle)
        self._first_segment += correlator.segments()
        correlator.clear()
        if self._has_new_options:
            self._correlator, self._has_new_options = self._started(self._options), False
        return np.ravel(sums / np.maximum(counts, 1))
