import os
import signal
import subprocess
import sys
import threading

import pytest
from documents import STORED

import ratecert
from ratecert.solvers.arrays.progress import silent
from ratecert.verify.worker import Unfinished, within

ENDLESS = "run agda --problem sine --lemma agda-3 --iterations 1000000000000"


def test_work_that_never_yields_is_ended():
    pids = []

    def stuck(progress):
        progress("pid", os.getpid(), None)
        threading.Event().wait()

    with pytest.raises(Unfinished, match="time limit"):
        within(1, stuck, lambda stage, pid, total: pids.append(pid))
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(Unfinished, match="died with status 7"):
        within(100, lambda progress: os._exit(7), silent)


def test_an_error_crosses_back_from_the_worker():
    with pytest.raises(ratecert.InputError, match="no column 'outcome'"):
        ratecert.run("agda", problem="robust-least-squares", target="outcome", timeout=100)


@pytest.mark.parametrize("line", ["certify agda mu=1e-9 L=1 --class strongly-convex-concave", ENDLESS])
def test_a_timeout_ends_in_unknown_and_writes_nothing(cli, tmp_path, line):
    done = cli(f"{line} --timeout 0.05 --out c.json --json")
    assert (done.status, done.json()["verdict"], list(tmp_path.iterdir())) == (3, "unknown", [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "stop"), [("", "SIGINT"), ("--timeout 500", "SIGINT"), ("--timeout 500", "SIGKILL")]
)
def test_stopping_the_command_stops_its_worker(options, stop):
    command = [sys.executable, "-m", "ratecert", *f"{ENDLESS} {options}".split()]
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        process.stderr.readline()
        process.send_signal(getattr(signal, stop))
        # The pipe closes only when the worker, which shares it, has gone too.
        rest = process.communicate(timeout=60)[1]
    assert process.returncode == (130 if stop == "SIGINT" else -signal.SIGKILL)
    assert "Traceback" not in rest


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_every_kind_of_answer_comes_back_from_a_worker(path):
    assert str(ratecert.check(path, timeout=60)) == str(ratecert.check(path))


@pytest.mark.parametrize("asked", [{"mu": 0.1}, {"class_": "convex", "horizon": 2}])
def test_a_run_on_a_sum_comes_back_from_a_worker(asked):
    assert ratecert.run("gd", problem="quadratic", tau=1, iterations=20, timeout=60, **asked).verdict == "held"
