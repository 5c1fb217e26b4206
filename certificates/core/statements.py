"""A statement says that its goals hold wherever its named hypotheses do. Every claim is reduced to statements."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ratecert.certificates.core.atoms import Atoms
from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.core.polynomials import Polynomial, product

if TYPE_CHECKING:
    from ratecert.certificates.core.terms import Term

POSITIVE, NONNEGATIVE, ZERO = ">", ">=", "="


class Ratio(NamedTuple):
    """A ratio is numerator / product of divisors, provided that the guards of these numbers hold."""

    numerator: Polynomial
    divisors: Counter[Polynomial]
    guards: frozenset[int]

    def times(self, other: Ratio) -> Ratio:
        return Ratio(self.numerator * other.numerator, self.divisors + other.divisors, self.guards | other.guards)

    def negative(self) -> Ratio:
        return self._replace(numerator=-self.numerator)

    @property
    def key(self) -> object:
        return self.numerator, frozenset(self.divisors.items())


def whole(polynomial: Polynomial, guards: frozenset[int] = frozenset()) -> Ratio:
    return Ratio(polynomial, Counter(), guards)


class Condition(NamedTuple):
    """A condition says ratio > 0, >= 0 or = 0."""

    ratio: Ratio
    sign: str

    def cleared(self, orientations: Mapping[Polynomial, Polynomial]) -> Polynomial:
        """Return a polynomial of the same sign, given for each divisor a factor that makes it positive."""
        odd = [divisor for divisor, power in self.ratio.divisors.items() if power % 2 and self.sign != ZERO]
        return product([self.ratio.numerator, *(orientations[divisor] for divisor in odd)])


class Guard(NamedTuple):
    """A guard says that a divisor is not zero, or that a radicand is not negative. `node` is where it was met."""

    divides: bool
    ratio: Ratio
    node: Term


class Fact(NamedTuple):
    """A fact says that a form is nonnegative, or zero. The form is built on demand, since a proof cites few."""

    build: Callable[[], Form[Any]]
    equality: bool = False
    # A search tries first the facts that compare samples which lie few calls apart.
    reach: int = 0

    @staticmethod
    def of(form: Form[Any], *, equality: bool = False) -> Fact:
        return Fact(lambda: form, equality)

    @property
    def sign(self) -> str:
        return ZERO if self.equality else NONNEGATIVE


@dataclass(eq=False)
class Statement:
    """For all values of the atoms, and vectors of any dimension, the hypotheses imply the guards and the goals.

    A relation is held as the sign of a ratio of polynomials or, where it is linear in the atoms, of a form.
    A form may use the vectors that `definitions` write out. Its coefficients may be polynomials in PARAMETER, and then
    the statement is made for every value of that from 0 to 1.
    """

    hypotheses: Mapping[str, Condition | Fact]
    goals: Sequence[Condition | Fact]
    definitions: Mapping[str, Vector] = field(default_factory=dict)
    atoms: Atoms = field(default_factory=Atoms)
    guards: list[Guard] = field(default_factory=list)
    # These are the arguments of each atom that has any. An extreme equals one of its own.
    arguments: dict[str, tuple[Ratio, ...]] = field(default_factory=dict)
