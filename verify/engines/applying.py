"""Answers a question from a theorem, with no search: its rate or its bound at values that meet its hypotheses."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from ratecert.certificates.claims.base import Claim, Summary
from ratecert.certificates.claims.rate import Rate
from ratecert.certificates.claims.theorems.bounds import BoundConjecture
from ratecert.certificates.claims.theorems.instance import Instance
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.format.rationals import UP, Weights, bits, exact_text, rate_text, rounded
from ratecert.certificates.methods.base import Method
from ratecert.certificates.settings.setting import Setting, class_parameters, completed
from ratecert.certificates.witnesses.surds import Real, nearly
from ratecert.verify.engines.base import Answer, Engine, Pending, objection
from ratecert.verify.engines.options import Options
from ratecert.verify.library.applying import Applicable
from ratecert.verify.library.proposing import proposed
from ratecert.verify.questions import require_rate
from ratecert.verify.witnesses.slowest import slowest

# A bound that is irrational, or longer than this, is rounded up to so many digits.
DIGITS, SHORT_BITS = 12, 400


def names_for(theorem: Applicable) -> tuple[str, ...]:
    known = (*class_parameters(theorem.class_name), *theorem.conjecture.family.parameters, *theorem.conjecture.names)
    return tuple(name for name in dict.fromkeys(known) if name != "N")


def _above(value: Real) -> Fraction:
    if isinstance(value, Fraction):
        return value if bits(value) <= SHORT_BITS else rounded(value, DIGITS, UP)
    return rounded(nearly(value) * (1 + Fraction(1, 10**20)), DIGITS, UP)


def _claim(theorem: Applicable, parameters: Weights, setting: Setting, rate: Fraction | None) -> Claim:
    point, conjecture = theorem.point(parameters), theorem.conjecture
    if isinstance(conjecture, BoundConjecture):
        bound, floor = conjecture.bound_above(point), conjecture.at("floor", point)
        return Instance(theorem.theorem(), point, _above(bound), _above(floor))
    witness = slowest(setting, setting.metric_name)
    return Rate(
        setting,
        witness.metric,
        witness.limit,
        witness.witness,
        *proposed(theorem, setting, point | dict(setting.parameters), rate),
    )


def applied(theorem: Applicable, given: Weights, horizon: int | None, rate: Fraction | None = None) -> Answer:
    """Steps that are left out are chosen within the theorem."""
    is_rate = theorem.conjecture.is_rate
    if is_rate != (horizon is None) or (rate is not None and not is_rate):
        advice = (
            "a linear rate, so leave out --horizon"
            if is_rate
            else "a bound at every horizon: give --horizon and no --rate"
        )
        raise InputError(f"the theorem is about {advice}")
    stated = {**given, **({} if horizon is None else {"N": Fraction(horizon)})}
    asked = Summary(method=theorem.method, class_=theorem.class_name, parameters=given)

    def unknown(reason: str) -> Answer:
        return Answer("rate" if is_rate else "instance", None, asked, "", engine="theorem", reason=reason)

    if missing := [n for n in theorem.conjecture.names if n not in (*theorem.point(stated), *theorem.steps)]:
        raise InputError(f"the theorem needs a value for {' and '.join(missing)}")
    try:
        parameters = theorem.completed(wider := theorem.widened(stated))
        if failures := theorem.failures(parameters):
            return unknown(f"outside the theorem: {'; '.join(failures)}")
        if rate is not None and rate < 1 - theorem.gap(parameters):
            return unknown(f"the theorem gives only the rate {rate_text(1 - theorem.gap(parameters))}")
        claim = _claim(theorem, parameters, theorem.setting(parameters), rate)
    except Rejected as fault:
        return unknown(f"the theorem cannot be taken at these values: {fault}")
    if reason := objection(claim, "what the theorem gives"):
        return unknown(reason)
    moved = [
        f"{name} is taken as {exact_text(x)}, which makes a root rational"
        for name, x in wider.items()
        if stated.get(name) != x
    ]
    return Answer.of(claim, engine="theorem", warnings=moved)


class ApplyingEngine(Engine):
    def __init__(self, method: Method, class_: str | None, options: Options) -> None:
        super().__init__(method, class_, options)
        assert options.theorem is not None
        self.theorem = theorem = options.theorem
        # A user's method may have been renamed, since its recurrence alone says what it is.
        is_same = method.name == theorem.method or (":" in method.name and ":" in theorem.method)
        if not is_same or completed(method, class_ or theorem.class_name) != theorem.class_name:
            raise InputError(f"the file is a theorem about {theorem.method} on {theorem.class_name}")
        searches = (
            options.engine,
            options.lemma,
            options.schedule,
            options.iterations,
            options.accuracy,
            options.estimator,
        )
        measure = {name: x for name, x in vars(replace(options.asked, horizon=None)).items() if x is not None}
        if any(searches) or any(getattr(theorem.conjecture, name, None) != x for name, x in measure.items()):
            raise InputError(
                "a theorem needs no search and has its own metric: give it only parameters, --horizon or --rate"
            )

    def names(self, given: Collection[str]) -> tuple[str, ...]:
        return names_for(self.theorem)

    def pose(self, given: Weights, rate: Fraction | None = None) -> Pending:
        horizon = self.options.asked.horizon
        if horizon is not None and (type(horizon) is not int or horizon < 1):
            raise InputError(f"the horizon must be a whole number from 1 on, not {horizon!r}")
        answer = applied(self.theorem, given, horizon, require_rate(rate))
        return Pending(self.theorem.class_name, given, lambda _: answer, answer.subject)
