"""Turns a certificate's witness into a problem that can be run, with the state that the method starts from."""

from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes import constant_names
from ratecert.certificates.axioms.classes.unknown_sum import UnknownSum
from ratecert.certificates.axioms.quantities import Measure
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import unknown_starts
from ratecert.certificates.settings.unroll import unknown_run
from ratecert.certificates.witnesses.families import Interpolated, Quadratic, Witness
from ratecert.certificates.witnesses.linear import LinearSum, Piece
from ratecert.certificates.witnesses.members import member_of
from ratecert.certificates.witnesses.saddle_quadratic import SaddleQuadratic
from ratecert.certificates.witnesses.samples import Assignment, unknown_cycle
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.base import SaddleProblem
from ratecert.solvers.problems.own import OwnProblem
from ratecert.solvers.problems.stated import Problem
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.base import Term
from ratecert.solvers.problems.terms.interpolants import Curved, Extended, TwoSided
from ratecert.solvers.problems.terms.simple import Box, Linear, Moved

# A start is keyed by variable for a rate, and by space for a horizon.
Start = dict[str, Floats]


def _column(entries: object) -> Floats:
    return np.array(entries, dtype=float).reshape(-1, 1)


def _piece(backend: Backend, piece: Piece, solution: Floats) -> Term:
    size = len(solution)
    slope, spin = float(piece.slope) * np.eye(size, 1), float(piece.spin) * float(piece.turn) ** 0.5
    turn = np.array([[piece.a, -spin], [spin, piece.a]], float)
    if piece.pinned:
        return Box(backend, solution, slope, solution[0, 0], solution[0, 0])
    if piece.left != piece.a:
        return TwoSided(float(piece.a), float(piece.left))
    return Linear(backend, turn[:size, :size], solution, slope)


def _saddle(backend: Backend, member: SaddleQuadratic, setting: Setting) -> SaddleProblem:
    p, c, q = map(float, (member.p, member.c, member.q))
    if "mu" not in constant_names(setting.class_name):
        raise InputError("this witness is replayed exactly by check, but cannot be run on arrays")
    stated = Problem(
        lambda x, y: p * x + c * y,
        lambda x, y: c * x - q * y,
        x0=[1.0],
        y0=[1.0],
        constants={},
        f=lambda x, y: (p * x * x / 2 + c * x * y - q * y * y / 2)[0],
        g=lambda x: (p + c * c / q) * x[0] ** 2 / 2,
        g_min=0,
        solution=([0.0], [0.0]),
        batched=True,
    )
    return OwnProblem(backend, stated, setting.parameters)


def _interpolated(
    backend: Backend, setting: Setting, measure: Measure | None, witness: Interpolated
) -> tuple[SumProblem, Start]:
    """Build terms through the samples. They are written about the solution, and moved there if it is not at 0."""
    if measure:
        member = unknown_run(setting.narrowed, measure)[0]
        starts = unknown_starts(member, setting)
    else:
        member, (starts, *_) = unknown_cycle(setting, witness.period or 0)
    assert isinstance(member, UnknownSum)
    value = Assignment(member, witness)

    def place(vector: Vector) -> Floats:
        names = {name: member.definitions.get(name, Vector.basis("x", name)) for name in vector.coefficients}
        return _column(value.coordinates(vector.substitute(names) if names else vector))

    solution, terms = place(member.solution()["x*"]), list[Term]()
    for index, (part, samples) in enumerate(zip(member.parts, member.samples, strict=True)):
        points, gradients = (np.hstack([place(getattr(s, field)) for s in samples]) for field in ("point", "gradient"))
        lo, hi = float(part.lo), float("inf" if part.set_valued else part.hi)
        if part.rigid is not None:
            terms.append(Linear(backend, lo * np.eye(len(points)), 0 * solution, gradients[:, :1]))
        elif part.operator:
            steps = [call.step for step in setting.schedule for call in step.calls if call.term == index and call.step]
            terms.append(Extended(points, gradients, lo, hi, float(steps[0] if steps else Fraction(1))))
        else:
            values = np.array([float(value(sample.value)) for sample in samples])
            terms.append(Curved((points, gradients, values), lo, hi, indicator=part.indicator))
    moved = [Moved(term, solution) for term in terms] if solution.any() else terms
    return SumProblem(backend, moved, solution), {name: place(vector) for name, vector in starts.items()}


def witness_problem(
    backend: Backend, setting: Setting, measure: Measure | None, witness: Witness
) -> tuple[SumProblem | SaddleProblem, Start]:
    members = setting.function_class
    if members.has_map or not setting.is_linear:
        raise InputError("this witness is replayed exactly by check, but cannot be run on arrays")
    if isinstance(witness, Interpolated):
        return _interpolated(backend, setting, measure, witness)
    member = member_of(setting.function_class, witness.coefficients)
    start = {
        name: _column(x) for name, x in (witness.start if isinstance(witness, Quadratic) else witness.rays[0]).items()
    }
    if isinstance(member, SaddleQuadratic):
        return _saddle(backend, member, setting), start
    assert isinstance(member, LinearSum)
    start = {name: x * _column([1, float(member.pieces[0].turn) ** 0.5])[: len(x)] for name, x in start.items()}
    solution = float(member.solution()["x*"].coordinate(0)) * np.eye(member.dimensions["x"], 1)
    return SumProblem(backend, [_piece(backend, piece, solution) for piece in member.pieces], solution), start
