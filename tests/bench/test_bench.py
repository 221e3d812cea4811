"""`sprat-bench`, and the scripts that plot its JSON."""

import json


def test_help_and_version(program):
    assert "Usage" in program("sprat-bench", "--help").stdout
    assert program("sprat-bench", "--version").stdout.startswith("sprat-bench 0.")


def test_the_chosen_rows_are_written_and_plotted(program, tmp_path, plot):
    rows = ["cpu/batch/eigh/f32/3x3/4000", "cpu/batch/eigh/f32/9x9/256"]
    assert (
        program("sprat-bench", "--rows", f"^({'|'.join(rows)})$", "--json", "bench.json").returncode
        == 0
    )
    results = json.loads((tmp_path / "bench.json").read_text())
    assert [result["row"] for result in results] == rows
    assert all(min(result["sprat_us"], result["peer_us"]) > 0 for result in results)
    plot("plot_bench.py", "bench.json")
    plot("plot_sizes.py", "bench.json")


def test_rows_are_printed_worst_ratio_first(program):
    lines = program("sprat-bench", "--rows", "cpu/(clustered|failing)/.*3x3").stdout.splitlines()
    ratios = [float(line.split()[3].removesuffix("×")) for line in lines]
    assert len(ratios) == 8
    assert ratios == sorted(ratios)


def test_a_pattern_that_is_wrong_or_matches_nothing_is_refused(program):
    assert program("sprat-bench", "--rows", "(").returncode == 2
    assert program("sprat-bench", "--rows", "no such row").returncode == 2
