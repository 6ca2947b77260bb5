"""The blocks that filter a stream and change its rate."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np

from .. import _channelizer, _convolution, _core, _downconverter, _resampling
from .._arrays import span
from .._checks import whole_number
from ._block import BUFFER, Samples, vectors
from ._stream import StreamBlock, fitting

DeviceLike = _core.Device | str | None
# A `Resampler.with_ratio` counts time in these parts of a sample.
_TICKS = 2**40
# Python's cost grows with the ports, so the buffer has this many samples for each.
_BUFFER_FOR_PORT = 2**14


def _centre(taps: Samples) -> Fraction:
    """That of their energy, to half a tap. It is the delay if they are symmetric."""
    energy = np.abs(taps.astype(np.complex128)) ** 2
    if not 0 < energy.sum() < math.inf:
        return Fraction(0)
    return Fraction(round(2 * np.average(np.arange(len(taps)), weights=energy)), 2)


def _latest(history: Samples, length: int) -> Samples:
    """The end of a history, after zeros if it is too short."""
    return np.concatenate([np.zeros(length, history.dtype), history])[len(history) :]


class _Filter(StreamBlock):
    _processor: Any

    def __init__(self, outputs: Sequence[Any], ratio: Fraction, buffer: int, width: int = 1) -> None:
        super().__init__([np.complex64], outputs, float(ratio), buffer, width)
        self._ratio = ratio
        self._samples = self._items = 0  # So far.
        self._origin = Fraction(0)  # Sample n has the time `_origin + n * _ratio`, counted in items.
        self._delay = self._delay_of(self._processor)

    def set_taps(self, taps: Any) -> None:
        """Changes the filter from the next output on. A longer one sees zeros before the old one's reach."""
        with self._lock:
            processor = self._with_taps(taps)
            if self._samples:
                self._hand_over_to(processor)
            self._processor, self._delay = processor, self._delay_of(processor)

    def taps(self) -> Any:
        return self._processor.taps()

    def delay(self) -> float:
        """In outputs. Tags are delayed by as much."""
        return float(self._delay * self._ratio)

    def _with_taps(self, taps: Any) -> Any:
        """A new processor that differs only in those."""
        raise NotImplementedError

    def _hand_over_to(self, new: Any) -> None:
        """Makes `new` go on with the stream."""
        new.process(np.zeros(1, np.complex64))  # Its history then has the length for complex samples.
        state, stream = new._stored_state(), self._processor._stored_state()["stream"]
        stream["history"] = _latest(stream["history"], len(state["stream"]["history"]))
        new._load_stored_state(state | {"stream": stream})

    def _delay_of(self, processor: Any) -> Fraction:
        """In samples of the input."""
        return _centre(processor.taps())

    def _filter(self, x: Samples, outputs: list[Samples]) -> int | list[Samples]:
        native = self._processor._native
        count: int = native.output_size(len(x))
        if count <= len(outputs[0]) and native.process(x, outputs[0][:count]) is not None:
            return count
        return [self._processor.process(x)]

    def _piece_size(self, available: int, room: int) -> int:
        return fitting(available, room, float(self._ratio))

    def _process(self, inputs: list[Samples], outputs: list[Samples]) -> int | list[Samples]:
        result = self._filter(inputs[0], outputs)
        self._samples += len(inputs[0])
        self._items += result if isinstance(result, int) else len(result[0])
        return result

    def _item_of(self, sample: int) -> int:
        """The one nearest the centre of the sample's response, unless the sample comes too late for it."""
        time = self._origin + (self._samples + sample) * self._ratio - self._items
        return max(math.floor(time + self._delay * self._ratio + Fraction(1, 2)), math.ceil(time))

    def _output_rate(self) -> float | None:
        return None if self._input_rate is None else float(Fraction(self._input_rate) * self._ratio)


class Downconverter(_Filter):
    """`argand.Downconverter` as a block, in place of `freq_xlating_fir_filter_ccf`."""

    _settings = ("frequency", "taps")

    def __init__(
        self,
        frequency: float,
        sample_rate: float,
        decimation: int,
        taps: Any = None,
        *,
        device: DeviceLike = None,
        buffer: int = BUFFER,
    ) -> None:
        processor = _downconverter.Downconverter(frequency, sample_rate, decimation, taps, device=device)
        self._processor, self._device = processor, device
        super().__init__([np.complex64], Fraction(1, processor.decimation()), buffer)

    def set_frequency(self, frequency: float) -> None:
        """Retunes with no jump in phase, and marks the place with a `freq` tag."""
        with self._lock:
            self._processor.set_frequency(frequency)
            self._is_retuned = True

    def frequency(self) -> float:
        return float(self._processor.frequency())

    def _with_taps(self, taps: Any) -> Any:
        old = self._processor
        return _downconverter.Downconverter(
            old.frequency(), old.sample_rate(), old.decimation(), taps, device=self._device
        )

    def _output_frequency(self, port: int) -> float | None:
        return None if self._input_frequency is None else self._input_frequency + self.frequency()

    def _retuning_tags(self, port: int) -> dict[str, float | None]:
        return {"freq": self.frequency(), **super()._retuning_tags(port)}


class Resampler(_Filter):
    """`argand.Resampler` as a block, in place of `rational_resampler_ccf`."""

    _settings = ("taps", "ratio")

    def __init__(
        self, up: int, down: int, taps: Any = None, *, device: DeviceLike = None, buffer: int = BUFFER
    ) -> None:
        self._processor, self._device = _resampling.Resampler(up, down, taps, device=device), device
        self._factors = None if taps is None else (up, down)
        super().__init__([np.complex64], Fraction(int(up), int(down)), buffer)

    @classmethod
    def with_ratio(cls, ratio: float, *, device: DeviceLike = None, buffer: int = BUFFER) -> Self:
        """One that gives `ratio` outputs for each sample, and follows a drifting clock through `set_ratio`."""
        block = cls.__new__(cls)
        block._processor, block._factors = _resampling.Resampler.with_ratio(ratio, device=device), None
        _Filter.__init__(block, [np.complex64], block._exact_ratio(), buffer)
        return block

    def set_ratio(self, ratio: float) -> None:
        """For one from `with_ratio`. It may fall 1% below the first ratio, or 1."""
        with self._lock:
            self._processor.set_ratio(ratio)
            exact = self._exact_ratio()
            # The next item keeps its place among the samples.
            self._origin = self._items - (self._items - self._origin) * exact / self._ratio
            self._ratio = exact
            self._is_retuned = True

    def ratio(self) -> float:
        return float(self._ratio)

    def _retuning_tags(self, port: int) -> dict[str, float | None]:
        return {"rx_rate": self._output_rate()}

    def _exact_ratio(self) -> Fraction:
        return Fraction(_TICKS, self._processor._stored_state()["stream"]["spacing"])

    def _with_taps(self, taps: Any) -> Any:
        if self._factors is None or taps is None:
            raise ValueError("a Resampler can change only from one set of given taps to another")
        return _resampling.Resampler(*self._factors, taps, device=self._device)

    def _delay_of(self, processor: Any) -> Fraction:
        return _centre(processor.taps()) / int(processor.phases())


class Channelizer(_Filter):
    """`argand.Channelizer` as a block, in place of `stream_to_streams` and `pfb_channelizer_ccf`.

    It has one output of vectors, with the channels in an FFT's order. Or `outputs` lists channels, and each of
    those has a port; -1 is the first below 0 Hz.
    """

    _settings = ("taps", "outputs")

    def __init__(
        self,
        channels: int,
        taps: Any = None,
        oversample: int = 1,
        *,
        outputs: Sequence[int] | None = None,
        device: DeviceLike = None,
        buffer: int | None = None,
    ) -> None:
        processor = _channelizer.Channelizer(channels, taps, oversample, device=device)
        self._processor, self._device = processor, device
        self._chosen = None if outputs is None else self._checked(outputs)
        width, ports = processor.channels(), len(self._chosen or ())
        if buffer is None:
            buffer = min(max(BUFFER, ports * _BUFFER_FOR_PORT), 16 * BUFFER)
        types = [np.dtype(np.complex64)] * ports or [vectors(np.complex64, width)]
        super().__init__(types, Fraction(processor.oversample(), width), buffer, width)

    def set_outputs(self, outputs: Sequence[int]) -> None:
        """Gives each port another channel."""
        chosen = self._checked(outputs)
        if self._chosen is None:
            raise ValueError("this Channelizer gives vectors, since it was made with no `outputs`")
        if len(chosen) != len(self._chosen):
            raise ValueError(f"`outputs` must list {len(self._chosen)} channels, one for each port")
        with self._lock:
            self._chosen, self._is_retuned = chosen, True

    def frequencies(self, sample_rate: float = 1, center: float = 0) -> Any:
        """Each channel's centre, for a band of that rate around `center`."""
        return self._processor.frequencies(sample_rate, center)

    def _checked(self, outputs: Sequence[int]) -> list[int]:
        channels = self._processor.channels()
        if not np.iterable(outputs) or len(outputs) == 0:
            raise ValueError("`outputs` must list at least one channel")
        return [whole_number(each, "outputs", -channels, channels - 1) for each in outputs]

    def _with_taps(self, taps: Any) -> Any:
        old = self._processor
        return _channelizer.Channelizer(old.channels(), taps, old.oversample(), device=self._device)

    def _filter(self, x: Samples, outputs: list[Samples]) -> int | list[Samples]:
        if self._chosen is None:
            return super()._filter(x, [outputs[0].reshape(len(outputs[0]), -1)])
        channels = self._processor.process(x)
        return [channels[:, channel] for channel in self._chosen]

    def _output_frequency(self, port: int) -> float | None:
        if self._chosen is None:
            return self._input_frequency
        if self._input_frequency is None or self._input_rate is None:
            return None
        return float(self.frequencies(self._input_rate, self._input_frequency)[self._chosen[port]])


class FftFilter(_Filter):
    """`argand.FftFilter` as a block, in place of `fft_filter_ccf` and `fft_filter_ccc`.

    Unlike either, it holds no outputs back until a block is full.
    """

    _settings = ("taps",)

    def __init__(
        self,
        taps: Any,
        decimation: int = 1,
        *,
        device: DeviceLike = None,
        threads: int = 1,
        buffer: int = BUFFER,
    ) -> None:
        self._processor = _convolution.FftFilter(taps, decimation, device=device, threads=threads)
        self._device, self._threads = device, threads
        super().__init__([np.complex64], Fraction(1, self._processor.decimation()), buffer)

    def _outputs_between(self, start: int, stop: int) -> int:
        decimation = self._ratio.denominator
        return -start // decimation - -stop // decimation

    def _with_taps(self, taps: Any) -> Any:
        decimation = self._processor.decimation()
        return _convolution.FftFilter(taps, decimation, device=self._device, threads=self._threads)

    def _hand_over_to(self, new: Any) -> None:
        sample_type, samples, history = self._processor._native.state()
        length = len(new.taps()) - 1 + samples % new.block_size()
        new._native.restore(sample_type, samples, _latest(history, length))

    def _piece_size(self, available: int, room: int) -> int:
        """It ends with a whole block if it can, since a part of one is filtered twice."""
        size = super()._piece_size(available, room)
        spare: int = (self._samples + size) % self._processor.block_size()
        return size - spare if size > spare else size

    def _filter(self, x: Samples, outputs: list[Samples]) -> int | list[Samples]:
        """The outputs of an unfinished block come from a flush that is undone, and are skipped next time."""
        processor, start, stop = self._processor, self._samples, self._samples + len(x)
        held_before, held = start % processor.block_size(), stop % processor.block_size()
        sent, count = self._outputs_between(start - held_before, start), self._outputs_between(start, stop)
        if held_before == held == 0 and count <= len(outputs[0]):
            processor._native.process("cf32", span(x, "cf32"), span(outputs[0][:count], "cf32"))
            return count
        y = processor.process(x)
        if held:
            state = processor._native.state()
            y = np.concatenate([y, processor.flush()])
            processor._native.restore(*state)
        return [y[sent : sent + count]]
