"""Gives a run the errors that an inexact class allows."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ratecert.certificates.axioms.classes.parts import Part
from ratecert.certificates.axioms.oracles import ORACLES
from ratecert.certificates.methods.handles import Answer
from ratecert.solvers.arrays.batches import Batch
from ratecert.solvers.problems.sampling import AnyProblem


def with_errors(answer: Answer, problem: AnyProblem, parts: Sequence[Part]) -> Answer:
    """Shorten each gradient by the share eps, and shift it by delta. Where both are allowed, each takes a part."""

    def erring(oracle: str, term: int, points: tuple[Batch, ...], step: Fraction | float | None) -> Any:
        part, (point, *_) = parts[term], points
        if not ((part.eps or part.delta) and ORACLES[oracle].may_err):
            return answer(oracle, term, points, step)
        share = 0.5**0.5 if part.eps and part.delta else 1.0
        eps, shift = share * float(part.eps), share * float(part.delta) / point.array.shape[0] ** 0.5
        if not ORACLES[oracle].lands:
            return answer(oracle, term, points, step) * (1 - eps) + shift
        # This is where the exact prox takes v + e, for e = shift - eps (landing - v).
        start = point + shift / (1 + eps)
        landing = Batch(problem.answer(oracle, term, [start.array], float(step) / (1 + eps) if step else None))
        return answer(oracle, term, (point + shift - (landing - point) * eps,), step)

    return erring if any(part.eps or part.delta for part in parts) else answer
