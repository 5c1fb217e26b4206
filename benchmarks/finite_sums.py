"""Counts the steps that cut the mean metric to 1e-6 of the initial quantity, on the bundled data, standardized.

Certified: what `certify --accuracy` promises from any start, with the constants that `run` finds.
Observed: the same method at the same steps, as a mean over four runs from 0.
Tuned: the fewest that any step sizes on a grid take in those runs. These have no certificate.
Give some words, such as a method and a class, to count only the cases that have them all.
"""

import os
import sys
from fractions import Fraction
from itertools import product

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from timing import report

import ratecert
from ratecert.certificates.methods import METHODS
from ratecert.certificates.settings.setting import Setting
from ratecert.inputs.problems import Poser
from ratecert.solvers.arrays.backends import HOST
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.progress import silent
from ratecert.solvers.execution.drawn_steps import DrawnSteps
from ratecert.solvers.execution.starts import at_rest_with_tables, starts
from ratecert.solvers.monitors.curves import gaps
from ratecert.solvers.monitors.pace import metrics
from ratecert.solvers.problems import Source
from ratecert.solvers.problems.sampling import Sampling

ACCURACY, RUNS, TARGET, DIVERGED = 1e-6, 4, 100, 1e6
LOOPLESS = [
    ("saga", "strongly-convex", "logistic", {}),
    ("saga", "convex+convex", "lasso", {}),
    ("l-svrg", "pl", "logistic", {"p": "1/n"}),
    ("l-svrg", "pl", "least-squares", {"p": "1/n"}),
    ("l-vr-agda", "two-sided-pl", "robust-least-squares", {"p": "1/n"}),
    ("l-vr-agda", "two-sided-pl", "robust-least-squares", {"p": "10/n"}),
    ("l-vr-agda", "strongly-convex-concave", "robust-least-squares", {"p": "1/n"}),
]
RESTARTED = [("svrg", "logistic"), ("svrg", "least-squares"), ("vr-agda", "robust-least-squares")]
# Each step size is tried at these multiples of 1/L, for the L of a component in its own variable.
GRIDS = {
    "tau": ("L", (1, 2, 0.5, 4, 0.25, 8, 0.125, 16)),
    "tau1": ("L_xx", (0.5, 1, 2, 4, 8)),
    "tau2": ("L_yy", (0.25, 0.125, 0.5, 1, 2)),
}


def observed(setting, sampling, most):
    """The metric is read whenever the steps have grown by 1%. A run that takes more than `most` gives None."""
    problem, metric = sampling.problem, setting.function_class.metric_name
    origin = {space: np.zeros_like(x) for space, x in starts(problem, RUNS, 0).items()}
    state = at_rest_with_tables(sampling, setting, origin)
    step = DrawnSteps(METHODS[setting.method], setting, sampling, Draws(0, range(RUNS)), RUNS)
    initial, due = np.mean(gaps(problem, state) if metric == "gap" else metrics(problem, metric, state)), 1
    for k in range(1, most + 1):
        state = step(k, state)
        if k == due:
            mean, due = np.mean(metrics(problem, metric, state)), k + 1 + k // 100
            if mean <= ACCURACY * initial:
                return k
            if not mean < DIVERGED * initial:
                break
    return None


def tuned(setting, sampling, most):
    known, method, best = setting.parameters, METHODS[setting.method], {}
    names = [name for name in GRIDS if name in known]
    for multiples in product(*(GRIDS[name][1] for name in names)):
        steps = {name: Fraction(times) / known[GRIDS[name][0]] for name, times in zip(names, multiples, strict=True)}
        if found := observed(Setting.traced(method, setting.class_name, known | steps), sampling, most):
            most, best = found, steps
    return most, best


def listed(steps):
    return ", ".join(f"{name} = {float(x):.3g}" for name, x in steps.items() if name in (*GRIDS, "p"))


def loopless(name, class_, problem, coin):
    class_ = f"finite-sum-{class_}"
    posed = Poser(problem, Source(standardize=True)).pose(HOST, [class_], {}, silent)
    found = ratecert.certify(name, posed.constants | coin, class_=class_, accuracy=ACCURACY)
    setting, sampling = Setting.traced(METHODS[name], class_, found.parameters), Sampling(posed.problem)
    print(f"{name} on {problem}, as {class_}, with {listed(found.parameters)}")
    report("  certified", found.iterations, "steps")
    report("  observed at those steps", same := observed(setting, sampling, found.iterations), "steps")
    fewest, steps = tuned(setting, sampling, same)
    report(f"  observed at {listed(steps) or 'no better steps'}", fewest, "steps")
    return [
        report("  certified over observed", found.iterations / same, "x", most=TARGET),
        report("  certified over tuned", found.iterations / fewest, "x", most=TARGET),
    ]


def restarted(name, problem):
    known = ratecert.run(name, problem=problem, standardize=True, iterations=1, seeds=1).certification.parameters
    found = ratecert.certify(name, {constant: known[constant] for constant in ("mu", "L", "n")}, accuracy=ACCURACY)
    report(f"{name} on {problem}: certified", found.iterations, "steps")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        met = [each for case in LOOPLESS if all(word in str(case) for word in sys.argv[1:]) for each in loopless(*case)]
    for case in RESTARTED:
        if all(word in str(case) for word in sys.argv[1:]):
            restarted(*case)
    sys.exit(not all(met))
