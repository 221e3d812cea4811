"""`sprat demo`, and the script that plots its JSON."""

import json
import signal
import subprocess

import numpy as np
import pytest

OUTCOMES = ("on_time", "late", "dropped", "cancelled", "failed")
SHORT = ("--seconds", 0.1, "--deadline-ms", 60_000, "--json", "demo.json")


@pytest.mark.parametrize(
    "op",
    [
        "invert",
        "invert_multiply",
        "eigh",
        "eigh_map --map log",
        "eigh_transform --type complex64",
        "svd --size 7 --columns 5 --type float64 --count 100",
        "eig --size 4 --count 100",
    ],
)
def test_generated_frames_are_on_time_and_right(program, tmp_path, op):
    assert program("sprat", "demo", "--op", *op.split(), *SHORT).returncode == 0
    summary = json.loads((tmp_path / "demo.json").read_text())
    assert [summary[name] for name in ("frames", *OUTCOMES)] == [100, 100, 0, 0, 0, 0]
    latency = summary["latency_us"]
    assert 0 < latency["p50"] <= latency["p99"] <= latency["p999"] <= latency["max"]
    assert 0 < summary["worst_error"] < 10
    assert sum(entry["frames"] for entry in summary["histogram"]) == 100


def test_a_users_file_may_be_short_and_hold_bad_items(program, tmp_path, plot):
    np.save(tmp_path / "a.npy", [np.eye(3), np.zeros((3, 3)), np.full((3, 3), np.nan), np.eye(3)])
    np.save(tmp_path / "b.npy", np.ones((4, 3)))
    assert program("sprat", "demo", "--input", "a.npy", "b.npy", *SHORT).returncode == 0
    assert json.loads((tmp_path / "demo.json").read_text())["failed_items"] == 100 * 2000
    plot("plot_demo.py", "demo.json")


@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_run_with_no_result_to_check_fails_but_one_result_is_enough(program, tmp_path, value):
    a = np.full((1999, 3, 3), value, np.float32)
    for verdict, status in (("NOTHING was checked", 1), ("every sample right", 0)):
        np.save(tmp_path / "a.npy", a)
        done = program("sprat", "demo", "--op", "invert", "--input", "a.npy", "--rate", 10, *SHORT)
        assert (verdict in done.stdout, done.returncode) == (True, status)
        a[1000] = np.eye(3)


def test_the_summary_never_overwrites_the_input(program, tmp_path):
    np.save(tmp_path / "a.npy", np.eye(3))
    done = program("sprat", "demo", "--op", "invert", "--input", "a.npy", "--json", "./a.npy")
    assert (done.returncode, "is an input" in done.stderr) == (2, True)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), np.eye(3))


def test_a_missed_deadline_gives_exit_status_one(program):
    done = program("sprat", "demo", "--seconds", 0.01, "--deadline-ms", 0.0001)
    assert done.returncode == 1
    assert "10 late" in done.stdout


def test_an_interrupt_gives_the_summary(build):
    command = [build / "bin/sprat", "demo", "--seconds", "1000", "--deadline-ms", "60000"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as demo:
        assert "frames" in demo.stderr.readline()
        demo.send_signal(signal.SIGINT)
        assert "Every frame was on time" in demo.communicate(timeout=60)[0]
    assert demo.returncode == 0


@pytest.mark.parametrize(
    "option",
    ["--count=0", "--count=-1", "--rate=0", "--rate=nan", "--seconds=-1", "--deadline-ms=0"],
)
def test_a_bad_option_is_named(program, option):
    done = program("sprat", "demo", option)
    assert done.returncode == 2
    assert option.split("=")[0] in done.stderr


def test_help_and_version(program):
    assert "Usage" in program("sprat", "--help").stdout
    assert program("sprat", "--version").stdout.startswith("sprat 0.")
