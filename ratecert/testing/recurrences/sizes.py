"""Repeats a comparison on gradients of several sizes, at which clipping and thresholds show."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from ratecert.solvers.arrays.libraries import cause
from ratecert.solvers.execution.plain_steps import Arrays
from ratecert.testing.obedience import Finding, Power
from ratecert.testing.recurrences.lockstep import Experiment, Outcome, lockstep, times

USUAL, LARGE, SMALL = 1.0, 2.0**30, 2.0**-13
# Unless the run's length is given, the usual size is followed for up to so many moves, or numbers of state.
LONG, LONG_NUMBERS, SHORT = 1000, 10**6, 12


@dataclass
class Compared:
    findings: list[Finding] = field(default_factory=list)
    power: Power = field(default_factory=Power)
    warnings: list[str] = field(default_factory=list)


def _until_it_fails(rows: Iterable[Arrays], faults: list[str]) -> Iterator[Arrays]:
    """A probe is no problem of the user's, and goes on past their run, so the code may refuse it."""
    try:
        yield from rows
    except Exception as error:
        faults.append(cause(error))


def _clipping(outcomes: dict[float, Outcome]) -> tuple[Outcome, str] | None:
    """Find a size at which the code errs otherwise than at the next smaller one."""
    for small, large in (USUAL, LARGE), (SMALL, USUAL):
        pair = [outcomes[small], outcomes[large]]
        first = min(pair, key=lambda each: each.mismatch.k if each.mismatch else each.experiment.moves)
        if (found := first.mismatch) and all(found.k < each.moves for each in pair):
            ratios = [each.mismatch.ratio if each.mismatch and each.mismatch.k == found.k else 1.0 for each in pair]
            if all(0 <= ratio < inf for ratio in ratios) and min(ratios) < 0.8 * max(ratios):
                kind = "clipping or normalising" if ratios[1] < ratios[0] else "a threshold"
                return first, (
                    f"step {found.k} depends on the size of the gradient, as with {kind}: it is {times(ratios[0])} "
                    f"times the certified one at the size {small:.1g}, and {times(ratios[1])} times at {large:.1g}"
                )
    return None


def at_all_sizes(
    probe: Callable[[float, int], Experiment] | None,
    own: Sequence[Experiment],
    moves: int,
    most: int,
    explain: Callable[[Outcome], str | None] = lambda _: None,
) -> Compared:
    """Compare `probe(size, moves)`, for `most` moves at the usual size, and then the `own` experiments."""
    outcomes, warnings = dict[float, Outcome](), []
    for size, length in ((USUAL, most), (LARGE, moves), (SMALL, min(moves, SHORT))) if probe else ():
        assert probe is not None
        tried, faults = probe(size, length), list[str]()
        outcomes[size] = lockstep(replace(tried, theirs=_until_it_fails(tried.theirs, faults)))
        if faults and outcomes[size].moves < min(moves, length):
            warnings.append(
                f"the optimiser was not compared on gradients of the size {size:.1g}: it raised {faults[0]}"
            )
    if outcomes and (clipped := _clipping(outcomes)):
        return Compared([clipped[0].finding(clipped[1])])
    for size, outcome in outcomes.items():
        if outcome.mismatch:
            return Compared([outcome.finding(explain(outcome) if size == USUAL else None)])
    kept = list(outcomes.values())
    for outcome in map(lockstep, own):
        if outcome.mismatch:
            return Compared([outcome.finding()])
        kept.append(outcome)
    longest, names = max(kept, key=lambda each: each.moves), dict.fromkeys(each.experiment.problem for each in kept)
    power = replace(longest.power, early=min(each.power.early for each in kept))
    problem = " and ".join(names) + longest.experiment.aside
    return Compared([Finding(check="recurrence", problem=problem)], power, warnings)
