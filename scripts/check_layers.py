#!/usr/bin/env python3
"""Fails if one of the given files includes a header from above its own layer."""

import re
import sys
from pathlib import Path

# Each may include itself and the rows below it, but not the others of its own row.
LAYERS = [
    ["tests/", "bench/", "demo/", "python/"],
    ["support/"],
    ["pipeline/"],
    ["kernels/"],
    ["include/sprat/"],
    ["include/sprat/math/"],
]


def place_of(path: str) -> tuple[int, str]:
    return max(
        (depth, folder)
        for depth, row in enumerate(LAYERS)
        for folder in row
        if path.startswith(folder)
    )


def faults_in(path: str) -> list[str]:
    text = Path(path).read_text()
    own = place_of(path)
    headers = re.findall(r'#include "(.+)"', text)
    headers += ["include/" + name for name in re.findall(r"#include <(sprat/.+)>", text)]
    faults = [
        f"{path} may not include {header}"
        for header in headers
        if place_of(header) != own and place_of(header)[0] <= own[0]
    ]
    is_core = Path(path).parent == Path("pipeline")
    if is_core and ("cuda::" in text or any("/cuda/" in header for header in headers)):
        faults.append(f"{path} may reach CUDA only through a Runner")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults_in(path)) or None)
