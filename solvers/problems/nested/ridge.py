"""Tunes a ridge regression on held-out rows: its prior, which has a certificate, or its weight, which has none."""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from ratecert.certificates.format.rationals import DOWN, Weights, rounded
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.exact import to_floats
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.data.design import Design
from ratecert.solvers.problems.data.spectrum import Spectrum
from ratecert.solvers.problems.nested.base import NestedProblem, Sample, Truth
from ratecert.solvers.problems.nested.rows import (
    Rows,
    above,
    as_ball,
    greatest,
    held_out,
    identity,
    inverse,
    least,
    precise,
)
from ratecert.solvers.problems.regression import weight_or


class _Squares:
    """This loss is the mean of (a_i y - t_i)^2/2. Its whole gradient takes no pass over the rows."""

    def __init__(self, backend: Backend, rows: Rows) -> None:
        self.rows, self.targets = rows, arb_mat(rows.target[:, None].tolist())
        self.second, self.pull = rows.moments.second, rows.moments.rows.transpose() * self.targets / len(rows)
        self._second, self._pull = (backend.to_device(to_floats(part)) for part in (self.second, self.pull))

    def curvature(self, v: Array, sample: Sample) -> Array:
        return self._second @ v if sample is None else (batch := self.rows.batch(sample)).mean(batch.times(v))

    def gradient(self, y: Array, sample: Sample) -> Array:
        if sample is None:
            return self._second @ y - self._pull
        return (batch := self.rows.batch(sample)).mean(batch.times(y) - batch.target)

    def variances(self, y: arb_mat, by_gradient: arb_mat, batch: int) -> list[Fraction]:
        """Return the factors of 1, D and G that bound a batch's variance at y + by_gradient grad F + d."""
        moments, slope = self.rows.moments, self.second * y - self.pull
        misfits = (moments.rows * y - self.targets).entries()
        mean_square = sum((a * r * r for a, r in zip(moments.squares, misfits, strict=True)), arb(0)) / moments.n
        growths = moments.spread, by_gradient.transpose() * moments.spread * by_gradient
        return [
            above(3 * x / batch) for x in (mean_square - (slope.transpose() * slope).trace(), *map(greatest, growths))
        ]


class _Ridge(NestedProblem):
    class_name = "bilevel"

    def __init__(self, backend: Backend, design: Design) -> None:
        self.backend, parts = backend, held_out(backend, design)
        self.counts, self._size = (len(parts[0]), len(parts[1])), design.features.shape[1]
        self._validation, self._training = (_Squares(backend, rows) for rows in parts)


class RidgePrior(_Ridge):
    """Here g = the training loss + lam |y - x|^2/2 and f = the validation loss + tau |x|^2/2, so y* = J x + offset."""

    @precise()
    def __init__(
        self,
        backend: Backend,
        design: Design,
        spectrum: Spectrum,
        lam: Fraction | None = None,
        tau: Fraction | None = None,
    ) -> None:
        super().__init__(backend, design)
        self._lam = weight_or("lam", lam, spectrum.greatest / len(design.target))
        self._tau, one = weight_or("tau", tau, self._lam / 100), identity(self._size)
        self._inner, validation = self._training.second + one * as_ball(self._lam), self._validation
        solve = inverse(self._inner)
        self._J, offset = solve * as_ball(self._lam), solve * self._training.pull
        self._hessian = one * as_ball(self._tau) + self._J * validation.second * self._J
        self._flatness = inverse(self._hessian)
        best = self._flatness * self._J * (validation.pull - validation.second * offset)
        self._best_y, self._best = self._J * best + offset, to_floats(best)
        self.reach = float(np.linalg.norm(self._best) + np.linalg.norm(to_floats(offset)))
        self._arrays = [backend.to_device(to_floats(part)) for part in (self._J, offset, self._hessian, best)]

    @precise()
    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        validation, by_gradient, mu = self._validation, self._J * self._flatness, least(self._inner)
        slope, pulled = validation.second * self._best_y - validation.pull, validation.second * by_gradient
        L_y, steepest = above(as_ball(self._lam / mu)), above(greatest(validation.second))
        found = {"mu_g": mu, "l_g1": above(greatest(self._inner)), "l_gxy": self._lam, "l_g2": Fraction(0)}
        found |= {"l_f1": max(steepest, self._tau), "L_y": L_y, "L_F": above(greatest(self._hessian))}
        found["L_f"] = above(as_ball(L_y * found["l_f1"]))
        found["B0"] = above((2 * (slope.transpose() * slope).trace()).abs_upper().sqrt())
        found["B1"] = above((2 * greatest(pulled.transpose() * pulled)).sqrt())
        if batch:
            for names, squares in (("sigma2_f", "v1", "v2"), validation), (("sigma2_g1", "w1", "w2"), self._training):
                found |= dict(zip(names, squares.variances(self._best_y, by_gradient, batch), strict=True))
            found["sigma2_g2"] = above(greatest(self._training.rows.moments.spread) / batch)
            # This makes r least.
            found["l_g1"] = max(found["l_g1"], above(as_ball(mu + found["sigma2_g2"] / mu)))
        return found

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Start the first run at zero, and the others at random points of the solution's size."""
        spread = (self.reach or 1) / self._size**0.5 if run or not self.reach else 0.0
        x, y = spread * random.standard_normal((2, self._size))
        return x, y

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        return float(self._tau) * x, self._validation.gradient(y, sample)

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        return self._training.gradient(y, sample) + float(self._lam) * (y - x)

    def g_yy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self._training.curvature(v, sample) + float(self._lam) * v

    def g_xy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return -float(self._lam) * v

    def pull_back(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self._arrays[0] @ v

    def truth(self, x: Array, y: Array) -> Truth:
        J, offset, hessian, best = self._arrays
        gradient = hessian @ (x - best)
        return Truth(self.backend.dots(gradient, x - best) / 2, gradient, J @ x + offset)


class RidgeWeight(_Ridge):
    """Here g = the training loss + w(x) |y|^2/2 for a scalar x, and the sigmoid w rises from lam/100 to 1.01 lam."""

    broken = "A2, that g_xy is bounded: here it is w'(x) y, which grows with y"

    @precise()
    def __init__(self, backend: Backend, design: Design, spectrum: Spectrum, lam: Fraction | None = None) -> None:
        super().__init__(backend, design)
        self._lam = float(weight_or("lam", lam, spectrum.greatest / len(design.target)))
        values, vectors = np.linalg.eigh(to_floats(self._training.second))
        self._values, self._vectors = backend.to_device(values.clip(0)[:, None]), backend.to_device(vectors)
        self._top = rounded(Fraction(values.max() + 1.02 * self._lam), 3)

    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        """Return steps that serve to run the problem, whose F has a curvature of about its own size."""
        size = Fraction(float(np.mean(self._validation.rows.target**2)) or 1)
        steps = {"alpha": rounded(1 / size, 2, DOWN), "beta": rounded(1 / self._top, 2, DOWN)}
        return {"l_g1": self._top, "T": Fraction(5), "N": Fraction(20), **steps}

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        return random.standard_normal(1) * (run > 0), np.zeros(self._size)

    def _weight(self, x: Array) -> Array:
        return self._lam * (0.51 + self.backend.xp.tanh(x / 2) / 2)

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        return 0.0 * x, self._validation.gradient(y, sample)

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        return self._training.gradient(y, sample) + self._weight(x) * y

    def g_yy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return self._training.curvature(v, sample) + self._weight(x) * v

    def g_xy(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        xp = self.backend.xp
        return self._lam * (1 - xp.tanh(x / 2) ** 2) / 4 * xp.sum(y * v, axis=0)

    def _solved(self, x: Array, v: Array) -> Array:
        return self._vectors @ (self._vectors.T @ v / (self._values + self._weight(x)))

    def pull_back(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        return -self.g_xy(x, y, self._solved(x, v), None)

    def truth(self, x: Array, y: Array) -> Truth:
        y, batch = self._solved(x, -self._training.gradient(0.0 * y, None)), self._validation.rows.batch(None)
        loss = self.backend.squares(batch.times(y) - batch.target) / (2 * len(self._validation.rows))
        return Truth(loss, self.pull_back(x, y, self._validation.gradient(y, None), None), y)
