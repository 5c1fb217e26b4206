"""The indicator of a closed convex set is convex, and is 0 at each projection. That interpolates it.

See Taylor, Hendrickx and Glineur (2017).
"""

from ratecert.certificates.axioms.kinds.base import Axiom, Kind
from ratecert.certificates.axioms.kinds.convex import CONVEX

INDICATOR = Kind(
    name="indicator",
    words="the indicator of a closed convex set",
    axioms={
        **CONVEX.axioms,
        "inside": Axiom(
            lambda _, base, i: i.value - base.value,
            "a projection lands in the set",
            points=1,
            equality=True,
            landed=True,
        ),
    },
    curvatures=CONVEX.curvatures,
    monotone=True,
    indicator=True,
    interpolable=True,
    tilts=False,
    confines=True,
    bends=False,
)
