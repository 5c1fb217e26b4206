"""Defines the obligation of a claim whose derivation the checker builds itself."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ratecert.certificates.axioms.laws import laws
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.terms import Term


class Follows(NamedTuple):
    """The core's logic must reach the statement from nothing but these axioms and the laws."""

    axioms: Mapping[str, Term]
    statement: Term
    derivation: Callable[[], Sequent]

    def discharge(self) -> None:
        self.derivation().require({*self.axioms.values(), *laws()}, self.statement)
