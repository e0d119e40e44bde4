"""Prints the tables of the comparison from its log: table.py LOG.

Fails if a figure is missing, or if the contenders did not do the same work.
"""

import math
import sys
from collections import defaultdict
from pathlib import Path

CONTENDERS = ("khop", "baseline", "wholegraph", "torch")
Times = dict[str, dict[str, float]]
Counts = dict[str, dict[str, int]]


def read(log: Path) -> tuple[Times, Counts]:
    """By case, then by contender. A time that is missing reads as NaN."""
    times: Times = defaultdict(lambda: defaultdict(lambda: math.nan))
    counts: Counts = defaultdict(dict)
    for line in log.read_text(errors="replace").splitlines():
        match line.split():
            case ["result", contender, label, milliseconds, count]:
                counts[label][contender] = int(count)
                if not label.startswith("checksum/"):
                    times[label][contender] = float(milliseconds)
    return times, counts


def disagreements(counts: Counts) -> list[str]:
    """Graphs and seeds must be equal. The mean size of a random batch may differ a little."""
    return [
        f"The contenders disagree on {label}: {each}"
        for label, each in counts.items()
        if max(each.values()) - min(each.values())
        > (0 if label.startswith("checksum/") else 0.05 * max(each.values()) + 100)
    ]


def targets(times: Times, who: str) -> list[tuple[str, str, float]]:
    """The name, format and value of each figure that a target is set for."""

    def against_wholegraph(name: str, label: str, theirs: str = "") -> list[tuple[str, str, float]]:
        ours = times[label][who]
        ratio = times[theirs or label]["wholegraph"] / ours
        return [(name, "{:.3f} ms", ours), ("  speed against WholeGraph", "{:.2f}x", ratio)]

    def share_of_copy(where: str) -> tuple[str, str, float]:
        floor = min(filter(math.isfinite, times[f"copy/{where}"].values()), default=math.nan)
        return f"  share of a {where} copy's rate", "{:.0%}", floor / times[f"gather/{where}"][who]

    batch = "batch/products/device/1024"
    slowdown = times["product/beside"][who] / times["product/alone"][who] - 1
    return [
        *against_wholegraph("products blocks, device", "blocks/products/device/1024"),
        *against_wholegraph("products blocks, pinned", "blocks/products/pinned/1024"),
        *against_wholegraph("device gather", "gather/device"),
        share_of_copy("device"),
        *against_wholegraph("pinned gather", "gather/pinned"),
        share_of_copy("pinned"),
        *against_wholegraph("pinned gather beside the product", "gather/pinned/beside"),
        ("  the product's time grows by", "{:+.1%}", slowdown),
        *against_wholegraph("batch, uncached float rows", batch),
        *against_wholegraph("batch, 25% cache and half rows *", f"cached-half-{batch}", batch),
    ]


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:<44}" + "".join(f"{cell:>12}" for cell in cells))


def cell(form: str, value: float) -> str:
    return "-" if math.isnan(value) else form.format(value)


def main() -> int:
    times, counts = read(Path(sys.argv[1]))
    print()
    print_row("milliseconds", [*CONTENDERS, "rows"])
    for label, each in times.items():
        rows = max(counts[label].values())
        print_row(label, [*(cell("{:.3f}", each[who]) for who in CONTENDERS), str(rows or "")])

    print()
    print_row("targets (1,024 seeds; above 1x is faster)", list(CONTENDERS))
    columns = [targets(times, who) for who in CONTENDERS]
    for figures in zip(*columns, strict=True):
        print_row(figures[0][0], [cell(form, value) for _, form, value in figures])
    print("* against WholeGraph's batch with uncached float rows")

    problems = disagreements(counts)
    if any(math.isnan(value) for column in columns[:2] for _, _, value in column):
        problems.append("Some figures are missing.")
    print(*problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
