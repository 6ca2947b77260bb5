"""What needs no cluster."""

import json
import os

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import argand


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def test_only_mean_to_peak_depends_on_the_chunks(random):
    stored = random.integers(-30000, 30000, (5000, 2), "i2")
    clip = np.array([-20000, 20000])
    lazy = argand.signal_stats(da.from_array(stored, (777, 2)), clip=clip).compute()
    whole = argand.signal_stats(stored, clip=clip)
    assert lazy.clipped == (abs(stored) >= 20000).any(1).sum()
    assert lazy._replace(mean_to_peak=0) == whole._replace(mean_to_peak=0)
    assert lazy.mean_to_peak == pytest.approx(whole.mean_to_peak, rel=1e-7)


def test_int32_iq():
    stats = argand.signal_stats(da.from_array(np.int32([[-(2**31), 0], [0, 0]]), 1)).compute()
    assert (stats.power.mean_power, stats.clipped) == (0.5, 1)


def test_chunks_of_unknown_size():
    x = da.from_array(np.complex64([[1], [0], [2j]]), 2)
    chosen = x[abs(x[:, 0]) > 0.5]
    assert argand.correlate(chosen).compute() == 5
    with pytest.raises(ValueError, match=r"`x`.*compute_chunk_sizes"):
        argand.power_stats(chosen)
    assert argand.power_stats(chosen.compute_chunk_sizes()).compute().mean_power == 2.5


def test_packed_recordings_are_correlated_by_their_field(tmp_path):
    (tmp_path / "two").write_bytes(b"\x8f\x10" * 5)
    lazy = argand.open(tmp_path / "two", format="cs4", inputs=2).to_dask(2, raw=True)
    assert argand.correlate(lazy["cs4"], format="cs4").compute().diagonal().tolist() == [5 * 65, 5]
    for function in (argand.power_stats, argand.correlate):
        with pytest.raises(TypeError, match="packed cs4"):
            function(lazy)


@pytest.mark.parametrize(
    ("opened", "data"),
    [
        ("a.cf32", "a.cf32"),
        ("a.b", "a.b.sigmf-data"),
        ("a.b.sigmf-meta", "a.b.sigmf-data"),
        ("a.b", "other.bin"),
    ],
)
def test_a_new_capture_at_the_same_path_is_read(tmp_path, opened, data):
    fields = {"core:datatype": "cf32_le"} | ({"core:dataset": data} if data == "other.bin" else {})
    (tmp_path / "a.b.sigmf-meta").write_text(json.dumps({"global": fields, "captures": [], "annotations": []}))

    def capture(value):
        np.full(8, value, "c8").tofile(tmp_path / data)
        os.utime(tmp_path / data, (value, value))
        return argand.open(tmp_path / opened).to_dask()

    first = capture(1).persist()
    second = capture(3)
    assert_array_equal((second - first).compute(), np.full(8, 2))
    assert argand.open(tmp_path / opened).to_dask().name == second.name
