"""Defines f = |A x - y|^2 - w |y - t|^2: least squares against an adversary who pays w to move the target t."""

from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import DOWN, UP, exact_text, rounded
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.hessians import hessian_of, placed
from ratecert.solvers.arrays.recall import recalling
from ratecert.solvers.problems.base import Enclosure, SaddleProblem
from ratecert.solvers.problems.components.robust_rows import RobustRows
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.regression import by_rows

DIGITS = 4


class RobustLeastSquares(SaddleProblem):
    def __init__(self, backend: Backend, design: Design, spectrum: Spectrum, *, w: Fraction) -> None:
        if not 1 < w <= 10**50:
            raise InputError(f"w must be above 1 and at most 1e50, not {exact_text(w)}")
        self.backend = backend
        self._features = design.features
        self.constants = {
            "mu_x": rounded(2 * spectrum.least, DIGITS, DOWN),
            "mu_y": 2 * (w - 1),
            "L_xx": rounded(2 * spectrum.greatest, DIGITS, UP),
            "L_xy": rounded(2 * spectrum.norm, DIGITS, UP),
            "L_yy": 2 * (w - 1),
        }
        self._w, self._excess = float(w), float(w - 1)
        self.concavity = 2 * self._excess
        self._spread = float(np.sqrt(np.mean(design.target**2))) or 1.0
        self._reach = 1 / max(float(spectrum.greatest), 1e-200)
        self.magnitude = float(design.target @ design.target) * self._w**2 / self._excess
        self._A, self._pull = backend.to_device(design.features), backend.to_device(self._w * design.target[:, None])
        self._factor, self._projected = backend.to_device(spectrum.factor), backend.to_device(spectrum.projected)
        self._pulled = recalling(lambda x: 2 * (self._pull - self._A @ x))
        self._gram = placed(backend, hessian_of(spectrum.factor))
        if spectrum.minimiser is not None:
            x = backend.to_device(spectrum.minimiser)
            self.solution = x, (self._pull - self._A @ x) / self._excess
        self.warnings = spectrum.warnings
        self.split = lambda: RobustRows(
            backend, (design.features, design.target), w, by_rows(backend, design, spectrum)
        )

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Start the first run at zero, and the others at random points of the data's scale."""
        spread = self._spread if run or not self.magnitude else 0.0
        pull, y = spread * random.standard_normal((2, self._features.shape[0]))
        # The start goes through A', so that the order of the columns does not matter.
        return self._reach * (pull @ self._features), y

    def grad_x(self, x: Array, y: Array) -> Array:
        return 2 * (self._gram @ x - self._A.T @ y)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._pulled(x) - self.concavity * y

    def gaps(self, x: Array, y: Array, claimed: Blocks) -> tuple[Enclosure, Enclosure]:
        """Return both gaps as squares, since differences of f would cancel. Here g = w |A x - t|^2/(w - 1)."""
        a = self._w / self._excess * self.backend.squares(self._factor @ x - self._projected)
        return Enclosure.exactly(a), Enclosure.exactly(self.backend.squares(self.grad_y(x, y)) / (4 * self._excess))
