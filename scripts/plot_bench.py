#!/usr/bin/python3
"""Draws the speed-ups that `sprat-bench --json` wrote."""

from bench_results import Result, read_arguments
from matplotlib.figure import Figure


def colour(result: Result) -> str:
    if result.is_gpu_against_one_core:
        return "#f2b866"
    return "#8fcf7a" if result.row.partition("/")[0].endswith("cuda") else "#8ab8e6"


def main() -> None:
    rows, picture = read_arguments(__doc__)
    ratios = [row.ratio for row in rows]
    figure = Figure(figsize=(10, 1 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.barh([row.row for row in rows], ratios, color=[colour(row) for row in rows])
    for place, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        label = f" {ratio:.1f}× {row.peer.removesuffix(', in a graph')}"
        axes.text(ratio, place, f"{label} ({row.sprat_us:.0f} µs)", va="center", fontsize=9)
    axes.set(xlim=(0, 1.7 * max(ratios)), xlabel="peer's time / Sprat's time")
    figure.suptitle(
        "Both on the GPU (green); both on the CPU (blue); GPU against one core (orange)"
    )
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main()
