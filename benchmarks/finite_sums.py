"""Counts the steps that cut the mean metric to 1e-6 of the initial quantity, on the bundled data, standardized.

Certified: what `certify --accuracy` promises from any start, with the constants that `run` finds and p = 1/n.
Observed: the same method at the same steps, as a mean over the starts of `run`.
Tuned: the fewest that any step sizes on a grid take from those starts. These have no certificate.
Name some methods to count only theirs.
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
    ("saga", "finite-sum-strongly-convex", "logistic"),
    ("saga", "finite-sum-convex+convex", "lasso"),
    ("l-svrg", "finite-sum-pl", "logistic"),
    ("l-svrg", "finite-sum-pl", "least-squares"),
    ("l-vr-agda", "finite-sum-two-sided-pl", "robust-least-squares"),
]
RESTARTED = [("svrg", "logistic"), ("svrg", "least-squares"), ("vr-agda", "robust-least-squares")]
# Each step size is tried at these multiples of 1/L, for the L of a component in its own variable.
GRIDS = {"tau": ("L", (1, 2, 0.5, 4, 0.25)), "tau1": ("L_xx", (0.25, 0.5, 0.125, 1)), "tau2": ("L_yy", (0.5, 1, 0.25))}


def observed(setting, sampling, most):
    """The metric is read whenever the steps have grown by 1%. A run that takes more than `most` gives None."""
    problem, metric = sampling.problem, setting.function_class.metric_name
    state = at_rest_with_tables(sampling, setting, starts(problem, RUNS, 0))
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
    return ", ".join(f"{name} = {float(x):.3g}" for name, x in steps.items() if name in GRIDS)


def loopless(name, class_, problem):
    posed = Poser(problem, Source(standardize=True)).pose(HOST, [class_], {}, silent)
    coin = {"p": "1/n"} if "p" in METHODS[name].numbers else {}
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
        met = [each for case in LOOPLESS if case[0] in (sys.argv[1:] or case) for each in loopless(*case)]
    for case in RESTARTED:
        if case[0] in (sys.argv[1:] or case):
            restarted(*case)
    sys.exit(not all(met))
