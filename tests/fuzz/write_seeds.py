"""Writes one small, valid file of each kind into a directory, for the fuzzer to start from."""

import json
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "command"))
from containers import chunk, fmt_chunk, rf64, riff, sigmf_meta

folder = Path(sys.argv[1])
data = chunk(b"data", bytes(range(48)))
(folder / "pcm").write_bytes(riff(fmt_chunk(), data, chunk(b"kiwi", b"odd"), data))
(folder / "extensible").write_bytes(riff(fmt_chunk(bits=32, encoding=3, extensible=True), data))
(folder / "rf64").write_bytes(rf64(fmt_chunk(), bytes(range(48))))
np.save(folder / "planes", np.ones((2, 3), ">c8"))
np.save(folder / "pairs", np.ones((2, 3, 2), "i2"))
captures = [{"core:sample_start": n, "core:header_bytes": 4, "core:frequency": 1e6} for n in (1, 9)]
meta = sigmf_meta("ci16_be", captures, num_channels=2, trailing_bytes=3, offset=1, dataset="x", sample_rate=1)
(folder / "sigmf").write_text(json.dumps(meta))
(folder / "name").write_text("g001_433.92M_250k.cu8")
