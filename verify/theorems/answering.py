"""Answers a question about all parameters: decides a statement, finds its formulas, or finds its best constant."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.claims.theorems.conjectures import Conjecture
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.terms import Term, number
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.theorems.deciding import Decision, decided, refuted, unfit
from ratecert.verify.theorems.estimates import Estimates
from ratecert.verify.theorems.lyapunov import weights_of
from ratecert.verify.theorems.points import Region
from ratecert.verify.theorems.refuting import Refuter
from ratecert.verify.theorems.regions import Uncut

# The best constant is sought to this share of its value.
CLOSENESS = Fraction(1, 50)


def _with_lyapunov(conjecture: Conjecture, formula: Term) -> Conjecture:
    """A rate's V is part of the statement, so it must be read alike in all the widest cells. A bound's is a hint."""
    pieces, is_rate = Region(conjecture).pieces, conjecture.is_rate
    widest = [piece for piece in pieces if len(piece.variables) == len(pieces[0].variables)] if is_rate else pieces[:1]
    fault = next((piece.fault for piece in widest if piece.fault), None)
    if fault and is_rate:
        raise Rejected(f"V cannot be read in a cell where {fault}")
    if fault or not widest:
        return conjecture
    weights, *others = (weights_of(formula, conjecture.family, piece, is_rate=is_rate) for piece in widest)
    if any(each != weights for each in others):
        raise Rejected("the weights of V are not one formula over the whole region; a --given can pick one part of it")
    return replace(conjecture, lyapunov=weights)


@dataclass(frozen=True)
class Inquiry:
    """An inquiry may have a user's formula for V, and a `constant` that is to be greatest (1) or least (-1)."""

    conjecture: Conjecture
    lyapunov: Term | None = None
    constant: str | None = None
    direction: int = 0

    def at(self, value: Fraction | None = None) -> Conjecture:
        """Return the conjecture with that value for the constant."""
        known = {} if self.constant is None or value is None else {self.constant: number(value)}
        conjecture, family = self.conjecture, self.conjecture.family
        parameters = {name: formula.replaced(known) for name, formula in family.parameters.items()}
        family = replace(family, parameters=parameters, given=[each.replaced(known) for each in family.given])
        formulas = {name: formula.replaced(known) for name, formula in conjecture.formulas.items()}
        conjecture = replace(conjecture, family=family, formulas=formulas)
        return conjecture if self.lyapunov is None else _with_lyapunov(conjecture, self.lyapunov.replaced(known))


def _best_constant(inquiry: Inquiry, progress: Progress, keep: Callable[[Decision], None]) -> Decision:
    from ratecert.verify.theorems.constants import ConstantSearch

    search = ConstantSearch(inquiry.at, inquiry.direction, Estimates(progress), progress, keep)
    found = search.best(search.limit(), CLOSENESS)
    return Decision(inquiry.conjecture, reason=found) if isinstance(found, str) else found


def _found(conjecture: Conjecture, progress: Progress, keep: Callable[[Decision], None]) -> Decision:
    from ratecert.verify.theorems.guessing import Guesser

    if reason := unfit(region := Region(conjecture)):
        return Decision(conjecture, reason=reason)
    guesser = Guesser(progress, keep, Estimates(progress))
    can_fail = conjecture.is_rate or "bound" in conjecture.formulas
    refuter = Refuter(region, guesser.estimates, progress)
    if can_fail and (exception := refuter.quickly()):
        return Decision(conjecture, exception)
    found = guesser.completed(conjecture)
    return found if found.claim or not can_fail else refuted(refuter, replace(found, conjecture=conjecture))


def answered(inquiry: Inquiry, progress: Progress, keep: Callable[[Decision], None]) -> Decision:
    """`keep` is given each proof as it is found, in case the time runs out before a better one."""
    try:
        if inquiry.constant is not None:
            return _best_constant(inquiry, progress, keep)
        conjecture = inquiry.at()
        return decided(conjecture, progress) if len(conjecture.formulas) == 2 else _found(conjecture, progress, keep)
    except (Uncut, Rejected) as fault:
        return Decision(inquiry.conjecture, reason=str(fault))
