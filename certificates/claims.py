"""What a certificate says, and what it offers in evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ratecert.certificates.classes import CLASSES
from ratecert.certificates.classes.base import FunctionClass
from ratecert.certificates.errors import InputError, require_known
from ratecert.certificates.methods import METHODS
from ratecert.certificates.rationals import exact_text
from ratecert.certificates.recurrence import Recurrence, trace

MAX_PARAMETER_DIGITS = 200
Weights = Mapping[str, Fraction]


def require_modest(name: str, value: Fraction) -> None:
    if max(abs(value.numerator), value.denominator) >= 10**MAX_PARAMETER_DIGITS:
        raise InputError(f"{name} is past the limit of {MAX_PARAMETER_DIGITS} digits in a numerator or denominator")


def default_class(method: str) -> str:
    require_known("method", method, METHODS)
    return METHODS[method].classes[0]


def parameter_names(method: str, class_name: str) -> tuple[str, ...]:
    require_known("method", method, METHODS)
    require_known("class", class_name, METHODS[method].classes)
    return (*CLASSES[class_name].constant_names, *METHODS[method].steps)


def require_given(method: str, class_name: str, parameters: Weights) -> None:
    """Refuse unknown names and values out of range. Steps may be left out."""
    known = parameter_names(method, class_name)
    for name, value in parameters.items():
        require_known("parameter", name, known)
        require_modest(name, value)
        if name in METHODS[method].steps and value <= 0:
            raise InputError(f"{name} must be positive, not {exact_text(value)}")
    CLASSES[class_name](parameters)


@dataclass(frozen=True)
class Setting:
    """A method at given steps on a class with given constants."""

    method: str
    class_name: str
    parameters: Weights
    recurrence: Recurrence

    @classmethod
    def traced(cls, method: str, class_name: str, parameters: Weights) -> Self:
        """Validate the names and parameters, and obtain the recurrence from the method's step."""
        require_given(method, class_name, parameters)
        steps = METHODS[method].steps
        for name in steps:
            if name not in parameters:
                raise InputError(f"the step {name} is missing")
        recurrence = trace(METHODS[method], CLASSES[class_name].oracles, {name: parameters[name] for name in steps})
        return cls(method, class_name, dict(parameters), recurrence)

    @property
    def function_class(self) -> FunctionClass:
        return CLASSES[self.class_name](self.parameters)

    @property
    def steps(self) -> dict[str, Fraction]:
        return {name: self.parameters[name] for name in METHODS[self.method].steps}


@dataclass(frozen=True)
class Contraction:
    """V_k <= rate^k V_0 + floor and V >= the metric, where V is the weighted sum of the class's terms."""

    lyapunov: Weights
    rate: Fraction
    floor: Fraction = Fraction(0)


# A contraction, with the weight of each named inequality in each obligation.
Proof = tuple[Contraction, Mapping[str, Weights]]


@dataclass(frozen=True)
class Claim:
    """On some member, metric_k / limit^k does not tend to 0, so no rate below `limit` holds; 0 claims nothing.

    With a contraction, its bound also holds on every member. Without one the claim is a counterexample.
    """

    setting: Setting
    metric: str
    limit: Fraction
    contraction: Contraction | None


@dataclass(frozen=True)
class Witness:
    """A quadratic, and the state from which the method is replayed on it."""

    coefficients: Weights
    start: Mapping[str, list[Fraction]]


@dataclass(frozen=True)
class Certificate:
    """`multipliers` holds the weight of each named inequality in each obligation."""

    claim: Claim
    witness: Witness
    multipliers: Mapping[str, Weights]
