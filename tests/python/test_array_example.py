"""From eight antennas' 2-bit files to their delays and two sources' directions."""

import json
import os
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ARRAY = runpy.run_path(str(EXAMPLES / "make_array.py"))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("array")
    ARRAY["write_array"](folder)
    return sorted(map(str, folder.iterdir()))


def command(*arguments):
    return json.loads(
        subprocess.check_output([os.environ["ARGAND_COMMAND"], *arguments, "--rate=4M", "--json"])
    )


def test_the_example(files):
    delays, directions = runpy.run_path(str(EXAMPLES / "find_sources.py"))["find_sources"](files)
    assert delays == pytest.approx(ARRAY["DELAYS"], abs=0.05)
    assert directions == pytest.approx(ARRAY["DIRECTIONS"], abs=0.15)


def test_the_command(files):
    delays = [0] + [command("delay", name, files[0], "--max-shift=0")["delay_samples"] for name in files[1:]]
    assert delays == pytest.approx(ARRAY["DELAYS"], abs=0.05)

    report = command("correlate", *files, "--fft=64", "--delays=" + ",".join(map(str, delays)))
    sums = np.zeros((64, 8, 8), complex)
    for pair in report["pairs"]:
        sums[pair["channel"], pair["i"], pair["j"]] = complex(*pair["sum"])
    degrees = np.arange(-90, 91)
    steering = np.exp(-1j * np.pi * np.outer(np.sin(np.radians(degrees)), np.arange(8)))
    beam = np.einsum("di,cij,dj->d", steering.conj(), sums, steering).real
    assert [degrees[:90][beam[:90].argmax()], degrees[90:][beam[90:].argmax()]] == pytest.approx(
        ARRAY["DIRECTIONS"], abs=1
    )
