"""Strongly convex functions obey f_j >= f_i + <g_i, d> + (mu/2)|d|^2 with d = x_j - x_i, which interpolates them.

See Taylor, Hendrickx and Glineur (2017).
"""

from math import inf
from typing import Any

from ratecert.certificates.axioms.inequalities import (
    Inequality,
    Sample,
    above_parabola,
    dominated,
    interpolation,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind


def _with_smoothness(c: Any, i: Sample, j: Sample) -> list[Inequality]:
    """State mu <= L, and the sum of the two interpolation inequalities between i and j."""
    d, change = i.point - j.point, i.gradient - j.gradient
    coercive = Inequality((c.L + c.mu) * change.dot(d), c.mu * c.L * d.squared() + change.squared())
    return [Inequality(c.mu, c.L, at_most=True), coercive]


STRONGLY_CONVEX = Kind(
    name="strongly-convex",
    words="closed and strongly convex with constant {mu}",
    axioms={"strongly-convex": Axiom(lambda c, _, i, j: above_parabola(j, i, c.mu).slack(), "strong convexity")},
    curvatures=lambda c: (c.mu, inf),
    required=("mu",),
    citable=Citable(
        "strongly-convex",
        "mu",
        {
            "strongly-convex": lambda c, i, j: [above_parabola(i, j, c.mu)],
            "strongly-convex least": lambda c, i, _: [dominated(i.gradient, i.value - c.least, c.mu)],
            "smooth strongly-convex": _with_smoothness,
        },
        {"smooth strongly-convex": lambda c, i, j: [interpolation(i, j, c.mu, c.L)]},
    ),
    monotone=True,
    interpolable=True,
    confines=True,
)
