"""Finds where the vectors start that a step keeps under names of its own, such as a velocity or a past iterate."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.execution.adapters.handles import VALUE, Setup

MAX_OWN, STILL = 8, 1e-6
# It takes the iterate and the other vectors, and gives them after one step.
WholeStep = Callable[[Sequence[Floats]], Sequence[Floats]]


def flat(size: int, terms: int, n: int) -> Setup:
    """Return a problem that is constant, so that every point is a solution."""

    def answer(oracle: str, term: int, points: Sequence[Floats], *_: object) -> Any:
        if oracle == VALUE:
            return np.zeros(1)
        return points[0] if oracle in ORACLES and ORACLES[oracle].lands else 0 * points[0]

    return Setup(lambda *_: answer, {"x": size}, terms, n, 0)


def _rests(step: WholeStep, vectors: Sequence[Floats]) -> bool:
    with np.errstate(all="ignore"):
        return np.allclose(step([x.copy() for x in vectors]), vectors, rtol=0, atol=STILL)


def can_rest(step: WholeStep, own: int, size: int) -> bool:
    """A counter has no rest, and nothing tells where it starts."""
    return not any(x.any() for x in step(list(np.zeros((1 + own, size))))[1:])


def resting_shares(step: WholeStep, names: Sequence[str], size: int) -> tuple[int, ...]:
    """Say of each vector whether it rests at 0 or at the iterate. Under a weight decay none rests, and names decide."""
    x, by_name = np.ones(size), tuple(int(name.startswith("x")) for name in names)
    choices = [by_name, *product((0, 1), repeat=len(names))]
    return next((shares for shares in choices if _rests(step, [x, *(share * x for share in shares)])), by_name)
