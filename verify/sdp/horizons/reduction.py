"""Removes from a program, in exact arithmetic, what the signs of its coefficients show to be 0 in every solution."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.core.forms import Form, Vector
from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.exact import rational_matrix, reduced, to_fraction
from ratecert.verify.sdp.horizons.program import Program, with_vectors


def _along(form: Form, shares: dict[str, Fraction]) -> dict[str, Fraction]:
    """Return the form's derivative along a symbol of which each name holds that share, as a combination of names."""
    slope: defaultdict[str, Fraction] = defaultdict(Fraction)
    for (_, left, right), weight in form.products.items():
        for name, other in (left, right), (right, left):
            if other in shares:
                slope[name] += weight * shares[other]
    return {name: value for name, value in slope.items() if value}


def _shares(whole: Program, direction: Weights) -> dict[str, Fraction]:
    """Return how far each named vector moves when the symbols move in the direction."""
    shares = (
        (name, sum(x * v.coefficients.get(s, 0) for s, x in direction.items())) for name, v in whole.vectors.items()
    )
    return {name: Fraction(share) for name, share in shares if share}


def at_zero(whole: Program, symbols: Collection[str]) -> Program:
    """Return the program in which these symbols are 0."""
    rest = {
        name: Vector(v.space, {symbol: x for symbol, x in v.coefficients.items() if symbol not in symbols})
        for name, v in whole.vectors.items()
    }
    return with_vectors(whole.columns, rest, whole.totals)


def without_row(whole: Program, symbol: str, direction: Weights | None = None) -> Program:
    """Remove a symbol whose square cannot be left over: its whole row must vanish, like a function value.

    With a direction, that is the row of a combination of symbols which holds this one.
    """
    shares = _shares(whole, direction or {symbol: Fraction(1)})
    kept = [(column, _along(column.form, shares)) for column in whole.columns]
    names = sorted({name for _, slope in kept for name in slope})
    rows: dict[str, dict[str, Fraction]] = {name: {} for name in names}
    if symbols := sorted({other for name in names for other in whole.vectors[name].coefficients}):
        echelon, _ = reduced(
            rational_matrix([[whole.vectors[n].coefficients.get(s, 0) for n in names] for s in symbols])
        )
        for index, row in enumerate(echelon):
            for name, entry in zip(names, row, strict=True):
                if entry:
                    rows[name][f"{symbol} along {index}"] = to_fraction(entry)
    columns = [
        replace(column, form=sum((value * Form(rows[name], {}) for name, value in slope.items()), column.form))
        for column, slope in kept
    ]
    return at_zero(replace(whole, columns=columns), [symbol])


def _without_symbol(whole: Program, symbol: str) -> Program | None:
    """Remove a symbol if no column can make its square positive, and the columns that would make it negative."""
    shares, kept = _shares(whole, {symbol: Fraction(1)}), []
    for column in whole.columns:
        square = sum(value * shares.get(name, 0) for name, value in _along(column.form, shares).items())
        if square > 0 or (square and column.free):
            return None
        if not square:
            kept.append(column)
    return without_row(replace(whole, columns=kept), symbol)


def _without_idle_columns(whole: Program) -> Program:
    """Remove the columns that hold a value which can be pushed only one way, since they all get no weight."""
    columns = whole.columns
    while True:
        pushes = defaultdict(list)
        for column in columns:
            for value, weight in column.form.values.items():
                pushes[value].append(0 if column.free else 1 if weight > 0 else -1)
        idle = {value for value, signs in pushes.items() if len(signs) == 1 or set(signs) in ({1}, {-1})}
        if not (idle := idle - set(whole.totals)):
            return with_vectors(columns, whole.vectors, whole.totals)
        columns = [column for column in columns if idle.isdisjoint(column.form.values)]


def _plainly_bounded(whole: Program) -> set[str]:
    """Name the symbols whose square is positive in a column that holds them by name, which most symbols are."""
    bounded, vectors = set[str](), {name: vector.coefficients for name, vector in whole.vectors.items()}
    for column in whole.columns:
        products = column.form.products
        for symbol in {name for _, *pair in products for name in pair if name in vectors[name]} - bounded:
            held = ((x, vectors[a].get(symbol), vectors[b].get(symbol)) for (_, a, b), x in products.items())
            if sum(x * left * right for x, left, right in held if left and right) > 0:
                bounded.add(symbol)
    return bounded


def with_interior(whole: Program) -> Program:
    """Return the program without what every solution leaves at zero, since rounding needs room on every side."""
    while True:
        whole = _without_idle_columns(whole)
        bounded = _plainly_bounded(whole)
        doubtful = (symbol for symbol in whole.symbols if symbol not in bounded)
        smaller = next(filter(None, (_without_symbol(whole, symbol) for symbol in doubtful)), None)
        if smaller is None:
            return whole
        whole = smaller
