import tracemalloc

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import argand


def products(x, y):
    return np.einsum("...ti,...tj->...ij", x, y.conj())


@pytest.fixture
def iq(random):
    return lambda *shape: random.integers(-32768, 32768, (*shape, 2), "i2")


@pytest.mark.parametrize("device", [None, "opencl"])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_integrations(iq, channels, device):
    x = iq(*channels, 1003, 4)
    parts = [x[..., first : first + 50, :, :] @ [1, 1j] for first in range(0, 1003, 50)]
    exact = np.array([products(part, part) for part in parts])
    assert_array_equal(argand.correlate(x, integration=50, device=device), exact, strict=True)
    floats = (x @ [1, 1j]).astype("c8")
    assert_allclose(
        argand.correlate(floats, integration=50, device=device), exact, atol=1e-5 * abs(exact).max()
    )
    assert argand.correlate(x[..., :0, :, :], integration=50).shape == (0, *channels, 4, 4)


@pytest.mark.parametrize("device", [None, "opencl"])
@pytest.mark.parametrize("shape", [(40, 9, 3), (2, 99, 37), (7000, 20)])
def test_triangles_and_single_precision(iq, shape, device):
    x = iq(*shape) >> 8
    exact = products(x @ [1, 1j], x @ [1, 1j])
    lower = exact[..., *np.tril_indices(shape[-1])]
    for samples in (x, x.astype("i1")):
        assert_array_equal(argand.correlate(samples, triangle=True, device=device), lower, strict=True)
        single = argand.correlate(samples, dtype="c8", device=device, threads=2)
        assert_array_equal(single, exact.astype("c8"), strict=True)
    floats = (x @ [1, 1j]).astype("c8")
    rounded = argand.correlate(floats, triangle=True, dtype=np.complex64)
    assert_array_equal(rounded, argand.correlate(floats, triangle=True).astype("c8"), strict=True)
    lazy = argand.correlate(da.from_array(x, chunks=(*x.shape[:-3], 3000, -1, -1)), triangle=True, dtype="c8")
    assert_array_equal(lazy.compute(scheduler="sync"), lower.astype("c8"), strict=True)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_out_needs_no_temporary(iq, dtype):
    x, out = iq(64, 10, 64), np.empty((64, 64, 64), dtype)
    tracemalloc.start()
    assert argand.correlate(x, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < out.nbytes / 20
    assert_array_equal(out, products(x @ [1, 1j], x @ [1, 1j]).astype(dtype))


def test_one_set_with_another(iq, noise):
    x, y = iq(2, 301, 3), iq(2, 301, 29)
    assert_array_equal(argand.correlate(x, y), products(x @ [1, 1j], y @ [1, 1j]), strict=True)
    assert_array_equal(
        argand.correlate(x, y, exact=True, integration=100).sum(axis=0), argand.correlate(x, y, exact=True)
    )
    a, b = noise(5, 500).T, noise(500, 2)
    assert_allclose(argand.correlate(a, b, dtype="c8"), products(a.astype("c16"), b), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"y": np.ones((8, 2), "c8")}, ValueError, "channels and times of `x`"),
        ({"y": np.ones((9, 2, 2), "i2")}, TypeError, "same type of sample"),
        ({"y": np.ones((9, 2), "c8"), "triangle": True}, ValueError, "takes no `y`"),
        ({"y": np.ones((9, 2), "c8"), "device": "opencl"}, argand.DeviceError, "CPU"),
        ({"integration": 0}, ValueError, "integration"),
        ({"dtype": "f4"}, TypeError, "complex64 or complex128"),
    ],
)
def test_misuse(options, error, message):
    with pytest.raises(error, match=message):
        argand.correlate(np.ones((9, 2), "c8"), **options)


def test_threads_change_no_bit_of_two_sets(noise):
    x, y = noise(1000, 33), noise(1000, 33)
    assert_array_equal(argand.correlate(x, y, threads=2), argand.correlate(x, y))
