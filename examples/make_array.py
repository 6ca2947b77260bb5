"""make_array.py FOLDER: simulates eight antennas in a line that see two sources, as 2-bit VDIF files."""

import struct
import sys
from pathlib import Path

import numpy as np
import scipy.fft

RATE, CARRIER, TIMES, TIMES_IN_FRAME = 4e6, 1420e6, 1_000_000, 4000
DIRECTIONS, AMPLITUDES = (-21.0, 34.0), (0.6, 0.4)  # In degrees from broadside, and of the receivers' noise.
# Each receiver's own lateness after its mixer, in samples.
DELAYS = (0.0, 12.3, -7.6, 41.5, 3.2, -25.9, 18.0, -0.4)


def vdif(voltages: np.ndarray) -> bytes:
    """Frames of one thread, from the start of 2020."""
    parts = voltages.view(float)
    codes = np.digitize(parts / parts.std(), [-0.98, 0, 0.98]).reshape(-1, TIMES_IN_FRAME // 2, 4)
    payloads = (codes << [0, 2, 4, 6]).sum(axis=-1).astype("u1")
    complex_of_2_bits = 1 << 31 | 1 << 26
    return b"".join(
        struct.pack("<4I16x", 0, 40 << 24 | number, (32 + len(payload)) // 8, complex_of_2_bits)
        + payload.tobytes()
        for number, payload in enumerate(payloads)
    )


def write_array(folder: Path) -> None:
    random = np.random.default_rng(1)
    frequency = scipy.fft.fftfreq(TIMES, 1 / RATE)
    sources = random.standard_normal((2, TIMES, 2)).view(complex)[..., 0]
    for antenna, delay in enumerate(DELAYS):
        spectrum = random.standard_normal((TIMES, 2)).view(complex)[..., 0]
        for source, direction, amplitude in zip(sources, DIRECTIONS, AMPLITUDES, strict=True):
            # The antennas are half a wavelength apart.
            seconds_late = antenna * np.sin(np.radians(direction)) / (2 * CARRIER)
            spectrum += amplitude * source * np.exp(-2j * np.pi * (CARRIER + frequency) * seconds_late)
        voltages = scipy.fft.ifft(spectrum * np.exp(-2j * np.pi * frequency * delay / RATE))
        (folder / f"antenna{antenna}.vdif").write_bytes(vdif(voltages))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    write_array(Path(sys.argv[1]))
