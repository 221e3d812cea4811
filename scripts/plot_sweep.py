#!/usr/bin/python3
"""Draws every row that `sprat-bench --json` wrote as a dot, by operation or by kind."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

SIZE_COLOURS = {4: "#1f77b4", 8: "#2ca02c", 16: "#ff7f0e", 64: "#d62728"}


def label_and_colour(row: str) -> tuple[str, str]:
    backend, kind, operation, _, shape, _ = row.split("/")
    size = max(map(int, shape.split("x")))
    colour = next(colour for limit, colour in SIZE_COLOURS.items() if size <= limit)
    is_plain = backend in ("cpu", "cuda") and kind in ("batch", "dense")
    return f"{backend} {operation}" if is_plain else f"{backend}/{kind}", colour


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    args = parser.parse_args()
    dots: dict[str, list[tuple[float, str]]] = defaultdict(list)
    try:
        for result in (each for path in args.json for each in json.loads(path.read_text())):
            label, colour = label_and_colour(result["row"])
            dots[label].append((result["peer_us"] / result["sprat_us"], colour))
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"cannot read the results: {error!r}")

    figure = Figure(figsize=(9, 1.2 + 0.2 * len(dots)), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for label in sorted(dots, key=lambda label: -min(dots[label])[0]):
        ratios, colours = zip(*dots[label], strict=True)
        axes.scatter(ratios, [label] * len(ratios), c=colours, s=14, alpha=0.7)
    for limit, colour in SIZE_COLOURS.items():
        axes.scatter([], [], c=colour, s=14, label=f"to {limit}×{limit}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="black", linewidth=0.8, linestyle=":")
    ticks = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64]
    axes.set(xlabel="best peer's time / Sprat's", xticks=ticks, ylim=(-1, len(dots)))
    axes.set(xticklabels=[f"{tick}×" for tick in ticks])
    axes.minorticks_off()
    axes.legend(loc="lower left")
    figure.savefig(args.picture, dpi=90)


if __name__ == "__main__":
    main()
