#!/usr/bin/python3
"""Draws the latency histogram that `sprat demo --json` wrote."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    args = parser.parse_args()
    try:
        summary = json.loads(args.json.read_text())
        bins = summary["histogram"]
        edges = [bins[0]["from_us"], *(entry["to_us"] for entry in bins)]
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"{args.json} is not the summary of a demo with frames: {error!r}")

    figure = Figure(figsize=(8, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.stairs([entry["frames"] for entry in bins], edges, fill=True)
    for name, style in (("p50", ":"), ("p99", "--"), ("max", "-")):
        value = summary["latency_us"][name]
        axes.axvline(value, color="black", linestyle=style, label=f"{name} {value:.0f} µs")
    outcome = f"{summary['on_time']} of {summary['frames']} on time"
    axes.set_title(f"{summary['title']}\n{summary['backend']}: {outcome}", fontsize=10)
    axes.set(xscale="log", yscale="log", xlabel="µs from the scheduled time", ylabel="frames")
    axes.legend()
    figure.savefig(args.picture, dpi=110)


if __name__ == "__main__":
    main()
