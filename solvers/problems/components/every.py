"""Asks every component at one point for each run, a few at a time so that the memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.problems.components.base import Components

SPAN_NUMBERS = 200_000


def spans(n: int, width: int) -> Iterator[range]:
    """Divide n components, each of which takes `width` numbers."""
    length = max(1, SPAN_NUMBERS // width)
    return (range(first, min(first + length, n)) for first in range(0, n, length))


def every_gradient(backend: Backend, components: Components, point: Array, span: range) -> Array:
    """Return the gradients of these components, in the shape (components, runs, dimension)."""
    xp, (size, runs) = backend.xp, point.shape
    repeated = xp.reshape(xp.broadcast_to(point.T, (len(span), runs, size)), (-1, size)).T
    rows = np.repeat(np.arange(span.start, span.stop), runs)[None]
    return xp.reshape(components.gradient("grad", [repeated], rows).T, (len(span), runs, size))
