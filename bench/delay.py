"""delay.py [FILTER]: delay searches, from Python, beside the ways to do them with SciPy in single precision."""

import sys
from functools import partial
from typing import Any

import numpy as np
import scipy
import scipy.fft
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view
from rows import Work, is_wanted, print_rows, rounds_of

import argand

FAMILY, SCIPY, WANTED = "Delay", f"SciPy {scipy.__version__}", "".join(sys.argv[1:])
# SciPy's transforms are fastest a few at a time.
BATCH = 8


def noise(size: int, seed: int) -> Any:
    return np.random.default_rng(seed).standard_normal(2 * size, np.float32).view(np.complex64)


def lags_of(products: Any, max_lag: int) -> Any:
    sums = scipy.fft.ifft(products, overwrite_x=True)
    return np.concatenate([sums[..., sums.shape[-1] - max_lag :], sums[..., : max_lag + 1]], axis=-1)


def by_tones(x: Any, y: Any, max_lag: int, tones: Any) -> Any:
    """For any frequencies. Its tones are made beforehand, and not timed."""
    size = scipy.fft.next_fast_len(len(x) + max_lag)
    spectrum = scipy.fft.fft(x, size)
    rows = []
    for first in range(0, len(tones), BATCH):
        products = scipy.fft.fft(tones[first : first + BATCH] * y, size)
        np.conjugate(products, out=products)
        products *= spectrum
        rows.append(lags_of(products, max_lag))
    return np.concatenate(rows)


def by_rolling(x: Any, y: Any, max_lag: int, bins: Any, size: int) -> Any:
    """For whole bins of a transform of that size."""
    spectrum, rolled = (
        scipy.fft.fft(x, size),
        sliding_window_view(np.tile(scipy.fft.fft(y, size).conj(), 2), size),
    )
    rows = []
    for first in range(0, len(bins), BATCH):
        products = rolled[-bins[first : first + BATCH] % size]
        products *= spectrum
        rows.append(lags_of(products, max_lag))
    return np.concatenate(rows)


def by_lags(x: Any, y: Any, max_lag: int, bins: Any, size: int) -> Any:
    delayed, conjugate = sliding_window_view(np.pad(x, max_lag), len(y)), y.conj()
    starts = range(0, len(delayed), BATCH)
    return np.concatenate(
        [scipy.fft.fft(delayed[k : k + BATCH] * conjugate, size, overwrite_x=True)[:, bins] for k in starts]
    ).T


def compare_ambiguity(samples: int, max_lag: int, count: int, grid: int | None, step: float = 0) -> None:
    """The frequencies are whole bins of a transform of `grid` points, or else `step` apart."""
    case = f"cross_ambiguity, {2 * max_lag + 1} lags, {count} frequencies {'on' if grid else 'off'} bins"
    if not is_wanted(FAMILY, case, WANTED):
        return
    x, y, bins = noise(samples, 1), noise(samples, 2), np.arange(count) - count // 2
    frequencies = bins / grid if grid else bins * step
    ways: dict[str, Work] = {}
    if not grid or grid < samples + max_lag:
        tones = np.stack([np.exp(2j * np.pi * f * np.arange(samples)).astype("c8") for f in frequencies])
        ways["fft and ifft for each frequency"] = partial(by_tones, x, y, max_lag, tones)
    else:
        ways["ifft of a rolled spectrum for each frequency"] = partial(by_rolling, x, y, max_lag, bins, grid)
    if grid and max_lag < count:
        ways["fft for each lag"] = partial(by_lags, x, y, max_lag, bins, grid)
    ours = partial(argand.cross_ambiguity, x, y, max_lag, frequencies)
    for name, way in ways.items():
        assert np.abs(way() - ours()).max() < 2e-5 * samples, name
    print_rows(FAMILY, case, samples, *rounds_of(ours, {(SCIPY, name): way for name, way in ways.items()}, 7))


def compare_delay(samples: int, max_lag: int) -> None:
    case = f"find_delay, {2 * max_lag + 1} lags"
    if not is_wanted(FAMILY, case, WANTED):
        return
    y = noise(samples, 1)
    x = np.roll(y, 17) + noise(samples, 2)

    def whole_samples() -> Any:
        return np.abs(scipy.signal.correlate(x, y)[samples - 1 - max_lag : samples + max_lag]).argmax()

    peers = {(SCIPY, "correlate and argmax, to a whole sample"): whole_samples}
    print_rows(FAMILY, case, samples, *rounds_of(partial(argand.find_delay, x, y, max_lag), peers, 7))


def main() -> None:
    compare_ambiguity(65_000, 256, 129, 2**16)
    compare_ambiguity(100_003, 100, 101, None, 0.71e-5)
    compare_ambiguity(250_000, 2000, 65, 2**18)
    compare_ambiguity(4092, 4091, 41, 2**13)
    compare_ambiguity(4092, 2046, 41, None, 500 / 4.092e6)
    compare_ambiguity(16_000, 32, 1025, 2**14)
    compare_delay(2**20, 1000)
    compare_delay(10_007, 100)


if __name__ == "__main__":
    main()
