#!/usr/bin/python3
"""Draws the speed-up at each size, from what `sprat-bench --json` wrote."""

from collections import defaultdict

from bench_results import read_arguments
from matplotlib.figure import Figure

ROW = r"^(cuda(?=.*/4000$)|cpu(?=.*/256$))/batch/(invert|invert_multiply|eigh|svd)/f32/(\d+)x\3/"
TITLES = {
    "cuda": "GPU, 4000 items: cuBLAS or cuSOLVER",
    "cpu": "One core, 256 items: Eigen or LAPACK",
}


def main() -> None:
    results, picture = read_arguments(__doc__, ROW)
    ratios: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for result in results:
        backend, _, operation, _, shape, _ = result.row.split("/")
        ratios[backend][operation][int(shape.partition("x")[0])] = result.ratio

    figure = Figure(figsize=(5.5 * len(ratios), 4), layout="constrained")
    for place, (backend, operations) in enumerate(ratios.items()):
        axes = figure.add_subplot(1, len(ratios), place + 1, yscale="log", title=TITLES[backend])
        for operation, by_size in sorted(operations.items()):
            sizes = sorted(by_size)
            axes.plot(sizes, [by_size[size] for size in sizes], ".-", label=operation)
        axes.axhline(2, color="black", linewidth=0.8)
        ticks = [0.5, 1, 2, 4, 8, 16, 32, 64, 128]
        axes.set(xlabel="n, for n×n floats", ylabel="best peer's time / Sprat's", yticks=ticks)
        axes.set(yticklabels=[f"{tick}×" for tick in ticks], xticks=[2, *range(8, 65, 8)])
        axes.minorticks_off()
        axes.legend()
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main()
