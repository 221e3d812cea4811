import re
import signal
import subprocess
import sys
import threading
import time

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
        ({}, None, "would_deadlock"),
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


def test_the_interpreter_exits_cleanly_with_work_in_flight():
    script = """
for call in (lambda: sprat.svd(a), sprat.Pipeline("eigh", (3, 3)).poll):
    threading.Thread(target=forever, args=[call], daemon=True).start()
pipeline = sprat.Pipeline("eigh", (3, 3), callback=lambda frame: print(frame.tag))
for tag in range(3):
    pipeline.submit(a, tag=tag)
"""
    done = subprocess.run([sys.executable, "-c", SETUP + script], capture_output=True, text=True)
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
