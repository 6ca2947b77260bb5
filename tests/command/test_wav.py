import os

import numpy as np
import pytest
from containers import chunk, fmt_chunk, rf64, riff
from support import assert_measures, iq, refusal, scaled, stats, stored, write

X = stored("i2", 3000, 2)
DATA = X.tobytes()
LIST = chunk(b"LIST", b"INFOabc")


@pytest.fixture(params=["file", "pipe"])
def measure(request, tmp_path):
    if request.param == "pipe":
        return lambda content, *options, **more: stats("-", *options, stdin=content, **more)
    return lambda content, *options, **more: stats(write(tmp_path / "x.WAV", content), *options, **more)


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f4", "f8"])
def test_sample_types(measure, dtype, extensible):
    x = stored(dtype, 1000, 2)
    header = fmt_chunk(bits=8 * x.itemsize, encoding=3 if x.dtype.kind == "f" else 1, extensible=extensible)
    result = measure(riff(header, chunk(b"data", x.tobytes())))
    assert_measures(result, iq(x))
    assert result["sample_rate"] == 48000


def test_24_bits(measure):
    x = stored("i4", 1000, 2) & ~0xFF
    packed = x.view("u1").reshape(-1, 4)[:, 1:].tobytes()
    assert_measures(measure(riff(fmt_chunk(bits=24), chunk(b"data", packed))), iq(x))


@pytest.mark.parametrize(
    "content",
    [
        riff(chunk(b"JUNK", bytes(3)), fmt_chunk(), chunk(b"auxi", bytes(164)), chunk(b"data", DATA), LIST),
        riff(fmt_chunk(), chunk(b"data", DATA), chunk(b"zzzz", b"unknown"), chunk(b"yyyy", bytes(9))),
        riff(
            fmt_chunk(),
            *(chunk(b"kiwi", bytes(10)) + chunk(b"data", DATA[i : i + 400]) for i in range(0, 12000, 400)),
        ),
        riff(fmt_chunk(), chunk(b"data", DATA), length=0),
        rf64(fmt_chunk(), DATA, LIST),
    ],
    ids=["extra chunks", "unknown chunks", "KiwiSDR", "no RIFF length", "RF64"],
)
def test_layouts(measure, content):
    assert_measures(measure(content), iq(X))


@pytest.mark.parametrize("length", [0, 4000, 4001, 11996, 12004, 0x7FFFFFFF, 0xFFFFFFFF])
def test_wrong_length_gives_every_sample(measure, length):
    assert_measures(measure(riff(fmt_chunk(), chunk(b"data", DATA, length)), warning="WAV header"), iq(X))


def test_samples_that_look_like_a_chunk(measure):
    x = np.frombuffer(b"abcd\4\0\0\0" + DATA, "i2").reshape(-1, 2)
    assert_measures(measure(riff(fmt_chunk(), chunk(b"data", x.tobytes(), 0)), warning="too short"), iq(x))


def test_length_that_wrapped_past_4_gib(tmp_path):
    path = write(tmp_path / "x.wav", riff(fmt_chunk(), chunk(b"data", b"", 400)))
    os.truncate(path, 44 + 2**32 + 396)
    with path.open("ab") as file:
        file.write(b"\0\x40\0\0" + LIST)
    (got,) = stats(path, warning="too short")["inputs"]
    assert (got["samples"], got["peak_index"]) == (2**30 + 100, 2**30 + 99)


def test_channels(measure):
    assert_measures(measure(riff(fmt_chunk(channels=1), chunk(b"data", DATA))), scaled(X).ravel())
    assert_measures(measure(riff(fmt_chunk(), chunk(b"data", DATA)), "--inputs=2"), *scaled(X).T)
    four = riff(fmt_chunk(channels=4), chunk(b"data", DATA))
    assert_measures(measure(four, "--inputs=2"), *iq(X).reshape(-1, 2).T)
    assert "--inputs 2 or --inputs 4" in refusal("-", stdin=four)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not a WAV file at all", "no WAV header"),
        (riff(fmt_chunk()), "before its data"),
        (riff(chunk(b"data", DATA)), "no fmt"),
        (riff(chunk(b"fmt ", bytes([1, 0, 2, 0]))), "too short"),
        (riff(fmt_chunk(encoding=7), chunk(b"data", DATA)), "neither PCM nor float"),
        (riff(fmt_chunk(channels=0), chunk(b"data", DATA)), "no channels"),
        (riff(fmt_chunk(bits=64), chunk(b"data", DATA)), "not supported"),
        (riff(fmt_chunk(), chunk(b"data", b""), LIST), "no whole sample"),
        (riff(chunk(b"JUNK", b"") * 70000), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path / "x.wav", content))


def test_header_is_overruled_only_by_skipping_it(tmp_path):
    path = write(tmp_path / "x.wav", riff(fmt_chunk(), chunk(b"data", DATA)))
    assert "says cs16, but --format says cu8" in refusal(path, "--format=cu8")
    assert_measures(stats(path, "--format=cs8", "--skip-bytes=44"), iq(X.view("i1").reshape(-1, 2)))


@pytest.mark.parametrize(
    "appendix", [b"TAG" + b"x" * 125, b"ID3\3\0\0\0\0\0\4text", bytes(4052)], ids=["ID3v1", "ID3v2", "padding"]
)
def test_what_follows_a_whole_file_is_not_samples(measure, appendix):
    content = riff(fmt_chunk(), chunk(b"data", DATA)) + appendix
    assert_measures(measure(content, warning="ignored what follows"), iq(X))


def test_stale_lengths_after_a_crash(measure):
    assert_measures(
        measure(riff(fmt_chunk(), chunk(b"data", DATA[:400])) + DATA[400:], warning="too short"), iq(X)
    )


def test_large_unknown_chunk(measure):
    assert_measures(measure(riff(fmt_chunk(), chunk(b"data", DATA), chunk(b"big ", b"x" * 2**21))), iq(X))


@pytest.mark.parametrize("length", [0, 0x7FFFFFFF])
def test_metadata_after_a_wrong_length(tmp_path, length):
    path = write(tmp_path / "x.wav", riff(fmt_chunk(), chunk(b"data", DATA, length), LIST, LIST))
    assert_measures(stats(path, warning="WAV header"), iq(X))


def test_clipping_with_fewer_valid_bits(measure):
    header = fmt_chunk()[:-2] + bytes([12, 0])
    x = np.array([[0x7FF0, 0], [0x7FE0, 0], [0, -0x8000]], "i2")
    assert measure(riff(header, chunk(b"data", x.tobytes())))["inputs"][0]["clipped"] == 2
