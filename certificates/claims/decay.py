"""A decay says that steps which fall as 1/T, where T = k + gamma, give the bound nu/T.

One step is a single statement for all T >= gamma, in the parameter t = gamma/T. These methods are affine in their
steps, so each form is a quadratic in t, which three values determine. The weights are polynomials in t, and are stored
as their Bernstein coefficients.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import comb
from typing import Self

from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import Claim, Json, Obligation, Summary, by_combination
from ratecert.certificates.claims.contraction import Contraction, Requirement, requirements
from ratecert.certificates.claims.descents import with_descents
from ratecert.certificates.claims.forecasts import (
    Forecast,
    forecast_document,
    forecast_summary,
    read_forecast,
    require_reached,
)
from ratecert.certificates.claims.guarantees import Guarantee, Harmonic
from ratecert.certificates.core.combinations import PARAMETER, Combination
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.core.forms import Form, weighted
from ratecert.certificates.core.polynomials import Polynomial, total
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.format.fields import Field, nested_weights, require_common_denominator, spelt
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.settings.decaying import Schedule

MAX_DEGREE = 16
_T = Polynomial.monomial(PARAMETER)
# At each of these values of t, its quadratic is 1 and the other two are 0.
NODES = {
    Fraction(1, 3): (3 * _T - 2) * (_T - 1) * Fraction(3, 2),
    Fraction(2, 3): (3 * _T - 1) * (_T - 1) * -3,
    Fraction(1): (3 * _T - 1) * (3 * _T - 2) * Fraction(1, 2),
}
_NUMBERS = ("speed", "nu", "start")


def one_step(schedule: Schedule, T: Fraction) -> Requirement:
    return with_descents(requirements(schedule.at(T))["decrease"])


def _in_t(values: Iterable[Form]) -> Form[Polynomial]:
    return weighted(zip(NODES.values(), values, strict=True))


def schedule_summary(schedule: Schedule) -> Summary:
    return Summary(method=schedule.method, class_=schedule.class_name, parameters=schedule.parameters, metric="gap")


@dataclass(frozen=True)
class Decay(Claim):
    """A decay says E V' <= (1 - speed/T) V + (speed - 1) nu/T^2 from every state, and metric <= V.

    At rest, V_0 <= start x gap. With gamma >= speed > 1, induction gives E V_k <= max(gamma V_0, nu)/T.
    `decrease` holds the Bernstein coefficients of one step's weights, and `multipliers` those of the other obligations.
    """

    kind = "decay"
    schedule: Schedule
    lyapunov: Weights
    speed: Fraction
    nu: Fraction
    start: Fraction
    decrease: Sequence[Weights]
    multipliers: Mapping[str, Weights]
    forecast: Forecast | None = None

    def contraction(self, T: Fraction) -> Contraction:
        floor = (self.speed - 1) * self.nu / (self.speed * T)
        return Contraction(self.lyapunov, 1 - self.speed / T, floor, start=self.start)

    def outlook(self, iterations: int) -> Fraction:
        gamma, size = self.schedule.gamma, size_of("gap", self.schedule.parameters)
        return max(gamma * self.start * size, self.nu) / (iterations + gamma)

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        schedule = Schedule(stated["method"].text(), stated["class"].text(), stated["parameters"].weights())
        stated.only("kind", "method", "class", "parameters", "forecast", "lyapunov", *_NUMBERS)
        lyapunov = stated["lyapunov"].weights()
        decrease = [part.weights() for part in evidence.only("decrease", "multipliers")["decrease"].elements()]
        multipliers = nested_weights(evidence["multipliers"])
        require_common_denominator(x for part in [lyapunov, *decrease, *multipliers.values()] for x in part.values())
        speed, nu, start = (stated[name].number() for name in _NUMBERS)
        return cls(schedule, lyapunov, speed, nu, start, decrease, multipliers, read_forecast(stated))

    def write(self) -> tuple[Json, Json]:
        about = self.schedule
        stated: Json = {"method": about.method, "class": about.class_name, "parameters": spelt(about.parameters)}
        stated |= {"lyapunov": spelt(self.lyapunov, exact_text), **spelt({n: getattr(self, n) for n in _NUMBERS})}
        return stated | forecast_document(self.forecast), {
            "decrease": [spelt(part, exact_text) for part in self.decrease],
            "multipliers": {name: spelt(part, exact_text) for name, part in self.multipliers.items()},
        }

    def every_step(self) -> tuple[Statement, Combination]:
        """State the decrease for every t from 0 to 1, with the weights that are to prove it."""
        gamma, degree = self.schedule.gamma, len(self.decrease) - 1
        steps = {gamma / t: one_step(self.schedule, gamma / t) for t in NODES}
        goal = _in_t(step.goal(self.contraction(T)) for T, step in steps.items())

        def fact(name: str) -> Form[Polynomial]:
            return _in_t(step.facts[name] for step in steps.values())

        first, *others = steps.values()
        shared = (name for name in first.facts if all(name in other.facts for other in others))
        hypotheses = {name: Fact(partial(fact, name), name in first.equalities) for name in shared}
        basis = [comb(degree, j) * _T**j * (-_T + 1) ** (degree - j) for j in range(degree + 1)]
        weights = {
            name: total(each * part.get(name, 0) for each, part in zip(basis, self.decrease, strict=True))
            for name in dict.fromkeys(name for part in self.decrease for name in part)
        }
        return Statement(hypotheses, [Fact.of(goal)]), Combination(weights, (degree, degree + 2))

    def obligations(self) -> Iterator[Obligation]:
        owed, gamma = requirements(self.schedule.first, start=True), self.schedule.gamma
        if not (1 < self.speed <= gamma and self.nu >= 0 and self.start >= 0):
            raise Rejected("the speed must be above 1 and at most gamma, and nu and start at least 0")
        if not 1 <= len(self.decrease) - 1 <= MAX_DEGREE or set(self.multipliers) != {"domination", "start"}:
            raise Rejected(f"the evidence must have weights of degree 1 to {MAX_DEGREE}, a domination and a start")
        for name, multipliers in self.multipliers.items():
            yield owed[name].obligation(name, self.contraction(gamma), multipliers)
        yield by_combination("decrease", *self.every_step())
        if self.forecast:
            require_reached(self.forecast, self.outlook)

    def guarantees(self) -> list[Guarantee]:
        return [Harmonic(self.schedule.gamma, self.speed, self.nu, lyapunov=self.lyapunov)]

    def summary(self) -> Summary:
        own = Summary(evidence="certificate", lyapunov=self.lyapunov, nu=self.nu, start=self.start, per="step")
        return schedule_summary(self.schedule) | own | forecast_summary(self.forecast)

    def subject(self) -> Schedule:
        return self.schedule
