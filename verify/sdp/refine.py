"""Finds an interior point of a pencil, however thin its feasible set is, with a solver that works in doubles.

Each round solves for the greatest margin. While that is too close to 0 for its sign to be trusted, the matrix is
shifted a little and whitened, the variables are made orthonormal, and the problem is rebuilt in these coordinates from
the exact data in high precision. Each round widens the thin directions by about five digits. The fixed trace bounds
the correction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
from flint import arb, arb_mat, ctx, fmpq_mat

from ratecert.solvers.arrays.exact import binary_size, midpoint, to_floats, to_fmpq
from ratecert.solvers.arrays.floats import Floats
from ratecert.verify.sdp.backends import Solver, SolverFailure
from ratecert.verify.sdp.cone import Cone, Whitening
from ratecert.verify.sdp.pencil import Pencil, triangle

CLEAR_MARGIN = 1e-4
SHIFT = 1e-5
BITS_PER_ROUND = 24


def _ball(value: Fraction) -> arb:
    return arb(to_fmpq(value))


def _diagonal(exponents: list[int]) -> arb_mat:
    matrix = arb_mat(len(exponents), len(exponents))
    for index, exponent in enumerate(exponents):
        matrix[index, index] = arb(2) ** exponent
    return matrix


@dataclass(frozen=True)
class Local:
    """A local pencil is the pencil in doubles around an interior point.

    At the gap `gap + shift * unit` its matrix is `(data + shift * slope) @ y`.
    """

    pencil: Pencil
    cone: Cone
    gap: Fraction
    unit: Fraction
    data: Floats
    slope: Floats
    size: Floats
    size_slope: Floats
    y: Floats
    variables: arb_mat
    precision: int
    frame: "_Frame"

    def trace(self, shift: float) -> Floats:
        """Return the row that gives the matrix's trace in the original units. That of another gap may be negative."""
        return self.size + shift * self.size_slope

    def row(self, exact: fmpq_mat) -> tuple[Floats, Fraction]:
        """Return a linear function of z as one of y, with its largest entry near 1, and the factor divided out."""
        with ctx.workprec(self.precision):
            row = arb_mat(exact) * self.variables
            unit = max(abs(midpoint(entry)) for entry in row.entries()) or Fraction(1)
            return to_floats(row / _ball(unit))[0], unit

    def slope_towards(self, other: Pencil, distance: Fraction, gap: Fraction, y: Floats) -> Floats:
        """Return how the matrix at y changes on the way to another pencil, for each unit of the distance to it."""
        if not self.pencil.is_like(other):
            return np.zeros(len(self.data))
        with ctx.workprec(self.precision):
            z, at = self.variables * arb_mat(y[:, None].tolist()), to_fmpq(gap)
            pairs = zip(other.all_blocks, self.pencil.all_blocks, strict=True)
            changes = (arb_mat(new.constant - old.constant + (new.slope - old.slope) * at) for new, old in pairs)
            return self.frame.whitened([change * z / _ball(distance) for change in changes])[:, 0]

    def in_doubles(self, matrices: list[fmpq_mat]) -> Floats:
        """Take the blocks' constants and then their slopes. Return what they would make `data` and `slope`."""
        halves = matrices[: len(matrices) // 2], [each * to_fmpq(self.unit) for each in matrices[len(matrices) // 2 :]]
        with ctx.workprec(self.precision):
            return np.array([self.frame.floats(list(map(arb_mat, half)), may_vanish=True) for half in halves])

    def exact(self, y: Floats) -> list[Fraction]:
        with ctx.workprec(self.precision):
            return [midpoint(entry) for entry in (self.variables * arb_mat(y[:, None].tolist())).entries()]


@dataclass(frozen=True)
class Thin:
    """A thin point z has a margin too near 0 to tell its sign. Its white matrix is in the coordinates of its round."""

    white_signs: Floats
    white_blocks: list[Floats]
    constants: list[arb_mat]
    z: arb_mat
    precision: int

    def blocks(self) -> list[arb_mat]:
        """Return the blocks in the pencil's own coordinates."""
        blocks = [arb_mat(len(white), len(white)) for white in self.white_blocks]
        for block, constant in zip(blocks, self.constants, strict=True):
            for (i, j), entry in zip(triangle(block.nrows()), (constant * self.z).mid().entries(), strict=True):
                block[i, j] = block[j, i] = entry
        return blocks


class _Frame:
    """A frame holds the pencil at one gap, with the change of coordinates so far, in high precision."""

    def __init__(self, pencil: Pencil, gap: Fraction) -> None:
        self.cone = Cone(len(pencil.signs.sizes), [len(block.sizes) for block in pencil.blocks])
        self._blocks, self._gap = pencil.all_blocks, gap
        self.read()
        self._signs = np.array(pencil.signs.sizes)
        self._maps = [_diagonal([b.sizes[i] + b.sizes[j] for i, j in triangle(len(b.sizes))]) for b in pencil.blocks]
        self.variables = _diagonal([-size for size in pencil.sizes])
        self.trace, self.trace_slope = (self._trace(pencil, parts) for parts in (self.constants, self.slopes))

    def _trace(self, pencil: Pencil, parts: list[arb_mat]) -> arb_mat:
        trace = arb_mat([[arb(2) ** size for size in pencil.signs.sizes]]) * parts[0]
        for rows, scale, part in zip(self.cone.rows[1:], self._maps, parts[1:], strict=True):
            trace += arb_mat([self.cone.identity[rows].tolist()]) * scale * part
        return trace

    def read(self) -> None:
        """Take in the exact data, at the working precision."""
        self.slopes = [arb_mat(block.slope) for block in self._blocks]
        self.constants = [
            arb_mat(block.constant) + slope * _ball(self._gap)
            for block, slope in zip(self._blocks, self.slopes, strict=True)
        ]

    def whitened(self, parts: list[arb_mat]) -> Floats:
        signs, *blocks = parts
        with np.errstate(over="ignore"):
            scaled = np.ldexp(to_floats(signs), self._signs[:, None])
        return np.vstack([scaled, *(to_floats(m * block) for m, block in zip(self._maps, blocks, strict=True))])

    def floats(self, parts: list[arb_mat], *, may_vanish: bool = False) -> Floats:
        data = self.whitened([part * self.variables for part in parts])
        if not (np.isfinite(data).all() and (may_vanish or data.any())):
            raise SolverFailure("the problem's scales lie beyond the range of floating point")
        return data

    def whiten(self, whitening: Whitening) -> None:
        self._signs = self._signs + np.round(np.log2(whitening.signs)).astype(int)
        self._maps = [
            (arb_mat(new.tolist()) * old).mid() for new, old in zip(whitening.blocks, self._maps, strict=True)
        ]

    def adopt(self, other: Self) -> None:
        """Take the coordinates of the frame of a pencil that is like this one."""
        self._signs, self._maps, self.variables = other._signs, other._maps, other.variables

    def local(self, pencil: Pencil, unit: Fraction, data: Floats, y: Floats, precision: int) -> Local:
        with ctx.workprec(precision):
            slope = self.floats([part * _ball(unit) for part in self.slopes], may_vanish=True)
            size, moving = (to_floats(row * self.variables)[0] for row in (self.trace, self.trace_slope * _ball(unit)))
        return Local(pencil, self.cone, self._gap, unit, data, slope, size, moving, y, self.variables, precision, self)

    def orthonormalise(self, data: Floats) -> Floats:
        self.variables = (self.variables * arb_mat(self.cone.orthonormaliser(data).tolist())).mid()
        return self.floats(self.constants)


def _thinness(pencil: Pencil, unit: Fraction) -> int:
    return max(0, -binary_size(unit)) + pencil.spread


def usual_rounds(pencil: Pencil, unit: Fraction) -> int:
    return 5 + _thinness(pencil, unit) // 10


def refinements(
    pencil: Pencil, gap: Fraction, unit: Fraction, solver: Solver, further: int = 0
) -> Iterator[Local | Thin]:
    """Yield the point of each round, up to the first that is interior. Stop if the margin is clearly negative."""
    precision = 192 + 4 * _thinness(pencil, unit)
    with ctx.workprec(precision):
        frame = _Frame(pencil, gap)
        cone = frame.cone
        data = frame.orthonormalise(frame.floats(frame.constants))
    usual, finest = usual_rounds(pencil, unit), precision + BITS_PER_ROUND * further
    for count in range(usual + further):
        y, accuracy = solver.centre(cone, data)
        margin = cone.eigenvalues(data @ y).min()
        if margin > CLEAR_MARGIN:
            yield frame.local(pencil, unit, data, y, precision)
        if not -100 * accuracy <= margin <= CLEAR_MARGIN:
            return
        with ctx.workprec(precision):
            z = frame.variables * arb_mat(y[:, None].tolist())
        yield Thin(*cone.split(data @ y), frame.constants[1:], z, precision)
        whitening = cone.whitening(data @ y + max(SHIFT, -3 * margin) * cone.identity, exact=True)
        # A map that is rounded is no congruence, and every later round magnifies the difference.
        with ctx.workprec(finest):
            frame.whiten(whitening)
        precision += BITS_PER_ROUND if count >= usual else 0
        with ctx.workprec(precision):
            if count >= usual:
                frame.read()
            data = frame.orthonormalise(cone.whiten(whitening, data))


def find_interior(pencil: Pencil, gap: Fraction, unit: Fraction, solver: Solver) -> Local | None:
    """Find an interior point at the gap. `unit`, the size of the gaps in question, tells how thin the set may be."""
    return next((found for found in refinements(pencil, gap, unit, solver) if isinstance(found, Local)), None)


def in_frame_of(nearby: Local, pencil: Pencil, unit: Fraction) -> Local | None:
    """Return the pencil in the coordinates of one at nearby steps. Its point y need not be inside."""
    if not nearby.pencil.is_like(pencil):
        return None
    with ctx.workprec(nearby.precision):
        (frame := _Frame(pencil, nearby.gap)).adopt(nearby.frame)
        return frame.local(pencil, unit, frame.floats(frame.constants), nearby.y, nearby.precision)
