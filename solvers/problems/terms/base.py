"""Defines what a run needs from one term of a sum."""

from fractions import Fraction
from typing import Any

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array


class Term:
    """A term takes points of shape (dimension, runs). Unless it is a witness, it is convex or monotone."""

    # These say what is known of the term.
    operator = indicator = quadratic = False
    mu = pl = Fraction(0)
    L: Fraction | None = None
    M: Fraction | None = None
    # A set may have a diameter, and a term that is taken at K x has a bound on the norm of K.
    D: Fraction | None = None
    norm: Fraction | None = None
    # This is the term's gradient at the solution, as a column.
    slope: Array
    # The parts of the gradient that do not shrink with the offset from the solution are this large.
    steepness = 0.0
    # This is the term's value at the solution.
    level = 0.0

    def gradient(self, x: Array) -> Array:
        raise InputError("the method needs a gradient of a term that has none in this problem")

    def prox(self, v: Array, step: float) -> Array:
        raise InputError("the method needs the prox of a term that has none in closed form in this problem")

    def project(self, v: Array) -> Array:
        return self.prox(v, 1.0)

    def lmo(self, g: Array) -> Array:
        raise InputError("the method minimises a linear function over a set, which this problem cannot do")

    def line_search(self, x: Array, direction: Array) -> Array:
        raise InputError("the method needs an exact line search, which only a quadratic problem has in closed form")

    def map(self, x: Array) -> Array:
        """Return the point at which the term is taken."""
        return x

    def mirror(self, x: Array, shift: Array) -> Array:
        """Take a mirror step. Unless a term says otherwise, its kernel is |x|^2/2."""
        return x - shift

    def divergence(self, x: Array, solution: Array) -> Array | None:
        """Return the kernel's divergence of the solution from x, or None for the usual kernel."""
        return None

    def along_coordinates(self) -> Fraction | None:
        """Bound the curvature along any one coordinate."""
        return self.L

    def excess(self, x: Array) -> Array:
        """Return each run's height above the tangent at the solution."""
        raise InputError("the measure needs the value of an operator, which has none")

    def value(self, x: Array, solution: Array, xp: Any) -> Array:
        return self.level + xp.sum(self.slope * (x - solution), axis=0) + self.excess(x)

    def constants(self, kind: str) -> Weights | None:
        """Return the constants with which the term is known to be of that kind, or None if it is not."""
        smooth = {} if self.L is None else {"L": self.L}
        strong = {"mu": self.mu, **smooth} if self.mu else None
        both = strong if smooth else None
        of_operators: dict[str, Weights | None] = {
            "monotone": smooth,
            "strongly-monotone": strong,
            "lipschitz": smooth or None,
        }
        of_functions = {
            "convex": smooth,
            "strongly-convex": strong,
            **dict.fromkeys(["smooth", "smooth-convex", "cocoercive"], smooth or None),
            "smooth-strongly-convex": both,
            "pl": {"mu": self.pl, **smooth} if self.pl and smooth else None,
            "quadratic": {"mu": self.mu, **smooth} if self.quadratic else None,
            "lipschitz-convex": {"M": self.M} if self.M else None,
            "indicator": {} if self.indicator else None,
            "bounded-indicator": {"D": self.D} if self.D else None,
            "weakly-convex": smooth,
            **dict.fromkeys(["smooth-weakly-convex", "quadratically-bounded"], smooth or None),
            "relatively-smooth": {"mu": self.mu, **smooth} if smooth else None,
        }
        if kind == "blockwise" and (along := self.along_coordinates()):
            return {"blocks": Fraction(self.slope.shape[0]), "L_block": along}
        of_operators["inexact"] = {}
        return (of_operators if self.operator else of_operators | of_functions).get(kind)
