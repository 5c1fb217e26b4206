"""Solves a program that has no vectors, and so is linear, at an exact vertex."""

from fractions import Fraction

from ratecert.solvers.arrays.exact import rational_matrix, reduced, to_fraction
from ratecert.verify.sdp.horizons.program import Program


def vertex_weights(program: Program) -> dict[str, Fraction] | None:
    """The simplex method picks the columns in floating point, and their weights are then solved for exactly."""
    from scipy import sparse
    from scipy.optimize import linprog

    columns = program.columns
    rows = {name: row for row, name in enumerate(dict.fromkeys(name for c in columns for name in c.form.values))}
    entries = [(float(x), rows[name], index) for index, c in enumerate(columns) for name, x in c.form.values.items()]
    data, *places = zip(*entries, strict=True)
    found = linprog(
        [float(column.cost) for column in columns],
        A_eq=sparse.csr_array((data, tuple(places))),
        b_eq=[float(program.totals.get(name, 0)) for name in rows],
        bounds=[(None if column.free else 0, None) for column in columns],
        method="highs-ds",
    )
    if not found.success:
        return None
    used = [column for column, weight in zip(columns, found.x, strict=True) if weight]
    names = dict.fromkeys([*program.totals, *(name for column in used for name in column.form.values)])
    system = [[*(column.form.values.get(name, 0) for column in used), program.totals.get(name, 0)] for name in names]
    echelon, pivots = reduced(rational_matrix(system))
    if len(used) in pivots:
        return None
    return {used[pivot].name: to_fraction(row[-1]) for row, pivot in zip(echelon, pivots, strict=False)}
