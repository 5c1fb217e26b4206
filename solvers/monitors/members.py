"""Presents problems as members of their class, so that a run measures just what the certificate speaks of."""

from fractions import Fraction
from math import inf
from typing import Any

import numpy as np

from ratecert.certificates.axioms.classes.base import Member
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import IMAGE, MAPS, Call, State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import amplification, relative_error, units
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.sums import SumProblem


class SumOnArrays(SumMember):
    def __init__(self, problem: SumProblem, setting: Setting) -> None:
        members = setting.function_class
        assert isinstance(members, Sum)
        super().__init__(members.parts)
        self._problem, self._terms, self._backend = problem, problem.terms, problem.backend
        self._solution = {
            f"{name}*": Batch(term.slope) for name, term in zip(self.term_names, problem.terms, strict=True)
        }
        self._solution["x*"] = Batch(problem.backend.to_device(problem.solution))
        self._solution[IMAGE] = Batch(problem.terms[-1].map(self._solution["x*"].array))
        steps = [call.step for step in setting.schedule for call in step.calls if call.step]
        known = [
            float(max(part.hi, -part.lo)) * max(1.0, float(part.norm) ** 2) for part in members.parts if part.hi < inf
        ]
        self.steepness = sum(term.steepness for term in problem.terms)
        reach = float(np.linalg.norm(problem.solution))
        # A gradient that is read off a prox is a difference of points over its step.
        self.curvature = sum(known) + float(1 / min(steps) if steps else 0) or self.steepness / (reach or 1)
        self._amplification = max(amplification(step, {"x": self.curvature}) for step in setting.schedule)
        self.units = units(setting.recurrence, {"x": self.curvature})
        self.misplacement = problem.tilt / float(sum(part.lo for part in members.parts if part.lo > 0) or inf)
        self._scale = reach + self.steepness / self.curvature

    def solution(self) -> dict[str, Batch]:
        return self._solution

    def gradient(self, term: int, point: Batch) -> Batch:
        return Batch(self._terms[term].gradient(point.array))

    def prox(self, term: int, point: Batch, step: Fraction) -> Batch:
        return Batch(self._terms[term].prox(point.array, float(step)))

    def _asked(self, oracle: str, term: int, *points: Batch) -> Batch:
        return Batch(self._problem.answer(oracle, term, [point.array for point in points], None))

    def lmo(self, term: int, direction: Batch) -> Batch:
        return self._asked("lmo", term, direction)

    def line_search(self, term: int, point: Batch, direction: Batch) -> Batch:
        return self._asked("line_search", term, point, direction)

    def mirror(self, term: int, point: Batch, shift: Batch) -> Batch:
        return self._asked("mirror", term, point, shift)

    def mapped(self, point: Batch, *, transposed: bool = False) -> Batch:
        return self._asked(MAPS[transposed], len(self._terms) - 1, point)

    def divergence(self, point: Batch) -> Any:
        found = self._terms[0].divergence(point.array, self._solution["x*"].array)
        return super().divergence(point) if found is None else self._backend.to_host(found)

    def excess(self, term: int, point: Batch) -> Floats:
        return self._backend.to_host(self._terms[term].excess(point.array))

    def dot(self, left: Batch, right: Batch) -> Floats:
        return self._backend.dots(left.array, right.array)

    def rounding(self, state: State) -> Floats:
        """Return how far rounding, and an inexact solution, may move a point in one step."""
        size = np.sqrt(sum(self.dot(v, v) / self.units[name] ** 2 for name, v in state.items())) + self._scale
        error: Floats = relative_error(self._problem.backend, len(self._problem.solution)) * size
        return self._amplification * (error + self._problem.residual / self.curvature)


class SaddleOnArrays(Member):
    """Where a gap is only enclosed, the metric is its lower end and the initial quantity its upper end."""

    spaces, steepness = "xy", 0.0

    def __init__(self, problem: SaddleProblem, setting: Setting, start: State, by_distance: bool) -> None:
        if by_distance and problem.solution is None:
            raise InputError("a distance needs the problem's solution, which is not known")
        members = setting.function_class
        assert isinstance(members, TwoSidedPL)
        # A class without least curvatures has a gap of its own, which the problem's constants help to enclose.
        self._is_flat = not members.blocks.mu
        self._problem, self._blocks = problem, Blocks.read(problem.constants) if self._is_flat else members.blocks
        places = problem.solution or [0 * start[space].array for space in "xy"]
        self._solution = {f"{space}*": Batch(place, space) for space, place in zip("xy", places, strict=True)}
        self.curvature = float(self._blocks.L_g + self._blocks.L_yy * self._blocks.L_yy / self._blocks.mu_y)
        self._amplification = max(amplification(step, dict.fromkeys("xy", self.curvature)) for step in setting.schedule)

    def solution(self) -> dict[str, Batch]:
        return self._solution

    def call(self, call: Call, *points: Batch) -> Batch:
        found = self._problem.answer(call.oracle, 0, [point.array for point in points], None)
        return Batch(found, ORACLES[call.oracle].signature.result)

    def dot(self, left: Batch, right: Batch) -> Floats:
        return self._problem.backend.dots(left.array, right.array)

    def gap(self, state: State) -> Floats:
        if self._is_flat:
            return self._between_sections(state).low
        return self._problem.gaps(iterate(state, "x").array, iterate(state, "y").array, self._blocks)[0].low

    def _between_sections(self, state: State) -> Enclosure:
        """Enclose f(x, y*) - f(x*, y), where f - g* = a - b."""
        (x, y), (x_star, y_star) = ([v.array for v in each.values()] for each in (self.iterates(state), self._solution))
        a, b = self._problem.gaps(x, y_star + 0 * y, self._blocks)
        other = self._problem.gaps(x_star + 0 * x, y, self._blocks)[1]
        return Enclosure(a.low - b.high + other.low, a.high - b.low + other.high)

    def gradients(self, state: State) -> list[Batch]:
        x, y = (point.array for point in self.iterates(state).values())
        return [Batch(self._problem.grad_x(x, y), "x"), Batch(self._problem.grad_y(x, y), "y")]

    def initial_gap(self, state: State) -> Floats:
        if self._is_flat:
            return self._between_sections(state).high
        a, b = self._problem.gaps(iterate(state, "x").array, iterate(state, "y").array, self._blocks)
        return a.high + b.high

    def rounding(self, state: State) -> Floats:
        squares = sum(self.dot(vector, vector) for vector in state.values()) + self._problem.magnitude / float(
            self._blocks.mu
        )
        size: Floats = np.sqrt(squares)
        dimension = sum(vector.array.shape[0] for vector in state.values())
        return self._amplification * relative_error(self._problem.backend, dimension) * size
