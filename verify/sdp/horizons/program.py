"""Writes the worst case over a horizon as a semidefinite program, in exact arithmetic.

Minimise the cost of weights y on columns, such that their weighted sum has the required values and is a sum of squares.
Its dual is the worst case itself: vectors and values at which no column exceeds its cost.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.forms import ONE, ZERO, Form, Vector
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import Measured
from ratecert.solvers.arrays.exact import rational_matrix, reduced, to_fraction

BOUND, FLOOR, ITERATE = "bound", "floor", "iterate "


@dataclass(frozen=True)
class Column:
    name: str
    form: Form
    # The weight of a free column may have either sign.
    free: bool = False
    cost: Fraction = Fraction(0)
    reach: int = 0


@dataclass(frozen=True)
class Program:
    """A program has columns, the `vectors` that write each name in terms of symbols, and the required `totals`."""

    columns: list[Column]
    vectors: dict[str, Vector]
    totals: dict[str, Fraction]

    @property
    def symbols(self) -> dict[str, str]:
        """Return the symbols, each with its space."""
        return {symbol: vector.space for vector in self.vectors.values() for symbol in vector.coefficients}

    @property
    def is_hopeless(self) -> bool:
        return not set(self.totals) <= {value for column in self.columns for value in column.form.values}


def program(setting: Setting, measure: Measure, member: Unknown, run: Measured) -> Program:
    columns = [Column(BOUND, run.initial, cost=measure.size(setting.parameters))]
    if not setting.function_class.homogeneous or setting.has_floor:
        columns.append(Column(FLOOR, ONE, cost=Fraction(1)))
    totals = {}
    for k, metric in run.metrics.items():
        row, share = ("weights", 1) if measure.over == "best" else (f"weight {k}", len(run.metrics))
        totals[row] = Fraction(1, share)
        columns.append(Column(ITERATE + k, Form({row: Fraction(1)}, {}) - metric))
    for name, fact in member.facts().items():
        if (form := fact.build()) != ZERO:
            columns.append(Column(name, -form, fact.equality, reach=fact.reach))
    return _with_vectors(columns, dict(member.definitions), totals)


def _with_vectors(columns: list[Column], known: dict[str, Vector], totals: dict[str, Fraction]) -> Program:
    names = {name: space for column in columns for space, *pair in column.form.products for name in pair}
    return Program(columns, {name: known.get(name, Vector.basis(space, name)) for name, space in names.items()}, totals)


def _along(form: Form, shares: dict[str, Fraction]) -> dict[str, Fraction]:
    """Return the form's derivative along a symbol of which each name holds that share, as a combination of names."""
    slope: defaultdict[str, Fraction] = defaultdict(Fraction)
    for (_, left, right), weight in form.products.items():
        for name, other in (left, right), (right, left):
            if other in shares:
                slope[name] += weight * shares[other]
    return {name: value for name, value in slope.items() if value}


def _without_symbol(whole: Program, symbol: str) -> Program | None:
    """Remove a symbol whose square no column can make positive: its whole row must vanish, like a function value."""
    shares = {name: v.coefficients[symbol] for name, v in whole.vectors.items() if symbol in v.coefficients}
    kept = []
    for column in whole.columns:
        slope = _along(column.form, shares)
        square = sum(value * shares.get(name, 0) for name, value in slope.items())
        if square > 0 or (square and column.free):
            return None
        if not square:
            kept.append((column, slope))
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
    rest = {n: v - shares[n] * Vector.basis(v.space, symbol) if n in shares else v for n, v in whole.vectors.items()}
    return _with_vectors(columns, rest, whole.totals)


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
            return _with_vectors(columns, whole.vectors, whole.totals)
        columns = [column for column in columns if idle.isdisjoint(column.form.values)]


def with_interior(whole: Program) -> Program:
    """Return the program without what every solution leaves at zero, since rounding needs room on every side."""
    while True:
        whole = _without_idle_columns(whole)
        # The square of a symbol that stands alone in some column is usually there with the right sign.
        bounded = {
            left
            for column in whole.columns
            for (_, left, right), weight in column.form.products.items()
            if left == right and weight > 0
        }
        doubtful = (symbol for symbol in whole.symbols if symbol not in bounded)
        smaller = next(filter(None, (_without_symbol(whole, symbol) for symbol in doubtful)), None)
        if smaller is None:
            return whole
        whole = smaller


def confined(whole: Program, radii: Mapping[str, Fraction]) -> Program:
    """Limit the length of these symbols, which would otherwise run off to infinity in the worst case."""
    spaces = whole.symbols
    limits = [
        Column(name, Vector.basis(spaces[name], name).squared(), cost=radius**2) for name, radius in radii.items()
    ]
    return _with_vectors([*whole.columns, *limits], whole.vectors, whole.totals)
