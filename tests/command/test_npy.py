import numpy as np
import pytest
from support import assert_measures, iq, refusal, scaled, stats, stored, write

X = iq(stored("f4", 3, 50_000, 2)).astype("c8")


def save(folder, array, version=None):
    with (folder / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    return folder / "x.npy"


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<c8", ">c8", "<c16", ">c16"])
def test_inputs_by_time(tmp_path, dtype, order):
    assert_measures(stats(save(tmp_path, X.astype(dtype, order))), *X)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_one_dimension(tmp_path, version):
    path = save(tmp_path, X[0], version)
    assert_measures(stats(path), X[0])
    assert_measures(stats("-", stdin=path.read_bytes()), X[0])


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "u2", "i4", "f4", ">f8"])
def test_real_types(tmp_path, dtype):
    x = stored(dtype, 2, 100)
    assert_measures(stats(save(tmp_path, x)), *scaled(x))


@pytest.mark.parametrize("order", ["C", "F"])
def test_time_by_inputs_has_to_be_said(tmp_path, order):
    path = save(tmp_path, X.T.copy(order))
    assert "--inputs 3" in refusal(path)
    assert_measures(stats(path, "--inputs=3"), *X)


def test_pairs(tmp_path):
    x = stored("i2", 3, 100, 2)
    assert_measures(stats(save(tmp_path, x)), *iq(x))
    path = save(tmp_path, x[0])
    assert "--format cs16" in refusal(path)
    assert_measures(stats(path, "--format=cs16"), iq(x[0]))


def test_truncated(tmp_path):
    path = save(tmp_path, X[0])
    assert_measures(stats(write(path, path.read_bytes()[:-80]), warning="80 more bytes"), X[0, :-10])
    path = save(tmp_path, X)
    assert "incomplete" in refusal(write(path, path.read_bytes()[:-80]))
    assert "inside its .npy header" in refusal(write(path, path.read_bytes()[:40]))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(0, "c8"), "empty"),
        (np.zeros(3, "i8"), "not supported"),
        (np.zeros(3, "f2"), "not supported"),
        (np.zeros(3, "S2"), "not supported"),
        (np.zeros(3, "U1"), "not supported"),
        (np.zeros(3, "O"), "not supported"),
        (np.zeros(3, "i2,i2"), "structured"),
        (np.zeros((2, 3, 4), "c8"), "three-dimensional"),
        (np.zeros((1, 1, 1, 1), "c8"), "dimensions"),
    ],
)
def test_unsupported(tmp_path, array, cause):
    assert cause in refusal(save(tmp_path, array))


def test_flat_pairs(tmp_path):
    x = stored("i2", 100, 2)
    assert_measures(stats(save(tmp_path, x.ravel()), "--format=cs16"), iq(x))


def test_a_second_array_is_a_warning(tmp_path):
    path = save(tmp_path, X[0])
    assert_measures(stats(write(path, path.read_bytes() * 2), warning="after the array"), X[0])
