"""Writes F(x) = -rb x + lam x' Cov x, for returns r_i of mean rb, as a composition f(m(x)).

The inner map is (x, r_i x), and f(u, v) is the mean of -r_j u + lam (r_j u - v)^2.
"""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from ratecert.certificates.format.rationals import Weights
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.exact import to_floats
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.problems.data.returns import Returns
from ratecert.solvers.problems.nested.base import NestedProblem, Sample, Truth
from ratecert.solvers.problems.nested.rows import Moments, Rows, above, as_ball, greatest, inverse, precise
from ratecert.solvers.problems.regression import weight_or


class MeanVariance(NestedProblem):
    class_name = "compositional"

    @precise()
    def __init__(self, backend: Backend, returns: Returns, *, lam: Fraction) -> None:
        table, self.backend, self.warnings = returns.table, backend, returns.warnings
        self._lam = weight_or("lam", lam, lam)
        self._rows, self.counts = Rows(backend, table, table[:, 0]), (len(table), len(table))
        ones, rows = arb_mat([[1]] * len(table)), self._rows.moments.rows
        self._mean = rows.transpose() * ones / len(table)
        self._centred = Moments(rows - ones * self._mean.transpose())
        self._hessian = self._centred.second * (2 * as_ball(lam))
        self._flatness = inverse(self._hessian)
        self._best = self._flatness * self._mean
        self._arrays = [backend.to_device(to_floats(part)) for part in (self._hessian, self._best)]
        self._square = float(np.sum(table**2)) / len(table)
        self.reach = float(np.linalg.norm(to_floats(self._best)))

    @precise()
    def constants(self, batch: int | None, noise: Fraction) -> Weights:
        """Use that a sample of h is p_j c_j - r_j - p_j c_i, with c_j = r_j - rb and p_j = 2 lam (r_j u - v)."""
        centred, flat, twice = self._centred, self._flatness, 2 * as_ball(self._lam)
        extended = Moments(arb_mat([[*row, -1] for row in self._rows.features.tolist()]))
        gain, spread = 1 + (self._mean.transpose() * self._mean).trace(), centred.second.trace()
        found = {"l_m0": gain.sqrt(), "l_m1": arb(0), "l_f1": twice * greatest(extended.second)}
        found |= dict.fromkeys(("L_f", "L_F"), greatest(self._hessian))
        if batch:
            slopes, weights = (centred.rows * self._best * twice).entries(), [c + spread for c in centred.squares]
            terms = (c * (p - 1) * (p - 1) + spread * p * p for c, p in zip(centred.squares, slopes, strict=True))
            found["S0"] = 3 * sum(terms, arb(0)) / (centred.n * batch) + (gain + spread / batch) * as_ball(noise)
            found["S1"] = 3 * twice**2 * greatest(flat * centred.weighted(weights) * flat) / batch
            found["S2"] = 3 * twice**2 * greatest(extended.weighted(weights)) / batch
            found["sigma2_m0"] = 2 * (self._best.transpose() * centred.second * self._best).trace() / batch
            found["w2"] = 2 * greatest(flat) / (twice * batch)
        return {name: above(ball) for name, ball in found.items()}

    def start(self, random: np.random.Generator, run: int) -> tuple[Floats, Floats]:
        """Start the first run at zero, and the others at random points of the solution's size, with y = (x, 0)."""
        size: int = self._rows.features.shape[1]
        spread = (self.reach or 1) / size**0.5 if run or not self.reach else 0.0
        x = spread * random.standard_normal(size)
        return x, np.append(x, 0.0)

    def _inner(self, x: Array, sample: Sample) -> Array:
        xp = self.backend.xp
        return xp.concat([x, xp.mean(self._rows.batch(sample).times(x), axis=0, keepdims=True)])

    def grad_g(self, x: Array, y: Array, sample: Sample) -> Array:
        return y - self._inner(x, sample)

    def grad_f(self, x: Array, y: Array, sample: Sample) -> tuple[Array, Array]:
        xp, batch = self.backend.xp, self._rows.batch(sample)
        slopes = 2 * float(self._lam) * (batch.times(y[:-1, :]) - y[-1:, :])
        return 0.0 * x, xp.concat([batch.mean(slopes - 1), -xp.mean(slopes, axis=0, keepdims=True)])

    def pull_back(self, x: Array, y: Array, v: Array, sample: Sample) -> Array:
        batch = self._rows.batch(sample)
        return v[:-1, :] + batch.mean(self.backend.xp.ones_like(batch.target)) * v[-1:, :]

    def truth(self, x: Array, y: Array) -> Truth:
        hessian, best = self._arrays
        gradient = hessian @ (x - best)
        steepness = self._square**0.5 + 2 * float(self._lam) * (1 + self._square) * np.sqrt(self.backend.squares(y))
        return Truth(self.backend.dots(gradient, x - best) / 2, gradient, self._inner(x, None), 0.0, steepness)
