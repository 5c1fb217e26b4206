"""A variance-reduced method has a rate on a finite sum, by one derivation from the axioms of its class and its run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, Self

from ratecert.certificates.axioms.finite_sums import THEOREMS
from ratecert.certificates.axioms.finite_sums.base import FiniteSum
from ratecert.certificates.axioms.finite_sums.katyusha_run import KatyushaRun
from ratecert.certificates.axioms.finite_sums.restarted_runs import SvrgRun, VrAgdaRun
from ratecert.certificates.axioms.finite_sums.run import Promise, Run
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import Claim, Json, Obligation, Summary
from ratecert.certificates.claims.derivations.finite_sums.katyusha import katyusha_round
from ratecert.certificates.claims.derivations.finite_sums.restarts import svrg_round, vr_agda_round
from ratecert.certificates.claims.derivations.finite_sums.rounds import OneRound, all_rounds
from ratecert.certificates.claims.following import Follows, long_numbers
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

# Each method has a run, which states its axioms, and a derivation of what one round does.
PROOFS: dict[str, tuple[Callable[[Any], Run], OneRound]] = {
    "svrg": (SvrgRun, svrg_round),
    "vr-agda": (VrAgdaRun, vr_agda_round),
    "katyusha": (KatyushaRun, katyusha_round),
}


def theorem_summary(theorem: FiniteSum) -> Summary:
    return Summary(method=theorem.name, class_=theorem.class_name, parameters=theorem.parameters, metric="gap")


@dataclass(frozen=True)
class FiniteSumRate(Claim):
    """Each round of the method multiplies E V by at most `rate`. The proof has a closed form, so no file holds it."""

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
        named = evidence.only("theorem")["theorem"].text()
        if named != stated.only("kind", "method", "class", "parameters", "forecast", "rate")["method"].text():
            raise InputError("evidence.theorem must name the claim's method")
        return cls(*about, stated["rate"].number(), read_forecast(stated))

    def write(self) -> tuple[Json, Json]:
        stated: Json = {"method": self.method, "class": self.class_name, "parameters": spelt(self.parameters)}
        return stated | {"rate": str(self.rate)} | forecast_document(self.forecast), {"theorem": self.method}

    @long_numbers()
    def from_the_axioms(self) -> Follows:
        """State all that the claim says, and its forecast. This obligation alone establishes them."""
        theorem, (run_of, one_round), promise = self.theorem, PROOFS[self.method], None
        if self.forecast:
            rounds = self.forecast.iterations // theorem.period
            promise = Promise(size_of("gap", self.parameters), rounds, self.forecast.accuracy)
        run = run_of(theorem)
        statements = list(run.statements(self.rate, promise).values())
        return Follows(run.axioms(), statements, partial(all_rounds, run, one_round, self.rate, promise))

    def obligations(self) -> Iterator[Obligation]:
        theorem = self.theorem
        if self.class_name != theorem.class_name:
            raise Rejected(f"the theorem on {theorem.name} is about the class {theorem.class_name}")
        # These tests are quick, and say what is wrong. They establish nothing.
        if failures := theorem.failures():
            raise Rejected("; ".join(failures))
        if not theorem.rate() <= self.rate < 1:
            raise Rejected("the rate must be below 1, and at least the theorem's")
        if self.forecast:
            require_reached(self.forecast, self.outlook, theorem.period)
        yield self.from_the_axioms()

    def guarantees(self) -> list[Guarantee]:
        return [Geometric(self.rate, period=self.theorem.period)]

    def summary(self) -> Summary:
        theorem = self.theorem
        own = Summary(evidence="certificate", rate=self.rate, floor=Fraction(0), per=theorem.round, start=theorem.start)
        if self.forecast:
            own["cost"] = theorem.cost(self.forecast.iterations)
        return theorem_summary(theorem) | own | forecast_summary(self.forecast)

    def subject(self) -> FiniteSum:
        return self.theorem
