#!/usr/bin/python3
"""Draws the speed-up at each size, from what `sprat-bench --json` wrote."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

ROW = re.compile(r"(cuda(?=.*/4000$)|cpu(?=.*/256$))/batch/(\w+)/f32/(\d+)x\3/")
TITLES = {
    "cuda": "GPU, 4000 items: cuBLAS or cuSOLVER",
    "cpu": "One core, 256 items: Eigen or LAPACK",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    args = parser.parse_args()
    ratios: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    try:
        for result in (each for path in args.json for each in json.loads(path.read_text())):
            if row := ROW.match(result["row"]):
                ratios[row[1]][row[2]][int(row[3])] = result["peer_us"] / result["sprat_us"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"cannot read the results: {error!r}")
    if not ratios:
        parser.error("there is no float batch row of 4000 items on the GPU or 256 on the CPU")

    figure = Figure(figsize=(5.5 * len(ratios), 4), layout="constrained")
    for place, (backend, operations) in enumerate(ratios.items()):
        axes = figure.add_subplot(1, len(ratios), place + 1, yscale="log", title=TITLES[backend])
        for operation, by_size in sorted(operations.items()):
            sizes = sorted(by_size)
            axes.plot(sizes, [by_size[size] for size in sizes], ".-", label=operation)
        axes.axhline(2, color="black", linewidth=0.8)
        ticks = [0.5, 1, 2, 4, 8, 16, 32, 64]
        axes.set(xlabel="n, for n×n floats", ylabel="best peer's time / Sprat's", yticks=ticks)
        axes.set(yticklabels=[f"{tick}×" for tick in ticks], xticks=[2, *range(8, 65, 8)])
        axes.minorticks_off()
        axes.legend()
    figure.savefig(args.picture, dpi=90)


if __name__ == "__main__":
    main()
