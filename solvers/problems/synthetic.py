"""Builds problems of any size: a quadratic, a bilinear game, and a fit by relative entropy."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, exact_text, rounded
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.problems.components.scattered import Scattered
from ratecert.solvers.problems.quadratic import dimension, spread_curvatures
from ratecert.solvers.problems.sums import SumProblem
from ratecert.solvers.problems.terms.simple import Box, Linear
from ratecert.solvers.problems.terms.structured import RelativeEntropy


def bowl(backend: Backend, *, d: Fraction, kappa: Fraction, components: Fraction) -> SumProblem:
    curvatures = spread_curvatures(d, kappa)
    term = Linear(backend, np.diag(curvatures[:, 0]), 0 * curvatures, 0 * curvatures)
    term.quadratic, term.mu, term.pl, term.L = True, 1 / kappa, 1 / kappa, Fraction(1)
    whole, constants = SumProblem(backend, [term], 0 * curvatures), {"mu": term.mu, "L": term.L}
    return replace(
        whole,
        split=partial(Scattered, backend, whole.answer, {"x": len(curvatures)}, constants, components, curvatures),
    )


def bilinear(backend: Backend, *, d: Fraction, l2: Fraction, box: Fraction) -> SumProblem:
    """Build the operator of x' C y + (l2/2)(|x|^2 - |y|^2), where the singular values of C spread over [0.1, 1]."""
    for name, value in ("l2", l2), ("box", box):
        if value and not Fraction(1, 10**50) <= value <= 10**50:
            raise InputError(f"{name} must be 0, or from 1e-50 to 1e50, not {exact_text(value)}")
    size = dimension(d)
    left, right = np.linalg.qr(np.random.default_rng(0).standard_normal((2, size, size)))[0]
    coupling, origin = (1 - 1e-9) * left * np.geomspace(1, 0.1, size) @ right, np.zeros((2 * size, 1))
    matrix = np.block([[0 * coupling, coupling], [-coupling.T, 0 * coupling]]) + float(l2) * np.eye(2 * size)
    game = Linear(backend, matrix, origin, origin)
    game.operator, game.mu, game.L = True, l2, max(l2, rounded(root(1 + l2**2), 6, UP))
    if not box:
        return SumProblem(backend, [game], origin)
    limits = -float(box), float(box)
    inside = partial(np.clip, a_min=limits[0], a_max=limits[1])
    return SumProblem(backend, [game, Box(backend, origin, origin, *limits)], origin, allowed=inside)


def relative_entropy(backend: Backend, *, d: Fraction) -> SumProblem:
    random, size = np.random.default_rng(0), dimension(d)
    matrix, solution = random.exponential(size=(2 * size, size)) ** 3, random.uniform(0.5, 2, (size, 1))
    term = RelativeEntropy(backend, (1 - 1e-9) * matrix / matrix.sum(axis=0), solution)
    return SumProblem(backend, [term], solution, rows=len(matrix), allowed=np.exp)
