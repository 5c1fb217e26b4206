"""Function classes. Their inequalities are the axioms of every proof."""

from collections.abc import Mapping
from fractions import Fraction

from ratecert.certificates.axioms.classes import sums
from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.strongly_convex_concave import StronglyConvexConcave
from ratecert.certificates.axioms.classes.two_sided_pl import TwoSidedPL
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.core.errors import InputError, require_known

MIN_MAX = {kind.name: kind for kind in (TwoSidedPL, StronglyConvexConcave)}


def terms_of(name: str) -> list[list[str]]:
    """The kinds of each term, once they are known to exist and to combine."""
    terms = sums.split(name)
    for kind in (kind for term in terms for kind in term):
        require_known("class", kind, [*MIN_MAX, *KINDS])
        if kind in MIN_MAX and name != kind:
            raise InputError(f"{kind} is a class of min-max problems, which stands alone")
    return terms


def constant_names(name: str) -> tuple[str, ...]:
    if name in MIN_MAX:
        return MIN_MAX[name].constant_names
    return tuple(known for term in sums.constant_names(terms_of(name)) for known in term.values())


def function_class(name: str, constants: Mapping[str, Fraction]) -> FunctionClass:
    """Refuses constants that are missing or out of range."""
    terms_of(name)
    return MIN_MAX[name](constants) if name in MIN_MAX else sums.Sum(name, constants)
