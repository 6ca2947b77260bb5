import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/fft.md", "docs/solvers.md", "docs/delay.md"]
)
def test_the_pages_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("page", ["docs/front-end.md", "docs/filter-design.md"])
def test_the_front_ends_code_runs(page, tmp_path, monkeypatch):
    test_the_pages_code_runs(page, tmp_path, monkeypatch)


@pytest.mark.parametrize("page", ["docs/correlator.md", "docs/fx-correlator.md"])
def test_the_correlators_code_runs(page, tmp_path, monkeypatch):
    test_the_pages_code_runs(page, tmp_path, monkeypatch)


@pytest.mark.parametrize("page", ["docs/spectra.md", "docs/convolution.md"])
def test_the_spectral_code_runs(page, tmp_path, monkeypatch):
    test_the_pages_code_runs(page, tmp_path, monkeypatch)


@pytest.mark.parametrize("name", ["papr_of_ofdm", "fx_correlator"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    """Each asserts its own result."""
    monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "figure.svg")])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
    assert "<svg" in (tmp_path / "figure.svg").read_text()
