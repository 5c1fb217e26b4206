"""Operators that are cocoercive with constant 1/L. Interpolation: Ryu, Taylor, Bergeling and Giselsson (2020)."""

from fractions import Fraction

from ratecert.certificates.axioms.classes.curvature import Sample
from ratecert.certificates.axioms.kinds.base import APPLY, PROX, Kind, Limit, Rule
from ratecert.certificates.core.forms import Form


class Cocoercive(Kind):
    """<u_i - u_j, x_i - x_j> >= |u_i - u_j|^2/L."""

    name = "cocoercive"
    words = "cocoercive with the reciprocal of {L} as its constant"
    required = ("L",)
    operator = True
    oracles = APPLY | PROX

    def pair(self, _: Sample, i: Sample, j: Sample) -> Form:
        change = i.gradient - j.gradient
        return change.dot(i.point - j.point - change / self.L)

    def rules(self) -> dict[str, Rule]:
        return {"cocoercive": Rule(self.pair, symmetric=True)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return Fraction(0), self.L

    def spin(self, a: Fraction) -> Limit:
        return a * (self.L - a)
