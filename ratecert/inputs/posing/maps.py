"""Defines the linear maps of a question, and the projections on blocks of coordinates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product

from ratecert.certificates.axioms.inequalities import Sample
from ratecert.certificates.core.forms import ZERO, Vector
from ratecert.certificates.format.forms import SPACE
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.settings.posed import Condition
from ratecert.certificates.settings.sampled import ADJOINT, Sampled, require_map
from ratecert.inputs.posing.expressions import Point, point
from ratecert.inputs.posing.sheet import ORIGIN, Sheet


class LinearMap:
    """A linear map is applied as `K(x)` or `K @ x`, and `K.T` is its adjoint."""

    def __init__(self, sheet: Sheet, apply: Callable[[Point], Vector], adjoint: Callable[[Point], Vector]) -> None:
        self._sheet, self._apply, self._adjoint = sheet, apply, adjoint

    def __call__(self, x: Point) -> Point:
        return Point(self._sheet, self._apply(point(self._sheet, x)))

    __matmul__ = __call__

    @property
    def T(self) -> LinearMap:
        return LinearMap(self._sheet, self._adjoint, self._apply)


class _Side:
    """A side of a map takes a new sample only at a point that is no combination of its earlier ones."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self.samples = sheet, list[Sample]()
        self._echelon: list[tuple[str, Vector, Vector]] = []

    def __call__(self, x: Point) -> Vector:
        rest, known = self._sheet.whole(x._vector), ORIGIN
        for pivot, vector, output in self._echelon:
            share = rest.coefficients.get(pivot, Fraction(0)) / vector.coefficients[pivot]
            rest, known = rest - share * vector, known + share * output
        if not rest.coefficients:
            return known
        self.samples.append(
            Sample(self._sheet.sample_label(), x._short(), output := self._sheet.vector(None, "u"), ZERO)
        )
        self._echelon.append((next(iter(rest.coefficients)), rest, output - known))
        return output


def linear_map(sheet: Sheet, name: str, class_name: str, constants: Weights) -> LinearMap:
    require_map(class_name, constants)
    forward, backward = _Side(sheet), _Side(sheet)

    def closing() -> Iterator[Sampled]:
        roles = [""] * len(forward.samples) + [ADJOINT] * len(backward.samples)
        yield Sampled(name, class_name, constants, forward.samples + backward.samples, roles)

    sheet.functions.append(closing)
    adjoints: dict[str, Callable[[Point], Vector]] = {
        "linear": backward,
        "symmetric": forward,
        "skew": lambda x: -forward(x),
    }
    return LinearMap(sheet, forward, adjoints[class_name])


class Blocks:
    """Blocks split each unknown vector into parts, and parts in different blocks are orthogonal."""

    def __init__(self, sheet: Sheet, count: int) -> None:
        self._sheet, self._count = sheet, count
        self._parts: dict[str, list[Vector]] = {}
        self._split: list[list[Vector]] = []

    def _parts_of(self, symbol: str) -> list[Vector]:
        if symbol not in self._parts:
            sheet, parts = self._sheet, [self._sheet.vector(None, "b") for _ in range(self._count - 1)]
            for index, part in enumerate(parts):
                (name,) = part.coefficients
                self._parts[name] = [part if other == index else ORIGIN for other in range(self._count)]
            parts.append(sheet.short(Vector.basis(SPACE, symbol) - sum(parts, ORIGIN), "b"))
            pairs = list(combinations(parts, 2))
            for earlier, (i, j) in product(self._split, product(range(self._count), repeat=2)):
                pairs += [(parts[i], earlier[j])] if i != j else []
            for left, right in pairs:
                sheet.assume("orthogonal", Condition(left.dot(right), equality=True))
            self._parts[symbol] = parts
            self._split.append(parts)
        return self._parts[symbol]

    def projection(self, index: int) -> LinearMap:
        def project(x: Point) -> Vector:
            shares = self._sheet.whole(x._vector).coefficients
            return sum((share * self._parts_of(symbol)[index] for symbol, share in shares.items()), ORIGIN)

        return LinearMap(self._sheet, project, project)
