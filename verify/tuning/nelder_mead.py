"""Runs Nelder and Mead's search, for an objective that is costly, has kinks, and can often be ruled out cheaply."""

import math
from collections.abc import Callable

import numpy as np

from ratecert.solvers.arrays.floats import Floats

# An objective returns the value at a point. If that is at most the second argument, any number that is will do.
Objective = Callable[[Floats, float], float]


def maximise(objective: Objective, start: Floats, radius: float, tolerance: float, moves: int) -> Floats:
    """Return the best point found, stopping when the simplex is small and its values agree to within `tolerance`."""
    corners = [start, *(start + radius * axis for axis in np.eye(len(start)))]
    simplex = [(objective(corner, -math.inf), corner) for corner in corners]
    for _ in range(moves):
        simplex.sort(key=lambda vertex: -vertex[0])
        (best, top), (runner_up, _), (worst, bottom) = simplex[0], simplex[-2], simplex[-1]
        width = max(np.abs(corner - top).max() for _, corner in simplex)
        if width < tolerance / 2:
            break
        centre = np.mean([corner for _, corner in simplex[:-1]], axis=0)

        def probe(
            reach: float, to_beat: float, centre: Floats = centre, bottom: Floats = bottom
        ) -> tuple[float, Floats]:
            point = centre + reach * (centre - bottom)
            return objective(point, to_beat), point

        if best - worst < tolerance and width < 50 * tolerance:
            # Equal values may stand on the two sides of a peak.
            if (between := probe(-0.5, best + tolerance))[0] <= best + tolerance:
                break
            simplex[-1] = between
            continue
        mirrored = probe(1, worst)
        to_beat = max(worst, mirrored[0])
        if mirrored[0] > best:
            simplex[-1] = max(mirrored, probe(2, mirrored[0]), key=lambda vertex: vertex[0])
        elif mirrored[0] > runner_up:
            simplex[-1] = mirrored
        elif (closer := probe(0.5 if mirrored[0] > worst else -0.5, to_beat))[0] > to_beat:
            simplex[-1] = closer
        else:
            simplex[1:] = [(objective((top + corner) / 2, -math.inf), (top + corner) / 2) for _, corner in simplex[1:]]
    return max(simplex, key=lambda vertex: vertex[0])[1]
