import json
import shutil
import tarfile

import pytest
from containers import sigmf_meta
from support import assert_measures, iq, parse, refusal, run, scaled, stats, stored, write

X = stored("i2", 1000, 2)
TYPES = [
    f"{kind}{bits}{order}"
    for kind, widths in {"f": (32, 64), "i": (16, 32), "u": (16, 32)}.items()
    for bits in widths
    for order in ("_le", "_be")
]


def record(folder, meta, data=X, name="x.v1"):
    write(folder / f"{name}.sigmf-data", data)
    return write(folder / f"{name}.sigmf-meta", meta if isinstance(meta, bytes) else json.dumps(meta).encode())


@pytest.mark.parametrize("kind", ["c", "r"])
@pytest.mark.parametrize("name", [*TYPES, "i8", "u8"])
def test_every_datatype(tmp_path, kind, name):
    dtype = f"{'>' if name.endswith('_be') else '<'}{name[0]}{int(name[1:3]) // 8}"
    x = stored(dtype, 500, 3, 2) if kind == "c" else stored(dtype, 500, 3)
    result = stats(record(tmp_path, sigmf_meta(kind + name, num_channels=3), x.tobytes()))
    assert_measures(result, *(iq(x) if kind == "c" else scaled(x)).T)


@pytest.mark.parametrize("ending", [".sigmf-meta", ".sigmf-data", "", ".sigmf-"])
def test_every_name(tmp_path, ending):
    record(tmp_path, sigmf_meta("ci16_le", [{"core:sample_start": 0, "core:frequency": 1e9}], sample_rate=2e6))
    result = stats(tmp_path / f"x.v1{ending}")
    assert_measures(result, iq(X))
    assert (result["sample_rate"], result["frequency"]) == (2e6, 1e9)


@pytest.mark.parametrize("offset", [0, 5000])
@pytest.mark.parametrize("name", ["x.sigmf-meta", "x.dat"])
def test_headers_and_trailer_in_a_named_dataset(tmp_path, name, offset):
    captures = [
        {"core:sample_start": offset + at, "core:header_bytes": n} for at, n in ((0, 3), (100, 0), (400, 5))
    ]
    meta = sigmf_meta("ci16_le", captures, dataset="x.dat", trailing_bytes=7, offset=offset)
    write(tmp_path / "x.sigmf-meta", json.dumps(meta).encode())
    write(tmp_path / "x.dat", b"abc" + X[:400].tobytes() + b"defgh" + X[400:].tobytes() + b"trailer")
    assert_measures(stats(tmp_path / name), iq(X))


def test_dataset_that_ends_before_a_capture(tmp_path):
    meta = sigmf_meta("ci16_le", [{"core:sample_start": 2000, "core:header_bytes": 4}])
    assert_measures(stats(record(tmp_path, meta), warning="last capture"), iq(X))


def test_metadata_as_an_editor_saves_it(tmp_path):
    meta = sigmf_meta("ci16_le", num_channels=1.0, sample_rate=None, description="Größe")
    text = json.dumps(meta, indent="\t", sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert_measures(stats(record(tmp_path, text.encode("utf-8-sig"))), iq(X))


@pytest.mark.parametrize(("mode", "name"), [("w", "a.sigmf"), ("w:gz", "a.sigmf.gz"), ("w:xz", "a.sigmf.xz")])
def test_archives(tmp_path, mode, name):
    folder = tmp_path / "source"
    folder.mkdir()
    record(folder, sigmf_meta("ci16_le"))
    write(folder / "._x.v1.sigmf-meta", b"attributes")
    with tarfile.open(tmp_path / name, mode) as archive:
        archive.add(folder, "./x")
    assert_measures(stats(tmp_path / name), iq(X))


def test_archive_of_several_recordings(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    record(folder, sigmf_meta("ci16_le"), name="a")
    record(folder, sigmf_meta("ci16_le"), X[:10], name="b")
    path = shutil.make_archive(tmp_path / "both.sigmf", "zip", folder)
    results = {line["file"]: line for line in map(parse, run("stats", "--json", path).stdout.splitlines())}
    assert_measures(results[f"{path}:a.sigmf-meta"], iq(X))
    assert_measures(results[f"{path}:b.sigmf-meta"], iq(X[:10]))


def test_broken_archive(tmp_path):
    assert "archive" in refusal(write(tmp_path / "x.sigmf", b"no archive" * 100))


@pytest.mark.parametrize(
    ("meta", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"global": {,}}', "line 1"),
        (b"[1]", "no core:datatype"),
        (json.dumps(sigmf_meta("ci16_le")).encode("utf-16"), "UTF-16"),
        (json.dumps(sigmf_meta("ci16_le", snr=float("-inf"))).encode(), "-Infinity"),
        (b'{"global": {"core:datatype": "ci16_le", "core:datatype": "cu8"}}', "given twice"),
        (sigmf_meta("complex"), "not a known"),
        (b"[" * 100000, "limit of 64"),
        (sigmf_meta("ci12_le"), "ci12_le"),
        (sigmf_meta(16), "must be a string"),
        (sigmf_meta("ci16_le", num_channels=0), "num_channels"),
        (sigmf_meta("ci16_le", num_channels=1.5), "whole number"),
        (sigmf_meta("ci16_le", num_channels=[2]), "must be a number"),
        (sigmf_meta("ci16_le", sample_rate="2e6"), "must be a number"),
        (sigmf_meta("ci16_le", trailing_bytes=10**6), "trailing_bytes"),
        (sigmf_meta("ci16_le", dataset="../x"), "bare name"),
        (sigmf_meta("ci16_le", dataset="gone.dat"), "gone.dat: No such file"),
        (sigmf_meta("ci16_le", metadata_only=True), "metadata only"),
        (sigmf_meta("ci16_le", [{"core:sample_start": n, "core:header_bytes": 4} for n in (9, 1)]), "order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed(tmp_path, meta, cause):
    assert cause in refusal(record(tmp_path, meta))


def test_metadata_size_limit(tmp_path):
    assert "64 MiB" in refusal(record(tmp_path, b" " * (2**26 + 1)))


def test_data_without_metadata(tmp_path):
    path = write(tmp_path / "x.sigmf-data", X)
    assert "no .sigmf-meta" in refusal(path)
    assert_measures(stats(path, "--format=ci16_le"), iq(X))


def test_broken_metadata_beside_a_named_dataset(tmp_path):
    write(
        tmp_path / "x.sigmf-meta", json.dumps(sigmf_meta("ci16_be", dataset="x.cs16", sample_rate="1")).encode()
    )
    assert "x.sigmf-meta may describe it" in refusal(write(tmp_path / "x.cs16", X))


def test_archive_on_a_pipe(tmp_path):
    with tarfile.open(tmp_path / "a.sigmf", "w") as archive:
        archive.add(record(tmp_path, sigmf_meta("ci16_le")))
    assert "archive" in refusal("-", "--format=cs16", stdin=(tmp_path / "a.sigmf").read_bytes())


@pytest.mark.parametrize("kind", ["gz", "xz", "bz2"])
def test_one_flipped_bit_in_an_archive(tmp_path, kind):
    meta = record(tmp_path, sigmf_meta("ci16_le"), stored("i2", 100_000, 2))
    with tarfile.open(path := tmp_path / f"a.sigmf.{kind}", f"w:{kind}") as archive:
        archive.add(meta, meta.name)
        archive.add(meta.with_suffix(".sigmf-data"), "x.v1.sigmf-data")
    sound = path.read_bytes()
    for place in (len(sound) // 2, len(sound) - 3000):
        write(path, sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :])
        assert "archive can't be read" in refusal(path)


@pytest.mark.parametrize("fields", [{"dataset": ""}, {"dataset": "./x.v1.sigmf-data"}, {"sample_rate": 0}])
def test_metadata_as_other_tools_write_it(tmp_path, fields):
    text = "// A comment\n" + json.dumps(sigmf_meta("ci16_le", **fields))
    result = stats(record(tmp_path, text.encode()))
    assert_measures(result, iq(X))
    assert result["sample_rate"] is None


@pytest.mark.parametrize(
    ("capture", "warning"),
    [({"core:sample_start": 1001}, "last capture"), ({"core:frequency": 2e8}, "different frequencies")],
)
def test_captures_that_deserve_a_warning(tmp_path, capture, warning):
    meta = sigmf_meta("ci16_le", [{"core:sample_start": 0, "core:frequency": 1e8}, capture])
    assert_measures(stats(record(tmp_path, meta), warning=warning), iq(X))


def test_metadata_of_another_dataset(tmp_path):
    write(tmp_path / "other.bin", X[:5])
    meta = record(tmp_path, sigmf_meta("ci16_le", dataset="other.bin"))
    assert "not this file" in refusal(meta.with_suffix(".sigmf-data"))


def test_names_in_capitals(tmp_path):
    write(tmp_path / "X.SIGMF-META", json.dumps(sigmf_meta("ci16_le")).encode())
    write(tmp_path / "X.SIGMF-DATA", X)
    with tarfile.open(tmp_path / "a.sigmf", "w") as archive:
        for name in ("X.SIGMF-META", "X.SIGMF-DATA"):
            archive.add(tmp_path / name, name)
    for name in ("X", "a.sigmf"):
        assert_measures(stats(tmp_path / name), iq(X))
