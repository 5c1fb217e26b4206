"""Defines a kind, which is a class of single functions or operators given as data: constants, properties and axioms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from ratecert.certificates.axioms.inequalities import Inequality, Sample
from ratecert.certificates.core.forms import Form
from ratecert.certificates.format.rationals import Weights

Limit = Fraction | float
# These constants are common to several kinds.
CONSTANTS = ("mu", "L", "M", "D")


class Axiom(NamedTuple):
    """An axiom says that `form(kind, base, *samples)` is >= 0, or 0 if an `equality`, at `points` distinct samples.

    The base is the sample at the solution or, for a kind with its `own_minimum`, at the term's own minimiser.
    A written proof calls it by its `meaning`.
    """

    form: Callable[..., Form]
    meaning: str
    points: int = 2
    symmetric: bool = False
    equality: bool = False
    # An axiom may hold only where the term is the whole problem, or only at the outputs of a prox.
    alone: bool = False
    landed: bool = False


class Citable(NamedTuple):
    """A paper may cite `name(f, constant)`, and then has these inequalities at its points.

    Each list of `consequences` is keyed by all the names that must be cited for it, and by "least" if the least value
    must have a name. A function gives the list from `c`, which has the constants and `c.least`, and from two samples.
    Samples that also obey `interpolation` are those of a real function.
    """

    name: str
    constant: str
    consequences: Mapping[str, Callable[[Any, Sample, Sample], list[Inequality]]]
    interpolation: Mapping[str, Callable[[Any, Sample, Sample], list[Inequality]]] = {}
    # The constant is positive unless it may vanish.
    may_vanish: bool = False


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    # These words describe the members, with constants in braces.
    words: str
    axioms: Mapping[str, Axiom]
    # For each a in this range, a x^2/2 or the operator a x is a member. Infinity stands for the indicator of a point.
    curvatures: Callable[[Kind], tuple[Limit, Limit]]
    # The spin is the greatest b^2 for which multiplication by a + b i is a member, in the plane.
    spin: Callable[[Kind, Fraction], Limit] = lambda kind, _: inf if kind.operator else 0
    required: tuple[str, ...] = ()
    optional: Weights = field(default_factory=dict)
    citable: Citable | None = None
    operator: bool = False
    # A member has one gradient, or one value as an operator, at each point.
    single_valued: bool = False
    # A member is convex or maximally monotone, so it has a prox.
    monotone: bool = False
    # A member that need not be so may have a prox all the same.
    has_prox: bool = False
    indicator: bool = False
    # The gradient is L-Lipschitz.
    smooth: bool = False
    # Any samples that obey the axioms are those of some member.
    interpolable: bool = False
    # The subclass has the same constants, is interpolable, and lies within the kind.
    subclass: str | None = None
    own_minimum: bool = False
    # A member plus a linear function is a member.
    tilts: bool = True
    # Every member has its curvature in `curvatures`.
    confines: bool = False
    # Members may differ in curvature on the two sides of 0.
    bends: bool = True
    # The gradient is an affine function of the point.
    affine: bool = False
    # Each axiom still holds when all vectors are scaled alike.
    homogeneous: bool = True
    # The minimiser need not be the only one, so a rate is stated for the gap.
    rate_by_gap: bool = False
    # The axioms are a user's, and nothing else is known of the members.
    is_own: bool = False
    # The members are those of this other kind that obey the axioms too.
    within: str | None = None
    # The kind only says how the oracles of a term with other kinds are reached.
    is_access: bool = False
    # Smoothness and distance are measured by a kernel.
    is_relative: bool = False
    values: Weights = field(default_factory=dict)
    mu: Fraction = Fraction(0)
    L: Fraction = Fraction(0)
    M: Fraction = Fraction(0)
    D: Fraction = Fraction(0)

    def given(self, constants: Weights) -> Kind:
        """Return the kind with values for the constants that it takes."""
        own = {
            **self.optional,
            **{name: x for name, x in constants.items() if name in (*self.required, *self.optional)},
        }
        fields: dict[str, Any] = {name: x for name, x in own.items() if name in CONSTANTS and not self.is_own}
        return replace(self, values=own, **fields)

    def require_fit(self) -> None:
        """Refuse constants at which the axioms cannot be used."""

    def admits(self, a: Limit) -> bool:
        lo, hi = self.curvatures(self)
        if self.D:  # The whole space has no diameter.
            return a == hi
        return a in (lo, hi) if self.indicator else lo <= a <= hi
