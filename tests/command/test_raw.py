import gzip
import lzma

import numpy as np
import pytest
from support import assert_measures, iq, refusal, run, scaled, stats, stored, write

EXTENSIONS = {
    "f4": "cf32 fc32 cfile complex CF32",
    "f8": "cf64",
    "i4": "cs32",
    "i2": "cs16 sc16 ci16 c16 complex32s",
    "u2": "cu16 complex32u",
    "i1": "cs8 sc8 ci8 c8 complex16s",
    "u1": "cu8 uc8 complex16u CU8",
}


@pytest.mark.parametrize(
    ("dtype", "extension"), [(d, e) for d, names in EXTENSIONS.items() for e in names.split()]
)
def test_extension_gives_the_format(tmp_path, dtype, extension):
    x = stored(dtype, 1000, 2)
    assert_measures(stats(write(tmp_path / f"x.{extension}", x)), iq(x))


@pytest.mark.parametrize("name", ["x.bin", "x.raw", "x.dat", "x.iq", "x"])
def test_unknown_format_lists_the_choices(tmp_path, name):
    message = refusal(write(tmp_path / name, bytes(16)))
    assert all(word in message for word in ("--format", "cu8", "cs16", "cf32"))


def test_options(tmp_path):
    x = stored("i2", 5000, 3, 2)
    path = write(tmp_path / "x.cu8", b"0123456789" + x.tobytes())
    result = stats(path, "--format=cs16", "--inputs=3", "--skip-bytes=010", "--zero=-3.5", "--full-scale=2048")
    assert_measures(result, *iq(x, zero=-3.5, full_scale=2048).T)


@pytest.mark.parametrize("zero", [127, 127.4, 127.5, 128])
def test_zeros_of_cu8(tmp_path, zero):
    x = stored("u1", 300, 2)
    result = stats(write(tmp_path / "x.cu8", x), "--zero", zero)
    assert_measures(result, iq(x, zero=zero))
    assert result["inputs"][0]["clipped"] == np.isin(x, [0, 255]).any(axis=1).sum()


def test_real_samples(tmp_path):
    x = stored("u1", 1000)
    assert_measures(stats(write(tmp_path / "x.bin", x), "--format=ru8", "--zero=0"), scaled(x, zero=0))


def test_clipping_follows_the_full_scale(tmp_path):
    path = write(tmp_path / "x.cs16", np.array([[2047, 0], [0, -2048], [2046, -2047], [32767, 0]], "i2"))
    assert stats(path)["inputs"][0]["clipped"] == 1
    assert stats(path, "--full-scale=2048")["inputs"][0]["clipped"] == 3
    floats = write(tmp_path / "x.cf32", np.array([1, 0.99j, -3j], "c8"))
    assert stats(floats)["inputs"][0]["clipped"] is None
    assert stats(floats, "--full-scale=1")["inputs"][0]["clipped"] == 2


@pytest.mark.parametrize(
    ("name", "options", "rate", "frequency"),
    [
        ("g001_433.92M_250k.cu8", [], 250e3, 433.92e6),
        ("HackRF-20240101-868MHz-2MSps.cu8", [], 2e6, 868e6),
        ("HackRF-20240101_120000-433_920MHz-2_048MSps-2MHz.cu8", [], 2.048e6, 433.92e6),
        ("x_1090M_2_4Msps.cu8", [], None, 1090e6),
        ("x_433_92M_250k.cu8", [], 250e3, None),
        ("take_2_433.92M_250k.cu8", [], 250e3, 433.92e6),
        ("HackRF-20240101_120000-433_920MHz-2_4MSps.cu8", [], 2.4e6, 433.92e6),
        ("first_100k_samples.cu8", [], None, None),
        ("take_1Msps_500k.cu8", [], None, None),
        ("g001_250k.cu8", ["--rate=2.4M"], 2.4e6, None),
        ("x.cu8", ["--rate=48 kHz"], 48e3, None),
    ],
)
def test_rate_and_frequency(tmp_path, name, options, rate, frequency):
    result = stats(write(tmp_path / name, bytes(2000)), *options)
    assert (result["sample_rate"], result["frequency"]) == pytest.approx((rate, frequency))
    assert result["inputs"][0]["duration_s"] == (pytest.approx(1000 / rate) if rate else None)


@pytest.mark.parametrize("inputs", [1, 7, 2000])
def test_threads_and_pipes_change_nothing(tmp_path, inputs):
    x = stored("f4", 1_500_000 // inputs, inputs, 2)
    path = write(tmp_path / "x.cf32", x)
    result = stats(path, "--threads=1", "--inputs", inputs)
    assert_measures(result, *iq(x).T)
    assert stats(path, "--threads=5", "--inputs", inputs) == result
    assert stats("-", "--format=cf32", "--inputs", inputs, stdin=x.tobytes())["inputs"] == result["inputs"]


def test_part_of_a_sample_is_a_warning(tmp_path):
    x = stored("f4", 100, 2)
    assert_measures(stats(write(tmp_path / "x.cf32", x.tobytes() + b"12345"), warning="last 5 bytes"), iq(x))


def test_non_finite_samples_are_counted_and_left_out(tmp_path):
    path = write(tmp_path / "x.cf32", np.array([np.nan, 1, complex(0, np.inf), 3j], "c8"))
    (got,) = stats(path, "--ccdf", warning="2 non-finite")["inputs"]
    assert (got["samples"], got["non_finite"], got["peak_index"]) == (2, 2, 3)
    assert got["mean_power_db"] == pytest.approx(10 * np.log10(5))
    assert "every sample is NaN" in refusal(write(tmp_path / "y.cf32", np.full(4, np.nan, "f4")))


def test_silence(tmp_path):
    path = write(tmp_path / "x.cs16", bytes(400))
    (got,) = stats(path, "--ccdf", "--plot", tmp_path / "x.svg")["inputs"]
    assert [got[key] for key in ("samples", "mean_power_db", "papr_db", "mean_to_peak")] == [
        100,
        None,
        None,
        None,
    ]
    assert "nan" not in run("stats", "--ccdf", path).stdout + (tmp_path / "x.svg").read_text()


def test_files_that_cannot_be_measured(tmp_path):
    assert "No such file" in refusal(tmp_path / "missing.cu8")
    assert "directory" in refusal(tmp_path)
    assert "empty" in refusal(write(tmp_path / "empty.cu8", b""))
    assert "empty" in refusal("-", "--format=cu8")
    assert "no whole sample" in refusal(write(tmp_path / "short.cf32", b"123"))
    assert "no whole sample" in refusal(write(tmp_path / "x.cu8", bytes(10)), "--skip-bytes=50")
    assert "compressed" in refusal(write(tmp_path / "x.cu8.gz", bytes(10)), "--format=cu8")
    assert "too large" in refusal(write(tmp_path / "x.cf64", np.full(4, 1e300)))


def test_one_bad_file_does_not_stop_the_others(tmp_path):
    good = write(tmp_path / "x.cu8", bytes(10))
    done = run("stats", "--json", good, tmp_path / "missing\n.cu8", good)
    assert (done.returncode, done.stdout.count("\n"), done.stderr.count("\n")) == (1, 2, 1)


@pytest.mark.parametrize(
    "option",
    [
        "--format=cs12",
        "--inputs=0",
        "--inputs=999999999",
        "--skip-bytes=-1",
        "--zero=nan",
        "--zero=127,5",
        "--full-scale=0",
        "--rate=2,4M",
        "--rate=-1",
        "--threads=x",
    ],
)
def test_bad_option(tmp_path, option):
    done = run("stats", write(tmp_path / "x.cu8", bytes(10)), option)
    assert (done.returncode, done.stdout) == (2, "")
    assert option.split("=")[0] in done.stderr


def test_gqrx_name_gives_everything(tmp_path):
    result = stats(write(tmp_path / "gqrx_20240101_120000_433920000_1800000_fc.raw", stored("f4", 10, 2)))
    assert (result["format"], result["sample_rate"], result["frequency"]) == ("cf32", 1.8e6, 433.92e6)


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (gzip.compress(bytes(99)), "looks compressed"),
        (lzma.compress(bytes(99)), "looks compressed"),
        (b"RTL0\0\0\0\5\0\0\0\x1d" + bytes(20), "--skip-bytes 12"),
        (b'{"global": {"core:datatype": "cu8"}}', "SigMF metadata"),
    ],
)
def test_bytes_that_are_hardly_samples(content, doubt):
    assert stats("-", "--format=cu8", stdin=content, warning=doubt)["warnings"]


def test_bytes_read_as_floats(tmp_path):
    assert stats(write(tmp_path / "x.cfile", stored("u1", 4000)), warning="the right format")["warnings"]
