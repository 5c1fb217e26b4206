"""Strongly monotone operators obey <g_i - g_j, x_i - x_j> >= mu |x_i - x_j|^2, which interpolates them.

See Ryu, Taylor, Bergeling and Giselsson (2020).
"""

from math import inf

from ratecert.certificates.axioms.inequalities import (
    monotone,
)
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

STRONGLY_MONOTONE = Kind(
    name="strongly-monotone",
    words="maximally monotone, and strongly so with constant {mu}",
    axioms={
        "strongly-monotone": Axiom(
            lambda c, _, i, j: monotone(i, j, c.mu).slack(), "strong monotonicity", symmetric=True
        )
    },
    curvatures=lambda c: (c.mu, inf),
    required=("mu",),
    operator=True,
    monotone=True,
    interpolable=True,
    confines=True,
)
