"""Seeks a certificate with fewer inequalities and shorter numbers, for a person to read, and checks it again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import TypeVar

from ratecert.certificates.axioms.kinds.quadratic import ROOTS
from ratecert.certificates.checker import holds
from ratecert.certificates.claims.base import Claim
from ratecert.certificates.claims.contraction import Contraction, Requirement, contraction_obligations
from ratecert.certificates.claims.forecasts import Forecast
from ratecert.certificates.claims.horizon import Bound
from ratecert.certificates.claims.rate import Rate, contraction_outlook
from ratecert.certificates.core.forms import ONE, ZERO, Form
from ratecert.certificates.format.rationals import DOWN, UP, Weights, exact_text, rounded
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.unroll import citable, unknown_run
from ratecert.solvers.arrays.progress import Progress
from ratecert.verify.engines.base import objection
from ratecert.verify.hints import hints
from ratecert.verify.sdp.pruning import pruned
from ratecert.verify.sdp.sparse import Part, Thinning

# Past these limits, one solve takes seconds, and no proof would be short enough to read.
MAX_FACTS, MAX_CALLS = 250, 14
# Any contraction serves to check a goal that has no terms.
_NONE = Contraction({}, Fraction(0))
Simple = TypeVar("Simple", bound=Claim)


def _shortest(value: Fraction, most: Fraction) -> Fraction:
    """Return the number with the fewest digits that differs from the value by a share from `most`/2 to `most`."""
    if not (value and most):
        return value
    far, near = value * (1 + most), value * (1 + most / 2)
    options = (rounded(far, digits, DOWN if most > 0 else UP) for digits in count(1))
    return next(option for option in options if min(far, near) <= option <= max(far, near))


def _length(*groups: Weights) -> tuple[int, int]:
    numbers = [x for weights in groups for x in weights.values() if x]
    return len(numbers), sum(len(exact_text(x)) for x in numbers)


def _thinning(setting: Setting, owed: Mapping[str, Requirement], unit: Fraction, progress: Progress) -> Thinning:
    curvatures = hints(setting).curvatures
    return Thinning(owed, {**curvatures, ROOTS: curvatures["x"]}, unit, progress)


def _importance(multipliers: Mapping[str, Weights]) -> dict[Part, Fraction]:
    return {(name, fact): abs(x) for name, weights in multipliers.items() for fact, x in weights.items()}


def _fewer(
    setting: Setting, owed: Requirement, goal: Form, weights: Weights, unit: Fraction, progress: Progress
) -> Weights | None:
    """Seek weights for a fixed goal, on some of the facts that the given weights use."""
    facts = {name: owed.facts[name] for name, x in weights.items() if x}
    # With a floor, the pencil keeps every fact even where the goal is made of function values.
    alone = Requirement({}, {}, -goal, facts, owed.equalities, owed.member, per_floor=ONE)

    def accept(_: Weights, found: Mapping[str, Weights]) -> Weights | None:
        return found["goal"] if holds([alone.obligation("goal", _NONE, found["goal"])]) else None

    if (none := accept({}, {"goal": {}})) is not None or not 0 < len(facts) <= MAX_FACTS:
        return none
    return _thinning(setting, {"goal": alone}, unit, progress).search(_importance({"goal": weights}), accept)


def _same_claim(rate: Rate, progress: Progress) -> Rate:
    contraction, multipliers = rate.contraction, dict(rate.multipliers)
    for name, owed in rate.requirements().items():
        found = _fewer(rate.setting, owed, owed.goal(contraction), multipliers[name], 1 - contraction.rate, progress)
        if found is not None and _length(found) < _length(multipliers[name]):
            multipliers[name] = found
    return replace(rate, multipliers=multipliers)


def _weaker_rate(claim: Rate, sliver: Fraction, progress: Progress) -> Rate | None:
    old, setting = claim.contraction, claim.setting
    # The floor is the noise over the gap, so it pays for what the gap gives up.
    gap = _shortest(1 - old.rate, -sliver / 3 if old.floor else -sliver)
    target = replace(old, lyapunov={}, rate=1 - gap, floor=_shortest(old.floor, sliver))
    target = replace(target, start=None if old.start is None else _shortest(old.start, sliver))
    owed, folded = claim.requirements(), {}
    for name, useful in pruned(setting, owed).items():
        whole = owed[name]
        fixed = {term: whole.fixed[term] + target.rate * whole.with_rate[term] for term in useful.fixed}
        facts = {fact: whole.facts[fact] for fact in useful.facts}
        # The pencil would take a requirement of the name `start` for one whose factor is free.
        folded[f"{name}:"] = replace(whole, fixed=fixed, facts=facts, least=-whole.goal(target), per_start=ZERO)
    if sum(len(part.facts) for part in folded.values()) > 2 * MAX_FACTS:
        return None

    def accept(lyapunov: Weights, found: Mapping[str, Weights]) -> Rate | None:
        contraction, multipliers = replace(target, lyapunov=lyapunov), {name: found[f"{name}:"] for name in owed}
        if not holds(contraction_obligations(contraction, owed, multipliers)):
            return None
        if forecast := claim.forecast:
            reached = contraction_outlook(setting, contraction)(forecast.iterations)
            forecast = Forecast(forecast.iterations, max(forecast.accuracy, rounded(reached, 3, UP)))
        return replace(claim, contraction=contraction, forecast=forecast, multipliers=multipliers)

    importance = _importance({f"{name}:": weights for name, weights in claim.multipliers.items()})
    return _thinning(setting, folded, gap, progress).search(importance, accept)


def _weaker_bound(bound: Bound, sliver: Fraction, progress: Progress) -> Bound | None:
    if sum(len(step.calls) for step in bound.setting.steps_up_to(bound.measure.horizon)) > MAX_CALLS:
        return None
    member, run = unknown_run(bound.setting, bound.measure)
    weaker = replace(bound, bound=_shortest(bound.bound, sliver), floor=_shortest(bound.floor, sliver))
    known = citable(member)
    goal = weaker.goal(run).substitute(member.definitions)
    facts = {name: known[name].build().substitute(member.definitions) for name in bound.multipliers}
    owed = Requirement({}, {}, ZERO, facts, frozenset(name for name in facts if known[name].equality), member)
    found = _fewer(bound.setting, owed, goal, bound.multipliers, Fraction(1, 10**6), progress)
    return None if found is None else replace(weaker, multipliers=found)


def _simplest(given: Simple, options: Iterable[Simple | None], size: Callable[[Simple], tuple[int, int]]) -> Simple:
    """Return the given object if nothing is simpler. On a tie the earlier wins, so nothing is given up for nothing."""
    better = sorted((option for option in options if option and size(option) < size(given)), key=size)
    return next((option for option in better if not objection(option)), given)


def simpler_rate(rate: Rate, sliver: Fraction | None, progress: Progress) -> Rate:
    """Keep the claim if there is no sliver, and all of it but V if the sliver is 0."""
    options = [_same_claim(rate, progress)]
    if sliver is not None and (weaker := _weaker_rate(rate, sliver, progress)):
        options.append(_same_claim(weaker, progress))
    return _simplest(rate, options, lambda each: _length(each.contraction.lyapunov, *each.multipliers.values()))


def simpler_bound(bound: Bound, sliver: Fraction | None, progress: Progress) -> Bound:
    options = [_weaker_bound(bound, share, progress) for share in dict.fromkeys([Fraction(0), sliver or Fraction(0)])]
    return _simplest(bound, options, lambda each: _length(each.multipliers))
