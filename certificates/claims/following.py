"""Defines the obligation of a claim whose derivation the checker builds itself."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ratecert.certificates.axioms.laws import laws
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.terms import Term


class Follows(NamedTuple):
    """The core's logic must reach each statement from nothing but these axioms and the laws."""

    axioms: Mapping[str, Term]
    statements: Sequence[Term]
    derivation: Callable[[], Sequence[Sequent]]

    def discharge(self) -> None:
        for line, statement in zip(self.derivation(), self.statements, strict=True):
            line.require({*self.axioms.values(), *laws()}, statement)
