"""A lemma at concrete steps. It only proposes V, a rate and multipliers, in the checker's own inequalities."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from ratecert.certificates.claims import Proof
from ratecert.certificates.rationals import UP, decimal_text, exact_text
from ratecert.certificates.settings import Setting, Weights

# A fraction, or a SymPy expression.
Number = Any


class Hypothesis(NamedTuple):
    """step <= limit."""

    step: str
    formula: str
    limit: Number


class ConcreteLemma(ABC):
    method: ClassVar[str]
    class_name: ClassVar[str]

    @abstractmethod
    def completed(self, given: Weights) -> Weights:
        """With the lemma's best value for each step that is left out."""

    @abstractmethod
    def hypotheses(self, parameters: Weights) -> list[Hypothesis]: ...

    @abstractmethod
    def gap(self, parameters: Weights) -> Fraction: ...

    @abstractmethod
    def propose(self, setting: Setting, rate: Fraction) -> Proof:
        """`rate` is the lemma's or above it."""

    @abstractmethod
    def in_words(self) -> str: ...

    def failures(self, parameters: Weights) -> list[str]:
        failed = [
            f"{step} <= {formula} fails: {step} = {exact_text(value)} exceeds {exact_text(limit)} "
            f"by {decimal_text(100 * (value / limit - 1), UP, 3)}%"
            for step, formula, limit in self.hypotheses(parameters)
            if (value := parameters[step]) > limit
        ]
        return failed or ["its rate is 1 at these steps"] * (self.gap(parameters) == 0)
