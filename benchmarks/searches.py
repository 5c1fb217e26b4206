"""Times the searches for bounds and steps, each beside its peer: PEPit, a certificate at given steps, or BnB-PEP."""

import json
import subprocess
import sys
import time
from fractions import Fraction

from timing import ENVIRONMENT, measure, ratecert, report

# PEPit takes the very step function that ratecert traces.
PEPIT = """
import sys
from types import SimpleNamespace
from PEPit import PEP, Point
from PEPit.functions import ConvexFunction, SmoothConvexFunction
from PEPit.primitive_steps import proximal_step
from ratecert.certificates.methods import METHODS

method, steps = METHODS[sys.argv[1]], int(sys.argv[2])
numbers = {name: float(value) for name, value in (each.split("=") for each in sys.argv[3:])}
problem = PEP()
terms = [problem.declare_function(SmoothConvexFunction, L=numbers["L"])]
terms += [problem.declare_function(ConvexFunction) for _ in method.terms[1:]]
whole = sum(terms[1:], terms[0])
best, start = whole.stationary_point(), problem.set_initial_point()
problem.set_initial_condition((start - best) ** 2 <= 1)
scale = Point.__rmul__
Point.__rmul__ = lambda point, other: scale(point, other if isinstance(other, Point) else float(other))
handles = [SimpleNamespace(grad=t.gradient, prox=lambda x, step, t=t: proximal_step(x, t, step)[0]) for t in terms]
state = [start] * len(method.state)
for k in range(steps):
    new = method.step(*handles, *state, **method.arguments(numbers, k, steps))
    state = new if isinstance(new, tuple) else [new]
problem.set_performance_metric(whole(state[0]) - whole(best))
print(problem.solve(verbose=0, solver="SCS"))
"""
RACED = (
    ("accelerated-gradient", 50, "L=1 tau=1"),
    ("fista", 25, "L=1 tau=1"),
    ("gd", 50, "L=1 tau=1"),
    ("ogm", 50, "L=1 tau=1"),
    ("prox-gradient", 25, "L=1 tau=1"),
)
LONG = (
    "gd --class convex L=1 tau=1 --horizon 200",
    "accelerated-gradient L=1 tau=1 --horizon 200",
    "ogm L=1 tau=1 --horizon 200",
    "fista L=1 tau=1 --horizon 100",
    "agda mu=0.1 L=1 tau1=0.005 tau2=1 --horizon 20",
    "gda --class strongly-convex-concave mu=0.1 L=1 tau1=0.05 tau2=0.05 --horizon 20",
    "davis-yin L=1 tau=1 --horizon 35",
    "gd --class quadratic L=1 tau=1 --metric gap --initial distance --horizon 200",
    "sgd --class convex L=1 tau=0.5 sigma2=0.1 --horizon 200",
    "sgd --class convex L=1 tau=0.5 sigma2=0.1 --horizon 50",
    "agda mu=0.1 L=1 tau1=0.005 tau2=1 sigma2=0.01 --horizon 20",
)
CHOSEN = (
    "agda --class strongly-convex-concave mu=0.1 L=1",
    "agda mu=0.1 L=1",
    "agda mu=1e-6 L=1",
    "nesterov mu=0.01 L=1",
    "l-svrg mu=0.1 L=1 n=100",
    "agda mu=0.3 L=1 sigma2=0.01 --iterations 10000",
    "gd --class convex L=1 --horizon 30",
)
# These are the global optima of Das Gupta, Van Parys and Ryu, with the excess that is allowed.
OPTIMA = {2: (0.065946, 1.001), 3: (0.042893, 1.001), 5: (0.024071, 1.001), 10: (0.010622, 1.01)}


def answered(command):
    """Return the least of three times, and the output. The first run also writes the bytecode."""
    times = []
    while len(times) < 3 and sum(times) < 12:
        start = time.perf_counter()
        done = subprocess.run(command, check=True, capture_output=True, text=True, env=ENVIRONMENT)
        times.append(time.perf_counter() - start)
    return min(times), json.loads(done.stdout)


def horizons(_):
    for method, steps, numbers in RACED:
        ours, answer = answered(ratecert(f"certify {method} {numbers} --class convex --horizon {steps} --json"))
        theirs, value = answered([sys.executable, "-c", PEPIT, method, str(steps), *numbers.split()])
        yield report(f"{method}, {steps} steps", ours, "s")
        yield report("  PEPit with SCS", theirs, "s")
        yield report("  speed, over PEPit's", theirs / ours, "x", least=8)
        # PEPit's value is inexact, so the witness says how tight the bound is.
        print(f"  bound {float(Fraction(answer['bound'])):.6g}, PEPit {value:.6g}")
        yield report("  bound, over the witness", float(Fraction(answer["room"])), "x", 1.001)


def long_horizons(folder):
    for line in LONG:
        name = f"{line.split()[0]}, {line.split()[-1]} steps"
        yield report(name, measure(ratecert(f"certify {line} --out", folder / "long.json"), 0), "s")
        yield report("  check", measure(ratecert("check", folder / "long.json"), 0), "s")


def choosing(_):
    for line in CHOSEN:
        chosen, answer = answered(ratecert(f"certify {line} --json"))
        steps = [f"{name}={x}" for name, x in answer["parameters"].items() if f" {name}=" not in line]
        print(f"{line}: {float(Fraction(answer['gap'] or answer['bound'])):.4g}")
        yield report("  steps chosen", chosen, "s")
        yield report("  over steps given", chosen / answered(ratecert(f"certify {line} --json", *steps))[0], "x", 6)


def schedules(_):
    for steps, (best, allowed) in OPTIMA.items():
        seconds, answer = answered(ratecert(f"certify gd --class convex L=1 --schedule free --horizon {steps} --json"))
        yield report(f"free schedule, {steps} steps", seconds, "s")
        print(f"  bound {float(Fraction(answer['bound'])):.6g}, BnB-PEP {best}")
        yield report("  over the global optimum", float(Fraction(answer["bound"])) / best, "x", allowed)
