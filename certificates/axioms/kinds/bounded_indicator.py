"""Any two points of a closed convex set of diameter at most D also obey |x_i - x_j| <= D, which interpolates it.

See Taylor, Hendrickx and Glineur (2017).
"""

from dataclasses import replace

from ratecert.certificates.axioms.inequalities import bounded
from ratecert.certificates.axioms.kinds.base import Axiom
from ratecert.certificates.axioms.kinds.indicator import INDICATOR

_DIAMETER = Axiom(
    lambda c, _, i, j: bounded(i.point - j.point, c.D).slack(), "the diameter of the set", symmetric=True, landed=True
)
BOUNDED_INDICATOR = replace(
    INDICATOR,
    name="bounded-indicator",
    words="the indicator of a closed convex set with a diameter of at most {D}",
    axioms={**INDICATOR.axioms, "diameter": _DIAMETER},
    required=("D",),
    homogeneous=False,
)
