"""Builds schedules by joining two shorter ones with a long step between them, after Grimmer, Shu and Wang.

A schedule is in units of 1/L. One kind shrinks the distance and the gap alike, and has the rate 1/(1 + its sum). The
other is for the last gap, and has the rate 1/(1 + twice its sum). Reversed, that one serves the last gradient.
"""

from collections.abc import Callable, Iterator
from functools import cache
from math import sqrt

import numpy as np

from ratecert.solvers.arrays.floats import Floats

Steps = tuple[float, ...]
# So many of the best joins of each kind are offered.
OFFERED = 4


def _alike(left: Steps, right: Steps) -> Steps:
    a, b = 1 / (1 + sum(left)), 1 / (1 + sum(right))
    return *left, 1 + (sqrt(a * a + 6 * a * b + b * b) - a - b) / (2 * a * b), *right


def _for_the_gap(left: Steps, right: Steps) -> Steps:
    a, b = 1 / (1 + sum(left)), 1 / (1 + 2 * sum(right))
    return *left, 1 + (sqrt(a * a + 8 * a * b) - a) / (4 * a * b), *right


@cache
def _joins(join: Callable[[Steps, Steps], Steps], length: int) -> list[Steps]:
    """Return the best joins of the best shorter schedules, by their sums. Shorter lengths must be asked for first."""
    found = (join(_joins(_alike, first)[0], _joins(join, length - 1 - first)[0]) for first in range(length))
    return sorted(found, key=sum, reverse=True)[:OFFERED] or [()]


def patterns(length: int, flatness: float) -> Iterator[Floats]:
    """Yield schedules, the likeliest first. With a `flatness` mu/L above 0, each step is shortened to below L/mu."""
    for shorter in range(length):
        _joins(_alike, shorter), _joins(_for_the_gap, shorter)
    for last, alike in zip(_joins(_for_the_gap, length), _joins(_alike, length), strict=True):
        for steps in map(np.array, (last, last[::-1], alike)):
            yield steps / (1 + (steps - 1) * flatness)
