"""Proves or refutes a conjecture whose formulas are all stated, or says why it did neither."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ratecert.certificates.claims.base import Claim
from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.claims.theorems.theorem import CellProof, Theorem
from ratecert.certificates.format.notation import plain
from ratecert.certificates.text.settings import assigned
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.theorems.edges import widest_class
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.points import Region
from ratecert.verify.theorems.proving import Prover
from ratecert.verify.theorems.refuting import Refuter
from ratecert.verify.theorems.regions import Piece, Uncut, filled

EMPTY = "the hypotheses cannot all hold, together with the conditions of the class"
# After so many seconds in the first cell, a proof waits for a wider search for a counterexample.
# It gets a respite once it has found a potential.
PATIENCE, RESPITE = 12, 20


class _Hopeless(Exception):
    """At some point the statement is false, or beyond the inequalities of the class."""


@dataclass(frozen=True)
class Decision:
    """A decision's `claim` has passed the checker as it will be stored. `value` is a sought constant's."""

    conjecture: Conjecture
    claim: Claim | None = None
    reason: str | None = None
    value: Any = None


def unfit(region: Region) -> str | None:
    """Say why the region gives no point to speak of, if so."""
    if not region.pieces:
        return EMPTY
    return "no values were found at which the hypotheses hold" if region.example is None else None


def _place(region: Region, piece: Piece) -> str:
    """Describe a cell by its equations, or else by a point in it."""
    spelt = {name: plain(piece.formula(value)) for name, value in piece.cell.items()}
    if equations := [f"{name} = {text}" for name, text in spelt.items() if name != text and "sqrt" not in text]:
        return f"where {' and '.join(equations)}"
    point = region.point(piece, {}, 4)
    return f"in the cell around {assigned(point)}" if point else "in one cell of the region"


def proved(region: Region, prover: Prover) -> Decision:
    conjecture, proofs = region.conjecture, dict[Piece, CellProof]()
    if reason := unfit(region):
        return Decision(conjecture, reason=reason)
    for piece in (piece for piece in region.pieces if piece.fault):
        return Decision(conjecture, reason=f"{_place(region, piece)}, {piece.fault}; a --given can leave that out")
    for piece in region.pieces:
        if (proof := prover.proof(conjecture, piece, len(proofs), len(region.pieces))) is None:
            sought = "V" if conjecture.is_rate else "potential"
            return Decision(conjecture, reason=f"no {sought} with polynomial weights was found {_place(region, piece)}")
        proofs[piece] = proof
    theorem = Theorem(conjecture, region.example or {}, filled(region.tree, proofs))
    fault = objection(theorem, "what the search proposed")
    return Decision(conjecture, None if fault else theorem, fault)


def refuted(refuter: Refuter, failed: Decision) -> Decision:
    """Follow a failure with a thorough search for a counterexample."""
    if exception := refuter.thoroughly():
        return Decision(failed.conjecture, exception)
    if refuter.doubt is None:
        return failed
    point, shortfall = refuter.doubt
    at = f"at {assigned(point)} " if point else ""
    return Decision(failed.conjecture, reason=f"{at}{shortfall}, yet no member that was tried is a counterexample")


def _primed(conjecture: Conjecture, prover: Prover) -> Prover:
    """Let the prover first find a potential where that is cheap."""
    if not (conjecture.is_rate or conjecture.lyapunov) and (edge := widest_class(conjecture)):
        with suppress(Uncut):
            for piece in Region(edge).pieces[:1]:
                prover.proof(edge, piece, 0, 1)
    return prover


def decided(conjecture: Conjecture, progress: Progress) -> Decision:
    region = Region(conjecture)
    if reason := unfit(region):
        return Decision(conjecture, reason=reason)
    refuter = Refuter(region, Estimates(progress), progress)
    if exception := refuter.quickly():
        return Decision(conjecture, exception)
    decision, due = Decision(conjecture), time.monotonic() + PATIENCE

    def watched(stage: str, done: int, total: int | None) -> None:
        """A proof that is slow to come may be that of a false statement, which would keep the search going."""
        progress(stage, done, total)
        is_overdue = time.monotonic() > due + (RESPITE if prover.has_found else 0)
        if not done and is_overdue and (refuter.nearby or refuter.doubt):
            raise _Hopeless

    prover = Prover(watched)
    with suppress(_Hopeless):
        decision = decision if refuter.doubt else proved(region, _primed(conjecture, prover))
    return decision if decision.claim else refuted(refuter, decision)
