"""Presents problems as members of their class, so that a run measures just what the certificate speaks of."""

from fractions import Fraction
from math import inf

import numpy as np

from ratecert.certificates.axioms.classes.base import Member
from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.axioms.classes.sampled import SumMember
from ratecert.certificates.axioms.classes.sums import Sum
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods.recurrence import Call, State, iterate
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import amplification, relative_error, units
from ratecert.solvers.problems.base import SaddleProblem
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
        steps = [call.step for step in setting.schedule for call in step.calls if call.step]
        known = [float(max(part.hi, -part.lo)) for part in members.parts if part.hi < inf]
        self.steepness = sum(term.steepness for term in problem.terms)
        reach = float(np.linalg.norm(problem.solution))
        # A gradient that is read off a prox is a difference of points over its step.
        self.curvature = sum(known) + float(1 / min(steps) if steps else 0) or self.steepness / (reach or 1)
        self._amplification = max(amplification(step, {"x": self.curvature}) for step in setting.schedule)
        self.units = units(setting.recurrence, {"x": self.curvature})
        self._scale = reach + self.steepness / self.curvature

    def solution(self) -> dict[str, Batch]:
        return self._solution

    def gradient(self, term: int, point: Batch) -> Batch:
        return Batch(self._terms[term].gradient(point.array))

    def prox(self, term: int, point: Batch, step: Fraction) -> Batch:
        return Batch(self._terms[term].prox(point.array, float(step)))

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
        self._problem, self._blocks = problem, Blocks.read(setting.parameters)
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
        return self._problem.gaps(iterate(state, "x").array, iterate(state, "y").array, self._blocks)[0].low

    def gradients(self, state: State) -> list[Batch]:
        x, y = (point.array for point in self.iterates(state).values())
        return [Batch(self._problem.grad_x(x, y), "x"), Batch(self._problem.grad_y(x, y), "y")]

    def initial_gap(self, state: State) -> Floats:
        a, b = self._problem.gaps(iterate(state, "x").array, iterate(state, "y").array, self._blocks)
        return a.high + b.high

    def rounding(self, state: State) -> Floats:
        squares = sum(self.dot(vector, vector) for vector in state.values()) + self._problem.magnitude / float(
            self._blocks.mu
        )
        size: Floats = np.sqrt(squares)
        dimension = sum(vector.array.shape[0] for vector in state.values())
        return self._amplification * relative_error(self._problem.backend, dimension) * size
