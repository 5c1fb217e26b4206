"""Runs ALSET's own step function on an ensemble, with a fresh sample for every call of an oracle."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.nested.setting import Nesting
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.methods import alset
from ratecert.solvers.arrays.backends import Array
from ratecert.solvers.arrays.draws import Draws
from ratecert.solvers.arrays.floats import Indices
from ratecert.solvers.problems.nested.base import NestedProblem
from ratecert.solvers.problems.sampling import MAX_NUMBERS

UPPER, LOWER = 0, 1


class Oracles:
    """These oracles add Gaussian `noise` of that total variance to each g_y, and to the part of grad f that is used."""

    def __init__(
        self,
        problem: NestedProblem,
        seed: int,
        runs: range,
        batch: int | None,
        noise: Fraction,
        draws: Draws | None = None,
    ) -> None:
        self._problem, self._draws, self._noise = problem, draws or Draws(seed, runs), float(noise)
        self._sample, self._drawn = problem.sampler(self._draws, batch, seed, runs), (batch or 0) * len(runs)

    def _noisy(self, *parts: Array) -> list[Array]:
        if not self._noise:
            return list(parts)
        deviation = (self._noise / sum(part.shape[0] for part in parts)) ** 0.5
        to_device = self._problem.backend.to_device
        return [part + to_device(deviation * self._draws.normals(part.shape[0])) for part in parts]

    def grad_f(self, x: Array, y: Array) -> list[Array]:
        f_x, f_y = self._problem.grad_f(x, y, self._sample(UPPER))
        if self._problem.class_name == "bilevel":
            return self._noisy(f_x, f_y)
        return [*self._noisy(f_x), f_y] if self._problem.class_name == "min-max" else [f_x, *self._noisy(f_y)]

    def grad_g(self, x: Array, y: Array) -> Array:
        if self._drawn * x.shape[0] > MAX_NUMBERS:
            raise InputError(f"the batches of all runs hold over {MAX_NUMBERS:,} numbers: use fewer seeds")
        return self._noisy(self._problem.grad_g(x, y, self._sample(LOWER)))[0]

    def g_yy(self, x: Array, y: Array, v: Array) -> Array:
        return self._problem.g_yy(x, y, v, self._sample(LOWER))

    def g_xy(self, x: Array, y: Array, v: Array) -> Array:
        return self._problem.g_xy(x, y, v, self._sample(LOWER))

    def pull_back(self, x: Array, y: Array, v: Array) -> Array:
        return self._problem.pull_back(x, y, v, self._sample(LOWER))

    def depths(self, N: int) -> Indices:
        return self._draws.indices(1, N)

    def cutoff(self, N: int) -> Callable[[int], Array]:
        """Draw each run's depth as masks. Every run takes all N terms, so its draws do not depend on the others."""
        depths = self.depths(N)
        return lambda n: self._problem.backend.to_device((depths >= n).astype(float))


def estimator(f: Oracles, p: Nesting) -> Callable[[Array, Array], Array]:
    if p.is_neumann:
        return partial(alset.neumann, f, N=int(p["N"]), l_g1=float(p["l_g1"]))
    return partial(alset.partial_gradient if p.class_name == "min-max" else alset.exact, f)


def nested_step(f: Oracles, p: Nesting) -> Callable[[Array, Array], tuple[Array, Array]]:
    inner = partial(alset.inner_loop, f, beta=float(p["beta"]), T=int(p["T"]))
    return partial(alset.outer_step, inner, estimator(f, p), alpha=float(p["alpha"]))
