"""A guarantee is an exact bound that a checked claim puts on a run. Its `shape` selects the monitor."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar

from ratecert.certificates.format.rationals import Weights

if TYPE_CHECKING:
    from ratecert.certificates.axioms.nested.setting import Nesting
    from ratecert.certificates.axioms.nested.theorem import Descent
    from ratecert.certificates.axioms.quantities import Measure


@dataclass(frozen=True)
class Guarantee:
    """A guarantee's V is a weighted sum of the class's terms, which look so many steps ahead, or a theorem's own."""

    shape: ClassVar[str]
    lyapunov: Weights | None = field(default=None, kw_only=True)
    lookahead: int = field(default=1, kw_only=True)


@dataclass(frozen=True)
class Geometric(Guarantee):
    """Each `period` steps multiply E V - floor by at most the rate, and between them E V does not rise."""

    shape = "geometric"
    rate: Fraction
    floor: Fraction = Fraction(0)
    period: int = 1


@dataclass(frozen=True)
class Harmonic(Guarantee):
    """Step k gives E V' <= (1 - speed/T) V + (speed - 1) nu/T^2, where T = k + gamma."""

    shape = "harmonic"
    gamma: Fraction
    speed: Fraction
    nu: Fraction


@dataclass(frozen=True)
class OverHorizon(Guarantee):
    """From rest, the measure is at most bound x the initial quantity + floor."""

    shape = "horizon"
    measure: Measure
    bound: Fraction
    floor: Fraction


@dataclass(frozen=True)
class Descending(Guarantee):
    """Each step lowers E V by the squared gradient, less a floor."""

    shape = "descent"
    nesting: Nesting
    descent: Descent
