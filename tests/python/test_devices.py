import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import argand


def test_host_arrays(random):
    stored = random.integers(-128, 128, (5000, 4, 2), "i1")
    assert argand.power_stats(stored, device="opencl") == argand.power_stats(stored)
    assert_array_equal(argand.correlate(stored, device="opencl"), argand.correlate(stored))
    words = random.integers(0, 256, 1000, "u1")
    field = argand.BinaryField(0x11B)
    assert_array_equal(field.multiply(words, 7, device="opencl"), field.multiply(words, 7))
    with pytest.raises(argand.DeviceError, match="CPU-only"):
        field.inverse(words, device="opencl")


def test_arrays_stay_on_the_device(noise):
    x = noise(30, 40)
    there = argand.to_device(x, "opencl")
    product = argand.multiply_conj(there, x)
    assert repr(product) == "DeviceArray(shape=(30, 40), dtype=complex64, device='opencl:0')"
    assert argand.multiply_conj(product, there, out=product, device="opencl:0") is product
    assert_allclose(product.to_host(), abs(x) ** 2 * x.conj(), atol=1e-4)
    power, peak = argand.evaluate("p = abs2(x); p, argmax(p)", x=there)
    assert peak == power.to_host().argmax()
    with pytest.raises(TypeError, match="to_host"):
        np.asarray(there)
    with pytest.raises(TypeError, match="`y` is on a device"):
        argand.add(x.astype("c16"), there)


# The stand-in driver's memory is the host's, and its kernels do nothing.
DLPACK_EXCHANGE = """
import argand, numpy as np
x = np.arange(6, dtype="c8").reshape(2, 3)
theirs = argand.to_device(x, argand.Device("cuda:1"))
streams = []

class Producer:
    __dlpack_device__ = theirs.__dlpack_device__
    def __dlpack__(self, *, stream):
        streams.append(stream)
        return theirs.__dlpack__(stream=stream)

result = argand.conj(Producer())
assert (result.shape, result.dtype, result.__dlpack_device__()) == ((2, 3), "c8", (2, 1))
assert streams == [result.device.stream] != [theirs.device.stream]
assert (argand._device.borrow(Producer(), "x", None).to_host() == x).all()
assert "dltensor" in repr(result.__dlpack__(stream=1))
"""


@pytest.mark.skipif(not os.environ.get("FAKE_CUDA"), reason="the CUDA toolkit is not installed")
def test_dlpack_with_a_stand_in_for_cuda():
    subprocess.run(
        [sys.executable, "-c", DLPACK_EXCHANGE],
        check=True,
        env=os.environ | {"LD_LIBRARY_PATH": os.environ["FAKE_CUDA"]},
    )


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_other_libraries_on_a_gpu(library, noise):
    if not any(device.name == "cuda:0" for device in argand.list_devices()):
        pytest.skip("there is no GPU")
    module = pytest.importorskip(library)
    x = noise(1 << 20)
    theirs = module.from_dlpack(argand.to_device(x, "cuda")) * 2
    assert float(abs(module.from_dlpack(argand.abs2(theirs)) - abs(theirs) ** 2).max()) < 1e-3
