"""Runs Nelder and Mead's search, for an objective that has kinks."""

from collections.abc import Callable

import numpy as np

from ratecert.solvers.arrays.floats import Floats

Objective = Callable[[Floats], float]


def maximise(objective: Objective, start: Floats, radius: float, tolerance: float, moves: int) -> Floats:
    """Return the best point found, stopping when the simplex is small and its values agree to within `tolerance`."""
    corners = [start, *(start + radius * axis for axis in np.eye(len(start)))]
    simplex = [(objective(corner), corner) for corner in corners]
    for _ in range(moves):
        simplex.sort(key=lambda vertex: -vertex[0])
        (best, top), (runner_up, _), (worst, bottom) = simplex[0], simplex[-2], simplex[-1]
        width = max(np.abs(corner - top).max() for _, corner in simplex)
        if width < tolerance / 2:
            break
        centre = np.mean([corner for _, corner in simplex[:-1]], axis=0)

        def probe(reach: float, centre: Floats = centre, bottom: Floats = bottom) -> tuple[float, Floats]:
            point = centre + reach * (centre - bottom)
            return objective(point), point

        if best - worst < tolerance and width < 50 * tolerance:
            # Equal values may stand on the two sides of a peak.
            if (between := probe(-0.5))[0] <= best + tolerance:
                break
            simplex[-1] = between
            continue
        mirrored = probe(1)
        if mirrored[0] > best:
            simplex[-1] = max(mirrored, probe(2), key=lambda vertex: vertex[0])
        elif mirrored[0] > runner_up:
            simplex[-1] = mirrored
        elif (closer := probe(0.5 if mirrored[0] > worst else -0.5))[0] > max(worst, mirrored[0]):
            simplex[-1] = closer
        else:
            simplex[1:] = [(objective((top + corner) / 2), (top + corner) / 2) for _, corner in simplex[1:]]
    return max(simplex, key=lambda vertex: vertex[0])[1]
