"""flowgraphs.py ARGAND PYTHON: the tests' GNU Radio flowgraphs, end to end, on stock VOLK and on ours."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROUNDS, SCALE = 9, 20
argand, python = sys.argv[1:]
script = Path(__file__).parents[1] / "tests/volk/flowgraphs.py"


def times(*prefix: str) -> dict[str, float]:
    with tempfile.NamedTemporaryFile(suffix=".npz") as saved:
        subprocess.run([*prefix, python, script, saved.name, str(SCALE)], check=True, capture_output=True)
        return {
            name.split()[0]: float(value) for name, value in np.load(saved.name).items() if "seconds" in name
        }


rounds = [(times(), times(argand, "with-volk")) for _ in range(ROUNDS)]
print(f"\n### GNU Radio flowgraphs\n\nOn all cores, in {ROUNDS} pairs of runs.\n")
print("| Flowgraph | On Argand | On stock VOLK | Ratio (quartiles) |\n|---|--:|--:|--:|")
for name in rounds[0][0]:
    stock, ours = np.array([(first[name], second[name]) for first, second in rounds]).T
    low, middle, high = np.quantile(stock / ours, [0.25, 0.5, 0.75])
    medians = f"{np.median(ours) * 1e3:.0f} ms | {np.median(stock) * 1e3:.0f} ms"
    print(f"| {name.replace('_', ' ')} | {medians} | {middle:.2f} ({low:.2f}-{high:.2f}) |")
