"""Defines a lemma at concrete steps. It only proposes V, a rate and multipliers, in the checker's inequalities."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from ratecert.certificates.claims.contraction import Contraction, Proof, Requirement, requirements
from ratecert.certificates.core.forms import Form
from ratecert.certificates.format.rationals import UP, Weights, decimal_text, exact_text
from ratecert.certificates.settings.setting import Setting

# A number is a fraction or a SymPy expression.
Number = Any


class Hypothesis(NamedTuple):
    """A hypothesis says that the `step` is at most the `limit`, which `formula` writes out."""

    step: str
    formula: str
    limit: Number


def spare_signs(remainder: Form) -> dict[str, Fraction]:
    """Return the weights of the signs of a and b, which absorb the multiples of them that a lemma gives away."""
    return {value.replace("(", ">=0("): spare for value, spare in remainder.values.items() if value != "1"}


class ConcreteLemma(ABC):
    method: str
    class_name: ClassVar[str]

    @abstractmethod
    def completed(self, given: Weights, share: Fraction = Fraction(1)) -> Weights:
        """Give each step that is left out the value of the greatest gap, or that share of the value."""

    @abstractmethod
    def hypotheses(self, parameters: Weights) -> list[Hypothesis]: ...

    @abstractmethod
    def gap(self, parameters: Weights) -> Fraction: ...

    @abstractmethod
    def noise(self, parameters: Weights) -> Fraction:
        """Return what a step adds to E V."""

    @abstractmethod
    def lyapunov(self) -> Weights:
        """Return the weights of V. None is above 1, so that V is at most the initial gap."""

    @abstractmethod
    def decrease(
        self, owed: Requirement, parameters: Weights, contraction: Contraction, plain: bool = False
    ) -> Weights:
        """Return the multipliers of one step, at the lemma's rate or above. If `plain`, use the descent lemma."""

    @abstractmethod
    def in_words(self) -> str: ...

    def contraction(self, parameters: Weights, rate: Fraction | None = None) -> Contraction:
        gap = self.gap(parameters) if rate is None else 1 - rate
        return Contraction(self.lyapunov(), 1 - gap, self.noise(parameters) / gap)

    def others(self, owed: Mapping[str, Requirement], contraction: Contraction) -> dict[str, Weights]:
        """Return the multipliers of the obligations besides the step's."""
        return {
            name: spare_signs(requirement.remainder(contraction, {}))
            for name, requirement in owed.items()
            if name != "decrease"
        }

    def propose(self, setting: Setting, rate: Fraction | None = None, *, start: bool = False) -> Proof:
        owed, contraction = requirements(setting, start=start), self.contraction(setting.parameters, rate)
        contraction = replace(contraction, start=Fraction(1) if start else None)
        decrease = self.decrease(owed["decrease"], setting.parameters, contraction)
        return contraction, {"decrease": decrease, **self.others(owed, contraction)}

    def failures(self, parameters: Weights) -> list[str]:
        failed = [
            f"{step} <= {formula} fails: {step} = {exact_text(value)} exceeds {exact_text(limit)} "
            f"by {decimal_text(100 * (value / limit - 1), UP, 3)}%"
            for step, formula, limit in self.hypotheses(parameters)
            if (value := parameters[step]) > limit
        ]
        return failed or (["its rate is 1 at these steps"] if self.gap(parameters) <= 0 else [])
