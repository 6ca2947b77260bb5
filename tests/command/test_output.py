"""What `argand stats` shows, and how it behaves on a terminal and a live pipe."""

import os
import pty
import select
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from support import COMMAND, iq, parse, run, stats, stored, write


def test_text(tmp_path):
    path = write(tmp_path / "x_1k.cs16", np.array([[0, 0], [0, -32768], [0, 0], [0, 0]], "i2"))
    assert run("stats", path).stdout.splitlines()[1:] == [
        "  format         cs16 (raw), zero 0, full scale 32768",
        "  duration       4 ms at 1 kS/s (rate from the file name)",
        "  samples        4",
        "  mean power     -6.021 dBFS",
        "  peak power     0.000 dBFS",
        "  PAPR           6.021 dB",
        "  mean-to-peak   0.25000",
        "  peak position  sample 1, at 1 ms",
        "  DC offset      I +0, Q -0.25",
        "  clipped        1 (25%) reach -32768 or 32767",
    ]


@pytest.mark.parametrize(("dtype", "extension"), [("f4", "cf32"), ("u1", "cu8")])
def test_ccdf(tmp_path, dtype, extension):
    x = stored(dtype, 500_000, 2)
    (got,) = stats(write(tmp_path / f"x.{extension}", x), "--ccdf")["inputs"]
    falling = 10 * np.log10(np.sort(abs(iq(x)).astype(float) ** 2)[::-1])
    assert [level["probability"] for level in got["ccdf"]] == [0.1, 0.01, 0.001, 0.0001]
    for level, above in zip(got["ccdf"], [50_000, 5000, 500, 50], strict=True):
        assert level["power_db"] == pytest.approx(falling[above], abs=0.005)
        assert level["above_mean_db"] == pytest.approx(level["power_db"] - got["mean_power_db"])


def test_plot_shows_the_burst_where_it_is(tmp_path):
    x = np.full(800_000, 0.01, "c8")
    x[200_000:400_000] = 1
    stats(write(tmp_path / "x.cf32", x), "--plot", tmp_path / "x.svg")
    mean = ElementTree.parse(tmp_path / "x.svg").getroot()[-1].get("d")
    across, down = np.array([point.split() for point in mean[1:].split("L")], float).T
    high = (across[down < down.mean()] - across.min()) / np.ptp(across)
    assert (high.min(), high.max()) == pytest.approx((0.25, 0.5), abs=0.01)


def test_names_stay_text(tmp_path):
    path = write(tmp_path / os.fsdecode(b'<a> & "b"\x1b\xff.cu8'), bytes(100))
    assert stats(path, "--plot", tmp_path / "x.svg")["file"].endswith('<a> & "b"\x1b\ufffd.cu8')
    assert '<a> & "b"' in "".join(ElementTree.parse(tmp_path / "x.svg").getroot().itertext())
    assert "\x1b" not in run("stats", path).stdout


def test_a_failed_run_harms_no_file(tmp_path):
    plot = write(tmp_path / "x.svg", b"old")
    recording = write(tmp_path / "x.cu8", b"samples!")
    assert run("stats", tmp_path / "missing.cu8", "--plot", plot).returncode == 1
    assert run("stats", "--plot", recording, recording).returncode == 2
    assert "can't be written" in run("stats", recording, "--plot", tmp_path / "no" / "x.svg").stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "x.svg": b"old",
        "x.cu8": b"samples!",
    }


def test_a_full_disk_is_an_error(tmp_path):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([COMMAND, "stats", write(tmp_path / "x.cu8", bytes(8))], stdout=full, check=False)
    assert done.returncode == 1


def test_progress_and_ctrl_c_on_a_live_pipe():
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "stats", "-", "--format=cu8", "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=terminal,
        bufsize=0,
    ) as process:
        sent = 0
        while not select.select([screen], [], [], 0.05)[0] and sent < 2**28:
            sent += process.stdin.write(bytes(300_000))
        assert b"samples" in os.read(screen, 1000)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        result = parse(process.stdout.read())
    assert (result["interrupted"], result["inputs"][0]["samples"]) == (True, sent // 2)


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="a sanitizer takes memory of its own")
@pytest.mark.parametrize("options", [[], ["--threads=64"], ["--inputs=16384", "--threads=64"]])
def test_memory_does_not_grow_with_the_file(tmp_path, options):
    path = write(tmp_path / "x.cu8", b"")
    os.truncate(path, 2**30)
    done = subprocess.run(["time", "-f%M", COMMAND, "stats", path, *options], capture_output=True, check=True)
    assert int(done.stderr) < 64 * 1024


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="a sanitizer takes memory of its own")
def test_ccdf_of_every_exponent_takes_little_memory(tmp_path):
    path = write(tmp_path / "x.cf32", stored("u1", 2**24))
    command = ["time", "-f%M", COMMAND, "stats", path, "--ccdf", "--inputs=128"]
    assert int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1]) < 64 * 1024


def test_a_closed_pipe_leaves_no_draft(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [COMMAND, "stats", write(tmp_path / "x.cu8", bytes(8)), "--plot", tmp_path / "x.svg"]
    assert subprocess.run(command, stdout=writer, check=False).returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["x.cu8"]
