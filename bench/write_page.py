"""write_page.py PAGE: puts the benchmarks' tables, from standard input, in the page, and draws a chart."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

START, END = "<!-- scripts/bench writes from here -->\n", "<!-- to here -->\n"
WIN, LOSS = "#1f6fb2", "#c8372d"


@dataclass
class Row:
    section: str
    name: str
    peer: str
    ratio: float


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip()[1:-1].split("|")]


def without_empty_columns(table: re.Match[str]) -> str:
    rows = [cells_of(line) for line in table[0].splitlines()]
    kept = [k for k in range(len(rows[0])) if any(row[k] for row in rows[2:])]
    return "".join(f"| {' | '.join(row[k] for k in kept)} |\n" for row in rows)


def against_best_peers(text: str) -> list[Row]:
    """A ratio is a cell with quartiles. The cell before it names the peer, unless all the rows share one."""
    rows, section = [], ""
    for line in text.splitlines():
        section = line.removeprefix("### ") if line.startswith("### ") else section
        cells = cells_of(line) if line.startswith("|") else []
        ratios = [
            (float(found[1]), "VOLK" if cells[k - 1][0].isdigit() else cells[k - 1])
            for k, cell in enumerate(cells)
            if (found := re.fullmatch(r"([\d.]+) \([\d.]+\W[\d.]+\)", cell))
        ]
        ratio, peer = min(ratios, default=(0, "Argand"))
        if not peer.startswith("Argand"):
            size = f", {cells[1]}" if re.fullmatch(r"[\d,]+", cells[1]) else ""
            rows.append(Row(section, cells[0].replace("`", "") + size, peer, ratio))
    return rows


def draw(rows: list[Row], path: Path) -> None:
    sections = list(dict.fromkeys(row.section for row in rows))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "argand", "font.size": 9})
    figure, axes = plt.subplots(figsize=(9, 1 + 0.42 * len(sections)), layout="constrained")
    labels = []
    for place, section in enumerate(sections):
        ratios = np.array([row.ratio for row in rows if row.section == section])
        scatter = (np.arange(len(ratios)) * 0.618 % 1 - 0.5) * 0.6
        axes.scatter(ratios, place + scatter, 14, np.where(ratios < 1, LOSS, WIN).tolist(), linewidths=0)
        labels.append(f"{section}: {(ratios < 1).sum()} of {len(ratios)} slower")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [2.0**power for power in range(-5, 7)]
    axes.set_xticks(ticks, [f"{tick:g}x" if tick >= 1 else f"1/{1 / tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(sections)), labels)
    axes.invert_yaxis()
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    axes.set_xlabel("Argand's speed over the best peer's, or over the limit. Each dot is a row below.")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


page = Path(sys.argv[1])
introduction, _, tables = sys.stdin.read().partition("\n### ")
tables = re.sub(r"(?m)(^\|.*\n)+", without_empty_columns, "### " + tables)
measured = against_best_peers(tables)
draw(measured, page.with_suffix(".svg"))
worst = sorted((row for row in measured if row.peer != "The limit"), key=lambda row: row.ratio)[:10]
summary = "".join(f"| {row.name} | {row.section} | {row.peer} | {row.ratio:.2f} |\n" for row in worst)
before, rest = page.read_text().split(START)
page.write_text(
    f"{before}{START}{introduction}\n![Every row's ratio, by table]({page.stem}.svg)\n\n"
    "### The ten worst rows\n\n| Row | Table | Best peer | Ratio |\n|---|---|---|--:|\n"
    f"{summary}\n{tables}\n{END}{rest.split(END)[1]}"
)
