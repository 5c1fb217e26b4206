"""The rule `combine` asks that a goal, less nonnegative multiples of hypotheses, be a sum of squares.

Weights and coefficients may be polynomials in a parameter from 0 to 1. Such a polynomial is a nonnegative combination
of its Bernstein coefficients at every point, so each of those is tested in its place.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from math import comb
from operator import itemgetter
from typing import Any, NamedTuple

from ratecert.certificates.core.errors import Rejected, quoted
from ratecert.certificates.core.forms import Form, weighted
from ratecert.certificates.core.matrices import is_semidefinite
from ratecert.certificates.core.polynomials import Polynomial

PARAMETER = "t"


def bernstein(value: Polynomial | Fraction, degree: int) -> list[Fraction]:
    """Return the coefficients in the basis comb(degree, j) t^j (1 - t)^(degree - j)."""
    terms = Polynomial.of(value).terms
    if any(len(monomial) > degree or set(monomial) - {PARAMETER} for monomial in terms):
        raise Rejected(f"a coefficient is no polynomial in {PARAMETER} of degree {degree}")
    return [
        sum((x * Fraction(comb(j, len(power)), comb(degree, len(power))) for power, x in terms.items()), Fraction(0))
        for j in range(degree + 1)
    ]


def bernstein_forms(form: Form[Any], degree: int) -> list[Form]:
    expanded = form.mapped(partial(bernstein, degree=degree))
    return [expanded.mapped(itemgetter(j)) for j in range(degree + 1)]


def require_nonnegative(name: str, weight: Polynomial | Fraction, degree: int = 0) -> None:
    if min(bernstein(weight, degree) if isinstance(weight, Polynomial) else [weight]) < 0:
        raise Rejected(f"the multiplier of {quoted(name)} is negative")


def require_squares(remainder: Form) -> None:
    """Reject a form that is not a sum of squares. A nonnegative constant is a square too."""
    if values := set(remainder.values) - {"1"}:
        raise Rejected(f"the function value {min(values)} does not cancel")
    if remainder.values.get("1", 0) < 0:
        raise Rejected("the floor does not cover the constant terms")
    for space in remainder.spaces():
        if not is_semidefinite(remainder.matrix(space)):
            raise Rejected(f"what remains in the space of {space} is not a sum of squares")


class Combination(NamedTuple):
    """A combination has `weights` by hypothesis. Its two `degrees` are those of the weights and of the remainder."""

    weights: Mapping[str, Any]
    degrees: tuple[int, int] = (0, 0)

    def remainders(self, goal: Form[Any], cited: Mapping[str, Form[Any]]) -> list[Form]:
        remainder = goal - weighted((weight, cited[name]) for name, weight in self.weights.items())
        coefficients = [*remainder.values.values(), *remainder.products.values()]
        varies = self.degrees[1] or any(isinstance(x, Polynomial) for x in coefficients)
        return bernstein_forms(remainder, self.degrees[1]) if varies else [remainder]
