"""Finds the best value of a constant for which a conjecture is proved."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.axioms.classes import FINITE
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import Weights, decimal_text
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.theorems.deciding import Decision, proved, unfit
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.points import FAR, NEAR, Region
from ratecert.verify.theorems.proving import Prover
from ratecert.verify.theorems.regions import Uncut

# Values are tried from 1 outwards, up to this power of 2.
REACH = 40
# The points' limit is found this closely, and a proof is sought at these shares of it before the interval is halved.
PRECISION, SHARES = Fraction(1, 4000), ("0.95", "0.8", "0.6", "0.4", "0.2", "0.05")
MAX_HALVINGS, MAX_CRITICAL = 4, 12


def simplest(one: Fraction, other: Fraction) -> Fraction:
    """Return the fraction of least denominator from one number to the other."""
    low, high = sorted((one, other))
    if high <= 0:
        return -simplest(-high, -low) if high else high
    if math.ceil(low) <= high:
        return Fraction(max(math.ceil(low), 0))
    whole = math.floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def _trials() -> Iterator[Fraction]:
    powers = [0, *(side * n for n in (1, 2, 4, 7, 12, 20, REACH) for side in (-1, 1))]
    yield from (Fraction(2) ** power for power in powers)
    yield Fraction(0)
    yield from (-(Fraction(2) ** power) for power in powers)


class ConstantSearch:
    """`stated(value)` is the conjecture at that value. It grows harder as `direction` times the value grows."""

    def __init__(
        self,
        stated: Callable[[Fraction], Conjecture],
        direction: int,
        estimates: Estimates,
        progress: Progress,
        keep: Callable[[Decision], None],
    ) -> None:
        self._stated, self._direction, self._estimates, self._keep = stated, direction, estimates, keep
        self._prover, self._progress = Prover(progress, is_brief=True), progress
        self._last: Decision | None = None
        self._critical: list[int] = []
        self._known: dict[str, list[Weights]] = {}

    def _points(self, conjecture: Conjecture) -> list[Weights]:
        """The points move with the constant only if it stands in a step or a hypothesis."""
        if (key := repr(conjecture.family.write())) not in self._known:
            factors, region = (*NEAR, FAR[2]) if conjecture.is_rate else NEAR, Region(conjecture)
            self._known[key] = [] if unfit(region) else list(region.points(factors, (2, 4, 9)))
        return self._known[key]

    def _seems(self, value: Fraction, *, everywhere: bool = False) -> bool:
        """Try the points that have failed before or, `everywhere`, all of them. Points are known by their places."""
        with suppress(Rejected, InputError, Uncut):
            points = self._points(conjecture := self._stated(value))
            others = (place for place in range(len(points) if everywhere else 1) if place not in self._critical)
            for place in (place for place in (*self._critical, *others) if place < len(points)):
                if self._estimates.shortfall(conjecture, points[place]):
                    self._critical = [place, *(other for other in self._critical if other != place)]
                    return False
            return bool(points)
        return False

    def _bisected(self) -> Fraction | None:
        if (good := next(filter(self._seems, _trials()), None)) is None:
            return None
        ladder = sorted({*_trials()}, reverse=self._direction < 0)
        bad = next((value for value in ladder[ladder.index(good) + 1 :] if not self._seems(value)), None)
        if bad is None:
            return ladder[-1]
        good = ladder[ladder.index(bad) - 1]
        while good and bad and abs(bad - good) > PRECISION * abs(good):
            middle = simplest((2 * good + bad) / 3, (good + 2 * bad) / 3)
            good, bad = (middle, bad) if self._seems(middle) else (good, middle)
        return good

    def limit(self) -> Fraction | None:
        """Return about the best value that some points allow. Few of them decide it, so they are added as they fail."""
        for _ in range(MAX_CRITICAL):
            if (found := self._bisected()) is None or self._seems(found, everywhere=True):
                break
        return found

    def _proves(self, value: Fraction) -> Decision | None:
        with suppress(Rejected, InputError, Uncut):
            conjecture = self._stated(value)
            # The weight of a table or a snapshot has a degree beyond a brief search.
            self._prover.guide.is_brief = not conjecture.family.class_name.startswith(FINITE)
            self._last = decision = replace(proved(Region(conjecture), self._prover), value=value)
            if decision.claim:
                self._keep(decision)
                return decision
        return None

    def best(self, limit: Fraction | None, closeness: Fraction) -> Decision | str:
        """Return the best proof, to about that share of its value, or the reason why there is none."""
        if limit is None:
            return "no value of the constant holds at the points that were tried"

        def eased(share: Fraction) -> Fraction:
            return limit * share if limit * self._direction > 0 else limit / share

        # A tight constant is a short fraction, and the points give it nearly.
        bad = simplest(eased(1 + 4 * PRECISION), eased(1 - 4 * PRECISION))
        best = self._proves(bad) if bad.numerator * bad.denominator < 200 or not limit else None
        if best or not limit:
            return best or "the constant can come as near to 0 as one likes at the points that were tried"
        for share in map(Fraction, SHARES):
            good = simplest(eased(share), eased(share * Fraction(97, 100)))
            if best := self._proves(good):
                break
            bad = good
        if best is None:
            why = f": {self._last.reason}" if self._last else ""
            return f"points allow a constant of about {decimal_text(limit)}, but none was proved{why}"
        for _ in range(MAX_HALVINGS):
            if abs(bad - good) <= closeness * abs(good):
                break
            middle = simplest((2 * good + bad) / 3, (good + 2 * bad) / 3)
            better = self._proves(middle)
            best, good, bad = (better, middle, bad) if better else (best, good, middle)
        return best
