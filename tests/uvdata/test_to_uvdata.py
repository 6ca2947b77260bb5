import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
from astropy.utils import iers
from numpy.testing import assert_allclose
from pyuvdata import UVData

TESTS = Path(__file__).parents[1]


def test_visibilities_reach_a_uvh5_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = np.random.default_rng(1).integers(-99, 99, (4096, 2, 1, 2), "i1")
    dada = runpy.run_path(str(TESTS / "command/telescope_files.py"))["dada"]
    Path("x.dada").write_bytes(dada(parts, TSAMP=100, BW=0.01))
    subprocess.run(
        [os.environ["ARGAND_COMMAND"], "correlate", "x.dada", "--fft=16", "--integrate=1024", "-o", "sums.npy"],
        check=True,
    )
    monkeypatch.setattr(sys, "argv", ["to_uvdata.py", "sums.npy", "out.uvh5"])
    with iers.conf.set_temp("auto_download", False):
        runpy.run_path(str(TESTS.parent / "examples/to_uvdata.py"), run_name="__main__")
        read = UVData.from_file("out.uvh5")
    assert_allclose(read.get_data(0, 1), np.load("sums.npy")[..., 0, 1] / 64)
    assert_allclose(read.freq_array, 1400e6 + 625 * np.arange(-8, 8))
    assert_allclose(read.integration_time, 0.1024)
    assert_allclose(
        (read.get_times(0, 1) - 2458850.5) * 86400, 11045 + 0.1024 * (np.arange(4) + 0.5), atol=1e-3
    )
