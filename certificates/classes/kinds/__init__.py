"""Classes of one function or one operator, which combine by intersection and by sum."""

from ratecert.certificates.classes.kinds.base import Kind
from ratecert.certificates.classes.kinds.cocoercive import Cocoercive
from ratecert.certificates.classes.kinds.convex import Convex
from ratecert.certificates.classes.kinds.indicator import Indicator
from ratecert.certificates.classes.kinds.lipschitz import Lipschitz
from ratecert.certificates.classes.kinds.lipschitz_convex import LipschitzConvex
from ratecert.certificates.classes.kinds.monotone import Monotone
from ratecert.certificates.classes.kinds.nonexpansive import Nonexpansive
from ratecert.certificates.classes.kinds.pl import PL
from ratecert.certificates.classes.kinds.quadratic import Quadratic
from ratecert.certificates.classes.kinds.rsi_eb import RestrictedSecant
from ratecert.certificates.classes.kinds.smooth import Smooth
from ratecert.certificates.classes.kinds.smooth_convex import SmoothConvex
from ratecert.certificates.classes.kinds.smooth_strongly_convex import SmoothStronglyConvex
from ratecert.certificates.classes.kinds.strongly_convex import StronglyConvex
from ratecert.certificates.classes.kinds.strongly_monotone import StronglyMonotone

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
