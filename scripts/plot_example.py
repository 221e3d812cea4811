#!/usr/bin/python3
"""Draws what an example wrote with --out."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Table = NDArray[np.floating[Any]]


def draw_tracking(figure: Figure, table: Table) -> None:
    axes = figure.subplots()
    shown = table[table[:, 0] < 100]
    axes.plot(shown[:, 1], shown[:, 2], ".", color="lightgrey", markersize=2, label="detections")
    for track in np.unique(shown[:, 0]):
        axes.plot(*shown[shown[:, 0] == track, 3:].T, linewidth=1)
    # An outlier must not shrink everything else to a dot.
    low, high = np.percentile(shown[:, 1:3], [0.5, 99.5], axis=0)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set(xlabel="x, m", ylabel="y, m", title="Up to 100 tracks over their detections")


def draw_gicp(figure: Figure, table: Table) -> None:
    for cloud, title in ((1, "Before"), (2, "After")):
        axes = figure.add_subplot(1, 2, cloud)
        for number, label in ((0, "target"), (cloud, "source")):
            axes.plot(*table[table[:, 0] == number, 1:3].T, ".", markersize=0.5, label=label)
        axes.set(aspect="equal", xlabel="x, m", ylabel="y, m", title=title)
        axes.legend(markerscale=20)


def draw_own_kernel(figure: Figure, table: Table) -> None:
    axes = figure.subplots()
    axes.plot(table[:, 0], table[:, 1], ".", markersize=2)
    axes.set(xlabel="eigenvalue of A", ylabel="diagonal of VᵀA²V")


def main() -> None:
    drawers = {5: draw_tracking, 4: draw_gicp, 2: draw_own_kernel}  # By the number of columns.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("npy", type=Path)
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    args = parser.parse_args()
    try:
        table = np.load(args.npy)
        draw = drawers[table.shape[1]]
    except (OSError, ValueError, LookupError) as error:
        parser.error(f"{args.npy} is not the output of an example: {error!r}")
    figure = Figure(figsize=(10, 6), layout="constrained")
    draw(figure, table)
    figure.savefig(args.picture, dpi=100)


if __name__ == "__main__":
    main()
