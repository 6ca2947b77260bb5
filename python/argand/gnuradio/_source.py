"""The block that plays a recording."""

import bisect
import math
import os
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from .. import _core, _recording
from .._checks import whole_number
from .._recording_notes import Annotation, Capture
from ._block import BUFFER, Block, Samples, vectors

_WORK_DONE = -1


def _time_tag(start: np.datetime64, later_by: float) -> Any:
    """Whole seconds since 1970 and their fraction, as a receiver's `rx_time` has them."""
    seconds, nanoseconds = divmod(int(start.astype("datetime64[ns]").astype(np.int64)), 10**9)
    carried, fraction = divmod(nanoseconds / 1e9 + later_by % 1, 1)
    whole = seconds + math.floor(later_by) + int(carried)
    return pmt.make_tuple(pmt.from_uint64(whole), pmt.from_double(fraction)) if whole >= 0 else None


def _annotation_tag(annotation: Annotation) -> Any:
    fields = annotation._asdict()
    del fields["start"], fields["sigmf_fields"]
    return pmt.to_pmt({name: value for name, value in fields.items() if value not in (None, "")})


class RecordingSource(Block):
    """Plays whatever `argand.open` opens, with that function's options, as fast as the flowgraph takes it.

    Each input has a port, of which the later ones may be left unconnected. Items are complex, or floats for
    real samples, and vectors if the recording has several channels. It plays `samples` times from `start`, or
    all that there are. If the file can't be read on, the stream ends, and `error` holds the cause.
    """

    _settings = ("position", "repeat")

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        repeat: bool = False,
        start: int = 0,
        samples: int | None = None,
        buffer: int = BUFFER,
        **options: Any,
    ) -> None:
        recording = _recording.open(path, **options)
        self._start = whole_number(start, "start", 0, len(recording))
        length = len(recording) if samples is None else whole_number(samples, "samples")
        self._end = min(len(recording), self._start + length)
        item = vectors(np.complex64 if recording.dtype.kind == "c" else np.float32, recording.channels)
        ports = gr.py_io_signature(1, recording.inputs, [item])
        super().__init__([], ports, 1, buffer, recording.channels * recording.inputs)
        self.recording = recording
        self.error: _core.ReadError | None = None
        self._repeat, self._position, self._has_jumped = bool(repeat), self._start, True
        self._captures = sorted(recording.captures, key=_start_of)
        if not self._captures or self._captures[0].start > 0:
            self._captures.insert(0, Capture(0, recording.frequency, recording.start_time, {}))
        self._annotations = sorted(recording.annotations, key=_start_of)

    def set_position(self, position: int) -> None:
        """Goes on from that time of the recording."""
        with self._lock:
            self._position = whole_number(position, "position", self._start, self._end)
            self._has_jumped = True

    def set_repeat(self, repeat: bool) -> None:
        self._repeat = bool(repeat)

    def position(self) -> int:
        """The next time that it will read."""
        return self._position

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return []

    def general_work(self, inputs: list[Samples], outputs: list[Samples]) -> int:
        with self._lock:
            if self._position == self._end and self._repeat:
                self.set_position(self._start)
            times = range(self._position, min(self._end, self._position + len(outputs[0])))
            if not times:
                return _WORK_DONE
            try:
                self._read(times, [output[: len(times)] for output in outputs])
            except _core.ReadError as error:
                self.error = error
                self._log_error(str(error))
                return _WORK_DONE
            self._add_tags(times, len(outputs))
            self._position, self._has_jumped = times.stop, False
            return len(times)

    def _read(self, times: range, outputs: list[Samples]) -> None:
        recording = self.recording
        if recording.inputs == 1 and recording.dtype == outputs[0].dtype:
            recording.read(times.start, times.stop, out=outputs[0].reshape(len(times), *recording.shape[1:]))
            return
        samples = recording.read(times.start, times.stop).reshape(*outputs[0].shape, recording.inputs)
        for port, output in enumerate(outputs):
            output[...] = samples[..., port]

    def _add_tags(self, times: range, ports: int) -> None:
        first = times.start
        captured = [each.start for each in _starting_in(self._captures, times)]
        tags = [
            (time, key, value)
            for time in sorted({first, *captured} if self._has_jumped else set(captured))
            for key, value in self._tuning_at(time).items()
        ]
        tags += [
            (each.start, "annotation", _annotation_tag(each)) for each in _starting_in(self._annotations, times)
        ]
        for port in range(ports):
            for time, key, value in tags:
                offset = self.nitems_written(port) + time - first
                self.add_item_tag(port, offset, pmt.intern(key), value, self.alias_pmt())

    def _tuning_at(self, time: int) -> dict[str, Any]:
        """The tags that a receiver gives when it starts or is retuned, as far as the recording says."""
        rate = self.recording.sample_rate
        capture = self._captures[bisect.bisect_right(self._captures, time, key=_start_of) - 1]
        numbers = {"rx_rate": rate, "rx_freq": capture.frequency}
        tags = {key: pmt.from_double(value) for key, value in numbers.items() if value is not None}
        if capture.start_time is not None and (rate or time == capture.start):
            stamp = _time_tag(capture.start_time, (time - capture.start) / (rate or 1))
            if stamp is not None:
                tags["rx_time"] = stamp
        return tags


def _start_of(note: Capture | Annotation) -> int:
    return note.start


def _starting_in(notes: list[Any], times: range) -> list[Any]:
    first, last = (bisect.bisect_left(notes, time, key=_start_of) for time in (times.start, times.stop))
    return notes[first:last]
