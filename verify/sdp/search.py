"""Finds rates by SDP: builds the pencil, finds its interior, climbs to the greatest gap, and rounds the proof."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from ratecert.certificates.axioms.classes.base import NOISE
from ratecert.certificates.axioms.kinds.quadratic import ROOTS
from ratecert.certificates.checker import holds
from ratecert.certificates.claims.contraction import Proof, contraction_obligations, requirements
from ratecert.certificates.format.rationals import DOWN, UP, Weights, bits, rounded
from ratecert.certificates.methods.tracing import result_space
from ratecert.certificates.settings.setting import Setting
from ratecert.solvers.arrays.exact import to_fmpq
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.hints import hints
from ratecert.verify.sdp.backends import Solver
from ratecert.verify.sdp.centres import Path
from ratecert.verify.sdp.faces import find_on_face
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.pruning import pruned
from ratecert.verify.sdp.recognition import recognised
from ratecert.verify.sdp.refine import Local, find_interior

if TYPE_CHECKING:
    from ratecert.verify.sdp.shapes import Shape

TOLERANCE = 1e-4
# The greatest gap is sought this closely, to see whether it is a short fraction.
CLOSELY = Fraction(1, 10**10)
# With more unknowns, finding the face adds a second or more, so it is sought only for a rate that the user states.
FEW_UNKNOWNS = 100
# The face of a longer gap is past telling.
GAP_BITS = 200
GAP_DIGITS, FLOOR_DIGITS = 4, 6


def _reaches(setting: Setting) -> Weights:
    step = setting.recurrence
    vectors = [*(point for call in step.calls for point in call.points), *step.successor.values()]
    drawn = [c for c in step.calls if not c.step and result_space(setting.function_class, c) in setting.noise]
    return {
        f"{NOISE}{number}": max(abs(vector.coefficients.get(call.result, Fraction(0))) for vector in vectors)
        or Fraction(1)
        for number, call in enumerate(drawn, 1)
    }


class RateSearch:
    def __init__(
        self,
        setting: Setting,
        ceiling: Fraction,
        solver: Solver,
        lookahead: int = 1,
        *,
        start: bool = False,
        shape: "Shape | None" = None,
    ) -> None:
        """No gap above the `ceiling` is sought. With `start`, V at rest is bounded too."""
        curvatures, self._owed = hints(setting).curvatures, requirements(setting, lookahead, start=start)
        self._shape, owed = shape, shape.confined(self._owed) if shape else self._owed
        self.pencil = Pencil(pruned(setting, owed), {**curvatures, ROOTS: curvatures["x"]}, _reaches(setting))
        self._ceiling, self._solver, self._lookahead = ceiling, solver, lookahead
        # Each unit of a fact's multiplier adds this much to E V in a step.
        facts = self._owed["decrease"].facts
        self.variances = {name: fact.values["1"] for name, fact in facts.items() if "1" in fact.values}

    @cached_property
    def _whole_path(self) -> Path | None:
        local = find_interior(self.pencil, Fraction(0), self._ceiling, self._solver)
        return Path(local) if local else None

    def path(self, gap: Fraction = Fraction(0)) -> Path | None:
        """Return the path from that gap. A gap above 0 may be tight, and then the path stays on its face."""
        if not gap:
            return self._whole_path
        local = find_on_face(self.pencil, gap, self._ceiling, self._solver)
        return Path(local) if local else None

    def tight_gaps(self, known: Fraction | None) -> list[Fraction]:
        """Guess the greatest gap exactly, best guess first. `known` is a witness's own, if that is a fraction."""
        if len(self.pencil.sizes) > FEW_UNKNOWNS or not (path := self.path()):
            return []
        greatest = path.climb(float(CLOSELY))
        guesses = [known] if known and bits(known) <= GAP_BITS and abs(known - greatest) <= greatest / 10**6 else []
        # The climb stops short of the gap, by more than was asked where rounding errors halt it.
        errors = (share * greatest for share in (5 * CLOSELY, 500 * CLOSELY))
        return list(dict.fromkeys(filter(None, [*guesses, *(recognised(greatest + x, x) for x in errors)])))

    def estimate(self, tolerance: float) -> Fraction:
        """Return the greatest gap by floating point, or 0. The estimate proves nothing."""
        path = self.path()
        return path.climb(tolerance) if path else Fraction(0)

    def best(self) -> Proof | None:
        path = self.path()
        if path is None:  # A linear program often has no interior, and then each gap has its face found.
            return None if self.pencil.blocks else self._by_halving(Fraction(0))
        greatest = path.climb(TOLERANCE)
        if path.is_crawling and (proof := self._by_halving(greatest)):
            return proof
        # Rounding errors grow near the boundary; where they win, give up a little of the gap.
        for share in ("1", "0.999", "0.99", "0.9", "0.5"):
            if proof := self._at_centre(path, rounded(greatest * Fraction(share), GAP_DIGITS, DOWN)):
                return proof
        return None

    def _by_halving(self, low: Fraction) -> Proof | None:
        """Solve afresh at gaps between `low` and the ceiling, and first just below the ceiling."""
        best, high = None, self._ceiling
        gap = rounded(high * (1 - Fraction(TOLERANCE)), GAP_DIGITS, DOWN)
        while max(low, self._ceiling * Fraction(TOLERANCE) ** 2) < gap < high:
            proof = self.at(gap)
            best, low, high = (proof, gap, high) if proof else (best, low, gap)
            gap = rounded((low + high) / 2, GAP_DIGITS, DOWN)
        return best

    def at(self, gap: Fraction) -> Proof | None:
        path = self.path(gap)
        return self._at_centre(path, gap) if path else None

    def with_floor(self, local: Local, floor: Fraction) -> Proof | None:
        """Seek a proof with exactly that floor, at the gap and on the face of the local pencil."""
        row = local.pencil.cost(self.floor_prices(local.gap), local.gap).entries()
        row[-1] -= to_fmpq(floor)
        pencil = local.pencil.where(local.gap, [row])
        found = pencil and find_on_face(pencil, local.gap, self._ceiling, self._solver)
        proof = self._at_centre(Path(found), local.gap) if found else None
        return (replace(proof[0], floor=floor), proof[1]) if proof else None

    def floor_prices(self, gap: Fraction) -> dict[tuple[str, str], Fraction]:
        return {("decrease", name): x / gap for name, x in self.variances.items()}

    def _at_centre(self, path: Path, gap: Fraction) -> Proof | None:
        centre = path.centre_at(gap)
        return self.shortened(path.local, centre.y, gap) if centre else None

    def _proof(self, pencil: Pencil, point: list[Fraction], gap: Fraction) -> Proof:
        contraction, weights = pencil.proof(point, gap)
        if self._shape:
            contraction = replace(contraction, lyapunov=self._shape.scaled(contraction.lyapunov))
        added = sum((x * weights["decrease"].get(name, 0) for name, x in self.variances.items()), Fraction(0))
        return replace(contraction, lookahead=self._lookahead, floor=rounded(added / gap, FLOOR_DIGITS, UP)), weights

    def shortened(self, local: Local, y: Floats, gap: Fraction) -> Proof | None:
        """Round the proof to about the fewest digits that pass the exact test and keep the floor and the start."""
        point = local.exact(y)
        precise, loss = self._proof(local.pencil, point, gap)[0], 1 + Fraction(TOLERANCE) / 4

        def attempt(digits: int) -> Proof | None:
            found, _ = proof = self._proof(local.pencil, [rounded(entry / point[-1], digits) for entry in point], gap)
            kept = found.floor <= loss * precise.floor and (found.start or 0) <= loss * (precise.start or 0)
            return proof if kept and holds(contraction_obligations(found, self._owed, proof[1])) else None

        low, high = 1, 8
        while (shortest := attempt(high)) is None:
            if high > local.precision // 3:
                return None
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            proof = attempt(middle)
            low, high, shortest = (low, middle, proof) if proof else (middle, high, shortest)
        return shortest
