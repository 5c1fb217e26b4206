"""Finds a bound for a posed question from above, and a witness from below."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from ratecert.certificates.checker import holds
from ratecert.certificates.claims.question import Answered
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import ZERO, Vector
from ratecert.certificates.format.forms import SPACE
from ratecert.certificates.format.rationals import DOWN, UP, rounded
from ratecert.certificates.settings.posed import Posed
from ratecert.certificates.witnesses.grams import Grams, attained
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.horizons.columns import Columns
from ratecert.verify.sdp.horizons.grams import rounded_grams, tight_grams
from ratecert.verify.sdp.horizons.optimum import BREAKDOWNS, Optimum, polished
from ratecert.verify.sdp.horizons.path import Findings, Scales, follow
from ratecert.verify.sdp.horizons.program import QUANTITY, SHARES, Program, confined, posed_program
from ratecert.verify.sdp.horizons.rays import with_room
from ratecert.verify.sdp.horizons.rounding import exact_weights
from ratecert.verify.sdp.horizons.sizes import estimated_sizes
from ratecert.verify.sdp.horizons.symmetries import without_symmetries
from ratecert.verify.sdp.horizons.tight import tight_weights

TOLERANCE, BOUND_DIGITS, LIMIT_DIGITS = 1e-6, 7, 8
# A bound or a witness that is further than this from the other side gets another try.
LOOSE = Fraction(1, 10**4)
MARGINS = (1e3, 1e8)
# An optimum below this share of its natural size may be 0.
NEGLIGIBLE = 1e-60
# A confined vector may be this many times its natural size. Past so many columns, only the first is tried.
REACHES, MANY_COLUMNS = (30, 3000), 1200
# Past so many symbols no optimum is read off as fractions, and so many of its roundings go to the checker.
MAX_POLISHED, TRIES = 160, 2


class _Solved:
    """A solved program has been followed to its optimum in floating point, with `offset` added to the quantity."""

    def __init__(self, program: Program, progress: Progress, *, shifted: bool = False, leashed: bool = True) -> None:
        sizes = estimated_sizes(program)
        self.natural, self.offset = sizes.values[SHARES], Fraction(sizes.values[SHARES] * shifted)
        columns = [replace(c, cost=c.cost + self.offset) if SHARES in c.form.values else c for c in program.columns]
        self.columns = Columns(replace(program, columns=columns), sizes.symbols)
        self._lengths = np.array([float(sizes.symbols[name]) for name in self.columns.symbols])
        self.found = Findings()
        for margin in MARGINS:
            scales = Scales(sizes.of_values(self.columns), self.natural, margin, NEGLIGIBLE * self.natural, leashed)
            self.found = follow(self.columns, scales, (-math.inf, math.inf), TOLERANCE, progress)
            if self.found.proofs or self.found.unbounded:
                break

    @property
    def reached(self) -> Fraction:
        """Estimate the optimum by the last iterate, which may be neither a proof nor a worst case."""
        last = self.found.history[-1]
        estimate = float(self.columns.costs[last.active] @ last.y) - last.gap
        return Fraction(estimate if math.isfinite(estimate) else 0)

    @property
    def is_crossed(self) -> bool:
        """Say whether a proof costs clearly less than its own worst case, as where there is no worst case at all."""
        values = ((cost, float(self.columns.totals @ at.values)) for cost, at in self.found.proofs)
        return any(cost < value - abs(value) / 10 for cost, value in values if cost == self.found.cost)

    def optima(self) -> Iterator[Optimum]:
        if len(self._lengths) <= MAX_POLISHED and (polish := polished(self.columns, self.found)):
            with suppress(*BREAKDOWNS):
                yield from polish.optima(self._lengths)

    def witnesses(self, tight: list[Optimum]) -> Iterator[Grams]:
        for optimum in tight:
            yield from islice(tight_grams(self.columns, optimum), 6)
        if self.found.worst:
            with suppress(ValueError, ArithmeticError), np.errstate(all="ignore"):
                yield rounded_grams(self.columns, self.found.worst[1])


def _confined(program: Program, reach: int) -> Program:
    return confined(program, {name: reach * size for name, size in estimated_sizes(program).symbols.items()})


class QuestionSearch:
    def __init__(self, posed: Posed, progress: Progress, *, is_rounded: bool, common: bool = False) -> None:
        """If the question `is_rounded`, a shift that is free but for rounding may be fixed by a further definition."""
        self._progress, self._is_rounded = progress, is_rounded
        progress("preparing the SDP", 0, None)
        self._whole, fixed = without_symmetries(posed_program(posed), common=common)
        self._program = with_room(self._whole, progress)
        origins = {name: Vector(SPACE, {}) for name in fixed if name in posed.unknowns}
        pinned = replace(posed, definitions={**origins, **posed.definitions})
        self._is_tight = False
        self._first: tuple[_Solved, list[Optimum]] | None = None
        self._readings = [posed, pinned] if is_rounded and origins else [posed]

    def _proved(self, weights: dict[str, Fraction], *, tight: bool = False) -> Answered | None:
        costs = {column.name: column.cost for column in self._whole.columns}
        if not weights.keys() <= costs.keys():
            return None
        bound = sum((costs[name] * weight for name, weight in weights.items()), Fraction(0))
        shares = [weights.pop(f"{QUANTITY}{k}", Fraction(0)) for k in range(len(self._readings[0].quantities))]
        for posed in self._readings:
            proposed = Answered(posed, bound if tight else rounded(bound, BOUND_DIGITS, UP), weights, shares)
            with suppress(Rejected):
                if holds([proposed.upper_bound()]):
                    return proposed
        return None

    def _tight(self, solved: _Solved) -> Answered | None:
        for optimum in solved.optima():
            for weights in islice(tight_weights(solved.columns, optimum), TRIES):
                if proved := self._proved(weights, tight=True):
                    self._is_tight, self._first = True, (solved, [optimum])
                    return proved
        return None

    def _rounded(self, solved: _Solved) -> Answered | None:
        return next(filter(None, map(self._proved, exact_weights(self._program, solved.found.proofs))), None)

    def _is_contradictory(self) -> bool:
        """Say whether the hypotheses are proved to put the quantity 0 below 0."""
        search = QuestionSearch(replace(self._readings[-1], quantities=[ZERO]), self._progress, is_rounded=True)
        proved = search._rounded(_Solved(search._program, self._progress))
        return proved is not None and proved.bound < 0

    def upper(self) -> Answered | str:
        """Return the best bound that is found, or the reason why there is none."""
        unbounded = "as far as the search can tell, the hypotheses leave the quantity unbounded"
        if self._is_rounded:
            unbounded += ", or the bound is so tight that rounding the floats has broken it"
        if self._program.is_hopeless:
            return unbounded
        solved = _Solved(self._program, self._progress)
        self._first = solved, []
        self._progress("checking the proof", 0, None)
        if solved.is_crossed and self._is_contradictory():
            return "the hypotheses contradict one another, so they bound everything and say nothing"
        is_clear = NEGLIGIBLE * solved.natural < abs(solved.found.cost) < math.inf
        if is_clear and not self._is_rounded and (tight := self._tight(solved)):
            return tight
        proved = self._rounded(solved)
        if proved and is_clear and proved.bound - solved.reached > LOOSE * abs(proved.bound):
            other = self._rounded(_Solved(self._program, self._progress, leashed=False))
            return other if other and other.bound < proved.bound else proved
        if not (proved and (is_clear or proved.bound == 0)):
            # A proof with no room to spare lies on the face of an optimum that has no use for the limits.
            proved = self._tight(_Solved(_confined(self._program, REACHES[0]), self._progress, shifted=True)) or proved
        if proved or not solved.found.unbounded:
            return proved or "the search found no weights that pass the exact test"
        return unbounded

    def _witnesses(self, bound: Fraction) -> Iterator[Iterator[Grams]]:
        if self._program == self._whole and self._first:
            yield self._first[0].witnesses(self._first[1])
        # What the proof has no use for still binds a witness, and a leash would let it break inequalities.
        for reach in REACHES if len(self._whole.columns) <= MANY_COLUMNS else REACHES[:1]:
            whole = _Solved(_confined(self._whole, reach), self._progress, shifted=not bound, leashed=False)
            yield whole.witnesses(list(islice(whole.optima(), 1)) if self._is_tight or not bound else [])

    def witnessed(self, proved: Answered) -> Answered | None:
        """Return the claim with the best witness that is found, if there is any."""
        best: tuple[Fraction, Grams] | None = None
        with suppress(OverflowError):
            for attempt in self._witnesses(proved.bound):
                for witness in attempt:
                    with suppress(Rejected):
                        limit = attained(proved.posed, witness)
                        best = best if best and best[0] >= limit else (limit, witness)
                        break
                if best and proved.bound - best[0] <= LOOSE * abs(proved.bound):
                    break
        if best is None:
            return None
        limit = best[0] if best[0] == proved.bound else rounded(best[0], LIMIT_DIGITS, DOWN)
        return replace(proved, limit=limit, witness=best[1])
