"""write_page.py ROOT: rewrites the tables of docs/performance.md and the README from docs/performance.csv."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from results import Case, Row, cases_of, grouped, read_rows

MOST_WORDS = 1200
LOSSES_SHOWN = 5
WHOLE_JOBS = "Whole examples"
HEADLINES = (
    "FFT, powers of two",
    "Spectra",
    "Front end",
    "Power statistics",
    "Power, constant envelope",
    "Maps",
    "Maths",
    "FIR filters",
    "Correlator",
    "FX correlator",
    "Matrix products",
    "Solvers",
    "Bits and fields",
    "CRCs",
    "Long polynomials",
    "Codes",
    "Drop-in libvolk",
    "Python",
)


def ratio_text(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"


def table(header: Sequence[str], text_columns: int, rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "".join(f"|{'|'.join(cells)}|\n" for cells in (header, rule, *rows))


def summary(cases: list[Case]) -> list[str]:
    """The median and the worst ratio, and the median share of the limit."""
    ratios = [case.ratio for case in cases if case.ratio is not None]
    shares = [case.of_limit for case in cases if case.of_limit is not None]
    return [
        f"{ratio_text(median(ratios))} ({ratio_text(min(ratios))})" if ratios else "",
        f"{median(shares):.0%}" if shares else "",
    ]


def family_table(cases: list[Case]) -> str:
    cases = [case for case in cases if case.ratio is not None or case.of_limit is not None]
    cpus = list(grouped(cases, lambda case: case.cpu))
    rows = [
        [family, *(cell for cpu in cpus for cell in summary([case for case in members if case.cpu == cpu]))]
        for family, members in grouped(cases, lambda case: case.family).items()
    ]
    return table(["Family", *(title for cpu in cpus for title in (cpu, "Of limit"))], 1, rows)


def whole_jobs(rows: list[Row]) -> str:
    """Those of the CPU that was measured last."""
    jobs = [row for row in rows if row["family"].startswith(WHOLE_JOBS) and row["cpu"] == rows[0]["cpu"]]
    cells = [
        [
            job["case"],
            f"{float(job['seconds']) * 1e3:.3g}",
            job["peer"].split()[0] + (f" {job['peer_call']}" if job["peer_call"].startswith("with ") else ""),
            ratio_text(float(job["ratio"])),
        ]
        for job in jobs
    ]
    return table(["Job", "Argand (ms)", "Beside", "Ratio"], 1, cells)


def worst_losses(cases: list[Case]) -> list[tuple[float, Case]]:
    """At most one to a family, so that one kernel's many sizes don't fill the list."""
    losses = [(case.ratio, case) for case in cases if case.ratio is not None and case.ratio < 1]
    losses.sort(key=lambda loss: loss[0])
    return [members[0] for members in grouped(losses, lambda loss: loss[1].family).values()][:LOSSES_SHOWN]


def loss_tables(cases: list[Case]) -> str:
    return "\n".join(
        table(
            [cpu, "Case", "Peer", "Size", "Ratio"],
            3,
            [
                [case.family, f"`{case.name}`", case.peer.split()[0], f"{case.size:,}", ratio_text(ratio)]
                for ratio, case in worst_losses(members)
            ],
        )
        for cpu, members in grouped(cases, lambda case: case.cpu).items()
    )


def peer_list(rows: list[Row]) -> str:
    return ", ".join(sorted({row["peer"] for row in rows if row["peer"]}, key=str.lower)) + ".\n"


def filled(text: str, parts: dict[str, str]) -> str:
    for name, part in parts.items():
        start, end = f"<!--bench:{name}-->\n", "<!--/bench-->\n"
        before, found_start, rest = text.partition(start)
        _, found_end, after = rest.partition(end)
        if not (found_start and found_end):
            sys.exit(f"A page lacks the markers {start.strip()} and {end.strip()}.")
        text = f"{before}{start}\n{part}\n{end}{after}"
    return text


def pages(root: Path) -> dict[Path, str]:
    rows = read_rows(root / "docs/performance.csv")
    cases = cases_of(rows)
    page, readme = root / "docs/performance.md", root / "README.md"
    parts = {
        "peers": peer_list(rows),
        "jobs": whole_jobs(rows),
        "families": family_table([case for case in cases if not case.family.startswith(WHOLE_JOBS)]),
        "losses": loss_tables(cases),
    }
    headlines = family_table([case for case in cases if case.family in HEADLINES])
    return {page: filled(page.read_text(), parts), readme: filled(readme.read_text(), {"headlines": headlines})}


def word_count(text: str) -> int:
    """A table's cells count, though no spaces part them."""
    return len(re.findall(r"[^\s|]+", text))


def main(root: Path) -> None:
    for path, text in pages(root).items():
        path.write_text(text)
    words = word_count((root / "docs/performance.md").read_text())
    if words > MOST_WORDS:
        sys.exit(f"docs/performance.md has {words} words. Shorten it to {MOST_WORDS}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
