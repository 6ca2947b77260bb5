"""Plays two generated stations to the FM receiver example, whose path is the argument."""

import subprocess
import sys

import numpy as np

RATE, AUDIO_RATE = 2_400_000, 48_000
t = np.arange(RATE // 4 + 123) / RATE


def station(offset, tone, level):
    return 0.4 * np.exp(1j * (2 * np.pi * offset * t + level * 75e3 / tone * np.sin(2 * np.pi * tone * t)))


signal = station(250e3, 1000, 0.5) + station(-150e3, 3000, 0.8)
recording = np.rint(signal.view(float) * 128 + 127.5).astype(np.uint8).tobytes()

for offset, tone, level in [(250e3, 1000, 0.5), (-150e3, 3000, 0.8)]:
    played = subprocess.run([sys.argv[1], str(offset)], input=recording, capture_output=True, check=True)
    audio = np.frombuffer(played.stdout, "<i2") / 32767
    assert len(audio) == -(-len(t) * AUDIO_RATE // RATE)
    spectrum = np.abs(np.fft.rfft(audio[2400:12000])) / 4800
    peak = spectrum.argmax()
    assert peak * 5 == tone
    de_emphasis = 1 / np.hypot(1, 2 * np.pi * tone * 75e-6)
    assert abs(spectrum[peak] / (level * de_emphasis) - 1) < 0.02
    assert np.linalg.norm(np.delete(spectrum, peak)) < 0.003 * spectrum[peak]
