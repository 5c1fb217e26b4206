"""Reads the inequalities that PEPit would send to its solver.

PEPit multiplies each one out in floats, which gives hundreds of terms, and errors that a proof cannot absorb. So it is
asked for its class inequalities while the sampled points have names, and the constants of its classes are exact.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from fractions import Fraction
from typing import Any

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.forms import Form, Vector, weighted
from ratecert.certificates.format.forms import SPACE
from ratecert.certificates.settings.posed import MAX_LABEL, MAX_VECTORS, Condition, Posed
from ratecert.inputs.exact_floats import Exact
from ratecert.inputs.posing.names import Names
from ratecert.inputs.posing.numbers import Numbers


@contextmanager
def _undone(owners: list[Any]) -> Iterator[None]:
    """Put back what these objects and classes hold now, so that the problem can still be solved or extended."""
    kinds = list, dict, int, float, type(None)
    saved = [
        (owner, name, copy(value))
        for owner in owners
        for name, value in vars(owner).items()
        if isinstance(value, kinds) and not name.startswith("__")
    ]
    try:
        yield
    finally:
        for owner, name, value in saved:
            setattr(owner, name, value)


class _Reader:
    def __init__(self) -> None:
        self.numbers, self.definitions = Numbers(), dict[str, Vector]()
        self._names, self._given, self._labels = Names(), dict[int, str](), Names()

    def _name(self, leaf: Any, letter: str) -> str:
        if isinstance(leaf, str):
            return leaf
        if id(leaf) not in self._given:
            self._given[id(leaf)] = self._names.like(leaf.name or f"{letter}{leaf.counter}", letter)
        return self._given[id(leaf)]

    def _coefficients(self, terms: dict[Any, Any]) -> dict[Any, Fraction]:
        """Keep even the least coefficient, since what it multiplies may be unbounded."""
        return {key: self.numbers(x) for key, x in terms.items() if x}

    def name_point(self, point: Any) -> None:
        if len(point.decomposition_dict) > 1:
            shares = {self._name(leaf, "v"): x for leaf, x in self._coefficients(point.decomposition_dict).items()}
            known = {vector: name for name, vector in self.definitions.items()}
            name = known.get(Vector(SPACE, shares)) or self._names.like(point.name, "p")
            self.definitions[name], point.decomposition_dict = Vector(SPACE, shares), {name: 1}

    def form(self, expression: Any) -> Form:
        def term(key: Any) -> Form:
            if isinstance(key, tuple):
                left, right = (Vector.basis(SPACE, self._name(leaf, "v")) for leaf in key)
                return left.dot(right)
            return Form.value("1" if isinstance(key, int) else self._name(key, "f"))

        return weighted((x, term(key)) for key, x in self._coefficients(expression.decomposition_dict).items())

    def label(self, name: str | None) -> str:
        return self._labels.unique(re.sub(r"[^ -\"$-~]", "?", str(name or "matrix"))[: MAX_LABEL - 10])

    def posed(self, problem: Any) -> Posed:
        goal = problem.objective
        active = [each for each in problem._list_of_prepared_constraints if each.activated]
        is_metric = [any(key is goal for key in each.expression.decomposition_dict) for each in active]
        quantities, conditions = [], {}
        for each, measures in zip(active, is_metric, strict=True):
            if measures:
                quantities.append(self.form(goal) - self.form(each.expression))
            else:
                equal = each.equality_or_inequality == "equality"
                conditions[self.label(each.name)] = Condition(-self.form(each.expression), equal)
        matrices = {
            self.label(matrix.name): [list(map(self.form, row)) for row in matrix.matrix_of_expressions]
            for matrix in problem._list_of_prepared_psd
            if matrix.activated
        }
        return Posed(quantities, self.definitions, (), conditions, matrices, "PEPit")


def read_pepit(problem: Any) -> tuple[Posed, bool]:
    """Return the problem as a question, and whether any of its floats was no short fraction."""
    if not any(kind.__module__ == "PEPit.pep" for kind in type(problem).__mro__):
        raise InputError(f"from_pepit takes a posed PEPit.PEP, not {quoted(problem)}")
    from PEPit import BlockPartition, Constraint, Expression, Function, Point, PSDMatrix

    if not problem.list_of_performance_metrics:
        raise InputError("the problem has no performance metric")
    functions, partitions, reader = list(Function.list_of_functions), list(BlockPartition.list_of_partitions), _Reader()
    if Point.counter > MAX_VECTORS:
        raise InputError(f"the question has {Point.counter} unknown vectors, past the limit of {MAX_VECTORS}")
    # An inequality that the user has switched off exists only in the lists that were prepared then.
    if not all(each.activated for each in (*problem._list_of_prepared_constraints, *problem._list_of_prepared_psd)):
        return reader.posed(problem), reader.numbers.is_rounded
    if not set(problem.list_of_functions) <= set(functions) or not set(problem.list_of_points) <= set(
        Point.list_of_leaf_points
    ):
        raise InputError("PEPit forgets a problem when the next PEP is made, so call from_pepit before that")
    leaves = [function for function in functions if function.get_is_leaf()]
    points = {point for function in leaves for triplet in function.list_of_points for point in triplet[:2]}
    classes = [BlockPartition, Constraint, Expression, Function, Point, PSDMatrix]
    with _undone([problem, *functions, *partitions, *points, *classes]):
        for function in leaves:
            function.list_of_class_psd = []
            for name, value in vars(function).items():
                if type(value) in (int, float) and name != "counter" and abs(value) < float("inf"):
                    setattr(function, name, Exact(reader.numbers(value)))
            for triplet in function.list_of_points:
                reader.name_point(triplet[0])
                reader.name_point(triplet[1])
        problem._prepare_constraints(verbose=0)
        return reader.posed(problem), reader.numbers.is_rounded
