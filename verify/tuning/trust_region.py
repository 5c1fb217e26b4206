"""Climbs a merit that an SDP defines, by solving that SDP with its data made linear in the steps.

At the best steps several worst cases tie, so the merit has a kink there and a slope alone would zigzag. The linearised
SDP keeps every worst case, and so finds the kink.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from ratecert.solvers.arrays.floats import Floats

# A coordinate's reach grows while it keeps going one way, and shrinks when it turns or when a move disappoints.
GROWTH, FURTHER, LONGEST = 2.0, 5.0, 3.0
TURN, RETREAT, UNEVEN = 0.5, 0.5, 8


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
    has_looked_further = False
    for _ in range(moves):
        move, promised = here.move(reaches)
        is_held_back = np.abs(move) > 0.8 * reaches
        if not here.merit + promised > best.merit + tolerance:
            if here is not best:
                here, reaches = best, RETREAT * reaches
            elif is_held_back.any() and not has_looked_further:  # A gentle slope may go on for a long way.
                reaches, has_looked_further = np.minimum(np.where(is_held_back, FURTHER, 1) * reaches, LONGEST), True
            else:
                break
            continue
        there = solve(here.point + move, here)
        shorter = np.minimum(reaches, RETREAT * max(np.abs(move).max(), RETREAT * reaches.max()))
        if there is None or (there.merit < best.merit and here is not best):
            here, last, reaches = best, 0 * last, shorter
            continue
        # A move along a curved ridge falls off it, and a shorter one from there returns to it further on.
        is_bold = is_held_back & (there.merit - here.merit > 0.4 * min(promised, 1))
        factors = np.where(move * last < 0, TURN, np.where(is_bold, GROWTH, 1))
        reaches = shorter if there.merit < best.merit else np.minimum(reaches * factors, LONGEST)
        here, last, best = there, move, there if there.merit > best.merit else best
        reaches = np.maximum(reaches, reaches.max() / UNEVEN)
    return best
