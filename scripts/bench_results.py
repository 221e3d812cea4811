"""The command line that the plots of `sprat-bench --json` share."""

import argparse
import json
import re
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    row: str
    sprat_us: float
    peer: str
    ratio: float
    is_at_limit: bool
    """Within 25% of what copying its operands takes."""

    @property
    def is_gpu_against_one_core(self) -> bool:
        return self.peer.endswith(", on one CPU core")


def read_arguments(description: str | None, wanted: str = "") -> tuple[list[Result], Path]:
    """The rows that match both `wanted` and `--rows`, and the picture to write."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("json", type=Path, nargs="+")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    parser.add_argument("--rows", default="", help="only rows that match this regular expression")
    args = parser.parse_args()
    try:
        results = {
            each["row"]: Result(
                each["row"],
                each["sprat_us"],
                each["peer"],
                each["peer_us"] / each["sprat_us"],
                each.get("is_at_limit", False),
            )
            for path in args.json
            for each in json.loads(path.read_text())
            if re.search(wanted, each["row"]) and re.search(args.rows, each["row"])
        }
    except (OSError, ValueError, LookupError, TypeError, ZeroDivisionError, re.error) as error:
        parser.error(f"cannot read the results: {error!r}")
    if not results:
        parser.error("there is no row that this picture shows")
    return list(results.values()), args.picture
