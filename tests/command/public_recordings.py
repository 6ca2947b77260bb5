"""Real recordings, from the folder that ARGAND_RECORDINGS names, against the answers in its expected.tsv."""

import csv
import os
from pathlib import Path

import pytest
from support import parse, run


@pytest.mark.skipif(not os.environ.get("ARGAND_RECORDINGS"), reason="ARGAND_RECORDINGS is not set")
@pytest.mark.parametrize("target", ["scalar", "sse4", "avx2", "avx512"])
def test_every_row(target):
    folder = Path(os.environ["ARGAND_RECORDINGS"])
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        done = run(
            "stats", "--json", folder / row["file"], *row["options"].split(), env={"ARGAND_TARGET": target}
        )
        got = parse(done.stdout)["inputs"][int(row["input"])]
        assert (got["samples"], got["peak_index"]) == (int(row["samples"]), int(row["peak_index"])), row
        for key in ("mean_power_db", "peak_power_db", "papr_db"):
            assert got[key] == pytest.approx(float(row[key]), abs=2e-6), row
        assert got["mean_to_peak"] == pytest.approx(float(row["mean_to_peak"]), abs=2e-7), row
