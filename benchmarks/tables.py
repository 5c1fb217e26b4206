"""Certified runs on large tables, each beside one uncertified run in pandas and NumPy, as whole processes.

Arguments choose the cases whose names hold those words. Exits 1 if a target is missed.
"""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import measure, peak, ratecert, report

TARGET, REPEATS = 4, 3
READING = """
import sys, numpy as np, pandas
table = pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3]).to_numpy()
A, t = table[:, :-1], table[:, -1]
if "--standardize" in sys.argv:
    A = A - A.mean(axis=0)
    A /= np.linalg.norm(A, axis=0)
n, x = len(t), np.zeros(A.shape[1])
H, b = A.T @ A / n, A.T @ t / n
L = np.linalg.eigvalsh(H)[-1]
for _ in range(1000):
"""
# Each problem has our arguments, and the peer's step.
PROBLEMS = {
    "least squares": ("gd --problem least-squares tau=1/L", "x -= (H @ x - b) / L"),
    "ridge": ("gd --problem least-squares l2=0.1 tau=1/L", "x -= (H @ x - b + 0.1 * x) / (L + 0.1)"),
    "lasso": (
        "prox-gradient --problem lasso l1=0.01 tau=1/L",
        "x -= (H @ x - b) / L; x -= x.clip(-0.01 / L, 0.01 / L)",
    ),
    "logistic": (
        "gd --problem logistic l2=0.01 tau=1/L",
        "x -= (A.T @ (1 / (1 + np.exp(-A @ x)) - t) / n + 0.01 * x) / (L / 4 + 0.01)",
    ),
    "robust": (
        "agda --problem robust-least-squares tau1=0.5/L_xx tau2=1/L_yy",
        "y = y if _ else 0 * t; x -= (H @ x - A.T @ y / n) / (2 * L); y = (3 * t - A @ x) / 2",
    ),
}
IN_MEMORY = """
import sys, pandas, ratecert
ratecert.run("gd", problem="least-squares", tau="1/L", data=pandas.read_csv(sys.argv[1]), target="t")
"""


def normal(random, rows, columns):
    return random.normal(size=(rows, columns))


def duplicated(random, rows, columns):
    return np.tile(normal(random, rows, columns - columns // 10), 2)[:, :columns]


def nearly_dependent(random, rows, columns):
    table = normal(random, rows, columns)
    table[:, -5:] = table[:, :5] + table[:, 5:10]
    return table


def badly_scaled(random, rows, columns):
    return normal(random, rows, columns) * np.geomspace(1e-6, 1e6, columns)


def one_hot(random, rows, columns):
    return np.hstack([np.eye(10)[random.integers(0, 10, rows)] for _ in range(columns // 10)])


class Case(NamedTuple):
    rows: int
    columns: int
    problem: str = "least squares"
    make: object = normal
    options: str = ""
    cell: str = "%.8g"
    separator: str = ","


CASES = {
    "tall": Case(100_000, 50),
    "many columns": Case(2000, 400),
    "square": Case(1000, 1000),
    "more columns": Case(4000, 2000),
    "most columns": Case(6000, 5000),
    "wide": Case(100, 5000),
    "duplicated": Case(2000, 400, make=duplicated),
    "nearly dependent": Case(2000, 400, make=nearly_dependent),
    "nearly dependent, 17 digits": Case(2000, 400, make=nearly_dependent, cell="%.17g"),
    "badly scaled": Case(2000, 400, make=badly_scaled),
    "one-hot": Case(20_000, 200, make=one_hot),
    "standardized": Case(100_000, 50, options="--standardize"),
    "quoted": Case(100_000, 50, cell='"%.8g"'),
    "semicolons": Case(100_000, 50, separator=";"),
    "ridge": Case(2000, 400, "ridge"),
    "lasso": Case(2000, 400, "lasso"),
    "logistic": Case(2000, 400, "logistic"),
    "logistic, tall": Case(100_000, 50, "logistic"),
    "logistic, tall, one run": Case(100_000, 50, "logistic", options="--seeds 1"),
    "robust": Case(2000, 400, "robust"),
    "robust, tall": Case(100_000, 50, "robust"),
    "robust, tall, one run": Case(100_000, 50, "robust", options="--seeds 1"),
    "DataFrame": Case(100_000, 50),
}


def write(path, case):
    """Write the case's table, and return its decimal mark."""
    random, mark = np.random.default_rng(0), "," if case.separator == ";" else "."
    features = case.make(random, case.rows, case.columns)
    target = features[:, 0] + random.normal(size=case.rows)
    header = case.separator.join([*(f"f{column}" for column in range(case.columns)), "t"])
    cells = np.column_stack([features, target > 0 if case.problem == "logistic" else target])
    np.savetxt(path, cells, case.cell, case.separator, header=header, comments="")
    path.write_text(path.read_text().replace(".", mark))
    return mark


def tables(folder, words=()):
    path = folder / "table.csv"
    for name, case in CASES.items():
        if words and not any(word in name for word in words):
            continue
        mark, (line, step) = write(path, case), PROBLEMS[case.problem]
        theirs = [sys.executable, "-c", f"{READING}    {step}", str(path), case.separator, mark, case.options]
        ours = ratecert(f"run {line} {case.options} --target t --data", path)
        if name == "DataFrame":
            ours = [sys.executable, "-c", IN_MEMORY, str(path)]
        rounds = [(measure(ours, 0), measure(theirs, 0)) for _ in range(REPEATS)]
        seconds, peers = map(statistics.median, zip(*rounds, strict=True))
        yield report(f"{name}, {case.rows:,} by {case.columns:,}", seconds, "s")
        yield report("  pandas and NumPy", peers, "s")
        yield report("  ours over theirs", seconds / peers, "x", TARGET)
        if case == Case(*case[:2]):
            yield report("  our peak memory", peak(ours), "MiB")
            yield report("  theirs", peak(theirs), "MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all(list(tables(Path(scratch), sys.argv[1:]))))
