"""Says which operations there are, and what sort each gives to arguments of given sorts."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ratecert.certificates.core.errors import InputError

SCALAR, INDEX, VECTOR, MATRIX, FORMULA = "scalar", "index", "vector", "matrix", "formula"
RANDOM, RANDOM_SCALAR = "random", "scalar@never"
# A relation allows these signs of its left side less its right.
SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}
RELATIONS = tuple(SIGNS)
# Each operation has a least and a most number of arguments. "-" and "/" are the negative and the reciprocal.
ARITY = {"+": (2, None), "*": (2, None), "min": (2, None), "max": (2, None), "^": (2, 2), "dot": (2, 2)}
ARITY |= dict.fromkeys(("-", "/", "sqrt", "abs", "norm", "E"), (1, 1)) | dict.fromkeys(RELATIONS, (2, 2))
# The polynomial rules know only the operations above, and names of these kinds.
BASIC = frozenset([*ARITY, SCALAR, VECTOR, RANDOM, RANDOM_SCALAR])
# A binder takes its variable, any limits, and its body. GIVEN takes a quantity and what its mean is conditioned on.
SUM, LEAST, GREATEST, ALL = BINDERS = "@sum", "@least", "@greatest", "@all"
IMPLIES, GIVEN, PAST, POW, EXP, LOG = "@implies", "@given", "@past", "@pow", "@exp", "@log"
TRANSPOSE, INVERSE, IDENTITY = "@transpose", "@inverse", "@identity"
ARITY |= dict.fromkeys((SUM, LEAST, GREATEST), (4, 4)) | dict.fromkeys((ALL, IMPLIES, POW), (2, 2))
ARITY |= dict.fromkeys((PAST, EXP, LOG, TRANSPOSE, INVERSE), (1, 1)) | {GIVEN: (2, None), IDENTITY: (0, 0)}
MEANS = ("E", GIVEN)
KIND = r"random|(scalar|index|vector|matrix)(@never|@(\d)([-+]\d{1,3})(!?))?"


class Sort(NamedTuple):
    """A term has a shape, and is fixed or random. A `whole` one is an integer."""

    shape: str = SCALAR
    random: bool = False
    whole: bool = False


class Timing(NamedTuple):
    """A term of a sequence is known at its subscript in this `slot` plus the `lag`. Known by time 0, it is fixed."""

    slot: int
    lag: int
    starts_random: bool


@cache
def declared(kind: str) -> tuple[Sort, Timing | None]:
    """Read a kind: a shape and, if it is random, `@never` or a timing such as `@0+1`, with `!` for a random start."""
    if not (match := re.fullmatch(KIND, kind)):
        raise InputError(f"there is no kind {kind}")
    shape = SCALAR if match[1] == INDEX else match[1] or VECTOR
    timing = Timing(int(match[3]), int(match[4]), bool(match[5])) if match[3] else None
    return Sort(shape, kind == RANDOM or bool(match[2]), match[1] == INDEX), timing


def _require_fit(op: str, shapes: Sequence[str]) -> None:
    vectors, matrices = shapes.count(VECTOR), shapes.count(MATRIX)
    if op == "*" and vectors > 1:
        raise InputError("two vectors are multiplied: write dot(u, v)")
    if op == "*" and vectors and MATRIX in shapes[shapes.index(VECTOR) :]:
        raise InputError("a vector stands before a matrix: write dot(u, A*v)")
    if op in ("+", *RELATIONS) and 0 < matrices < len(shapes):
        raise InputError("a matrix is added to or compared with what is no matrix: for a number c, write c times I")
    if op == "+" and 0 < vectors < len(shapes):
        raise InputError("a scalar is added to a vector")
    if op == "=" and 0 < vectors < len(shapes):
        raise InputError("a vector is equated with a scalar")
    if (op == "dot" and vectors < 2) or (op == "norm" and not (vectors or matrices)):
        given = "a matrix" if matrices else "a scalar: declare the name as a vector"
        raise InputError(f"{op} takes vectors, and is given {given}")
    if op in (TRANSPOSE, INVERSE) and not matrices:
        raise InputError(f"only a matrix has {'an inverse' if op == INVERSE else 'a transpose'}")
    linear = op in ("+", "-", "*", "=", "norm", SUM, *MEANS)
    use = {"/": "be a divisor", "^": "be raised to a power"}.get(op, f"be the argument of {op.lstrip('@')}")
    if vectors and not (linear or op == "dot"):
        raise InputError(f"a vector cannot {'be ordered' if op in RELATIONS else use}: take its norm")
    if matrices and not (linear or op in ("^", TRANSPOSE, INVERSE, *RELATIONS)):
        raise InputError(f"a matrix cannot {use}")


def sort_of(op: str, sorts: Sequence[Sort]) -> Sort:
    """Return the sort of the operation's result, or refuse its arguments. A relation has the shape of its sides."""
    if op in (ALL, IMPLIES):
        return Sort(FORMULA, any(sort.random for sort in sorts))
    counted = sorts[:3] if op in BINDERS else sorts if op == PAST else ()
    if any(sort.random or not sort.whole for sort in counted):
        raise InputError("a time and the limits of a range must be whole numbers that are not random")
    shapes = [sort.shape for sort in (sorts[:1] if op == GIVEN else sorts[len(counted) :])]
    _require_fit(op, shapes)
    shape = VECTOR if VECTOR in shapes else MATRIX if MATRIX in shapes or op == IDENTITY else SCALAR
    random = op == PAST or any(sort.random for sort in (sorts[1:] if op in MEANS else sorts))
    whole = op in ("+", "-", "*", "min", "max", "abs") and all(sort.whole for sort in sorts)
    return Sort(SCALAR if op in ("dot", "norm") else shape, random, whole)
