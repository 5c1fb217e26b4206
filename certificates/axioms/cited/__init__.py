"""The closed list of theorems that are taken on trust. Their hypotheses and bounds are checked exactly."""

from dataclasses import dataclass
from fractions import Fraction

from ratecert.certificates.axioms.cited.base import FiniteSum
from ratecert.certificates.axioms.cited.katyusha import Katyusha
from ratecert.certificates.axioms.cited.restarts import Svrg, VrAgda
from ratecert.certificates.claims.forecasts import Outlook, geometric, verify_forecast
from ratecert.certificates.claims.rate import Forecast
from ratecert.certificates.core.errors import Rejected, require_known
from ratecert.certificates.settings.setting import Weights, size_of

THEOREMS: dict[str, type[FiniteSum]] = {rule.name: rule for rule in (Svrg, VrAgda, Katyusha)}


@dataclass(frozen=True)
class Citation:
    """By the theorem that has the method's name, each round multiplies E V by at most `rate`."""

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


def verify_citation(citation: Citation) -> None:
    theorem = citation.theorem
    if citation.class_name != theorem.class_name:
        raise Rejected(f"the theorem on {theorem.name} is about the class {theorem.class_name}")
    if failures := theorem.failures():
        raise Rejected("; ".join(failures))
    if not theorem.rate() <= citation.rate < 1:
        raise Rejected("the rate must be below 1, and at least the theorem's")
    if citation.forecast:
        verify_forecast(citation.forecast, citation.outlook, theorem.period)
