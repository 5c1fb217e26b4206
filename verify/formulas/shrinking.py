"""Makes a counterexample as small as it will go: few dimensions, and numbers such as 0, 1 and 1/2."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from ratecert.certificates.claims.formula_counterexample import Refutation
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.witnesses.points import Evaluation
from ratecert.certificates.witnesses.surds import Real
from ratecert.verify.formulas.concrete import Shape, System
from ratecert.verify.formulas.counterexamples import bulk, by_aiming, by_z3, length, restricted, truth
from ratecert.verify.formulas.sampling import SMALL, Sampler, negated

MAX_MOVES, MAX_CLAIMS, MAX_ASKED, DRAWS = 80, 2, 20, 60
# A number of a greater bulk than this has more than two digits.
READABLE = 14
# While such a number remains, this many times as many points are drawn and moved.
SECOND_EFFORT = 8


def _bulks(refutation: Refutation) -> list[int]:
    return [bulk(real) for entries in refutation.point.entries.values() for entry in entries for real in entry.value]


def _simpler(value: Real) -> list[Fraction]:
    near = Fraction(float(value))
    rounded = [Fraction(f"{float(near):.0e}"), near.limit_denominator(4), near.limit_denominator(100)]
    return [option for option in dict.fromkeys([*SMALL[:5], *rounded]) if bulk(option) < bulk(value)]


def _total(values: Mapping[str, Real]) -> int:
    return sum(map(bulk, values.values()))


def _moved(sampler: Sampler, values: dict[str, Real], effort: int) -> dict[str, Real]:
    """Simplify one number at a time, the worst first, and let the others give way."""
    moves = 0
    for name in sorted(values, key=lambda name: -bulk(values[name])) * (1 + effort):
        for option in _simpler(values[name]) if moves < MAX_MOVES * effort else ():
            moves += 1
            moved = sampler.moved(values, name, option) or {}
            if _total(better := {each: moved.get(each, values[each]) for each in values}) < _total(values):
                values = better
                break
    return values


def _descended(refutation: Refutation, effort: int = 1) -> Refutation:
    """Descend from the counterexample itself, and from the best of some that are drawn from small numbers."""
    statement, point = refutation.statement, refutation.point
    system = System(statement.hypotheses, statement.claims, Shape(point.dimension, point.probabilities))
    own, found = system.values_at(Evaluation(point), statement.relations), [refutation]
    for claim in [claim for claim in system.claims if claim.ratio.numerator][:MAX_CLAIMS]:
        sampler = Sampler(system.theory, [*system.hypotheses, negated(claim)])
        drawn = [
            {name: values.get(name, Fraction(0)) for name in own} for values in sampler.small_draws(DRAWS * effort)
        ]
        for start in own, *sorted(drawn, key=_total)[:1]:
            at = system.point(_moved(sampler, start, effort), 0)
            found += filter(None, [restricted(statement, at)] if truth(at, statement.claims) is False else [])
    return min(found, key=length)


def smallest(refutation: Refutation) -> Refutation:
    if max(_bulks(refutation), default=0) > 2:
        with suppress(InputError, OverflowError):
            refutation = _descended(refutation)
    if max(_bulks(refutation), default=0) > READABLE or refutation.point.dimension > 1:
        with suppress(InputError, OverflowError):
            if afresh := by_aiming(refutation.statement, shapes=1):
                refutation = min(refutation, _descended(afresh), key=length)
    if max(_bulks(refutation), default=0) > READABLE:
        with suppress(InputError, OverflowError):
            refutation = _descended(refutation, SECOND_EFFORT)
    if max(bulks := _bulks(refutation), default=0) > READABLE and len(bulks) <= MAX_ASKED:
        refutation = min(refutation, by_z3(refutation.statement, [], 0.4, polish=True) or refutation, key=length)
    return refutation
