"""Times each command against its target, and exits 1 if one is missed."""

import random
import sys
import tempfile
from pathlib import Path

from timing import importing, measure, medians, ratecert, report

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
    for name in "two-sided-pl", "strongly-convex-concave":
        yield report(
            f"certify, steps chosen, {name}", measure(ratecert(f"certify agda mu=0.1 L=1 --class {name}"))[0], "s"
        )


def tables(folder):
    draw, table = random.Random(0).gauss, folder / "table.csv"
    for rows in 10_000, 100_000:
        with table.open("w") as stream:
            print(*(f"f{column}" for column in range(50)), "t", sep=",", file=stream)
            stream.writelines(",".join(repr(draw(0, 1)) for _ in range(51)) + "\n" for _ in range(rows))
        line = "run agda --problem robust-least-squares --target t --standardize tau1=0.1 tau2=0.25 --data"
        seconds, memory = measure(ratecert(line, table))
        yield report(f"run, {rows:,} rows by 50, 4 runs of 1000 steps", seconds, "s")
        yield report("  its peak memory", memory, "MiB", 1024)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [met for part in (certificates, tables) for met in part(Path(scratch))]
    sys.exit(not all(results))
