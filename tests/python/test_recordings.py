import json
import os
import subprocess
import tarfile
import wave

import numpy as np
import pytest
import sigmf
from numpy.testing import assert_allclose, assert_array_equal

import argand


def write_sigmf(stem, datatype, parts, channels=1):
    parts.tofile(stem.with_suffix(".sigmf-data"))
    fields = {"core:datatype": datatype, "core:sample_rate": 2.4e6, "core:num_channels": channels}
    recording = sigmf.SigMFFile(data_file=stem.with_suffix(".sigmf-data"), global_info=fields)
    recording.add_capture(0, metadata={"core:frequency": 915e6})
    recording.tofile(stem.with_suffix(".sigmf-meta"))
    return recording


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize(
    ("datatype", "dtype"),
    [
        ("cf32_le", "<f4"),
        ("cf64_be", ">f8"),
        ("ci16_le", "<i2"),
        ("ci16_be", ">i2"),
        ("ci8", "i1"),
        ("cu8", "u1"),
        ("ci32_le", "<i4"),
        ("rf32_le", "<f4"),
        ("ri16_le", "<i2"),
    ],
)
def test_files_that_the_sigmf_package_writes(tmp_path, random, datatype, dtype, channels):
    parts = random.integers(0 if "u" in datatype else -100, 100, 400).astype(dtype)
    write_sigmf(tmp_path / "written", datatype, parts, channels)
    expected = sigmf.fromfile(tmp_path / "written.sigmf-meta").read_samples()
    # The sigmf package puts an unsigned zero at 128, and Argand midway between 127 and 128.
    recording = argand.open(tmp_path / "written", zero=128 if "u" in datatype else None)
    assert (recording.sample_rate, recording.frequency, recording.shape) == (2.4e6, 915e6, expected.shape)
    assert_allclose(recording[:], expected, rtol=1e-7)
    assert recording[:].dtype == recording.dtype
    for key in (slice(5, 50, 3), slice(None, None, -7), -1, slice(9, 2)):
        assert_array_equal(recording[key], np.asarray(recording)[key])


def test_archives(tmp_path, random):
    parts = random.integers(-100, 100, 600_000, "i2")
    write_sigmf(tmp_path / "first", "ci16_le", parts).archive(tmp_path / "one.sigmf")
    write_sigmf(tmp_path / "second", "ci16_le", -parts)
    with tarfile.open(tmp_path / "both.sigmf.gz", "w:gz", compresslevel=1) as archive:
        for path in sorted(tmp_path.glob("*.sigmf-*")):
            archive.add(path, f"set/{path.name}")
    assert_array_equal(argand.open(tmp_path / "one.sigmf").read(200_000, raw=True).ravel(), parts[400_000:])
    assert_array_equal(
        argand.open(tmp_path / "both.sigmf.gz", member="second").read(200_000, raw=True).ravel(),
        -parts[400_000:],
    )
    with pytest.raises(argand.ReadError, match="first second"):
        argand.open(tmp_path / "both.sigmf.gz")


@pytest.mark.parametrize("width", [1, 2, 3])
def test_wav_agrees_with_the_command(tmp_path, random, width):
    with wave.open(str(tmp_path / "iq.wav"), "wb") as file:
        file.setparams((2, width, 48000, 0, "NONE", ""))
        file.writeframes(random.bytes(2000 * width))
    printed = subprocess.run(
        [os.environ["ARGAND_COMMAND"], "stats", "--json", tmp_path / "iq.wav"], capture_output=True, check=True
    )
    (expected,) = json.loads(printed.stdout)["inputs"]
    stats = argand.power_stats(argand.open(tmp_path / "iq.wav"))
    assert (stats.peak_index, stats.mean_power_db()) == (
        expected["peak_index"],
        pytest.approx(expected["mean_power_db"], abs=1e-5),
    )


def test_planes_warnings_and_errors(tmp_path, noise):
    x = noise(50, 3)
    np.save(tmp_path / "planes.npy", np.asfortranarray(x))
    assert_array_equal(argand.open(tmp_path / "planes.npy", inputs=3)[10:20, 1], x[10:20, 1])
    (tmp_path / "cut.cu8").write_bytes(bytes(5))
    with pytest.warns(UserWarning, match="ignored the last 1 byte"):
        assert len(argand.open(tmp_path / "cut.cu8")) == 2
    (tmp_path / "what.bin").write_bytes(bytes(8))
    with pytest.raises(argand.ReadError, match=r"what\.bin: .*format="):
        argand.open(tmp_path / "what.bin")
    with pytest.raises(OSError, match="absent"):
        argand.open(tmp_path / "absent.cu8")


def raw_recording(tmp_path, random, format, inputs):
    parts = random.standard_normal(240).astype(f"f{int(format[2:]) // 8}") if format[1] == "f" else None
    (tmp_path / "samples").write_bytes(random.bytes(960) if parts is None else parts.tobytes())
    return argand.open(tmp_path / "samples", format=format, inputs=inputs, full_scale=100)


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("format", ["cu8", "cs8", "cs16", "cs16_be", "cs24", "cs32", "cf32", "cf64", "rf32"])
def test_raw_samples_measure_as_scaled_ones(tmp_path, random, format, inputs):
    recording = raw_recording(tmp_path, random, format, inputs)
    stats = argand.power_stats(recording.read(raw=True), zero=recording.zero, full_scale=recording.full_scale)
    power = abs(recording.read().astype("c16")) ** 2
    assert stats == pytest.approx((power.mean(), power.max(), power.argmax()), rel=1e-6)


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("format", ["cs4", "cu4", "cu16", "cu32", "ru8", "rs8", "rs16", "rs24", "rs32"])
def test_other_raw_samples_are_not_mistaken_for_iq(tmp_path, random, format, inputs):
    recording = raw_recording(tmp_path, random, format, inputs)
    stored = recording.read(raw=True)
    with pytest.raises(TypeError, match=f"{format} samples.*without raw=True"):
        argand.power_stats(stored, zero=recording.zero, full_scale=recording.full_scale)
    if format != "rs24":
        assert stored[format].tobytes() == recording.path.read_bytes()


def test_indexing_and_the_npy_layout(tmp_path, noise):
    x = noise(20, 3)
    np.save(tmp_path / "inputs_first.npy", x.T.copy())
    recording = argand.open(tmp_path / "inputs_first.npy")
    for key in (..., (), (..., 1), (..., 4, 1), (4, ...), -20, np.int64(19)):
        assert_array_equal(recording[key], x[key], strict=True)
    for index in (20, -21):
        with pytest.raises(IndexError, match="has 20 samples"):
            recording[index]
    for key, name in (([1, 2], "index"), (slice(1e1), "stop")):
        with pytest.raises(TypeError, match=f"`{name}`"):
            recording[key]
