"""Convex functions with quadratic growth also obey f_i - f* >= (mu/2)|x_i - x*|^2, for their one minimiser x*.

That is necessary, but not sufficient. See Necoara, Nesterov and Glineur (2019).
"""

from math import inf

from ratecert.certificates.axioms.inequalities import above_parabola
from ratecert.certificates.axioms.kinds.base import Axiom, Kind

QUADRATIC_GROWTH = Kind(
    name="quadratic-growth",
    words="at least {mu} |d|^2/2 above its least value at each offset d from its minimiser",
    axioms={"growth": Axiom(lambda c, least, i: above_parabola(i, least, c.mu).slack(), "quadratic growth", points=1)},
    curvatures=lambda c: (c.mu, inf),
    required=("mu",),
    within="convex",
    subclass="strongly-convex",
    own_minimum=True,
)
