"""Asks ratecert and PEPit the same questions, and counts the bounds that lie below an exact witness.

Both tools are given the same step function. It fails if a bound of ours is false, or if over 2% are unknown.
"""

import io
import math
import statistics
import sys
import time
import warnings
from contextlib import redirect_stdout
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

from PEPit import PEP
from PEPit.functions import ConvexFunction, SmoothStronglyConvexFunction
from PEPit.primitive_steps import proximal_step

import ratecert
from ratecert.certificates.methods import METHODS

HORIZON, METRICS = 5, ("distance", "gap")
ROOTS_OF_KAPPA, UNITS = (3, 30, 1000), (Fraction(1, 10**6), Fraction(1), Fraction(10**6))
# The usual tunings for L = 1, by the square root of mu.
TUNINGS = {
    "gd": lambda r: {"tau": 2 / (1 + r**2)},
    "heavy-ball": lambda r: {"tau": 4 / (1 + r) ** 2, "beta": ((1 - r) / (1 + r)) ** 2},
    "nesterov": lambda r: {"tau": Fraction(1), "beta": (1 - r) / (1 + r)},
    "triple-momentum": lambda r: {
        "tau": 2 - r,
        "beta": (1 - r) ** 2 / (1 + r),
        "gamma": (1 - r) ** 2 / ((2 - r) * (1 + r)),
    },
    "prox-gradient": lambda r: {"tau": Fraction(1)},
}
MARGINS = (Fraction(0), Fraction(1, 1000), Fraction(1, 10))


def last_iterate(method, terms, start, steps):
    state = [start] * len(method.state)
    for _ in range(HORIZON):
        new = method.step(*terms, *state, **steps)
        state = new if isinstance(new, tuple) else [new]
    return state[0]


def on_extreme_quadratics(method, mu, L, steps, metric):
    """A witness that owes nothing to either tool."""
    ratios = []
    for curvature in mu, L:
        terms = SimpleNamespace(grad=curvature.__mul__), SimpleNamespace(prox=lambda x, _: x)
        x = last_iterate(method, terms[: len(method.terms)], Fraction(1), steps)
        ratios.append(x**2 * (curvature / 2 if metric == "gap" else 1))
    return max(ratios)


def by_pepit(solver, method, mu, L, steps, metric):
    problem = PEP()
    functions = [problem.declare_function(SmoothStronglyConvexFunction, mu=float(mu), L=float(L))]
    functions += [problem.declare_function(ConvexFunction) for _ in method.terms[1:]]
    total = sum(functions[1:], functions[0])
    solution, start = total.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((start - solution) ** 2 <= 1)
    terms = [SimpleNamespace(grad=f.gradient, prox=lambda x, tau, f=f: proximal_step(x, f, tau)[0]) for f in functions]
    x = last_iterate(method, terms, start, {name: float(value) for name, value in steps.items()})
    problem.set_performance_metric(total(x) - total(solution) if metric == "gap" else (x - solution) ** 2)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            bound = problem.solve(solver=solver, verbose=0)
    except Exception:  # A solver's failure is an honest unknown.
        return None
    return Fraction(bound) if bound is not None and math.isfinite(bound) else None


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def answers(name, root, L, metric):
    """By tool, the bound over the best witness, and the seconds."""
    method, mu, steps = METHODS[name], L / root**2, TUNINGS[name](Fraction(1, root))
    steps["tau"] /= L
    ours, seconds = timed(
        ratecert.certify, name, steps, class_="strongly-convex", mu=mu, L=L, horizon=HORIZON, metric=metric
    )
    found = {"ratecert": (ours.bound, seconds)}
    for solver in "SCS", "CLARABEL":
        found[f"PEPit with {solver}"] = timed(by_pepit, solver, method, mu, L, steps, metric)
    witness = max(ours.limit, on_extreme_quadratics(method, mu, L, steps, metric))
    return {tool: (None if bound is None else bound / witness, seconds) for tool, (bound, seconds) in found.items()}


def summary(results):
    ratios = [ratio for ratio, _ in results if ratio is not None]
    below = [sum(ratio < 1 - margin for ratio in ratios) for margin in MARGINS]
    above = sum(ratio > 1 + MARGINS[1] for ratio in ratios)
    return [*below, above, len(results) - len(ratios), f"{statistics.median(seconds for _, seconds in results):.2f} s"]


def main():
    grid, rows = list(product(TUNINGS, ROOTS_OF_KAPPA, UNITS, METRICS)), []
    for name, root, L, metric in grid:
        rows.append(answers(name, root, L, metric))
        ratios = (
            f"{tool}: {'unknown' if ratio is None else f'{float(ratio):.7g}'}" for tool, (ratio, _) in rows[-1].items()
        )
        print(f"{len(rows)}/{len(grid)} {name} kappa={root**2} L={float(L):g} {metric}:", *ratios, file=sys.stderr)
    table = {tool: summary([row[tool] for row in rows]) for tool in rows[0]}
    headings = "below the witness | by over 0.1% | by over 10% | over 0.1% above it | unknown | median time"
    print(f"| of {len(grid)} | {headings} |")
    print("|---" * 7 + "|")
    for tool, counts in table.items():
        print("|", " | ".join(map(str, [tool, *counts])), "|")
    false, *_, unknown, _ = table["ratecert"]
    return false > 0 or unknown > len(grid) / 50
