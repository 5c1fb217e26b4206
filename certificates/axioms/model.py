"""Models an unknown member of a class, which is seen only at the points where it is evaluated."""

from collections import defaultdict

from ratecert.certificates.core.forms import Form, Vector


class Model:
    """A model gives each evaluation a symbol of its own, and the same symbol to the same evaluation.

    Points are labelled x0, x1, ... in order of first use. Stored certificates cite inequalities by these labels.
    """

    def __init__(self) -> None:
        self._labels: defaultdict[str, dict[Vector, str]] = defaultdict(dict)
        self.evaluations: dict[str, tuple[str, tuple[Vector, ...]]] = {}

    def points(self, space: str) -> dict[Vector, str]:
        return dict(self._labels[space])

    def label(self, point: Vector) -> str:
        labels = self._labels[point.space]
        if point not in labels:
            labels[point] = f"{point.space}{sum(not label.endswith('*') for label in labels.values())}"
        return labels[point]

    def solution(self, space: str) -> Vector:
        """The solution is a symbol too, not the origin: a recurrence need not commute with translations."""
        point = Vector.basis(space, f"{space}*")
        self._labels[space].setdefault(point, f"{space}*")
        return point

    def at_solution(self, *points: Vector) -> bool:
        return all(self.label(point).endswith("*") for point in points)

    def _symbol(self, function: str, points: tuple[Vector, ...]) -> str:
        symbol = f"{function}({','.join(map(self.label, points))})"
        self.evaluations[symbol] = function, points
        return symbol

    def vector(self, function: str, space: str, *points: Vector) -> Vector:
        return Vector.basis(space, self._symbol(function, points))

    def value(self, function: str, *points: Vector) -> Form:
        return Form.value(self._symbol(function, points))
