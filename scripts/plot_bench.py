#!/usr/bin/python3
"""Draws the speed-ups that `sprat-bench --json` wrote."""

from bench_results import read_arguments
from matplotlib.figure import Figure


def main() -> None:
    rows, picture = read_arguments(__doc__)
    ratios = [row.ratio for row in rows]
    figure = Figure(figsize=(10, 1 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = ["#8fcf7a" if row.row.startswith("cuda") else "#8ab8e6" for row in rows]
    axes.barh([row.row for row in rows], ratios, color=colours)
    for place, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        label = f" {ratio:.1f}× {row.peer.removesuffix(', in a graph')}"
        axes.text(ratio, place, f"{label} ({row.sprat_us:.0f} µs)", va="center", fontsize=9)
    axes.set(xlim=(0, 1.7 * max(ratios)), xlabel="peer's time / Sprat's time")
    axes.set(title="GPU (green), and one CPU core (blue)")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main()
