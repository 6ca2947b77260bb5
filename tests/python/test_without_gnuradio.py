"""The package needs no GNU Radio. tests/blocks has the tests that do."""

import subprocess
import sys

SCRIPT = """
import sys
sys.modules["gnuradio"] = sys.modules["pmt"] = None
import argand
assert argand.Downconverter(0, 1, 2).decimation() == 2
import argand.gnuradio
"""


def test_only_the_blocks_need_it():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert "ModuleNotFoundError: argand.gnuradio needs GNU Radio" in result.stderr
