"""The batched solvers' backward errors, in extended precision, and their agreement with numpy.linalg."""

import pickle

import numpy as np
import pytest

import argand

DTYPES = ["c8", "c16"]
# Both layouts, whole and broken vectors, and the limits.
SHAPES = [(1, 3), (2, 37), (3, 1), (6, 21), (8, 40), (11, 2), (16, 17), (23, 9), (37, 2), (64, 2)]


@pytest.fixture(params=[None, "opencl"])
def device(request):
    if request.param and not any(info.name.startswith("opencl") for info in argand.list_devices()):
        pytest.skip("there is no OpenCL device")
    return request.param


def gaussian(random, *shape):
    return random.standard_normal((*shape, 2)).view("c16")[..., 0]


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def size(a):
    return np.sqrt((np.abs(a.astype(np.clongdouble)) ** 2).sum(axis=(-2, -1)))


def exact(a):
    return a.astype(np.clongdouble)


def with_spectrum(random, values, dtype, hermitian=True):
    """Matrices with those eigenvalues, or singular values."""
    left, right = np.linalg.qr(gaussian(random, 2, *values.shape, values.shape[-1]))[0]
    a = (left * values[..., None, :] @ adjoint(left if hermitian else right)).astype(dtype)
    return (a + adjoint(a)) / 2 if hermitian else a


def bound(a):
    return (a.shape[-1] + 4) * np.finfo(a.dtype).eps


def assert_is_eigensystem(a, values, vectors):
    assert (np.diff(values) >= 0).all()
    assert (size(exact(a) @ vectors - exact(vectors) * values[..., None, :]) <= 4 * bound(a) * size(a)).all()
    assert (size(adjoint(exact(vectors)) @ vectors - np.eye(a.shape[-1])) <= 4 * bound(a)).all()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("rows", "count"), SHAPES)
def test_ill_conditioned_systems_keep_their_bounds(random, device, dtype, rows, count):
    values = np.tile(np.geomspace(1, 1e-4 if dtype == "c8" else 1e-12, rows), (count, 1))
    b = gaussian(random, count, rows, 3).astype(dtype)
    for definite in (False, True):
        a = with_spectrum(random, values, dtype, definite)
        x = argand.solve(a, b, positive_definite=definite, device=device)
        inverse = argand.matrix_inverse(a, positive_definite=definite, device=device)
        assert x.dtype == inverse.dtype == dtype
        assert (size(exact(a) @ x - b) <= bound(a) * size(a) * size(x)).all()
        assert (size(exact(a) @ inverse - np.eye(rows)) <= bound(a) * size(a) * size(inverse)).all()
    factor = argand.cholesky(a, device=device)
    assert (size(exact(factor) @ adjoint(factor) - a) <= bound(a) * size(a)).all()
    assert np.array_equal(factor, np.tril(factor))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("rows", "count"), SHAPES)
def test_eigenvectors_of_hard_spectra(random, dtype, rows, count):
    ramp = np.arange(rows)
    spectra = [np.ones(rows), ramp == 0, 1 + 1e-7 * ramp, (-0.1) ** ramp, ramp // 2 - 1, 0 * ramp, 1e30 * ramp]
    a = with_spectrum(random, np.array([spectra[k] for k in random.integers(0, 7, count)], float), dtype)
    wilkinson = np.diag(np.abs(ramp - rows // 2)) + np.eye(rows, k=1) + np.eye(rows, k=-1)
    graded = with_spectrum(random, ramp + 1.0, "c16") * np.outer(0.5**ramp, 0.5**ramp)
    for batch in (
        a,
        np.concatenate([a, [wilkinson, np.diag(-ramp), graded, graded[::-1, ::-1]]]).astype(dtype),
    ):
        values, vectors = argand.eigh(batch)
        assert (values.dtype, vectors.dtype) == (batch.real.dtype, dtype)
        assert_is_eigensystem(batch, values, vectors)
        assert np.array_equal(argand.eigvalsh(batch), values)


def test_they_take_the_correlators_output_as_it_is(random, device):
    x = random.integers(-100, 100, (5, 300, 6, 2), dtype="i1")
    r, b = argand.correlate(x), gaussian(random, 6)
    for given in (r, argand.correlate(x, exact=True)):
        np.testing.assert_allclose(argand.cholesky(given, device=device), np.linalg.cholesky(r), atol=1e-10)
        np.testing.assert_allclose(argand.solve(given, b, device=device), np.linalg.solve(r, b), rtol=1e-11)
        np.testing.assert_allclose(argand.matrix_inverse(given, device=device), np.linalg.inv(r), atol=1e-19)
        np.testing.assert_allclose(argand.eigh(given).eigenvalues, np.linalg.eigvalsh(r), rtol=1e-13)


@pytest.mark.parametrize(
    ("a_batch", "b_shape"),
    [
        ((), (4,)),
        ((3, 2), (4,)),
        ((), (5, 4, 2)),
        ((3, 1), (5, 4, 1)),
        ((9,), (4, 130)),
        ((0,), (4,)),
        ((2,), (4, 0)),
    ],
)
def test_shapes_are_numpys(random, device, a_batch, b_shape):
    a, b = adjoint(gaussian(random, *a_batch, 4, 4)), gaussian(random, *b_shape).astype("c8")
    x, expected = argand.solve(a, b, device=device), np.linalg.solve(a, b)
    assert (x.shape, x.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(x, expected, atol=1e-11)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("rows", [2, 8, 40])
def test_bad_matrices_are_named_and_spoil_no_other(random, device, dtype, rows):
    good = with_spectrum(random, random.uniform(1, 2, (2, 16, rows)), dtype)
    a, v = good.copy(), gaussian(random, rows)
    a[0, 1] = 0
    a[0, 5] = np.outer(v, v.conj())
    a[0, 7, -1], a[0, 7, :, -1] = a[0, 7, 0], a[0, 7, :, 0]
    a[0, 7, -1, -1] = a[0, 7, 0, 0]
    a[1, 2, -1, 0], a[1, 9, 0, 0] = np.nan, np.inf
    a[1, 15, -1, -1] *= -1
    not_finite, singular = [(1, 2), (1, 9)], [(0, 1), (0, 5), (0, 7), (1, 2), (1, 9)]
    for call, expected in (
        (lambda m, **k: argand.solve(m, v.astype(dtype), device=device, **k), singular),
        (lambda m, **k: argand.matrix_inverse(m, device=device, **k), singular),
        (
            lambda m, **k: argand.matrix_inverse(m, positive_definite=True, device=device, **k),
            [*singular, (1, 15)],
        ),
        (lambda m, **k: argand.cholesky(m, device=device, **k), [*singular, (1, 15)]),
        (argand.eigvalsh, not_finite),
    ):
        with pytest.raises(
            np.linalg.LinAlgError, match=rf"matrix \[{expected[0][0]}, {expected[0][1]}\]"
        ) as caught:
            call(a)
        error = pickle.loads(pickle.dumps(caught.value))
        assert error.indices == expected
        assert all(np.isnan(error.result[index]).all() for index in expected)
        assert np.array_equal(error.result, call(a, check=False), equal_nan=True)
        is_unchanged = (a == good).all(axis=(-2, -1))
        assert np.array_equal(error.result[is_unchanged], call(good)[is_unchanged])


@pytest.mark.parametrize("dtype", DTYPES)
def test_bits_depend_on_neither_place_nor_threads(random, dtype):
    a = with_spectrum(random, random.uniform(1, 2, (501, 7)), dtype)
    a[::3] *= np.eye(7)
    order = random.permutation(len(a))
    for call in (argand.cholesky, argand.matrix_inverse, lambda m, **k: argand.eigh(m, **k).eigenvectors):
        assert call(a[order], threads=3).tobytes() == call(a)[order].tobytes()


def test_rows_of_any_scale_are_not_singular(random, device):
    a = gaussian(random, 20, 5, 5) + 5 * np.eye(5)
    scales = np.array([1e-12, 1, 1e12, 1e-6, 1e6])
    for rows, columns in ((scales, scales**0), (scales**0, scales), (scales, scales)):
        for batch in (a, a[0]):
            inverse = argand.matrix_inverse((batch * np.outer(rows, columns)).astype("c8"), device=device)
            np.testing.assert_allclose(inverse * np.outer(columns, rows), np.linalg.inv(batch), atol=1e-4)


def test_outputs_and_device_arrays(random, device):
    a = with_spectrum(random, random.uniform(1, 2, (30, 5)), "c8")
    b = gaussian(random, 30, 5, 2).astype("c8")
    factor, x = argand.cholesky(a, device=device), argand.solve(a, b, device=device)
    place = (lambda array: argand.to_device(array, device)) if device else np.copy
    fetch = (lambda array: array.to_host()) if device else np.asarray
    there, sides = place(a), place(b)
    assert np.array_equal(fetch(argand.solve(there, sides)), x)
    assert argand.solve(there, sides, out=sides) is sides
    assert np.array_equal(fetch(sides), x)
    assert argand.cholesky(there, out=there) is there
    assert np.array_equal(fetch(there), factor)
    if device:
        with pytest.raises(argand.DeviceError, match="eigh"):
            argand.eigh(there)


def test_lists_and_real_matrices():
    assert argand.solve([[0, 2], [4, 0]], [2, 8]).tolist() == [2, 1]
    assert argand.solve(np.eye(2, dtype="f4"), [1.5, 2]).dtype == "c8"
    with pytest.raises(argand.MatrixError, match="`a` is singular"):
        argand.matrix_inverse([[1, 2, 3], [4, 5, 6], [7, 8, 9]])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: argand.eigh(np.eye(65)), ValueError, "65 rows.*numpy.linalg"),
        (lambda: argand.cholesky(np.ones((2, 3))), ValueError, "square"),
        (lambda: argand.cholesky(np.ones(3)), ValueError, "square"),
        (lambda: argand.cholesky(np.eye(3, dtype="i4")), TypeError, "astype"),
        (lambda: argand.solve(np.ones((5, 3, 3)), np.ones((5, 3))), ValueError, r"b\[..., None\]"),
        (lambda: argand.solve(np.ones((5, 3, 3)), np.ones((4, 3, 1))), ValueError, "shapes"),
        (lambda: argand.solve(np.eye(2), 1), ValueError, "`b`"),
        (lambda: argand.cholesky(np.eye(2), out=np.empty((2, 2), "c8")), TypeError, "`out`"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
