"""How arguments get their types: nothing is narrowed, or changes meaning, in silence."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import argand

X = np.complex64([1, 2j, 3])
F = np.float32([1, 2, 3])
Z = X.astype("c16") * (1 + 1e-10)
IQ = np.int16([[16384, 0], [0, -8192], [4, 9]])


def test_a_list_of_arrays_is_an_array():
    for listed in ([Z, Z], (Z, Z), [list(Z), list(Z)], [Z.tolist(), Z]):
        assert_array_equal(argand.multiply(X, listed), X * np.array([Z, Z]), strict=True)
    assert argand.multiply(X, [Z.tolist()] * 2).dtype == "c8"
    assert argand.power_stats([IQ, IQ]).peak_power == 0.25
    assert_array_equal(argand.correlate([IQ, IQ]), argand.correlate(np.array([IQ, IQ])), strict=True)
    for call in (lambda: argand.correlate([Z, Z]), lambda: argand.matrix_vector([Z, Z], X)):
        with pytest.raises(TypeError, match="never narrowed"):
            call()


def test_int32_iq_is_scaled_once():
    stored = np.int32([[2**31 - 1, 0], [2**30 + 1, 0]])
    stats = argand.signal_stats(stored)
    assert (stats.clipped, stats.dc_offset) == (1, 0.75)
    assert argand.power_stats(stored[1:], zero=1, full_scale=2**30).mean_power == 1
    accumulator = argand.SignalAccumulator()
    accumulator.add(stored)
    assert accumulator.result() == stats


@pytest.mark.parametrize("to", [np.clongdouble, np.float16, bool, np.int64, ">i2", "foo", "u16", 3])
def test_convert_refuses_an_unknown_target(to):
    with pytest.raises(TypeError, match="`to` is"):
        argand.convert(X, to=to)


def test_convert_takes_numpy_types():
    assert_array_equal(argand.convert(X, to=np.dtype("c16")), X.astype("c16"), strict=True)
    assert_array_equal(argand.convert(argand.convert(IQ), to=np.int16), IQ, strict=True)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "i4"])
def test_integers_that_are_not_pairs_are_refused_where_iq_is_taken(dtype):
    plain = np.array([4, 9, 16], dtype)
    takers = (argand.sum, argand.abs, argand.Oscillator(0.1).shift, argand.FirFilter([1]).process)
    for call in (*takers, lambda y: argand.multiply(X, y), lambda y: argand.outer_product(X, y)):
        with pytest.raises(TypeError, match=r"last axis of 2.*astype"):
            call(plain)
    assert argand.sqrt(plain).tolist() == [2, 3, 4]
    assert argand.add(F, plain[0]).tolist() == [5, 6, 7]
    assert argand.sum([4, 9]) == argand.sum(np.int64([4, 9])) == 13


def test_python_numbers_are_rounded():
    assert argand.sin(100000001.0) == argand.sin(np.float32(1e8))
    assert argand.log(float("inf")) == np.inf
    assert argand.sqrt(1e300) == np.sqrt(1e300)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: argand.log(1e300), "x"),
        (lambda: argand.multiply(X, [1, 2, 1e300j]), "y"),
        (lambda: argand.correlate([[1e300]]), "x"),
        (lambda: argand.evaluate("x * g", x=F, g=1e300), "g"),
        (lambda: argand.FirFilter([1e300]), "taps"),
        (lambda: argand.FmDemodulator(1e300), "gain"),
        (lambda: argand.outer_product(X, X, alpha=1e300), "alpha"),
    ],
)
def test_python_numbers_that_overflow_are_refused(call, name):
    with pytest.raises(ValueError, match=f"`{name}` has a value that"):
        call()


def test_evaluate_adapts_only_python_numbers():
    for g in (np.float64(1e-60), np.array(1e-60)):
        assert argand.evaluate("sum(f64(x) * g)", x=F, g=g) == pytest.approx(6e-60, rel=1e-14, abs=0)
        with pytest.raises(argand.ExpressionError, match=r"\(f32, f64\)"):
            argand.evaluate("x * g", x=F, g=g)
    assert_array_equal(argand.evaluate("cf64(x) * g", x=X, g=Z[0]), Z, strict=True)
    assert_array_equal(argand.evaluate("x * f32(g)", x=F, g=np.float64(2)), 2 * F, strict=True)
    assert_array_equal(argand.evaluate("x * y * g", x=F, y=[1, 2, 3], g=0.5), F * F / 2, strict=True)


def test_evaluate_leaves_out_unused_variables():
    column = np.zeros((10, 1), "f4")
    assert argand.evaluate("sum(x)", x=F, y=column, sum=column, label="text") == 6
    assert argand.evaluate("p = x * 1.e1; sum(p)", x=F, e1=column, p=column) == 60
    assert_array_equal(argand.evaluate("sin(x) * g", x=F, g=2.0, y=Z), 2 * argand.sin(F), strict=True)


def test_signed_words():
    a = np.int64([1, 2, 2**40])
    assert_array_equal(argand.bit_xor(a, np.int32([1, 1, 1])), np.uint64([0, 3, 2**40 + 1]), strict=True)
    assert argand.clmul(np.int16([3]), 3).tolist() == [5]
    assert argand.bit_xor(a, 3, out=a) is a
    assert a.tolist() == [2, 1, 2**40 + 3]
    total = np.int64([1, 0])
    assert argand.BinaryField(0x11B).multiply_accumulate([0x57, 1], 0x83, total) is total
    assert total.tolist() == [0xC0, 0x83]


@pytest.mark.parametrize("dtype", ["i2", "i4", "i8"])
def test_byte_swap_keeps_signed_types(dtype):
    x = np.array([[-2, 1], [128, -300]], dtype)
    expected = x.byteswap()
    assert_array_equal(argand.byte_swap(x), expected, strict=True)
    assert_array_equal(argand.byte_swap(x.T), expected.T, strict=True)
    assert_array_equal(argand.byte_swap(argand.to_device(x, "opencl")).to_host(), expected, strict=True)
    assert argand.byte_swap(x, out=x) is x
    assert_array_equal(x, expected)
