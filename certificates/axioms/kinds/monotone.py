"""Maximally monotone operators. Interpolation: Ryu, Taylor, Bergeling and Giselsson (2020)."""

from fractions import Fraction
from math import inf

from ratecert.certificates.axioms.kinds.base import PROX, Kind, Limit, Rule


class Monotone(Kind):
    """<u_i - u_j, x_i - x_j> >= 0."""

    name = "monotone"
    words = "maximally monotone"
    operator = True
    oracles = PROX

    def rules(self) -> dict[str, Rule]:
        return {"monotone": Rule(lambda _, i, j: (i.gradient - j.gradient).dot(i.point - j.point), symmetric=True)}

    def curvatures(self) -> tuple[Limit, Limit]:
        return Fraction(0), inf
