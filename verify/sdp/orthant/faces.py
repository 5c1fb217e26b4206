"""Finds the face on which a program without an interior lies. A tight bound always gives such a program."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from scipy import linalg

from ratecert.solvers.arrays.exact import to_fmpq
from ratecert.verify.sdp.orthant.path import Point
from ratecert.verify.sdp.orthant.program import Program
from ratecert.verify.sdp.orthant.system import SCALE

# A number is taken to have a positive limit if it keeps this share of its size while mu falls by `SPAN`.
STEADY, SPAN = 0.6, 300


def _earlier(points: Sequence[Point]) -> Point:
    return next((point for point in reversed(points) if point.mu > SPAN * points[-1].mu), points[0])


def keeps_goal(program: Program, points: Sequence[Point]) -> bool:
    """Say whether the weight of the goal seems to have a positive limit."""
    own, last = [scalar.label.role == SCALE for scalar in program.scalars], points[-1]
    now, before = last.scalars[own], _earlier(points).scalars[own]
    return last.is_feasible or bool(np.any((now > STEADY * before) & (now > 10 * last.dual_scalars[own])))


def _simplest(value: float, error: float) -> Fraction | None:
    """Return the simple fraction that the value stands for, if chance would not have given one as near."""
    for limit in (1, 10, 100, 1000, 10**4, 10**5):
        near = Fraction(value).limit_denominator(limit)
        if abs(near - value) <= error:
            return near if near.denominator**2 * error < 0.03 or near.denominator <= 2 else None
    return None


def _kernel(span: Any, scales: Any, error: float) -> list[dict[int, Any]] | None:
    """Return rational vectors that span all that is orthogonal to the columns, which are in balanced units."""
    rank = span.shape[1]
    order = linalg.qr(span.T, mode="r", pivoting=True)[1]
    pivots, others = order[:rank], sorted(order[rank:])
    echelon, kernel = np.linalg.solve(span[pivots].T, span.T), []
    for other in others:
        vector = {int(other): fmpq(1)}
        for pivot, entry in zip(pivots, echelon[:, other], strict=True):
            ratio = scales[pivot] / scales[other]
            if abs(entry) > error:
                # An entry may be simple as it is, or in the balanced units.
                near = _simplest(-entry * ratio, error * ratio) or Fraction(ratio) * (_simplest(-entry, error) or 0)
                if not near:
                    return None
                vector[int(pivot)] = to_fmpq(near)
        kernel.append(vector)
    return kernel


def narrowed(program: Program, points: Sequence[Point], scales: Any) -> Program | None:
    """Drop each direction in which the dual has a positive limit. Return None if none is found exactly."""
    last, earlier, first = points[-1], _earlier(points), len(program.scalars)
    forced = (last.dual_scalars > STEADY * earlier.dual_scalars) & (last.dual_scalars > 10 * last.scalars)
    forced &= [not scalar.is_free for scalar in program.scalars]
    blocks, changed = [], forced.any()
    for index, block in enumerate(program.blocks):
        own, first = scales[first : first + len(block.frame)], first + len(block.frame)
        values, vectors = np.linalg.eigh(last.dual_matrices[index])
        before, turned = np.linalg.eigh(earlier.dual_matrices[index])
        steady = (values > STEADY * before) & (values**2 > 10 * last.mu)
        rank, kernel = int(np.argmin([*steady[::-1], False])), None
        if rank:
            span, old = vectors[:, -rank:], turned[:, -rank:]
            drift = max(abs(span - old @ (old.T @ span)).max(), 1e-11)
            kernel = next(
                (
                    found
                    for share in (0.01, 0.1, 1, 10)
                    if (found := _kernel(span, own, min(share * drift, 0.05))) is not None
                ),
                None,
            )
        changed |= kernel is not None
        blocks.append(block if kernel is None else block.narrowed(kernel))
    scalars = [scalar for scalar, is_zero in zip(program.scalars, forced, strict=True) if not is_zero]
    return replace(program, scalars=scalars, blocks=[block for block in blocks if block.frame]) if changed else None
