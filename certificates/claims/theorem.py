"""A citation says that a method on a finite sum has a rate, by a theorem on the closed list."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from ratecert.certificates.axioms.cited import THEOREMS
from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import Claim, Json, Obligation, Summary
from ratecert.certificates.claims.citing import Cite
from ratecert.certificates.claims.forecasts import (
    Forecast,
    Outlook,
    forecast_document,
    forecast_summary,
    geometric,
    read_forecast,
    require_reached,
)
from ratecert.certificates.claims.guarantees import Geometric, Guarantee
from ratecert.certificates.core.errors import InputError, Rejected, require_known
from ratecert.certificates.format.fields import Field, spelt
from ratecert.certificates.format.rationals import Weights


def theorem_summary(theorem: FiniteSum) -> Summary:
    return Summary(method=theorem.name, class_=theorem.class_name, parameters=theorem.parameters, metric="gap")


@dataclass(frozen=True)
class Citation(Claim):
    """By the theorem that has the method's name, each round multiplies E V by at most `rate`."""

    kind = "theorem"
    method: str
    class_name: str
    parameters: Weights
    rate: Fraction
    forecast: Forecast | None = None

    @property
    def theorem(self) -> FiniteSum:
        require_known("theorem", self.method, THEOREMS)
        return THEOREMS[self.method](self.parameters)

    @property
    def outlook(self) -> Outlook:
        theorem = self.theorem
        return geometric(self.rate, theorem.start * size_of("gap", self.parameters), period=theorem.period)

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        about = stated["method"].text(), stated["class"].text(), stated["parameters"].weights()
        cited = evidence.only("theorem")["theorem"].text()
        if cited != stated.only("kind", "method", "class", "parameters", "forecast", "rate")["method"].text():
            raise InputError("evidence.theorem must name the claim's method")
        return cls(*about, stated["rate"].number(), read_forecast(stated))

    def write(self) -> tuple[Json, Json]:
        stated: Json = {"method": self.method, "class": self.class_name, "parameters": spelt(self.parameters)}
        return stated | {"rate": str(self.rate)} | forecast_document(self.forecast), {"theorem": self.method}

    def obligations(self) -> Iterator[Obligation]:
        theorem = self.theorem
        if self.class_name != theorem.class_name:
            raise Rejected(f"the theorem on {theorem.name} is about the class {theorem.class_name}")
        yield Cite(theorem.name, theorem.failures())
        if not theorem.rate() <= self.rate < 1:
            raise Rejected("the rate must be below 1, and at least the theorem's")
        if self.forecast:
            require_reached(self.forecast, self.outlook, theorem.period)

    def guarantees(self) -> list[Guarantee]:
        return [Geometric(self.rate, period=self.theorem.period)]

    def summary(self) -> Summary:
        theorem = self.theorem
        own = Summary(evidence="theorem", rate=self.rate, floor=Fraction(0), per=theorem.round, start=theorem.start)
        if self.forecast:
            own["cost"] = theorem.cost(self.forecast.iterations)
        return theorem_summary(theorem) | own | forecast_summary(self.forecast)

    def subject(self) -> FiniteSum:
        return self.theorem
