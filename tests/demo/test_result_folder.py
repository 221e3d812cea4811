"""What `sprat run` may replace or remove in its folder."""

import os
import resource
import signal
import subprocess

import numpy as np
import pytest

A = np.tile(np.eye(3) * 2, (100, 1, 1))


@pytest.fixture
def out(tmp_path):
    np.save(tmp_path / "a.npy", A)
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def run(program):
    return lambda op, *inputs: program("sprat", "run", op, *inputs, "--out", "out")


@pytest.fixture
def start(build, out):
    command = [build / "bin/sprat", "run", "svd", "a.npy", "--out", "out", "--backend", "cpu"]
    return lambda **options: subprocess.Popen(command, cwd=out.parent, **options)


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def assert_refused_and_unchanged(out, call, cause):
    before = contents(out)
    done = call()
    assert done.returncode == 2
    assert cause in done.stderr
    assert contents(out) == before


@pytest.mark.parametrize("name", ["out/x.npy", "out/../out/x.npy", "symbolic.npy", "hard.npy"])
def test_an_input_is_never_overwritten_even_if_it_is_a_result(run, out, name):
    run("invert", "a.npy")
    (out.parent / "symbolic.npy").symlink_to(out / "x.npy")
    os.link(out / "x.npy", out.parent / "hard.npy")
    assert_refused_and_unchanged(out, lambda: run("multiply", "a.npy", name), "is an input")


@pytest.mark.parametrize("name", ["x.npy", "status.npy"])
@pytest.mark.parametrize(
    "make",
    [
        lambda path: np.save(path, A),
        lambda path: path.write_text("notes"),
        lambda path: path.symlink_to("absent"),
        lambda path: path.mkdir(),
    ],
    ids=["array", "text", "link", "folder"],
)
def test_what_the_user_put_there_is_never_overwritten(run, out, name, make):
    run("invert", "a.npy")
    (out / name).unlink()
    make(out / name)
    assert_refused_and_unchanged(out, lambda: run("invert", "a.npy"), "not an earlier result")


def test_only_what_is_left_of_earlier_runs_is_removed(run, out):
    run("svd", "a.npy")
    np.save(out / "p.npy", A)
    (out / "vh.npy").rename(out / "renamed.npy")
    with subprocess.Popen("true") as ended:
        pass
    kept = [f"x.npy.{os.getpid()}.part", f"mine.npy.{ended.pid}.part", "x.npy.part"]
    for name in [*kept, f"u.npy.{ended.pid}.part"]:
        (out / name).touch()
    assert run("invert", "out/u.npy").returncode == 0
    assert set(contents(out)) == {"x.npy", "status.npy", "u.npy", "p.npy", "renamed.npy", *kept}


def test_a_failed_write_keeps_earlier_results(run, start, out):
    run("eigh", "a.npy")
    before = contents(out)
    limit = (1000, 1000)
    assert start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)).wait() == 2
    assert contents(out) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_the_write_leaves_no_drafts(run, start, out, number):
    def make_draft_a_pipe():
        signal.signal(number, signal.SIG_DFL)
        os.mkfifo(out / f"u.npy.{os.getpid()}.part")

    run("eigh", "a.npy")
    before = contents(out)
    np.save(out.parent / "a.npy", A.repeat(200, 0))  # More than a pipe holds, so the write waits.
    child = start(preexec_fn=make_draft_a_pipe)
    with open(out / f"u.npy.{child.pid}.part", "rb") as draft:
        child.send_signal(number)
        draft.read()
    assert child.wait() == -number
    assert contents(out) == before
