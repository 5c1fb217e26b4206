"""Climbs a merit that an SDP defines, by solving that SDP with its data made linear in the steps.

At the best steps several worst cases tie, so the merit has a kink there and a slope alone would zigzag. The linearised
SDP keeps every worst case, and so finds the kink.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from ratecert.solvers.arrays.floats import Floats

# A coordinate's reach grows while it keeps going one way, and shrinks when it turns or when a move disappoints.
GROWTH, TURN, RETREAT, LONGEST = 2.0, 0.5, 0.35, 3.0


class Foothold(Protocol):
    """A foothold is the solved SDP at a point. Its merit is a logarithm."""

    @property
    def point(self) -> Floats: ...

    @property
    def merit(self) -> float: ...

    def move(self, reach: Floats) -> tuple[Floats, float]:
        """Return the best move within this reach of each coordinate, and the gain that it promises."""


Held = TypeVar("Held", bound=Foothold)


def climb(
    start: Held, solve: Callable[[Floats, Held], Held | None], reach: float, tolerance: float, moves: int
) -> Held:
    """Return the best foothold found. `solve(point, nearby)` starts from the solution at a point nearby."""
    best = here = start
    reaches, last = np.full(len(start.point), reach), np.zeros(len(start.point))
    for _ in range(moves):
        move, promised = here.move(reaches)
        if not here.merit + promised > best.merit + tolerance:
            if here is best:
                break
            here, reaches = best, RETREAT * reaches
            continue
        there = solve(here.point + move, here)
        # A move along a curved ridge falls off it a little, and the next one returns to it.
        if there is None or there.merit < best.merit - (promised if here is best else 0):
            here, last, reaches = best, 0 * last, RETREAT * np.minimum(reaches, np.abs(move).max())
            continue
        is_bold = (np.abs(move) > 0.8 * reaches) & (there.merit - here.merit > 0.4 * promised)
        reaches = np.minimum(reaches * np.where(move * last < 0, TURN, np.where(is_bold, GROWTH, 1)), LONGEST)
        here, last, best = there, move, there if there.merit > best.merit else best
    return best
