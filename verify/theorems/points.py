"""Picks exact points of a conjecture's region. They steer searches and may refute, but never prove."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import product
from random import Random

from ratecert.certificates.claims.theorems.conjectures import Conjecture, Potential, exactly
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.quotients import substituted
from ratecert.certificates.core.regions import ROOT, Cell, variable_of
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.witnesses.surds import nearly
from ratecert.verify.theorems.regions import Cutter, Piece, pieces_of
from ratecert.verify.theorems.spelling import spelt

HORIZON = variable_of("N")
# Each variable is moved by these factors and their reciprocals: a little, or far towards the edges.
NEAR, FAR = (Fraction(9),), (Fraction(3), Fraction(99), Fraction(9999), Fraction(10**9))
MAX_CORNERS = 16


class Region:
    def __init__(self, conjecture: Conjecture) -> None:
        self.conjecture = conjecture
        self.tree = Cutter(conjecture, self._require).tree()
        self.pieces = sorted(pieces_of(self.tree), key=lambda piece: -len(piece.variables))

    def _require(self, cell: Cell) -> None:
        conjecture = self.conjecture
        conjecture.family.at(cell)
        for name in conjecture.evaluable:
            conjecture.value(name, cell)
        if not conjecture.is_rate and conjecture.formulas.keys() == {"bound", "floor"}:
            conjecture.demands(cell, Potential({}))

    def point(self, piece: Piece, moved: Mapping[str, Fraction], horizon: int | None = None) -> Weights | None:
        """Return the point at which the other variables are 1, with that N if the piece leaves it open."""
        values = dict.fromkeys(piece.variables, Fraction(1)) | dict(moved)

        def placed() -> Weights:
            return {name: substituted(piece.cell[name], values) for name in self.conjecture.names}

        with suppress(Rejected, InputError):
            fixed = {"N": Fraction(horizon)} if horizon and HORIZON in values else {}
            if fixed:
                values[HORIZON] = nearly(exactly(spelt(piece.inverses[HORIZON]), {**placed(), **fixed}))
                if values[HORIZON] <= 0:
                    return None
            self.conjecture.require_met(point := {**placed(), **fixed})
            return point
        return None

    def moves(
        self, piece: Piece, factors: Sequence[Fraction], *, corners: bool = False
    ) -> Iterator[dict[str, Fraction]]:
        """Yield no move, each variable's own, and if asked those of all at once."""
        variables = [name for name in piece.variables if name != HORIZON and not name.startswith(ROOT)]
        yield {}
        for factor in factors:
            yield from ({name: value} for name in variables for value in (1 / factor, factor))
            ends = list(product((1 / factor, factor), repeat=len(variables))) if corners and variables[1:] else []
            for end in Random(0).sample(ends, min(len(ends), MAX_CORNERS)):
                yield dict(zip(variables, end, strict=True))

    def points(
        self, factors: Sequence[Fraction], horizons: Sequence[int] = (4,), *, corners: bool = False
    ) -> Iterator[Weights]:
        seen = set()
        for piece in self.pieces:
            for moved in self.moves(piece, factors, corners=corners):
                for horizon in horizons if HORIZON in piece.variables else (None,):
                    point = self.point(piece, moved, horizon)
                    if point is not None and (key := tuple(point.items())) not in seen:
                        seen.add(key)
                        yield point

    @cached_property
    def example(self) -> Weights | None:
        return next(self.points(FAR, (4, 2, 9, 16, 100, 10**4, 10**6), corners=True), None)
