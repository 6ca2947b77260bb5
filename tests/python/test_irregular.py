import pickle
import zlib

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import argand


def test_correlate(noise, random):
    x = noise(3, 200, 5)
    exact = np.einsum("cti,ctj->cij", x.astype("c16"), x.conj())
    assert argand.correlate(x).dtype == np.complex128
    for view in (x, np.asfortranarray(x), x[:, ::-1]):
        assert_allclose(argand.correlate(view), exact, atol=2e-3)
    assert_array_equal(argand.correlate(x[1]), argand.correlate(x)[1])

    stored = random.integers(-32768, 32768, (100, 3, 2), "i2")
    re, im = np.moveaxis(stored.astype("i8"), -1, 0)
    sums = np.stack([re.T @ re + im.T @ im, im.T @ re - re.T @ im], -1)
    assert_array_equal(argand.correlate(stored, exact=True), sums)
    assert_array_equal(argand.correlate(stored), sums[..., 0] + 1j * sums[..., 1])
    first, second = argand.Correlator(), argand.Correlator()
    first.add(stored[:40])
    second.add(stored[40:])
    first.merge(second)
    assert first.times() == 100
    assert_array_equal(first.result(exact=True), sums)
    assert argand.correlate(np.uint8([[0x8F]]), format="cs4") == 65


def test_matrix_products(noise):
    a, b, v = noise(4, 3, 5), noise(2, 5), noise(4, 5)
    out = noise(4, 3, 2)
    expected = 2 * a @ b.conj().T + 1j * out
    assert argand.matrix_multiply(a, b, op_b="adjoint", alpha=2, beta=1j, out=out) is out
    assert_allclose(out, expected, atol=1e-4)
    assert_allclose(argand.matrix_vector(a, v), np.einsum("bij,bj->bi", a, v), atol=1e-4)
    assert_allclose(argand.outer_product(v, v[0], op_y="conjugate"), v[..., None] * v[0].conj(), atol=1e-5)


def slow_product(a, b, polynomial):
    product = 0
    for bit in bin(b)[2:]:
        product = product << 1 ^ a * int(bit)
        product = min(product, product ^ polynomial)
    return product


@pytest.mark.parametrize("polynomial", [0x13, 0x11B, 0x1_0040_0007, 2**64 + 0x1B, 2**128 + 0x87])
def test_fields(polynomial, random):
    field = pickle.loads(pickle.dumps(argand.BinaryField(polynomial)))
    a, b = (int.from_bytes(random.bytes(16)) % 2 ** field.degree() | 1 for _ in range(2))
    assert field.multiply(a, b) == slow_product(a, b, polynomial)
    assert field.divide(field.power(a, 3), field.square(a)) == a
    if field.degree() < 64:
        x = random.integers(0, 2 ** field.degree(), (3, 50))
        assert field.multiply(x, b).ravel().tolist() == [slow_product(int(v), b, polynomial) for v in x.ravel()]
        total = field.multiply(x, b)
        assert not field.multiply_accumulate(x, b, total).any()


def test_bit_streams(random):
    data = random.bytes(1000)
    assert argand.Crc("CRC-32").compute(data) == zlib.crc32(data)
    bits = argand.unpack_bits(data, "lsb_first")
    assert_array_equal(bits, np.unpackbits(np.frombuffer(data, "u1"), bitorder="little"))
    assert argand.pack_bits(bits.astype(bool), "lsb_first").tobytes() == data
    assert argand.find_sync_word(b"\x00\x1a\xcf\xfc\x1c", 0x1ACFFC1D, 32, 1) == [(8, 1)]


def test_streams(noise):
    x, taps = noise(3000), scipy.signal.firwin(31, 0.2)
    fir, tone, fm = argand.FirFilter(taps, 4), argand.Oscillator(1, 10), argand.FmDemodulator()
    accumulator = argand.SignalAccumulator()
    pieces = np.split(x, [7, 7, 1001])
    assert_allclose(
        np.concatenate([fir.process(piece) for piece in pieces]), np.convolve(x, taps)[:3000:4], atol=1e-5
    )
    assert_allclose(
        np.concatenate([tone.shift(piece) for piece in pieces]),
        x * np.exp(0.2j * np.pi * np.arange(3000)),
        atol=1e-5,
    )
    assert_allclose(
        np.concatenate([fm.process(piece) for piece in pieces])[1:], np.angle(x[1:] * x[:-1].conj()), atol=1e-6
    )
    for piece in pieces:
        accumulator.add(piece)
    assert accumulator.result().power.peak_index == argand.power_stats(x).peak_index
