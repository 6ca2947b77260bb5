"""The FX correlator, used once."""

from typing import Any

from ._arrays import Call, is_dask
from ._fx import DeviceLike, FxCorrelator


def fx_correlate(
    x: Any,
    channels: int,
    window: Any = "hann",
    *,
    taps: Any = None,
    delays: Any = None,
    delay_rates: Any = None,
    gains: Any = None,
    carrier: float = 0,
    flags: Any = None,
    format: str | None = None,
    triangle: bool = False,
    device: DeviceLike = None,
    threads: int = 1,
) -> Any:
    """From voltages, as (time, input), to complex128 cross-powers, as (channel, input, input).

        R[c, i, j] = sum over whole segments of X[c, i] * conj(X[c, j])

    X is a segment's unscaled transform, with the channels in `power_spectrum`'s order. `FxCorrelator` explains
    the options. A Dask array gives a lazy one.
    """
    options = {
        "window": window,
        "taps": taps,
        "delays": delays,
        "delay_rates": delay_rates,
        "gains": gains,
        "carrier": carrier,
        "threads": threads,
    }
    if is_dask(x):
        from ._dask_fx import lazy_fx

        return lazy_fx(x, flags, format, triangle, {"channels": channels, "device": device, **options})
    with Call(device, threads) as call:
        samples = call.array(x, "x")
        correlator = FxCorrelator(channels, device=call.device, **options)
        correlator.add(samples if call.has_device_arrays else x, flags=flags, format=format)
    if correlator.segments() == 0:
        raise ValueError(f"`x` needs {correlator.until_segments(1) or 1} more times to fill a segment")
    return correlator.result(triangle=triangle)
