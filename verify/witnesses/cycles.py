"""Looks for a member on which the method goes round for ever, by one small SDP for each period."""

from fractions import Fraction

import numpy as np

from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ZERO
from ratecert.certificates.format.rationals import rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Interpolated
from ratecert.certificates.witnesses.replay import is_as_slow
from ratecert.certificates.witnesses.samples import unknown_cycle
from ratecert.solvers.arrays.exact import kernel, rational_matrix, to_floats, to_fraction
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import hints
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.sdp.cone import Cone
from ratecert.verify.sdp.pencil import triangle
from ratecert.verify.witnesses.slowest import Slowest

MAX_PERIOD, MAX_CALLS = 16, 24
DIGITS = (4, 8, 14)


def _cycles(setting: Setting, period: int, solver: Solver) -> list[Interpolated]:
    """Return one cycle at several precisions, or none. The solution is the origin, where each term's gradient is 0."""
    if setting.function_class.is_finite_sum:
        return []
    member, states = unknown_cycle(setting, period)
    symbols = sorted(
        {s for vector in member.definitions.values() for s in vector.coefficients}
        | {s for state in states for vector in state.values() for s in vector.coefficients}
    )
    symbols = [symbol for symbol in symbols if not symbol.endswith("*")]
    returns = [[(states[-1][name] - states[0][name]).coefficients.get(s, 0) for s in symbols] for name in states[0]]
    basis, free = kernel(rational_matrix(returns))
    if not (member.interpolable and free):
        return []
    root = float(hints(setting).curvatures["x"]) ** 0.5
    sizes = np.array([1 / root if member.is_point(symbols[index]) else root for index in free])
    rows = dict(zip(symbols, to_floats(basis) * sizes, strict=True))
    facts = [(fact.build().substitute(member.definitions), fact.equality) for fact in member.facts().values()]
    forms = [form for form, equality in facts if not equality and form != ZERO]
    pinned = {value for form, equality in facts if equality for value in form.values}
    values = sorted({value for form in forms for value in form.values} - pinned)
    i, j = np.array(triangle(len(free))).T
    signs = np.zeros((len(forms), len(i) + len(values)))
    for sign, form in zip(signs, forms, strict=True):
        for (_, left, right), weight in form.products.items():
            if left in rows and right in rows:
                sign[: len(i)] += float(weight) * (
                    rows[left][i] * rows[right][j] + rows[left][j] * rows[right][i] * (i != j)
                )
        sign[len(i) :] = [float(form.values.get(value, 0)) for value in values]
    signs = signs[np.abs(signs).max(axis=1) > 1e-12]
    cone, data = Cone(len(signs), [len(free)]), np.vstack([signs, np.eye(len(i), signs.shape[1])])
    y = solver.centre(cone, data)[0]
    if not cone.contains(data @ y):
        return []
    y /= y[len(i) + values.index("1")] if "1" in values else 1
    factor = sizes[:, None] * np.linalg.cholesky(cone.split(data @ y)[1][0])

    def cycle(digits: int) -> Interpolated:
        exact = basis * rational_matrix([[rounded(Fraction(x), digits) for x in row] for row in factor])
        vectors = {symbol: list(map(to_fraction, row)) for symbol, row in zip(symbols, exact.tolist(), strict=True)}
        heights = {
            name: rounded(Fraction(x), digits) for name, x in zip(values, y[len(i) :], strict=True) if name != "1"
        }
        return Interpolated(vectors, heights, period)

    return list(map(cycle, DIGITS))


def find_cycle(setting: Setting, solver: Solver, progress: Progress) -> Slowest | None:
    longest = min(MAX_PERIOD, MAX_CALLS // max(1, len(setting.recurrence.calls)))
    for period in range(2, longest + 1):
        progress("looking for a cycle", period, longest)
        try:
            cycles = _cycles(setting, period, solver)
        except (SolverFailure, InputError, Rejected):
            continue
        for cycle in cycles:
            try:
                if is_as_slow(setting, cycle, "distance", Fraction(1)):
                    return Slowest(cycle, "distance", Fraction(1))
            except Rejected:
                continue
    return None
