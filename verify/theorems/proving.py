"""Proves a conjecture cell by cell. A potential that serves in one cell is tried first in the others."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from ratecert.certificates.claims.contraction import MAX_LOOKAHEAD
from ratecert.certificates.claims.theorems.bounds import CONSTANT
from ratecert.certificates.claims.theorems.conjectures import Conjecture, Demand, Potential
from ratecert.certificates.claims.theorems.geometric import has_powers
from ratecert.certificates.claims.theorems.theorem import CellProof
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ZERO, Form
from ratecert.certificates.core.identities import Identity, require_signs
from ratecert.certificates.core.quotients import Number, variables_in
from ratecert.certificates.core.regions import variable_of
from ratecert.certificates.core.terms import Term, number
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import lookaheads
from ratecert.verify.sdp.orthant.identities import PotentialSearch, identity_for
from ratecert.verify.sdp.orthant.program import TooLarge
from ratecert.verify.sdp.orthant.search import Guide
from ratecert.verify.theorems.regions import Piece

# A potential's weights are polynomials in k of up to this degree.
MAX_DEGREE = 4
# So many of the roundings of a potential count as rough, and get so few programs for each identity.
ROUGH, FEW_ATTEMPTS = 2, 3
REMEMBERED = 8
_FAULTS = (Rejected, InputError, TooLarge)


class Way(NamedTuple):
    """A way to seek a potential has its degree in k, its lookahead, and its degree in N.

    With no degree it is (V - floor)/bound, with k for N in those, which suits steps that fall.
    """

    degree: int | None
    lookahead: int
    in_horizon: int = 0


_WAYS = [Way(*way) for way in ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (3, 2), (4, 1), (4, 2))]
_WITH_N = [Way(1, 1, 1), Way(1, 1, 2), Way(2, 1, 1), Way(1, 2, 2), Way(2, 2, 1), Way(2, 1, 2)]


class Candidate(NamedTuple):
    potential: Potential
    way: Way | None = None
    is_rough: bool = False


def _shows(identity: Identity, goal: Form[Any], demand: Demand) -> bool:
    if variables_in([identity.scale, *identity.weights.values()]) <= variables_in(
        [*goal.values.values(), *goal.products.values()]
    ):
        with suppress(Rejected):
            identity.require(goal, demand.facts)
            return True
    return False


class _InPiece:
    def __init__(self, conjecture: Conjecture, piece: Piece, guide: Guide) -> None:
        self._conjecture, self._piece, self._guide = conjecture, piece, guide
        self._demands: dict[tuple[int, object], dict[str, Demand]] = {}

    def _demanded(self, potential: Potential) -> dict[str, Demand]:
        if (key := (potential.lookahead, potential.share)) not in self._demands:
            self._demands[key] = self._conjecture.demands(self._piece.cell, potential)
        return self._demands[key]

    def identities(self, potential: Potential, known: list[Identity], *, is_rough: bool) -> dict[str, Identity] | None:
        """A rough rounding may have left the potential too little room, and a finer one is then the cheaper cure."""
        identities, demands = {}, self._demanded(potential)
        guide = replace(self._guide, attempts=FEW_ATTEMPTS) if is_rough else self._guide
        goals = {name: self._conjecture.goal(demand, self._piece.cell, potential) for name, demand in demands.items()}
        for name in sorted(goals, key=lambda name: len(demands[name].facts)):
            with suppress(Rejected):
                require_signs(goals[name])
                continue
            # What is free of k or of N comes up again, in another step or another cell.
            found = next((each for each in known if _shows(each, goals[name], demands[name])), None)
            if found is None:
                if (found := identity_for(name, goals[name], demands[name].facts, guide)) is None:
                    return None
                known[:] = [found, *known[:REMEMBERED]]
            identities[name] = found
        return identities

    def _spelt(self, weights: Mapping[str, Number], lookahead: int) -> Potential:
        return Potential({name: self._piece.formula(x) for name, x in weights.items() if x}, lookahead)

    @cached_property
    def metric(self) -> Potential:
        """Return the terms that a rate's metric is made of, which is the plainest V."""
        demand = self._demanded(Potential({}))["domination"]
        ((_, terms),), metric = demand.parts, -demand.rest
        whole = {*metric.values.items(), *metric.products.items()}
        within = {
            f: name for name, f in terms.items() if f != ZERO and {*f.values.items(), *f.products.items()} <= whole
        }
        return Potential(dict.fromkeys(within.values(), number(1)))

    def stated(self, weights: Mapping[str, Term]) -> Iterator[Potential]:
        """Yield the user's V with the share of the metric that it bounds: 1, or else one that is sought."""
        for lookahead in range(1, MAX_LOOKAHEAD + 1):
            demand = self._demanded(potential := Potential(weights, lookahead))["domination"]
            if weights.keys() <= demand.parts[0][1].keys():
                yield potential
                whole = self._conjecture.goal(demand, self._piece.cell, potential) - demand.rest
                search = PotentialSearch(
                    {"share": Demand([(None, {"V": whole})], demand.rest, demand.facts)}, partial(self._basis, 0)
                )
                is_bounded = identity_for("domination", whole + demand.rest, demand.facts, self._guide)
                for found in () if is_bounded else search.potentials({}, self._guide):
                    yield potential._replace(share=self._piece.formula(1 / found["V"]))
                return

    def ways(self) -> list[Way]:
        if self._conjecture.is_rate:
            return [Way(0, lookahead) for lookahead in lookaheads(self._conjecture.family.at(self._piece.cell))]
        family, ways = self._conjecture.family, _WAYS if self._guide.is_brief else [*_WAYS, *_WITH_N]
        if "N" in family.symbols:
            ways = [*_WITH_N, *_WAYS]
        if has_powers(self._conjecture.formulas["bound"]):
            return [Way(0, 1), Way(0, 2), *ways[:4]]
        steps_fall = any("k" in formula.symbols for formula in family.parameters.values())
        return [Way(None, 1), *ways] if steps_fall else [*ways[:4], Way(None, 1), *ways[4:]]

    def _basis(self, degree: int | None, term: str, k: Number) -> list[Number]:
        if degree is not None:
            return [Fraction(1), *(k**power for power in range(1, degree + 1))]
        bound, floor = (self._conjecture.value(name, {**self._piece.cell, "N": k}) for name in ("first", "floor"))
        if not bound:
            raise Rejected("the bound is 0")
        return [floor / bound if term == CONSTANT else 1 / bound]

    def sought(self, way: Way) -> Iterator[Candidate]:
        demands = self._demanded(Potential({}, way.lookahead))
        needed = {name: each for name, each in demands.items() if each.parts and name != "first step"}
        always = {} if self._conjecture.is_rate else {"k": 0, variable_of("N"): way.in_horizon}
        roundings = list(PotentialSearch(needed, partial(self._basis, way.degree)).potentials(always, self._guide))
        for weights in roundings:
            # A V that is no larger than it need be gives the better bound.
            if self._conjecture.is_rate and (own := weights.get(next(iter(self.metric.weights), ""))):
                with suppress(Rejected):
                    yield Candidate(self._spelt({n: x / own for n, x in weights.items()}, way.lookahead), way, True)
            is_rough = weights in roundings[:ROUGH] and weights != roundings[-1]
            yield Candidate(self._spelt(weights, way.lookahead), way, is_rough)


class Prover:
    """A prover remembers the potentials that have worked. A brief one then seeks new ones only in the same way."""

    def __init__(self, progress: Progress, *, is_brief: bool = False) -> None:
        self._done, self.guide = (0, 1), Guide(lambda: progress("proving it cell by cell", *self._done), is_brief)
        self._potentials: list[Potential] = []
        self._identities: list[Identity] = []
        self._way: Way | None = None
        self.has_found = False

    def _candidates(self, conjecture: Conjecture, here: _InPiece) -> Iterator[Candidate]:
        known, stated = list(self._potentials), conjecture.lyapunov
        if conjecture.is_rate and stated is not None:
            yield from map(Candidate, chain(known, here.stated(stated)))
            return
        known += [] if stated is None else [Potential(stated)]
        yield from map(Candidate, [*known, *([here.metric] if conjecture.is_rate else [])])
        for way in [self._way] if self._way and self.guide.is_brief and not self._done[0] else here.ways():
            with suppress(*_FAULTS):
                yield from here.sought(way)

    def proof(self, conjecture: Conjecture, piece: Piece, done: int, count: int) -> CellProof | None:
        self._done, tried, here = (done, count), list[tuple[Potential, bool]](), _InPiece(conjecture, piece, self.guide)
        with suppress(*_FAULTS):
            for potential, way, is_rough in self._candidates(conjecture, here):
                if (potential, is_rough) in tried or (potential, False) in tried:
                    continue
                tried.append((potential, is_rough))
                self.has_found |= way is not None
                with suppress(*_FAULTS):
                    if (identities := here.identities(potential, self._identities, is_rough=is_rough)) is not None:
                        # The first cell is the widest, so its potential is the one that the others try first.
                        kept = self._potentials if done else []
                        self._potentials = kept if potential in kept else [*kept, potential]
                        self._way = self._way if done else way or self._way
                        return CellProof(potential, identities)
        return None
