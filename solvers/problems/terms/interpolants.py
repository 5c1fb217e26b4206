"""Builds members of a class, defined everywhere, that pass through given samples. They run on the host.

Samples are columns. The solution is the origin.
"""

from collections.abc import Callable
from math import inf

import numpy as np

from ratecert.solvers.arrays.active_set import least_weights
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.terms.base import Term

CONTRACTIONS = 2000


def _by_column(function: Callable[[Floats], Floats], points: Floats) -> Floats:
    return np.stack([function(point) for point in points.T], axis=-1)


class Curved(Term):
    """This function has curvature in [lo, hi]. It is (lo/2)|x|^2 plus a convex h, with its own samples s_i and h_i.

    With K = hi - lo finite, h is the Moreau envelope of the convex hull of the (x_i - s_i/K, h_i - |s_i|^2/(2 K)).
    Otherwise it is the greatest of its tangents or, for an indicator, the hull itself.
    """

    def __init__(
        self, samples: tuple[Floats, Floats, Floats], lo: float, hi: float, *, indicator: bool = False
    ) -> None:
        points, gradients, values = samples
        self._lo, self._width, self._by_tangents = lo, 1 / (hi - lo), hi == inf and not indicator
        self._slopes, heights = gradients - lo * points, values - lo / 2 * (points**2).sum(axis=0)
        self._corners = points - self._width * self._slopes
        self._heights = heights - self._width / 2 * (self._slopes**2).sum(axis=0)
        self._intercepts = heights - (self._slopes * points).sum(axis=0)
        self.slope, self.steepness = gradients[:, :1], float(np.linalg.norm(gradients, axis=0).max())
        self.indicator = indicator

    def _smoothed(self, x: Floats, step: float) -> Floats:
        """Return the gradient at x of h's envelope with that step, followed by the envelope's value."""
        if self._by_tangents:
            heights = self._intercepts + x @ self._slopes
            if not step:
                return np.append(self._slopes[:, heights.argmax()], heights.max())
            weights = least_weights(step * self._slopes.T @ self._slopes, heights, on_simplex=True)
            slope = self._slopes @ weights
            return np.append(slope, heights @ weights - step / 2 * slope @ slope)
        width, offsets = self._width + step, x[:, None] - self._corners
        weights = least_weights(offsets.T @ offsets / width, -self._heights, on_simplex=True)
        slope = offsets @ weights / width
        return np.append(slope, self._heights @ weights + width / 2 * slope @ slope)

    def gradient(self, x: Floats) -> Floats:
        return self._lo * x + _by_column(lambda point: self._smoothed(point, 0), x)[:-1]

    def prox(self, v: Floats, step: float) -> Floats:
        v, step = v / (1 + step * self._lo), step / (1 + step * self._lo)
        return v - step * _by_column(lambda point: self._smoothed(point, step), v)[:-1]

    def excess(self, x: Floats) -> Floats:
        height = 0 if self.indicator else _by_column(lambda point: self._smoothed(point, 0), x)[-1]
        found: Floats = height + ((self._lo / 2 * x - self.slope) * x).sum(axis=0)
        return found


class Extended(Term):
    """This operator has the graph (x, u) = mixing (w, R w) for a nonexpansive R.

    R is Kirszbraun's extension, in the form of Azagra, Le Gruyer and Mudarra: a partial gradient of a function on
    pairs (w, y), with curvature in [-1, 1], that has the value 0 and the gradient (0, R w_i) at each (w_i, 0).
    """

    operator = True

    def __init__(self, points: Floats, values: Floats, lo: float, hi: float, step: float) -> None:
        bounded = [[1, 0], [(lo + hi) / 2, (hi - lo) / 2]]
        reflected = [[1 / 2, 1 / 2], [(lo + 1 / step) / 2, (lo - 1 / step) / 2]]
        self._mixing = np.array(bounded if hi < inf else reflected)
        w, images = np.tensordot(np.linalg.inv(self._mixing), [points, values], 1)
        lifted = np.vstack([w, 0 * w]), np.vstack([0 * w, images]), np.zeros(w.shape[1])
        self._potential = Curved(lifted, -1, 1)
        self.slope, self.steepness = values[:, :1], float(np.linalg.norm(values, axis=0).max())

    def _map(self, w: Floats) -> Floats:
        return self._potential.gradient(np.vstack([w, 0 * w]))[len(w) :]

    def gradient(self, x: Floats) -> Floats:
        found: Floats = self._mixing[1, 0] * x + self._mixing[1, 1] * self._map(x)
        return found

    def prox(self, v: Floats, step: float) -> Floats:
        """Solve x + step u = v by iteration, since that equation is a contraction in w."""
        on_w, on_image = self._mixing[0] + step * self._mixing[1]
        w = v / on_w
        for _ in range(CONTRACTIONS):
            previous, w = w, (v - on_image * self._map(w)) / on_w
            if np.abs(w - previous).max() <= 1e-15 * np.abs(w).max():
                break
        found: Floats = self._mixing[0, 0] * w + self._mixing[0, 1] * self._map(w)
        return found


class TwoSided(Term):
    """This function on the line has one curvature on each side of 0."""

    def __init__(self, right: float, left: float) -> None:
        self._right, self._left, self.slope = right, left, np.zeros((1, 1))

    def _curvature(self, x: Floats) -> Floats:
        return np.where(x < 0, self._left, self._right)

    def gradient(self, x: Floats) -> Floats:
        return self._curvature(x) * x

    def prox(self, v: Floats, step: float) -> Floats:
        return v / (1 + step * self._curvature(v))

    def excess(self, x: Floats) -> Floats:
        found: Floats = (self.gradient(x) * x)[0] / 2
        return found
