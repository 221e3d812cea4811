"""`sprat-bench`, and the scripts that plot its JSON."""

import json

import numpy as np
import pytest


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


def test_the_sweep_checks_every_operation_and_kind_and_prints_the_worst_first(program, plot):
    run = program("sprat-bench", "--rows", "^cpu/.*/f32/3x3/4000$", "--json", "bench.json")
    assert run.returncode == 0, run.stderr
    lines = run.stdout.splitlines()
    assert {"dense", "gathered", "failing", "trip", "one_matrix"} < {
        line.split("/")[1] for line in lines
    }
    ratios = [float(line.split()[3].removesuffix("×")) for line in lines]
    assert ratios == sorted(ratios)
    plot("plot_sweep.py", "bench.json")


def measured(program, tmp_path, rows):
    run = program("sprat-bench", "--rows", rows, "--json", "bench.json")
    assert run.returncode == 0, run.stderr
    assert "does not race" not in run.stderr
    return json.loads((tmp_path / "bench.json").read_text())


def test_small_inverses_race_the_closed_form_that_users_call(program, tmp_path):
    results = measured(program, tmp_path, "^cpu/(batch|dense|one_matrix)/invert/f32/4x4/4000$")
    assert [result["peer"] for result in results] == ["Eigen's closed form"] * 3


def test_gpu_rows_are_timed_from_end_to_end_and_say_when_they_race_one_core(program, tmp_path):
    rows = program("sprat-bench", "--list").stdout.splitlines()
    if not rows[0].startswith("cuda/"):
        pytest.skip("there is no GPU")
    assert rows[0].startswith("cuda/trip/")
    assert not [row for row in rows if row.startswith("cuda/frame/")]
    chosen = "^cuda/(trip/gicp_sum/|(dense/eig|against_cpu/eigh)/f32/3x3/4000$)"
    peers = [result["peer"] for result in measured(program, tmp_path, chosen)]
    assert [peer.endswith(", on one CPU core") for peer in peers] == [True] * 3


def test_a_file_of_matrices_gets_rows_of_its_own(program, tmp_path):
    np.save(tmp_path / "mine.npy", np.tile(np.diag([1.0, 2.0, 4.0]), (10, 1, 1)))
    run = program("sprat-bench", "--rows", "mine", "--input", "mine.npy")
    assert "cpu/mine/eigh/f64/3x3/10 " in run.stdout
    np.save(tmp_path / "wide.npy", np.ones((10, 2, 3)))
    assert "wide.npy" in program("sprat-bench", "--input", "wide.npy").stderr


def test_a_pattern_that_is_wrong_or_matches_nothing_is_refused(program):
    assert program("sprat-bench", "--rows", "(").returncode == 2
    assert program("sprat-bench", "--rows", "no such row").returncode == 2
