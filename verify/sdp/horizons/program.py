"""Writes the worst case of a horizon or of a posed question as a semidefinite program, in exact arithmetic.

Minimise the cost of weights y on columns, such that their weighted sum has the required values and is a sum of squares.
Its dual is the worst case itself: vectors and values at which no column exceeds its cost.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.forms import ONE, ZERO, Form, Vector
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.methods.recurrence import sets_of
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import Measured

if TYPE_CHECKING:
    from ratecert.certificates.settings.posed import Posed

BOUND, FLOOR, ITERATE = "bound", "floor", "iterate "
# No hypothesis and no value of a posed question has a # in its name.
QUANTITY, RADIUS, SHARES = "#quantity ", "#radius ", "#shares"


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


def columns_of(facts: Mapping[str, Fact]) -> list[Column]:
    forms = ((name, fact, fact.build()) for name, fact in facts.items())
    return [Column(name, -form, fact.equality, reach=fact.reach) for name, fact, form in forms if form != ZERO]


def goal_columns(setting: Setting, measure: Measure, run: Measured) -> tuple[list[Column], dict[str, Fraction]]:
    """Return the columns of the bound, the floor and the iterates, with the totals that they must meet."""
    # The diameter of the set in which a method starts bounds the distance already.
    is_implied = sets_of(setting.schedule) and measure.initial == "distance" and "dist0" not in setting.parameters
    columns = [] if is_implied else [Column(BOUND, run.initial, cost=measure.size(setting.parameters))]
    if not setting.function_class.homogeneous or setting.has_floor:
        columns.append(Column(FLOOR, ONE, cost=Fraction(1)))
    totals = {}
    for k, metric in run.metrics.items():
        row, share = ("weights", 1) if measure.over == "best" else (f"weight {k}", len(run.metrics))
        totals[row] = Fraction(1, share)
        columns.append(Column(ITERATE + k, Form({row: Fraction(1)}, {}) - metric))
    return columns, totals


def posed_program(posed: "Posed") -> Program:
    """Give each column its constant as a cost, so that the whole cost is the bound."""

    def column(name: str, form: Form, **others: Any) -> Column:
        return Column(name, (constant := form.values.get("1", Fraction(0))) * ONE - form, cost=constant, **others)

    columns = [column(f"{QUANTITY}{k}", form - Form.value(SHARES)) for k, form in enumerate(posed.quantities)]
    for name, fact in posed.facts.items():
        if (form := fact.build()) != ZERO:
            columns.append(column(name, form, free=fact.equality, reach=fact.reach))
    return with_vectors(columns, posed.written, {SHARES: Fraction(1)})


def with_vectors(columns: list[Column], known: Mapping[str, Vector], totals: dict[str, Fraction]) -> Program:
    names = {name: space for column in columns for space, *pair in column.form.products for name in pair}
    return Program(columns, {name: known.get(name, Vector.basis(space, name)) for name, space in names.items()}, totals)


def confined(whole: Program, radii: Mapping[str, Fraction]) -> Program:
    """Limit the length of these symbols, which would otherwise run off to infinity in the worst case."""
    spaces = whole.symbols
    limits = [
        Column(RADIUS + name, Vector.basis(spaces[name], name).squared(), cost=radius**2)
        for name, radius in radii.items()
    ]
    return with_vectors([*whole.columns, *limits], whole.vectors, whole.totals)
