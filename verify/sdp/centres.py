"""Climbs from one interior point to the greatest gap, along the analytic centres.

The gap multiplies V, so it is no variable of an SDP, and bisection would cost a dozen solves. Following the centres,
which minimise size - log det at each gap, costs about one. A centre is also the point to round: it has room on every
side, and its V is not far above the metric.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from scipy.linalg import solve_triangular

from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.refine import Local

NEWTON_STEPS = 60
STRIDES = 100
# One stride goes this share of the way to the boundary.
BOLDNESS = 0.9


@dataclass(frozen=True)
class Centre:
    shift: float
    y: Floats
    tangent: Floats


class Path:
    def __init__(self, local: Local) -> None:
        self.local = local
        self._centres = [self._centre(0.0, local.y)]

    @property
    def first(self) -> Centre:
        return self._centres[0]

    @property
    def last(self) -> Centre:
        return self._centres[-1]

    @property
    def reached(self) -> Fraction:
        return self._gap(self.last)

    def below(self, shift: float) -> Centre:
        """Return the last centre that is not past the shift."""
        return [centre for centre in self._centres if centre.shift <= shift][-1]

    def _gap(self, centre: Centre) -> Fraction:
        return self.local.gap + Fraction(centre.shift) * self.local.unit

    def _matrix(self, shift: float, y: Floats) -> Floats:
        return self.local.data @ y + shift * (self.local.slope @ y)

    def _centre(self, shift: float, y: Floats) -> Centre:
        """Find the centre by Newton's method at a fixed gap, where the problem is convex."""
        local, cone = self.local, self.local.cone
        data, trace = local.data + shift * local.slope, local.trace(shift)
        for _ in range(NEWTON_STEPS):
            size = trace * (weight := cone.identity.sum() / (trace @ y))
            whitening = cone.whitening(self._matrix(shift, y))
            white = cone.whiten(whitening, data)
            # The step is found through QR, since the Hessian squares a condition number that reaches 1e10.
            root = np.asarray(np.linalg.qr(white * cone.isometry[:, None], mode="r"))
            descent = cone.identity @ white - size
            step = solve_with_root(root, descent)
            if descent @ step < 0.05:
                break
            change = cone.eigenvalues(white @ step)
            lengths = min(4, 0.99 / max(-change.min(), 1e-9)) * 0.8 ** np.arange(40)
            gains = np.log1p(np.outer(lengths, change)).sum(axis=1) - lengths * (size @ step)
            better = y + lengths[gains.argmax()] * step
            if not cone.contains(self._matrix(shift, better)):
                break
            y = better
        slope = cone.whiten(whitening, local.slope)
        drift = cone.identity @ slope - (cone.isometry**2 * (slope @ y)) @ white - weight * local.size_slope
        return Centre(shift, y, solve_with_root(root, drift))

    def _stride(self, start: Centre, furthest: float) -> Centre | None:
        """Go along the tangent to `furthest`, or most of the way to the boundary if that comes first."""

        def along(length: float) -> Floats:
            return start.y + length * start.tangent

        def inside(length: float) -> bool:
            return self.local.cone.contains(self._matrix(start.shift + length, along(length)))

        reach = (furthest - start.shift) / BOLDNESS
        if inside(reach) and inside(furthest - start.shift):
            return self._centre(furthest, along(furthest - start.shift))
        low, high = reach * 2.0**-128, reach
        for _ in range(12):
            middle = float(np.sqrt(low) * np.sqrt(high))
            low, high = (middle, high) if inside(middle) else (low, middle)
        length = BOLDNESS * low
        return self._centre(start.shift + length, along(length)) if inside(length) else None

    def climb(self, tolerance: float) -> Fraction:
        """Raise the gap until it is within about that share of the greatest, which is at most the unit."""
        furthest, previous = float(1 - self.local.gap / self.local.unit), 0.0
        for _ in range(STRIDES):
            last = self._centres[-1]
            if last.shift >= furthest or (centre := self._stride(last, furthest)) is None:
                break
            self._centres.append(centre)
            gain = centre.shift - last.shift
            # Strides that shrink geometrically leave gain^2/(previous - gain) to go.
            allowed = tolerance * self._gap(centre) / self.local.unit
            if gain <= 10 * allowed and gain**2 <= allowed * (previous - gain):
                break
            previous = gain
        return self._gap(self._centres[-1])

    @property
    def is_crawling(self) -> bool:
        """Say whether a climb has used up its strides, as where V grows without end towards the greatest gap."""
        return len(self._centres) > STRIDES

    def centre_at(self, gap: Fraction) -> Centre | None:
        """Return the centre at the gap, or None if the gap is beyond the path's reach."""
        shift = float((gap - self.local.gap) / self.local.unit)
        centre: Centre | None = self.below(shift)
        for _ in range(STRIDES):
            if centre is None or centre.shift == shift:
                break
            centre = self._stride(centre, shift)
        return centre if centre and centre.shift == shift else None


def carried_over(path: Path, local: Local) -> Path | None:
    """Find the path of a pencil that has the coordinates of another, by letting the difference between them fade."""
    y, trace = path.first.y, path.local.size
    if not local.cone.contains(local.data @ y):
        lack = np.outer((path.local.data - local.data) @ y, trace / (trace @ y))
        fading = replace(
            local, unit=Fraction(1), data=local.data + lack, slope=-lack, size=trace, size_slope=0 * trace, y=y
        )
        if (between := Path(fading)).climb(0.01) < 1:
            return None
        y = between.last.y
    return Path(replace(local, y=y, size=local.size if local.size @ y > 0 else trace))


def solve_with_root(root: Floats, right: Floats) -> Floats:
    solution: Floats = solve_triangular(root, solve_triangular(root, right, trans="T"))
    return solution
