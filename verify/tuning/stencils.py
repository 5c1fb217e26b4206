"""Proposes a move from the merits at a few points around, for a merit that no linearised SDP predicts."""

import math
from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from ratecert.solvers.arrays.floats import Floats

# Merits that lie further apart than this are on the two sides of a jump.
JUMP = 30
# A parabola that promises so little may hide a kink, if the merit falls so steeply within more than this reach.
SLIGHT, STEEP, FINE = 0.002, 0.04, 0.03


def by_stencil(gain: Callable[[Floats], float], reach: Floats) -> tuple[Floats, float]:
    """Return the move within the reach that is best on a parabola through some gains, and what it gains there."""
    axes = np.eye(len(reach))
    shares = [side * axis for axis in axes for side in (0.5, -0.5)]
    gains = [gain(reach * share) for share in shares]
    uphill = np.where(np.array(gains[::2]) > gains[1::2], 0.5, -0.5)
    shares += [uphill * (first + second) for first, second in combinations(axes, 2)]
    gains += [gain(reach * share) for share in shares[len(gains) :]]
    if not all(math.isfinite(x) and abs(x) < JUMP for x in gains):
        best = int(np.argmax(gains))
        # With no gain in sight, a move that fails has the stencil shrink.
        return reach * shares[best], min(gains[best], 1) if gains[best] > 0 else float(reach.max())

    def terms(points: Floats) -> Floats:
        first, second = np.triu_indices(len(reach))
        return np.hstack([points, points[:, first] * points[:, second]])

    grid = np.array(
        list(product(np.linspace(-1, 1, max(3, round(4000 ** (1 / len(reach))) // 2 * 2 + 1)), repeat=len(reach)))
    )
    predicted = terms(grid) @ np.linalg.solve(terms(np.array(shares)), gains)
    is_steep = (np.reshape(gains[: 2 * len(reach)], (-1, 2)).min(axis=1) < -STEEP) & (reach > FINE)
    if predicted.max() < SLIGHT and is_steep.any():
        return by_stencil(gain, np.where(is_steep, reach / 5, reach))
    return reach * grid[predicted.argmax()], float(predicted.max())
