"""Fits short exact coefficients to a linear response.

With the move d_k = x_(k+1) - x_k and the gradient G_k = g_k + decay x_k, each step is taken to be
d_k = sum_i momenta_i d_(k-1-i) - sum_i steps_i G_(k-i), where all is 0 before the start.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from ratecert.certificates.methods.recurrence import MAX_VARIABLES
from ratecert.inputs.probing.responses import ROUNDINGS, Response
from ratecert.solvers.arrays.floats import Floats

LAGS = MAX_VARIABLES - 1
# By this step every lag is in use.
SETTLED = 2 * LAGS + 1
# Each pair counts past moves and past gradients. The simplest come first, and momentum before a stored gradient.
ORDERS = sorted(product(range(LAGS + 1), range(LAGS + 1)), key=lambda pair: (sum(pair), max(pair), pair[1]))


@dataclass(frozen=True)
class Coefficients:
    momenta: tuple[Fraction, ...] = ()
    steps: tuple[Fraction, ...] = ()

    @property
    def order(self) -> int:
        return max(len(self.momenta), len(self.steps) - 1)


def shortest(value: float, error: float) -> Fraction:
    """Return the number within the error that takes the fewest digits to write, as a decimal or as a fraction."""
    if abs(value) <= error:
        return Fraction(0)
    for digits in range(17):
        decimal = Fraction(f"{value:.{digits}e}")
        for near in decimal, Fraction(value).limit_denominator(10 ** (digits // 2) if digits < 9 else 1):
            if abs(near - Fraction(value)) <= error:
                return near
    return Fraction(value)


@dataclass(frozen=True)
class _Fit:
    order: tuple[int, int]
    values: Floats
    errors: Floats

    @property
    def exact(self) -> Coefficients:
        numbers = tuple(map(shortest, self.values.tolist(), self.errors.tolist()))
        return Coefficients(numbers[: self.order[0]], numbers[self.order[0] :])


class Fitter:
    """A fitter whose `decay` is None leaves that open, as one more coefficient on x."""

    def __init__(self, response: Response, decay: Fraction | None) -> None:
        self._points, self._decay, self.count = response.points[:-1], decay, len(response.gradients)
        self._moves = np.diff(response.points, axis=0)
        self._gradients = response.gradients + float(decay or 0) * self._points
        self._errors = np.maximum(ROUNDINGS * (8 if decay else 1) * response.epsilon * response.sizes, 1e-290)

    def _terms(self, order: tuple[int, int], steps: slice) -> Floats:
        """Return what the coefficients multiply, as (steps, coordinates, coefficients)."""

        def lagged(rows: Floats, lag: int) -> Floats:
            earlier = np.arange(self.count)[steps] - lag
            return np.where(earlier[:, None] >= 0, rows[np.maximum(earlier, 0)], 0)

        moves = [lagged(self._moves, lag + 1) for lag in range(order[0])]
        gradients = [-lagged(self._gradients, lag) for lag in range(order[1] + 1)]
        return np.stack([*moves, *gradients, *([-self._points[steps]] if self._decay is None else [])], axis=-1)

    def fit(self, k: int) -> _Fit | None:
        """Find the simplest coefficients that give step k, each with the error that rounding leaves in it."""
        for order in (order for order in ORDERS if max(order) <= k):
            errors = self._errors[k] if self._moves[: k + 1].any() else np.ones_like(self._errors[k])
            terms, moves = self._terms(order, slice(k, k + 1))[0] / errors[:, None], self._moves[k] / errors
            units = np.maximum(np.abs(terms).max(axis=0), 1e-290)
            inverse = np.linalg.pinv(terms / units, rtol=1e-13) / units[:, None]
            values = inverse @ moves
            values += inverse @ (moves - terms @ values)
            if np.abs(terms @ values - moves).max() <= 1:
                return _Fit(order, values, np.abs(inverse).sum(axis=1) * self._moves[: k + 1].any())
        return None

    def misses(self, fit: _Fit) -> list[int]:
        """List the steps, counted from 0, that these coefficients do not give."""
        terms = self._terms(fit.order, slice(None))
        allowed = (1 + np.abs(fit.values[: fit.order[0]]).sum()) * self._errors + np.abs(terms) @ fit.errors
        return list(np.flatnonzero((np.abs(terms @ fit.values - self._moves) > allowed).any(axis=1)).tolist())


def decay_of(response: Response) -> Fraction:
    """Return the weight of the ridge whose minimiser the optimiser rests at, from the step that shows it best."""
    fitter, found = Fitter(response, None), []
    for fit in filter(None, map(fitter.fit, range(min(SETTLED, fitter.count - 1), 0, -1))):
        (*steps, pull), (*errors, error) = fit.values[fit.order[0] :], fit.errors[fit.order[0] :]
        if abs(total := sum(steps)) > 100 * sum(errors):
            found.append((pull / total, (error + abs(pull / total) * sum(errors)) / abs(total)))
    # The first steps of a momentum may not yet rest where the later ones do.
    return shortest(*map(float, min(found[:LAGS], key=lambda pair: pair[1]))) if found else Fraction(0)
