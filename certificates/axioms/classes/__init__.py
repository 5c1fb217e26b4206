"""Builds a function class from its name. The inequalities of the classes are the axioms of every proof."""

import re
from collections.abc import Callable

from ratecert.certificates.axioms.classes.base import FunctionClass
from ratecert.certificates.axioms.classes.blocks import BLOCKS
from ratecert.certificates.axioms.classes.parts import spelt_constants
from ratecert.certificates.axioms.kinds import KINDS
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.format.tables import Table

MAX_TERMS = 4
# The name of a class of finite sums is this prefix and the name of a class.
FINITE = "finite-sum-"
# With this prefix, two runs on a member are compared with each other, and not one with the solution.
PAIRED = "paired-"
# A + or a & within braces belongs to a user's inequality.
_OUTSIDE = r"(?![^{]*\})"
MIN_MAX = Table[Callable[[Weights], FunctionClass]](
    {
        "two-sided-pl": "ratecert.certificates.axioms.classes.two_sided_pl:TwoSidedPL",
        "strongly-convex-concave": "ratecert.certificates.axioms.classes.strongly_convex_concave:StronglyConvexConcave",
        "convex-concave": "ratecert.certificates.axioms.classes.convex_concave:ConvexConcave",
    }
)
_SUMS = Table[Callable[[str, list[list[str]], Weights], FunctionClass]](
    {
        "": "ratecert.certificates.axioms.classes.sums:Sum",
        PAIRED: "ratecert.certificates.axioms.classes.pairs:PairedSum",
        "relatively-smooth": "ratecert.certificates.axioms.classes.relative:RelativeSum",
        "linear-map": "ratecert.certificates.axioms.classes.composed:ComposedSum",
    }
)


def terms_of(name: str) -> list[list[str]]:
    """Return the kinds of each term of a name such as `convex&pl+indicator`, if they exist and combine."""
    name = name.removeprefix(FINITE if name.startswith(FINITE) else PAIRED)
    terms = [list(map(str.strip, re.split(f"&{_OUTSIDE}", term))) for term in re.split(rf"\+{_OUTSIDE}", name[:1000])]
    if len(terms) > MAX_TERMS or len(name) > 1000:
        raise InputError(f"a class may have up to {MAX_TERMS} terms, and a name of 1000 characters")
    for kind in (kind for term in terms for kind in term):
        if kind not in KINDS:
            require_known("class", kind, [*MIN_MAX, *KINDS])
        if kind in MIN_MAX and name != kind:
            raise InputError(f"{kind} is a class of min-max problems, which stands alone")
    return terms


def spaces_of(name: str) -> str:
    return "xy" if name.removeprefix(FINITE) in MIN_MAX else "x"


def constant_names(name: str) -> tuple[str, ...]:
    if name.startswith(FINITE):
        from ratecert.certificates.axioms.classes.finite.constants import own_constants

        return (*constant_names(name.removeprefix(FINITE)), *own_constants(spaces_of(name)))
    if name == "convex-concave":
        return ("L", *BLOCKS["L"])
    if name in MIN_MAX:
        return (*BLOCKS, *BLOCKS["mu"], *BLOCKS["L"])
    return tuple(known for term in spelt_constants(terms_of(name)) for known in term.values())


def function_class(name: str, constants: Weights) -> FunctionClass:
    """Build the class of this name, and refuse constants that are missing or out of range."""
    terms = terms_of(name)
    if name in MIN_MAX:
        return MIN_MAX[name](constants)
    kinds = [kind for term in terms for kind in term]
    special = [
        x for x in kinds if x == "convex-concave" or (x in KINDS and (KINDS[x].is_access or KINDS[x].is_relative))
    ]
    if name.startswith(FINITE):
        if special:
            raise InputError(f"a finite sum cannot be of the class {special[0]}")
        from ratecert.certificates.axioms.classes.finite import finite_sum

        return finite_sum(name, terms, constants)
    if name.startswith(PAIRED) and terms[0][0] in MIN_MAX:
        raise InputError("two runs are compared on functions and operators: pose a game as a monotone operator")
    if name.startswith(PAIRED) and special:
        raise InputError(f"two runs are not compared on the class {special[0]}")
    shape = next((kind for kind in ("relatively-smooth", "linear-map") if kind in kinds), "")
    return _SUMS[PAIRED if name.startswith(PAIRED) else shape](name, terms, constants)
