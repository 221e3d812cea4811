#!/usr/bin/python3
"""Draws the speed-ups that `sprat-bench --json` wrote."""

import argparse
import json
import re
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    parser.add_argument("--rows", default="", help="only rows that match this regular expression")
    parser.add_argument("--title", default="")
    args = parser.parse_args()
    try:
        results = [result for path in args.json for result in json.loads(path.read_text())]
        rows = [result for result in results if re.search(args.rows, result["row"])]
    except (OSError, ValueError, LookupError, TypeError, re.error) as error:
        parser.error(f"cannot read the results: {error!r}")
    if not rows:
        parser.error("no row matches")

    ratios = [row["peer_us"] / row["sprat_us"] for row in rows]
    figure = Figure(figsize=(10, 1 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    colours = ["#8fcf7a" if row["row"].startswith("cuda") else "#8ab8e6" for row in rows]
    axes.barh([row["row"] for row in rows], ratios, color=colours)
    for place, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        label = f" {ratio:.1f}× {row['peer'].removesuffix(', in a graph')}"
        axes.text(ratio, place, f"{label} ({row['sprat_us']:.0f} µs)", va="center", fontsize=9)
    axes.set(xlim=(0, 1.7 * max(ratios)), xlabel="peer's time / Sprat's time", title=args.title)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    figure.savefig(args.picture, dpi=90)


if __name__ == "__main__":
    main()
