#!/usr/bin/env python3
"""Times the Python package beside NumPy, PyTorch, CuPy and JAX, and writes sprat-bench's JSON."""

import argparse
import importlib
import importlib.util
import json
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import sprat

FUNCTIONS = {"invert": "inv", "eigh": "eigh", "svd": "svd"}
PROBLEMS = [(3, 4000), (3, 1), (3, 40_000), (16, 4000), (64, 500)]


@dataclass
class Library:
    name: str
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]
    function: Callable[[str], Callable[[Any], Any]]
    wait: Callable[[Any], object]


def gpu_libraries() -> list[Library]:
    """Sprat is timed on the first one's arrays."""
    if not all(importlib.util.find_spec(name) for name in ("torch", "cupy", "jax")):
        return []
    torch, cupy, jax = map(importlib.import_module, ("torch", "cupy", "jax"))
    stream = torch.cuda.current_stream()
    # `inv_ex` does not wait to check for errors.
    of_torch = {
        "inv": lambda a: torch.linalg.inv_ex(a)[0],
        "eigh": torch.linalg.eigh,
        "svd": torch.linalg.svd,
    }
    return [
        Library(
            "PyTorch",
            lambda a: torch.from_numpy(a).cuda(),
            lambda a: a.cpu().numpy(),
            of_torch.__getitem__,
            lambda _: stream.synchronize(),
        ),
        Library(
            "CuPy",
            cupy.array,
            cupy.asnumpy,
            lambda name: getattr(cupy.linalg, name),
            lambda _: cupy.cuda.Stream.null.synchronize(),
        ),
        Library(
            "JAX",
            jax.device_put,
            np.asarray,
            lambda name: jax.jit(getattr(jax.numpy.linalg, name)),
            jax.block_until_ready,
        ),
    ]


def checked_call(
    library: Library, name: str, function: Callable[[Any], Any], a: np.ndarray
) -> Callable[[], object]:
    array = library.put(a)
    result = function(array)
    sample = library.get(result if name == "inv" else result[int(name == "svd")])[-5:]
    exact = getattr(np.linalg, {"svd": "eigvalsh", "eigh": "eigvalsh"}.get(name, name))(a[-5:])
    np.testing.assert_allclose(sample[:, ::-1] if name == "svd" else sample, exact, atol=1e-2)
    return lambda: library.wait(function(array))


def race(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Median microseconds, from bursts that take turns."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for turn in range(5):
        for name, call in calls.items():
            if turn > 0 and times[name][0] > 0.1:
                continue
            end = time.perf_counter() + 0.02
            while (start := time.perf_counter()) < end:
                call()
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each) * 1e6 for name, each in times.items()}


def measure(libraries: list[Library], name: str, size: int, count: int) -> dict[str, Any]:
    g = np.random.default_rng(1).normal(size=(count, size, size))
    a = (g @ g.swapaxes(1, 2) / size + np.eye(size) / 4).astype(np.float32)
    calls = {"": checked_call(libraries[0], name, getattr(sprat.linalg, name), a)}
    calls |= {each.name: checked_call(each, name, each.function(name), a) for each in libraries}
    times = race(calls)
    ours = times.pop("")
    peer = min(times, key=times.__getitem__)
    return {"sprat_us": ours, "peer": peer, "peer_us": times[peer]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=re.compile, default="", help="only rows that match this regular expression"
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    args = parser.parse_args()
    numpy = Library("NumPy", np.array, np.asarray, lambda name: getattr(np.linalg, name), id)
    results = []
    for backend, libraries in (("cpu", [numpy]), ("cuda", gpu_libraries())):
        for operation, name in FUNCTIONS.items():
            for size, count in PROBLEMS:
                row = f"python-{backend}/batch/{operation}/f32/{size}x{size}/{count}"
                if not libraries or not args.rows.search(row):
                    continue
                result = {"row": row, **measure(libraries, name, size, count)}
                ratio = result["peer_us"] / result["sprat_us"]
                print(
                    f"{row:<44} {result['sprat_us']:9.1f} µs {ratio:7.2f}× {result['peer']}",
                    flush=True,
                )
                results.append(result)
                if args.json:
                    args.json.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
