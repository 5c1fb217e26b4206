"""Proves a conjecture cell by cell. A potential that serves in one cell is tried first in the others."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ratecert.certificates.claims.contraction import MAX_LOOKAHEAD
from ratecert.certificates.claims.theorems.conjectures import Conjecture, Demand, Potential
from ratecert.certificates.claims.theorems.theorem import CellProof
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ZERO
from ratecert.certificates.core.identities import Identity, require_signs
from ratecert.certificates.core.quotients import Number
from ratecert.certificates.core.regions import variable_of
from ratecert.certificates.core.terms import number
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import lookaheads
from ratecert.verify.sdp.orthant.identities import PotentialSearch, identity_for
from ratecert.verify.sdp.orthant.program import TooLarge
from ratecert.verify.theorems.regions import Piece

# A potential's weights are polynomials in k of up to this degree.
MAX_DEGREE = 4
_FAULTS = (Rejected, InputError, TooLarge)


class _InPiece:
    def __init__(self, prover: "Prover", conjecture: Conjecture, piece: Piece) -> None:
        self._prover, self._conjecture, self._piece = prover, conjecture, piece
        self._demands: dict[tuple[int, object], dict[str, Demand]] = {}

    def _demanded(self, potential: Potential) -> dict[str, Demand]:
        if (key := (potential.lookahead, potential.share)) not in self._demands:
            self._demands[key] = self._conjecture.demands(self._piece.cell, potential)
        return self._demands[key]

    def identities(self, potential: Potential) -> dict[str, Identity] | None:
        identities, demands, likely = {}, self._demanded(potential), self._prover.likely
        goals = {name: self._conjecture.goal(demand, self._piece.cell, potential) for name, demand in demands.items()}
        for name in sorted(goals, key=lambda name: len(demands[name].facts)):
            with suppress(Rejected):
                require_signs(goals[name])
                continue
            found = identity_for(goals[name], demands[name].facts, likely.get(name, ()), self._prover.report)
            if found is None:
                return None
            identities[name] = found
        for name, identity in identities.items():
            likely.setdefault(name, set(identity.weights))
        return identities

    def _spelt(self, weights: Mapping[str, Number], lookahead: int) -> Potential:
        return Potential({name: self._piece.formula(x) for name, x in weights.items() if x}, lookahead)

    def _metric(self) -> Potential:
        """Return the terms that the metric is made of, which is the plainest V."""
        demand = self._demanded(Potential({}))["domination"]
        ((_, terms),), metric = demand.parts, -demand.rest
        whole = {**metric.values, **metric.products}.items()
        within = {f: name for name, f in terms.items() if f != ZERO and {**f.values, **f.products}.items() <= whole}
        return Potential(dict.fromkeys(within.values(), number(1)))

    def _stated(self, weights: Any) -> Iterator[Potential]:
        """Yield the user's V with the share of the metric that it bounds: 1, or else one that is sought."""
        for lookahead in range(1, MAX_LOOKAHEAD + 1):
            demand = self._demanded(potential := Potential(weights, lookahead))["domination"]
            if weights.keys() <= demand.parts[0][1].keys():
                yield potential
                whole = self._conjecture.goal(demand, self._piece.cell, potential) - demand.rest
                search = PotentialSearch({"": Demand([(None, {"V": whole})], demand.rest, demand.facts)}, 0)
                for found in search.potentials(0, (), self._prover.report):
                    yield potential._replace(share=self._piece.formula(1 / found["V"]))
                return

    def sought(self) -> Iterator[Potential]:
        conjecture, prover = self._conjecture, self._prover
        if (stated := getattr(conjecture, "lyapunov", None)) is not None:
            yield from self._stated(stated)
            return
        if conjecture.is_rate and not prover.potentials:
            yield (metric := self._metric())
        ways = [(degree, ahead) for degree in range(1, MAX_DEGREE + 1) for ahead in (1, 2)]
        if conjecture.is_rate:
            metric, ways = self._metric(), [(0, ahead) for ahead in lookaheads(conjecture.family.at(self._piece.cell))]
        searches: dict[int, PotentialSearch] = {}
        for degree, lookahead in (
            way for way in ways if not prover.is_settled or way in prover.ways or not prover.ways
        ):
            if lookahead not in searches:
                demands = self._demanded(Potential({}, lookahead))
                needed = {name: each for name, each in demands.items() if each.parts and name != "first step"}
                searches[lookahead] = PotentialSearch(needed, ways[-1][0])
            for weights in searches[lookahead].potentials(degree, ("k", variable_of("N")), prover.report):
                prover.ways.add((degree, lookahead))
                # A V that is no larger than it need be gives the better bound.
                if conjecture.is_rate and len(metric.weights) == 1 and (own := weights.get(*metric.weights)):
                    with suppress(Rejected):
                        yield self._spelt({name: x / own for name, x in weights.items()}, lookahead)
                yield self._spelt(weights, lookahead)
        if conjecture.is_rate:
            yield metric


class Prover:
    """A prover remembers what has worked: potentials, the degree and lookahead that gave them, and inequalities."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done, self.is_settled = progress, (0, 1), False
        self.potentials: list[Potential] = []
        self.ways: set[tuple[int, int]] = set()
        self.likely: dict[str, set[str]] = {}

    def report(self) -> None:
        self._progress("proving it cell by cell", *self._done)

    def settle(self) -> None:
        """From now on, seek only potentials like those that were found."""
        self.is_settled = True

    def proof(self, conjecture: Conjecture, piece: Piece, done: int, count: int) -> CellProof | None:
        self._done, tried, here = (done, count), list[Potential](), _InPiece(self, conjecture, piece)
        with suppress(*_FAULTS):
            for potentials in list(self.potentials), here.sought():
                for potential in (each for each in potentials if each not in tried):
                    tried.append(potential)
                    with suppress(*_FAULTS):
                        if (identities := here.identities(potential)) is not None:
                            self.potentials = (
                                [potential, *(each for each in self.potentials if each != potential)][:3]
                                if not done
                                else [*self.potentials, *[potential] * (potential not in self.potentials)]
                            )
                            return CellProof(potential, identities)
        return None
