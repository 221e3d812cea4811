import gc
import os
import re
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sprat
from consumer import documented, output


def scaled(factor, count=50):
    return np.tile(np.eye(3, dtype=np.float32) * factor, (count, 1, 1))


def inverter(**options):
    return sprat.Pipeline("invert", (3, 3), deadline=60, **options)


def test_a_callback_gets_every_frame_in_order_and_may_keep_it():
    frames = []
    with inverter(callback=frames.append) as pipeline:
        for tag in range(40):
            pipeline.submit(scaled(2.0**tag, tag), tag=tag)
    assert [(frame.tag, len(frame.status)) for frame in frames] == [(i, i) for i in range(40)]
    assert all(np.array_equal(f.outputs["x"], scaled(0.5**f.tag, f.tag)) for f in frames)
    assert pipeline.statistics()["on_time"] == 40


def test_iteration_ends_when_a_producer_closes_the_pipeline():
    def produce():
        with pipeline:
            for tag in range(20):
                pipeline.submit(scaled(1), tag=tag)

    pipeline = inverter()
    producer = threading.Thread(target=produce)
    producer.start()
    assert [frame.tag for frame in pipeline] == list(range(20))
    producer.join()


def test_map_takes_several_inputs_in_any_layout(place, draw):
    if "cpu" not in str(getattr(place.put([1]), "device", "cpu")).lower():
        pytest.skip("a pipeline takes host arrays")
    a, b = draw(9, 10, 10), draw(9, 10)
    with sprat.Pipeline("invert_multiply", (10, 10), (10,), dtype="float64") as pipeline:
        [frame] = pipeline.map([(place.put(a).swapaxes(1, 2), place.put(b))])
    assert np.allclose(np.einsum("kji,kj->ki", a, frame.outputs["x"]), b)


def test_map_leaves_other_frames_for_poll():
    with inverter() as pipeline:
        pipeline.submit(scaled(8), tag=1)
        results = []
        for frame in pipeline.map([scaled(1), scaled(2)]):
            results.append(frame.outputs["x"][0, 0, 0])
            pipeline.submit(scaled(16))
    assert results == [1, 0.5]
    assert [1 / frame.outputs["x"][0, 0, 0] for frame in pipeline] == [8, 16, 16]


def test_threads_that_map_and_poll_each_get_their_own_frames():
    def inverses(factor):
        return [frame.outputs["x"][0, 0, 0] for frame in pipeline.map([scaled(factor)] * 100)]

    with ThreadPoolExecutor(4) as pool, inverter() as pipeline:
        polled = pool.submit(lambda: [frame.tag for frame in pipeline])
        mapped = pool.map(inverses, [1, 2, 4])
        for tag in range(100):
            pipeline.submit(scaled(8), tag=tag)
        assert list(mapped) == [[1] * 100, [0.5] * 100, [0.25] * 100]
    assert polled.result() == list(range(100))


def test_map_beside_a_callback_submits_nothing():
    with inverter(callback=id) as pipeline, pytest.raises(sprat.PipelineError, match="callback"):
        next(pipeline.map([scaled(1)]))
    assert pipeline.statistics()["accepted"] == 0


@pytest.mark.parametrize("has_callback", [True, False])
def test_drop_oldest_keeps_the_newest_frame_and_reports_the_others(has_callback):
    frames, is_all_submitted = [], threading.Event()

    def stuck(frame):
        is_all_submitted.wait()
        frames.append(frame)

    callback = stuck if has_callback else None
    with inverter(callback=callback, when_full="drop_oldest", depth=3) as pipeline:
        try:
            for tag in range(600):
                pipeline.submit(scaled(0 if tag < 599 else 2), tag=tag)
                time.sleep(0.005 if tag < 10 else 0)  # So that some frames are finished.
        finally:
            is_all_submitted.set()
    frames = frames or list(pipeline)
    assert [frame.tag for frame in frames] == list(range(600))
    assert np.array_equal(frames[-1].outputs["x"], scaled(0.5))
    dropped = [frame for frame in frames if frame.outcome == "dropped"]
    assert len(dropped) >= 596
    assert not any(frame.status.size or frame.outputs["x"].size for frame in dropped)
    counts = pipeline.statistics()
    assert (counts["dropped"], counts["on_time"]) == (len(dropped), 600 - len(dropped))
    assert counts["failed_items"] == sum(np.count_nonzero(frame.status) for frame in frames)


def test_a_masked_entry_fails_its_item():
    a = np.ma.masked_array(scaled(1, 2))
    a[1, 0, 0] = np.ma.masked
    with inverter() as pipeline:
        assert next(pipeline.map([a])).status.tolist() == [0, sprat.Status.non_finite]


def comes_true(condition):
    end = time.monotonic() + 60
    while not condition() and time.monotonic() < end:
        gc.collect()
        time.sleep(0.01)
    return condition()


def test_a_dropped_pipeline_delivers_its_frames_and_ends_its_threads():
    tags = []

    class Node:
        def __init__(self):
            self.pipeline = inverter(callback=self.receive, depth=3, backend="cpu")
            for tag in range(3):
                self.pipeline.submit(scaled(1), tag=tag)

        def receive(self, frame):
            time.sleep(0.02)
            tags.append(frame.tag)

    before = set(os.listdir("/proc/self/task"))
    node = weakref.ref(Node())
    inverter(callback=id, backend="cpu")
    inverter(backend="cpu").submit(scaled(1))
    assert comes_true(lambda: set(os.listdir("/proc/self/task")) <= before)
    assert (tags, node()) == ([0, 1, 2], None)


def test_a_dropped_pipeline_prints_what_its_callback_raised(monkeypatch):
    printed = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: printed.append(kind))
    inverter(callback=lambda _: 1 / 0).submit(scaled(1))
    assert comes_true(lambda: printed == [ZeroDivisionError])


def test_a_callback_cannot_wait_for_its_own_pipeline():
    replies = []

    def overfill(_):
        try:
            while not replies:
                pipeline.submit(scaled(1))
        except sprat.PipelineError as refusal:
            replies.append(refusal.reply)

    with inverter(callback=overfill) as pipeline:
        pipeline.submit(scaled(1))
        assert comes_true(lambda: replies == ["would_deadlock"])


def test_a_producer_waits_for_a_consumer_that_starts_late():
    tags = []
    consumer = threading.Timer(0.7, lambda: tags.extend(frame.tag for frame in pipeline))
    with inverter() as pipeline:
        consumer.start()
        for tag in range(5):
            pipeline.submit(scaled(1), tag=tag)
    consumer.join()
    assert tags == list(range(5))


def test_a_filter_keeps_its_state():
    one = np.ones((2, 1, 1), np.float32)
    with sprat.Pipeline("kalman_update", (1,), (1, 1), (1,), (1, 1), (1, 1)) as pipeline:
        pipeline.upload("x", one[:, 0] * 0)
        pipeline.upload("p", one)
        pipeline.submit(np.float32([[4], [np.nan]]), one, one)
        assert np.allclose(pipeline.download("x"), [[2], [0]])
        assert pipeline.poll(None).status.tolist() == [0, 1]


def test_the_deadline_runs_from_the_capture_time():
    with sprat.Pipeline("invert", (3, 3), deadline=30) as pipeline:
        pipeline.submit(scaled(1), captured=time.monotonic() - 31)
        pipeline.submit(scaled(1))
    assert [frame.outcome for frame in pipeline] == ["late", "on_time"]


def test_what_a_callback_raises_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), inverter(callback=lambda _: 1 / 0) as pipeline:
        pipeline.submit(scaled(1))


@pytest.mark.parametrize(
    ("options", "timeout", "reply"),
    [
        ({}, 0.01, "timed_out"),
        ({"when_full": "reject"}, None, "full"),
    ],
)
def test_a_full_pipeline_says_why_it_refuses(options, timeout, reply):
    with inverter(depth=1, **options) as pipeline:
        pipeline.submit(scaled(1))
        with pytest.raises(sprat.PipelineError) as refusal:
            pipeline.submit(scaled(1), timeout=timeout)
    assert refusal.value.reply == reply


def test_bad_input_names_its_cause():
    pipeline = inverter(capacity=50)
    for error, cause, call in [
        (ValueError, "capacity", lambda: pipeline.submit(scaled(1, 51))),
        (TypeError, "takes float32, not float64", lambda: pipeline.submit(np.ones((1, 3, 3)))),
        (ValueError, "must be 3x3", lambda: pipeline.submit(scaled(1)[:, 1:])),
        (ValueError, "one batch dimension", lambda: pipeline.submit(scaled(1)[0])),
        (ValueError, "future", lambda: pipeline.submit(scaled(1), captured=time.time())),
        (TypeError, "inputs", lambda: pipeline.submit()),
        (TypeError, "no option 'depht'", lambda: inverter(depht=3)),
        (ValueError, "backend must be one of", lambda: inverter(backend="gpu")),
        (ValueError, "capacity", lambda: inverter(capacity=-1)),
        (ValueError, "depth", lambda: inverter(depth=0)),
        (ValueError, "no operation is called", lambda: sprat.Pipeline("inv", (3, 3))),
        (ValueError, "cannot take", lambda: sprat.Pipeline("invert")),
        (ValueError, "such as", lambda: sprat.Pipeline("invert", 3, 3)),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert pipeline.statistics()["accepted"] == 0


SETUP = """import threading, time, numpy as np, sprat
a = np.ones((4000, 3, 3), np.float32)
def forever(call):
    while True:
        call()
"""


def run_script(script):
    command = [sys.executable, "-c", SETUP + script]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_the_only_thread_is_told_that_it_would_wait_for_ever():
    script = """
pipeline = sprat.Pipeline("eigh", (3, 3))
try:
    forever(lambda: pipeline.submit(a))
except sprat.PipelineError as refusal:
    print(refusal.reply, pipeline.statistics()["accepted"])
"""
    assert run_script(script).stdout == "would_deadlock 2\n"


def test_exit_delivers_along_a_chain_and_beside_failed_callbacks():
    script = """
def make(callback):
    return sprat.Pipeline("eigh", (3, 3), callback=callback, depth=3)
def pass_to(other):
    return lambda frame: (time.sleep(0.05), other.submit(a, tag=frame.tag))
failing = [make(lambda _: 1 / 0) for _ in range(4)]
head = make(lambda frame: print(frame.tag))
for _ in range(4):
    head = make(pass_to(head))
for pipeline in failing:
    pipeline.submit(a)
for tag in range(3):
    head.submit(a, tag=tag)
"""
    done = run_script(script)
    assert (done.stdout, done.stderr.count("ZeroDivisionError")) == ("0\n1\n2\n", 4)


def test_a_worker_process_delivers_its_frames_before_it_ends():
    script = """
import multiprocessing
def work():
    show = lambda frame: (time.sleep(0.1), print(frame.tag, flush=True))
    pipeline = sprat.Pipeline("eigh", (3, 3), callback=show)
    for tag in range(2):
        pipeline.submit(a, tag=tag)
multiprocessing.get_context("fork").Process(target=work).start()
"""
    assert run_script(script).stdout == "0\n1\n"


def test_a_forked_child_is_refused_and_leaves_the_parents_pipeline_alone():
    script = """
import os, sys
pipeline = sprat.Pipeline("eigh", (3, 3), backend="cpu")
consumer = threading.Thread(target=lambda: print([frame.tag for frame in pipeline]))
consumer.start()
if os.fork() == 0:
    for call in (lambda: pipeline.submit(a), lambda: pipeline.poll(None), pipeline.close):
        try:
            call()
        except sprat.PipelineError as refusal:
            print(refusal.reply)
    sys.exit()
print(os.wait()[1])
with pipeline:
    pipeline.submit(a, tag=7)
"""
    assert run_script(script).stdout.split() == ["forked"] * 3 + ["0", "[7]"]


def test_the_interpreter_exits_cleanly_with_work_in_flight():
    script = """
for call in (lambda: sprat.svd(a), sprat.Pipeline("eigh", (3, 3)).poll):
    threading.Thread(target=forever, args=[call], daemon=True).start()
pipeline = sprat.Pipeline("eigh", (3, 3), callback=lambda frame: print(frame.tag))
for tag in range(3):
    pipeline.submit(a, tag=tag)
"""
    done = run_script(script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "0\n1\n2\n", "")


@pytest.mark.parametrize(
    ("options", "wait"),
    [
        ("", "list(pipeline)"),
        ("callback=lambda _: time.sleep(0.4)", "forever(lambda: pipeline.submit(a))"),
    ],
)
def test_ctrl_c_ends_a_wait(options, wait):
    script = f"""
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
with sprat.Pipeline("eigh", (3, 3), {options}) as pipeline:
    print(flush=True)
    {wait}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SETUP + script], **pipes) as child:
        child.stdout.readline()
        time.sleep(0.1)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[1].rstrip().endswith(b"KeyboardInterrupt")
    assert child.returncode == -signal.SIGINT


def test_the_documented_programs_print_what_they_say(root):
    programs = documented(root, "python")
    assert programs
    for program in programs:
        assert output(sys.executable, "-c", program) == "".join(
            re.findall(r"# Prints: (.*\n)", program)
        )
