"""Rates by SDP: build the pencil, find its interior, climb to the greatest gap, and round to short rationals."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.checker import verify_contraction
from ratecert.certificates.claims import Proof
from ratecert.certificates.classes.kinds.quadratic import ROOTS
from ratecert.certificates.errors import Rejected
from ratecert.certificates.obligations import Obligation, obligations
from ratecert.certificates.rationals import DOWN, rounded
from ratecert.certificates.settings import Setting
from ratecert.verify.hints import hints
from ratecert.verify.sdp.backends import Solver
from ratecert.verify.sdp.centres import Path
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.pruning import pruned
from ratecert.verify.sdp.refine import find_interior

TOLERANCE = 1e-4
GAP_DIGITS = 4


def _holds(proof: Proof, owed: Mapping[str, Obligation]) -> bool:
    try:
        verify_contraction(proof[0], owed, proof[1])
    except Rejected:
        return False
    return True


class RateSearch:
    def __init__(self, setting: Setting, ceiling: Fraction, solver: Solver, lookahead: int = 1) -> None:
        """`ceiling` is a gap that no certificate can exceed."""
        curvatures, owed = hints(setting).curvatures, pruned(setting, obligations(setting, lookahead))
        self._pencil = Pencil(owed, {**curvatures, ROOTS: curvatures["x"]})
        self._ceiling, self._solver, self._lookahead = ceiling, solver, lookahead

    def _path(self, gap: Fraction) -> Path | None:
        local = find_interior(self._pencil, gap, self._ceiling, self._solver)
        return Path(local) if local else None

    def estimate(self, tolerance: float) -> Fraction:
        """The greatest gap by floating point, or 0. Good for comparing steps, and proves nothing."""
        path = self._path(Fraction(0))
        return path.climb(tolerance) if path else Fraction(0)

    def best(self) -> Proof | None:
        path = self._path(Fraction(0))
        if path is None:
            return None
        greatest = path.climb(TOLERANCE)
        # Rounding errors grow near the boundary; where they win, give up a little of the gap.
        for share in ("1", "0.999", "0.99", "0.9", "0.5"):
            if proof := self._shortened(path, rounded(greatest * Fraction(share), GAP_DIGITS, DOWN)):
                return proof
        return None

    def at(self, gap: Fraction) -> Proof | None:
        path = self._path(gap)
        return self._shortened(path, gap) if path else None

    def _shortened(self, path: Path, gap: Fraction) -> Proof | None:
        """The centre at this gap, with about the fewest significant digits that pass the exact test."""
        point = path.point_at(gap)
        if point is None:
            return None

        def attempt(digits: int) -> Proof | None:
            contraction, weights = self._pencil.proof([rounded(entry / point[-1], digits) for entry in point], gap)
            proof = replace(contraction, lookahead=self._lookahead), weights
            return proof if _holds(proof, self._pencil.owed) else None

        low, high = 1, 8
        while (shortest := attempt(high)) is None:
            if high > path.local.precision // 3:
                return None
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            proof = attempt(middle)
            low, high, shortest = (low, middle, proof) if proof else (middle, high, shortest)
        return shortest
