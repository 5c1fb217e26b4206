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
from ratecert.verify.sdp.refine import Local, Thin, find_interior, refinements

# These further rounds tell fractions of about 30 digits.
ROUNDS = 30
# In the coordinates of a round, a multiplier or an eigenvalue below this is taken to vanish.
VANISHING = 1e-3


def _shape(thin: Thin) -> tuple[list[int], list[int]]:
    """Return the signs that vanish, and the rank of each block."""
    ranks = [int(np.count_nonzero(np.linalg.eigvalsh(block) > VANISHING)) for block in thin.white_blocks]
    return np.flatnonzero(thin.white_signs <= VANISHING).tolist(), ranks


def find_on_face(pencil: Pencil, gap: Fraction, unit: Fraction, solver: Solver) -> Local | None:
    """Find an interior point at the gap or, if there is none, a point within the face that holds every proof."""
    shape, watched, tried = None, list[Spans](), list[list[Span]]()
    for found in refinements(pencil, gap, unit, solver, ROUNDS):
        if isinstance(found, Local):
            return found
        with ctx.workprec(found.precision):
            blocks, before, shape = found.blocks(), shape, _shape(found)
            if shape != before:
                sizes = (np.exp2(-np.array(block.sizes, float)) for block in pencil.blocks)
                watched = list(map(Spans, blocks, shape[1], sizes))
                continue
            ranges = [span for spans, block in zip(watched, blocks, strict=True) if (span := spans.recognised(block))]
        if len(ranges) < len(blocks):
            continue
        if ranges in tried:
            return None
        tried.append(ranges)
        face = pencil.face(gap, shape[0], ranges)
        if face and (local := find_interior(face, gap, unit, solver)):
            return local
    return None
