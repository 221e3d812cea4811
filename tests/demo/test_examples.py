"""The worked examples, on generated input."""

import numpy as np
import pytest


@pytest.fixture
def example(program, plot):
    def run(name, *arguments):
        done = program(name, "--backend", "cpu", "--out", "result.npy", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        plot("plot_example.py", "result.npy")
        return done.stdout

    return run


def test_tracking_agrees_with_eigen(example):
    printed = example("sprat-tracking")
    assert "4000 tracks" in printed
    assert "; 0 indefinite" in printed


def test_tracking_replays_unordered_reports_with_long_gaps_and_an_outlier(example, tmp_path):
    rng = np.random.default_rng(3)
    seconds, track = rng.exponential(3000, 600).round(), rng.integers(0, 9, 600) * 1000 + 7
    rows = np.c_[seconds, track, seconds * 2 + track, -seconds, np.ones(600)]
    rows[300, 2] = 3.9e6
    np.save(tmp_path / "reports.npy", rows)
    assert "9 tracks, 600 reports" in example("sprat-tracking", "reports.npy")


def test_gicp_finds_the_pose_of_a_generated_scan(example):
    pose = np.loadtxt(example("sprat-gicp").splitlines()[-4:])
    np.testing.assert_allclose(pose[:3, 3], [0.3, -0.2, 0.05], atol=2e-3)
    np.testing.assert_allclose(pose[:3, 0], [np.cos(0.05), np.sin(0.05), 0], atol=5e-4)


def test_the_users_own_kernel_is_right(example, build):
    if not (build / "bin/sprat-own-kernel").exists():
        pytest.skip("there is no nvcc")
    assert "4000 of 4000 right" in example("sprat-own-kernel")


def test_the_event_loop_publishes_every_scan_that_it_accepts(program):
    done = program("sprat-event-loop", "--backend", "cpu")
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 wrong" in done.stdout


def test_the_opencl_kernel_agrees_with_the_cpu(program):
    done = program("sprat-opencl")
    assert "4000 of 4000 agree" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.ones((5, 2)), "at least 3"),
        (np.full((5, 3), np.nan), "row 0"),
        (np.eye(3) * 99, "too few"),
    ],
)
def test_gicp_names_what_is_wrong_with_a_cloud(program, tmp_path, points, cause):
    np.save(tmp_path / "source.npy", points)
    np.save(tmp_path / "target.npy", np.eye(3))
    done = program("sprat-gicp", "source.npy", "target.npy")
    assert done.returncode == 2
    assert cause in done.stderr
