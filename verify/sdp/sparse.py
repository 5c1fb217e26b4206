"""Finds few inequalities and short weights for goals that hold, by leaving some out while an interior is left."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from ratecert.certificates.claims.contraction import Requirement
from ratecert.certificates.core.forms import ONE, ZERO
from ratecert.certificates.format.rationals import Weights, rounded
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.sdp.backends import BREAKDOWNS, Solver
from ratecert.verify.sdp.centres import Path
from ratecert.verify.sdp.faces import find_on_face
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.pruning import form_symbols
from ratecert.verify.sdp.refine import Local, find_interior

Answer = TypeVar("Answer")
# A part names a requirement and one of its facts, or holds TERM and a term of V.
Part = tuple[str, str]
TERM, SLACK = "", "slack"
FEW = 60
DIGITS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 34, 44)
# Work is counted, not timed, so that the same file always gets the same proof. A solve costs about its matrix's size.
WORK, WORK_PER_SOLVE = 600_000, 2500


class Thinning:
    """A thinning drops parts of requirements whose `fixed` terms, with the rate folded in, must reach `least`."""

    def __init__(
        self, owed: Mapping[str, Requirement], curvatures: Weights, unit: Fraction, progress: Progress
    ) -> None:
        """`unit` tells how thin the feasible set may be."""
        self._owed, self._curvatures, self._unit, self._progress = owed, curvatures, unit, progress
        self._solver, self._work, self._find = Solver(), 0, find_interior

    def _pencil(self, kept: frozenset[Part]) -> Pencil:
        owed = {}
        for name, whole in self._owed.items():
            fixed = {term: form for term, form in whole.fixed.items() if (TERM, term) in kept}
            facts = {fact: form for fact, form in whole.facts.items() if (name, fact) in kept}
            # A constant that is left over is a square too.
            facts |= {SLACK: ONE} if "1" in whole.least.values else {}
            owed[name] = replace(whole, fixed=fixed, with_rate=dict.fromkeys(fixed, ZERO), facts=facts)
        return Pencil(owed, self._curvatures, {})

    def _interior(self, kept: frozenset[Part]) -> Local | None:
        self._progress("simplifying the proof", min(self._work, WORK), WORK)
        self._work += WORK_PER_SOLVE
        try:
            with np.errstate(all="ignore"):
                pencil = self._pencil(kept)
                self._work += len(pencil.sizes) * sum(block.constant.nrows() for block in pencil.blocks)
                local = self._find(pencil, Fraction(0), self._unit, self._solver)
        except BREAKDOWNS:  # What is left may be no problem at all.
            return None
        return local

    def _groups(self) -> Iterator[frozenset[Part]]:
        """Yield the parts that mention each symbol. Left out one at a time, they would leave no interior."""
        for name, owed in self._owed.items():
            uses = {(name, fact): form_symbols(form) for fact, form in owed.facts.items()}
            uses |= {(TERM, term): form_symbols(form) for term, form in owed.fixed.items()}
            for symbol in sorted(set().union(*uses.values()) - form_symbols(owed.least) - {"1"}, reverse=True):
                yield frozenset(part for part, symbols in uses.items() if symbol in symbols)

    def _thinned(self, importance: Mapping[Part, Fraction]) -> Iterator[Local]:
        """Yield pencils with an interior point, each with fewer parts than the one before."""
        terms = [(TERM, term) for term in next(iter(self._owed.values())).fixed]
        facts = [(name, fact) for name, owed in self._owed.items() for fact in owed.facts]
        kept = frozenset([*terms, *facts])
        if not (found := self._interior(kept)):  # The goal may be tight, and then each proof lies on a face.
            self._find = find_on_face
            found = self._interior(kept)
        if not found:
            return
        yield found
        facts.sort(key=lambda part: importance.get(part, 0))
        # With V given, few symbols can go, and it takes a solve to try each.
        groups = [list(group) for group in self._groups()] if terms or len(facts) <= FEW else []
        for index, parts in enumerate([*groups, facts, terms[::-1]]):
            stack = [parts]
            while stack and self._work < WORK:
                if not (trial := [part for part in stack.pop() if part in kept]):
                    continue
                if found := self._interior(kept.difference(trial)):
                    kept = kept.difference(trial)
                    yield found
                elif index >= len(groups) and len(trial) > 1:
                    stack += [trial[len(trial) // 2 :], trial[: len(trial) // 2]]

    def search(
        self, importance: Mapping[Part, Fraction], accept: Callable[[Weights, dict[str, Weights]], Answer | None]
    ) -> Answer | None:
        """Return what `accept` makes of the shortest V and multipliers it takes, on the fewest parts that have any."""
        for local in list(self._thinned(importance))[:-4:-1]:
            try:
                centre = Path(local).centre_at(Fraction(0))
            except BREAKDOWNS:
                centre = None
            point = local.exact(centre.y if centre else local.y)
            lyapunov = local.pencil.proof(point, Fraction(0))[0].lyapunov
            # The centre keeps V well above the metric, but a V that begins with 1 reads best.
            scales = [max(lyapunov.values()) * point[-1]] if lyapunov and max(lyapunov.values()) > 1 else []
            for digits in DIGITS:
                for scale in (*scales, point[-1]):
                    short = [rounded(entry / scale, digits) for entry in point[:-1]] + [Fraction(1)]
                    contraction, weights = local.pencil.proof(short, Fraction(0))
                    real = {name: {f: x for f, x in found.items() if f != SLACK} for name, found in weights.items()}
                    if (answer := accept(contraction.lyapunov, dict(real))) is not None:
                        return answer
        return None
