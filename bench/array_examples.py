"""The examples that measure and correlate, each beside the same job in NumPy and SciPy."""

import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import baseband
import numpy as np
import scipy
import scipy.fft
from astropy import units
from fx import by_matmul
from rows import Work, print_rows, rounds_of

import argand

FAMILY = "Whole examples"
NUMPY, SCIPY = f"NumPy {np.__version__}", f"SciPy {scipy.__version__}"


def example(name: str) -> dict[str, Any]:
    return runpy.run_path(str(Path(__file__).parents[1] / f"examples/{name}.py"))


def compare(case: str, size: int, ours: Work, peer: str, theirs: Work, tolerance: float = 0) -> None:
    if np.abs(np.subtract(ours(), theirs())).max() > tolerance:
        sys.exit(f"The two programs disagree: {case}")
    print_rows(FAMILY, case, size, *rounds_of(ours, {(peer, "the same program"): theirs}, 3))


def compare_glonass(case: str) -> None:
    glonass = example("acquire_glonass")
    x = glonass["simulated"]([glonass["Satellite"](-4, 2250, 1234, 0.15)])
    compare(
        case,
        len(x),
        lambda: glonass["acquire"](x, glonass["ARGAND"]),
        SCIPY,
        lambda: glonass["acquire"](x, glonass["SCIPY"]),
        0.01,
    )


def compare_papr(case: str) -> None:
    symbols = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j], "c8")[
        np.random.default_rng(1).integers(0, 4, (4000, 256))
    ]

    def in_scipy() -> Any:
        power = np.square(np.abs(scipy.fft.ifft(symbols, 1024)))
        return 10 * np.log10(power.max(axis=1) / power.mean(axis=1))

    compare(
        case,
        4000 * 1024,
        lambda: argand.power_stats(argand.ifft(symbols, 1024), axis=1).papr_db(),
        SCIPY,
        in_scipy,
        1e-3,
    )


def compare_direction(case: str) -> None:
    """find_direction.cpp's work, from Python."""
    x = np.random.default_rng(1).integers(-60, 60, (20_000, 16, 2), "i1")
    x[:, 1:] += x[:, :1] // 4
    steering = np.exp(
        1j * np.pi * np.outer(np.sin(np.radians(np.arange(-900, 901) / 10)), np.arange(16))
    ).astype("c8")

    def ours() -> Any:
        weighted = argand.matrix_multiply(steering.conj(), argand.correlate(x, dtype="c8"))
        return argand.dot(weighted, steering, axis=1).real.argmax()

    def in_numpy() -> Any:
        samples = x.astype("f4").view("c8")[..., 0]
        return np.einsum("di,di->d", steering.conj() @ (samples.T @ samples.conj()), steering).real.argmax()

    compare(case, len(x), ours, NUMPY, in_numpy)


def sources_in_scipy(files: list[str]) -> list[float]:
    """Delays come from a parabola through the correlation's peak, which is cruder than find_delay."""
    columns = []
    for name in files:
        with baseband.open(name, "rs", sample_rate=4 * units.MHz) as recording:
            columns.append(recording.read())
    size = scipy.fft.next_fast_len(len(columns[0]) + 100)
    reference, delays = scipy.fft.fft(columns[0], size).conj(), []
    for column in columns:
        near = np.abs(scipy.fft.ifft(scipy.fft.fft(column, size) * reference)[np.arange(-100, 101)])
        before, peak, after = near[near.argmax() - 1 :][:3]
        delays.append(near.argmax() - 100 + (after - before) / (4 * peak - 2 * before - 2 * after))
    x = np.stack(
        [np.roll(column, -round(delay)) for column, delay in zip(columns, delays, strict=True)], axis=-1
    )
    slopes = np.exp(2j * np.pi * np.outer(np.arange(-32, 32) / 64, delays - np.round(delays)))
    sums = by_matmul(x, argand.window_weights("hann", 64)) * slopes[:, :, None] * slopes[:, None].conj()
    return list(example("find_sources")["directions_of"](np.linalg.eigh(sums)[1][..., :-2], 2))


def compare_sources(case: str) -> None:
    array, find_sources = example("make_array"), example("find_sources")["find_sources"]
    with tempfile.TemporaryDirectory() as folder:
        array["write_array"](Path(folder))
        files = sorted(map(str, Path(folder).iterdir()))
        compare(
            case, array["TIMES"], lambda: find_sources(files)[1], SCIPY, lambda: sources_in_scipy(files), 0.3
        )


CASES = {
    "GLONASS search": compare_glonass,
    "PAPR of OFDM": compare_papr,
    "One direction": compare_direction,
    "Two sources": compare_sources,
}
