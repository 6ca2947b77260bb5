"""Real GNU Radio, on the stock library and on ours. GNURADIO_PYTHON names a Python that has it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PYTHON = os.environ.get("GNURADIO_PYTHON")
# The rotator of VOLK 2.5 drifts by 7e-4 over this stream.
TOLERANCES = {
    "fir_filters": 1e-6, "fft_filter": 1e-6, "rotator": 2e-3, "fm_demodulation": 1e-5, "conversions": 0,
    "ofdm_link": 0, "convolutional_code": 0, "polar_code": 0,
}  # fmt: skip


@pytest.mark.skipif(not PYTHON, reason="GNU Radio is not installed")
def test_flowgraphs_match(tmp_path):
    script = Path(__file__).with_name("flowgraphs.py")
    environment = os.environ | {"HOME": str(tmp_path)}
    subprocess.run([PYTHON, script, tmp_path / "stock.npz"], check=True, env=environment, timeout=60)
    subprocess.run(
        [os.environ["ARGAND_COMMAND"], "with-volk", PYTHON, script, tmp_path / "ours.npz"],
        check=True,
        env=environment,
        timeout=60,
    )
    stock, ours = np.load(tmp_path / "stock.npz"), np.load(tmp_path / "ours.npz")
    assert "argand" not in str(stock["machine"])
    assert str(ours["machine"]).startswith("argand_")
    # Other last bits show that GNU Radio's own calls reached this library.
    assert not np.array_equal(ours["fir_filters"], stock["fir_filters"])
    for name, tolerance in TOLERANCES.items():
        assert len(stock[name]) > 1000
        np.testing.assert_allclose(ours[name], stock[name], rtol=0, atol=tolerance, err_msg=name)
