"""Widens a local pencil by the steps, in which its matrix is made linear around one point."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.centres import Centre
from ratecert.verify.sdp.cone import Cone
from ratecert.verify.sdp.refine import Local


def worst_v(local: Local, shift: float, y: Floats) -> Floats:
    """Return the row that gives V at the worst case of a centre near the greatest gap."""
    whitening = local.cone.whitening((local.data + shift * local.slope) @ y)
    row: Floats = local.cone.identity @ local.cone.whiten(whitening, local.slope)
    return row


class Widened:
    """Its last variables are the moves, as shares of their reach, times a `scale` that is 1 at the point.

    It serves to find a move, and no proof can be read from it.
    """

    def __init__(self, local: Local, start: Centre, scale: Floats, slopes: Sequence[Floats]) -> None:
        """Each slope is the matrix's change at the point, over a whole reach. A path begins at the centre `start`."""
        self._count, self._scale = len(slopes), scale
        data, size = local.data + start.shift * local.slope, local.trace(start.shift)
        local = replace(local, gap=local.gap + Fraction(start.shift) * local.unit, data=data, size=size, y=start.y)
        signs, count = local.cone.signs, self._count
        box = np.column_stack([np.tile(self._scale, (2 * count, 1)), np.vstack([np.eye(count), -np.eye(count)])])
        data = np.insert(np.column_stack([local.data, *slopes]), signs, box, axis=0)
        slope = np.insert(np.pad(local.slope, ((0, 0), (0, count))), signs, 0 * box, axis=0)
        size, size_slope, y = (np.pad(each, (0, count)) for each in (local.size, local.size_slope, local.y))
        cone = Cone(signs + 2 * count, local.cone.sizes)
        self.local = replace(local, cone=cone, data=data, slope=slope, size=size, size_slope=size_slope, y=y)

    def shares(self, y: Floats) -> Floats:
        return y[-self._count :] / float(self._scale @ y[: -self._count])
