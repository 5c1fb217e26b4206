"""Defines what a theorem about a mean of n components must say of itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import UP, Weights, decimal_text, exact_text, require_modest

WHOLE = ("n", "Te", "m")


class Condition(NamedTuple):
    """A condition of a theorem holds if left <= right."""

    text: str
    left: Fraction
    right: Fraction


class FiniteSum(ABC):
    name: ClassVar[str]
    class_name: ClassVar[str]
    summary: ClassVar[str]
    constants = ("mu", "L", "n")
    steps: ClassVar[tuple[str, ...]]
    # `epoch(f, *state, **arguments)` yields the state after each inner step.
    epoch: ClassVar[Callable[..., Iterator[tuple[Any, ...]]]]
    # Each variable of the state has a space. The first variable in each space is the one that is measured.
    spaces: ClassVar[dict[str, str]]
    # The rate is the factor of one round, which is a restart or an epoch.
    round: ClassVar[str]
    # V_0 is at most this times the initial gap.
    start: ClassVar[Fraction] = Fraction(1)
    metric_words: ClassVar[str] = "f(x) - f*"
    initial_words: ClassVar[str] = "f(x) - f*"

    def __init__(self, parameters: Weights) -> None:
        self.require_given(parameters, self.steps)
        self.parameters = parameters
        self.mu, self.L, self.n = parameters["mu"], parameters["L"], int(parameters["n"])

    @classmethod
    def names(cls) -> tuple[str, ...]:
        return (*cls.constants, *cls.steps, "gap0")

    @classmethod
    def require_given(cls, parameters: Weights, steps: tuple[str, ...] = ()) -> None:
        for name, value in parameters.items():
            require_known("parameter", name, cls.names())
            require_modest(name, value)
            if value <= 0 or (name in WHOLE and value.denominator != 1):
                kind = "a positive whole number" if name in WHOLE else "positive"
                raise InputError(f"{name} must be {kind}, not {exact_text(value)}")
        if missing := [name for name in (*cls.constants, *steps) if name not in parameters]:
            raise InputError(f"missing constant: {cls.name} needs {' and '.join(missing)}")
        # Only where mu belongs to a term of its own may it exceed L.
        if cls.round == "restart" and parameters["mu"] > parameters["L"]:
            raise InputError(f"mu = {exact_text(parameters['mu'])} exceeds L = {exact_text(parameters['L'])}")

    @abstractmethod
    def conditions(self) -> list[Condition]: ...

    @abstractmethod
    def rate(self) -> Fraction:
        """Return the rate that holds under the conditions, which may be 1 or more."""

    @property
    @abstractmethod
    def arguments(self) -> Weights:
        """Return the numbers that `epoch` takes."""

    @property
    def epoch_steps(self) -> int:
        return self.n

    @property
    def period(self) -> int:
        """Count the inner steps in a round."""
        return self.epoch_steps * int(self.parameters.get("Te", 1))

    def cost(self, iterations: int) -> int:
        """Count the component gradients: for each player, n as an epoch begins and 2 in each step."""
        return len(set(self.spaces.values())) * (-(-iterations // self.epoch_steps) * self.n + 2 * iterations)

    @abstractmethod
    def in_words(self) -> tuple[str, str, str]:
        """Describe the method, the members (in a phrase that follows "every"), and V."""

    def failures(self) -> list[str]:
        return [
            f"{text} fails: the left side is {decimal_text(left, UP)}, too much by "
            f"{decimal_text(100 * (left / right - 1), UP, 3)}%"
            for text, left, right in self.conditions()
            if left > right
        ]
