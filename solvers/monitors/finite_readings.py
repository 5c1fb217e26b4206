"""Measures a certificate's V on a mean of functions, with the terms of `UnknownFunctions` under the same names."""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from ratecert.certificates.axioms.classes.base import products
from ratecert.certificates.axioms.classes.finite.sums import MeanOfFunctions
from ratecert.certificates.axioms.classes.finite.unknown_functions import row_term
from ratecert.certificates.claims.guarantees import Guarantee
from ratecert.certificates.methods.draws import gradient_shares
from ratecert.certificates.methods.recurrence import TABLE, State, at_rest, fixed_point
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.rounding import amplification, relative_error, units
from ratecert.solvers.monitors.readings import Gauge, Reading, gauge_of
from ratecert.solvers.problems.components.every import every_gradient, spans
from ratecert.solvers.problems.sampling import Sampling
from ratecert.solvers.problems.sums import SumProblem


class MeanGauge:
    """V is a quadratic form in offsets, each of which is known to within the rounding of a step.

    A table's mean is summed afresh from its rows. Without a guarantee, the gauge reads the class's metric.
    """

    def __init__(self, sampling: Sampling, setting: Setting, guarantee: Guarantee | None) -> None:
        problem, members, step = sampling.problem, setting.function_class, setting.recurrence
        assert isinstance(problem, SumProblem)
        assert isinstance(members, MeanOfFunctions)
        self._problem, self._backend, self._components = problem, problem.backend, sampling.components
        self._x, self._slope = problem.backend.to_device(problem.solution), problem.terms[0].slope
        solution = {f"{name}*": term.slope for name, term in zip(members.term_names, problem.terms, strict=True)}
        self._rest = {
            name: sum((float(x) * (solution | {"x*": self._x})[key] for key, x in at.coefficients.items()), 0 * self._x)
            for name, at in fixed_point([step], members.term_names).items()
        }
        self._start, self._shares = at_rest([step]), gradient_shares(step)
        first = next(iter(step.spaces))
        metric = {f"D[{first}]" if members.metric_name == "gap" else f"|{first}|^2": 1}
        lyapunov = metric if guarantee is None or guarantee.lyapunov is None else guarantee.lyapunov
        self._weights = {term: float(weight) for term, weight in lyapunov.items()}
        self._curvature = float(members.components.hi)
        self._units = units(step, {"x": self._curvature})
        self._amplification = amplification(step, {"x": self._curvature})
        spread = self._mean_over(lambda span: self._dots(*[self._gradients(self._x, span)] * 2), 1)[0] ** 0.5
        steepness = spread + sum(term.steepness for term in problem.terms)
        self._scale = float(np.linalg.norm(problem.solution)) + steepness / self._curvature

    def _gradients(self, point: Array, span: range) -> Array:
        return every_gradient(self._backend, self._components, point, span)

    def _dots(self, left: Array, right: Array) -> Array:
        return self._backend.xp.sum(left * right, axis=(0, 2))

    def _mean_over(self, total: Callable[[range], Array], runs: int) -> Floats:
        n = self._components.n
        return self._backend.to_host(sum(map(total, spans(n, runs * len(self._problem.solution))))) / n

    def _row_offsets(self, state: State, name: str, span: range) -> Array:
        """Return some rows of a table less those at rest, in the shape (rows, runs, dimension)."""
        table = state[name]
        size, runs = table.average.shape
        rows = self._backend.xp.reshape(table.stored[span.start * runs : span.stop * runs, :], (-1, runs, size))
        tilts = self._gradients(self._x, span) - self._slope.T
        return rows - (self._rest[name].T + float(self._shares[name]) * tilts)

    def _of_rows(self, state: State, a: str, b: str, span: range) -> Array:
        left = self._row_offsets(state, a, span)
        return self._dots(left, left if a == b else self._row_offsets(state, b, span))

    def _of_changes(self, point: Array, span: range) -> Array:
        changes = self._gradients(point, span) - self._gradients(self._x, span)
        return self._dots(changes, changes)

    def _terms(self, state: State) -> dict[str, tuple[Floats, float]]:
        """Return each term that V may use, with the size that it has where the offsets of the points are 1."""
        backend, f, L, used = self._backend, self._problem.terms[0], self._curvature, "\n".join(self._weights)
        (first, x), *others = state.items()
        offset, runs, terms = x.array - self._rest[first], x.array.shape[1], {}
        vectors = {first: (offset, 1.0)}
        for name, held in others:
            is_table = held.space == TABLE
            vector = backend.xp.mean(held.array, axis=0) if is_table else held.array
            shifted = vector - self._rest[name] - float(self._start[name]) * offset
            vectors[f"mean({name})" if is_table else name] = shifted, self._units[name]
        for name, held in state.items():
            if f"u[{name}]" in used:
                vectors[f"u[{name}]"] = f.gradient(held.array) - self._slope, L
            if (term := f"D[{name}]") in self._weights:
                terms[term] = backend.to_host(f.excess(held.array)), L
            if (term := f"mean |u_i[{name}]|^2") in self._weights:
                terms[term] = self._mean_over(partial(self._of_changes, held.array), runs), L * L
        for a, b in combinations_with_replacement(self._shares, 2):
            size = self._units[a] * self._units[b]
            terms[row_term(a, b)] = self._mean_over(partial(self._of_rows, state, a, b), runs), size
        return terms | products(vectors, lambda u, v: (backend.dots(u[0], v[0]), u[1] * v[1]))

    def read(self, state: State) -> Reading:
        terms, problem = self._terms(state), self._problem
        value = sum(weight * terms[term][0] for term, weight in self._weights.items())
        size = sum(abs(weight) * terms[term][1] for term, weight in self._weights.items())
        reach = np.sqrt(sum(square / unit for term, (square, unit) in terms.items() if term.endswith("^2")))
        rounding = relative_error(self._backend, len(problem.solution)) * (reach + self._scale)
        shift = self._amplification * (rounding + problem.residual / self._curvature)
        error = size * shift * (2 * reach + shift)
        return Reading(np.maximum(value - error, 0), np.maximum(value + error, 0), np.sqrt(size) * shift)


def finite_gauge(sampling: Sampling, setting: Setting, guarantee: Guarantee | None) -> Gauge:
    """On a min-max problem V speaks of the mean alone, so the usual gauge serves."""
    if isinstance(sampling.problem, SumProblem):
        return MeanGauge(sampling, setting, guarantee).read
    return gauge_of(sampling.problem, setting, guarantee)
