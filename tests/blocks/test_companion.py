"""The definitions and the examples, through `grcc`, and the manual's code."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from graphs import assert_close, finish, noise

import argand
import argand.gnuradio

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples/grc").glob("*.grc"))
PACKAGES = Path(argand.__file__).absolute().parents[1]
GRCC = shutil.which("grcc", path=Path(sys.executable).parent)


def python(*arguments, home, check=True):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "GRC_"))}
    command = [sys.executable, *map(str, arguments)]
    environment = kept | {"HOME": str(home), "PYTHONPATH": str(PACKAGES)}
    return subprocess.run(command, env=environment, check=check, text=True, capture_output=True)


def compile_in(home, *flowgraphs):
    if not GRCC:
        pytest.skip("grcc is not installed")
    python("-m", "argand.gnuradio", "install", home=home)
    python(GRCC, "-o", home, *flowgraphs, home=home)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    ratio = (ROOT / "examples/grc/change_rate.grc").read_text().replace("change_rate", "any_ratio")
    (home / "any_ratio.grc").write_text(ratio.replace("kind: rational", "kind: ratio, ratio: 48e3 / samp_rate"))
    vectors = (ROOT / "examples/grc/see_spectrum.grc").read_text().replace("see_spectrum", "vectors")
    vectors = re.sub(r"argand_spectrum\n.*", "argand_channelizer\n  parameters: {channels: '1024'}", vectors)
    (home / "vectors.grc").write_text(vectors.replace("type: float", "type: complex"))
    compile_in(home, *EXAMPLES, *home.glob("*.grc"))
    return home


@pytest.fixture
def example(compiled, tmp_path, monkeypatch):
    """Runs one in `tmp_path`, after setting some of its variables as a widget would."""
    monkeypatch.chdir(tmp_path)

    def run(name, **variables):
        graph = runpy.run_path(str(compiled / f"{name}.py"))[name]()
        for variable, value in variables.items():
            getattr(graph, f"set_{variable}")(value)
        graph.start()
        finish(graph)

    return run


def assert_tone(file, frequency, amplitude=1):
    """In cycles a sample, once the filter has filled."""
    x = np.fromfile(file, np.complex64)[5000:]
    assert len(x) > 10_000
    assert_close(
        x[1:] * x[:-1].conj(), np.full(len(x) - 1, amplitude**2 * np.exp(2j * np.pi * frequency)), 2e-3
    )


def test_every_block_has_a_definition_and_an_example():
    definitions = [path.read_text() for path in Path(argand.gnuradio.__file__).parent.glob("grc/*.block.yml")]
    examples = "".join(path.read_text() for path in EXAMPLES)
    for name in argand.gnuradio.__all__:
        (definition,) = (text for text in definitions if f"argand.gnuradio.{name}(" in text)
        assert definition.splitlines()[0] in examples


def test_pull_out_channel(example):
    example("pull_out_channel")
    assert_tone("channel.cf32", 5e3 / 100e3)
    example("pull_out_channel", tuning=215e3)
    assert_tone("channel.cf32", -10e3 / 100e3)


@pytest.mark.parametrize("name", ["change_rate", "any_ratio"])
def test_change_rate(example, name):
    example(name, samp_rate=250e3)
    assert_tone("resampled.cf32", 6e3 / 48e3)


def test_split_band(example):
    example("split_band")
    assert_tone("above.cf32", 10e3 / 100e3)
    assert np.abs(np.fromfile("below.cf32", np.complex64)[100:]).max() < 1e-3
    example("split_band", chosen=[0, 2])
    assert_tone("below.cf32", 10e3 / 100e3)


def test_a_channelizer_with_no_outputs_gives_vectors(example):
    example("vectors")
    assert np.abs(np.fromfile("spectra.f32", np.complex64, 150 * 1024)[-1024:]).argmax() == 128


def test_long_filter(example):
    example("long_filter")
    assert_tone("filtered.cf32", 0.048)
    example("long_filter", cutoff=20e3)
    assert np.abs(np.fromfile("filtered.cf32", np.complex64)[5000:]).max() < 1e-3


def test_see_spectrum(example):
    example("see_spectrum", average=32)
    rows = np.fromfile("spectra.f32", np.float32).reshape(-1, 1024)
    assert rows.argmax(axis=1).tolist() == [640] * (200_000 // 1024 // 32)
    assert rows[:, 640] == pytest.approx(0, abs=0.01)


def test_fuse_arithmetic(example):
    example("fuse_arithmetic", gain=3)
    assert_tone("product.cf32", 0.01, amplitude=3)


def test_correlate_antennas(example):
    example("correlate_antennas")
    means = np.fromfile("cross_powers.cf32", np.complex64).reshape(-1, 64, 2, 2)
    assert len(means) == 6
    assert_close(means[..., 1, 0], means[..., 0, 0])


def test_play_recording_as_a_program(compiled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with argand.Writer("a.wav", "cf32", rate=48_000) as writer:
        writer.write(noise(5000))
    python(compiled / "play_recording.py", "--recording", "a.wav", home=tmp_path)
    np.testing.assert_array_equal(np.fromfile("samples.cf32", np.complex64), noise(5000))


def test_uninstalling_leaves_other_blocks(tmp_path):
    folder = tmp_path / "blocks"
    python("-m", "argand.gnuradio", "install", folder, home=tmp_path)
    (folder / "other.block.yml").touch()
    assert "Removed 8" in python("-m", "argand.gnuradio", "uninstall", folder, home=tmp_path).stdout
    assert os.listdir(folder) == ["other.block.yml"]
    failed = python("-m", "argand.gnuradio", "install", folder / "other.block.yml", home=tmp_path, check=False)
    assert failed.returncode == 1
    assert "other.block.yml" in failed.stderr


def test_the_pages_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gnuradio.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
