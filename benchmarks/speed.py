"""Times each command against its target, and exits 1 if one is missed. Arguments name the parts to run."""

import re
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from conformance import SAVED
from kernels import races
from nested import alset_growth, alset_rate, alset_slack
from searches import choosing, horizons, long_horizons, schedules
from tables import tables
from theorems import theorems
from timing import REPEATS, importing, measure, medians, peak, ratecert, report

from ratecert import audit
from ratecert.solvers.arrays.progress import silent
from ratecert.verify.audit import BUNDLED
from ratecert.verify.worker import within

NOTE = "L=1 tau2=1 tau1=mu^2/34"


def certificates(folder):
    saved = folder / "certificate.json"
    given = {
        "certify, given steps, kappa = 10": ratecert(f"certify agda mu=0.1 {NOTE} --out", saved),
        "certify, given steps, kappa = 1e6": ratecert(f"certify agda mu=1e-6 {NOTE}"),
        "certify, given steps, strongly-convex-concave": ratecert(
            "certify agda mu=0.1 L=1 tau1=0.02 tau2=0.5 --class strongly-convex-concave"
        ),
    }
    times = medians(
        {"cvxpy": importing("cvxpy"), "sympy": importing("sympy"), **given, "check": ratecert("check", saved)}
    )
    yield report("import cvxpy", times["cvxpy"], "s")
    yield report("import sympy", times["sympy"], "s")
    yield from (report(name, times[name], "s", 2 * times["cvxpy"]) for name in given)
    yield report("check", times["check"], "s", times["sympy"])


def false_bounds(_):
    import comparison

    yield not comparison.main()


def kernels(_):
    yield from races("cpu")

    def memory(iterations, runs):
        line = f"run agda --problem quadratic --noise 0.01 --backend cpu --iterations {iterations} --seeds {runs}"
        return peak(ratecert(line, "--certificate", SAVED / "agda-quadratic.json"))

    least, usual = memory(1000, 32), memory(1000, 20_000)
    yield report("peak memory, 20,000 runs of 1000 steps", usual, "MiB")
    yield report("  at ten times the steps, over that", memory(10_000, 20_000) / usual, "x", 1.05)
    yield report(
        "  what ten times the runs add, over what those do", (memory(1000, 200_000) - least) / (usual - least), "x", 12
    )


def sweeps(folder):
    line = "sweep agda mu=0.1 L=1 tau1=1e-4..1 tau2=0.01..3 --points 40 --out"
    yield report("sweep agda, 40 by 40", measure(ratecert(line, folder / "sweep")), "s")


def _copies(count):
    """The note that many times over, each copy with names of its own, so that no answer can be reused."""
    text = re.sub("#.*", "", BUNDLED["agda-note"].read_text())
    name = re.compile(
        r"(?<!\w)(?!(?:scalars|vectors|random|assume|let|cite|show|given|E|dot|norm|min|max)\b)[a-z]\w*", re.I
    )
    return "".join(name.sub(rf"\g<0>_{copy}", text) for copy in range(count))


def _median_link(_):
    """Between the reports of progress, so with the search for a survivor, and while workers seek advice."""
    moments = []
    audit("agda-note", progress=lambda *_: moments.append(time.perf_counter()))
    return statistics.median(later - earlier for earlier, later in pairwise(moments))


def audits(folder):
    longer = folder / "longer.proof"
    longer.write_text(_copies(10))
    commands = {"imports": importing("sympy, z3"), **{name: ratecert(f"audit {name}") for name in BUNDLED}}
    times = medians(commands)
    yield report("import sympy, z3", times["imports"], "s")
    # Each in a process of its own, so that nothing is cached.
    link = statistics.median(within(600, _median_link, silent) for _ in range(REPEATS))
    yield report("audit agda-note, median link", link, "s", times["imports"] / 10)
    targets = dict.fromkeys(("agda-note", "agda-corrected"), 20 * times["imports"])
    yield from (report(f"audit {name}", times[name], "s", targets.get(name)) for name in BUNDLED)
    yield report(
        "audit, ten copies of the note, over one", measure(ratecert("audit", longer)) / times["agda-note"], "x", 11
    )


def constants(_):
    k1 = "1 - mu*tau1*(1 - lambda*(1 - mu*tau2)*(3 + 2*tau1*L))"
    k2 = "1 - mu*tau2 + L^2*tau1/mu*(1/lambda + (1 - mu*tau2)*(5 + 2*tau1*L))"
    steps = "0 < mu <= L, 0 < tau2 <= 1/L, C > 0, 0 < tau1 <= mu^2*tau2/(C*L^2)"
    rate, fixed, free = f"max({k1}, {k2}) <= 1 - mu*tau1/2", "--given lambda=1/10", "--given lambda>0 --choose lambda"
    for name, claim, weight in (
        ("k2", f"{k2} <= 1 - mu*tau2/2", fixed),
        ("the rate", rate, fixed),
        ("the rate, weight chosen", rate, free),
        ("contraction, weight chosen", f"max({k1}, {k2}) < 1", free),
    ):
        seconds = measure(ratecert(f"tighten --minimize C {weight} --given", steps, claim))
        yield report(f"tighten, {name}", seconds, "s")


CERTIFYING = certificates, horizons, long_horizons, choosing, schedules, theorems, false_bounds, sweeps, alset_rate
PARTS = {part.__name__: part for part in (*CERTIFYING, kernels, tables, alset_slack, alset_growth, audits, constants)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [met for name in sys.argv[1:] or PARTS for met in PARTS[name](Path(scratch))]
    sys.exit(not all(results))
