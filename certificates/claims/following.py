"""Defines the obligation of a claim whose derivation the checker builds itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ratecert.certificates.axioms.laws import laws
from ratecert.certificates.core.errors import ROOM
from ratecert.certificates.core.logic import Sequent
from ratecert.certificates.core.terms import Term


@contextmanager
def long_numbers() -> Iterator[None]:
    """Let the core work with 100,000 digits. A derivation multiplies numbers of which a file may give 2000."""
    token = ROOM.set(100)
    try:
        yield
    finally:
        ROOM.reset(token)


class Follows(NamedTuple):
    """The core's logic must reach each statement from nothing but these axioms and the laws."""

    axioms: Mapping[str, Term]
    statements: Sequence[Term]
    derivation: Callable[[], Sequence[Sequent]]

    @long_numbers()
    def discharge(self) -> None:
        for line, statement in zip(self.derivation(), self.statements, strict=True):
            line.require({*self.axioms.values(), *laws()}, statement)
