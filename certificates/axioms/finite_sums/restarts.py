"""States the theorems on SVRG under PL (after Reddi et al., 2016) and VR-AGDA (after Yang, Kiyavash and He, 2020).

The constants are this project's. Both show that an epoch lowers E V by a multiple of the sum of E V over its iterates.
"""

from fractions import Fraction
from typing import ClassVar

from ratecert.certificates.axioms.finite_sums.base import Condition, FiniteSum
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods import finite_sums

RESTART = (
    "An epoch takes the iterate as its snapshot, and makes n such steps with indices drawn uniformly, with "
    "replacement. A restart makes Te epochs, and the next begins at one of the n Te iterates that its steps set "
    "out from, drawn uniformly. No epoch raises E V."
)


class Svrg(FiniteSum):
    name, class_name, round = "svrg", "pl", "restart"
    summary = "Stochastic variance-reduced gradients, with restarts."
    steps = ("eta", "Te")
    epoch = staticmethod(finite_sums.svrg)
    spaces: ClassVar = {"x": "x"}

    def conditions(self) -> list[Condition]:
        return [Condition("(2 L eta)^3 n^2 <= 1", (2 * self.L * self.parameters["eta"]) ** 3 * self.n**2, Fraction(1))]

    def rate(self) -> Fraction:
        return 1 / (self.mu * self.parameters["eta"] * self.period)

    @property
    def arguments(self) -> Weights:
        return {name: self.parameters[name] for name in ("n", "eta")}

    def in_words(self) -> tuple[str, str, str]:
        return (
            f"x' = x - eta (grad f_i(x) - grad f_i(s) + grad f(s)) for the snapshot s. {RESTART}",
            f"mean f of {self.n} functions f_i that is PL with constant {exact_text(self.mu)}, where the gradient of "
            f"each f_i is Lipschitz with constant {exact_text(self.L)}",
            "f(x) - f*",
        )


class VrAgda(FiniteSum):
    name, class_name, round = "vr-agda", "two-sided-pl", "restart"
    summary = "Alternating gradient descent ascent with variance-reduced gradients, and restarts."
    steps = ("tau1", "tau2", "Te")
    epoch = staticmethod(finite_sums.vr_agda)
    spaces: ClassVar = {"x": "x", "y": "y"}
    metric_words, initial_words = "g(x) - g*", "2 g(x) - g* - f(x, y)"
    weight = Fraction(1, 10)

    def conditions(self) -> list[Condition]:
        tau1, tau2 = self.parameters["tau1"], self.parameters["tau2"]
        return [
            Condition("(4 L tau2)^3 n^2 <= 1", (4 * self.L * tau2) ** 3 * self.n**2, Fraction(1)),
            Condition("tau1 <= mu^2 tau2/(36 L^2)", tau1, self.mu**2 * tau2 / (36 * self.L**2)),
        ]

    def rate(self) -> Fraction:
        return 2 / (self.mu * self.parameters["tau1"] * self.period)

    @property
    def arguments(self) -> Weights:
        return {name: self.parameters[name] for name in ("n", "tau1", "tau2")}

    def in_words(self) -> tuple[str, str, str]:
        return (
            "x' = x - tau1 G_x(x, y) and then y' = y + tau2 G_y(x', y), where each G is grad f_i - grad f_i(s) + "
            f"grad f(s) for the snapshot s and an index of its own. {RESTART}",
            f"mean f of {self.n} functions f_i(x, y) such that f(., y) and -f(x, .) are PL with constant "
            f"{exact_text(self.mu)} and the optima exist, where each partial gradient of each f_i is Lipschitz in each "
            f"variable with constant {exact_text(self.L)}",
            "a + b/10, where g = max_y f, a = g(x) - g* and b = g(x) - f(x, y)",
        )
