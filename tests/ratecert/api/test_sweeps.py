import csv
import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction as F
from functools import partial
from pathlib import Path

import conformance
import pytest
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import ratecert
from ratecert.inputs.ranges import axes_of

GD = partial(ratecert.sweep, "gd", mu=0.1, L=1, engine="lemma")


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def journal(folder):
    return [json.loads(line)["cell"] for line in (folder / "journal.jsonl").read_text().split("\n")[1:]]


@given(st.fractions(F(1, 10**9), 10, max_denominator=10**9), st.integers(1, 10**6), st.integers(2, 300), st.booleans())
def test_a_range_has_its_ends_and_its_count(low, percent, count, is_log):
    high = low * (1 + F(percent, 100))
    (axis,) = axes_of({"tau": f"{high}..{low}:{count}:{'LOG' if is_log else 'lin'}"}, {}, 2)
    assert (axis.values[0], axis.values[-1], len(axis.values), axis.is_log) == (low, high, count, is_log)


def test_ranges_take_formulas_lists_and_whole_numbers():
    ranges = {"tau": "0.1/L..100/L", "beta": [0.5, "1/4"], "T": "1..3"}
    assert [list(axis.values) for axis in axes_of(ranges, {"L": 10}, 4)] == [
        [F(1, 100), F(1, 10), 1, 10],
        [F(1, 4), F(1, 2)],
        [1, 2, 3],
    ]


def test_each_cell_has_the_answer_of_certify_and_its_certificate(cli, tmp_path):
    done = cli("sweep agda mu=0.1 L=1 tau1=1e-4..0.1:3 tau2=0.5..2.5:2 --out map.csv --plot map.svg --json")
    cells, table = done.json()["cells"], rows(tmp_path / "map.csv")
    assert (done.status, done.json()["counts"]) == (0, {"proved": 2, "refuted": 3, "unknown": 1})
    assert cells[0]["lemmas"] == ["agda-34", "agda-sharp", "agda-3"]
    assert cells == json.loads((tmp_path / "map" / "table.json").read_text())
    for cell, row in zip(cells, table, strict=True):
        alone = ratecert.certify("agda", cell["values"], mu=0.1, L=1)
        assert (row["verdict"], F(row["rate"] or 0)) == (alone.verdict, alone.rate or 0)
        if alone.verdict != "unknown":
            (claim,) = ratecert.check(tmp_path / "map" / cell["certificate"]).claims
            assert (claim.parameters, claim.rate) == (alone.parameters, alone.rate)
    assert "edge of agda-34" in (tmp_path / "map.svg").read_text()


def test_a_problem_gives_the_observed_rate(tmp_path):
    found = ratecert.sweep("gd", problem="quadratic", tau=[0.5, 1, 2.5], engine="lemma", out=tmp_path)
    assert [cell["observed_rate"] for cell in found.cells] == pytest.approx([0.95**2, 0.9**2, 1.5**2], rel=1e-4)
    assert all(cell["observed_rate"] <= F(cell["rate"]) for cell in found.cells[:2])


FAULTY = """
import os, time
def step(f, x, *, tau):
    if tau == 0.5:
        os._exit(9)
    if tau == 1.5:
        time.sleep(600)
    if tau == 2:
        raise ValueError("=SUM(A1)")
    return x - tau * f.grad(x)
"""


@pytest.mark.slow
def test_a_cell_that_crashes_or_overruns_is_unknown(tmp_path):
    (tmp_path / "=m.py").write_text(FAULTY)
    found = ratecert.sweep(f"{tmp_path}/=m.py:step", mu=0.1, L=1, tau="0.5..2.5:5", timeout=5, out=tmp_path / "s")
    assert [cell["verdict"] for cell in found.cells] == ["unknown", "proved", "unknown", "unknown", "refuted"]
    assert ("died" in found.cells[0]["reason"], "time limit" in found.cells[2]["reason"]) == (True, True)
    assert [row["reason"][:3] for row in rows(tmp_path / "s" / "table.csv")][3] == "'=m"


@pytest.mark.slow
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_sweep_that_is_stopped_resumes_with_nothing_lost_or_repeated(tmp_path, blow):
    line = f"-m ratecert sweep gd mu=0.1 L=1 tau=0.1..2.5:100 --engine lemma --out {tmp_path}"
    restore = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([sys.executable, *line.split()], stderr=subprocess.DEVNULL, preexec_fn=restore) as process:
        while len(list(tmp_path.glob("cells/*.json"))) < 5:
            time.sleep(0.01)
        process.send_signal(blow)
    before = journal(tmp_path)
    with (tmp_path / "journal.jsonl").open("a") as stream:
        stream.write('\n{"cell": 3, "verd')
    found = GD(tau="0.1..2.5:100", out=tmp_path)
    lines = (tmp_path / "journal.jsonl").read_text().split("\n")[1:]
    assert (found.resumed, len(lines), 4 <= len(before) < 100) == (len(before), 101, True)
    assert [cell["verdict"] == "proved" for cell in found.cells] == [F(c["values"]["tau"]) < 2 for c in found.cells]


def test_a_folder_of_other_work_is_left_alone(tmp_path):
    GD(tau=[0.5, 1], out=tmp_path)
    with pytest.raises(ratecert.InputError, match="other input"):
        GD(tau=[0.5, 1.5], out=tmp_path)
    (tmp_path / "cells" / "00000.json").unlink()
    assert GD(tau=[0.5, 1], out=tmp_path).resumed == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tau=0.1..1:1000 beta=0..1:1000", "past the limit"),
        ("tau=1", "give a range"),
        ("tau=1..1", "two different"),
        ("tau=0..1:log", "positive ends"),
        ("tau=1...2", "FROM..TO"),
        ("tau=1..2:many", "FROM..TO"),
        ("tua=1..2", "did you mean"),
        ("tau=1..2 --standardize", "need --problem"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(cli, tmp_path, line, cause):
    done = cli(f"sweep gd mu=0.1 L=1 {line}")
    assert (done.status, cause in done.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_answers_though_a_worker_is_killed(tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**options, local_directory=str(tmp_path / "dask")) as cluster, Client(cluster) as client:

        def killing(moment):
            victims = list(client.run(os.getpid).values())[:1]
            return lambda _, done, total: done >= moment and victims and os.kill(victims.pop(), signal.SIGKILL)

        grid = partial(GD, tau="0.1..2.5:30")
        there = grid(out=tmp_path / "there", scheduler=cluster.scheduler_address, progress=killing(10))
        assert there.cells == grid(out=tmp_path / "here").cells
        assert sorted(journal(Path(there.folder))) == list(range(30))

        client.wait_for_workers(2)
        run = partial(conformance.from_saved, "agda-sine", problem="sine", noise=0.01, seeds=70, iterations=30)
        split, whole = run(scheduler=cluster.scheduler_address, progress=killing(10)), run(backend="cpu")
        assert (split.trace, split.p_value) == (whole.trace, whole.p_value)
        assert split.final["y"].tolist() == whole.final["y"].tolist()
        with pytest.raises(ratecert.InputError, match="only a kernel"):
            ratecert.run("svrg", problem="quadratic", scheduler=cluster.scheduler_address)
