import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from containers import chunk, fmt_chunk, riff
from support import COMMAND, iq, parse, run, stored, write


def exact(x):
    """[time][...][input] to [...][i][j]."""
    return np.einsum("t...i,t...j->...ij", x, x.conj()).astype("c16")


def raw(x, zero=0):
    return iq(x, zero=zero, full_scale=1)


@pytest.fixture
def matrices(tmp_path):
    def correlate(*arguments, warning=None, **options):
        done = run("correlate", *arguments, "-o", tmp_path / "out.npy", **options)
        assert done.returncode == 0, done.stderr
        assert warning in done.stderr if warning else done.stderr == ""
        return np.load(tmp_path / "out.npy")

    return correlate


def assert_close(got, expected):
    assert got.shape == expected.shape
    assert abs(got - expected).max() <= 1e-5 * abs(expected).max()


@pytest.mark.parametrize(
    ("dtype", "name", "zero"), [("i1", "cs8", 0), ("i2", "cs16", 0), (">i2", "cs16_be", 0), ("u1", "cu8", 128)]
)
def test_integers_are_exact(tmp_path, matrices, dtype, name, zero):
    x = stored(dtype, 40_000, 3, 11, 2)
    got = matrices(
        write(tmp_path / "x.bin", x), "--format", name, "--zero", zero, "--inputs=11", "--channels=3"
    )
    assert np.array_equal(got, exact(raw(x, zero)))


@pytest.mark.parametrize(("name", "flip"), [("cs4", 0), ("cu4", 0x88)])
def test_nibbles(matrices, name, flip):
    x = stored("i1", 1000, 12, 2) >> 4
    packed = ((x[..., 0] << 4 | x[..., 1] & 15).astype("u1") ^ flip).tobytes()
    assert np.array_equal(matrices("-", "--format", name, "--inputs=12", stdin=packed), exact(raw(x)))
    assert_close(
        matrices("-", "--format", name, "--inputs=12", "--zero", 8.5 if flip else 0.5, stdin=packed),
        exact(raw(x, 0.5)),
    )


def test_one_file_for_each_receiver(tmp_path, matrices):
    a, b, c = stored("u1", 3, 900_000, 2)
    got = matrices(
        write(tmp_path / "a.cu8", a),
        write(tmp_path / "b.cu8", b),
        write(tmp_path / "c.cu8", c),
        "--full-scale=128",
    )
    assert_close(got, exact(iq(np.stack([a, b, c], 1))))


def test_mixed_containers(tmp_path, matrices):
    a, b = stored("i2", 500, 2), raw(stored("f4", 2, 500, 2)).astype("c8")
    np.save(tmp_path / "b.npy", b)
    got = matrices(
        write(tmp_path / "a.wav", riff(fmt_chunk(), chunk(b"data", a.tobytes()))), tmp_path / "b.npy"
    )
    assert_close(got, exact(np.vstack([raw(a), b]).T))
    assert_close(matrices(tmp_path / "b.npy"), exact(b.T))


def test_integrations(tmp_path, matrices):
    x = stored("i1", 700_000, 2, 2)
    got = matrices(write(tmp_path / "x.cs8", x), "--inputs=2", "--integrate=300000", warning="only 100,000")
    assert np.array_equal(got, [exact(raw(x[t : t + 300_000])) for t in (0, 300_000, 600_000)])
    assert np.array_equal(matrices(tmp_path / "x.cs8", "--inputs=2", "--samples=7"), exact(raw(x[:7])))


def test_blocks_with_headers(tmp_path, matrices):
    x = stored("i1", 3, 4, 50, 2, 2)
    path = write(tmp_path / "x.raw", b"".join(b"header!" + block.tobytes() for block in x))
    got = matrices(
        path, "--format=cs8", "--inputs=2", "--channels=4", "--block=50", "--block-header=7", "--integrate=75"
    )
    by_time = raw(x).transpose(0, 2, 1, 3).reshape(150, 4, 2)
    assert np.array_equal(got, [exact(by_time[:75]), exact(by_time[75:])])


def test_coherence_and_phase(tmp_path):
    a = raw(stored("f4", 1000, 2))
    path = write(tmp_path / "x.cf32", np.stack([a, 3 * a * np.exp(-0.5j), 0 * a], 1).astype("c8"))
    result = parse(run("correlate", path, "--inputs=3", "--json").stdout)
    first, silent, _ = result["pairs"]
    assert (first["i"], first["j"], result["samples"]) == (0, 1, 1000)
    assert (first["coherence"], first["phase_deg"]) == pytest.approx((1, np.degrees(0.5)), rel=1e-5)
    assert (silent["coherence"], silent["phase_deg"], result["powers"][0][2]) == (None, None, 0)
    assert "1.0000    28.65°" in run("correlate", path, "--inputs=3").stdout


def test_many_pairs_are_summarised(tmp_path):
    x = stored("i1", 1000, 100, 2)
    x[:, 71] = x[:, 13]
    lines = run("correlate", write(tmp_path / "x.cs8", x), "--inputs=100").stdout.splitlines()
    assert "over 4,950 pairs" in lines[-12]
    assert lines[-10].split()[:3] == ["13", "71", "1.0000"]


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ("--inputs=100", "Input j"),
        ("--inputs=2 --channels=50", "Channel"),
        ("--inputs=4 --integrate=5", "Sample"),
    ],
)
def test_plots(tmp_path, options, label):
    done = run(
        "correlate",
        write(tmp_path / "x.cs8", stored("i1", 100_000)),
        *options.split(),
        "--plot",
        tmp_path / "x.svg",
    )
    assert done.returncode == 0
    assert {label, "Phase"} <= {element.text for element in ElementTree.parse(tmp_path / "x.svg").iter()}
    assert "nan" not in (tmp_path / "x.svg").read_text()


def test_unequal_lengths_and_rates_are_named(tmp_path, matrices):
    a, b = stored("i1", 2, 100, 2)
    long, short = write(tmp_path / "a_250k.cs8", a), write(tmp_path / "b.cs8", b[:60])
    got = matrices(long, short, warning=f"{short} ends after 60 samples, so the rest of {long}")
    assert np.array_equal(got, exact(raw(np.stack([a, b], 1)[:60])))
    done = run("correlate", long, write(tmp_path / "c_1024k.cs8", b))
    assert done.returncode == 1
    assert all(word in done.stderr for word in ("a_250k.cs8 has 250 kS/s", "c_1024k.cs8 has 1.024 MS/s"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--inputs=3000000"], "of memory"),
        (["--inputs=1000"], "no whole sample"),
        (["--channels=4"], "--inputs"),
        ([], "one input"),
        (["missing.cs8"], "missing.cs8: No such file"),
    ],
)
def test_a_failed_run_leaves_the_output_as_it_was(tmp_path, arguments, cause):
    out = write(tmp_path / "out.npy", b"old")
    done = run("correlate", write(tmp_path / "x.cs8", bytes(100)), *arguments, "-o", out)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
    assert (out.read_bytes(), len(os.listdir(tmp_path))) == (b"old", 2)


def test_an_input_is_not_overwritten(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((2, 5), "c8"))
    assert "is an input" in run("correlate", tmp_path / "x.npy", "-o", tmp_path / "x.npy").stderr


def test_ctrl_c_gives_the_sums_so_far():
    command = [COMMAND, "correlate", "-", "--format=cs8", "--inputs=2", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(bytes([1, 0, 0, 1]) * 100_000)
        process.stdin.flush()
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert parse(process.stdout.read())["pairs"][0]["sum"] == [0, -100_000]


def test_doubtful_files_are_warned_of(tmp_path, matrices):
    a, b = (write(tmp_path / f"x_{name}_250k.cs8", bytes(20)) for name in ("433.92M", "868M"))
    matrices(a, a, warning="named before")
    matrices(a, b, warning="different frequencies")
    np.save(tmp_path / "x.npy", np.full((6, 100), 1e-50j))
    matrices(tmp_path / "x.npy", warning="outside the float range")
    assert "--block is for raw files" in run("correlate", tmp_path / "x.npy", "--inputs=2", "--block=3").stderr


def test_a_forgotten_output_name_harms_no_recording(tmp_path):
    paths = [tmp_path / f"{name}.npy" for name in "abc"]
    for path in paths:
        np.save(path, np.ones(100, np.complex128))
    done = run("correlate", "-o", *paths)
    assert (done.returncode, np.load(paths[0]).shape) == (1, (100,))
    assert "may be a recording" in done.stderr
    for count in ("1e1", "0.02k"):
        assert run("correlate", "--samples", count, "-o", tmp_path / "out.npy", *paths).returncode == 0
    assert (np.load(tmp_path / "out.npy") == 20).all()
