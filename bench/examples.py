"""examples.py FM_RECEIVER FILTER: whole examples, each beside the same job in NumPy and SciPy."""

import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import scipy.signal
from array_examples import CASES, FAMILY
from rows import is_wanted, print_rows, rounds_of

import argand

ADSB = runpy.run_path(str(Path(__file__).parents[1] / "examples/decode_adsb.py"))


def crc_table() -> Any:
    table = np.arange(256, dtype="u4") << 16
    for _ in range(8):
        table = (table << 1 ^ np.where(table >> 23, np.uint32(ADSB["POLYNOMIAL"]), 0)) & 0xFFFFFF
    return table


def decode_in_numpy(samples: Any, table: Any) -> list[Any]:
    parts = samples.astype("f4")
    parts -= 127.5
    parts *= parts
    power = parts[:, 0] + parts[:, 1]
    count = len(power) - ADSB["MESSAGE_SAMPLES"] + 1

    def extreme(function: Any, offsets: tuple[int, ...]) -> Any:
        result = power[offsets[0] : offsets[0] + count].copy()
        for k in offsets[1:]:
            function(result, power[k : k + count], out=result)
        return result

    starts = np.flatnonzero(extreme(np.minimum, ADSB["PULSES"]) > extreme(np.maximum, ADSB["GAPS"]))
    halves = np.lib.stride_tricks.sliding_window_view(power[16:], 224)[starts]
    rows = np.packbits(halves[:, 0::2] > halves[:, 1::2], axis=1)
    registers = [np.zeros(len(rows), "u4")]
    for column in rows.T[:11]:
        registers.append((registers[-1] << 8 & 0xFFFFFF) ^ table[registers[-1] >> 16 ^ column])
    weights = [1 << 16, 1 << 8, 1]
    remainders = np.where(
        rows[:, 0] >> 7, registers[11] ^ rows[:, 11:] @ weights, registers[4] ^ rows[:, 4:7] @ weights
    )
    return list(
        ADSB["checked"](zip(starts.tolist(), ADSB["cut_to_length"](rows), remainders.tolist(), strict=True))
    )


def compare_adsb(case: str) -> None:
    (samples, _), table = ADSB["simulated"](240), crc_table()
    if ADSB["decode"](samples) != decode_in_numpy(samples, table):
        sys.exit("The two ADS-B decoders disagree")
    twin = {(f"NumPy {np.__version__}", "the same program"): lambda: decode_in_numpy(samples, table)}
    print_rows(FAMILY, case, len(samples), *rounds_of(lambda: ADSB["decode"](samples), twin))


def receive_in_scipy(path: str) -> Any:
    """It has the same filters, and makes the tone from one period of it."""
    x = ((np.fromfile(path, "u1").astype("f4") - 127.5) / 128).view("c8").reshape(-1, 48)
    x *= np.exp(-2j * np.pi * 250e3 / 2.4e6 * np.arange(48)).astype("c8")
    narrow = scipy.signal.upfirdn(argand.design_lowpass(120e3, 60e3, 2.4e6, 60), x.ravel(), 1, 10)
    message = np.angle(narrow * np.roll(narrow, 1).conj()) * np.float32(240e3 / (2 * np.pi * 75e3))
    audio = scipy.signal.upfirdn(argand.design_lowpass(17e3, 4e3, 240e3, 60), message, 1, 5)
    sound = scipy.signal.sosfilt(argand.IirFilter.deemphasis(48e3).sections(), audio)
    return np.rint(sound * 32768).clip(-32768, 32767).astype("i2")


def compare_fm(case: str) -> None:
    """Ours is a process of its own, so both are timed by the clock."""
    t = np.arange(4 * 2_400_000) / 2.4e6
    signal = np.exp(1j * (2 * np.pi * 250e3 * t + 40 * np.sin(2e3 * np.pi * t)))
    with tempfile.NamedTemporaryFile() as file:
        np.rint(signal.view("f8") * 60 + 127.5).astype("u1").tofile(file.name)

        def ours() -> Any:
            with open(file.name, "rb") as samples:
                return np.frombuffer(subprocess.check_output([sys.argv[1], "250e3"], stdin=samples), "i2")

        audio = ours()
        if np.abs(audio - receive_in_scipy(file.name)[: len(audio)])[100:].max() > 2:
            sys.exit("The two FM receivers disagree")
        twin = {(f"SciPy {scipy.__version__}", "the same program"): lambda: receive_in_scipy(file.name)}
        print_rows(FAMILY, case, len(t), *rounds_of(ours, twin, 7, time.perf_counter))


if __name__ == "__main__":
    for case, measure in {"ADS-B decoder": compare_adsb, "FM receiver": compare_fm, **CASES}.items():
        if is_wanted(FAMILY, case, sys.argv[2]):
            measure(case)
