"""States a rate for all parameters, and reduces it in each cell to the requirements of a contraction."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from ratecert.certificates.axioms.quantities import FIXED_POINT
from ratecert.certificates.claims.base import Json
from ratecert.certificates.claims.contraction import MAX_LOOKAHEAD, Requirement, require_lookahead, requirements
from ratecert.certificates.claims.descents import with_descents
from ratecert.certificates.claims.theorems.conjectures import Conjecture, Demand, Potential, exactly
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import Form
from ratecert.certificates.core.regions import Cell, evaluated
from ratecert.certificates.core.statements import Fact
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.infix import read_formula, read_formulas
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.base import COUNTERS
from ratecert.certificates.settings.families import FIELDS, Family, formula_texts
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.witnesses.families import Quadratic, Witness
from ratecert.certificates.witnesses.far import stirred
from ratecert.certificates.witnesses.members import exact_state, member_of
from ratecert.certificates.witnesses.replay import is_as_slow


def _facts(owed: Requirement) -> dict[str, Fact]:
    return {name: Fact.of(form, equality=name in owed.equalities) for name, form in with_descents(owed).facts.items()}


@dataclass(frozen=True, eq=False)
class RateConjecture(Conjecture):
    """Some V >= the metric has E V' <= rate V + (1 - rate) floor from every state, where rate >= 0 and floor >= 0.

    If the conjecture names its `lyapunov` function, that is V, and is at least a positive multiple of the metric.
    """

    is_rate = True
    # The metric is then the distance from the fixed point. It must be the same at all values of the parameters.
    is_governed: bool = False

    @classmethod
    def read(cls, stated: Field, *others: str) -> Self:
        stated.only(*others, *FIELDS, "rate", "floor", "lyapunov", "metric")
        formulas = {name: read_formula(stated[name]) for name in ("rate", "floor") if name in stated}
        lyapunov = read_formulas(stated["lyapunov"]) if "lyapunov" in stated else None
        if "metric" in stated and stated["metric"].text() != FIXED_POINT:
            raise InputError(f"a rate states its metric only if that is {FIXED_POINT}")
        return cls(Family.read(stated), formulas, "metric" in stated, lyapunov=lyapunov)

    def write(self) -> Json:
        own = {} if self.lyapunov is None else {"lyapunov": formula_texts(self.lyapunov)}
        return (
            self.family.write()
            | formula_texts(self.formulas)
            | own
            | ({"metric": FIXED_POINT} if self.is_governed else {})
        )

    def require_met(self, point: Weights) -> None:
        if "N" in self.names or not self.family.symbols.isdisjoint(COUNTERS):
            raise Rejected("steps that depend on k or N have no one rate")
        super().require_met(point)

    def metric_at(self, setting: Setting) -> str:
        if setting.is_governed != self.is_governed:
            raise Rejected("the first variable rests at the solution for some parameters, and elsewhere for others")
        return setting.metric_name

    def demands(self, cell: Cell, potential: Potential) -> dict[str, Demand]:
        if set(self.formulas) != {"rate", "floor"}:
            raise Rejected("a theorem about a rate states the rate and the floor")
        share = evaluated(self.family.written_out(potential.share), cell)
        if not (share == 1 if self.lyapunov is None else share > 0 and potential.weights == self.lyapunov):
            raise Rejected("V is not the stated one, or not at least the metric")
        setting, rate, floor = self.family.at(cell), self.value("rate", cell), self.value("floor", cell)
        self.metric_at(setting)
        require_lookahead(setting, potential.lookahead)
        demands = {"rate": Demand.of_sign(rate), "floor": Demand.of_sign(floor)}
        for name, owed in requirements(setting, potential.lookahead).items():
            terms: dict[str, Form] = {term: form + owed.with_rate[term] * rate for term, form in owed.fixed.items()}
            rest = owed.per_floor * ((1 - rate) * floor) - owed.least * share
            demands[name] = Demand([(None, terms)], rest, _facts(owed))
        return demands

    def is_broken_by(self, limit: Fraction, setting: Setting, point: Weights) -> bool:
        """Where a witness can be scaled up, no floor makes up for a rate that is too small."""
        if not setting.function_class.homogeneous and "floor" in self.formulas and self.at("floor", point) != 0:
            return False
        return limit > 0 and (limit > self.at("rate", point) if "rate" in self.formulas else limit >= 1)

    def reaches(self, setting: Setting, point: Weights, witness: Witness, limit: Fraction, noisy_steps: int) -> bool:
        """From the solution V is 0, so the floor bounds the expected metric, unless V is only a multiple of that."""
        metric = self.metric_at(setting)
        if noisy_steps:
            return self.lyapunov is None and stirred(setting, metric, witness, noisy_steps)[-1] >= limit
        return (self.growth(setting, point, witness) or 0) >= limit or is_as_slow(setting, witness, metric, limit)

    def growth(self, setting: Setting, point: Weights, witness: Witness) -> Fraction | None:
        """Return the factor on a stated V in one step from a quadratic witness's start, where V is positive."""
        if self.lyapunov is None or not isinstance(witness, Quadratic) or setting.function_class.is_finite_sum:
            return None
        member: Any = member_of(setting.function_class, witness.coefficients)
        step, weights = (
            setting.recurrence,
            {n: exactly(self.family.written_out(x), point) for n, x in self.lyapunov.items()},
        )
        start = exact_state(member, step.spaces, witness.start)
        terms = [member.terms(step, state, MAX_LOOKAHEAD) for state in (start, member.advance(step, start))]
        if not all(name in terms[0] and isinstance(weight, Fraction) for name, weight in weights.items()):
            return None
        before, after = (sum((weight * each[name] for name, weight in weights.items()), Fraction(0)) for each in terms)
        return Fraction(after / before) if before > 0 else None
