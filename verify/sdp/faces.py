"""Finds the face of a pencil on which the proofs of a tight rate lie, since those have no interior.

At a tight gap the margin stays 0 in every round of refinement, while the multipliers and the eigenvalues that must
vanish lose five more digits each time. That goes on until the null vectors can be read off as fractions.
"""

from fractions import Fraction

import numpy as np
from flint import ctx

from ratecert.verify.sdp.backends import Solver
from ratecert.verify.sdp.pencil import Pencil
from ratecert.verify.sdp.recognition import Span, Spans
from ratecert.verify.sdp.refine import Local, Thin, find_interior, refinements, usual_rounds

# These further rounds tell fractions of about 30 digits.
ROUNDS = 30
# In the coordinates of a round, what stays is near 1, and what vanishes is at most about the root of the shift.
VANISHING = 0.05
# A shape holds the signs that vanish, and the rank of each block.
Shape = tuple[list[int], list[int]]


def _shape(thin: Thin) -> Shape:
    ranks = [int(np.count_nonzero(np.linalg.eigvalsh(block) > VANISHING)) for block in thin.white_blocks]
    return np.flatnonzero(thin.white_signs <= VANISHING).tolist(), ranks


def find_on_face(pencil: Pencil, gap: Fraction, unit: Fraction, solver: Solver) -> Local | None:
    """Find an interior point at the gap or, if there is none, a point within the face that holds every proof."""
    shape, watched, tried = None, list[Spans](), list[tuple[Shape, list[Span]]]()
    scale, unscaled = len(pencil.signs.sizes) - 1, 0
    for found in refinements(pencil, gap, unit, solver, ROUNDS):
        if isinstance(found, Local):
            return found
        with ctx.workprec(found.precision):
            blocks, before, shape = found.blocks(), shape, _shape(found)
            # A V that bounds no metric contracts at any gap, so a false rate too can keep the margin at 0.
            if (unscaled := unscaled + (scale in shape[0])) >= usual_rounds(pencil, unit):
                return None
            if shape != before:
                sizes = (np.exp2(-np.array(block.sizes, float)) for block in pencil.blocks)
                watched = list(map(Spans, blocks, shape[1], sizes))
                continue
            ranges = [span for spans, block in zip(watched, blocks, strict=True) if (span := spans.recognised(block))]
        # A face that has failed may belong to a gap a hair away, and then later rounds tell the two apart.
        if len(ranges) < len(blocks) or (shape, ranges) in tried:
            continue
        tried.append((shape, ranges))
        face = pencil.face(gap, shape[0], ranges)
        if face and (local := find_interior(face, gap, unit, solver)):
            return local
    return None
