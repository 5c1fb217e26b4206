"""Examines a user's objective or min-max problem. Its oracles and its solution come first, since all rests on them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.krylov import Field, lengths
from ratecert.solvers.monitors.diagnosis.constants import Examiner, Points
from ratecert.solvers.monitors.diagnosis.suspects import Suspect, cleared, derivative, likeliest, shown
from ratecert.solvers.problems.own import OwnProblem
from ratecert.solvers.problems.points import landmarks
from ratecert.solvers.problems.sampling import AnyProblem, Sampling
from ratecert.solvers.problems.solving import settled
from ratecert.solvers.problems.sums import SumProblem

STARTS = 4
# A solution counts as numerical within this share of its size, or of the way from the starts if that is less.
NUMERICAL = 3e-3
# An examination has stages, and what one of them finds makes the later ones meaningless.
Stages = Iterator[Sequence[Suspect]]


def verdict_of(stages: Stages) -> tuple[Suspect | None, list[str]]:
    """Return what is wrong, if anything, and the names of all that was tested."""
    tested = list[str]()
    with np.errstate(all="ignore"):
        for suspects in stages:
            tested += [suspect.name for suspect in suspects if suspect.name not in tested]
            if found := likeliest(suspects):
                return found, tested
    return None, tested


def jittered(points: Floats) -> Floats:
    """Move the points off any kink at a round number."""
    spread = np.abs(points).max() or 1
    return np.asarray(points + 1e-3 * spread * np.random.default_rng(2).standard_normal(points.shape))


def dots(left: Floats, right: Floats) -> Floats:
    return np.asarray((left * right).sum(axis=0))


def _solution(field: Field, stated: Floats, starts: Floats, mu: float, L: float) -> Suspect:
    size = min(float(np.median(lengths(starts - stated))), max(float(np.linalg.norm(stated)), 1))
    if (residual := float(np.linalg.norm(field(stated)))) <= max(mu, 1e-9 * L) * NUMERICAL * size:
        return cleared("the solution")
    better = settled(field, stated, L)
    if np.linalg.norm(better - stated) <= NUMERICAL * size and residual <= 2 * L * NUMERICAL * size:
        return cleared("the solution")
    text = f"the solution: at {shown(stated[:, 0])} the gradient has the length {residual:.3g}"
    if better is not stated:
        text += f", and at {shown(better[:, 0])} only {np.linalg.norm(field(better)):.3g}"
    return Suspect("the solution", np.inf, text, (stated[:, 0], better[:, 0]))


def _of_objective(problem: SumProblem, members: FunctionClass, starts: Floats) -> Stages:
    backend, term = problem.backend, problem.terms[0]
    gradient = partial(Examiner(Sampling(problem), {}).ask, "grad")

    def value(x: Floats) -> Floats:
        return backend.to_host(problem.value(0, backend.to_device(x)))

    x = jittered(np.hstack([starts, (starts + problem.solution) / 2]))
    yield [derivative("the gradient", "f", value, partial(dots, gradient(x)), x, backend.epsilon)]
    yield [_solution(gradient, problem.solution, starts, float(term.mu), float(term.L or 1))]
    yield list(Examiner(Sampling(problem), {"x": landmarks(gradient, starts, problem.solution)}).of_class(members))


def _partial_gradients(problem: OwnProblem, examiner: Examiner, x: Floats, y: Floats) -> Iterator[Suspect]:
    ask, epsilon = examiner.ask, problem.backend.epsilon
    if not problem.has_values:
        # Without f, the two mixed derivatives can still be held to each other.
        v = np.random.default_rng(3).standard_normal(y.shape) * 1e-6 * (np.abs(y).max() or 1)
        mixed = (ask("grad_x", x, y + v) - ask("grad_x", x, y - v)) / 2
        sizes = lengths(ask("grad_x", x, y)) + float(Blocks.read(problem.constants).L) * lengths(np.vstack([x, y]))
        mixed = np.where(lengths(mixed) > 1e6 * epsilon * sizes, mixed, np.nan)
        of = "the mixed derivative of the gradient grad_y"
        yield derivative(
            "the gradient grad_x", of, lambda z: dots(v, ask("grad_y", z, y)), partial(dots, mixed), x, 1e-9
        )
        return
    in_x, in_y = (partial(dots, ask(oracle, x, y)) for oracle in ("grad_x", "grad_y"))
    yield derivative("the gradient grad_x", "f", lambda z: examiner.value(z, y), in_x, x, epsilon)
    yield derivative("the gradient grad_y", "f", lambda z: examiner.value(x, z), in_y, y, epsilon)


def _maxima(problem: OwnProblem, examiner: Examiner, x: Floats, y: Floats) -> Iterator[Suspect]:
    """Test g at the best responses to x, and g_min at the least g that a descent finds."""
    c = Blocks.read(problem.constants)

    def response(x: Floats, y: Floats) -> Floats:
        return settled(lambda z: -examiner.ask("grad_y", x, z), y, float(c.L_yy))

    def both(z: Floats) -> Floats:
        return np.vstack([way * examiner.ask(f"grad_{s}", *np.split(z, [len(x)])) for way, s in ((1, "x"), (-1, "y"))])

    last_x, last_y = np.split(settled(both, np.vstack([x, y])[:, :1], float(c.L_g + c.L_yy)), [len(x)])
    x, y = np.hstack([x[:, :2], last_x]), np.hstack([*(response(x[:, [n]], y[:, [n]]) for n in range(2)), last_y])
    u, v = (lengths(examiner.ask(oracle, x, y)) for oracle in ("grad_x", "grad_y"))
    try:
        a, b = problem.gaps(problem.backend.to_device(x), problem.backend.to_device(y), c)
    except InputError as fault:
        yield Suspect("g", np.inf, f"g or g_min: {str(fault).replace(' at a point of the run', ' at a point')}", ())
        return
    # Far more is granted here than PL allows, so that a wrong mu is not taken for a wrong g.
    doubts = {"g": v**2 / float(c.mu_y), "g_min": (u + float(c.L_xy / c.mu_y) * v) ** 2 / float(c.mu_x)}
    for (name, doubt), gap, words in zip(doubts.items(), (b, a), ("g - max_y f", "min g - g_min"), strict=True):
        at = int(np.nan_to_num(excess := gap.low - 1e3 * doubt - 1e-9 * a.high.max()).argmax())
        text = f"{name}: at {shown(x[:, at])}, {words} is about {gap.low[at]:.6g}"
        yield Suspect(name, np.inf, text, (x[:, at],)) if excess[at] > 0 else cleared(name)


def _of_saddle(problem: OwnProblem, members: FunctionClass, starts: Points) -> Stages:
    examiner, c, cut = Examiner(Sampling(problem), starts), Blocks.read(problem.constants), [len(starts["x"])]
    both = np.vstack([starts["x"], starts["y"]])

    def field(z: Floats) -> Floats:
        return np.vstack([examiner.ask("grad_x", *np.split(z, cut)), -examiner.ask("grad_y", *np.split(z, cut))])

    yield list(_partial_gradients(problem, examiner, *np.split(jittered(both), cut)))
    centre = both.mean(axis=1, keepdims=True)
    if problem.solution:
        centre = np.vstack(list(map(problem.backend.to_host, problem.solution)))
        yield [_solution(field, centre, both, float(c.mu), float(c.L_g + c.L_yy))]
    if problem.has_values:
        yield list(_maxima(problem, examiner, starts["x"], starts["y"]))
    points = dict(zip("xy", np.split(landmarks(field, both, centre), cut), strict=True))
    with suppress(InputError):  # The run refuses a g that is wrong at these points, and says why.
        yield list(Examiner(Sampling(problem), points).of_class(members))


def examine_own(problem: AnyProblem, members: FunctionClass, starts: Points) -> Stages:
    """Hold the problem to itself, and to the class that it is said to lie in."""
    if isinstance(problem, SumProblem):
        return _of_objective(problem, members, starts["x"])
    assert isinstance(problem, OwnProblem)
    return _of_saddle(problem, members, starts)
