"""`argand correlate --fft`."""

import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import parse, run, stored, write
from telescope_files import dada, vdif_frames, vdif_values

ORACLE = runpy.run_path(str(Path(__file__).parents[1] / "python/fx_oracle.py"))
numpy_fx, assert_fx_close, hann = ORACLE["numpy_fx"], ORACLE["assert_fx_close"], ORACLE["hann"]


def written(tmp_path, *arguments):
    """The sums, frequencies, times and counts."""
    done = run("correlate", *arguments, "-o", tmp_path / "out.npy")
    assert done.returncode == 0, done.stderr
    return [np.load(tmp_path / f"out{name}.npy") for name in ("", ".frequencies", ".times", ".counts")]


@pytest.mark.parametrize(
    ("extension", "dtype", "flags", "zero"),
    [
        ("cs16", "i2", [], 0),
        ("cu8", "u1", [], 127.5),
        ("cu8", "u1", ["--zero=128"], 128),
        ("cf32", "f4", ["--device=opencl"], 0),
    ],
)
def test_one_file_or_one_for_each_antenna(tmp_path, extension, dtype, flags, zero):
    parts = stored(dtype, 3000, 3, 2)
    exact = numpy_fx((parts - float(zero)) @ [1, 1j], 50)[0]
    together = [write(tmp_path / f"all.{extension}", parts), "--inputs=3"]
    apart = [write(tmp_path / f"{i}.{extension}", parts[:, i].copy()) for i in range(3)]
    for files in (together, apart):
        sums, frequencies, times, counts = written(tmp_path, *files, "--fft=50", "--rate=1k", *flags)
        assert_fx_close(sums, exact)
        assert_allclose(frequencies, 20 * np.arange(-25, 25))
        assert times.tolist() == [1.5]
        assert_array_equal(counts, np.full((3, 3), 60), strict=True)


def test_real_2_bit_voltages_with_a_missing_frame(tmp_path):
    codes = np.random.default_rng(1).integers(0, 4, (64 * 12, 1, 2, 1))
    path = write(tmp_path / "x.vdif", b"".join(vdif_frames(codes, 2, 64, 8, invalid={(3, 1)}).values()))
    flags = np.zeros((64 * 12, 2), bool)
    flags[3 * 64 : 4 * 64, 1] = True
    weights = hann(64) * np.sinc(np.arange(64) / 32 - 1)
    x = vdif_values(codes, 2)[:, 0].real.astype(float)

    sums, frequencies, times, counts = written(tmp_path, path, "--fft=32", "--taps=2", "--integrate=384")
    for k, first in enumerate((0, 384)):
        exact, exact_counts = numpy_fx(x[first : first + 416], 32, weights, flags[first : first + 416])
        assert_fx_close(sums[k], exact)
        assert_array_equal(counts[k], exact_counts)
    assert counts[0].tolist() == [[12, 9], [9, 9]]
    assert_allclose(frequencies, 16 * np.arange(17))
    assert_allclose(times - 1577836805, np.array([208, 576]) / 512, atol=1e-6)


def test_coherence_allows_for_missing_frames(tmp_path):
    codes = np.tile(np.random.default_rng(1).integers(0, 4, (64, 1, 1, 2)), (12, 1, 2, 1))
    frames = vdif_frames(codes, 2, 64, 8, invalid={(k, 1) for k in range(2, 8)})
    done = run("correlate", write(tmp_path / "x.vdif", b"".join(frames.values())), "--fft=64", "--json")
    assert "with the segments that they touch" in done.stderr
    assert parse(done.stdout)["counts"] == [[12, 6], [6, 6]]
    assert_allclose([pair["coherence"] for pair in parse(done.stdout)["pairs"]], 1, rtol=1e-5)


def test_each_channel_of_a_recording_is_split_again(tmp_path):
    parts = stored("i1", 200, 2, 3, 2)
    sums, frequencies, _, _ = written(tmp_path, write(tmp_path / "x.dada", dada(parts)), "--fft=8")
    assert_fx_close(sums, np.concatenate([numpy_fx(parts[:, :, c] @ [1, 1j], 8)[0] for c in range(3)]))
    assert_allclose(frequencies, 1403e6 - 250e3 * np.arange(24))


def test_delays_are_taken_out_and_the_plot_is_over_frequency(tmp_path):
    parts = stored("i2", 4000, 2)
    files = [write(tmp_path / "early.cs16", parts[9:]), write(tmp_path / "late.cs16", parts[:-9])]
    done = run("correlate", *files, "--fft=16", "--delays=0, 9", "--rate=4M", "--plot", tmp_path / "plot.svg")
    assert done.stdout.splitlines()[-1].split()[:5] == ["0", "1", "248", "1.0000", "1.0000"]
    assert {"Frequency (MHz)", "Magnitude", "Phase"} <= set(
        ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fft=101"], "end before their first segment"),
        (["--fft=8", "--integrate=20"], "multiple of --fft, such as 16"),
        (["--fft=8", "--delays=1,2,3"], "--delays has 3 numbers, but there are 2 inputs"),
        (["--fft=8", "--delays=1,nan"], "a number for each input"),
        (["--fft=8", "--delay-rates=0,1"], "within 0.01"),
        (["--taps=4"], "--fft"),
        (["--fft=0"], "--fft"),
    ],
)
def test_mistakes_harm_no_file(tmp_path, arguments, message):
    path = write(tmp_path / "x.cs16", stored("i2", 100, 2, 2))
    written(tmp_path, path, "--inputs=2", "--fft=4")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    done = run("correlate", path, "--inputs=2", *arguments, "-o", tmp_path / "out.npy")
    assert done.returncode != 0
    assert message in done.stderr
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_help_tells_channels_from_fft():
    assert "Only describes data that is already channelised" in run("correlate", "--help").stdout


def test_integrations_start_with_the_first_segment_that_has_samples(tmp_path):
    path = write(tmp_path / "x.cs16", stored("i2", 4096, 2, 2))
    _, _, times, counts = written(
        tmp_path, path, "--inputs=2", "--fft=64", "--integrate=1024", "--delays=-2000,-2010"
    )
    assert counts[:, 0, 1].tolist() == [15, 16, 16, 16]
    assert times.tolist() == [31 * 64 + 512 + 1024 * k for k in range(4)]


def test_the_carrier_of_an_inverted_band(tmp_path):
    """A quarter of a turn for each sample of delay, which the lower sideband conjugates."""
    source = stored("i1", 1001, 2).clip(-127) @ [1, 1j]
    x = np.stack([source[1:], -1j * source[:-1]], axis=-1).conj()
    path = write(tmp_path / "x.dada", dada(x.view(float).reshape(-1, 2, 1, 2).astype("i1"), BW=-2))
    sums, frequencies, _, _ = written(tmp_path, path, "--fft=8", "--delays=0,1", "--carrier=700.25")
    assert_allclose(sums[:, 0, 1], sums[:, 0, 0], rtol=1e-5)
    assert_allclose(frequencies, 1401e6 - 250e3 * np.arange(8))
