"""Solves linear equations exactly."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import mul


def solve(equations: Iterable[Sequence[Fraction]], unknowns: int) -> list[Fraction] | None:
    """Solve the rows (coefficients..., right side), with 0 for each unknown left free. Return None if they conflict."""
    pivots: dict[int, list[Fraction]] = {}
    for equation in equations:
        row = list(equation)
        for column, known in pivots.items():
            if share := row[column]:
                row = [entry - share * other if other else entry for entry, other in zip(row, known, strict=True)]
        leading = next((column for column, entry in enumerate(row) if entry), None)
        if leading is not None:
            # Dividing first makes a formula in parameters show that it is nowhere zero.
            pivots[leading] = [entry / row[leading] for entry in row]
        if leading == unknowns:
            return None
    solution = [Fraction(0)] * unknowns
    for column, row in reversed(pivots.items()):
        solution[column] = row[-1] - sum(map(mul, row, solution))
    return solution
