"""A certificate with fewer inequalities and shorter numbers, for a person to read. It passes the checker again."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count

from ratecert.certificates.axioms.kinds.quadratic import ROOTS
from ratecert.certificates.checker import verify_as_stored, verify_contraction
from ratecert.certificates.claims.forecasts import contraction_outlook
from ratecert.certificates.claims.obligations import Obligation, obligations, weighted_sum
from ratecert.certificates.claims.rate import Bound, Certificate, Contraction, Forecast
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.forms import ONE, ZERO, Form
from ratecert.certificates.core.rationals import DOWN, UP, exact_text, rounded
from ratecert.certificates.settings.setting import Setting, Weights
from ratecert.certificates.settings.unroll import mean, unknown_run
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.hints import hints
from ratecert.verify.sdp.pruning import pruned
from ratecert.verify.sdp.sparse import Part, Thinning

# Past these, one solve takes seconds, and no proof would be short enough to read.
MAX_FACTS, MAX_CALLS = 250, 14
# Any contraction serves to check a goal that has no terms.
_NONE = Contraction({}, Fraction(0))


def _shortest(value: Fraction, most: Fraction) -> Fraction:
    """With the fewest digits, among the numbers that differ from it by the share `most` or by half that."""
    if not (value and most):
        return value
    far, near = value * (1 + most), value * (1 + most / 2)
    options = (rounded(far, digits, DOWN if most > 0 else UP) for digits in count(1))
    return next(option for option in options if min(far, near) <= option <= max(far, near))


def _length(*groups: Weights) -> tuple[int, int]:
    numbers = [x for weights in groups for x in weights.values() if x]
    return len(numbers), sum(len(exact_text(x)) for x in numbers)


def _thinning(setting: Setting, owed: Mapping[str, Obligation], unit: Fraction, progress: Progress) -> Thinning:
    curvatures = hints(setting).curvatures
    return Thinning(owed, {**curvatures, ROOTS: curvatures["x"]}, unit, progress)


def _importance(multipliers: Mapping[str, Weights]) -> dict[Part, Fraction]:
    return {(name, fact): abs(x) for name, weights in multipliers.items() for fact, x in weights.items()}


def _fewer(
    setting: Setting, owed: Obligation, goal: Form, weights: Weights, unit: Fraction, progress: Progress
) -> Weights | None:
    """Weights for a goal that is fixed, on some of the facts that these use."""
    facts = {name: owed.facts[name] for name, x in weights.items() if x}
    # With a floor, the pencil keeps every fact even where the goal is made of function values.
    alone = Obligation({}, {}, -goal, facts, owed.equalities, owed.member, per_floor=ONE)

    def accept(_: Weights, found: Mapping[str, Weights]) -> Weights | None:
        try:
            alone.verify("goal", _NONE, found["goal"])
        except Rejected:
            return None
        return found["goal"]

    if (none := accept({}, {"goal": {}})) is not None or not 0 < len(facts) <= MAX_FACTS:
        return none
    return _thinning(setting, {"goal": alone}, unit, progress).search(_importance({"goal": weights}), accept)


def _same_claim(certificate: Certificate, contraction: Contraction, progress: Progress) -> Certificate:
    setting, multipliers = certificate.claim.setting, dict(certificate.multipliers)
    for name, owed in obligations(setting, contraction.lookahead, start=contraction.start is not None).items():
        found = _fewer(setting, owed, owed.goal(contraction), multipliers[name], 1 - contraction.rate, progress)
        if found is not None and _length(found) < _length(multipliers[name]):
            multipliers[name] = found
    return replace(certificate, multipliers=multipliers)


def _weaker_rate(
    certificate: Certificate, old: Contraction, sliver: Fraction, progress: Progress
) -> Certificate | None:
    claim, setting = certificate.claim, certificate.claim.setting
    # The floor is the noise over the gap, so it pays for what the gap gives up.
    gap = _shortest(1 - old.rate, -sliver / 3 if old.floor else -sliver)
    target = replace(old, lyapunov={}, rate=1 - gap, floor=_shortest(old.floor, sliver))
    target = replace(target, start=None if old.start is None else _shortest(old.start, sliver))
    owed, folded = obligations(setting, old.lookahead, start=old.start is not None), {}
    for name, useful in pruned(setting, owed).items():
        whole = owed[name]
        fixed = {term: whole.fixed[term] + target.rate * whole.with_rate[term] for term in useful.fixed}
        facts = {fact: whole.facts[fact] for fact in useful.facts}
        # The pencil would take an obligation of the name `start` for one whose factor is free.
        folded[f"{name}:"] = replace(whole, fixed=fixed, facts=facts, least=-whole.goal(target), per_start=ZERO)
    if sum(len(part.facts) for part in folded.values()) > 2 * MAX_FACTS:
        return None

    def accept(lyapunov: Weights, found: Mapping[str, Weights]) -> Certificate | None:
        contraction, multipliers = replace(target, lyapunov=lyapunov), {name: found[f"{name}:"] for name in owed}
        try:
            verify_contraction(contraction, owed, multipliers)
        except Rejected:
            return None
        if forecast := claim.forecast:
            reached = contraction_outlook(setting, contraction)(forecast.iterations)
            forecast = Forecast(forecast.iterations, max(forecast.accuracy, rounded(reached, 3, UP)))
        return Certificate(replace(claim, contraction=contraction, forecast=forecast), certificate.witness, multipliers)

    importance = _importance({f"{name}:": weights for name, weights in certificate.multipliers.items()})
    return _thinning(setting, folded, gap, progress).search(importance, accept)


def _weaker_bound(bound: Bound, sliver: Fraction, progress: Progress) -> Bound | None:
    if sum(len(step.calls) for step in bound.setting.steps_up_to(bound.measure.horizon)) > MAX_CALLS:
        return None
    member, run = unknown_run(bound.setting, bound.measure)
    weaker, known = (
        replace(bound, bound=_shortest(bound.bound, sliver), floor=_shortest(bound.floor, sliver)),
        member.facts(),
    )
    metric = weighted_sum(bound.iterates, run.metrics, "iterate") if bound.iterates else mean(run.metrics)
    goal = (weaker.bound * run.initial + weaker.floor * ONE - metric).substitute(member.definitions)
    facts = {name: known[name].build().substitute(member.definitions) for name in bound.multipliers}
    owed = Obligation({}, {}, ZERO, facts, frozenset(name for name in facts if known[name].equality), member)
    found = _fewer(bound.setting, owed, goal, bound.multipliers, Fraction(1, 10**6), progress)
    return None if found is None else replace(weaker, multipliers=found)


def _size(stored: Certificate | Bound) -> tuple[int, int]:
    if isinstance(stored, Bound):
        return _length(stored.multipliers)
    contraction = stored.claim.contraction
    return _length(contraction.lyapunov if contraction else {}, *stored.multipliers.values())


def _passes(stored: Certificate | Bound) -> bool:
    try:
        verify_as_stored(stored)
    except (Rejected, InputError):
        return False
    return True


def simplified(stored: Certificate | Bound, sliver: Fraction | None, progress: Progress) -> Certificate | Bound:
    """The same object if nothing simpler is found. Without a sliver the claim is kept, and with one of 0 all but V."""
    options: list[Certificate | Bound | None] = []
    if isinstance(stored, Bound):
        options += map(
            partial(_weaker_bound, stored, progress=progress), dict.fromkeys([Fraction(0), sliver or Fraction(0)])
        )
    elif contraction := stored.claim.contraction:
        options.append(_same_claim(stored, contraction, progress))
        if sliver is not None and (weaker := _weaker_rate(stored, contraction, sliver, progress)):
            options.append(_same_claim(weaker, weaker.claim.contraction or contraction, progress))
    # On a tie the earlier wins, so nothing is given up for nothing.
    better = sorted((option for option in options if option and _size(option) < _size(stored)), key=_size)
    return next(filter(_passes, better), stored)
