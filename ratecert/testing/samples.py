"""Tests that an optimiser's samples are drawn afresh, and that its coins fall as often as they should.

If m distinct rows are drawn afresh, they all lie in a set S that the past has fixed with a probability of at most
(|S|/n)^m, with or without replacement. Each pattern bets on a set of its own.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ratecert.certificates.methods.recurrence import State
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.execution.adapters.functions import Copies
from ratecert.solvers.execution.adapters.handles import Log
from ratecert.solvers.monitors.sequential_test import Bet, shared_chance
from ratecert.testing.obedience import Finding

PATTERNS = {
    "reused": "used the rows of the step before",
    "cyclic": "used the rows that follow those of the step before, as in a cyclic order",
    "reshuffled": "used no row that was already used in that pass, as with reshuffling",
    "partial": "used only rows that had been used before, though some rows never were",
    "few": "used fewer distinct rows than a batch has",
}
# Coins are read off the moves, which may err now and then, so a frequency is granted this factor.
LEEWAY = 1.25


def frequency(event: str, happened: Sequence[bool], chance: float, problem: str, level: float) -> Finding:
    bets = []
    for outcome, share in (True, chance), (False, 1 - chance):
        bets.append(bet := Bet(1, chained=True))
        bet.play(
            (np.array(happened, bool) == outcome) / min(1, max(share + (LEEWAY - 1) * min(chance, 1 - chance), 1e-9))
        )
    found = Finding(check="samples", problem=problem, p_value=shared_chance(bets))
    if shared_chance(bets) > level:
        return found
    count, allowed = sum(happened), chance * len(happened)
    fault = f"{event} in {count} of {len(happened)} steps, where about {allowed:.3g} is certified"
    return replace(found, fault=fault, step=len(happened), observed=count, allowed=allowed)


@dataclass
class _Past:
    """One copy has used these rows last, and these since a pass last began."""

    last: Sequence[int] = ()
    in_pass: set[int] = field(default_factory=set)


class Freshness:
    """This step watches the rows of the copies. In an epoch, each point that is asked about once has its own sample."""

    def __init__(self, copies: Copies, n: int, batch: int | None, moves: int, *, by_epochs: bool) -> None:
        self._copies, self._n, self._batch, self._by_epochs = copies, n, batch or 1, by_epochs
        self._bets = {name: Bet(moves, chained=True) for name in PATTERNS}
        self._pasts: dict[int, _Past] | None = None
        self._seen, self._hits, self._chances = set[int](), Counter[str](), dict.fromkeys(PATTERNS, 0.0)
        self.compared = self._moves = 0

    def _samples(self, log: Log) -> list[list[int]]:
        if not self._by_epochs:
            # A whole pass is no sample.
            return [rows] if 0 < len(set(rows := log.used)) < self._n else []
        visits = Counter(use.place for use in log.uses)
        return [use.rows for use in log.uses if visits[use.place] == 1 and len(set(use.rows)) < self._n]

    def _stakes(self, past: _Past, rows: Collection[int]) -> dict[str, tuple[bool, float]]:
        """Say of each pattern whether the rows fit it, and how likely that is at most."""
        n, m, last = self._n, len(rows), set(past.last)
        following = {(past.last[-1] + 1 + place) % n for place in range(m)}
        sets = {"cyclic": (following == rows, m), "reshuffled": (past.in_pass.isdisjoint(rows), n - len(past.in_pass))}
        # An epoch may ask for a row twice, at two points.
        if not self._by_epochs:
            sets |= {
                "reused": (last.issuperset(rows), len(last)),
                "partial": (self._seen.issuperset(rows), len(self._seen)),
            }
        stakes = {name: (fits, max((size / n) ** m, 1e-250)) for name, (fits, size) in sets.items() if size >= m}
        return stakes | ({"few": (m <= self._few[0], self._few[1])} if self._batch > 1 else {})

    @cached_property
    def _few(self) -> tuple[int, float]:
        """Return a count of distinct rows that is too low for a batch, and the chance of having no more than that."""
        n, batch = self._n, self._batch
        count = max(1, int(0.6 * -n * math.expm1(batch * math.log1p(-1 / max(n, 2)))))
        # All rows of such a batch lie in one of the sets of that many rows.
        sets = math.lgamma(n + 1) - math.lgamma(count + 1) - math.lgamma(n - count + 1)
        # A batch that has every row is not judged, which makes the others that much more likely.
        judged = batch * math.log1p(-1 / max(n, 2)) if batch >= n else 0.0
        return count, math.exp(min(0, max(sets + batch * math.log(count / n) - judged, -500)))

    def _note(self, past: _Past, sample: list[int], ratios: dict[str, list[float]]) -> None:
        rows = set(sample)
        for name, (fits, chance) in self._stakes(past, rows).items() if past.last else ():
            ratios[name].append(fits / chance)
            self._hits[name] += fits
            self._chances[name] += chance
        if not past.in_pass.isdisjoint(rows):
            past.in_pass = set()
        past.last = sample
        past.in_pass |= rows
        past.in_pass = past.in_pass if len(past.in_pass) + len(rows) <= self._n else set()
        self._seen |= rows

    def __call__(self, k: int, state: Mapping[str, Batch]) -> State:
        new, self._moves = self._copies(k, state), self._moves + 1
        samples = {
            run: found for run, log in enumerate(self._copies.logs) if log.uses and (found := self._samples(log))
        }
        if self._pasts is None and samples:
            # Copies that seed themselves alike count once.
            self._pasts = {run: _Past() for run in {str(found): run for run, found in samples.items()}.values()}
        ratios: dict[str, list[float]] = {name: [] for name in PATTERNS}
        for run, past in (self._pasts or {}).items():
            for sample in samples.get(run, ()):
                self.compared += bool(past.last)
                self._note(past, sample, ratios)
        for name in filter(ratios.get, ratios):
            self._bets[name].play(np.array(ratios[name]))
        return new

    def finding(self, problem: str, level: float) -> Finding:
        found = Finding(check="samples", problem=problem, p_value=shared_chance(self._bets.values()))
        shown = [name for name, bet in self._bets.items() if len(self._bets) * bet.chance <= level]
        if not shown:
            return found
        hits, allowed = self._hits[shown[0]], self._chances[shown[0]]
        fault = (
            f"by step {self._moves}, {hits} of {self.compared} steps had {PATTERNS[shown[0]]}, where about "
            f"{math.ceil(allowed)} would by chance"
        )
        suspect = "the independence of the samples: each step needs rows that are drawn afresh"
        return replace(found, fault=fault, step=self._moves, observed=hits, allowed=allowed, suspect=suspect)
