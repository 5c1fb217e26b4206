"""Maximally monotone operators obey <g_i - g_j, x_i - x_j> >= 0, which interpolates them.

See Ryu, Taylor, Bergeling and Giselsson (2020).
"""

from fractions import Fraction
from math import inf

from ratecert.certificates.axioms.inequalities import (
    monotone,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

MONOTONE = Kind(
    name="monotone",
    words="maximally monotone",
    axioms={"monotone": Axiom(lambda _c, _, i, j: monotone(i, j, 0).slack(), "monotonicity", symmetric=True)},
    curvatures=lambda _: (Fraction(0), inf),
    operator=True,
    monotone=True,
    interpolable=True,
    confines=True,
)
