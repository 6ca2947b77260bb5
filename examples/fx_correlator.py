"""fx_correlator.py [FIGURE.svg]: the delay between two receivers, from the slope of their phase."""

import sys

import numpy as np
import scipy.fft
from matplotlib import rcParams
from matplotlib.figure import Figure

import argand

CHANNELS, TIMES, DELAY = 128, 4096, 7.3
random = np.random.default_rng(1)

# One faint source reaches the second receiver DELAY samples later, and each receiver adds noise of its own.
source, *noise = random.standard_normal((3, TIMES * CHANNELS, 2)).view(complex)[..., 0]
delayed = scipy.fft.ifft(scipy.fft.fft(source) * np.exp(-2j * np.pi * scipy.fft.fftfreq(len(source)) * DELAY))
received = np.stack([0.5 * source + noise[0], 0.5 * delayed + noise[1]], axis=-1).astype(np.complex64)

# F splits each receiver into channels, and X sums the products in each channel.
visibility = argand.fx_correlate(received, CHANNELS)[:, 0, 1]

frequency = scipy.fft.fftshift(scipy.fft.fftfreq(CHANNELS))
slope, offset = np.polyfit(frequency[4:-4], np.unwrap(np.angle(visibility[4:-4])), 1)
print(f"The delay is {slope / (2 * np.pi):.3f} samples, and was made {DELAY}.")

figure = Figure(figsize=(6, 3.6), layout="constrained")
axes = figure.subplots(
    subplot_kw={"xlabel": "Frequency (cycles per sample)", "ylabel": "Phase (rad)", "ylim": (-3.4, 4.4)}
)
axes.plot(
    frequency,
    np.angle(np.exp(1j * (slope * frequency + offset))),
    alpha=0.4,
    label=f"Fit: {slope / (2 * np.pi):.2f} samples",
)
axes.plot(frequency, np.angle(visibility), ".", label="Measured")
axes.legend(ncols=2, loc="upper center")
rcParams["svg.fonttype"] = "none"
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "fx.svg", metadata={"Date": None})

assert abs(slope / (2 * np.pi) - DELAY) < 0.02
