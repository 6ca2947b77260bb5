"""A lazy FX correlation. Each task sums a run of segments, from whichever chunks those reach into."""

from bisect import bisect_right
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dask_graphs import check_before_computing, da, dask, tree
from ._fx import FxCorrelator

Options = dict[str, Any]


def _summed(
    options: Options, packing: str | None, first_time: int, first_segment: int, x: NDArray[Any], flags: Any
) -> FxCorrelator:
    correlator = FxCorrelator(**options, first_time=first_time, first_segment=first_segment)
    correlator.add(x, flags=flags, format=packing)
    return correlator


def _on_cpu(options: Options) -> FxCorrelator:
    return FxCorrelator(**{name: value for name, value in options.items() if name != "device"})


def _merged(options: Options, *parts: FxCorrelator) -> FxCorrelator:
    """Into a new one, since a task may run again on the same inputs."""
    total = _on_cpu(options)
    for part in parts:
        total.merge(part)
    return total


def lazy_fx(x: Any, flags: Any, packing: str | None, triangle: bool, options: Options) -> Any:
    check_before_computing(x, options["device"], options["threads"])
    # A wrong type or option is refused now, and not on a worker.
    begun = _on_cpu(options)
    begun.add(np.zeros((0, *x.shape[1:]), x.dtype), format=packing)
    if flags is not None and (flags := da.asarray(flags)).shape[:1] != x.shape[:1]:
        raise ValueError(f"`flags` must have the {x.shape[0]} times of `x`, but has the shape {flags.shape}")
    counts = range(1, 2**50)
    edges = sorted(
        {0, *(bisect_right(counts, end, key=begun.until_segments) for end in accumulate(x.chunks[0]) if end)}
    )
    if len(edges) == 1:
        raise ValueError(f"`x` needs {begun.until_segments(1) - x.shape[0]} more times to fill a segment")

    arguments = begun._arguments
    size, length = arguments["channels"], arguments["channels"] + len(arguments["taps"])
    delays, rates = (values if values.size else 0 for values in (arguments["delays"], arguments["delay_rates"]))
    task, parts = dask.delayed(partial(_summed, options, packing), pure=True), []
    for first, end in pairwise(edges):
        earliest = first * size + np.min(delays + rates * first * size) - length * np.max(np.abs(rates)) - 1
        place = slice(max(0, int(earliest)), begun.until_segments(end))
        parts.append(task(place.start, first, x[place], None if flags is None else flags[place]))
    total = dask.delayed(FxCorrelator.result, pure=True)(
        tree(parts, partial(_merged, options)), triangle=triangle
    )
    channels, inputs = len(begun.frequencies()), x.shape[1]
    shape = (channels, inputs * (inputs + 1) // 2) if triangle else (channels, inputs, inputs)
    return da.from_delayed(total, shape, np.complex128)
