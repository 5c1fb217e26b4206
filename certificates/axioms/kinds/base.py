"""What a class of single functions or operators must say of itself."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf
from typing import ClassVar, NamedTuple

from ratecert.certificates.core.forms import Form

Limit = Fraction | float


class Rule(NamedTuple):
    """`form(base, *samples)` is nonnegative, or zero if an `equality`, for any `points` distinct samples.

    The base is the sample at the solution or, for a kind with its `own_minimum`, at the term's own minimiser.
    """

    form: Callable[..., Form]
    points: int = 2
    symmetric: bool = False
    equality: bool = False
    # It holds only where the term is the whole problem, or only at the outputs of a prox.
    alone: bool = False
    landed: bool = False


class Kind:
    name: ClassVar[str]
    # The members, with constants in braces.
    words: ClassVar[str]
    required: ClassVar[tuple[str, ...]] = ()
    optional: ClassVar[Mapping[str, Fraction]] = {}
    operator: ClassVar[bool] = False
    oracles: ClassVar[frozenset[str]] = frozenset()
    # The gradient is L-Lipschitz.
    smooth: ClassVar[bool] = False
    # Any samples that obey the rules are those of some member.
    interpolable: ClassVar[bool] = True
    # A kind with the same constants that is interpolable, and all of whose members are members.
    subclass: ClassVar[str | None] = None
    own_minimum: ClassVar[bool] = False
    # A member plus a linear function is a member.
    tilts: ClassVar[bool] = True
    # Every member has its curvature in `curvatures`.
    confines: ClassVar[bool] = True
    # Members may differ in curvature on the two sides of 0.
    bends: ClassVar[bool] = True

    def __init__(self, constants: Mapping[str, Fraction]) -> None:
        own = {name: value for name, value in constants.items() if name in (*self.required, *self.optional)}
        self.constants = {**self.optional, **own}
        self.mu, self.L, self.M = (self.constants.get(name, Fraction(0)) for name in ("mu", "L", "M"))

    def rules(self) -> dict[str, Rule]:
        raise NotImplementedError

    def curvatures(self) -> tuple[Limit, Limit]:
        """The a for which a x^2/2, or the operator a x, is a member. Infinity stands for the indicator of a point."""
        raise NotImplementedError

    def spin(self, a: Fraction) -> Limit:
        """The greatest b^2 for which multiplication by a + b i is a member, in the plane."""
        return inf if self.operator else 0

    def admits(self, a: Limit) -> bool:
        lo, hi = self.curvatures()
        return lo <= a <= hi


GRADIENT, PROX, SUBGRADIENT = frozenset({"grad", "subgradient"}), frozenset({"prox"}), frozenset({"subgradient"})
APPLY = frozenset({"apply"})
