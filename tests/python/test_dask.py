"""On a real cluster of worker processes, on loopback."""

import os
import resource
import signal

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import argand

WORKER_BYTES = 400_000_000


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "memory_limit": WORKER_BYTES,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        distributed.LocalCluster(**settings, scheduler_kwargs={"dashboard": False}) as cluster,
        distributed.Client(cluster) as opened,
    ):
        yield opened


def test_any_chunks_give_the_single_process_results(client, random, noise):
    stored = random.integers(-32768, 32768, (6, 5000, 3, 2), "i2")
    lazy = da.from_array(stored, (4, 450, 2, 1))
    assert isinstance(argand.correlate(lazy), da.Array)
    assert_array_equal(argand.correlate(lazy, exact=True).compute(), argand.correlate(stored, exact=True))
    assert_array_equal(argand.correlate(lazy[0]).compute(), argand.correlate(stored[0]))
    for axis in (None, 1):
        assert_array_equal(argand.power_stats(lazy, axis=axis).compute(), argand.power_stats(stored, axis=axis))
    x = noise(3000, 4)
    assert_allclose(argand.correlate(da.from_array(x, 700)).compute(), argand.correlate(x), atol=0.05)
    assert argand.mean_to_peak(da.from_array(x, 700)).compute() == pytest.approx(argand.mean_to_peak(x))
    with pytest.raises(TypeError, match="never narrowed"):
        argand.correlate(da.ones((4, 4), dtype="c16"))


def test_a_killed_worker_changes_nothing(client, random, tmp_path):
    stored = random.integers(-128, 128, (400_000, 4, 2), "i1")
    stored.tofile(tmp_path / "four.cs8")

    def die_once(chunk, block_id=(0,)):
        if block_id[0] == 17 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    lazy = (
        argand.open(tmp_path / "four.cs8", inputs=4)
        .to_dask(10_000, raw=True)
        .map_blocks(die_once, meta=stored[:0])
    )
    sums, stats = dask.compute(argand.correlate(lazy, exact=True), argand.power_stats(lazy, axis=0))
    assert (tmp_path / "died").exists()
    assert_array_equal(sums, argand.correlate(stored, exact=True))
    assert_array_equal(stats, argand.power_stats(stored, axis=0))


def test_memory_stays_bounded(client, tmp_path):
    times = 10 * WORKER_BYTES // 16
    with (tmp_path / "sparse.cs16").open("wb") as file:
        file.seek(16 * (times - 1))
        file.write(np.arange(8, dtype="i2").tobytes())
    client.wait_for_workers(2)
    before = client.run(os.getpid)
    lazy = argand.open(tmp_path / "sparse.cs16", inputs=4).to_dask(raw=True)
    sums, stats = dask.compute(argand.correlate(lazy), argand.power_stats(lazy))
    assert (sums[3, 3], stats.peak_index) == (6**2 + 7**2, 4 * times - 1)
    assert client.run(os.getpid) == before
    assert (
        max(client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024).values())
        < WORKER_BYTES
    )
