#!/usr/bin/env python3
"""Times the Python package beside NumPy, PyTorch, CuPy and JAX, and writes sprat-bench's JSON."""

import argparse
import functools
import importlib
import importlib.util
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import sprat

FUNCTIONS = {
    "invert": "inv",
    "eigh": "eigh",
    "svd": "svd",
    "cholesky": "cholesky",
    "eigvalsh": "eigvalsh",
    "log_determinant": "slogdet",
    "pseudo_invert": "pinv",
}
# Of several results, the one that no convention changes.
CHECKED_RESULT = {"eigh": 0, "svd": 1, "slogdet": 1}
TYPES = {"f32": np.float32, "f64": np.float64, "c64": np.complex64, "c128": np.complex128}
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
    jax.config.update("jax_enable_x64", True)
    # These do not wait to check for errors.
    of_torch = {
        "inv": lambda a: torch.linalg.inv_ex(a)[0],
        "cholesky": lambda a: torch.linalg.cholesky_ex(a)[0],
    }
    return [
        Library(
            "PyTorch",
            lambda a: torch.from_numpy(a).cuda(),
            lambda a: a.cpu().numpy(),
            lambda name: of_torch.get(name, getattr(torch.linalg, name)),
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
    result, exact = function(array), getattr(np.linalg, name)(a[-5:])
    if name in CHECKED_RESULT:
        result, exact = result[CHECKED_RESULT[name]], exact[CHECKED_RESULT[name]]
    np.testing.assert_allclose(library.get(result)[-5:], exact, atol=1e-2)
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


def against_fastest(calls: dict[str, Callable[[], object]]) -> dict[str, Any]:
    """Sprat's call has no name."""
    times = race(calls)
    ours = times.pop("")
    peer = min(times, key=times.__getitem__)
    return {"sprat_us": ours, "peer": peer, "peer_us": times[peer]}


def covariances(kind: str, size: int, count: int) -> np.ndarray:
    real, imaginary = np.random.default_rng(1).normal(size=(2, count, size, size))
    g = real + 1j * imaginary if kind.startswith("c") else real
    return np.asarray(g @ g.swapaxes(1, 2).conj() / size + np.eye(size) / 4, TYPES[kind])


def measure(
    libraries: list[Library], name: str, kind: str, size: int, count: int
) -> dict[str, Any]:
    a = covariances(kind, size, count)
    calls = {"": checked_call(libraries[0], name, getattr(sprat.linalg, name), a)}
    calls |= {each.name: checked_call(each, name, each.function(name), a) for each in libraries}
    return against_fastest(calls)


def measure_program(program: Path, backend: str, size: int, count: int) -> dict[str, Any]:
    """Whole processes, from a file to a file."""
    peer = "CuPy" if backend == "cuda" else "NumPy"
    script = f"import {peer.lower()} as np; np.save('x.npy', np.linalg.inv(np.load('a.npy')))"
    commands: dict[str, list[str | Path]] = {
        "": [program.resolve(), "run", "invert", "a.npy", "--out", "out", "--backend", backend],
        f"a {peer} script": [sys.executable, "-c", script],
    }
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/a.npy", covariances("f32", size, count))
        run = functools.partial(subprocess.check_output, cwd=folder)
        result = against_fastest(
            {name: functools.partial(run, command) for name, command in commands.items()}
        )
        ours, theirs = np.load(f"{folder}/out/x.npy"), np.load(f"{folder}/x.npy")
    np.testing.assert_allclose(ours[-5:], theirs[-5:], atol=1e-2)
    return result


def rows(program: Path | None) -> Iterator[tuple[str, Callable[[], dict[str, Any]]]]:
    numpy = Library("NumPy", np.array, np.asarray, lambda name: getattr(np.linalg, name), id)
    on_gpu = gpu_libraries()
    for backend, libraries in (("cpu", [numpy]), ("cuda", on_gpu)):
        for operation, kind, (size, count) in itertools.product(FUNCTIONS, TYPES, PROBLEMS):
            # JAX compiles anew for each row, so the GPU has fewer.
            if libraries and (backend == "cpu" or kind == "f32" or (size, count) == PROBLEMS[0]):
                yield (
                    f"python-{backend}/batch/{operation}/{kind}/{size}x{size}/{count}",
                    functools.partial(measure, libraries, FUNCTIONS[operation], kind, size, count),
                )
    for backend in ("cpu", "cuda") if on_gpu else ("cpu",):
        for size, count in [*PROBLEMS, (3, 1_000_000)]:
            if program:
                yield (
                    f"{backend}/run/invert/f32/{size}x{size}/{count}",
                    functools.partial(measure_program, program, backend, size, count),
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=re.compile, default="", help="only rows that match this regular expression"
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--program", type=Path, help="also time `run` in this sprat program")
    args = parser.parse_args()
    results = []
    for row, take_times in rows(args.program):
        if args.rows.search(row):
            results.append({"row": row, **take_times()})
            if args.json:
                args.json.write_text(json.dumps(results, indent=1) + "\n")
    for result in sorted(results, key=lambda each: each["peer_us"] / each["sprat_us"]):
        ratio = result["peer_us"] / result["sprat_us"]
        print(f"{result['row']:<52} {result['sprat_us']:9.1f} µs {ratio:7.2f}× {result['peer']}")


if __name__ == "__main__":
    main()
