"""A rate says that a function V contracts in every step, on every member of a class."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import Json, Obligation, Summary
from ratecert.certificates.claims.contraction import (
    Contraction,
    Requirement,
    contraction_obligations,
    require_lookahead,
    requirements,
)
from ratecert.certificates.claims.counterexample import FIELDS, Limited, read_limit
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
from ratecert.certificates.core.errors import Rejected
from ratecert.certificates.format.fields import Field, nested_weights, require_common_denominator, spelt
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.storage import read_setting


def contraction_outlook(setting: Setting, contraction: Contraction) -> Outlook:
    if contraction.start is None:
        raise Rejected("a forecast needs a bound on V at the start")
    size = size_of(setting.metric_name, setting.parameters)
    return geometric(contraction.rate, contraction.start * size, contraction.floor)


@dataclass(frozen=True)
class Rate(Limited):
    """The `multipliers` hold the weight of each named inequality in each requirement of the contraction."""

    kind = "rate"
    contraction: Contraction
    multipliers: Mapping[str, Weights]
    forecast: Forecast | None = None

    @classmethod
    def read(cls, stated: Field, evidence: Field) -> Self:
        stated.only(*FIELDS, "recurrence", "lyapunov", "lookahead", "rate", "floor", "start", "forecast")
        evidence.only("witness", "multipliers")
        setting, limited = read_setting(stated, [stated["recurrence"]]), read_limit(stated, evidence)
        lookahead = stated["lookahead"].count() if "lookahead" in stated else 1
        start = stated["start"].number() if "start" in stated else None
        lyapunov = stated["lyapunov"].weights()
        contraction = Contraction(lyapunov, stated["rate"].number(), stated["floor"].number(), lookahead, start)
        multipliers = nested_weights(evidence["multipliers"])
        require_common_denominator(x for part in [lyapunov, *multipliers.values()] for x in part.values())
        return cls(setting, *limited, contraction, multipliers, read_forecast(stated))

    def write(self) -> tuple[Json, Json]:
        contraction = self.contraction
        fields: Json = {"lyapunov": spelt(contraction.lyapunov, exact_text)}
        if contraction.lookahead > 1:
            fields["lookahead"] = contraction.lookahead
        fields |= spelt({"rate": contraction.rate, "floor": contraction.floor})
        if contraction.start is not None:
            fields["start"] = str(contraction.start)
        stated, evidence = self._written(fields | forecast_document(self.forecast))
        return stated, evidence | {"multipliers": {n: spelt(part, exact_text) for n, part in self.multipliers.items()}}

    def requirements(self) -> dict[str, Requirement]:
        require_lookahead(self.setting, lookahead := self.contraction.lookahead)
        return requirements(self.setting, lookahead, start=self.contraction.start is not None)

    def obligations(self) -> Iterator[Obligation]:
        self.setting.verify(None)
        self._require_own_metric()
        yield from contraction_obligations(self.contraction, self.requirements(), self.multipliers)
        if self.limit > self.contraction.rate and not self.contraction.floor:
            raise Rejected("the rate is below the limit that the same claim sets to it")
        if self.forecast:
            require_reached(self.forecast, contraction_outlook(self.setting, self.contraction))
        yield self._replay()

    @property
    def optimal(self) -> bool:
        """Say whether the witness attains the rate. A floor is no help to a smaller one where starts can be scaled."""
        scales = self.setting.function_class.homogeneous or not self.contraction.floor
        return scales and self.limit == self.contraction.rate

    @property
    def cost(self) -> int | None:
        members, forecast = self.setting.function_class, self.forecast
        return members.cost(self.setting.recurrence, forecast.iterations) if forecast else None

    def guarantees(self) -> list[Guarantee]:
        found = self.contraction
        return [Geometric(found.rate, found.floor, lyapunov=found.lyapunov, lookahead=found.lookahead)]

    def summary(self) -> Summary:
        found = self.contraction
        own = Summary(rate=found.rate, floor=found.floor, lyapunov=found.lyapunov, per="step", start=found.start)
        if cost := self.cost:
            own["cost"] = cost
        return super().summary() | own | Summary(optimal=self.optimal) | forecast_summary(self.forecast)
