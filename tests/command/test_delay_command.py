"""`argand delay` on recordings of one source, with known delays, shifts and start times."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from support import parse, run
from telescope_files import vdif_frames

RATE, SIZE = 1e6, 2**15


def received(delay=0.0, hertz=0.0, start=0, seed=1, band=1.0):
    """What a receiver that starts `start` samples late has of the source, in noise of its own."""
    source = np.random.default_rng(seed).standard_normal(4 * SIZE).view("c16")
    frequencies = np.fft.fftfreq(2 * SIZE)
    source *= np.abs(frequencies) <= band / 2
    signal = np.fft.ifft(source * np.exp(-2j * np.pi * frequencies * (delay - start)), norm="ortho")[:SIZE]
    noise = np.random.default_rng([seed, abs(int(10 * delay))]).standard_normal(2 * SIZE).view("c16")
    return (signal * np.exp(2j * np.pi * hertz / RATE * np.arange(SIZE)) + noise / 2).astype("c8")


def sigmf(path, samples, start=None, frequency=None, rate=RATE):
    capture = {"core:sample_start": 0, "core:datetime": start, "core:frequency": frequency}
    meta = {
        "global": {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:sample_rate": rate},
        "captures": [{key: value for key, value in capture.items() if value is not None}],
        "annotations": [],
    }
    samples.tofile(path.with_suffix(".sigmf-data"))
    path.with_suffix(".sigmf-meta").write_text(json.dumps(meta))
    return path.with_suffix(".sigmf-meta")


def delay(*arguments, warning=None, **options):
    done = run("delay", "--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    assert warning in done.stderr if warning else done.stderr == ""
    return parse(done.stdout)


@pytest.fixture
def pair(tmp_path):
    return sigmf(tmp_path / "a", received(123.4, -250) + 3), sigmf(tmp_path / "b", received() + 3j)


def test_delay_and_shift_in_every_unit(pair):
    found = delay(*pair)
    assert found["stands_out"]
    assert (found["delay_samples"], 1e6 * found["delay_seconds"]) == pytest.approx((123.4, 123.4), abs=0.02)
    assert (found["shift_hz"], RATE * found["shift_cycles"]) == pytest.approx((-250, -250), abs=0.3)
    assert found["coherence"] == pytest.approx(0.8, abs=0.01)
    assert delay(*pair[::-1], "--whiten")["delay_samples"] == pytest.approx(-123.4, abs=0.02)
    text = run("delay", *pair).stdout
    assert f"{found['delay_samples']:.3f} samples, {found['delay_seconds']:.6g} s (A is later than B)" in text
    assert f"{found['shift_hz']:.3f} Hz" in text


def test_ranges(pair):
    found = delay(*pair, "--start", "10ms", "--samples", "5k", "--max-lag", "200us", "--max-shift", "1k")
    assert [found["a"]["first_sample"], found["b"]["samples"], found["max_lag"]] == [10_000, 5000, 200]
    assert found["delay_samples"] == pytest.approx(123.4, abs=0.05)
    assert not delay(*pair, "--max-lag", 50)["stands_out"]
    assert not delay(*pair, "--max-shift", 0)["stands_out"]
    assert delay(*pair, "--max-lag", 123, warning="raise --max-lag")["delay_samples"] == 123


def test_start_times_and_tunings_are_allowed_for(tmp_path):
    a = sigmf(
        tmp_path / "a", received(20, -99_960, 9000.25, band=0.75), "2024-01-01T00:00:00.00900025Z", 100.1e6
    )
    b = sigmf(tmp_path / "b", received(band=0.75), "2024-01-01T00:00:00Z", 100e6)
    for files, sign in (((a, b), 1), ((b, a), -1)):
        found = delay(*files, "--samples", "8k")
        assert found["delay_samples"] == pytest.approx(20 * sign, abs=0.03)
        assert found["shift_hz"] == pytest.approx(40 * sign, abs=2)
        assert (found["start_difference"], found["tuning_difference"]) == (sign * 0.00900025, sign * 1e5)
    found = delay(a, b, "--ignore-start-times", "--max-lag", "10k", "--max-shift", 100)
    assert found["delay_samples"] == pytest.approx(20 - 9000.25, abs=0.03)


@pytest.mark.parametrize("parts", [1, 2])
def test_two_bit_recordings_with_an_invalid_frame(tmp_path, parts):
    for name, samples in (("a", received(-5.7)), ("b", received())):
        if parts == 1:
            # The positive frequencies make a real signal with the same delay.
            samples = np.fft.irfft(np.fft.fft(samples)[: SIZE // 2], SIZE) * np.sqrt(2) + 0j
        codes = np.digitize(np.stack([samples.real, samples.imag][:parts], -1), [-1, 0, 1])
        frames = vdif_frames(codes[:, None, None], 2, 1024, 1000, invalid={(3, 0)} if name == "a" else ())
        (tmp_path / f"{name}.vdif").write_bytes(b"".join(frames.values()))
    for options in ((), ("--max-shift", 0)):
        found = delay(tmp_path / "a.vdif", tmp_path / "b.vdif", "--rate", "1.024M", *options, warning="1,024")
        assert found["delay_samples"] == pytest.approx(-5.7, abs=0.04)


def test_inputs_of_one_recording_and_a_pipe(tmp_path):
    np.stack([received(), received(7.5), received(-2)], 1).tofile(path := tmp_path / "three.cf32")
    assert delay(path, "--inputs", 3)["delay_samples"] == pytest.approx(-7.5, abs=0.02)
    found = delay("-", path, "--format", "cf32", "--inputs", 3, "--pick", "1,2", stdin=path.read_bytes())
    assert found["delay_samples"] == pytest.approx(9.5, abs=0.02)
    assert found["delay_seconds"] is found["shift_hz"] is None


@pytest.mark.parametrize("options", [(), ("--max-shift", 0), ("--max-lag", 0)])
def test_it_says_when_nothing_stands_out_and_still_plots(tmp_path, pair, options):
    for other in (received(seed=2), np.ones(SIZE, "c8"), received()[:1]):
        files = pair[1], sigmf(tmp_path / "other", other)
        done = run("delay", *files, "--samples", 4000, "--plot", tmp_path / "plot.svg", *options)
        assert (done.returncode, done.stderr) == (0, "")
        assert "No peak stands out from the noise" in done.stdout
        assert "No peak stands out" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
        assert "nan" not in (tmp_path / "plot.svg").read_text().split("base64")[0]
        assert delay(*files, "--samples", 4000, *options)["delay_samples"] is None


def test_the_plot_has_the_surface(tmp_path, pair):
    found = delay(*pair, "--plot", tmp_path / "plot.svg")
    plot = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert f"{found['delay_samples']:.3f} samples" in "".join(plot.itertext())
    assert plot.find(".//{*}image").get("width") == "384"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("third.cf32",), 2, "two recordings"),
        (("--pick", "0"), 2, "two inputs"),
        (("--pick", "0,1"), 1, "no input 1"),
        (("--channel", 1), 1, "no channel 1"),
        (("--max-shift", "-5"), 2, "negative"),
        (("--max-shift", "600k"), 1, "half the rate"),
        (("--samples", "100M"), 1, "--samples"),
        (("--start", "1s"), 1, "a.sigmf-meta"),
    ],
)
def test_bad_options_leave_the_old_plot(tmp_path, pair, options, status, message):
    (tmp_path / "old.svg").write_text("<svg/>")
    done = run("delay", *pair, "--plot", tmp_path / "old.svg", *options)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert (tmp_path / "old.svg").read_text() == "<svg/>"


def test_recordings_that_cannot_be_compared(tmp_path):
    a = sigmf(tmp_path / "a", received(), "2024-01-01T00:00:00Z")
    for other, message in (
        (sigmf(tmp_path / "late", received(), "2024-01-01T00:00:05Z"), "--ignore-start-times"),
        (sigmf(tmp_path / "fast", received(), rate=2e6), "--new-rate"),
        (tmp_path / "missing.cf32", "missing.cf32"),
    ):
        done = run("delay", a, other)
        assert (done.returncode, done.stdout) == (1, "")
        assert message in done.stderr
    assert delay(a, sigmf(tmp_path / "undated", received(3)), warning="no start time")["stands_out"]
