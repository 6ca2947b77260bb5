"""papr_of_ofdm.py [FIGURE.svg]: how often a block's peak-to-average power ratio passes a level."""

import sys
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from numpy.typing import NDArray

import argand

BLOCKS, SYMBOLS, OVERSAMPLING = 4000, 256, 4
random = np.random.default_rng(1)


def qpsk() -> NDArray[Any]:
    return np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j], np.complex64)[random.integers(0, 4, (BLOCKS, SYMBOLS))]


def ofdm() -> Any:
    return argand.ifft(qpsk(), SYMBOLS * OVERSAMPLING)


def single_carrier(roll_off: float = 0.35) -> NDArray[Any]:
    """With root-raised-cosine pulses."""
    frequency = abs(np.fft.fftfreq(SYMBOLS * OVERSAMPLING, 1 / OVERSAMPLING))
    shape = np.cos(np.pi / 2 * np.clip((frequency - (1 - roll_off) / 2) / roll_off, 0, 1))
    return np.fft.ifft(np.tile(np.fft.fft(qpsk()), OVERSAMPLING) * shape)


figure = Figure(figsize=(6, 3.6), layout="constrained")
axes = figure.subplots(
    subplot_kw={"xlabel": "PAPR of a block (dB)", "ylabel": "Share of blocks above", "yscale": "log"}
)
levels = {}
for name, signal in (("OFDM, 256 carriers", ofdm()), ("Single carrier, roll-off 0.35", single_carrier())):
    papr = np.sort(argand.power_stats(signal, axis=1).papr_db())
    axes.plot(papr, 1 - np.arange(BLOCKS) / BLOCKS, label=name)
    levels[name] = np.quantile(papr, 0.99)
    print(f"{name}: 1% of blocks pass {levels[name]:.1f} dB")
axes.legend()
axes.grid(alpha=0.3)
rcParams["svg.fonttype"] = "none"
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "papr.svg", metadata={"Date": None})

assert 10 < max(levels.values()) < 11
assert min(levels.values()) < 4.5
