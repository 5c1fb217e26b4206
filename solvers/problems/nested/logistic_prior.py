"""Defines g = the logistic training loss + lam |y - x|^2/2, and f = the held-out logistic loss. F is not convex."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.nested.base import Iterated, Sample
from ratecert.solvers.problems.nested.rows import Rows, above, as_ball, greatest, held_out, precise
from ratecert.solvers.problems.regression import signs_of, weight_or

# This is above the greatest third derivative of the loss, 1/(6 sqrt 3).
THIRD = Fraction(963, 10**4)


class LogisticPrior(Iterated):
    class_name = "bilevel"

    def __init__(self, backend: Backend, design: Design, spectrum: Spectrum, lam: Fraction | None = None) -> None:
        self.backend, (self._validation, self._training) = backend, held_out(backend, design, signs_of(design))
        self.counts, self._size = (len(self._validation), len(self._training)), design.features.shape[1]
        self._lam = weight_or("lam", lam, spectrum.greatest / (4 * len(design.target)))
        self.reach = float(len(design.target) / spectrum.greatest) ** 0.5
        super().__init__(self._lam, self.constants(None, Fraction(0))["l_g1"], Fraction(1))

    @precise()
    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        """Use that the loss has slopes up to 1 and curvatures up to 1/4. Cauchy-Schwarz over the rows gives l_g2."""
        training, validation, lam = self._training.moments, self._validation.moments, as_ball(self._lam)
        inner, outer = greatest(training.second), greatest(validation.second).max(lam / 10**30)
        fourth = greatest(training.weighted(training.squares))
        found = {"l_g1": lam + inner / 4, "l_g2": as_ball(THIRD) * (inner * fourth).sqrt()}
        found |= {"l_f0": outer.sqrt(), "l_f1": outer / 4}
        if batch:
            found |= {"sigma2_f": validation.second.trace() / batch, "sigma2_g1": training.second.trace() / batch}
            found["sigma2_g2"] = fourth / (16 * batch)
            found["l_g1"] = found["l_g1"].max(lam + found["sigma2_g2"] / lam)
        return {"mu_g": self._lam, "l_gxy": self._lam, **{name: above(ball) for name, ball in found.items()}}

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Start the first run at zero, and the others where the margins are about 1."""
        x, y = (self.reach if run else 0.0) * random.standard_normal((2, self._size))
        return x, y

    def _gradient(self, rows: Rows, y: Array, sample: Sample) -> Array:
        return (batch := rows.batch(sample)).mean(self.backend.xp.tanh(batch.times(y / 2)) - 1) / 2

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        return 0.0 * x, self._gradient(self._validation, y, sample)

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        return self._gradient(self._training, y, sample) + float(self._lam) * (y - x)

    def hessian(self, x: Array, y: Array, sample: Sample = None) -> Callable[[Array], Array]:
        batch = self._training.batch(sample)
        bends = (1 - self.backend.xp.tanh(batch.times(y / 2)) ** 2) / 4
        return lambda v: batch.mean(bends * batch.times(v)) + float(self._lam) * v

    def g_yy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self.hessian(x, y, sample)(v)

    def g_xy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return -float(self._lam) * v

    def gap(self, x: Array, y: Array) -> tuple[Floats, Floats]:
        """Return the validation loss as both the gap and its size, since F_low is 0."""
        xp, margins = self.backend.xp, self._validation.batch(None).times(y)
        loss = self.backend.to_host(xp.mean(xp.logaddexp(xp.zeros_like(margins), -margins), axis=0))
        return loss, loss
