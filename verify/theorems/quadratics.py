"""Gives in closed form the rates on the quadratics of extreme curvature. A tight rate is often the largest of them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import inf
from typing import Any

import sympy

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.methods.recurrence import Call
from ratecert.certificates.settings.families import Family, changed
from ratecert.verify.theorems.regions import Piece

MAX_MEMBERS = 32


def _curvatures(part: Part, piece: Piece, turn: Any) -> Iterator[tuple[Any, Any]]:
    """Yield a + i turn, with the square of the turn. None stands for the indicator of a point."""
    for a in dict.fromkeys([part.lo, part.hi]):
        yield (None if a == inf else piece.expression(a)), 0
        with suppress(Rejected):
            if a != inf and 0 != (spin := min(kind.spin(kind, a) for kind in part.kinds)) != inf:
                yield piece.expression(a) + sympy.I * turn, piece.expression(spin)


def quadratic_rates(family: Family, piece: Piece) -> list[Any]:
    """Return the squared moduli of those eigenvalues of a step that are rational functions."""
    if (setting := family.at(piece.cell)).function_class.is_finite_sum:
        return []
    parts, step = getattr(setting.function_class, "parts", []), changed(setting.recurrence, piece.expression)
    turns = [sympy.Dummy(real=True) for _ in parts]
    members, rates = list(product(*map(_curvatures, parts, [piece] * len(parts), turns))), []
    for member in members[:MAX_MEMBERS] if parts else ():

        def answer(call: Call, point: Any, member: Any = member) -> Any:
            curvature = member[call.term][0]
            return 0 if curvature is None else point / (1 + call.step * curvature) if call.step else curvature * point

        known = {name: sympy.Dummy() for name in step.successor}
        starts = list(known.values())
        for call in step.calls:
            known[call.result] = answer(call, sum(x * known[name] for name, x in call.points[0].coefficients.items()))
        matrix = sympy.Matrix(
            [sum(x * known[name] for name, x in new.coefficients.items()) for new in step.successor.values()]
        ).jacobian(starts)
        if matrix.rows > 1 and (matrix.rows > 2 or sympy.cancel(matrix.det()) != 0):
            continue
        square = sympy.cancel(sympy.together(matrix.trace() * matrix.trace().subs(sympy.I, -sympy.I)))
        with_turns = square.subs({turn: sympy.sqrt(spin) for turn, (_, spin) in zip(turns, member, strict=True)})
        if with_turns.is_rational_function() and not with_turns.has(sympy.I):
            rates.append(sympy.factor(with_turns))
    return list(dict.fromkeys(rates))
