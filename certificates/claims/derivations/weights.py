"""Finds the weights with which a few polynomials add up to another, by exact pivoting."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from ratecert.certificates.core.polynomials import Monomial, Polynomial

Row = dict[int, Fraction]
TARGET = -1


def _pivot(rows: list[Row], row: Row, column: int) -> None:
    lead = row[column]
    row.update({place: entry / lead for place, entry in row.items()})
    for other in rows:
        if other is not row and (factor := other.get(column)):
            for place, entry in row.items():
                if value := other.get(place, 0) - factor * entry:
                    other[place] = value
                else:
                    del other[place]


def weights_for(target: Polynomial, parts: Sequence[Polynomial], signless: Collection[int]) -> dict[int, Fraction]:
    """Return weights by place, of which only the `signless` may be negative. If there are none, the result is wrong."""
    by_monomial: dict[Monomial, Row] = {}
    for place, polynomial in (*enumerate(parts), (TARGET, target)):
        for monomial, coefficient in polynomial.terms.items():
            by_monomial.setdefault(monomial, {})[place] = Fraction(coefficient)
    rows, basis = list(by_monomial.values()), dict[int, Row]()
    for column in sorted(range(len(parts)), key=lambda place: place not in signless):
        if row := next((row for row in rows if column in row and row.keys().isdisjoint(basis)), None):
            _pivot(rows, row, column)
            basis[column] = row
    # Taking the least place at each choice cannot cycle.
    while negative := [place for place, row in basis.items() if place not in signless and row.get(TARGET, 0) < 0]:
        entering = [place for place, entry in basis[min(negative)].items() if place != TARGET and entry < 0]
        if not entering:
            break
        basis[min(entering)] = row = basis.pop(min(negative))
        _pivot(rows, row, min(entering))
    return {place: row[TARGET] for place, row in basis.items() if TARGET in row}
