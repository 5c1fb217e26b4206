"""Gives the weights of the theorem on ALSET in closed form. They only propose, and are checked as any others are.

The method and V are those of Chen, Sun and Yin (2021), and the constants are this project's.
"""

from fractions import Fraction
from typing import NamedTuple

from ratecert.certificates.axioms.finite_sums.base import Condition
from ratecert.certificates.axioms.nested.constants import Constants, Loop
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.rationals import Weights

CONDITIONS = {"C1": "beta (mu + l) <= 2", "C2": "4 Q alpha <= 1", "C3": "A p^T <= 1", "C4": "theta > 0"}


class Descent(NamedTuple):
    """A descent says E V' + G <= V + floor in each step, where V = gap (F(x) - F_low) + distance |y - y*(x)|^2.

    Summed over K steps, the mean of E G is at most V_0/K + floor.
    """

    gap: Fraction
    distance: Fraction
    bias: Fraction
    outer_noise: Fraction
    inner_noise: Fraction

    @property
    def floor(self) -> Fraction:
        return self.bias + self.outer_noise + self.inner_noise

    def terms(self, gap0: Fraction, dist0: Fraction, K: Fraction) -> dict[str, Fraction]:
        start = (self.gap * gap0 + self.distance * dist0) / K
        return {"start": start, "bias": self.bias, "outer_noise": self.outer_noise, "inner_noise": self.inner_noise}


class Theorem:
    """The theorem gives a descent under four conditions. Its arithmetic also serves the search for steps, in floats."""

    def __init__(self, constants: Constants, loop: Loop, beta: Fraction, eta: Fraction) -> None:
        self._c, self._loop, self._beta, self.weight = constants, loop, beta, constants.L_f / constants.L_y
        c = constants
        self.Q = c.L_F / 2 + c.L_f * c.L_y + self.weight * c.L_yx / (2 * eta)
        # These two give A = 1 + linear alpha + quadratic alpha^2.
        self.linear, self.quadratic = 5 * c.L_f * c.L_y, eta * c.L_yx * c.Ch / 2 + self.Q * c.S2 / self.weight

    def A(self, alpha: Fraction) -> Fraction:
        return 1 + alpha * (self.linear + self.quadratic * alpha)

    def lost(self, alpha: Fraction) -> Fraction:
        """Return 1 - theta, the share of the descent that bias and noise take away."""
        c = self._c
        return c.m1 + 2 * self.Q * alpha * c.S1 + 2 * self.weight * self.A(alpha) * self._loop.W * c.w2 / alpha

    def conditions(self, alpha: Fraction) -> dict[str, Condition]:
        """Return the conditions C1 to C4 by name. The last of them is strict."""
        sides = self._beta * (self._c.mu + self._c.l_g) / 2, 4 * self.Q * alpha, self.A(alpha) * self._loop.shrink
        return {
            name: Condition(text, left, Fraction(1))
            for (name, text), left in zip(CONDITIONS.items(), [*sides, self.lost(alpha)], strict=True)
        }

    def failures(self, alpha: Fraction) -> list[str]:
        return [name for name, (_, x, most) in self.conditions(alpha).items() if x > most or (name, x) == ("C4", most)]

    def descent(self, alpha: Fraction) -> Descent:
        """Return the descent that holds under the conditions."""
        c, gap = self._c, 2 / (alpha * (1 - self.lost(alpha)))
        added = alpha * c.b**2, self.Q * alpha**2 * c.S0, self.weight * self.A(alpha) * self._loop.W * c.sigma2
        return Descent(gap, gap * self.weight, *(gap * term for term in added))

    def weights(self, alpha: Fraction) -> tuple[Weights, Weights]:
        """Return V and the multipliers of the facts. Under the conditions, they prove the descent."""
        c, weight = self._c, self.weight
        on_noise, on_loop = self.Q * alpha**2, weight * self.A(alpha)
        if (gained := alpha * (1 - c.m1) / 2 - on_noise * c.S1 - on_loop * self._loop.W * c.w2) <= 0:
            raise Rejected(f"(C4) {CONDITIONS['C4']} fails")
        # Where y* is affine, its drift is the sum of the Jacobian's two images.
        on_drift, on_images = (weight, Fraction(0)) if c.L_yx else (Fraction(0), weight)
        multipliers = {
            "I1-inner-loop": on_loop,
            "I2-smooth-F": Fraction(1),
            "I2-jacobian": on_images + 1 / (4 * c.L_y**2 * alpha),
            "I2-jacobian-noise": on_images,
            "I2-drift": on_drift,
            "I3-lag": alpha,
            "I3-bias": alpha,
            "I4-variance": on_noise,
            "I5-remainder": on_drift,
            "distance>=0": weight - on_loop * self._loop.shrink,
        }
        gap = 1 / gained
        return {"gap": gap, "distance": gap * weight}, {name: gap * x for name, x in multipliers.items() if x}
