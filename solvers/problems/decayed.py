"""Adds to a problem the ridge (decay/2)|x|^2 that an optimiser's weight decay stands for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.problems.components.base import Components, above
from ratecert.solvers.problems.own import VALUE_ERROR
from ratecert.solvers.problems.solving import descended, settled
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term


class _Decayed(Term):
    def __init__(self, backend: Backend, term: Term, decay: Fraction, solution: Floats) -> None:
        self._xp, self._term, self._decay, self._solution = backend.xp, term, float(decay), backend.to_device(solution)
        self._pull, self._base = term.gradient(self._solution), term.excess(self._solution)
        self.slope, self.steepness = term.slope, term.steepness + self._decay * float(np.linalg.norm(solution))
        self.quadratic, self.L, self._is_convex = term.quadratic, (term.L or 0) + decay, bool(term.constants("convex"))
        self.level = float(backend.to_host(self._base)[0]) + term.level + self._decay / 2 * float((solution**2).sum())
        self.mu = self.pl = term.mu + decay if self._is_convex else Fraction(0)

    def gradient(self, x: Array) -> Array:
        return self._term.gradient(x) + self._decay * x

    def excess(self, x: Array) -> Array:
        offset = x - self._solution
        return (
            self._term.excess(x) - self._base + self._xp.sum((self._decay / 2 * offset - self._pull) * offset, axis=0)
        )

    def constants(self, kind: str) -> Weights | None:
        return super().constants(kind) if self._is_convex or kind == "smooth" else None


def _moved(variances: Weights, rise: Fraction) -> dict[str, Fraction]:
    """The old gap exceeds the new one by at most the `rise`, and a variance may grow with the gap."""
    growth = variances.get("sigma2_gap", 0)
    return {**variances, **({"sigma2": above(variances.get("sigma2", 0) + growth * rise)} if growth else {})}


class _DecayedComponents(Components):
    def __init__(self, components: Components, decay: Fraction, rise: Fraction) -> None:
        self._components, self._decay, self.n, self.L = components, decay, components.n, components.L
        self.are_rows = components.are_rows
        self.ridge, self.variances = components.ridge + decay, _moved(components.variances, rise)

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        return self._components.gradient(oracle, points, rows) + float(self._decay) * points[0]

    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        plain = self._components.smoothness({name: x - self._decay for name, x in of_mean.items()})
        return {name: x + self._decay for name, x in plain.items()}


def with_decay(problem: SumProblem, decay: Fraction) -> SumProblem:
    (term, *others), backend, weight = problem.terms, problem.backend, float(decay)
    if others or term.operator or not term.L:
        raise InputError("an optimiser with a weight decay needs a problem that is one smooth function")

    def on_host(function: Callable[[Array], Array]) -> Callable[[Floats], Floats]:
        return lambda x: backend.to_host(function(backend.to_device(x)))

    def gradient(x: Floats) -> Floats:
        return on_host(term.gradient)(x) + weight * x

    def value(x: Floats) -> Floats:
        return np.asarray(on_host(term.excess)(x) + weight / 2 * (x * x).sum(axis=0))

    solution = settled(gradient, descended(value, gradient, problem.solution), L := float(term.L + decay))
    rise, tilt = max(float(value(solution)[0]), 0.0), float(np.linalg.norm(gradient(solution)))
    # The new excess is a difference of terms of the size of the rise.
    residual = problem.residual + tilt + (max(VALUE_ERROR, 4 * backend.epsilon) * L * rise) ** 0.5
    split, sample, extra = problem.split, problem.sample, above(rise)
    return replace(
        problem,
        terms=[_Decayed(backend, term, decay, solution)],
        solution=solution,
        residual=residual,
        tilt=tilt,
        split=split and (lambda: _DecayedComponents(split(), decay, extra)),
        sample=sample and (lambda x, generators: sample(x, generators) + weight * x),
        variances=_moved(problem.variances, extra),
        composed=None,
    )
