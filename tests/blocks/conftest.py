"""These tests need a Python that has GNU Radio and can load the extension."""

import importlib.util

import pytest

if importlib.util.find_spec("gnuradio") is None:
    collect_ignore_glob = ["test_*.py"]

    def pytest_report_collectionfinish():
        return "Skipped: GNU Radio is not installed"


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """GNU Radio keeps its settings there."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "GRC_HIER_PATH", "GRC_BLOCKS_PATH"):
        monkeypatch.delenv(name, raising=False)
