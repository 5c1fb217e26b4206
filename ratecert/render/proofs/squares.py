"""Writes a quadratic form as few products of short vectors. Each result is multiplied out again before it is used."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import log10
from typing import NamedTuple

from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.core.matrices import MAX_ELIMINATED
from ratecert.certificates.format.rationals import bits, exact_text, rounded

Rows = dict[str, dict[str, Fraction]]
DIGITS = (2, 3, 4, 6, 8, 11, 15, 20, 30, 45, 70)
MAX_BITS = 1500
# So many vectors are tried as the first two to be completed.
FEW = 4


class Product(NamedTuple):
    weight: Fraction
    left: Vector
    right: Vector


def _rows(form: Form, space: str, order: Sequence[str]) -> Rows:
    used = sorted({name for where, *pair in form.products if where == space for name in pair})
    matrix, at = form.matrix(space), {name: index for index, name in enumerate(used)}
    return {i: {j: matrix[at[i]][at[j]] for j in order if j in at} for i in order if i in at}


def _subtract(rows: Rows, weight: Fraction, vector: Vector) -> None:
    for i, a in vector.coefficients.items():
        for j, b in vector.coefficients.items():
            rows[i][j] -= weight * a * b


def _direction(space: str, row: dict[str, Fraction]) -> tuple[Fraction, Vector]:
    """Return the row's first entry that is not zero, and the row divided by that."""
    lead = next(filter(None, row.values()))
    return lead, Vector(space, {name: x / lead for name, x in row.items() if x})


def _completed(rows: Rows, space: str) -> list[Product]:
    """Complete each square in turn. A vector that has none gives an inner product, shared with its like."""
    products: list[Product] = []
    partners: dict[Vector, Vector] = {}
    for name, row in rows.items():
        if not any(row.values()):
            continue
        lead, vector = _direction(space, row)
        if row[name]:
            products.append(Product(lead, vector, vector))
            _subtract(rows, lead, vector)
            continue
        partners[vector] = partners.get(vector, Vector(space, {})) + 2 * lead * Vector.basis(space, name)
        for other in rows:
            rows[other][name] = row[other] = Fraction(0)
    return [Product(*_direction(space, dict(u.coefficients)), v) for v, u in partners.items()] + products


def _dominated(exact: Rows, space: str, digits: int) -> list[Product] | None:
    """Return squares with rounded entries, and then what rounding left over, which has a dominant diagonal."""
    rows, products = {i: dict(row) for i, row in exact.items()}, []
    names = list(rows)
    for index, name in enumerate(names):
        pivot = rounded(rows[name][name] - exact[name][name] * len(names) / 10 ** (digits - 1), digits)
        if pivot <= 0:
            return None
        later = {j: rounded(rows[name][j] / pivot, digits) for j in names[index + 1 :] if rows[name][j]}
        products.append(Product(pivot, vector := Vector(space, {name: Fraction(1), **later}), vector))
        _subtract(rows, pivot, vector)
    for i, j in combinations(names, 2):
        if entry := rows[i][j]:
            ratio = exact[j][j] / exact[i][i]
            scale = Fraction(10) ** round((log10(ratio.numerator) - log10(ratio.denominator)) / 2)
            vector = Vector(space, {i: Fraction(1), j: scale if entry > 0 else -scale})
            products.append(Product(abs(entry) / scale, vector, vector))
            _subtract(rows, abs(entry) / scale, vector)
    if any(rows[name][name] < 0 for name in names):
        return None
    return products + [Product(rows[i][i], Vector.basis(space, i), Vector.basis(space, i)) for i in names if rows[i][i]]


def _numbers(products: Iterable[Product]) -> list[Fraction]:
    return [x for one in products for x in (one.weight, *one.left.coefficients.values())]


def _length(products: Sequence[Product]) -> int:
    """Score the length. A long number counts for more than its digits, since it cannot be broken across lines."""
    partners = [x for _, left, right in products if left != right for x in right.coefficients.values()]
    return sum((len(exact_text(abs(x))) + 6) ** 2 for x in _numbers(products) + partners)


def _greedy(rows: Rows, space: str) -> list[Product]:
    """Split a semidefinite form into squares, taking the shortest one each time."""
    products = []
    while live := [name for name, row in rows.items() if row[name]]:
        vectors = (_direction(space, {name: rows[name][name], **rows[name]}) for name in live)
        products.append(best := min((Product(lead, v, v) for lead, v in vectors), key=lambda one: _length([one])))
        _subtract(rows, best.weight, best.left)
    return products


def _is_form(products: Iterable[Product], form: Form) -> bool:
    return weighted((weight, left.dot(right)) for weight, left, right in products).products == form.products


def factored(form: Form, order: Sequence[str]) -> list[Product]:
    """Return the shortest products found. An interpolation inequality mostly comes out as it is usually written."""
    products: list[Product] = []
    for space in form.spaces():
        names = list(rows := _rows(form, space, order))
        # The two gradients that an inequality compares have the same square.
        firsts = [name for name in names[:FEW] if rows[name][name] == rows[names[0]][names[0]]]
        leads = product(firsts, names[:FEW])
        orders = (list(dict.fromkeys([*lead, *names])) for lead in leads)
        products += min((_completed(_rows(form, space, other), space) for other in orders), key=_length)
    if not _is_form(products, form):
        raise ArithmeticError("the products do not give the form back")
    return products


def sum_of_squares(form: Form, order: Sequence[str]) -> list[Product] | None:
    """Return the shortest of a few sums of squares for a semidefinite form, or None if all have very long numbers."""
    squares: list[Product] = []
    for space in form.spaces():
        rows = _rows(form, space, order)
        found = [next(filter(None, (_dominated(rows, space, digits) for digits in DIGITS)), None)]
        if len(rows) <= MAX_ELIMINATED:
            found += [_completed(_rows(form, space, names), space) for names in (order, order[::-1])]
            found.append(_greedy(rows, space))
        modest = [option for option in found if option and max(map(bits, _numbers(option))) <= MAX_BITS]
        if not modest:
            return None
        squares += min(modest, key=_length)
    if not _is_form(squares, form) or any(weight <= 0 or left != right for weight, left, right in squares):
        raise ArithmeticError("the squares do not give the remainder back")
    return squares
