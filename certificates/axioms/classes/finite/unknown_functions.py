"""Defines an unknown mean of smooth functions, with the tables that a method keeps of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

from ratecert.certificates.axioms.classes.base import Facts, products
from ratecert.certificates.axioms.classes.finite.unknown import SPARE, Drawn, UnknownMean
from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.classes.unknown_sum import ORIGIN, UnknownSum
from ratecert.certificates.axioms.inequalities import Sample, curvature, lipschitz
from ratecert.certificates.core.forms import ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.draws import INDICES, gradient_shares, indices, parted
from ratecert.certificates.methods.recurrence import TABLE, Call, Recurrence, State, at_rest

AT_SOLUTION, AT_POINT = "the gradient at the solution", "the change of the gradient from the solution to the offset"


class Components(NamedTuple):
    """Each of the `n` components has its curvature from `lo` to `hi`. `rms` is the constant in the mean square."""

    n: Fraction
    lo: Fraction
    hi: Fraction
    rms: Fraction


@dataclass(frozen=True)
class Rows:
    """The row at an index is `mean + spread(index)`, but for the one that the step has `written`, if any."""

    mean: Vector
    spread: Callable[[str], Vector]
    written: tuple[str, Vector] | None = None
    space = TABLE

    def __rmul__(self, one: Fraction) -> Rows:
        """A recurrence takes a table only whole and unscaled."""
        return self

    def before(self, index: str) -> Vector:
        return self.mean + self.spread(index)

    def row(self, index: str) -> Vector:
        """A written table is read only at the index of the writing."""
        return self.written[1] if self.written else self.before(index)

    def average(self, n: Fraction) -> Vector:
        return self.mean + (self.written[1] - self.before(self.written[0])) / n if self.written else self.mean


def row_term(a: str, b: str) -> str:
    """Name the mean product of the rows of two tables."""
    return f"mean |{a}[i]|^2" if a == b else f"mean <{a}[i], {b}[i]>"


def snapshots(step: Recurrence) -> list[str]:
    """List the variables, after the iterate, at which the step asks a component."""
    asked = [call.points[0] for call in step.calls if parted(call.oracle)[0] == "grad" and not call.term]
    return [name for name in list(step.successor)[1:] if Vector.basis("x", name) in asked]


class UnknownFunctions(UnknownMean, UnknownSum):
    """A component is sampled less its tangent at x*, which changes no curvature and leaves it 0 and flat there."""

    def __init__(self, parts: Sequence[Part], components: Components, *, bounds_gap: bool) -> None:
        super().__init__(parts)
        self.begin_draws(components.n)
        self._components, self._bounds_gap = components, bounds_gap
        # With one component, or one curvature, each component is the mean plus a linear function.
        self._is_uniform = components.n == 1 or components.lo == components.hi
        self.asked: dict[str, dict[tuple[Vector, Fraction | None], Sample]] = {}
        self._averages = False

    def _tilt(self, index: str) -> Vector:
        return self.spread(AT_SOLUTION, "x", index)

    def _component_sample(self, index: str, offset: Vector, step: Fraction | None = None) -> Sample:
        """Sample the component at the offset or, with a step, where its prox takes the offset."""
        known = self.asked.setdefault(index, {(ORIGIN, None): Sample("*", ORIGIN, ORIGIN, ZERO)})
        if (offset, step) not in known:
            label, point, others = str(len(known)), self.solution()["x*"] + offset, self.indices_of(offset)
            if step or index in others:
                meaning = AT_POINT.replace("the offset", "where its prox lands from the offset") if step else AT_POINT
                gradient = self.symbol("c", "x", Drawn(meaning, (offset,), others | {index}, index))
                height = Form.value(f"height of {next(iter(gradient.coefficients))}")
            else:
                gradient = self._mean_change(point) + self.spread(AT_POINT, "x", index, offset)
                height = self.excess(0, point)
            known[offset, step] = Sample(label, offset - step * gradient if step else offset, gradient, height)
        return known[offset, step]

    def _mean_change(self, point: Vector) -> Vector:
        return self.gradient(0, point) - self.solution()["f*"]

    def change(self, index: str, point: Vector) -> Vector:
        """Return the component's gradient at the point, less that at x*."""
        if self._is_uniform:
            return self._mean_change(point)
        change: Vector = self._component_sample(index, point - self.solution()["x*"]).gradient
        return change

    def _prox(self, index: str, point: Vector, step: Fraction) -> Vector:
        solution, shifted = self.solution(), point - step * self._tilt(index)
        if self._is_uniform:
            return self.prox(0, shifted, step)
        landing: Vector = self._component_sample(index, shifted - solution["x*"] - step * solution["f*"], step).point
        return solution["x*"] + landing

    def component(self, call: Call, index: str, *points: Any) -> Any:
        first = points[0]
        match parted(call.oracle)[0], call.step:
            case "mean", _:
                return first.average(self.n)
            case "row", _:
                return first.row(index)
            case "write", _:
                return replace(first, written=(index, points[1]))
            case "prox", step if step is not None:
                return self._prox(index, first, step)
        return self.solution()["f*"] + self._tilt(index) + self.change(index, first)

    def component_facts(self) -> Facts:
        """State interpolation for each index, and the bound in the mean square between points that are free of it."""
        _, lo, hi, rms = self._components
        places = [offset for known in self.asked.values() for offset, step in known if step is None]
        for index, known in self.asked.items():
            free = dict.fromkeys(offset for offset in places if index not in self.indices_of(offset))
            samples = [self._component_sample(index, offset) for offset in free]
            for name, build in curvature(f"components[{index}]", list(known.values()), lo, hi):
                yield name, build()
            for a, b in combinations(samples if rms < hi else (), 2):
                yield f"mean-square[{index}]({a.label},{b.label})", lipschitz(a, b, rms).slack()

    def axioms(self) -> dict[str, Fact]:
        return super().axioms() | dict(self.alike(AT_SOLUTION) if self._averages else ())

    def any_state(self, step: Recurrence) -> State:
        """Each table is its rest, plus any mean, plus any spread."""
        state, rest, start = super().any_state(step), self.rest([step]), at_rest([step])

        def spread(name: str, share: Fraction, index: str) -> Vector:
            return share * self._tilt(index) + self.spread(
                f"the row of {name} less that at rest", "x", index, is_point=bool(start[name])
            )

        for name, share in gradient_shares(step).items():
            free = Drawn(f"the mean of {name} less that at rest", (), frozenset())
            mean = state[name] if start[name] else rest[name] + self.symbol("t", "x", free)
            state[name] = Rows(mean, partial(spread, name, share))
        return state

    def started(self, schedule: Sequence[Recurrence], starts: Mapping[str, Any]) -> State:
        """A table that rests at the components' gradients starts with those at the starting point."""
        state = {name: share * starts["x"] for name, share in at_rest(schedule).items()}

        def spread(share: Fraction, index: str) -> Vector:
            return share * (self._tilt(index) + self.change(index, starts["x"]) - self._mean_change(starts["x"]))

        for name, share in gradient_shares(schedule[0]).items():
            state[name] = Rows(state[name] + share * self.gradient(0, starts["x"]), partial(spread, share))
        return state

    def _table_terms(self, step: Recurrence, state: State, rest: State) -> dict[str, Form]:
        """Return the mean products of the rows' offsets. A writing changes one of the n rows, which is uniform."""
        index, shares, terms = (indices(step, "write") or INDICES)[0], gradient_shares(step), {}
        centres = {name: rest[name] + share * self._tilt(index) for name, share in shares.items()}
        old = {name: state[name].before(index) - centre for name, centre in centres.items()}
        new = {name: state[name].row(index) - centre for name, centre in centres.items()}
        for a, b in combinations_with_replacement(shares, 2):
            terms[row_term(a, b)] = (1 - 1 / self.n) * old[a].dot(old[b]) + new[a].dot(new[b]) / self.n
        return terms

    def terms(self, step: Recurrence, state: State, lookahead: int) -> dict[str, Form]:
        """V may use the mean at each snapshot and, past a `lookahead` of 1, at each variable that rests at x*."""
        rest, start, first = self.rest([step]), at_rest([step]), next(iter(state))
        vectors = {first: state[first] - rest[first]}
        for name, held in list(state.items())[1:]:
            label, vector = (f"mean({name})", held.average(self.n)) if held.space == TABLE else (name, held)
            vectors[label] = vector - rest[name] - start[name] * vectors[first]
        terms, kept = self._table_terms(step, state, rest), snapshots(step)
        # The gap does not bound how far the gradients of components that are not convex are from those at x*.
        for name in () if self._bounds_gap and self._components.lo < 0 else kept:
            index = next(each for each in (*INDICES, SPARE) if each not in self.indices_of(state[name]))
            terms[f"mean |u_i[{name}]|^2"] = self.change(index, state[name]).squared()
        self._averages |= bool(terms)
        points = [name for name, space in step.spaces.items() if space == "x" and start[name] == 1]
        for name in points if lookahead > 1 else [first, *kept] if self._bounds_gap else kept:
            terms[f"D[{name}]"] = self.excess(0, state[name])
            if lookahead > 1 or name in kept:
                vectors[f"u[{name}]"] = self._mean_change(state[name])
        return {name: self.expected(form) for name, form in (products(vectors, Vector.dot) | terms).items()}
