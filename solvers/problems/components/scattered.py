"""Makes components for a problem without data, as f_i = f + s_i (f - its ridge) + a linear function.

The s_i are spread evenly over [-1/2, 1/2], and the linear functions have mean 0 and slopes of at most 1/2.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from ratecert.certificates.axioms.classes.blocks import Blocks
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.tunings import root
from ratecert.solvers.arrays.backends import Array, Backend
from ratecert.solvers.arrays.floats import Floats, Indices
from ratecert.solvers.problems.components.base import Components, above
from ratecert.solvers.problems.components.picked import Picked

COMPONENTS, MAX_NUMBERS = Fraction(100), 10**7


class Scattered(Components):
    """These components scatter f. `sizes` has each space's dimension, and `constants` f's mu and L, or its blocks.

    Where f is a quadratic about the origin with a `diagonal` Hessian, they have a prox.
    """

    are_rows = False

    def __init__(
        self,
        backend: Backend,
        answer: Callable[[str, int, Sequence[Array], None], Array],
        sizes: Mapping[str, int],
        constants: Weights,
        n: Fraction = COMPONENTS,
        diagonal: Floats | None = None,
    ) -> None:
        most = MAX_NUMBERS // max(sizes.values())
        if n.denominator != 1 or not 1 <= n <= most:
            raise InputError(f"components must be a whole number from 1 to {most:,}, not {exact_text(n)}")
        self._backend, self._answer, self.n = backend, answer, int(n)
        self._diagonal = None if diagonal is None else backend.to_device(diagonal)
        self._shares = backend.to_device(np.linspace(-0.5, 0.5, self.n) * (self.n > 1))
        slopes = {space: np.random.default_rng(0).standard_normal((self.n, size)) for space, size in sizes.items()}
        centred = {space: slope - slope.mean(axis=0) for space, slope in slopes.items()}
        self._slopes = {
            s: backend.to_device(u * (0.499 / (np.linalg.norm(u, axis=1).max() or 1))) for s, u in centred.items()
        }
        # The variance is at most |gradient|^2/2 + 1/2, and the class bounds that square by the gaps.
        if "y" in sizes:
            c = Blocks.read(constants)
            growth = {"sigma2_xa": 2 * c.L_g, "sigma2_xb": 2 * c.L_xy**2 / c.mu_y, "sigma2_yb": c.L_yy}
            self.L = Fraction(3, 2) * c.L
        else:
            growth = {"sigma2_gap": constants["L"]}
            self.ridge, self.L = constants["mu"], Fraction(3, 2) * constants["L"]
        self.variances = {"sigma2": Fraction(1, 2), **growth}

    def gradient(self, oracle: str, points: Sequence[Array], rows: Indices) -> Array:
        whole, xp = self._answer(oracle, 0, points, None), self._backend.xp
        scaled = whole - float(self.ridge) * points[0] if self.ridge else whole
        batch = Picked(self._backend, self._slopes["y" if oracle == "grad_y" else "x"], self._shares, rows)
        return whole + xp.mean(batch.target, axis=0) * scaled + batch.mean(xp.ones_like(batch.target))

    def smoothness(self, of_mean: Weights) -> dict[str, Fraction]:
        """The part that is scaled has the constant L - ridge. The s_i have the mean 0, so mean squares add."""
        widest, variance = (Fraction(1, 2), Fraction(self.n + 1, 12 * (self.n - 1))) if self.n > 1 else (0, 0)
        found = {}
        for name, L in ((name, L) for name, L in of_mean.items() if name.startswith("L")):
            found[name] = L + widest * (L - self.ridge)
            found[f"{name}_rms"] = above(root(L**2 + variance * (L - self.ridge) ** 2))
        return found

    def prox(self, v: Array, step: float, rows: Indices) -> Array:
        if self._diagonal is None:
            return super().prox(v, step, rows)
        row = Picked(self._backend, self._slopes["x"], self._shares, rows)
        curvatures = self._diagonal + row.target * (self._diagonal - float(self.ridge))
        return (v - step * row.mean(self._backend.xp.ones_like(row.target))) / (1 + step * curvatures)
