"""Finds a bound over a horizon from above, and a witness from below."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.checker import holds
from ratecert.certificates.claims.horizon import Bound
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import UP, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Witness
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.sdp.horizons.horizon import Horizon
from ratecert.verify.sdp.horizons.optimum import Optimum
from ratecert.verify.sdp.horizons.program import BOUND, FLOOR, ITERATE
from ratecert.verify.sdp.horizons.rounding import BOUND_DIGITS, exact_weights
from ratecert.verify.sdp.horizons.solved import Solved
from ratecert.verify.sdp.horizons.tight import tight_weights
from ratecert.verify.witnesses.horizons import TOLERANCE, Lower, WorstCases

NEAR = Fraction(1 + 2 * TOLERANCE)
# So many roundings of a tight proof go to the checker.
TRIES = 2
# A band takes in all of so few facts. It is not widened past so many, nor after a gain below this share.
FEW_FACTS, MOST_FACTS, GAIN = 1800, 2500, 1e-3
# A search with more active inequalities than this is not repeated strictly.
FEW_COLUMNS = 1200
MAY_BE_LOOSE = "so the class may allow a smaller bound"


def _witnessed(proposed: Bound, lower: Lower) -> Bound:
    limit = lower.limit if lower.limit == proposed.at_size else lower.short
    return replace(proposed, limit=limit, witness=lower.witness)


def _is_enclosed(proved: Bound) -> bool:
    return proved.at_size <= proved.limit * NEAR


class HorizonSearch:
    """Every bound that a search returns has passed the checker, as it will be stored."""

    def __init__(self, setting: Setting, measure: Measure, progress: Progress) -> None:
        progress("preparing the SDP", 0, None)
        self._setting, self._measure, self._progress = setting, measure, progress
        self._horizon = Horizon(setting, measure)
        self.worst_cases = WorstCases(self._horizon)
        # Where inequalities that might have lowered the bound were left out, this says so.
        self.caveat: str | None = None

    def _proposed(self, weights: dict[str, Fraction], *, tight: bool = False) -> Bound:
        bound, floor = (weights.pop(name, Fraction(0)) for name in (BOUND, FLOOR))
        shares = {name.removeprefix(ITERATE): weights.pop(name) for name in list(weights) if name.startswith(ITERATE)}
        iterates = shares if self._measure.over == "best" else {}
        floor = floor if tight else rounded(floor, BOUND_DIGITS, UP)
        return Bound(self._setting, self._measure, bound, floor, Fraction(0), None, weights, iterates)

    def _holds(self, proposed: Bound) -> bool:
        with suppress(Rejected):
            return holds([proposed.upper_bound(self._horizon.member, self._horizon.run)])
        return False

    def _as_it_is(self, weights: dict[str, Fraction] | None) -> Bound | None:
        proposed = _witnessed(self._proposed(weights, tight=True), self.worst_cases.on_quadratics) if weights else None
        return proposed if proposed and self._holds(proposed) and not objection(proposed) else None

    @cached_property
    def _within_subclass(self) -> Lower:
        """Return the worst case without noise, on the subclass whose samples make a member."""
        if (narrowed := self._setting.narrowed) == self._setting:
            return Lower()
        within = HorizonSearch(narrowed, self._measure, self._progress).best()
        return Lower() if isinstance(within, str) else Lower(within.limit, within.witness)

    def _lower(
        self, solved: Solved, proposed: Bound, optimum: Optimum | None, tight: Callable[[Witness], Lower]
    ) -> Lower:
        def candidates() -> Iterator[Lower]:
            yield self.worst_cases.on_quadratics
            yield self._within_subclass
            yield from self.worst_cases.candidates(solved, optimum, tight, self._progress)

        lower = Lower()
        for other in candidates():
            lower = max(other, lower, key=lambda either: either.limit)
            if proposed.at_size <= lower.limit * (1 if optimum else NEAR):
                break
        return lower

    def _proposals(self, solved: Solved) -> Iterator[Bound]:
        """Yield the SDP's own optimum as the bound, if it is found to be a fraction, and then roundings of it."""
        replayed, lower = self.worst_cases.replayed, None
        for optimum in solved.optima():
            for weights in islice(tight_weights(solved.columns, optimum), TRIES):
                proposed = self._proposed(weights, tight=True)
                # The first exact samples nearly always attain the bound, and then the checker alone replays them.
                yield _witnessed(proposed, self._lower(solved, proposed, optimum, partial(Lower, proposed.at_size)))
                if self._holds(proposed):
                    yield _witnessed(proposed, self._lower(solved, proposed, optimum, replayed))
        for proposed in map(self._proposed, exact_weights(solved.columns.program, solved.found.proofs)):
            lower = lower or self._lower(solved, proposed, None, replayed)
            yield _witnessed(proposed, lower)

    def _proved(self, solved: Solved) -> Bound | None:
        self._progress("checking the proof", 0, None)
        return next((proposed for proposed in self._proposals(solved) if not objection(proposed)), None)

    def _solved(self, before: Solved | None = None) -> Solved:
        """Solve the program or, strictly, the one that was solved before."""
        columns, known = before.columns if before else self._horizon.columns(), (self.worst_cases.least_cost, math.inf)
        if before:
            columns.nearby = before.found.history[-1].active
        solve = partial(self._horizon.solved, columns, TOLERANCE, self._progress, known, is_strict=bool(before))
        if not (solved := solve()).found.is_stalled:
            return solved
        return min(solved, solve(is_second_try=True), key=lambda either: either.found.cost)

    def _widest(self) -> Solved | None:
        """Double the band while that lowers the bound, or while there is none. Few facts are all taken at once."""
        horizon, best, least = self._horizon, None, math.inf
        while True:
            band, cost, every = horizon.band, math.inf, horizon.count_within(math.inf)
            if not horizon.program.is_hopeless:
                cost = (solved := self._solved()).found.cost
                best = solved if best is None or cost < least else best
            if cost <= self.worst_cases.least_cost * NEAR or horizon.count_within(band) == every:
                return best
            wider = every if every <= FEW_FACTS else 2 * band + 1
            if every > FEW_FACTS and cost <= self.worst_cases.least_cost * (1 + GAIN):
                return best
            if math.inf > cost > least * (1 - GAIN) or horizon.count_within(wider) > (
                MOST_FACTS if cost < math.inf else 2 * MOST_FACTS
            ):
                self.caveat = f"only nearby points were compared, {MAY_BE_LOOSE}"
                return best
            least = min(least, cost)
            horizon.pose(wider)

    def _is_in_doubt(self, solved: Solved) -> bool:
        """Say whether a strict search might find a better proof or, where samples make a member, a better witness."""
        found, horizon = solved.found, self._horizon
        if (
            len(found.history[-1].active) > FEW_COLUMNS
            or (found.worst and found.worst[1] is found.history[-1])
            or solved.columns.are_all(found.history[-1].active)
        ):
            return False
        return (horizon.member.interpolable and horizon.program == horizon.whole) or not solved.is_optimal(TOLERANCE)

    def _unbounded(self) -> str:
        from ratecert.verify.witnesses.slowest import disturbances

        reason = "the inequalities of the class leave this metric unbounded from this initial quantity"
        if disturbances(self._setting):
            reason += ", since the solution is not a fixed point of this method on every member"
        return reason

    def best(self) -> Bound | str:
        """Return the best bound that is found, or the reason why there is none."""
        horizon, last = self._horizon, {f"{ITERATE}{self._measure.horizon}": Fraction(1)}
        if not (horizon.program.is_hopeless or self.worst_cases.on_quadratics.limit) and (
            exact := self._as_it_is(last)
        ):
            return exact  # No relative tolerance can reach a bound of 0.
        if not (horizon.program.is_hopeless or horizon.program.symbols) and (
            exact := self._as_it_is(horizon.at_vertex())
        ):
            return exact
        if (solved := self._widest()) is None:
            return self._unbounded()
        if (proved := self._proved(solved)) is None:
            if horizon.made_room(self._progress):
                return self.best()
            if solved.found.unbounded:
                return f"as far as the search can tell, {self._unbounded()}"
            return "the search found no weights that pass the exact test"
        if (
            not _is_enclosed(proved)
            and self._is_in_doubt(solved)
            and (again := self._proved(solved := self._solved(solved)))
        ):
            lower = max(proved, again, key=lambda either: either.limit)
            both = replace(
                min(proved, again, key=lambda either: either.at_size), limit=lower.limit, witness=lower.witness
            )
            proved = both if both in (proved, again) or not objection(both) else proved
        if solved.found.is_stalled:
            self.caveat = f"the search stalled, {MAY_BE_LOOSE}"
        if solved.found.is_cut_short:
            self.caveat = f"the search stopped at {len(solved.found.history[-1].active):,} inequalities, {MAY_BE_LOOSE}"
        self.caveat = None if _is_enclosed(proved) else self.caveat
        return proved
