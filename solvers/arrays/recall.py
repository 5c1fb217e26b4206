"""Spares a pass over a table where a step and its measure ask about the same point."""

from collections.abc import Callable

import numpy as np

from ratecert.solvers.arrays.backends import Array


def recalling(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """Keep the last answer, which no caller may change. Only host arrays are compared, since a device would wait."""
    last: list[tuple[object, Array]] = [(None, None)]

    def recalled(x: Array) -> Array:
        if not isinstance(x, np.ndarray):
            return function(x)
        key, (known, answer) = (x.shape, x.dtype, x.tobytes()), last[0]
        if key != known:
            last[0] = key, (answer := function(x))
        return answer

    return recalled
