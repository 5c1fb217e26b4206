"""Defines `Question`, in which any worst case is posed in plain notation."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from ratecert.api.answering import answered
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Form
from ratecert.certificates.format.files import Location
from ratecert.certificates.settings.posed import MAX_VECTORS, require_label
from ratecert.certificates.settings.sampled import part_of
from ratecert.inputs.posing.expressions import Comparison, Number, Point, Scalar, condition, point, scalar
from ratecert.inputs.posing.functions import Function
from ratecert.inputs.posing.maps import Blocks, LinearMap, linear_map
from ratecert.inputs.posing.sheet import Sheet
from ratecert.inputs.posing.terms import Term
from ratecert.inputs.posing.worst_cases import coordinates, evaluated
from ratecert.results.certification import Certification
from ratecert.runtime.limits import count
from ratecert.solvers.arrays.progress import Progress


class Question:
    """A question declares functions and points, runs a method on them, assumes conditions, and bounds a quantity.

    It keeps all that is said in it, so any number of questions can be open at once, and each can be asked many times.
    """

    def __init__(self) -> None:
        self._sheet = Sheet()

    def _constants(self, constants: dict[str, Any]) -> dict[str, Fraction]:
        return {name: self._sheet.numbers(value) for name, value in constants.items()}

    def _declared(self, class_: str | None, name: str | None, constants: dict[str, Any], *, operator: bool) -> Function:
        exact = self._constants(constants)
        if not isinstance(class_, str | None) or (class_ is None and exact):
            raise InputError(f"constants go with the name of a class, such as 'convex', not with {quoted(class_)}")
        if class_ is not None and part_of(class_, exact).operator != operator:
            wanted = "function" if operator else "operator"
            raise InputError(f"{class_} is a class of {wanted}s: declare it with {wanted}()")
        term = Term(
            self._sheet, self._sheet.name(name or ("A" if operator else "f"), ""), class_, exact, operator=operator
        )
        return Function(self._sheet, {term: Fraction(1)})

    def function(self, class_: str | None = None, /, *, name: str | None = None, **constants: Number) -> Function:
        """Declare any member of a class, as in `function("convex", L=1)`. With no class, `require` says what it is."""
        return self._declared(class_, name, constants, operator=False)

    def operator(self, class_: str | None = None, /, *, name: str | None = None, **constants: Number) -> Function:
        """Declare any member of a class of operators or maps, as in `operator("monotone", L=1)`."""
        return self._declared(class_, name, constants, operator=True)

    def linear_map(self, kind: str = "linear", /, *, name: str | None = None, **constants: Number) -> LinearMap:
        """Declare a `linear` or a `skew` map of norm at most L, or a `symmetric` one with eigenvalues in [mu, L]."""
        return linear_map(self._sheet, self._sheet.name(name or "K", ""), kind, self._constants(constants))

    def blocks(self, number: int) -> list[LinearMap]:
        """Return the projections on so many blocks of coordinates, which may be of any sizes."""
        split = Blocks(self._sheet, count("the number of blocks", number, 1, MAX_VECTORS) or 1)
        return list(map(split.projection, range(number)))

    def point(self, name: str | None = None) -> Point:
        """Declare any vector."""
        return Point(self._sheet, self._sheet.vector(name, "x"))

    def scalar(self, name: str | None = None) -> Scalar:
        """Declare any number."""
        return Scalar(self._sheet, Form.value(self._sheet.name(name, "s")))

    def assume(self, *conditions: Comparison, name: str = "assumed") -> None:
        """Assume comparisons of scalars. A proof cites them by the name."""
        for each in [condition(self._sheet, each) for each in conditions]:
            self._sheet.assume(require_label(name), each)

    def assume_semidefinite(self, rows: Iterable[Iterable[Scalar | Number]], name: str = "matrix") -> None:
        """Assume that a matrix of scalars and numbers is symmetric and positive semidefinite."""
        listed = [row if isinstance(row, Iterable) else () for row in (rows if isinstance(rows, Iterable) else ())]
        matrix = [[scalar(self._sheet, entry)._form for entry in row] for row in listed]
        if not matrix or any(len(row) != len(matrix) for row in matrix):
            raise InputError("a semidefinite matrix is square, and is given as a list of rows")
        self._sheet.matrices[self._sheet.labels.unique(require_label(name))] = matrix

    def bound(
        self,
        *quantities: Scalar,
        out: Location | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> Certification:
        """Prove the least `bound` that can be found on a quantity, or on the least of several."""
        if not quantities:
            raise InputError("give a quantity to bound")
        posed = self._sheet.posed([scalar(self._sheet, each)._form for each in quantities])
        return answered(posed, self._sheet.numbers.is_rounded, out, timeout, progress)

    def at_witness(self, answer: Certification, thing: Point | Scalar) -> Any:
        """Return a scalar's exact value on the answer's witness, or a point's coordinates there, in floats."""
        if isinstance(thing, Point):
            return coordinates(answer._stored, self._sheet.whole(point(self._sheet, thing)._vector))
        return evaluated(answer._stored, scalar(self._sheet, thing)._form.substitute(self._sheet.written))
