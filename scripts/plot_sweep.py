#!/usr/bin/python3
"""Draws every row that `sprat-bench --json` wrote as a dot, by operation or by kind."""

from collections import defaultdict

from bench_results import Result, read_arguments
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SIZE_COLOURS = {4: "#1f77b4", 8: "#2ca02c", 16: "#ff7f0e", 64: "#d62728"}
# Sprat is the peer in these, or a copy is.
AGAINST_A_LIBRARY = r"^[^/]*/(?!threads/|against_cpu/)(?!.*/(16777216|2097152)$)"


def draw(axes: Axes, by_label: dict[str, list[Result]]) -> None:
    for label in sorted(by_label, key=lambda label: -min(each.ratio for each in by_label[label])):
        for result in by_label[label]:
            size = max(map(int, result.row.split("/")[4].split("x")))
            colour = next(colour for limit, colour in SIZE_COLOURS.items() if size <= limit)
            fill = "none" if result.is_at_limit else colour
            axes.plot(result.ratio, label, "o", color=colour, mfc=fill, ms=4, alpha=0.7)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="black", linewidth=0.8, linestyle=":")
    ticks = [0.25, 1, 2, 4, 16, 64, 256]
    axes.set(xlabel="best peer's time / Sprat's", xticks=ticks, ylim=(-1, len(by_label)))
    axes.set(xticklabels=[f"{tick}×" for tick in ticks])
    axes.minorticks_off()


def main() -> None:
    results, picture = read_arguments(__doc__, AGAINST_A_LIBRARY)
    panels: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        backend, kind, operation = result.row.split("/")[:3]
        label = operation if kind in ("batch", "dense") else f"[{kind}]"
        if result.is_gpu_against_one_core:
            label += " against one CPU core"
        panel = panels["GPU" if backend.endswith("cuda") else "One core"]
        panel["[python]" if backend.startswith("python") else label].append(result)

    height = 1.6 + 0.2 * max(map(len, panels.values()))
    figure = Figure(figsize=(6.5 * len(panels), height), layout="constrained")
    for place, (title, by_label) in enumerate(sorted(panels.items())):
        axes = figure.add_subplot(1, len(panels), place + 1, xscale="log", title=title)
        draw(axes, by_label)
    for limit, colour in SIZE_COLOURS.items():
        axes.plot([], [], "o", color=colour, ms=4, label=f"to {limit}×{limit}")
    axes.plot([], [], "o", color="grey", mfc="none", ms=4, label="at the limit")
    figure.legend(loc="lower center", ncol=5, frameon=False, bbox_to_anchor=(0.5, -0.04))
    figure.savefig(picture, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    main()
