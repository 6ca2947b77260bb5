"""fx.py FILTER: the FX correlator from Python, beside the same job in SciPy and NumPy."""

import sys
from functools import partial
from typing import Any

import numpy as np
import scipy
import scipy.fft
import scipy.linalg.blas
from rows import is_wanted, print_rows, rounds_of

import argand

FAMILY = "FX correlator"


def spectra_of(x: Any, window: Any) -> Any:
    """As (channel, segment, input)."""
    segments = x.reshape(-1, len(window), x.shape[1]) * window[:, None]
    return scipy.fft.fft(segments, axis=1, overwrite_x=True).transpose(1, 0, 2)


def by_matmul(x: Any, window: Any) -> Any:
    spectra = spectra_of(x, window)
    return scipy.fft.fftshift(spectra.transpose(0, 2, 1) @ spectra.conj(), axes=0)


def by_einsum(x: Any, window: Any) -> Any:
    spectra = spectra_of(x, window)
    return scipy.fft.fftshift(np.einsum("csi,csj->cij", spectra, spectra.conj()), axes=0)


def by_cherk(x: Any, window: Any) -> Any:
    """Only the upper triangles."""
    spectra = np.ascontiguousarray(spectra_of(x, window))
    return scipy.fft.fftshift([scipy.linalg.blas.cherk(1, channel.T) for channel in spectra], axes=0)


def compare(inputs: int, size: int, segments: int) -> None:
    case = f"{inputs} inputs, {size} channels"
    if not is_wanted(FAMILY, case, sys.argv[1]):
        return
    x = np.random.default_rng(1).standard_normal((segments * size, inputs, 2), "f4").view("c8")[..., 0]
    window, sums = argand.window_weights("hann", size), argand.fx_correlate(x, size)
    ways = (by_matmul, by_cherk, by_einsum) if inputs <= 2 else (by_matmul, by_cherk)
    if any(np.abs(np.triu(way(x, window) - sums)).max() > 1e-4 * np.abs(sums).max() for way in ways):
        sys.exit("The FX correlators disagree")
    peers = {
        (f"SciPy {scipy.__version__}", f"fft and {way.__name__[3:]}"): partial(way, x, window) for way in ways
    }
    print_rows(FAMILY, case, len(x), *rounds_of(lambda: argand.fx_correlate(x, size), peers, 5))


if __name__ == "__main__":
    for shape in ((2, 1024, 2048), (16, 1024, 512), (16, 1000, 511), (64, 256, 1024)):
        compare(*shape)
