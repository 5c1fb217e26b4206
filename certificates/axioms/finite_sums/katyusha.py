"""States the theorem on Katyusha (Allen-Zhu, 2017) for any rational tau."""

from fractions import Fraction
from typing import ClassVar

from ratecert.certificates.axioms.finite_sums.base import Condition, FiniteSum
from ratecert.certificates.format.rationals import Weights, exact_text, power_above
from ratecert.certificates.methods import finite_sums


class Katyusha(FiniteSum):
    name, class_name, round = "katyusha", "strongly-convex", "epoch"
    summary = "Allen-Zhu's accelerated variance-reduced method; mu belongs to a term that is reached by its prox."
    steps = ("tau", "m")
    epoch = staticmethod(finite_sums.katyusha)
    spaces: ClassVar = {"w": "x", "y": "x", "z": "x"}
    start = Fraction(4)
    metric_words = initial_words = "F(w) - F*"

    @property
    def tau(self) -> Fraction:
        return self.parameters["tau"]

    @property
    def theta(self) -> Fraction:
        return 1 + self.mu / (3 * self.tau * self.L)

    @property
    def epoch_steps(self) -> int:
        return int(self.parameters["m"])

    def conditions(self) -> list[Condition]:
        return [
            Condition("tau <= 1/2", self.tau, Fraction(1, 2)),
            Condition("3 L tau^2 <= m mu", 3 * self.L * self.tau**2, self.epoch_steps * self.mu),
        ]

    def rate(self) -> Fraction:
        """Return 1/min(theta^m, 2 - (1 - 2 tau) theta), rounded up and capped at 1."""
        kept = max(2 - (1 - 2 * self.tau) * self.theta, Fraction(1))
        return max(power_above(1 / self.theta, self.epoch_steps), 1 / kept)

    @property
    def arguments(self) -> Weights:
        return {name: self.parameters[name] for name in ("m", "tau", "mu", "L")}

    def in_words(self) -> tuple[str, str, str]:
        return (
            "x = tau z + w/2 + (1/2 - tau) y and G = grad f(w) + grad f_i(x) - grad f_i(w), for an index drawn "
            "uniformly. Then z' = prox of alpha psi at z - alpha G, and y' = prox of psi/(3 L) at x - G/(3 L), where "
            "alpha = 1/(3 tau L). After m steps w becomes the mean of the new y, with the weights theta^j, where "
            "theta = 1 + alpha mu. At rest, y = z = w lies in the domain of psi.",
            f"F = f + psi, where f is the mean of {self.n} convex functions f_i, the gradient of each is Lipschitz "
            f"with constant {exact_text(self.L)}, and psi is closed and strongly convex with constant "
            f"{exact_text(self.mu)}",
            "F(w) - F* + ((1 - 2 tau) (F(y) - F*) + 3 L tau^2 |z - x*|^2)/W, where W is the sum of the weights",
        )
