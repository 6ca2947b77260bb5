"""Runs the manual's shell snippets, on made-up recordings of the names that they use."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import argand

ROOT = Path(__file__).parents[2]
TELESCOPES = runpy.run_path(str(ROOT / "tests/command/telescope_files.py"))
# These build or install, which scripts/check-fresh and the packaging tests do, or they need a display.
NOT_RUN = re.compile(r"sudo |pip |cmake |g\+\+ |.*PKG_CONFIG_PATH|.*gnuradio|scripts/(?!run \w)")
PAGES = sorted(path for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if "```sh" in path.read_text())


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("manual"), np.random.default_rng(1)
    for name in (
        "capture.cu8",
        "capture_433.92M_250k.cu8",
        "capture_433.92M_2400k.cu8",
        "east.cu8",
        "west.cu8",
    ):
        (folder / name).write_bytes(random.bytes(1_000_000))
    (folder / "sample.dada").write_bytes(TELESCOPES["dada"](random.integers(-99, 99, (99, 2, 1, 2), "i1")))
    (folder / "puppi.raw").write_bytes(
        TELESCOPES["guppi_block"](random.integers(-99, 99, (4, 4096, 2, 2), "i1"), TBIN=1e-6)
    )
    frames = TELESCOPES["vdif_frames"](random.integers(0, 4, (64 * 40, 1, 1, 1)), 2, 64, 8)
    (folder / "scan.vdif").write_bytes(b"".join(frames.values()))
    with argand.Writer(folder / "array.sigmf-meta", "cs16", inputs=3) as writer:
        writer.write(np.zeros((9, 3), "c8"))
    (folder / "examples").symlink_to(ROOT / "examples")
    for name, command in {
        "rtl_sdr": "head -c 100000 capture.cu8",
        "argand": f'exec {os.environ["ARGAND_COMMAND"]} "$@"',
        "python3": f'exec {sys.executable} "$@"',
    }.items():
        (folder / name).write_text(f"#!/bin/sh\n{command}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_commands_run(page, folder, monkeypatch):
    lines = "".join(blocks_of(page, "sh")).replace("\\\n", "").splitlines()
    script = "\n".join(line.replace("scripts/run", "argand") for line in lines if not NOT_RUN.match(line))
    if not script:
        pytest.skip("it has only commands that install")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(Path(argand.__file__).parents[1]))
    subprocess.run(["bash", "-exc", script], check=True)
    if page.name == "recipes.md":
        exec("\n".join(blocks_of(page, "python")), {})
