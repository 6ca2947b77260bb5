"""find_sources.py ANTENNA...: each antenna's delay, and then two sources' directions by MUSIC.

The antennas lie in a line, half a wavelength apart. make_array.py simulates their recordings.
"""

import sys

import numpy as np

import argand


def find_sources(files: list[str], sources: int = 2) -> tuple[list[float], list[float]]:
    """The delays in samples, and the directions in degrees from broadside."""
    x = np.stack([argand.open(name)[:].ravel() for name in files], axis=-1)
    delays = [argand.find_delay(x[:, i], x[:, 0], max_lag=100).delay for i in range(len(files))]
    visibilities = argand.fx_correlate(x, 64, delays=delays)

    # In each channel, the weakest eigenvectors hold only noise, and are at right angles to every source.
    noise = argand.eigh(visibilities)[1][..., :-sources]
    degrees = np.arange(-90, 90, 0.05)
    steering = np.exp(-1j * np.pi * np.outer(np.sin(np.radians(degrees)), np.arange(len(files))))
    leak = (np.abs(steering.conj() @ noise) ** 2).sum(axis=(0, 2))
    dips = 1 + np.flatnonzero((leak[1:-1] < leak[:-2]) & (leak[1:-1] <= leak[2:]))
    return delays, sorted(degrees[dips[np.argsort(leak[dips])[:sources]]])


if __name__ == "__main__":
    delays, directions = find_sources(sys.argv[1:])
    print("Delays in samples:", *(f"{delay:.2f}" for delay in delays))
    print("Directions in degrees:", *(f"{direction:.2f}" for direction in directions))
