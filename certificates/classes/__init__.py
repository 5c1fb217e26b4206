"""Function classes. Their inequalities are the axioms of every proof."""

from ratecert.certificates.classes.base import FunctionClass
from ratecert.certificates.classes.strongly_convex_concave import StronglyConvexConcave
from ratecert.certificates.classes.two_sided_pl import TwoSidedPL

CLASSES: dict[str, type[FunctionClass]] = {kind.name: kind for kind in (TwoSidedPL, StronglyConvexConcave)}
