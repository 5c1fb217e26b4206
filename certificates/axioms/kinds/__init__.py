"""Classes of one function or one operator, which combine by intersection and by sum."""

from ratecert.certificates.axioms.kinds.base import Kind
from ratecert.certificates.axioms.kinds.cocoercive import Cocoercive
from ratecert.certificates.axioms.kinds.convex import Convex
from ratecert.certificates.axioms.kinds.indicator import Indicator
from ratecert.certificates.axioms.kinds.lipschitz import Lipschitz
from ratecert.certificates.axioms.kinds.lipschitz_convex import LipschitzConvex
from ratecert.certificates.axioms.kinds.monotone import Monotone
from ratecert.certificates.axioms.kinds.nonexpansive import Nonexpansive
from ratecert.certificates.axioms.kinds.pl import PL
from ratecert.certificates.axioms.kinds.quadratic import Quadratic
from ratecert.certificates.axioms.kinds.rsi_eb import RestrictedSecant
from ratecert.certificates.axioms.kinds.smooth import Smooth
from ratecert.certificates.axioms.kinds.smooth_convex import SmoothConvex
from ratecert.certificates.axioms.kinds.smooth_strongly_convex import SmoothStronglyConvex
from ratecert.certificates.axioms.kinds.strongly_convex import StronglyConvex
from ratecert.certificates.axioms.kinds.strongly_monotone import StronglyMonotone

_FUNCTIONS = (
    Convex,
    StronglyConvex,
    Smooth,
    SmoothConvex,
    SmoothStronglyConvex,
    PL,
    LipschitzConvex,
    Indicator,
    RestrictedSecant,
    Quadratic,
)
_OPERATORS = (Monotone, StronglyMonotone, Cocoercive, Lipschitz, Nonexpansive)
KINDS: dict[str, type[Kind]] = {kind.name: kind for kind in (*_FUNCTIONS, *_OPERATORS)}
