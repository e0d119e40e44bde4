"""Turns what `compare` printed at 1 and 2 threads into Markdown tables, and a chart.

python3 benchmarks/peers/report.py docs/speed.svg < results.txt
"""

import re
import sys
from pathlib import Path

LINE = re.compile(r"(\S+) +\d+ +(\S+) +(\S+) +([\d.]+)x  ([^;/\s]+)[^;]*(?:; memcpy floor (\S+))?")
CHARTED = [
    *("products-blocks", "products-subgraph", "1-seed", "reindex", "weighted", "labor", "walks"),
    *("disjoint", "link", "typed", "temporal-recent-talk", "temporal-uniform-lastfm", "loader"),
    *("edges-to-csc", "gather"),
]


def chart(ratios: dict[str, list[float]]) -> str:
    scale = 440 / max(max(ratios[case]) for case in CHARTED)
    height = 40 + 30 * len(CHARTED)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {height}" width="680"'
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="680" height="{height}" fill="#fff"/>',
        '<text x="180" y="18">Times the fastest peer, on 1 thread (dark) and on 2 (light)</text>',
    ]
    for row, case in enumerate(CHARTED):
        top = 32 + 30 * row
        parts.append(f'<text x="172" y="{top + 16}" text-anchor="end">{case}</text>')
        for ratio, y, color in zip(
            ratios[case], (top, top + 12), ("#27639c", "#8fbfe8"), strict=True
        ):
            width = round(ratio * scale)
            parts.append(f'<rect x="180" y="{y}" width="{width}" height="11" fill="{color}"/>')
            parts.append(f'<text x="{184 + width}" y="{y + 10}">{ratio}</text>')
    return "\n".join([*parts, "</svg>\n"])


def short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells(runs: list[re.Match[str]]) -> str:
    """khop's time, the ratio to the peer, and khop's time as a multiple of the floor."""
    khop, ratio = (" / ".join(short(float(run[i])) for run in runs) for i in (2, 4))
    floor = " / ".join(f"{float(run[2]) / float(run[6]):.1f}" for run in runs if run[6])
    return f"{khop} | {ratio} | {floor}"


def peers(runs: list[re.Match[str]]) -> str:
    return ", ".join(dict.fromkeys(re.sub(r"torch[\d.]+", "torch", run[5]) for run in runs))


def main() -> None:
    cases: dict[str, list[re.Match[str]]] = {}
    for found in filter(None, map(LINE.match, sys.stdin)):
        cases.setdefault(found[1], []).append(found)
    print("| Case | ms | Ratio | Floor | Fastest peer |\n|---|---|---|---|---|")
    for case, runs in cases.items():
        if not case.startswith(("small-", "large-")):
            print(f"| {case} | {cells(runs)} | {peers(runs)} |")
    print("\n| Case | Small, ms | Ratio | Floor | Large, ms | Ratio | Floor | Fastest peer |")
    print("|---" * 8 + "|")
    for call in (case.removeprefix("small-") for case in cases if case.startswith("small-")):
        small, large = cases[f"small-{call}"], cases[f"large-{call}"]
        print(f"| {call} | {cells(small)} | {cells(large)} | {peers(small + large)} |")
    Path(sys.argv[1]).write_text(
        chart({case: [float(run[4]) for run in runs] for case, runs in cases.items()})
    )


if __name__ == "__main__":
    main()
