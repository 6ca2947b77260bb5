import array
import inspect
import pickle
import threading
import time
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import argand


def peak_memory(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_every_kernel_has_a_documented_function():
    for kernel in argand._core.catalogue():
        function = getattr(argand, kernel.name)
        assert function.__doc__
        assert {"device", "threads"} <= set(inspect.signature(function).parameters)
        assert pickle.loads(pickle.dumps(function)) is function


def layouts(x):
    """The same values, in every way that NumPy can hold them."""
    padded = np.zeros(x.nbytes + 1, "u1")
    padded[1:] = x.view("u1").ravel()
    yield x
    yield np.asfortranarray(x)
    yield np.repeat(x, 2, -1)[..., ::2]
    yield np.ascontiguousarray(x[::-1])[::-1]
    yield x.astype(x.dtype.newbyteorder(">"))
    yield np.frombuffer(padded.tobytes(), x.dtype, offset=1).reshape(x.shape)
    yield memoryview(x)


def test_any_layout_gives_the_same_bits(noise):
    x, y = noise(3, 5, 1001), noise(3, 5, 1001)
    product = argand.multiply_conj(x, y)
    assert_allclose(product, x.astype("c16") * y.conj(), atol=1e-5)
    for view in layouts(x):
        assert_array_equal(argand.multiply_conj(view, y, threads=2), product)
        assert argand.power_stats(view) == argand.power_stats(x)
        assert_array_equal(argand.evaluate("x * conj(y)", x=view, y=y), product)


def test_broadcasting_scalars_and_promotion(noise):
    x = noise(4, 3)
    assert_array_equal(argand.add(x, x[0]), x + x[0])
    assert_array_equal(argand.multiply(x.real, x), x.real * x)
    assert [argand.multiply(x, other).dtype for other in (2, 2.0, 1j, x.astype("c16"))] == [
        "c8",
        "c8",
        "c8",
        "c16",
    ]
    assert_array_equal(argand.scale(x, 2), 2 * x)
    assert_array_equal(argand.clamp(x.real, -0.5, high=0.5), x.real.clip(-0.5, 0.5))
    assert (argand.abs(3 + 4j), argand.sqrt([4, 9]).dtype, argand.ilog2(1024), argand.clmul(3, 3).tolist()) == (
        5,
        "f8",
        10,
        [5, 0],
    )
    assert_array_equal(argand.ilog2(np.arange(5)), [-1, 0, 1, 1, 2])
    assert argand.clmul(np.uint32([3]), 3).tolist() == [5]
    assert argand.sum(array.array("f", [1, 2])) == 3
    assert argand.conj(x[:0]).shape == (0, 3)
    assert argand.max(x.real) == x.real.max()
    assert_array_equal(argand.max(x.real, x.imag), np.maximum(x.real, x.imag))


def test_out(noise):
    x = noise(1000)
    expected = x.conj()
    assert argand.conj(x, out=x) is x
    assert_array_equal(x, expected)
    shifted = x.copy()
    argand.conj(shifted[:-1], out=shifted[1:])
    assert_array_equal(shifted[1:], x[:-1].conj())
    wide = np.zeros((1000, 2), "f4")
    argand.sincos(x.real, out=(wide[:, 0], wide[:, 1]))
    assert_allclose(wide, np.stack([np.sin(x.real), np.cos(x.real)], 1), atol=1e-6)
    assert_array_equal(argand.interleave(*argand.deinterleave(x)), x)


def test_arrays_are_not_copied(tmp_path, noise):
    noise(1 << 20).tofile(tmp_path / "samples")
    mapped = np.memmap(tmp_path / "samples", "c8", "r")
    out = np.empty_like(np.asarray(mapped))

    class OnlyDlpack:
        __dlpack__, __dlpack_device__ = out.__dlpack__, out.__dlpack_device__

    def work():
        argand.conj(mapped, out=out)
        argand.add(mapped[::2], 1j, out=out[::2])
        argand.correlate(mapped.reshape(2, -1).T)
        assert argand.evaluate("max(abs2(x))", x=OnlyDlpack()) == pytest.approx(
            argand.power_stats(OnlyDlpack()).peak_power
        )

    assert peak_memory(work) < mapped.nbytes / 10


def test_the_gil_is_released():
    x = np.full(1 << 22, 1e30, "f4")
    worker = threading.Thread(target=argand.tan, args=(x,))
    ticks = []
    start = time.perf_counter()
    worker.start()
    while worker.is_alive():
        ticks.append(time.perf_counter())
    # Holding it would leave one gap nearly as long as the call.
    assert np.diff([start, *ticks, time.perf_counter()]).max() < 0.8 * (time.perf_counter() - start)


def test_integer_iq(random):
    stored = random.integers(0, 256, (3, 500, 2), "u1")
    x = ((stored - 127.5) / 128).view("c16")[..., 0]
    assert_array_equal(argand.convert(stored), x)
    assert_array_equal(argand.convert(x.astype("c8"), to="cu8"), stored)
    assert_array_equal(
        argand.convert(stored[:, ::2], zero=128, full_scale=1), (stored[:, ::2] - 128.0).view("c16")[..., 0]
    )
    assert argand.convert(np.uint8([0x8F]), format="cs4") == -1 - 0.125j
    assert_allclose(argand.abs2(stored), abs(x) ** 2, rtol=1e-6)
    for axis in (None, 0, 1, -1):
        stats = argand.power_stats(stored, axis=axis)
        power = x.real**2 + x.imag**2
        assert_allclose(stats.mean_power, power.mean(axis), rtol=1e-14)
        assert_array_equal(stats.peak_index, power.argmax(axis))
        assert_allclose(stats.papr_db(), 10 * np.log10(power.max(axis) / power.mean(axis)))
    assert argand.signal_stats(stored).clipped == ((stored == 0) | (stored == 255)).any(-1).sum()
    assert (
        repr(argand.power_stats(np.complex64([2])))
        == "PowerStats(mean_power=4.0, peak_power=4.0, peak_index=0)"
    )


X = np.ones(4, "c8")
READ_ONLY = np.frombuffer(X.tobytes(), "c8")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: argand.arg(X.astype("c16")), TypeError, "`x` as complex128.*never narrowed"),
        (lambda: argand.correlate(np.ones((4, 2), "c16")), TypeError, "never narrowed"),
        (lambda: argand.matrix_multiply(np.eye(2), np.eye(2)), TypeError, "`a` must be complex64"),
        (lambda: argand.conj(X.astype("c16"), out=X), TypeError, "`out` must be an array of complex128"),
        (lambda: argand.power_stats(np.zeros(8, "u1")), TypeError, "last axis of 2"),
        (lambda: argand.multiply(X, X[:3]), ValueError, r"`x` has \(4,\), `y` has \(3,\)"),
        (lambda: argand.conj(X, out=X[:3]), ValueError, "`out` must have the shape"),
        (lambda: argand.conj(X, out=READ_ONLY), ValueError, "`out` is read-only"),
        (lambda: argand.conj("text"), TypeError, "`x` must be an array of numbers"),
        (lambda: argand.conj(X, X), TypeError, "too many"),
        (lambda: argand.ilog2(np.array([-1])), ValueError, "`x` has a value that is negative"),
        (lambda: argand.saturating_add(np.int8([1]), 300), ValueError, "`y` has a value"),
        (lambda: argand.power_stats(X[:0]), ValueError, "`x` is empty"),
        (lambda: argand.power_stats(X, axis=1), ValueError, "`axis` is 1"),
        (lambda: argand.power_stats(X, full_scale=0), ValueError, "full_scale"),
        (lambda: argand.clamp(X.real, 1.0, 0.0), ValueError, "`low`"),
        (lambda: argand.conj(X, threads=-1), ValueError, "`threads`"),
        (lambda: argand.conj(X, device="gpu"), ValueError, "not a name such as"),
        (lambda: argand.correlate(X), ValueError, r"\(time, input\)"),
        (lambda: argand.evaluate("max(x", x=X), argand.ExpressionError, "column 6"),
        (lambda: argand.BinaryField(0x11B).multiply([256], 1), ValueError, "`x`"),
        (lambda: argand.BinaryField(0x13).multiply(np.uint8([16]), 1), ValueError, "outside GF"),
    ],
)
def test_errors_name_the_argument(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_evaluate(noise):
    x, y = noise(5, 700), noise(700)
    assert argand.evaluate("max(abs2(x * conj(y)))", x=x, y=y) == pytest.approx(
        (abs(x * y.conj()) ** 2).max(), rel=1e-6
    )
    out = np.empty(x.shape, "f4")
    scaled, index, stats = argand.evaluate("p = abs2(x); g * p, argmax(p), power_stats(x)", x=x, g=2, out=out)
    assert (scaled is out, index, stats.peak_index) == (True, abs(x).argmax(), index)
    assert_allclose(out, 2 * abs(x) ** 2, rtol=1e-6)
    assert argand.evaluate("sum(x * g)", x=np.ones(1), g=0.1) == 0.1
    assert argand.evaluate("w ^ key", w=np.uint64([1]), key=2**64 - 1) == 2**64 - 2


def test_a_factor_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="factor"):
        argand.scale(np.ones(4, np.float32), 1e300)
    assert (argand.scale(np.ones(4), 1e300) == 1e300).all()


def outcome(function, *arguments, **keywords):
    try:
        result = np.asarray(function(*arguments, **keywords))
    except (TypeError, ValueError) as error:
        return type(error)
    return result.dtype, result.shape, result.tobytes()


NUMBERS = [2, -3, 0, 0.1, -0.0, 1 - 0.3j, 2**24 + 1, 2**60 + 2**36 + 1, 1e300, np.inf, np.nan, True]


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "u4"])
def test_a_number_means_the_same_with_a_dense_array_as_on_the_general_path(dtype):
    parts = np.random.default_rng(5).uniform(1, 9, (2, 2500))
    x = (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)
    if dtype[0] != "u":
        x[7] = np.inf
    compared = 0
    for name, regular in argand._regular.FUNCTIONS.items():
        for number in NUMBERS if len(regular.input_names) > 1 else []:
            for arguments in [(x, number), (number, x), (x[:3], number), (x, x, number), (x, number, number)]:
                expected = outcome(regular.general, *arguments)
                assert outcome(getattr(argand, name), *arguments) == expected, (name, number)
                compared += isinstance(expected, tuple)
    assert compared > 20


def test_a_map_with_a_number_works_in_place():
    x = np.arange(5000, dtype="f4")
    assert argand.subtract(1, x, out=x) is x
    assert_array_equal(x, 1 - np.arange(5000))


@pytest.mark.parametrize(
    "text", ["x * g", "convert(x) * g", "sum(x * g)", "argmax(abs(x * g))", "max(x), sum(x * g)"]
)
def test_evaluate_does_not_depend_on_the_call_before(text):
    x = np.random.default_rng(6).uniform(1, 9, (6, 2))
    arrays = [x.astype(dtype) for dtype in ("f4", "f8", "c8", "u1", ">f4")]
    arrays += [x.astype("u1").reshape(4, 3), x.astype("i2").reshape(4, 3), x.astype("i2")]
    arrays += [arrays[0][::2], arrays[0][0], arrays[0][:0], np.array(2, "f4"), np.float32(2), 2.0, [1.0, 2.0]]
    calls = [{"x": array, "g": g} for array in arrays for g in (0.1, 3, 2j, 1e300, np.float64(0.1), arrays[0])]
    calls += [{"x": x}, {"x": x, "h": 0.1}, {"x": x, "g": 0.1, "axis": 0}]
    expected = []
    for variables in calls:
        argand._expression._repeated.clear()
        expected.append(outcome(argand.evaluate, text, **variables))
    for before in calls[::6]:
        for variables, first in zip(calls, expected, strict=True):
            outcome(argand.evaluate, text, **before)
            assert outcome(argand.evaluate, text, **variables) == first
