"""Measures a certificate's V on the states of a run, with the error that rounding may cause."""

from collections.abc import Callable
from fractions import Fraction
from operator import mul
from typing import NamedTuple

import numpy as np

from ratecert.certificates.axioms.classes.base import memory, products
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.claims.guarantees import Guarantee
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import amplification, relative_error
from ratecert.solvers.monitors.members import SumOnArrays
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.sampling import AnyProblem
from ratecert.solvers.problems.sums import SumProblem

SADDLE_METRICS = {"gap": ("a",), "distance": ("|x - x*|^2", "|y - y*|^2")}


class Reading(NamedTuple):
    """A reading says that low <= V <= high, and that one step's rounding may move sqrt(V) by `allowance`."""

    low: Floats
    high: Floats
    allowance: Floats


class SaddleGauge:
    """This gauge scales rounding by the energy L_g |x|^2 + L_yy |y|^2, which is a value of f in any units.

    Without a guarantee, it reads the class's metric in the place of V.
    """

    def __init__(self, problem: SaddleProblem, setting: Setting, guarantee: Guarantee | None) -> None:
        members = setting.function_class
        assert isinstance(members, TwoSidedPL)
        self._problem, self._blocks, self._step = problem, members.blocks, setting.recurrence
        metric = dict.fromkeys(SADDLE_METRICS[members.metric_name], Fraction(1))
        lyapunov = metric if guarantee is None or guarantee.lyapunov is None else guarantee.lyapunov
        self._weights = {term: float(weight) for term, weight in lyapunov.items()}
        self._curvatures = {"x": float(self._blocks.L_g), "y": float(self._blocks.L_yy)}
        self._amplification = amplification(self._step, self._curvatures)
        self._solution = problem.solution if any("*" in term for term in lyapunov) else None
        self._magnitude = problem.magnitude + (self._energy(*self._solution)[0] if self._solution else 0)
        self._sizes = {"a": 1.0, "b": float(self._blocks.L_yy / self._blocks.mu_y)}

    def _energy(self, x: Array, y: Array) -> Floats:
        squares = self._problem.backend.squares
        return self._curvatures["x"] * squares(x) + self._curvatures["y"] * squares(y)

    def _terms(self, state: State, x: Array, y: Array) -> dict[str, Enclosure]:
        problem = self._problem
        terms = dict(zip("ab", problem.gaps(x, y, self._blocks), strict=True))
        if set(self._weights) <= set(terms):
            return terms
        for index, (space, point) in enumerate([("x", x), ("y", y)]):
            vectors = {f"{space} - {space}*": point - self._solution[index]} if self._solution else {}
            vectors[f"grad_{space} f"] = problem.answer(f"grad_{space}", 0, (x, y), None)
            vectors |= {name: vector.array for name, vector in memory(self._step, state, space).items()}
            for name, values in products(vectors, problem.backend.dots).items():
                gradients = 2 if name == f"|grad_{space} f|^2" else 1 if f"grad_{space} f" in name else 0
                terms[name] = Enclosure.exactly(values)
                self._sizes[name] = 2 * self._curvatures[space] ** (gradients - 1)
        return terms

    def read(self, state: State) -> Reading:
        x, y = (iterate(state, space).array for space in "xy")
        terms, error = self._terms(state, x, y), relative_error(self._problem.backend, x.shape[0] + y.shape[0])
        parts = [
            [weight * end for end in terms[term][:: -1 if weight < 0 else 1]] for term, weight in self._weights.items()
        ]
        cancelled = error * sum(np.maximum(*map(np.abs, ends)) for ends in parts)
        low, high = sum(ends[0] for ends in parts) - cancelled, sum(ends[1] for ends in parts) + cancelled
        # V is at least its metric, which is all that is known from below where wide enclosures meet negative weights.
        metric = terms["|x - x*|^2"].low + terms["|y - y*|^2"].low if self._solution else 0
        per_energy = sum(abs(weight) * self._sizes[term] for term, weight in self._weights.items())
        allowance = error * self._amplification * np.sqrt(per_energy * (self._energy(x, y) + self._magnitude))
        return Reading(np.maximum(low, metric), np.maximum(high, 0), allowance)


class SumGauge:
    """This gauge treats V as a quadratic form in offsets, each of which is known to within the rounding of a step."""

    def __init__(self, problem: SumProblem, setting: Setting, guarantee: Guarantee | None) -> None:
        self._member, self._setting, self._guarantee = SumOnArrays(problem, setting), setting, guarantee

    def read(self, state: State) -> Reading:
        member, guarantee = self._member, self._guarantee
        if guarantee is None or guarantee.lyapunov is None:
            value = self._setting.quantity(self._setting.metric_name).at(member, state)
            return Reading(value, value, 0 * value)
        vectors, values = member.ingredients(self._setting.recurrence, state, guarantee.lookahead)
        terms = values | products(vectors, member.dot)
        # Each has this size where the offsets of the points are 1.
        lengths = {name: member.units.get(name, member.curvature) for name in vectors}
        sizes = {name: 1.0 if name[0] == "B" else member.curvature for name in values} | products(lengths, mul)
        value = sum(float(weight) * terms[term] for term, weight in guarantee.lyapunov.items())
        size = sum(abs(float(weight)) * sizes[term] for term, weight in guarantee.lyapunov.items())
        reach = np.sqrt(sum(np.abs(x) / sizes[term] for term, x in terms.items() if term.startswith(("|", "B["))))
        shift = guarantee.lookahead * member.rounding(state)
        # Every offset is taken from the stated solution, and the true one is as far from that as the residual allows.
        doubt = shift + member.misplacement
        error = size * doubt * (2 * reach + doubt)
        return Reading(np.maximum(value - error, 0), np.maximum(value + error, 0), np.sqrt(size) * shift)


Gauge = Callable[[State], Reading]


def gauge_of(problem: AnyProblem, setting: Setting, guarantee: Guarantee | None) -> Gauge:
    if isinstance(problem, SumProblem):
        return SumGauge(problem, setting, guarantee).read
    return SaddleGauge(problem, setting, guarantee).read


def first_reading(gauge: Gauge, state: State) -> Reading:
    with np.errstate(all="ignore"):
        start = gauge(state)
    if not np.isfinite(start).all():
        raise InputError("V is not finite at the start: the problem gives NaN there, or overflows in doubles")
    return start
