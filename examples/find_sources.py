"""find_sources.py ANTENNA...: each antenna's delay, and then two sources' directions by MUSIC.

The antennas lie in a line, half a wavelength apart. make_array.py simulates their recordings.
"""

import sys

import numpy as np

import argand


def directions_of(noise: np.ndarray, sources: int) -> list[float]:
    """In degrees from broadside: those most nearly at right angles to every channel's noise eigenvectors."""
    degrees = np.arange(-90, 90, 0.05)
    steering = np.exp(-1j * np.pi * np.outer(np.sin(np.radians(degrees)), np.arange(noise.shape[1])))
    projector = np.einsum("cik,cjk->ij", noise, noise.conj())
    leak = (steering.conj() @ projector * steering).sum(axis=1).real
    dips = 1 + np.flatnonzero((leak[1:-1] < leak[:-2]) & (leak[1:-1] <= leak[2:]))
    return sorted(degrees[dips[np.argsort(leak[dips])[:sources]]])


def find_sources(files: list[str], sources: int = 2) -> tuple[list[float], list[float]]:
    antennas = [argand.open(name)[:] for name in files]
    delays = [argand.find_delay(x, antennas[0], max_lag=100).delay for x in antennas]
    visibilities = argand.fx_correlate(np.stack(antennas, axis=-1), 64, delays=delays)
    return delays, directions_of(argand.eigh(visibilities).eigenvectors[..., :-sources], sources)


if __name__ == "__main__":
    delays, directions = find_sources(sys.argv[1:])
    print("Delays in samples:", *(f"{delay:.2f}" for delay in delays))
    print("Directions in degrees:", *(f"{direction:.2f}" for direction in directions))
